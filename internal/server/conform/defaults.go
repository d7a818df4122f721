package conform

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Defaults fills in the schema's defaults as the server does. Each list item
// gets them by itself, from its own fields, and doing it twice changes nothing.
func Defaults(v *tree.Value, node *kinds.Node) *tree.Value { return withDefaults(v, node, 0) }

// maxDefaultNesting ends a default that, in a cyclic schema, calls for itself.
const maxDefaultNesting = 64

func withDefaults(v *tree.Value, node *kinds.Node, nesting int) *tree.Value {
	switch {
	case node == nil:
		return v
	case v.IsNull() && node.Default != nil && !node.Nullable:
		return withDefaults(node.Default, node, nesting+1)
	case v.Kind() == tree.List:
		return v.MapItems(func(_ int, item *tree.Value) *tree.Value { return withDefaults(item, node.Items, nesting) })
	case v.Kind() != tree.Object || nesting > maxDefaultNesting:
		return v
	}
	v = v.MapFields(func(field tree.Field) *tree.Value {
		property := node.Property(field.Key)
		if field.Value.IsNull() && property != nil && property.Default != nil && !property.Node.Nullable {
			return withDefaults(property.Default, property.Node, nesting+1)
		}
		return withDefaults(field.Value, node.Field(field.Key), nesting)
	})
	fields := slices.Clip(v.Fields())
	for _, property := range node.Defaulted() {
		if v.Get(property.Name) == nil && !v.IsOpen() && (nesting == 0 || !property.Node.Cyclic) {
			fields = append(fields, tree.Field{Key: property.Name, Value: withDefaults(property.Default, property.Node, nesting+1)})
		}
	}
	if len(fields) == v.Len() {
		return v
	}
	return v.WithFields(fields)
}
