package stored

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Past these, parsing and comparing a quantity can take minutes.
const (
	maxQuantityLength   = 1000
	maxQuantityExponent = 4 // digits
)

// MicroTimeLayout is how the server reads and writes a MicroTime.
const MicroTimeLayout = "2006-01-02T15:04:05.000000Z07:00"

// Quantity parses a number or a string as the server parses a quantity.
func Quantity(v *tree.Value) (resource.Quantity, bool) {
	literal := strings.TrimSpace(v.Literal())
	exponent := strings.LastIndexAny(literal, "eE")
	if !kinds.Quantity.Fits(v) || len(literal) > maxQuantityLength ||
		exponent >= 0 && len(strings.TrimLeft(literal[exponent+1:], "+-0")) > maxQuantityExponent {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(literal)
	return quantity, err == nil
}

// Respelled returns a scalar of a built-in kind as the server writes it back: 0.5
// as "500m", a time in UTC, a null in a map as the zero value. Any other value,
// and one that does not decode, comes back itself.
func Respelled(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil || !node.GoTyped || v == nil || v.IsUnknown() {
		return v
	}
	if spelling := spellingOf(v, node); spelling != nil && !tree.Equal(spelling, v) {
		return spelling.Replacing(v)
	}
	return v
}

func spellingOf(v *tree.Value, node *kinds.Node) *tree.Value {
	switch n, whole := v.Int(); {
	case v.IsNull():
		return zeroOf(node)
	case node.Shape == kinds.Quantity:
		quantity, parses := Quantity(v)
		return when(parses, text(quantity.String()))
	case whole && node.Format == "int32":
		return integer(int64(int32(n)))
	case node.Format == "byte":
		decoded, err := base64.StdEncoding.DecodeString(v.Text())
		return when(err == nil, text(base64.StdEncoding.EncodeToString(decoded)))
	case node.Format == "date-time":
		instant, err := time.Parse(time.RFC3339, v.Text())
		return when(err == nil, text(instant.UTC().Format(time.RFC3339)))
	case node.Format == "date-time-micro":
		instant, err := time.Parse(time.RFC3339, v.Text())
		return when(err == nil, text(instant.UTC().Format(MicroTimeLayout)))
	}
	return nil
}

// zeroOf returns what Go writes for a scalar that was never set, or nil.
func zeroOf(node *kinds.Node) *tree.Value {
	switch node.Shape {
	case kinds.Bool:
		return boolean(false)
	case kinds.Integer, kinds.IntOrString:
		return integer(0)
	case kinds.Quantity:
		return text("0")
	case kinds.String:
		return when(!strings.HasPrefix(node.Format, "date-time"), text(""))
	}
	return nil
}

// Spelled returns a value as the server writes it back. In a built-in kind, and in
// any kind's metadata, scalars are respelled and zero values are left out, but for
// those that Go always writes.
func Spelled(v *tree.Value, node *kinds.Node) *tree.Value {
	switch {
	case node == nil:
		return v
	case v.Kind() == tree.List:
		return v.MapItems(func(_ int, item *tree.Value) *tree.Value { return Spelled(item, node.Items) })
	case v.Kind() != tree.Object:
		return Respelled(v, node)
	}
	v = v.MapFields(func(field tree.Field) *tree.Value {
		value, property := field.Value, node.Property(field.Key)
		switch {
		case property == nil || !node.GoTyped:
		case IsDropped(value, node, field.Key):
			return nil
		case isResourceList(node, property):
			value = value.MapFields(func(amount tree.Field) *tree.Value { return roundedUp(amount.Value) })
		}
		return Spelled(value, node.Field(field.Key))
	})
	for i := 0; node.GoTyped && !v.IsOpen() && i < len(node.Properties); i++ {
		if property := &node.Properties[i]; isAlwaysWritten(node, property) && v.Get(property.Name).IsNull() {
			if zero := zeroOf(property.Node); zero != nil {
				v = v.With(property.Name, zero)
			} else if property.Node.HasFixedFields() {
				v = v.With(property.Name, Spelled(emptyObject(), property.Node))
			}
		}
	}
	return v
}

// IsDropped reports whether the server leaves out a field that is sent with this value.
func IsDropped(v *tree.Value, parent *kinds.Node, key string) bool {
	property := parent.Property(key)
	return property != nil && parent.GoTyped && Omitted(v, parent, key) && !isAlwaysWritten(parent, property)
}

// isAlwaysWritten reports whether Go's encoder writes a field's zero value. It does
// for a struct, and where the field lacks omitempty, which the schema calls required.
func isAlwaysWritten(parent *kinds.Node, property *kinds.Property) bool {
	switch shape := property.Node.Shape; {
	case property.Pointer || property.Name == "status" && shape == kinds.Object && parent.Property("metadata") != nil:
		return false
	case shape == kinds.Quantity || shape == kinds.IntOrString || property.Node.HasFixedFields():
		return true
	default:
		return shape != kinds.List && shape != kinds.Object &&
			(slices.Contains(parent.Required, property.Name) || isOptionalYetWritten(parent.Definition, property.Name))
	}
}

// isOptionalYetWritten names the fields that lack omitempty, though some releases' schemas do not require them.
func isOptionalYetWritten(definition, key string) bool {
	switch key {
	case "audience", "lun", "reportingComponent", "reportingInstance", "revision", "serviceName", "start", "value":
		return slices.Contains([]string{
			"storage.v1.TokenRequest.audience", "core.v1.ISCSIVolumeSource.lun", "core.v1.ISCSIPersistentVolumeSource.lun",
			"core.v1.Event.reportingComponent", "core.v1.Event.reportingInstance", "apps.v1.ControllerRevision.revision",
			"apps.v1.StatefulSetSpec.serviceName", "apps.v1.StatefulSetOrdinals.start", "scheduling.v1.PriorityClass.value",
		}, strings.TrimPrefix(definition, "io.k8s.api.")+"."+key)
	}
	return false
}

// isResourceList reports whether a field holds amounts of compute resources, which
// the server rounds up to a thousandth.
func isResourceList(parent *kinds.Node, property *kinds.Property) bool {
	values := property.Node.Values
	return values != nil && values.Shape == kinds.Quantity && strings.HasPrefix(parent.Definition, "io.k8s.api.core.v1.")
}

func roundedUp(amount *tree.Value) *tree.Value {
	quantity, parses := Quantity(amount)
	if !parses || quantity.RoundUp(resource.Milli) {
		return amount
	}
	return text(quantity.String()).Replacing(amount)
}

// Canonical returns one text for all the spellings of a quantity or of a built-in
// timestamp that mean the same, and "" for any other value.
func Canonical(v *tree.Value, node *kinds.Node) string {
	switch {
	case node == nil:
	case isQuantity(node):
		quantity, parses := Quantity(v)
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
