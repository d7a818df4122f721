package celeval

import (
	"context"
	"errors"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// ErrCost is the error of an evaluation past the limit of one expression, or of all.
var ErrCost = errors.New("it costs more to run on this value than the API server allows")

// cheap is the estimate up to which a cost is not tracked. It is a tenth of the
// limit, since an estimate of some functions can fall short.
const cheap = celconfig.PerCallLimit / 10

// Budget is what the expressions of one request may cost together.
type Budget struct {
	left int64
	// untracked holds the evaluations that were charged their estimates, whose sum is
	// estimated. They are run again to learn their true cost if it comes to matter.
	untracked []evaluation
	estimated int64
}

type evaluation struct {
	program   *Program
	variables interpreter.Activation
}

// NewBudget returns a budget, such as the server's RuntimeCELCostBudget.
func NewBudget(limit int64) Budget { return Budget{left: limit} }

// IsSpent reports whether an evaluation has ended with ErrCost for want of budget.
func (b *Budget) IsSpent() bool { return b.left < 0 }

// Eval runs a program whose variables are no larger than size.
func (b *Budget) Eval(ctx context.Context, p *Program, variables interpreter.Activation, size Size) (ref.Val, error) {
	if bound := p.costBound(size); bound <= cheap && b.estimated+int64(bound) <= b.left {
		if program, err := p.untracked(); err == nil {
			b.untracked, b.estimated = append(b.untracked, evaluation{p, variables}), b.estimated+int64(bound)
			charge(ctx, bound/estimateDiscount+1)
			result, _, err := program.Eval(variables)
			return result, err
		}
	}
	result, err := b.track(ctx, evaluation{p, variables})
	if b.estimated > b.left {
		for _, earlier := range b.untracked {
			_, _ = b.track(ctx, earlier) // only the cost is new
		}
		b.untracked, b.estimated = nil, 0
	}
	if b.IsSpent() {
		return nil, ErrCost
	}
	return result, err
}

func (b *Budget) track(ctx context.Context, e evaluation) (result ref.Val, err error) {
	program, err := e.program.tracked()
	if err != nil {
		return nil, err
	}
	var details *cel.EvalDetails
	if ctx.Done() == nil {
		result, details, err = program.Eval(e.variables)
	} else {
		result, details, err = program.ContextEval(ctx, e.variables)
	}
	if cost := details.ActualCost(); cost != nil {
		b.left -= int64(*cost)
		charge(ctx, *cost)
	}
	if cancelled := (interpreter.EvalCancelledError{}); err != nil && errors.As(err, &cancelled) && cancelled.Cause == interpreter.CostLimitExceeded {
		return nil, ErrCost
	}
	return result, err
}
