// Package morph turns manifests into typed Terraform values, and typed values
// into requests and back. A resource plans with [Planned], sends [Payload], stores
// [Applied], and reads with [Refreshed].
//
// Null and unknown are legal at every node, and an unknown hides only itself.
// Numbers stay exact. No function here changes its input or panics on it, and
// each reports all mistakes at once. Package validate checks what is left: the
// constraints that the API server puts on values of the right type.
package morph

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cast"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

// Input is a form that a manifest can take. YAML and JSON come through manifest.Parse.
type Input interface {
	tftypes.Value | *manifest.Value | map[string]any
}

// ToSchema returns the input as a value of the schema's type. Absent fields are
// null, and no default is filled in.
//
// Each unknown field and wrong type is a diagnostic. The value then still has
// the right type, with unknowns for the parts that were wrong.
func ToSchema[I Input](input I, s *schema.Schema, options ...Option) (tftypes.Value, diag.List) {
	value, found := read(input)
	value, found = conformed(value, found, s, settingsFor(value, options))
	return tfvalue.Build(value, nodeOf(s)), found
}

// Defaults is ToSchema with defaults filled in as the server would: the schema's, and
// those that a built-in kind has in the server's code. Each list item gets them
// by itself, and doing it twice changes nothing.
func Defaults[I Input](input I, s *schema.Schema, options ...Option) (tftypes.Value, diag.List) {
	value, found := read(input)
	value, found = conformed(value, found, s, settingsFor(value, options))
	node := nodeOf(s)
	if value = stored.Defaults(value, node); node != nil && node.Plain {
		value = conform.Lenient(value, node) // nothing makes a document's default fit its schema
	}
	return tfvalue.Build(value, node), found
}

// ToType is ToSchema for a type of the caller's own, such as that of stored
// state. Tuples and sets may be targets; equal items of a set become one, and
// optional attributes are read as plain ones. A Terraform number stays the same to the last bit.
//
// A tuple of another length, and a nil type at any depth, are each a diagnostic
// with its path. So are elements of a list, set or map that would differ in
// type, which Terraform cannot decode. With any error the value is unknown.
func ToType[I Input](input I, target tftypes.Type, options ...Option) (tftypes.Value, diag.List) {
	value, unreadable := read(input)
	chosen := settingsFor(value, options).Options
	chosen.Original, _ = any(input).(tftypes.Value)
	return cast.To(value, unreadable, target, chosen)
}

// FromResponse returns a server's object, or stored state, as a value of the
// schema's type. It cannot fail: a missing field is null, an undeclared one is
// dropped, and one of another type is converted or null. A nil schema takes the
// value as it is.
func FromResponse[I Input](response I, s *schema.Schema) tftypes.Value {
	value, unreadable := read(response)
	if len(unreadable) > 0 {
		value = value.WithUnknownsAs(tree.NewNull(tree.Pos{}))
	}
	return tfvalue.Build(conform.Lenient(value, nodeOf(s)), nodeOf(s))
}

func nodeOf(s *schema.Schema) *kinds.Node { return (*kinds.Handle)(s).Node() }

func read[I Input](input I) (*tree.Value, diag.List) {
	switch input := any(input).(type) {
	case tftypes.Value:
		return tfvalue.Read(input)
	case *manifest.Value:
		if input != nil {
			return (*tree.Value)(input), nil
		}
	case map[string]any:
		if input != nil {
			return tree.FromGo(input)
		}
	}
	return tree.NewNull(tree.Pos{}), nil
}

func kindOf(s *schema.Schema) *kinds.Kind { return (*kinds.Handle)(s).Kind() }

// conformed fits a value to a schema, and adds its mistakes to those found in reading it.
func conformed(value *tree.Value, unreadable diag.List, s *schema.Schema, chosen settings) (*tree.Value, diag.List) {
	c := client.Of(value).Collector(value)
	switch kind := kindOf(s); {
	case s == nil:
		c.Errorf(diag.CodeMissingSchema, "the schema is nil")
	case kind != nil:
		value = conform.Resource(c, value, kind, chosen.Reading)
	default:
		value = conform.Value(c, value, nodeOf(s), chosen.Reading)
	}
	return value, findings.Sorted(append(unreadable, c.Diagnostics()...))
}
