package conform

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Lenient makes any value fit a node, for a server's response or stored state,
// which nobody can fix. A primitive converts if it can; anything else that
// does not fit, an undeclared field, and a null that is not data are left out.
func Lenient(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil || v.IsNull() || v.IsUnknown() {
		return v
	}
	if !node.Shape.Fits(v) {
		v = converted(v, node)
	}
	switch {
	case v.Kind() == tree.Number && node.Shape == kinds.Integer: // Terraform has one number type
		return v
	case !node.Shape.Fits(v):
		if node.AlsoTakes(v) {
			return v
		}
		return tree.NewNull(v.Pos())
	case v.Kind() == tree.List:
		return v.MapItems(func(_ int, item *tree.Value) *tree.Value { return Lenient(item, node.Items) })
	}
	return v.MapFields(func(field tree.Field) *tree.Value {
		child := node.Field(field.Key)
		value := Lenient(field.Value, child)
		if child == nil && !node.PreserveUnknown || value.IsNull() && !node.KeepsNull(field.Key) {
			return nil
		}
		return value
	})
}
