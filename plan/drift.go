package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// departure is a place in a request where the server has something else.
type departure struct {
	Path storedPath `json:"path"`
	Gone bool       `json:"gone,omitempty"`
	live *tree.Value
	// defaulted is set where the request has a zero value, which asks for a default.
	defaulted bool
}

func (d departure) key() string { return diag.Path(d.Path).String() }

func (d departure) digest() string {
	sum := sha256.Sum256(d.live.AppendIdentity(nil))
	return hex.EncodeToString(sum[:])
}

func departures(request, live *tree.Value, node *kinds.Node) []departure {
	var found []departure
	for _, d := range planned.Departures(request, live, node) {
		found = append(found, departure{Path: storedPath(d.Path), Gone: d.Live.IsNull(), live: d.Live, defaulted: d.Defaulted})
	}
	return found
}

// policy says which of our fields others may change.
type policy struct {
	computed []fieldpath.Pattern
	// shared fields are left to whoever overwrites them, but come back if removed.
	shared []fieldpath.Pattern
	// aggregated is set for a ClusterRole whose rules a controller writes.
	aggregated bool
}

func newPolicy(config State, written *tree.Value) (policy, error) {
	p := policy{aggregated: written.Get("kind").Text() == "ClusterRole" && !written.Get("aggregationRule").IsNull()}
	for _, text := range config.ComputedFields {
		parsed, err := fieldpath.Parse(text)
		if err != nil {
			return p, fmt.Errorf("computed_fields: %w", err)
		}
		p.computed = append(p.computed, parsed)
	}
	if config.ForceConflicts {
		return p, nil
	}
	if config.ComputedFields == nil {
		p.shared = patternsOf("metadata.labels", "metadata.annotations")
	}
	// A manifest has a placeholder there, which a certificate's issuer overwrites.
	switch written.Get("kind").Text() {
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "CustomResourceDefinition", "APIService":
		p.shared = append(p.shared,
			patternsOf("webhooks[*].clientConfig.caBundle", "spec.conversion.webhook.clientConfig.caBundle", "spec.caBundle")...)
	}
	return p, nil
}

func patternsOf(texts ...string) []fieldpath.Pattern {
	patterns := make([]fieldpath.Pattern, len(texts))
	for i, text := range texts {
		patterns[i], _ = fieldpath.Parse(text)
	}
	return patterns
}

func (p policy) tolerates(d departure) bool {
	covers := func(candidate fieldpath.Pattern) bool { return candidate.Covers(diag.Path(d.Path)) }
	return slices.ContainsFunc(p.computed, covers) || !d.Gone && slices.ContainsFunc(p.shared, covers) ||
		p.aggregated && covers(fieldpath.Keys("rules"))
}
