package stored

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Same reports whether two values are equal, or are two spellings of one
// quantity or of one built-in timestamp.
func Same(a, b *tree.Value, node *kinds.Node) bool {
	if node.Equal(a, b) {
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
	if node := property.Node; node.Shape == kinds.Object && node.Values == nil {
		return !property.Pointer && !v.IsOpen() &&
			!slices.ContainsFunc(v.Fields(), func(field tree.Field) bool { return !Omitted(field.Value, node, field.Key) })
	}
	return IsZero(v, property.Node, property.Pointer)
}

// IsZero reports whether Go cannot tell a scalar, a list or a map from an absent
// one. A pointer to a scalar is zero only if it is null. The node may be nil.
func IsZero(v *tree.Value, node *kinds.Node, pointer bool) bool {
	switch kind := v.Kind(); {
	case kind == tree.Null:
		return true
	case kind == tree.List || kind == tree.Object:
		return v.Len() == 0 && !v.IsOpen()
	case kind == tree.Unknown || pointer:
		return false
	case node != nil && node.Shape == kinds.Quantity:
		return Canonical(v, node) == "0"
	case kind == tree.String:
		return v.Text() == "" && (node == nil || node.Shape == kinds.String)
	}
	return !v.IsTrue() && v.Float() == 0
}
