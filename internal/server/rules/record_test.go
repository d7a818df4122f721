//go:build acceptance

package rules_test

import (
	"encoding/json"
	"flag"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/testkit/differential"
	"github.com/morphcheck/morphcheck/internal/tree"
)

var (
	record = flag.Int("record", 0, "try this many mutants for each row that has no fixture")
	seed   = flag.Uint64("seed", 1, "the seed of the mutations")
	gates  = flag.String("feature-gates", "", "the server's flag of that name")
)

func TestTheServerConfirmsItsFixtures(t *testing.T) {
	api := differential.Start(t, samplesFolder, *gates)
	if *record > 0 {
		recordFixtures(t, api)
		return
	}
	fixtures, trials := readFixtures(t, recordedFile)
	for i, trial := range trials {
		if fixtures[i].Release != api.Release || fixtures[i].Gates != *gates {
			continue
		}
		if trial.request.Old != nil {
			trial.request, _ = api.Apart(trial.request, i)
		}
		answer, err := api.Ask(t.Context(), trial.request)
		if assert.NoError(t, err, trial.request.History) {
			assert.Empty(t, differential.Disagreement(answer, api.Judge(trial.request)), trial.request.History)
		}
	}
}

// recordFixtures looks for a mutant that fires each row without a fixture, shrinks it, and
// writes it down if the server agrees.
func recordFixtures(t *testing.T, api *differential.Server) {
	file, err := os.OpenFile(recordedFile, os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()

	aim := api.Aim(*seed)
	for _, row := range unfiredRows(t) {
		small, found := search(api.Suite, row, aim(row.Definition, row.Field))
		if !found {
			continue
		}
		// The order of the fields, which the file does not keep, decides which of two gets a finding.
		small.request.Object = differential.Decode(t, differential.Encode(small.request.Object))
		answer, err := api.Ask(t.Context(), small.request)
		if fault := differential.Disagreement(answer, api.Judge(small.request)); err != nil || fault != "" {
			t.Errorf("%s: %s: %v %s", row.Name, differential.Encode(small.request.Object), err, fault)
			continue
		}
		require.NoError(t, json.NewEncoder(file).Encode(small.fixture(api.Release)))
	}
}

func (t trial) fixture(release string) fixture {
	f := fixture{Release: release, Gates: *gates, Findings: t.findings(), Object: differential.Encode(t.request.Object)}
	if t.request.Old != nil {
		f.Old = differential.Encode(t.request.Old)
	}
	return f
}

// search passes over a request with several errors, of which the server need confirm only one.
func search(suite *differential.Suite, row rules.Row, requests iter.Seq[differential.Request]) (trial, bool) {
	tries := 0
	for request := range requests {
		if (request.Old != nil) != row.IsOfUpdates() {
			continue
		}
		if tries++; tries > *record {
			break
		}
		if request.Old != nil {
			var isApart bool
			if request, isApart = suite.Apart(request, rand.IntN(1000000)); !isApart { //nolint:gosec // it only makes a name
				continue
			}
		}
		found := suite.Judge(request)
		if len(found) == 0 || len(found) > 1 && found.HasErrors() {
			continue
		}
		if candidate := newTrial(suite, request); candidate.fires(row, places(found)) {
			return shrink(candidate, row), true
		}
	}
	return trial{}, false
}

// shrink removes from both sides of a request all that it can, while the row still fires
// and no finding is added.
func shrink(t trial, row rules.Row) trial {
	count := len(t.findings())
	var visit func(path diag.Path, value, old *tree.Value)
	try := func(path diag.Path, value, old *tree.Value) {
		if len(path) == 2 && (path[1] == diag.Key("name") || path[1] == diag.Key("namespace")) && path[0] == diag.Key("metadata") {
			return
		}
		smaller := t
		if value != nil {
			smaller.request.Object = differential.Replace(t.request.Object, path, nil)
		}
		if old != nil {
			smaller.request.Old = differential.Replace(t.request.Old, path, nil)
		}
		isRoot := len(path) == 1 && (path[0] == diag.Key("apiVersion") || path[0] == diag.Key("kind") || path[0] == diag.Key("metadata"))
		findings := smaller.findings()
		if !isRoot && len(findings) > 0 && len(findings) <= count && smaller.fires(row, findings) &&
			(old == nil || !t.suite.Judge(differential.Request{Kind: t.request.Kind, Object: smaller.request.Old}).HasErrors()) {
			t, count = smaller, len(findings)
		} else {
			visit(path, value, old)
		}
	}
	visit = func(path diag.Path, value, old *tree.Value) {
		for i, item := range slices.Backward(value.Items()) {
			var oldItem *tree.Value
			if i < len(old.Items()) {
				oldItem = old.Items()[i]
			}
			try(append(slices.Clip(path), diag.Index(i)), item, oldItem)
		}
		for _, field := range value.Fields() {
			try(append(slices.Clip(path), diag.Key(field.Key)), field.Value, old.Get(field.Key))
		}
	}
	for range 2 { // a volume can go only after its mount has
		visit(nil, t.request.Object, t.request.Old)
	}
	return newTrial(t.suite, t.request)
}
