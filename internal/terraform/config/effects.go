package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Code that no manifest needs may still render a template, which must then not
// be checked raw, or mark a value that shares a line with a manifest's.

// CallsOf returns the calls in an expression of the functions with these names.
func CallsOf(expr hclsyntax.Expression, names ...string) []*hclsyntax.FunctionCallExpr {
	var calls []*hclsyntax.FunctionCallExpr
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if c, isCall := node.(*hclsyntax.FunctionCallExpr); isCall && len(c.Args) > 0 && slices.Contains(names, strings.TrimPrefix(c.Name, "core::")) {
			calls = append(calls, c)
		}
		return nil
	})
	return calls
}

// Branches returns both results of each condition in an expression, but for those within another's.
func Branches(expr hclsyntax.Expression) []hclsyntax.Expression {
	var branches []hclsyntax.Expression
	var last hcl.Range
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if c, isCondition := node.(*hclsyntax.ConditionalExpr); isCondition && !last.Overlaps(c.SrcRange) {
			branches, last = append(branches, c.TrueResult, c.FalseResult), c.SrcRange
		}
		return nil
	})
	return branches
}

func (b *Block) noteEffects(expr hclsyntax.Expression) {
	if len(CallsOf(expr, "file", "templatefile", "templatestring", "sensitive")) > 0 {
		b.Effects = append(b.Effects, expr)
	}
}

func (b *Block) noteNestedEffects(body *hclsyntax.Body) {
	for _, nested := range body.Blocks {
		for _, attribute := range attributesOf(nested.Body) {
			expr := attribute.Expr.(hclsyntax.Expression)
			if b.noteEffects(expr); nested.Type == "set_sensitive" && attribute.Name == "value" {
				b.Secrets = append(b.Secrets, expr)
			}
		}
		b.noteNestedEffects(nested.Body)
	}
}
