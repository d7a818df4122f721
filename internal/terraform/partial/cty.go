package partial

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// ToCty returns the value for a library. What is unknown becomes a masked hole.
func (v *Value) ToCty(mask Mask) cty.Value {
	switch v.kind {
	case tree.Null:
		if v.ty == cty.NilType {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		return cty.NullVal(v.ty)
	case tree.Unknown:
		return cty.StringVal(mask.hole)
	case tree.Bool:
		return cty.BoolVal(v.IsTrue())
	case tree.Number:
		return cty.NumberVal(v.number)
	case tree.String:
		return cty.StringVal(mask.Hide(v.text))
	case tree.List:
		items := make([]cty.Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.ToCty(mask)
		}
		return sequence(items, v.ty)
	}
	fields := make(map[string]cty.Value, len(v.fields))
	for _, f := range v.fields {
		fields[mask.Hide(f.Key)] = f.Value.ToCty(mask)
	}
	switch {
	case v.ty == cty.NilType || !haveOneType(slices.Collect(maps.Values(fields))):
		return cty.ObjectVal(fields)
	case len(fields) == 0:
		return cty.MapValEmpty(v.ty.ElementType())
	}
	return cty.MapVal(fields)
}

// sequence builds a list or a set if ty is one and the items allow it, and else a tuple.
func sequence(items []cty.Value, ty cty.Type) cty.Value {
	switch {
	case ty == cty.NilType || !haveOneType(items):
		return cty.TupleVal(items)
	case ty.IsSetType() && len(items) == 0:
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetVal(items)
	case len(items) == 0:
		return cty.ListValEmpty(ty.ElementType())
	}
	return cty.ListVal(items)
}

func haveOneType(values []cty.Value) bool {
	return !slices.ContainsFunc(values, func(v cty.Value) bool { return !v.Type().Equals(values[0].Type()) })
}

// FromCty places a library's value at pos.
func FromCty(v cty.Value, pos tree.Pos) *Value { return FromCtyWith(v, pos, String) }

// FromCtyWith is FromCty with another way to build strings and keys.
func FromCtyWith(v cty.Value, pos tree.Pos, text func(string, tree.Pos) *Value) *Value {
	var built *Value
	switch ty := v.Type(); {
	case !v.IsKnown():
		return Unknown(pos, nil)
	case v.IsNull():
		return Null(pos).Typed(ty)
	case ty == cty.String:
		return text(v.AsString(), pos)
	case ty == cty.Number:
		return Number(v.AsBigFloat(), pos)
	case ty == cty.Bool:
		return Bool(v.True(), pos)
	case ty.IsObjectType() || ty.IsMapType():
		var fields []Field
		for each := v.ElementIterator(); each.Next(); {
			key, element := each.Element()
			fields = append(fields, Field{Pos: pos, Value: FromCtyWith(element, pos, text)}.KeyedBy(text(key.AsString(), pos)))
		}
		built = Object(fields, pos)
	default:
		var items []*Value
		for each := v.ElementIterator(); each.Next(); {
			_, element := each.Element()
			items = append(items, FromCtyWith(element, pos, text))
		}
		built = List(items, pos)
	}
	if v.Type().IsCollectionType() {
		built.ty = v.Type()
	}
	return built
}
