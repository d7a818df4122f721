package diff

import (
	"strconv"
	"strings"
	"time"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Same reports whether two values are equal, or are two spellings of one
// quantity or of one built-in timestamp.
func Same(a, b *tree.Value, node *kinds.Node) bool {
	if tree.Equal(a, b) {
		return true
	}
	spelling := canonical(a, node)
	return spelling != "" && spelling == canonical(b, node)
}

// canonical returns one spelling for a scalar that has several, and else "".
func canonical(v *tree.Value, node *kinds.Node) string {
	switch {
	case node == nil:
	case isQuantity(node):
		quantity, parses := conform.Quantity(v)
		if !parses {
			return ""
		}
		if quantity.IsZero() {
			return "0"
		}
		digits, exponent := quantity.AsCanonicalBytes(nil)
		return string(digits) + "e" + strconv.Itoa(int(exponent))
	case node.GoTyped && strings.HasPrefix(node.Format, "date-time"):
		if instant, err := time.Parse(time.RFC3339, v.Text()); err == nil {
			return instant.UTC().Format(time.RFC3339Nano)
		}
	}
	return ""
}

// isQuantity knows a CRD's quantity by the binary suffixes in its pattern.
func isQuantity(node *kinds.Node) bool {
	return node.Shape == kinds.Quantity ||
		node.Shape == kinds.IntOrString && node.Constraints != nil && strings.Contains(node.Constraints.Pattern, "[KMGTPE]i")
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
		return canonical(v, node) == "0"
	}
	return v.Text() == "" && !v.IsTrue() && v.Float() == 0 && (v.Kind() != tree.String || property.Node.Shape == kinds.String)
}
