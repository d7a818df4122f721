package server

import (
	"context"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// mutate lets mutating policies change the request, which the later stages then judge.
func (e *exchange) mutate(ctx context.Context) bool {
	if e.Admission == nil || !e.Admission.Mutates() {
		return true
	}
	if old := e.base.Object; old != nil && !e.base.IsExport { // it went through the policies when it was made
		if created, _ := e.Admission.Mutate(ctx, findings.New(old), old, nil, e.Kind); created != old {
			e.base.Object, e.toStore = created, nil
		}
	}
	object := stored.Decoded(e.object, e.Kind)
	if e.base.Object != nil {
		object = e.result()
	}
	mutated, isComplete := e.Admission.Mutate(ctx, e.found, object, e.base.Object, e.Kind)
	e.mayMutateFurther = !isComplete
	switch {
	case mutated == object:
		return true
	case e.base.Object == nil:
		e.object, e.toStore = mutated, nil
	default:
		e.toStore = e.server.Gates.Drop(stored.Object(mutated, e.Kind), e.Kind)
	}
	e.found.Follow(mutated)
	return true
}

// admitMutated runs the validating policies and Pod Security. What they refuse is only a
// warning if a mutation could not be applied, since that may be there to satisfy them.
func (e *exchange) admitMutated(ctx context.Context) {
	before := e.found.Len()
	e.Admission.Admit(ctx, e.found, e.result(), e.base.Object, e.Kind)
	for _, finding := range e.found.Since(before) {
		if e.mayMutateFurther && finding.Severity == diag.Error {
			finding.Severity = diag.Warning
			finding.Message += ", unless a mutation that was not applied mends it"
		}
	}
}
