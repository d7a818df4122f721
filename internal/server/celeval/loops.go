package celeval

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// loopTrimmer keeps the tracking of a loop's cost linear in its length.
//
// cel-go's tracker leaves each round's results on a stack that it searches at every
// step. It cuts that stack back to the operands of an "or", which costs nothing. So
// each loop's condition becomes "condition || false", where false has the ID of the
// "or" itself, and every round drops the one before. A validator is the only hook
// that sees a checked expression inside Kubernetes' own compilers.
type loopTrimmer struct{}

func (loopTrimmer) Name() string { return "morphcheck.loops" }

func (loopTrimmer) Validate(_ *cel.Env, _ cel.ValidatorConfig, checked *ast.AST, _ *cel.Issues) {
	build, id := ast.NewExprFactory(), ast.MaxID(checked)
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(expression ast.Expr) {
		if expression.Kind() != ast.ComprehensionKind {
			return
		}
		id++
		loop := expression.AsComprehension()
		condition := build.NewCall(id, operators.LogicalOr, loop.LoopCondition(), build.NewLiteral(id, types.False))
		checked.SetType(id, types.BoolType)
		checked.SetReference(id, ast.NewFunctionReference("logical_or"))
		expression.SetKindCase(build.NewComprehensionTwoVar(expression.ID(), loop.IterRange(), loop.IterVar(), loop.IterVar2(),
			loop.AccuVar(), loop.AccuInit(), condition, loop.LoopStep(), loop.Result()))
	}))
}
