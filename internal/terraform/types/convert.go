// Package types gives partial values a type as Terraform does: it converts
// them, fills in optional attributes, unifies the types of a collection's
// elements, and puts sets in order. go-cty does that only for whole values, and
// loses their positions. A conversion that Terraform refuses gives a value that
// has failed.
package types

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Convert gives a value a type, keeping its positions and what is known of it.
func Convert(budget *limits.Budget, v *partial.Value, ty cty.Type) *partial.Value {
	return converter{budget: budget}.convert(v, ty, nil)
}

// ConvertWithDefaults is Convert for a variable. Defaults are those of its
// optional attributes, and may be nil. Each that is used passes through useDefault.
func ConvertWithDefaults(budget *limits.Budget, v *partial.Value, ty cty.Type, defaults *typeexpr.Defaults,
	useDefault func(*partial.Value) *partial.Value) *partial.Value {
	return converter{budget, useDefault}.convert(v, ty, defaults)
}

// Integer returns a value as a whole number, if it is known to be one.
func Integer(budget *limits.Budget, v *partial.Value) (int, bool) {
	return Convert(budget, v, cty.Number).Int()
}

type converter struct {
	budget     *limits.Budget
	useDefault func(*partial.Value) *partial.Value
}

func (c converter) convert(v *partial.Value, ty cty.Type, defaults *typeexpr.Defaults) *partial.Value {
	switch {
	case ty == cty.DynamicPseudoType || v.IsOptional() && len(v.Branches()) == 0:
		return v
	case len(v.Branches()) == 0:
		return c.branch(v, ty, defaults).FailingWith(v)
	}
	return v.Apply(c.budget, func(v *partial.Value) *partial.Value { return c.branch(v.WithoutBranches(), ty, defaults) }).FailingWith(v)
}

func (c converter) branch(v *partial.Value, ty cty.Type, defaults *typeexpr.Defaults) *partial.Value {
	switch kind := v.Kind(); {
	case v.IsUnknown():
		return v.DeclaredAs(cty.DynamicPseudoType) // try may be waiting for the conversion to fail
	case kind == tree.String && ty == cty.String || kind == tree.Number && ty == cty.Number || kind == tree.Bool && ty == cty.Bool:
		return v
	case v.IsNull():
		return v.Typed(ty.WithoutOptionalAttributesDeep())
	case ty.IsPrimitiveType() && !v.IsCollection():
		if v.HasUnknown() {
			return partial.UnknownFrom(v.Pos(), v)
		}
		if n, whole := v.Int(); whole && ty == cty.String { // go-cty takes microseconds to print a number
			return partial.String(strconv.Itoa(n), v.Pos()).DerivedFrom(v)
		}
		c.budget.Spend(2 * limits.LibraryCost)
		if converted, err := convert.Convert(v.ToCty(partial.Mask{}), ty); err == nil {
			return partial.FromCty(converted, v.Pos()).DerivedFrom(v)
		}
	case kind == tree.Object && ty.IsObjectType():
		return c.object(v, ty, defaults)
	case kind == tree.Object && ty.IsMapType(), kind == tree.List && (ty.IsListType() || ty.IsSetType()):
		return c.collection(v, ty, childDefaults(defaults, ""))
	case kind == tree.List && ty.IsTupleType() && ty.Length() == v.Len():
		items := make([]*partial.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = c.convert(item, ty.TupleElementType(i), childDefaults(defaults, strconv.Itoa(i)))
		}
		return partial.List(items, v.Pos())
	}
	if v.IsOpen() {
		return partial.UnknownFrom(v.Pos(), v)
	}
	return partial.Failf(v.Pos(), "the value is not of the type %s", ty.FriendlyNameForConstraint())
}

func childDefaults(defaults *typeexpr.Defaults, key string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[key]
}

func (c converter) object(v *partial.Value, ty cty.Type, defaults *typeexpr.Defaults) *partial.Value {
	var fields []partial.Field
	c.budget.Spend(len(ty.AttributeTypes()))
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		f := partial.Field{Key: name, Pos: v.Pos(), Value: partial.Null(v.Pos())}
		switch given := v.Field(name); {
		case given != nil && !given.Value.IsOptional():
			f.Pos, f.Value = given.Pos, given.Current()
		case v.IsOpen():
			f.Value = partial.UnknownFrom(v.Pos(), v)
		case !ty.AttributeOptional(name):
			f.Value = partial.Failf(v.Pos(), "the object lacks the attribute %q", name)
		}
		if f.Value.IsNull() && defaults != nil {
			if fallback, found := defaults.DefaultValues[name]; found {
				f.Value = c.useDefault(partial.FromCty(fallback, v.Pos()))
				c.budget.Spend(f.Value.Size() / limits.NodeSize)
			}
		}
		f.Value = c.convert(f.Value, ty.AttributeType(name), childDefaults(defaults, name))
		fields = append(fields, f)
	}
	return partial.Object(fields, v.Pos())
}

func (c converter) collection(v *partial.Value, ty cty.Type, defaults *typeexpr.Defaults) *partial.Value {
	v = v.MapParts(func(part *partial.Value) *partial.Value {
		if !c.budget.Spend(1) {
			return part
		}
		return c.convert(part, ty.ElementType(), defaults)
	})
	if !c.budget.Spend(0) {
		return partial.OverBudget(c.budget, v.Pos())
	}
	if ty.ElementType().HasDynamicTypes() {
		v = v.MapParts(Unifier(c.budget, v.Parts()))
	}
	if ty.IsSetType() {
		if v = partial.List(inSetOrder(c.budget, Distinct(v.Items())), v.Pos()); !c.budget.Spend(0) {
			return partial.OverBudget(c.budget, v.Pos())
		}
	}
	return v.Typed(ty.WithoutOptionalAttributesDeep())
}
