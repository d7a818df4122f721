package plan

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// policy says which of our fields others may change.
type policy struct {
	computed []fieldpath.Pattern
	// shared fields are left to a controller that overwrites them, but come back if removed.
	shared []fieldpath.Pattern
	// aggregated is set for a ClusterRole whose rules a controller writes.
	aggregated bool
	// byHand has the paths that a person changed, which are drift even if they are shared.
	// Late has those that a person changed after the plan, which this write leaves.
	byHand, late map[string]bool
}

var (
	labelsAndAnnotations = fieldpath.MustParse("metadata.labels", "metadata.annotations")
	// A manifest has a placeholder there, which a certificate's issuer overwrites.
	caBundles = fieldpath.MustParse("webhooks[*].clientConfig.caBundle", "spec.conversion.webhook.clientConfig.caBundle", "spec.caBundle")
)

func newPolicy(config State, written *tree.Value) (policy, diag.List) {
	computed, found := parsePaths("computed_fields", config.ComputedFields)
	p := policy{computed: computed, aggregated: written.Get("kind").Text() == "ClusterRole" && !written.Get("aggregationRule").IsNull()}
	for _, pattern := range computed {
		if isSecret(written) && pattern[0].Text == "stringData" { // which is sent and stored as data
			p.computed = append(p.computed, slices.Concat(fieldpath.Keys("data"), pattern[1:]))
		}
	}
	if config.ForceConflicts || config.Patch {
		return p, found
	}
	if config.ComputedFields == nil {
		p.shared = labelsAndAnnotations
	}
	switch written.Get("kind").Text() {
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "CustomResourceDefinition", "APIService":
		p.shared = slices.Concat(p.shared, caBundles)
	}
	return p, found
}

func parsePaths(argument string, texts []string) ([]fieldpath.Pattern, diag.List) {
	var patterns []fieldpath.Pattern
	var found diag.List
	for _, text := range texts {
		if pattern, err := fieldpath.Parse(text); err != nil {
			found = append(found, argumentError(argument, err.Error()))
		} else {
			patterns = append(patterns, pattern)
		}
	}
	return patterns, found
}

func (p policy) tolerates(d departure) bool {
	return !d.Ours && (fieldpath.AnyCovers(p.computed, d.path()) || p.late[d.key()] ||
		!d.Gone && fieldpath.AnyCovers(p.shared, d.path()) && !p.byHand[d.key()] ||
		p.aggregated && fieldpath.Keys("rules").Covers(d.path()))
}
