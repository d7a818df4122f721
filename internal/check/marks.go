package check

import (
	"context"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/fix/span"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// mostVariants is the number of a Terraform block's branches in which findings are looked for.
const mostVariants = 8

// mark gives the findings of a resource their ends, says whether their places are exact, and adds their edits.
func (r *Run) mark(from origin, found diag.List) {
	unplaced := make([]*diag.Diagnostic, len(found))
	for i := range found {
		unplaced[i] = &found[i]
	}
	for _, request := range r.requestsOf(from) {
		resource := span.Resource{Value: request.Value, Lines: from.Lines}
		if from.member != nil { // or else it is gone from the repository
			resource.Judge = r.trial(from, request)
		}
		span.Mark(resource, unplaced)
		unplaced = slices.DeleteFunc(unplaced, func(found *diag.Diagnostic) bool { return found.Exact })
	}
}

// requestsOf returns what is sent for a resource. There is always one request, which may have no value.
func (r *Run) requestsOf(from origin) (requests []render.Request) {
	if from.Decide != nil {
		from.Decide(func(request render.Request) render.Verdict {
			if len(requests) < mostVariants && !slices.ContainsFunc(requests, func(other render.Request) bool { return other.Value == request.Value }) {
				requests = append(requests, request)
			}
			return render.Verdict{Skip: render.Unknown}
		})
	}
	if requests == nil {
		return []render.Request{{Value: from.Value}}
	}
	return requests
}

// trial returns a function that judges a changed value in the place of a request's. All trials
// of a run share one budget for CEL, past which they say nothing and so bring no edit.
func (r *Run) trial(from origin, request render.Request) func(*tree.Value) (*kinds.Node, diag.List) {
	return func(value *tree.Value) (_ *kinds.Node, placed diag.List) {
		verdict := render.Verdict{Diagnostics: diag.List{{Severity: diag.Error}}}
		_ = r.trials.Spend(r.trials.Meter().Measure(r.side.ctx, func(ctx context.Context) { // Measure heeds the budget
			judge := func(request render.Request) render.Verdict { return r.judge(ctx, from, request) }
			if request.Value = value; from.IsPatch {
				verdict = decidePatch(value, judge)
			} else {
				verdict = judge(request)
			}
		}))
		for _, found := range verdict.Diagnostics {
			if found, holds := r.relocate(from.Resource, found); holds && !r.filters.ignores(found) {
				placed = append(placed, found)
			}
		}
		return verdict.Schema.Node(), placed
	}
}
