//go:build acceptance

// Package differential compares package validate with a real API server, on
// valid manifests with one field changed.
package differential

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the mutations")
	mutants   = flag.Int("mutants", 1500, "how many mutants to try")
	onlyKinds = flag.String("kinds", "", "mutate only these kinds, with commas between them")
)

func TestMutantsGetTheServersVerdict(t *testing.T) {
	api := startServer(t)
	registry, err := openapi.Load(openapi.Kubernetes(api.release), openapi.Path("testdata/crds"))
	require.NoError(t, err)
	for _, crd := range readSamples(t, registry, "testdata/crds/*.yaml") {
		require.NoError(t, api.client.Post().AbsPath("/apis", crd.kind.APIVersion, crd.kind.Plural).
			SetHeader("Content-Type", "application/json").Body(encode(crd.value)).Do(t.Context()).Error())
	}
	validator := validate.New()
	check := func(s *sample, resource *tree.Value) diag.List {
		return validator.Validate((*manifest.Value)(resource), (*schema.Schema)(kinds.NewHandle(s.kind, "")))
	}

	samples := readSamples(t, registry, "testdata/*.yaml")
	if *onlyKinds != "" {
		samples = slices.DeleteFunc(samples, func(s *sample) bool { return !slices.Contains(strings.Split(*onlyKinds, ","), s.kind.Kind) })
	}
	require.NotEmpty(t, samples)
	for _, s := range samples {
		assert.NoError(t, check(s, s.value).Err())
		require.EventuallyWithT(t, func(c *assert.CollectT) { // a new CRD takes a moment to be served
			got, err := api.ask(t.Context(), s.kind, s.value)
			require.NoError(c, err)
			require.Zero(c, got)
		}, 20*time.Second, 100*time.Millisecond)
	}

	random := rand.New(rand.NewPCG(*seed, 0))
	var trials, round []trial
	for len(trials) < *mutants {
		mutator := newMutator(append(survivors(round, len(samples)), samples...), random)
		round = make([]trial, min(roundSize, *mutants-len(trials)))
		var group errgroup.Group
		group.SetLimit(4)
		for i := range round {
			m := mutator.next()
			group.Go(func() error {
				got, err := api.ask(t.Context(), m.sample.kind, m.resource)
				round[i] = trial{m, got, check(m.sample, m.resource)}
				return err
			})
		}
		require.NoError(t, group.Wait())
		trials = append(trials, round...)
	}
	summarise(t, api.release, trials)
}

const (
	roundSize = 500
	// Without this limit in bytes, repeated lists would grow with each round.
	maxGrowth = 200
)

// survivors returns mutants that both sides accept, to be mutated again. That
// reaches rules which it takes two or more edits to break.
func survivors(round []trial, limit int) []*sample {
	var samples []*sample
	for _, t := range round {
		growth := t.resource.JSONSize() - t.sample.value.JSONSize()
		if t.create+t.apply == "" && len(t.found) == 0 && t.edit != removed && growth < maxGrowth && len(samples) < limit {
			samples = append(samples, &sample{value: t.resource, kind: t.sample.kind, history: t.String()})
		}
	}
	return samples
}

// readSamples leaves out the kinds that only a later release serves.
func readSamples(t *testing.T, registry *schema.Registry, pattern string) []*sample {
	newest, err := openapi.Load()
	require.NoError(t, err)
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	var samples []*sample
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		resources, problems := manifest.Parse(file, data)
		require.Empty(t, problems)
		for _, resource := range resources {
			found, err := registry.For(resource)
			if err != nil {
				_, err = newest.For(resource)
				require.NoError(t, err)
				continue
			}
			value := (*tree.Value)(resource)
			kind := (*kinds.Handle)(found).Kind()
			if kind.Minor == 31 && value.Dig("spec", "resources", "limits", "cpu") != nil {
				continue // a pod has resources of its own from 1.32
			}
			samples = append(samples, &sample{value: value, kind: kind, history: kind.Kind + " " + resource.Name()})
		}
	}
	return samples
}

type trial struct {
	mutant
	answer
	found diag.List
}

// disagreement is empty if there is an error where create and apply both
// refuse, a warning where one does, and no error otherwise.
func (t trial) disagreement() string {
	warned := slices.ContainsFunc(t.found, func(d diag.Diagnostic) bool { return d.Code != diag.CodeDeprecatedAPI })
	switch both := t.create != "" && t.apply != ""; {
	case both && !t.found.HasErrors():
		return "wrongly accepted"
	case !both && t.found.HasErrors():
		return "wrongly refused"
	case t.create+t.apply != "" && !warned:
		return "no warning"
	}
	return ""
}

// excuse names the limit, if any, that explains why a refusal was not foreseen.
// Nothing excuses an error for what the server accepts.
func (t trial) excuse() string {
	const settings, objects = "depends on the cluster's settings", "depends on other objects"
	for _, limit := range []struct{ message, reason string }{
		{"provided port is not in the valid range", settings},
		{"failed to allocate IP", settings},
		{"not configured on this cluster", settings},
		{"not configured for dual-stack", settings},
		{"already exists", objects},
		// The ServiceAccount admission plugin, which is off here, fills the name in.
		{"must not be specified when serviceAccountName is not set", settings},
	} {
		if !t.found.HasErrors() && strings.Contains(t.create+t.apply, limit.message) {
			return limit.reason
		}
	}
	return ""
}

func summarise(t *testing.T, release string, trials []trial) {
	agreed, refused := 0, 0
	excused := map[string]int{}
	for _, trial := range trials {
		if trial.create != "" && trial.apply != "" {
			refused++
		}
		switch fault, excuse := trial.disagreement(), trial.excuse(); {
		case fault == "":
			agreed++
		case excuse != "":
			excused[excuse]++
		default:
			t.Errorf("%s: %s\n\tcreate: %s\n\tapply: %s\n\tours: %s", fault, trial.mutant,
				tree.Shorten(trial.create, 600), tree.Shorten(trial.apply, 600), fmt.Sprint(trial.found))
		}
	}
	t.Logf("Kubernetes %s, seed %d: %d of %d mutants agree; the server refuses %d; known limits: %v",
		release, *seed, agreed, len(trials), refused, excused)
}
