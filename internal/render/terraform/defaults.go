package terraform

import (
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/terraform"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A reevaluationQuestion asks which errors of a block remain in a reevaluation.
type reevaluationQuestion struct {
	reevaluation            *terraform.Reevaluation
	block, apiVersion, kind string
}

// warnIfAvoidable turns into warnings the errors that rest on a value which may be a placeholder,
// such as a variable's default. A change to an object that exists stays an error.
func (d decider) warnIfAvoidable(verdict render.Verdict, found diag.List) diag.List {
	reevaluation := d.root.ReevaluationFor(d.resource)
	if reevaluation == nil || !found.HasErrors() {
		return found
	}
	question := reevaluationQuestion{reevaluation, d.resource.Block, verdict.APIVersion, verdict.Kind}
	answer, _ := d.unavoidableErrors.LoadOrStore(question, sync.OnceValue(func() map[errorKey]bool { return d.findUnavoidableErrors(question) }))
	unavoidable := answer.(func() map[errorKey]bool)()
	if unavoidable == nil {
		return found
	}
	ofChange := map[errorKey]bool{}
	if verdict.Old != nil {
		ofChange = keysOf(verdict.Diagnostics)
		for _, diagnostic := range d.judgeValue(d.resource.Values[0], asCreate).Diagnostics {
			delete(ofChange, keyOf(diagnostic))
		}
	}
	for i, diagnostic := range found {
		if key := keyOf(diagnostic); diagnostic.Severity == diag.Error && !unavoidable[key] && !ofChange[key] {
			found[i].Severity = diag.Warning
			found[i].Message += " (" + reevaluation.Condition + ")"
		}
	}
	return found
}

// findUnavoidableErrors returns nil if the reevaluation cannot tell.
func (d decider) findUnavoidableErrors(question reevaluationQuestion) map[errorKey]bool {
	resources, known := question.reevaluation.Block(question.block)
	if !known {
		return nil
	}
	unavoidable, judged := map[errorKey]bool{}, 0
	note := func(found diag.List) {
		judged += len(found)
		for _, diagnostic := range found {
			if diagnostic.Severity == diag.Error {
				unavoidable[keyOf(diagnostic)] = true
			}
		}
	}
	for i := range resources {
		if d.resource = resources[i]; judged > limits.BlockFindings && i%instancesPerSample != 0 {
			continue // as tooManyFindings passes over it
		}
		note(d.resource.Diagnostics)
		for _, value := range d.resource.Values {
			// A default that only names the kind excuses no other error.
			for key, text := range map[string]string{"apiVersion": question.apiVersion, "kind": question.kind} {
				if value.Get(key).IsUnknown() {
					value = value.With(key, tree.NewString(text, tree.Pos{}))
				}
			}
			if value.Get("kind").Text() != question.kind && d.resource.Address != d.resource.Block && len(d.resource.Values) == 1 {
				continue // another instance, which asks for itself
			}
			note(d.judgeValue(value, asCreate).Diagnostics)
		}
	}
	return unavoidable
}
