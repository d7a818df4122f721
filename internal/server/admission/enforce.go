package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// enforcement is one binding at work on one request, with one object of parameters.
type enforcement struct {
	ctx      context.Context
	found    *findings.Collector
	binding  *binding
	compiled *compiledPolicy
	request  *request
	params   *tree.Value
	// applies is maybe if it is not certain that the binding takes the request.
	applies truth
}

func (c *Controller) applies(b *binding, r *request) truth {
	applies := c.matches(b.policy.spec.Get("matchConstraints"), r)
	if applies != no {
		applies = min(applies, c.matches(b.spec.Get("matchResources"), r))
	}
	return applies
}

func (c *Controller) enforce(ctx context.Context, found *findings.Collector, b *binding, r *request) {
	applies := c.applies(b, r)
	if applies == no || b.policy.compile(r.kind.Minor) == nil {
		return
	}
	base := enforcement{ctx: ctx, found: found, binding: b, compiled: b.policy.compiled, request: r, applies: applies}
	for _, params := range base.parametersIn(c, r) {
		e := base
		e.params = params
		if e.meetsConditions() {
			e.validate()
			e.annotate()
		}
	}
}

// parametersIn reports a binding that lacks its parameters.
func (e *enforcement) parametersIn(c *Controller, r *request) []*tree.Value {
	all, err := c.parameters(e.binding, r)
	if err != nil && e.binding.policy.failsClosed() {
		e.report(true, err.Error()).WithHelp("add the parameters to the checked files or to --base")
	}
	return all
}

func (e *enforcement) evaluation(object *tree.Value, budget int64) *evaluation {
	run := &evaluation{ctx: e.ctx, policy: e.compiled, view: *e.request.variables(), params: e.params, budget: celeval.NewBudget(budget)}
	run.view.object = cmp.Or(object, run.view.object)
	return run
}

// meetsConditions follows the server: a false condition counts before one that fails.
func (e *enforcement) meetsConditions() bool {
	run := e.evaluation(nil, celconfig.RuntimeCELCostBudgetMatchConditions)
	var failed func()
	for _, condition := range e.compiled.conditions {
		switch o := run.run(condition); {
		case o.isHidden:
			e.applies = maybe
		case o.isFalse():
			return false
		case o.isError() && failed == nil:
			path := run.lastRead(e.request.kind.Root)
			failed = func() { e.reportError(e.denies(), run, condition, o.err, path) }
		}
	}
	if failed != nil {
		failed()
	}
	return failed == nil
}

func (e *enforcement) validate() {
	run := e.evaluation(nil, celconfig.RuntimeCELCostBudget)
	for _, v := range e.compiled.validations {
		o := run.run(v.expression)
		switch {
		case !o.isFalse() && !o.isError() || e.passesWithDefaultAccount(v.expression):
		case o.isError():
			if e.reportError(e.denies(), run, v.expression, o.err, run.lastRead(e.request.kind.Root)); run.budget.IsSpent() {
				return
			}
		default:
			message := strings.TrimSpace(v.message)
			if !run.isSensitive() {
				if computed := run.run(v.messageExpression); !computed.isHidden {
					message = cmp.Or(celeval.Message(computed.result, computed.err), message)
				}
			}
			e.report(e.denies(), cmp.Or(message, "an expression is false")).Below(e.blame(v.expression)...).
				WithHelp("the expression is: " + celeval.Shown(v.text)).Cause.Reason = v.reason
		}
	}
}

// passesWithDefaultAccount covers a Pod that names no service account. Most clusters
// fill in "default", but not all, so only what fails both ways is reported.
func (e *enforcement) passesWithDefaultAccount(of expression) bool {
	pod := e.request.variables().object
	spec := pod.Get("spec")
	if !e.request.kind.Is("", "Pod") || spec.Kind() != tree.Object || spec.Get("serviceAccountName") != nil {
		return false
	}
	o := e.evaluation(pod.With("spec", spec.With("serviceAccountName", text("default"))), celconfig.RuntimeCELCostBudget).run(of)
	return !o.isFalse() && !o.isError()
}

// annotate runs the audit annotations, since one that fails refuses the request whatever the actions are.
func (e *enforcement) annotate() {
	run := e.evaluation(nil, celconfig.RuntimeCELCostBudget)
	for _, annotation := range e.compiled.annotations {
		if o := run.run(annotation); o.isError() {
			e.reportError(true, run, annotation, o.err, run.lastRead(e.request.kind.Root))
		}
	}
}

func (e *enforcement) denies() bool {
	return e.compiled.mutations != nil || lists(e.binding.spec.Get("validationActions"), "Deny") == yes
}

func (e *enforcement) reportError(denies bool, run *evaluation, of expression, err error, path diag.Path) {
	if !e.binding.policy.failsClosed() {
		return
	}
	message := "an expression cannot be evaluated"
	if errors.Is(err, celeval.ErrCost) {
		path = nil
	}
	if !run.isSensitive() || errors.Is(err, celeval.ErrCost) {
		message += ": " + celeval.FirstLine(err.Error())
	}
	e.report(denies, message).Below(path...).WithHelp("the expression is: " + celeval.Shown(of.text))
}

func (e *enforcement) report(denies bool, message string) *findings.Finding {
	message = fmt.Sprintf("%s (%s", tree.Shorten(message, celeval.ShownLength), e.binding)
	switch {
	case !denies && lists(e.binding.spec.Get("validationActions"), "Warn") == no:
		return &findings.Finding{} // it goes only to the audit log
	case e.applies == maybe:
		return e.found.Warnf(diag.CodePolicy, "%s, which may apply)", message)
	case !denies:
		return e.found.Warnf(diag.CodePolicy, "%s)", message)
	}
	return e.found.Errorf(diag.CodePolicy, "%s)", message)
}
