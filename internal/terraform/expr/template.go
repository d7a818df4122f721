package expr

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/funcs"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/syntax"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func (f frame) template(expr *hclsyntax.TemplateExpr) *partial.Value {
	if known := f.evaluator.constants[expr]; known != nil {
		return known
	}
	parser := f.evaluator.parser
	parts := make([]*partial.Value, len(expr.Parts))
	for i, part := range expr.Parts {
		if syntax.IsText(part) {
			parts[i] = parser.Literal(part.(*hclsyntax.LiteralValueExpr))
			continue
		}
		v := f.eval(part)
		if v.IsPastLimit() {
			return v
		}
		parts[i] = funcs.Interpolate(f.budget, v, f.pos(part.StartRange()))
		if parts[i].Text() == partial.Hole && i+1 < len(parts) && parser.LostItsNewline(expr.Parts[i+1]) {
			parts[i] = parts[i].WithNewline() // the value must be bringing its own
		}
	}
	v := funcs.Concatenate(f.budget, parts, f.pos(expr.SrcRange))
	switch {
	case v.Kind() != tree.String:
	case v.HasUnknown():
		return v.WithSymbol(partial.JoinSymbols("concat", parts...))
	case expr.IsStringLiteral():
		f.evaluator.constants[expr] = v
	}
	return v
}

// Render evaluates a string as a template, which sees only vars.
func (e Env) Render(budget *limits.Budget, text, vars *partial.Value, pos tree.Pos) *partial.Value {
	switch {
	case text.Kind() != tree.String:
		return partial.UnknownFrom(pos, text)
	case !files.IsTemplate(text.Text()):
		return text
	case !budget.EnterTemplate():
		return partial.PastLimit(pos, "templates include each other deeper than the limit of %d levels", limits.TemplateDepth)
	}
	defer budget.LeaveTemplate()
	store := e.evaluator.folder.Store
	store.Note(store.Absolute(text.Pos().Position().File), files.AsTemplate)
	expr, problem := e.evaluator.parser.Template(budget, text)
	switch {
	case problem == nil:
	case problem.IsReported():
		return partial.Failure(pos, problem)
	default:
		return partial.Unknown(pos, problem)
	}
	return Env{evaluator: e.evaluator, scope: e.scope, templateVars: vars}.Eval(budget, expr).AsSensitiveAs(text)
}
