package terraform

import (
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// declaredAs gives an unknown the type of its variable, or takes its type away.
func (v *value) declaredAs(ty cty.Type) *value {
	switch {
	case !v.isUnknown() || ty == cty.DynamicPseudoType && !v.has(declared):
		return v
	case ty == cty.DynamicPseudoType:
		v = v.typed(cty.NilType)
		v.traits &^= declared
	default:
		v = v.typed(ty)
		v.traits |= declared
	}
	return v
}

// partType returns the declared type of an unknown's element or attribute.
func (v *value) partType(key *value) cty.Type {
	switch {
	case !v.has(declared):
	case v.ty.IsCollectionType():
		return v.ty.ElementType()
	case v.ty.IsObjectType() && v.ty.HasAttribute(key.text):
		return v.ty.AttributeType(key.text)
	}
	return cty.DynamicPseudoType
}

func (resource *Resource) noteDeclared(v *value) {
	switch {
	case !v.has(declared):
	case v.isUnknown():
		if resource.declared == nil {
			resource.declared = map[*tree.Value]cty.Type{}
		}
		resource.declared[v.toTree()] = v.ty
	default:
		for _, item := range v.items {
			resource.noteDeclared(item)
		}
		for _, f := range v.fields {
			resource.noteDeclared(f.value)
		}
	}
}

// checkDeclared reports each unknown of which no value but null would fit.
func (resource *Resource) checkDeclared(c *findings.Collector, v *tree.Value, node *kinds.Node) {
	if node == nil || !v.HasUnknown() {
		return
	}
	if ty, found := resource.declared[v]; found && !mayFit(ty, node.Shape) {
		name := typeexpr.TypeString(ty.WithoutOptionalAttributesDeep())
		c.Errorf(diag.CodeType, "is declared as %s, but must be %s", tree.Shorten(name, 60), node.Shape.Noun()).AtKey()
	}
	for i, item := range v.Items() {
		c.Push(diag.Index(i))
		resource.checkDeclared(c, item, node.Items)
		c.Pop()
	}
	for _, f := range v.Fields() {
		c.Push(diag.Key(f.Key))
		resource.checkDeclared(c, f.Value, node.Field(f.Key))
		c.Pop()
	}
}

// mayFit lets any primitive stand for another, since they convert.
func mayFit(ty cty.Type, shape kinds.Shape) bool {
	switch shape {
	case kinds.Any:
		return true
	case kinds.List:
		return ty.IsListType() || ty.IsSetType() || ty.IsTupleType()
	case kinds.Object:
		return ty.IsMapType() || ty.IsObjectType()
	}
	return ty.IsPrimitiveType()
}
