// Package expr evaluates HCL's expressions to partial values. It sees a module
// only through [Scope]. The walk is ours and not HCL's, because a value must keep
// its position, and what is known of it when a part is not.
//
// Evaluation never fails. Where Terraform would, the result is an unknown that
// says why, and is marked as failed for try and can to see.
package expr

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/funcs"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/syntax"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Scope is one instance of a module.
type Scope interface {
	// Reference returns what the start of a traversal names, and the steps that are left.
	Reference(budget *limits.Budget, traversal hcl.Traversal, pos tree.Pos) (*partial.Value, hcl.Traversal)
	// ReadFile reads a file by the name that an expression has given.
	ReadFile(budget *limits.Budget, name string, from hclsyntax.Expression, pos tree.Pos) *partial.Value
	// ProviderType returns the type of the provider that the module calls by a name.
	ProviderType(localName string) string
}

// Functions is a Scope that has functions besides Terraform's.
type Functions interface {
	// Call returns nil for a function that it lacks.
	Call(budget *limits.Budget, name string, args []*partial.Value, pos tree.Pos) *partial.Value
}

// An Evaluator holds what the expressions below one root module share.
type Evaluator struct {
	parser *syntax.Parser
	folder *files.Folder
	// secrets is nil if the evaluator hides nothing.
	secrets *partial.Origins

	constants map[*hclsyntax.TemplateExpr]*partial.Value
	lastCalls map[*hclsyntax.FunctionCallExpr]finishedCall
}

// NewEvaluator returns an evaluator for the root module in a folder.
func NewEvaluator(parser *syntax.Parser, folder *files.Folder) *Evaluator {
	return &Evaluator{parser: parser, folder: folder,
		constants: map[*hclsyntax.TemplateExpr]*partial.Value{}, lastCalls: map[*hclsyntax.FunctionCallExpr]finishedCall{}}
}

// StartHiding makes Hide and HideCode take effect. It is not for an evaluation
// that runs while results are shown, which would then depend on timing.
func (e *Evaluator) StartHiding() {
	e.secrets = partial.NewOrigins(func(pos tree.Pos) { e.folder.Store.Lines.Hide(pos.Position().File, int(pos.Line), int(pos.Line)) })
}

// Hide keeps out of excerpts each line that a value, or what it was computed from, was written on.
func (e *Evaluator) Hide(v *partial.Value) {
	if e.secrets != nil {
		e.secrets.Trace(v)
	}
}

// HideCode keeps the lines of an expression out of excerpts.
func (e *Evaluator) HideCode(expr hclsyntax.Expression) {
	if e.secrets != nil {
		e.parser.Hide(expr.Range())
	}
}

// An Env is a scope with the names that enclosing blocks and expressions bind.
type Env struct {
	evaluator *Evaluator
	scope     Scope
	names     *binding
	// templateVars is set inside a template, which sees nothing of its module.
	templateVars *partial.Value
}

type binding struct {
	name  string
	value *partial.Value
	outer *binding
}

// Env returns a scope with no further names.
func (e *Evaluator) Env(scope Scope) Env { return Env{evaluator: e, scope: scope} }

// With binds one more name.
func (e Env) With(name string, v *partial.Value) Env {
	e.names = &binding{name, v, e.names}
	return e
}

// Eval evaluates an expression.
func (e Env) Eval(budget *limits.Budget, expr hclsyntax.Expression) *partial.Value {
	return frame{e, budget}.eval(expr)
}

// A frame is an Env at work.
type frame struct {
	Env
	budget *limits.Budget
}

func (f frame) with(name string, v *partial.Value) frame { return frame{f.With(name, v), f.budget} }

func (f frame) pos(r hcl.Range) tree.Pos { return f.evaluator.parser.Pos(r) }

func (f frame) convert(v *partial.Value, ty cty.Type) *partial.Value {
	return types.Convert(f.budget, v, ty).ComputedFrom(v)
}

// splatItem is the name under which a splat binds its element.
const splatItem = "*"

func (f frame) eval(expr hclsyntax.Expression) *partial.Value {
	pos := f.pos(expr.StartRange())
	switch {
	case !f.budget.Spend(1):
		return partial.OverBudget(f.budget, pos)
	case !f.budget.Enter():
		return partial.PastLimit(pos, "expressions depend on each other deeper than the limit of %d levels", limits.ExpressionDepth)
	}
	v := f.evalNode(expr, pos)
	f.budget.Leave()
	switch {
	case v.IsPastLimit() && !v.IsUnknown():
		return partial.UnknownFrom(pos, v)
	case v.Size() > limits.ValueSize:
		return partial.TooLarge(pos)
	case v.Depth() > limits.Nesting:
		return partial.PastLimit(pos, "the value is nested deeper than the limit of %d levels", limits.Nesting)
	}
	return v
}

func (f frame) evalNode(expr hclsyntax.Expression, pos tree.Pos) *partial.Value {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if syntax.IsText(expr) {
			return f.evaluator.parser.Literal(expr)
		}
		return partial.FromCty(expr.Val, pos)
	case *hclsyntax.ParenthesesExpr:
		return f.eval(expr.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return f.eval(expr.Wrapped)
	case *hclsyntax.TemplateExpr:
		return f.template(expr)
	case *hclsyntax.TemplateJoinExpr:
		return funcs.Join(f.budget, f.eval(expr.Tuple), partial.String("", pos), pos)
	case *hclsyntax.ScopeTraversalExpr:
		return f.traverse(f.resolve(expr.Traversal, pos))
	case *hclsyntax.RelativeTraversalExpr:
		return f.traverse(f.eval(expr.Source), expr.Traversal)
	case *hclsyntax.IndexExpr:
		return funcs.Index(f.budget, f.eval(expr.Collection), f.eval(expr.Key), pos)
	case *hclsyntax.AnonSymbolExpr:
		return f.lookup(splatItem)
	case *hclsyntax.SplatExpr:
		return f.eval(expr.Source).Apply(f.budget, func(source *partial.Value) *partial.Value { return f.splat(source, expr.Each, pos) })
	case *hclsyntax.TupleConsExpr:
		return partial.List(f.evalAll(expr.Exprs), pos)
	case *hclsyntax.ObjectConsExpr:
		return f.object(expr, pos)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(expr.Wrapped); name != "" && !expr.ForceNonLiteral {
			f.budget.SpendBytes(len(name))
			return partial.String(name, pos)
		}
		return f.eval(expr.Wrapped)
	case *hclsyntax.ForExpr:
		return f.forExpr(expr, pos)
	case *hclsyntax.ConditionalExpr:
		return f.conditional(expr, pos)
	case *hclsyntax.UnaryOpExpr:
		return funcs.Operate(f.budget, expr.Op.Impl, pos, f.eval(expr.Val))
	case *hclsyntax.BinaryOpExpr:
		return f.binary(expr, pos)
	case *hclsyntax.FunctionCallExpr:
		return f.call(expr, pos)
	}
	return partial.Unknown(pos, partial.Because(pos, "this kind of expression is not evaluated"))
}

// evalAll stops at a limit, and gives its result for the rest.
func (f frame) evalAll(exprs []hclsyntax.Expression) []*partial.Value {
	values := make([]*partial.Value, len(exprs))
	for i, expr := range exprs {
		if i > 0 && values[i-1].IsPastLimit() {
			values[i] = values[i-1]
		} else {
			values[i] = f.eval(expr)
		}
	}
	return values
}

func (f frame) lookup(name string) *partial.Value {
	for bound := f.names; bound != nil; bound = bound.outer {
		if bound.name == name {
			return bound.value
		}
	}
	return nil
}

// resolve returns what the start of a traversal names, and the steps that are left.
func (f frame) resolve(traversal hcl.Traversal, pos tree.Pos) (*partial.Value, hcl.Traversal) {
	if bound := f.lookup(traversal.RootName()); bound != nil {
		return bound, traversal[1:]
	}
	if f.templateVars != nil {
		return funcs.Index(f.budget, f.templateVars, partial.String(traversal.RootName(), pos), pos), traversal[1:]
	}
	return f.scope.Reference(f.budget, traversal, pos)
}

func (f frame) traverse(v *partial.Value, steps hcl.Traversal) *partial.Value {
	f.budget.Spend(len(steps) / 2)
	for _, step := range steps {
		switch pos := f.pos(step.SourceRange()); step := step.(type) {
		case hcl.TraverseAttr:
			f.budget.SpendBytes(len(step.Name))
			v = funcs.Index(f.budget, v, partial.String(step.Name, pos), pos)
		case hcl.TraverseIndex:
			v = funcs.Index(f.budget, v, partial.FromCty(step.Key, pos), pos)
		}
	}
	return v
}

func (f frame) splat(source *partial.Value, each hclsyntax.Expression, pos tree.Pos) *partial.Value {
	switch source.Kind() {
	case tree.Unknown:
		return partial.UnknownFrom(pos, source).AsFallible()
	case tree.Null:
		return partial.List(nil, pos)
	case tree.List:
	default:
		source = partial.List([]*partial.Value{source}, pos)
	}
	return partial.List(source.MapParts(func(item *partial.Value) *partial.Value {
		if item.IsOptional() {
			return item.WithoutBranches().AsFallible()
		}
		return f.with(splatItem, item).eval(each)
	}).Items(), pos).FailingWith(source)
}

func (f frame) object(expr *hclsyntax.ObjectConsExpr, pos tree.Pos) *partial.Value {
	fields := make([]partial.Field, len(expr.Items))
	var fallible []*partial.Value // keys that are no plain text, and values that a later key may replace
	for i, item := range expr.Items {
		key, v := f.key(item.KeyExpr), f.eval(item.ValueExpr)
		if key.IsPastLimit() || v.IsPastLimit() {
			return partial.UnknownFrom(pos, key, v)
		}
		if fields[i] = partial.NewField("", f.pos(item.KeyExpr.Range()), v).KeyedBy(key); !key.IsText() || v.HasFailed() {
			fallible = append(fallible, key, v)
		}
	}
	return partial.Object(withOverrides(fields), pos).FailingWith(fallible...)
}

func (f frame) key(expr hclsyntax.Expression) *partial.Value {
	key := f.convert(f.eval(expr), cty.String)
	if key.IsNull() {
		return partial.Failf(key.Pos(), "null cannot be a key")
	}
	return key
}

// withOverrides marks the fields that a later one with an unknown key may replace.
func withOverrides(fields []partial.Field) []partial.Field {
	unknownKeyFollows := false
	for i := len(fields) - 1; i >= 0; i-- {
		fields[i].Overridable = unknownKeyFollows
		unknownKeyFollows = unknownKeyFollows || fields[i].Key == partial.Hole
	}
	return fields
}
