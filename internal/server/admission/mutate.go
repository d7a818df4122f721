package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"

	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// undecided is the reason that a mutation can be neither applied nor failed. It completes "since".
type undecided string

func (u undecided) Error() string { return string(u) }

const (
	errMayNotApply  undecided = "it is not known whether the policy applies"
	errUnknownInput undecided = "it depends on a value that is not known here"
	errUncompiled   undecided = "the policy does not compile"
	errSecretKey    undecided = "it may make a key of a secret value"
)

// refusal is an error for which the server refuses the request, whatever the failurePolicy.
type refusal struct{ error }

// Mutates reports whether any MutatingAdmissionPolicy is bound.
func (c *Controller) Mutates() bool { return len(c.bindings().mutating) > 0 }

// Mutate applies the MutatingAdmissionPolicies to an object that has its defaults. Old is
// nil for a create. It returns the object itself if they change nothing. The result is
// not complete if a mutation could not be evaluated, of which it then warns.
func (c *Controller) Mutate(ctx context.Context, found *findings.Collector, object, old *tree.Value, kind *kinds.Kind) (_ *tree.Value, isComplete bool) {
	if isExempt(kind) || object.Kind() != tree.Object {
		return object, true
	}
	sent := c.newRequest(object, old, kind).afterPlugins(object)
	m := mutation{controller: c, ctx: ctx, found: found, object: sent, old: old, kind: kind, isComplete: true}
	invoked := m.pass(func(invocation) bool { return true })
	if m.hasPatched {
		m.pass(func(i invocation) bool {
			return i.binding.policy.spec.Get("reinvocationPolicy").Text() == "IfNeeded" && slices.Contains(invoked, i)
		})
	}
	if tree.Equal(m.object, sent) {
		return object, m.isComplete
	}
	// What other plugins add is no part of our result, unless a policy has changed it.
	for _, path := range [...]diag.Path{keys("metadata.namespace"), keys("spec.tolerations")} {
		if own, added := valueAt(object, path), valueAt(sent, path); own != added && tree.Equal(added, valueAt(m.object, path)) {
			m.object = replacedAt(m.object, path, own)
		}
	}
	return m.object, m.isComplete
}

// mutation is one request on its way through the mutating policies.
type mutation struct {
	controller             *Controller
	ctx                    context.Context
	found                  *findings.Collector
	object, old            *tree.Value
	kind                   *kinds.Kind
	hasPatched, isComplete bool
}

// invocation is a binding with one object of parameters.
type invocation struct {
	binding *binding
	params  *tree.Value
}

// pass returns the invocations whose conditions held. As in the server, selectors see the
// object as it was before the pass, and conditions see what the earlier policies made of it.
func (m *mutation) pass(isDue func(invocation) bool) (invoked []invocation) {
	atStart := m.controller.newRequest(m.object, m.old, m.kind)
	for _, b := range m.controller.bindings().mutating {
		applies := m.controller.applies(b, atStart)
		if applies == no {
			continue
		}
		base := enforcement{ctx: m.ctx, found: m.found, binding: b, compiled: b.policy.compile(m.kind.Minor), applies: applies}
		if base.compiled == nil {
			m.report(&base, errUncompiled, expression{})
			continue
		}
		for _, params := range base.parametersIn(m.controller, atStart) {
			e := base
			e.params, e.request = params, m.controller.newRequest(m.object, m.old, m.kind)
			if i := (invocation{b, params}); isDue(i) && e.meetsConditions() {
				invoked = append(invoked, i)
				m.invoke(&e)
			}
		}
	}
	return invoked
}

func (m *mutation) invoke(e *enforcement) {
	if e.applies == maybe {
		m.report(e, errMayNotApply, expression{})
		return
	}
	for _, step := range e.compiled.mutations {
		patched, err := m.patch(e, step)
		if err != nil {
			m.report(e, err, step.expression)
			continue
		}
		m.object, m.hasPatched = stored.Decoded(patched, m.kind), true
		e.request = m.controller.newRequest(m.object, m.old, m.kind)
	}
}

func (m *mutation) patch(e *enforcement, step patcher) (*tree.Value, error) {
	run := e.evaluation(nil, celconfig.RuntimeCELCostBudget)
	o := run.run(step.expression)
	if o.isHidden {
		return nil, errUnknownInput
	}
	var patched *tree.Value
	err := o.err
	if err == nil {
		patched, err = step.apply(o.result, m.object, m.kind)
	}
	if run.reader.Hides(err) && !errors.Is(err, celeval.ErrCost) { // an unknown value may also sit inside the result
		return nil, errUnknownInput
	}
	if err == nil {
		patched, err = adopt(patched, m.object, m.kind.Root, run.isPublic)
	}
	if err == nil {
		patched, err = m.decode(patched)
	}
	if err != nil && run.isSensitive() {
		err = withoutDetail(err)
	}
	return patched, err
}

// withoutDetail keeps the sort of an error, but no text that may quote a secret.
func withoutDetail(err error) error {
	hidden := errors.New("its error is not shown, since it may quote a secret")
	switch {
	case errors.As(err, new(undecided)) || errors.Is(err, celeval.ErrCost):
		return err
	case errors.As(err, new(refusal)):
		return refusal{hidden}
	}
	return hidden
}

// decode reads a patched object as the server does. That prunes what a CRD does not declare.
func (m *mutation) decode(patched *tree.Value) (*tree.Value, error) {
	mistakes := findings.New(patched)
	decoded := conform.Resource(mistakes, patched, m.kind, conform.Options{OmitNulls: true})
	for _, d := range mistakes.Diagnostics() {
		if d.Severity == diag.Error && (m.kind.Root.GoTyped || d.Code != diag.CodeUnknownField) {
			return nil, refusal{fmt.Errorf("in its result, %s: %s", d.Path, d.Message)}
		}
	}
	return decoded, nil
}

func (m *mutation) report(e *enforcement, err error, of expression) {
	var finding *findings.Finding
	switch reason := undecided(""); {
	case errors.As(err, &reason):
		m.isComplete = false
		finding = m.found.Warnf(diag.CodePolicy, "a mutation is not applied, since %s (%s)", reason, e.binding)
	case e.binding.policy.failsClosed() || errors.As(err, new(refusal)):
		finding = e.report(true, "a mutation fails: "+celeval.FirstLine(err.Error()))
	default:
		return
	}
	if of.text != "" {
		finding.WithHelp("the expression is: " + celeval.Shown(of.text))
	}
}
