package tfinput

import (
	"cmp"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check/input"
	"github.com/morphcheck/morphcheck/internal/terraform"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// An errorKey is the same for one mistake in two readings of a manifest, where
// its path may have other indexes.
type errorKey struct {
	code     diag.Code
	position diag.Position
	field    string
}

func keyOf(found diag.Diagnostic) errorKey {
	key := errorKey{code: found.Code, position: found.Position}
	if len(found.Path) > 0 {
		key.field, _ = found.Path[len(found.Path)-1].Key()
	}
	return key
}

type decider struct {
	*Input
	judge input.Judge
}

// decide gives one verdict on all the values that an instance may have.
func (d decider) decide(resource *terraform.Resource) input.Verdict {
	verdict := input.Verdict{APIVersion: resource.APIVersion, Kind: resource.Kind, Skip: input.Unknown}
	found := slices.Clone(resource.Diagnostics)
	seen := map[errorKey]int{}
	for i, value := range resource.Values {
		reading := d.judgeReading(resource, value)
		for _, diagnostic := range reading.Diagnostics {
			if first, repeated := seen[keyOf(diagnostic)]; !repeated || first == i {
				seen[keyOf(diagnostic)], found = i, append(found, diagnostic)
			}
		}
		if i == 0 || tellsMore(reading, verdict) {
			verdict = reading
		}
	}
	for i, diagnostic := range found {
		if resource.Tolerates(diagnostic.Code) {
			found[i].Severity = diag.Warning
		}
	}
	verdict.Diagnostics = d.excuse(resource, verdict, found)
	if verdict.Skip == input.Unknown {
		verdict.Reason = cmp.Or(resource.Reason, verdict.Reason, "it has no usable manifest with the values at hand")
	}
	return verdict
}

func tellsMore(a, b input.Verdict) bool {
	return b.Schema == nil && (a.Schema != nil || a.Kind != "" && (b.Kind == "" || b.Skip == input.Unknown))
}

// judgeReading keeps the errors that hold however many items a list's unknown part has.
func (d decider) judgeReading(resource *terraform.Resource, value *tree.Value) input.Verdict {
	verdict := d.judge(input.Request{Value: value, Send: resource.AsSent})
	if len(verdict.Diagnostics) == 0 {
		return verdict
	}
	if shortest := terraform.Shortest(value); shortest != value {
		shared := map[errorKey]bool{}
		for _, found := range d.judge(input.Request{Value: shortest, Send: resource.AsSent}).Diagnostics {
			shared[keyOf(found)] = true
		}
		verdict.Diagnostics = slices.DeleteFunc(verdict.Diagnostics, func(found diag.Diagnostic) bool { return !shared[keyOf(found)] })
	}
	return verdict
}

// A firmQuestion asks which errors of a block remain in a baseline.
type firmQuestion struct {
	baseline                *terraform.Baseline
	block, apiVersion, kind string
}

// excuse turns into warnings the errors that rest on a doubtful value, such as
// a variable's default.
func (d decider) excuse(resource *terraform.Resource, result input.Verdict, found diag.List) diag.List {
	if resource.Baseline == nil || !found.HasErrors() {
		return found
	}
	question := firmQuestion{resource.Baseline, resource.Block, result.APIVersion, result.Kind}
	answer, _ := d.firmErrors.LoadOrStore(question, sync.OnceValue(func() map[errorKey]bool { return d.findFirmErrors(question) }))
	firm := answer.(func() map[errorKey]bool)()
	for i, diagnostic := range found {
		if diagnostic.Severity == diag.Error && !firm[keyOf(diagnostic)] {
			found[i].Severity = diag.Warning
			found[i].Message += " (" + resource.Baseline.Doubt + ")"
		}
	}
	return found
}

func (d decider) findFirmErrors(question firmQuestion) map[errorKey]bool {
	firm := map[errorKey]bool{}
	for _, resource := range question.baseline.ByBlock()[question.block] {
		for _, found := range resource.Diagnostics {
			firm[keyOf(found)] = firm[keyOf(found)] || found.Severity == diag.Error
		}
		for _, value := range resource.Values {
			// A default that only names the kind excuses nothing else.
			for key, text := range map[string]string{"apiVersion": question.apiVersion, "kind": question.kind} {
				if value.Get(key).IsUnknown() {
					value = value.With(key, tree.NewString(text, tree.Pos{}))
				}
			}
			if value.Get("kind").Text() != question.kind && resource.Address != resource.Block && len(resource.Values) == 1 {
				continue // another instance, which asks for itself
			}
			for _, found := range d.judgeReading(resource, value).Diagnostics {
				firm[keyOf(found)] = firm[keyOf(found)] || found.Severity == diag.Error
			}
		}
	}
	return firm
}
