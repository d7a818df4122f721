package manifests

import (
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

func (r *Resource) noteDeclared(manifest *partial.Value) {
	if !r.Client.Typed {
		return
	}
	manifest.EachDeclared(func(unknown *tree.Value, ty cty.Type) {
		if r.declared == nil {
			r.declared = map[*tree.Value]cty.Type{}
		}
		r.declared[unknown] = ty
	})
}

// CheckDeclared reports each unknown in one of Values of whose declared type no value but null would fit.
func (r *Resource) CheckDeclared(manifest *tree.Value, root *kinds.Node) diag.List {
	if len(r.declared) == 0 {
		return nil
	}
	found := findings.New(manifest)
	r.checkDeclared(found, manifest, root)
	return source.Redact(manifest, root, found.Diagnostics())
}

func (r *Resource) checkDeclared(c *findings.Collector, v *tree.Value, node *kinds.Node) {
	if node == nil || !v.HasUnknown() {
		return
	}
	if ty, found := r.declared[v]; found && !mayFit(ty, node.Shape) {
		name := typeexpr.TypeString(ty.WithoutOptionalAttributesDeep())
		c.Errorf(diag.CodeType, "is declared as %s, but must be %s", tree.Shorten(name, 60), node.Shape.Noun()).AtKey()
	}
	for i, item := range v.Items() {
		c.Push(diag.Index(i))
		r.checkDeclared(c, item, node.Items)
		c.Pop()
	}
	for _, f := range v.Fields() {
		c.Push(diag.Key(f.Key))
		r.checkDeclared(c, f.Value, node.Field(f.Key))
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
