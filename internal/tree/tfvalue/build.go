// Package tfvalue converts between the value tree and tftypes. It has no rules
// about schemas of its own; package conform has those.
package tfvalue

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// typeDepth bounds how deep one type is spelt out. tftypes walks a child's whole
// type at every level, which would be quadratic in the depth of a free-form value.
const typeDepth = 64

// Schema is what Build needs to know of a schema. A *kinds.Node is one, and says what each method means.
type Schema interface {
	Type() tftypes.Type
	IsDynamic() bool
	HasFixedFields() bool
	KeepsNull(key string) bool
	FieldSchema(name string) Schema
	ItemSchema() Schema
}

// freeForm is the schema of a value that takes its type from the data.
type freeForm struct{}

func (freeForm) Type() tftypes.Type        { return tftypes.DynamicPseudoType }
func (freeForm) IsDynamic() bool           { return true }
func (freeForm) HasFixedFields() bool      { return false }
func (freeForm) KeepsNull(string) bool     { return true }
func (freeForm) FieldSchema(string) Schema { return freeForm{} }
func (freeForm) ItemSchema() Schema        { return freeForm{} }

// Build returns the typed value of a tree that conforms to node, as the results
// of package conform do. A nil node takes any tree.
func Build(v *tree.Value, node Schema) tftypes.Value {
	if node == nil {
		node = freeForm{}
	}
	return build(v, node, 1)
}

func build(v *tree.Value, node Schema, depth int) tftypes.Value {
	switch v.Kind() {
	case tree.Null:
		return tftypes.NewValue(node.Type(), nil)
	case tree.Unknown:
		return tftypes.NewValue(node.Type(), tftypes.UnknownValue)
	case tree.Bool:
		return tftypes.NewValue(tftypes.Bool, v.IsTrue())
	case tree.Number:
		return tftypes.NewValue(tftypes.Number, v.BigFloat())
	case tree.String:
		return tftypes.NewValue(tftypes.String, v.Text())
	case tree.List:
		return buildList(v, node, depth)
	default:
		return buildObject(v, node, depth)
	}
}

func buildList(v *tree.Value, node Schema, depth int) tftypes.Value {
	items := make([]tftypes.Value, v.Len())
	for i, item := range v.Items() {
		items[i] = build(item, node.ItemSchema(), depth+1)
	}
	if !node.IsDynamic() {
		return tftypes.NewValue(node.Type(), items)
	}
	types := make([]tftypes.Type, len(items))
	for i, item := range items {
		types[i] = memberType(item, depth)
	}
	return tftypes.NewValue(tftypes.Tuple{ElementTypes: types}, items)
}

func buildObject(v *tree.Value, node Schema, depth int) tftypes.Value {
	if node.HasFixedFields() {
		t := node.Type()
		names := t.(tftypes.Object).AttributeTypes
		attributes := make(map[string]tftypes.Value, len(names))
		for name := range names {
			attributes[name] = build(v.Get(name), node.FieldSchema(name), depth+1)
		}
		return tftypes.NewValue(t, attributes)
	}
	entries := make(map[string]tftypes.Value, v.Len())
	for _, field := range v.Fields() {
		if !field.Value.IsNull() || node.KeepsNull(field.Key) {
			entries[field.Key] = build(field.Value, node.FieldSchema(field.Key), depth+1)
		}
	}
	if !node.IsDynamic() {
		return tftypes.NewValue(node.Type(), entries)
	}
	types := make(map[string]tftypes.Type, len(entries))
	for key, entry := range entries {
		types[key] = memberType(entry, depth)
	}
	return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, entries)
}

func memberType(member tftypes.Value, depth int) tftypes.Type {
	if depth%typeDepth == 0 {
		return tftypes.DynamicPseudoType
	}
	return member.Type()
}
