package tfvalue

import "github.com/hashicorp/terraform-plugin-go/tftypes"

// ObjectOf returns an object whose type is that of its attributes.
func ObjectOf(attributes map[string]tftypes.Value) tftypes.Value {
	types := make(map[string]tftypes.Type, len(attributes))
	for name, attribute := range attributes {
		types[name] = attribute.Type()
	}
	return tftypes.NewValue(tftypes.Object{AttributeTypes: types}, attributes)
}

// TupleOf returns a tuple whose type is that of its items.
func TupleOf(items []tftypes.Value) tftypes.Value {
	types := make([]tftypes.Type, len(items))
	for i, item := range items {
		types[i] = item.Type()
	}
	return tftypes.NewValue(tftypes.Tuple{ElementTypes: types}, items)
}
