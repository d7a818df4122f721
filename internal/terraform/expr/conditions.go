package expr

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/funcs"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func (f frame) condition(expr hclsyntax.Expression) *partial.Value {
	condition := f.convert(f.eval(expr), cty.Bool)
	if condition.IsNull() {
		return partial.Failf(condition.Pos(), "the condition is null")
	}
	return condition
}

func (f frame) conditional(expr *hclsyntax.ConditionalExpr, pos tree.Pos) *partial.Value {
	condition := f.condition(expr.Condition)
	switch {
	case condition.IsPastLimit():
		return condition
	case condition.IsUnknown():
		return f.either(condition, f.eval(expr.TrueResult), f.eval(expr.FalseResult), pos)
	}
	taken, other := expr.TrueResult, expr.FalseResult
	if !condition.IsTrue() {
		taken, other = other, taken
	}
	v := f.eval(taken)
	if v.HasNumberOrBool() && v.Size() <= 2*types.MaxUnified { // a large one would cost its size for each instance
		if unified := types.Unifier(f.budget, []*partial.Value{v, f.eval(other).Bound()})(v); !unified.HasFailed() {
			v = unified.FailingWith(v)
		}
	}
	return v.FailingWith(condition)
}

// either is the result of an unknown condition.
func (f frame) either(condition, a, b *partial.Value, pos tree.Pos) *partial.Value {
	switch {
	case a.IsPastLimit() || b.IsPastLimit():
		return partial.UnknownFrom(pos, a, b)
	case a.IsText() && b.IsText() && a.Text() == b.Text():
		return a.ComputedFrom(condition)
	}
	unified := types.Unifier(f.budget, []*partial.Value{a, b})
	return partial.UnknownFrom(pos, condition).WithBranches(unified(a), unified(b))
}

func (f frame) binary(expr *hclsyntax.BinaryOpExpr, pos tree.Pos) *partial.Value {
	isLogical := expr.Op == hclsyntax.OpLogicalAnd || expr.Op == hclsyntax.OpLogicalOr
	decides := func(v *partial.Value) bool {
		return isLogical && v.Kind() == tree.Bool && v.IsTrue() == (expr.Op == hclsyntax.OpLogicalOr)
	}
	left := f.eval(expr.LHS)
	if decides(left) {
		return left.At(pos)
	}
	right := f.eval(expr.RHS)
	switch {
	case decides(right) && !left.HasFailed() && !left.IsPastLimit():
		return right.At(pos).ComputedFrom(left)
	case (expr.Op == hclsyntax.OpEqual || expr.Op == hclsyntax.OpNotEqual) && (surelyDiffer(left, right) || surelyDiffer(right, left)):
		return partial.Bool(expr.Op == hclsyntax.OpNotEqual, pos).FailingWith(left, right)
	}
	return funcs.Operate(f.budget, expr.Op.Impl, pos, left, right)
}

// surelyDiffer compares a value that may be known in part with one that is known.
func surelyDiffer(v, known *partial.Value) bool {
	if v.IsUnknown() || known.HasUnknown() {
		return false
	}
	if v.Kind() != known.Kind() || v.IsText() {
		return v.Kind() != known.Kind() || v.Text() != known.Text()
	}
	rest := known.Text()
	for fragment := range strings.SplitSeq(strings.ReplaceAll(v.Text(), partial.Gap, partial.Hole), partial.Hole) {
		var found bool
		if _, rest, found = strings.Cut(rest, fragment); !found {
			return true
		}
	}
	return false
}
