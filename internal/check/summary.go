package check

import (
	"cmp"
	"fmt"
	"slices"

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

type tally struct {
	Summary
	missing  map[KindCount]int
	unknown  int
	unpaired []string
}

func (t *tally) count(result *Result) {
	switch result.Status {
	case Valid:
		t.Valid++
	case Invalid:
		t.Invalid++
	case Skipped:
		t.Skipped++
	}
	t.Baselined += result.Baselined
	if result.skip == render.NoSchema {
		t.missing[KindCount{APIVersion: result.APIVersion, Kind: result.Kind}]++
	} else if result.skip == render.Unknown && result.Status == Skipped {
		t.unknown++
	}
	if result.ambiguousBase {
		t.unpaired = append(t.unpaired, fmt.Sprintf("%s %s (%s:%d)", result.Kind, tree.Quote(result.Name), result.File, result.Line))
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
	if len(t.unpaired) > 0 {
		t.Notes = append(t.Notes, "judged as new, since the base has different objects of the same name and the path does not choose one: "+render.SomeOf(t.unpaired))
	}
	switch {
	case t.unknown == 1:
		t.Notes = append(t.Notes, "1 resource could not be checked; --verbose says why")
	case t.unknown > 1:
		t.Notes = append(t.Notes, fmt.Sprintf("%d resources could not be checked; --verbose says why", t.unknown))
	}
	return t.Summary
}
