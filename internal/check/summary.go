package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Summary counts the results of a run.
type Summary struct {
	Valid, Invalid, Skipped int
	Warnings                int
	// Baselined is the number of findings that a baseline has.
	Baselined int
	// MissingKinds are the custom kinds that no schema defines, whether their
	// resources were skipped or failed, the most used first.
	MissingKinds []KindCount
	// SkipCauses counts the skipped results by cause, the most frequent first.
	SkipCauses []CauseCount
	// Notes tell what was passed over, a sentence each.
	Notes []string
}

// KindCount is the number of resources of one kind.
type KindCount struct {
	APIVersion, Kind string
	Count            int
}

// CauseCount is the number of results that were skipped for one cause, such as "no schema".
type CauseCount struct {
	Cause string
	Count int
}

// Total returns the number of results, ignored files aside.
func (s Summary) Total() int { return s.Valid + s.Invalid + s.Skipped }

// NoResourceIn is the error of a run with no result, so that a renderer which failed earlier in a pipe cannot pass.
func (s Summary) NoResourceIn(paths []string) error {
	where := strings.Join(paths, ", ")
	if where == "-" {
		where = "standard input"
	}
	return errors.New(strings.Join(append([]string{"found no Kubernetes resource in " + where}, s.Notes...), "\n"))
}

type tally struct {
	Summary
	base    *base
	missing map[KindCount]int
	// skipReasons has those of the skipped results, and unpaired the results that were judged as new, by the reason.
	skipReasons map[string]bool
	unpaired    map[string][]string
	skips       map[render.Skip]int
	unfollowed  []string
}

func (r *Run) newTally() *tally {
	return &tally{Summary: Summary{Notes: slices.Concat(r.filters.notes, r.side.files.Notes(), r.revision.Notes())}, base: r.base,
		missing: map[KindCount]int{}, skipReasons: map[string]bool{}, unpaired: map[string][]string{}, skips: map[render.Skip]int{}}
}

func (t *tally) count(result *Result) {
	switch result.Status {
	case Valid:
		t.Valid++
	case Invalid:
		t.Invalid++
	case Skipped:
		t.Skipped++
		t.skips[result.skip]++
		t.skipReasons[result.Reason] = true
	}
	t.Baselined += result.Baselined
	if result.skip == render.NoSchema {
		t.missing[KindCount{APIVersion: result.APIVersion, Kind: result.Kind}]++
	}
	if result.asNew != "" {
		t.unpaired[result.asNew] = append(t.unpaired[result.asNew], fmt.Sprintf("%s %s (%s:%d)", result.Kind, tree.Quote(result.Name), result.File, result.Line))
	}
	if result.isUnfollowed {
		t.unfollowed = append(t.unfollowed, result.Kind+" "+tree.Quote(result.Name))
	}
	for _, found := range result.Diagnostics {
		if found.Severity == diag.Warning {
			t.Warnings++
		}
	}
}

func (t *tally) summary() Summary {
	for kind, count := range t.missing {
		kind.Count = count
		t.MissingKinds = append(t.MissingKinds, kind)
	}
	slices.SortFunc(t.MissingKinds, func(a, b KindCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
	})
	for skip, count := range t.skips {
		t.SkipCauses = append(t.SkipCauses, CauseCount{skip.Cause(), count})
	}
	slices.SortFunc(t.SkipCauses, func(a, b CauseCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Cause, b.Cause)) })
	t.Notes = append(t.Notes, t.base.notes(t.skipReasons)...)
	for _, reason := range slices.Sorted(maps.Keys(t.unpaired)) {
		t.Notes = append(t.Notes, "judged as new, since "+reason+": "+render.SomeOf(t.unpaired[reason]))
	}
	if len(t.unfollowed) > 0 {
		t.Notes = append(t.Notes, "what these deploy is not judged, since no deployer is followed from a pipe, from Terraform or under --no-kustomize: "+render.SomeOf(t.unfollowed))
	}
	if t.skips[render.NotPulled] > 0 {
		t.Notes = append(t.Notes, "some charts or sources are not pulled, so their objects are not judged; get them with morphcheck pull")
	}
	switch unchecked := t.skips[render.Unknown] + t.skips[render.NotBuilt] + t.skips[render.NeedsCluster]; {
	case unchecked == 1:
		t.Notes = append(t.Notes, "1 resource could not be checked; --verbose says why")
	case unchecked > 1:
		t.Notes = append(t.Notes, fmt.Sprintf("%d resources could not be checked; --verbose says why", unchecked))
	}
	return t.Summary
}
