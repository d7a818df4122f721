// Package morph turns manifests into typed Terraform values, and typed values
// into requests and back.
//
// Null and unknown are legal at every node, and an unknown hides only itself.
// Numbers stay exact. No function here changes its input or panics on it, and
// each reports all mistakes at once. Package validate checks what is left: the
// constraints that the API server puts on values of the right type.
package morph

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/cast"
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

// Option changes how a value is morphed.
type Option struct{ apply func(*conform.Options) }

// ConvertPrimitives says whether a string, number or boolean may stand for
// another where nothing is lost, like "3" for an integer. By default Terraform
// values convert, and the others do not, since the server would refuse them.
func ConvertPrimitives(convert bool) Option {
	return Option{func(options *conform.Options) { options.Convert = convert }}
}

// ToSchema returns the input as a value of the schema's type. Absent fields are
// null, and no default is filled in.
//
// Each unknown field and wrong type is a diagnostic. The value then still has
// the right type, with unknowns for the parts that were wrong.
func ToSchema[I Input](input I, s *schema.Schema, options ...Option) (tftypes.Value, diag.List) {
	value, found := conformed(input, s, options)
	return tfvalue.Build(value, nodeOf(s)), found
}

// Defaults is ToSchema with the schema's defaults filled in, as the server would.
// Each list item gets them by itself, and doing it twice changes nothing.
func Defaults[I Input](input I, s *schema.Schema, options ...Option) (tftypes.Value, diag.List) {
	value, found := conformed(input, s, options)
	return tfvalue.Build(stored.Defaults(value, nodeOf(s)), nodeOf(s)), found
}

// ToType is ToSchema for a type of the caller's own, such as that of stored state.
func ToType[I Input](input I, target tftypes.Type, options ...Option) (tftypes.Value, diag.List) {
	value, unreadable := read(input)
	result, found := cast.To(value, target, cast.Options{Options: settings(value, options)})
	if unreadable.HasErrors() {
		result = tftypes.NewValue(result.Type(), tftypes.UnknownValue)
	}
	return result, findings.Sorted(append(unreadable, found...))
}

// Payload returns the body of a request, ready for an Unstructured. Null is left
// out of declared fields and kept inside free-form values, where it is data. A
// number is an int64, a float64, or a json.Number if a float64 would change it.
//
// It has the diagnostics of ToSchema, and one for each value that is still
// unknown. With any error the payload is nil.
func Payload[I Input](input I, s *schema.Schema, options ...Option) (map[string]any, diag.List) {
	value, found := conformed(input, s, append(options[:len(options):len(options)],
		Option{func(options *conform.Options) { options.OmitNulls = true }}))
	if found.HasErrors() {
		return nil, found
	}
	c := findings.New(value)
	if reportUnknowns(c, value); c.Len() == 0 && value.Kind() != tree.Object {
		c.Errorf(diag.CodeType, "is %s, but a request must be an object", value.Describe())
	}
	if c.Len() > 0 {
		return nil, findings.Sorted(append(found, c.Diagnostics()...))
	}
	return value.ToExactGo().(map[string]any), found
}

func reportUnknowns(c *findings.Collector, v *tree.Value) {
	if v.IsUnknown() {
		c.Errorf(diag.CodeValue, "is not known yet, so it cannot be sent")
	}
	if !v.HasUnknown() {
		return
	}
	for i, item := range v.Items() {
		c.Push(diag.Index(i))
		reportUnknowns(c, item)
		c.Pop()
	}
	for _, field := range v.Fields() {
		c.Push(diag.Key(field.Key))
		reportUnknowns(c, field.Value)
		c.Pop()
	}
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

func settings(value *tree.Value, options []Option) conform.Options {
	chosen := client.Of(value).Reading()
	for _, option := range options {
		if option.apply != nil {
			option.apply(&chosen)
		}
	}
	return chosen
}

func conformed[I Input](input I, s *schema.Schema, options []Option) (*tree.Value, diag.List) {
	value, unreadable := read(input)
	c := findings.New(value)
	switch kind := (*kinds.Handle)(s).Kind(); {
	case s == nil:
		c.Errorf(diag.CodeMissingSchema, "the schema is nil")
	case kind != nil:
		value = conform.Resource(c, value, kind, settings(value, options))
	default:
		value = conform.Value(c, value, nodeOf(s), settings(value, options))
	}
	return value, findings.Sorted(append(unreadable, c.Diagnostics()...))
}
