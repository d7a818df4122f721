package schema

import (
	"cmp"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Schema describes a resource, a definition, or one of their fields. The methods
// take a nil Schema as that of a free-form value.
type Schema handle

// Shape is the sort of value that a schema takes. It says more than the Type,
// which is dynamic for several shapes.
type Shape string

// The shapes. An Object has Fields, and may have an Element for its other keys; a
// Map has only an Element.
const (
	Any         Shape = "any"
	Boolean     Shape = "boolean"
	Integer     Shape = "integer"
	Number      Shape = "number"
	String      Shape = "string"
	IntOrString Shape = "int-or-string"
	Quantity    Shape = "quantity"
	List        Shape = "list"
	Map         Shape = "map"
	Object      Shape = "object"
)

func (s *Schema) node() *kinds.Node { return (*handle)(s).Node() }

// property returns what is written beside a field, or nothing.
func (s *Schema) property() *kinds.Property {
	return cmp.Or((*handle)(s).Property(), &kinds.Property{})
}

// first returns a keyword of the schema itself, or else of one that it includes.
func first[T comparable](s *Schema, keyword func(*kinds.Node) T) T {
	var found T
	for node := range s.node().WithAllOf() {
		found = cmp.Or(found, keyword(node))
	}
	return found
}

// Type returns the schema's Terraform type, which is never nil. The type is
// shared: do not write to its attribute map.
//
// An object with properties is an Object, one with additionalProperties a Map,
// and an array a List. Free-form values, int-or-strings, quantities and cycles
// are DynamicPseudoType. So is a list or map with any of those in its elements:
// its value is a Tuple or Object whose members each have the type of Element.
func (s *Schema) Type() tftypes.Type { return s.node().Type() }

// Shape returns the sort of value that the schema takes.
func (s *Schema) Shape() Shape {
	switch node := s.node(); {
	case node == nil:
		return Any
	case node.Shape == kinds.Object && node.Values != nil && len(node.Properties) == 0:
		return Map
	default:
		return [...]Shape{kinds.Any: Any, kinds.Bool: Boolean, kinds.Integer: Integer, kinds.Number: Number, kinds.String: String,
			kinds.IntOrString: IntOrString, kinds.Quantity: Quantity, kinds.List: List, kinds.Object: Object}[node.Shape]
	}
}

// Fields returns the names of an object's declared fields, sorted.
func (s *Schema) Fields() []string { return slices.Collect(s.node().PropertyNames()) }

// Field returns the schema of a declared field, or nil.
func (s *Schema) Field(name string) *Schema { return (*Schema)((*handle)(s).Field(name)) }

// Element returns the schema of a list's items or of a map's values, or nil.
func (s *Schema) Element() *Schema { return (*Schema)((*handle)(s).Element()) }

// Cyclic reports whether the schema holds itself. A walk that does not enter such
// a schema, or enters only the first on its way, always ends.
func (s *Schema) Cyclic() bool { return s.node() != nil && s.node().Cyclic }

// Description returns a field's own description, or else that of the definition
// it refers to. The embedded built-in kinds have none.
func (s *Schema) Description() string {
	return cmp.Or(s.property().Description, first(s, func(n *kinds.Node) string { return n.Description }))
}

// Required returns the fields that the schema says an object must have, sorted.
// For a built-in kind that is what its OpenAPI says; package validate has the
// server's real rules.
func (s *Schema) Required() []string {
	var names []string
	for node := range s.node().WithAllOf() {
		names = append(names, node.Required...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Enum returns the values that are allowed, or nil if the schema lists none.
func (s *Schema) Enum() []tftypes.Value {
	var values []tftypes.Value
	for node := range s.node().WithAllOf() {
		for _, allowed := range node.Enum {
			values = append(values, s.typed(allowed))
		}
		if values != nil {
			break
		}
	}
	return values
}

// Default returns the value that the server gives a field that is left out. It
// reports false if there is none, or if that depends on other fields.
func (s *Schema) Default() (tftypes.Value, bool) {
	value := cmp.Or(stored.DefaultOf((*handle)(s).Parent(), s.property().Name), first(s, func(n *kinds.Node) *tree.Value { return n.Default }))
	return s.typed(value), value != nil
}

func (s *Schema) typed(value *tree.Value) tftypes.Value {
	return tfvalue.Build(conform.Lenient(value, s.node()), s.node())
}

// Format returns the format, such as "int32" or "date-time", or "".
func (s *Schema) Format() string { return first(s, func(n *kinds.Node) string { return n.Format }) }

// Nullable reports whether the schema says that null is a value.
func (s *Schema) Nullable() bool { return s.node() == nil || s.node().Nullable }

// ReadOnly reports whether a field appears only in responses.
func (s *Schema) ReadOnly() bool { return s.property().ReadOnly }

// WriteOnly reports whether a field appears only in requests.
func (s *Schema) WriteOnly() bool { return s.property().WriteOnly }

// ListType returns x-kubernetes-list-type: "atomic", "set", "map", or "" if it is not given.
func (s *Schema) ListType() string { return first(s, func(n *kinds.Node) string { return n.ListType }) }

// ListKeys returns the fields that tell apart the items of a list of the type "map".
func (s *Schema) ListKeys() []string {
	for node := range s.node().WithAllOf() {
		if node.IsKeyed() {
			return slices.Clone(node.ListKeys)
		}
	}
	return nil
}

// KeepsUnknownFields reports whether the value is free-form, so that the server
// keeps fields that are not declared.
func (s *Schema) KeepsUnknownFields() bool { return s.node() == nil || s.node().PreserveUnknown }
