package tohcl

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/syntax"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// symbols reads a body without evaluating it. A literal is a value, any other
// expression an unknown, and a dynamic block one block. Their positions lead back to the code.
type symbols struct {
	parser      *syntax.Parser
	expressions map[tree.Pos]hclsyntax.Expression
	dynamic     map[tree.Pos]config.NestedBlock
}

func newSymbols(parser *syntax.Parser) *symbols {
	return &symbols{parser, map[tree.Pos]hclsyntax.Expression{}, map[tree.Pos]config.NestedBlock{}}
}

func (s *symbols) body(body *config.Body) *tree.Value {
	var fields []tree.Field
	for _, a := range body.Arguments {
		fields = append(fields, tree.Field{Key: a.Name, Pos: a.Pos, Value: s.expression(a.Expr)})
	}
	for _, nested := range body.Blocks {
		if nested.ForEach != nil {
			s.dynamic[nested.Body.Pos] = nested
		}
		i := slices.IndexFunc(fields, func(f tree.Field) bool { return f.Key == nested.Type })
		if i < 0 {
			i, fields = len(fields), append(fields, tree.Field{Key: nested.Type, Pos: nested.Body.Pos})
		}
		fields[i].Value = tree.NewList(append(fields[i].Value.Items(), s.body(nested.Body)), fields[i].Pos)
	}
	slices.SortStableFunc(fields, func(a, b tree.Field) int { return int(a.Pos.Line - b.Pos.Line) })
	return tree.NewObject(fields, body.Pos)
}

func (s *symbols) expression(written hclsyntax.Expression) *tree.Value {
	pos := s.parser.Pos(written.Range())
	switch written := written.(type) {
	case *hclsyntax.LiteralValueExpr:
		return partial.FromCty(written.Val, pos).ToTree()
	case *hclsyntax.TemplateExpr:
		if text, isText := literalText(written); isText {
			return tree.NewString(text, pos)
		}
	case *hclsyntax.TupleConsExpr:
		items := make([]*tree.Value, len(written.Exprs))
		for i, item := range written.Exprs {
			items[i] = s.expression(item)
		}
		return tree.NewList(items, pos)
	case *hclsyntax.ObjectConsExpr:
		if object := s.object(written, pos); object != nil {
			return object
		}
	}
	s.expressions[pos] = written
	return tree.NewUnknown(pos)
}

// object returns nil if a key is computed or repeated.
func (s *symbols) object(written *hclsyntax.ObjectConsExpr, pos tree.Pos) *tree.Value {
	var fields []tree.Field
	seen := map[string]bool{}
	for _, item := range written.Items {
		key, problems := item.KeyExpr.Value(nil)
		if problems.HasErrors() || key.Type() != cty.String || key.IsNull() || !key.IsKnown() || seen[key.AsString()] {
			return nil
		}
		seen[key.AsString()] = true
		fields = append(fields, tree.Field{Key: key.AsString(), Pos: s.parser.Pos(item.KeyExpr.Range()), Value: s.expression(item.ValueExpr)})
	}
	return tree.NewObject(fields, pos)
}

func literalText(template *hclsyntax.TemplateExpr) (string, bool) {
	if slices.ContainsFunc(template.Parts, func(part hclsyntax.Expression) bool { return !syntax.IsText(part) }) {
		return "", false
	}
	text, _ := template.Value(nil) // text alone cannot fail
	return text.AsString(), true
}
