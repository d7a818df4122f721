package stored

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Same reports whether two values are equal, or are two spellings of one
// quantity or of one built-in timestamp.
func Same(a, b *tree.Value, node *kinds.Node) bool {
	if tree.Equal(a, b) {
		return true
	}
	spelling := Canonical(a, node)
	return spelling != "" && spelling == Canonical(b, node)
}

// Omitted reports whether the value under a key of parent means the same as no
// value: a null that is not data, or the zero value of a built-in kind's Go field.
func Omitted(v *tree.Value, parent *kinds.Node, key string) bool {
	if v.IsNull() {
		return v == nil || !parent.KeepsNull(key)
	}
	property := parent.Property(key)
	if property == nil || !parent.GoTyped || property.Node.Shape == kinds.Any || !property.Node.Shape.Fits(v) {
		return false
	}
	switch node := property.Node; {
	case node.Shape == kinds.List || node.Values != nil:
		return v.Len() == 0
	case property.Pointer:
		return false
	case node.Shape == kinds.Object:
		for _, field := range v.Fields() {
			if !Omitted(field.Value, node, field.Key) {
				return false
			}
		}
		return true
	case node.Shape == kinds.Quantity:
		return Canonical(v, node) == "0"
	}
	return v.Text() == "" && !v.IsTrue() && v.Float() == 0 && (v.Kind() != tree.String || property.Node.Shape == kinds.String)
}
