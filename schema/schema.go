// Package schema holds loaded schemas and gives their Terraform types. Package
// openapi loads them.
//
// Everything here is immutable and safe for concurrent use. A result depends on
// the set of schemas alone: not on their order, nor on what was asked before.
package schema

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
)

// ErrNoSchema matches, with errors.Is, the error for a custom kind that nothing
// loaded defines. A removed or misspelt built-in API, a version that is not
// served and a broken CRD do not match it.
var ErrNoSchema = kinds.ErrNoSchema

// Registry finds the schema of a kind. It builds each on first use.
type Registry kinds.Registry

// Lookup returns the schema of a kind, such as ("apps/v1", "Deployment"). With
// errors.As, the error gives a diag.Diagnostic at the path apiVersion or kind.
func (r *Registry) Lookup(apiVersion, kind string) (*Schema, error) {
	handle, err := (*kinds.Registry)(r).Lookup(apiVersion, kind)
	return (*Schema)(handle), err
}

// For is Lookup for the kind that a manifest names. The diagnostic then has a
// position; there is none if apiVersion or kind is not known yet.
func (r *Registry) For(resource *manifest.Value) (*Schema, error) {
	handle, err := (*kinds.Registry)(r).For((*tree.Value)(resource))
	return (*Schema)(handle), err
}

// Problems lists the sources that could not be indexed, such as a v1beta1 CRD or
// one that is not YAML. They spoil no other source. A fault deeper in a schema
// is the error of its kind's Lookup.
func (r *Registry) Problems() diag.List { return (*kinds.Registry)(r).Problems() }

// Schema describes a resource, or one of its fields.
type Schema kinds.Handle

func (s *Schema) node() *kinds.Node { return (*kinds.Handle)(s).Node() }

// Type returns the schema's Terraform type, which is never nil. The type is
// shared: do not write to its attribute map.
//
// An object with properties is an Object, one with additionalProperties a Map,
// and an array a List. Free-form values, int-or-strings, quantities and cycles
// are DynamicPseudoType. So is a list or map with any of those in its elements:
// its value is a Tuple or Object whose members each have the type of Element.
func (s *Schema) Type() tftypes.Type { return s.node().Type() }

// Fields returns the names of an object's declared fields, sorted.
func (s *Schema) Fields() []string { return slices.Collect(s.node().PropertyNames()) }

// Field returns the schema of a declared field, or nil.
func (s *Schema) Field(name string) *Schema {
	if property := s.node().Property(name); property != nil {
		return (*Schema)(kinds.Part(property.Node))
	}
	return nil
}

// Element returns the schema of a list's items or of a map's values, or nil.
func (s *Schema) Element() *Schema {
	if element := s.node().Element(); element != nil {
		return (*Schema)(kinds.Part(element))
	}
	return nil
}
