package expr

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/funcs"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

type finishedCall struct {
	args   []*partial.Value
	result *partial.Value
}

// functionName puts a provider's type in place of the name that the module calls it by.
func (f frame) functionName(expr *hclsyntax.FunctionCallExpr) string {
	name := strings.TrimPrefix(expr.Name, "core::")
	if rest, found := strings.CutPrefix(name, "provider::"); found {
		names := strings.Split(rest, "::") // OpenTofu allows an alias between the two
		return "provider::" + f.scope.ProviderType(names[0]) + "::" + names[len(names)-1]
	}
	return name
}

func (f frame) call(expr *hclsyntax.FunctionCallExpr, pos tree.Pos) *partial.Value {
	name := f.functionName(expr)
	switch {
	case name == "try" && !expr.ExpandFinal:
		return f.try(expr.Args, pos)
	case name == "can" && len(expr.Args) == 1:
		return f.can(expr.Args[0], pos)
	}
	args := f.evalAll(expr.Args)
	for i, arg := range expr.Args {
		if literal, isLiteral := arg.(*hclsyntax.LiteralValueExpr); isLiteral && !args[i].IsPastLimit() {
			args[i] = f.evaluator.parser.Literal(literal) // the same each time
		}
	}
	if own, hasOwn := f.scope.(Functions); hasOwn && !expr.ExpandFinal {
		if result := own.Call(f.budget, name, args, pos); result != nil {
			return result
		}
	}
	// Instances often repeat a call on one large local, which would cost their number squared.
	if last := f.evaluator.lastCalls[expr]; last.result != nil && slices.Equal(last.args, args) {
		return last.result
	}
	result := f.apply(expr, name, args, pos)
	if !result.IsPastLimit() {
		f.evaluator.lastCalls[expr] = finishedCall{args, result}
	}
	return result
}

func (f frame) apply(expr *hclsyntax.FunctionCallExpr, name string, args []*partial.Value, pos tree.Pos) *partial.Value {
	if last := len(args) - 1; expr.ExpandFinal {
		switch rest := args[last]; {
		case rest.Kind() != tree.List && name != "merge", rest.IsOpen() && name != "merge" && name != "concat":
			return partial.UnknownFrom(pos, args...)
		case rest.Kind() == tree.List:
			return funcs.Call(f.budget, host{f, expr, pos}, name, slices.Concat(args[:last], rest.Items()), pos).FailingWith(rest)
		}
	}
	return funcs.Call(f.budget, host{f, expr, pos}, name, args, pos)
}

// try gives an option that may yet fail only as a branch, which is checked but not relied on.
func (f frame) try(options []hclsyntax.Expression, pos tree.Pos) *partial.Value {
	for _, option := range options {
		switch v := f.eval(option); {
		case v.IsPastLimit():
			return v
		case v.HasFailed():
		case !v.IsFallible():
			return v
		case v.IsUnknown():
			return v.WithSymbol("")
		default:
			return partial.UnknownFrom(pos, v).WithBranches(v)
		}
	}
	return partial.Failf(pos, "no argument of try succeeds")
}

func (f frame) can(expr hclsyntax.Expression, pos tree.Pos) *partial.Value {
	v := f.eval(expr)
	if v.IsPastLimit() || !v.HasFailed() && (v.IsUnknown() || v.IsFallible()) {
		return partial.UnknownFrom(pos, v).Bound()
	}
	return partial.Bool(!v.HasFailed(), pos)
}

// host is the funcs.Host of one call.
type host struct {
	frame frame
	call  *hclsyntax.FunctionCallExpr
	pos   tree.Pos
}

func (h host) Folder() *files.Folder { return h.frame.evaluator.folder }

func (h host) ReadFile(name string) *partial.Value {
	return h.frame.scope.ReadFile(h.frame.budget, name, h.call.Args[0], h.pos)
}

func (h host) Render(text, vars *partial.Value) *partial.Value {
	return h.frame.Render(h.frame.budget, text, vars, h.pos)
}

func (h host) Hide(v *partial.Value) {
	h.frame.evaluator.HideCode(h.call)
	h.frame.evaluator.Hide(v)
}
