package partial

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// DeclaredAs gives an unknown the type of its variable. cty.DynamicPseudoType takes its type away.
func (v *Value) DeclaredAs(ty cty.Type) *Value {
	switch {
	case !v.IsUnknown() || ty == cty.DynamicPseudoType && !v.has(holdsDeclared):
		return v
	case ty == cty.DynamicPseudoType:
		v = v.Typed(cty.NilType)
		v.traits &^= holdsDeclared
	default:
		v = v.Typed(ty)
		v.traits |= holdsDeclared
	}
	return v
}

// partType returns the declared type of an unknown's element or attribute.
func (v *Value) partType(key string) cty.Type {
	switch {
	case !v.has(holdsDeclared):
	case v.ty.IsCollectionType():
		return v.ty.ElementType()
	case v.ty.IsObjectType() && v.ty.HasAttribute(key):
		return v.ty.AttributeType(key)
	}
	return cty.DynamicPseudoType
}

// UnknownPart returns an element or attribute of an unknown, with its declared type.
func (v *Value) UnknownPart(key string, pos tree.Pos) *Value {
	return UnknownFrom(pos, v).DeclaredAs(v.partType(key))
}

// EachDeclared visits the unknowns that have a declared type, as they stand in ToTree's result.
func (v *Value) EachDeclared(visit func(*tree.Value, cty.Type)) {
	switch {
	case !v.has(holdsDeclared):
	case v.IsUnknown():
		visit(v.ToTree(), v.ty)
	default:
		for _, part := range v.Parts() {
			part.EachDeclared(visit)
		}
	}
}
