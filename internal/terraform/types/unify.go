package types

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// MaxUnified bounds the size of the types that are unified, which is quadratic in go-cty.
const MaxUnified = 1000 * limits.NodeSize

// Unifier returns the conversion that gives values one type. All that shows in
// a manifest is that numbers and booleans among strings become strings.
func Unifier(budget *limits.Budget, values []*partial.Value) func(*partial.Value) *partial.Value {
	unchanged := func(v *partial.Value) *partial.Value { return v }
	whole := partial.List(values, tree.Pos{})
	if !whole.HasText() && !whole.HasUnknown() || !whole.HasNumberOrBool() {
		return unchanged
	}
	budget.Spend(limits.LibraryCost * whole.Size() / limits.NodeSize)
	if slices.ContainsFunc(values, mayBeText) {
		return func(v *partial.Value) *partial.Value { return markPerhapsText(v, nil) }
	}
	unified := commonType(values)
	if unified == cty.NilType {
		return unchanged
	}
	return func(v *partial.Value) *partial.Value {
		if whole.HasUnknown() && v.IsCollection() { // its unknown parts were taken for strings
			return markPerhapsText(v, Convert(budget, v, unified))
		}
		return Convert(budget, v, unified)
	}
}

func mayBeText(v *partial.Value) bool {
	return v.IsUnknown() && v.Type() != cty.Number && v.Type() != cty.Bool
}

// commonType returns cty.NilType if the values need no conversion, or have no type in common.
func commonType(values []*partial.Value) cty.Type {
	var types []cty.Type
	seen, size := map[string]bool{}, 0
	for _, v := range values {
		if v.IsUnknown() || v.IsNull() {
			continue
		}
		ty := v.ToCty(partial.Mask{}).Type()
		if name := ty.GoString(); !seen[name] {
			seen[name], types, size = true, append(types, ty), size+len(name)
		}
	}
	if len(types) < 2 || size > MaxUnified {
		return cty.NilType
	}
	unified, _ := convert.UnifyUnsafe(types)
	return unified
}

// markPerhapsText marks the numbers and booleans that a conversion has not left
// as they are, or all of them if its result is nil.
func markPerhapsText(v, converted *partial.Value) *partial.Value {
	if converted != nil && (v.Kind() != converted.Kind() || v.Len() != converted.Len()) {
		converted = nil
	}
	switch {
	case !v.HasNumberOrBool() || converted != nil && !v.IsCollection():
		return v
	case !v.IsCollection():
		return v.AsPerhapsText()
	}
	counterparts := make([]*partial.Value, v.Len())
	if converted != nil {
		counterparts = converted.Parts()
	}
	i := -1
	return v.MapParts(func(part *partial.Value) *partial.Value {
		i++
		return markPerhapsText(part, counterparts[i])
	}).FailingWith(v)
}
