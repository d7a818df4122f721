package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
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

// departures compares only what the request sets. Keys, and items of keyed lists
// and sets, that others have added are theirs.
func departures(request, live *tree.Value, node *kinds.Node) []departure {
	var s search
	s.value(request, live, node)
	return s.found
}

type search struct {
	path  diag.Path
	found []departure
}

func (s *search) below(step diag.Step, want, live *tree.Value, node *kinds.Node) {
	s.path = append(s.path, step)
	s.value(want, live, node)
	s.path = s.path[:len(s.path)-1]
}

func (s *search) value(want, live *tree.Value, node *kinds.Node) {
	switch kind := want.Kind(); {
	case kind == tree.Unknown:
	case kind == tree.Object && live.Kind() == kind:
		for _, field := range want.Fields() {
			s.field(field, live.Get(field.Key), node)
		}
	case kind == tree.List && live.Kind() == kind && (diff.Unordered(node) || want.Len() == live.Len()):
		for i, partner := range counterparts(want, live, node) {
			s.below(diag.Index(i), want.Items()[i], diff.Item(live, partner), node.Item())
		}
	case !diff.Same(want, live, node):
		s.found = append(s.found, departure{Path: storedPath(slices.Clone(s.path)), Gone: live.IsNull(), live: live})
	}
}

func (s *search) field(want tree.Field, live *tree.Value, parent *kinds.Node) {
	zero, first := diff.Omitted(want.Value, parent, want.Key), len(s.found)
	if zero && live.IsNull() {
		return
	}
	s.below(diag.Key(want.Key), want.Value, live, parent.Field(want.Key))
	for i := first; zero && i < len(s.found); i++ {
		s.found[i].defaulted = true
	}
}

// counterparts returns, for each item of ours, its index in the server's list.
func counterparts(ours, theirs *tree.Value, list *kinds.Node) []int {
	if ours == theirs || !diff.Unordered(list) && ours.Len() == theirs.Len() {
		partners := make([]int, ours.Len())
		for i := range partners {
			partners[i] = i
		}
		return partners
	}
	ours = ours.MapItems(func(_ int, item *tree.Value) *tree.Value {
		if item = withoutUnknowns(item); !list.IsKeyed() {
			return conform.Defaults(item, list.Item())
		}
		return item
	})
	return diff.Pair(theirs.Items(), ours.Items(), list)
}

func withoutUnknowns(v *tree.Value) *tree.Value {
	if !v.HasUnknown() {
		return v
	}
	return mapChildren(v, func(_ diag.Step, child *tree.Value) *tree.Value {
		if child.IsUnknown() {
			return nil
		}
		return withoutUnknowns(child)
	})
}

// marked makes a request unknown where the server departs from it, so that those
// places equal nothing, and count as changed.
func marked(request *tree.Value, drift []departure) *tree.Value {
	var marks overlay
	for _, drifted := range drift {
		marks.set(diag.Path(drifted.Path), unknown())
	}
	return marks.over(request)
}

// policy says which of our fields others may change.
type policy struct {
	computed []pattern
	// shared fields are left to whoever overwrites them, but come back if removed.
	shared []pattern
	// aggregated is set for a ClusterRole whose rules a controller writes.
	aggregated bool
}

func newPolicy(config State, written *tree.Value) (policy, error) {
	p := policy{aggregated: written.Get("kind").Text() == "ClusterRole" && !written.Get("aggregationRule").IsNull()}
	for _, text := range config.ComputedFields {
		parsed, err := parsePattern(text)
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

func patternsOf(texts ...string) []pattern {
	patterns := make([]pattern, len(texts))
	for i, text := range texts {
		patterns[i], _ = parsePattern(text)
	}
	return patterns
}

func (p policy) tolerates(d departure) bool {
	covers := func(candidate pattern) bool { return candidate.covers(diag.Path(d.Path)) }
	return slices.ContainsFunc(p.computed, covers) || !d.Gone && slices.ContainsFunc(p.shared, covers) ||
		p.aggregated && covers(pattern{{text: "rules"}})
}
