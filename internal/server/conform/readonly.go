package conform

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// WithoutReadOnly returns a request without the fields that only responses have. It calls
// isSet with the path of each that has a known value; the path is good for that call only.
func WithoutReadOnly(v *tree.Value, node *kinds.Node, isSet func(diag.Path)) *tree.Value {
	return withoutReadOnly(v, node, make(diag.Path, 0, 16), isSet)
}

func withoutReadOnly(v *tree.Value, node *kinds.Node, path diag.Path, isSet func(diag.Path)) *tree.Value {
	if node == nil || node.GoTyped || v.Len() == 0 {
		return v
	}
	node = node.For(v)
	v = v.MapItems(func(i int, item *tree.Value) *tree.Value {
		return withoutReadOnly(item, node.Items, append(path, diag.Index(i)), isSet)
	})
	return v.MapFields(func(field tree.Field) *tree.Value {
		below := append(path, diag.Key(field.Key))
		if property := node.Property(field.Key); property == nil || !property.ReadOnly {
			return withoutReadOnly(field.Value, node.Field(field.Key), below, isSet)
		}
		if !field.Value.IsNull() && !field.Value.IsUnknown() {
			isSet(below)
		}
		return nil
	})
}
