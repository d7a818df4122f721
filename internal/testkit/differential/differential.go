// Package differential compares our verdicts with a real API server's, on valid
// manifests with one field changed.
//
// A Suite holds the manifests in testdata, and makes requests of their mutants: creates,
// updates of one manifest by another, and the PUTs of a controller. A Server answers them.
// The test in this package compares the two on many requests, and package rules records a few as fixtures.
package differential

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

// Request is a create, or an update if it has an old manifest.
type Request struct {
	Kind        *kinds.Kind
	Object, Old *tree.Value
	// History names the manifest, and the edits that led to the request.
	History string
}

// Suite stands for a server of one release, with its feature gates.
type Suite struct {
	// Samples are the valid manifests of the kinds that the release has.
	Samples  []Request
	folder   string
	registry *schema.Registry
	judge    server.Server
}

// NewSuite takes this package's testdata folder, a release such as "1.34", and the value of --feature-gates.
func NewSuite(t testing.TB, folder, release, gates string) *Suite {
	t.Helper()
	s := &Suite{folder: folder}
	var err error
	s.judge.Gates, err = features.Parse(gates)
	require.NoError(t, err)
	s.registry, err = openapi.Load(openapi.Kubernetes(release), openapi.Path(filepath.Join(folder, "crds")))
	require.NoError(t, err)
	// Some need a later release. A test of package rules holds that the newest takes them all.
	s.Samples = slices.DeleteFunc(s.read(t, "*.yaml"), func(sample Request) bool { return s.Judge(sample).HasErrors() })
	return s
}

// read leaves out the kinds that the release does not serve.
func (s *Suite) read(t testing.TB, pattern string) []Request {
	files, err := filepath.Glob(filepath.Join(s.folder, pattern))
	require.NoError(t, err)
	var samples []Request
	for _, file := range files {
		data, err := os.ReadFile(file) //nolint:gosec // the test's own files
		require.NoError(t, err)
		resources, problems := manifest.Parse(file, data)
		require.Empty(t, problems)
		for _, resource := range resources {
			value := (*tree.Value)(resource)
			if kind, err := s.KindOf(value); err == nil {
				samples = append(samples, Request{Kind: kind, Object: value, History: kind.Kind + " " + resource.Name()})
			}
		}
	}
	require.NotEmpty(t, samples)
	return samples
}

// KindOf returns the kind of a manifest.
func (s *Suite) KindOf(resource *tree.Value) (*kinds.Kind, error) {
	found, err := s.registry.For((*manifest.Value)(resource))
	if err != nil {
		return nil, err
	}
	return (*kinds.Handle)(found).Kind(), nil
}

// Judge returns our verdict, without the warning of a deprecated API.
func (s *Suite) Judge(request Request) diag.List {
	found := s.judge.Judge(context.Background(), server.Request{Object: request.Object, Old: request.Old, Kind: request.Kind})
	return slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Code == diag.CodeDeprecatedAPI })
}

const (
	roundSize = 500
	// Without this limit in bytes, repeated lists would grow with each round.
	maxGrowth = 200
)

// Requests returns a source of requests, which makes an update when asked to. Mutants that
// we accept are mutated again, which reaches the rules that it takes several edits to break.
func (s *Suite) Requests(seed uint64) func(update bool) Request {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // it must repeat
	var mutants *mutator
	var survivors []Request
	made := 0
	return func(update bool) Request {
		for {
			if made++; made%roundSize == 1 {
				mutants, survivors = newMutator(append(survivors, s.Samples...), random), nil
			}
			original, mutant := mutants.next()
			found := s.Judge(mutant)
			isValid := !slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Code != diag.CodeServerWarning })
			if growth := mutant.Object.JSONSize() - original.Object.JSONSize(); isValid && growth < maxGrowth && len(survivors) < len(s.Samples) {
				survivors = append(survivors, mutant)
			}
			switch {
			case !update:
				return mutant
			case !isValid && random.IntN(4) > 0: // most updates should get as far as the comparison
				continue
			case isValid && random.IntN(3) == 0:
				mutant.Old, mutant.Object, mutant.History = mutant.Object, original.Object, mutant.History+"; and back"
			default:
				mutant.Old = original.Object
			}
			if request, ok := s.Apart(mutant, made); ok {
				return request
			}
		}
	}
}

// Aim returns a source of requests that change one field of a definition, or any if the
// field is empty. Each comes as a create, and then as an update in each direction.
func (s *Suite) Aim(seed uint64) func(definition, field string) iter.Seq[Request] {
	all := newMutator(s.Samples, rand.New(rand.NewPCG(seed, 0))) //nolint:gosec // it must repeat
	return func(definition, field string) iter.Seq[Request] {
		return func(yield func(Request) bool) {
			for mutants := all.within(definition, field); mutants != nil; {
				original, mutant := mutants.next()
				forth, back := mutant, original
				forth.Old, back.Old = original.Object, mutant.Object
				if !yield(mutant) || !yield(forth) || !yield(back) {
					return
				}
			}
		}
	}
}

// Apart moves an update to a namespace or a name of its own, so that its old object can be
// stored beside those of other requests. It reports false if there is no such place.
func (s *Suite) Apart(update Request, number int) (Request, bool) {
	name := update.Old.Dig("metadata", "name").Text()
	if name == "" || update.Object.Get("metadata").Kind() != tree.Object || update.Kind.Kind == "CustomResourceDefinition" {
		return update, false
	}
	namespace, suffix := update.Old.Dig("metadata", "namespace").Text(), "-"+strconv.Itoa(number)
	places := [][2]string{{namespace, name + suffix}, {namespace, name}}
	if update.Kind.Scope == kinds.Namespaced {
		places = [][2]string{{"update" + suffix, name}, places[0]}
	}
	for _, place := range places {
		move := func(resource *tree.Value) *tree.Value {
			return stored.EditMetadata(resource, func(metadata *tree.Value) *tree.Value {
				return metadata.With("namespace", fromGo(place[0])).With("name", fromGo(place[1]))
			})
		}
		if old := move(update.Old); !s.Judge(Request{Kind: update.Kind, Object: old}).HasErrors() {
			update.Old, update.Object = old, move(update.Object)
			return update, true
		}
	}
	return update, false
}

// Disagreement is empty if we give an error where a create and an apply are both refused,
// a warning where one is, no error otherwise, and a warning of the server's where it has one.
func Disagreement(answer Answer, found diag.List) string {
	warns := slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Code == diag.CodeServerWarning })
	var fault string
	switch accepted := answer.Create+answer.Apply == ""; {
	case answer.IsRefused() && !found.HasErrors():
		fault = "wrongly accepted"
	case !answer.IsRefused() && found.HasErrors():
		fault = "wrongly refused"
	case !accepted && len(found) == 0, accepted && !warns && len(answer.Warnings) > 0:
		fault = "no warning"
	case accepted && warns && len(answer.Warnings) == 0:
		fault = "needless warning"
	default:
		return ""
	}
	return fmt.Sprintf("%s\n\tcreate: %s\n\tapply: %s\n\twarnings: %q\n\tours: %v", fault,
		tree.Shorten(answer.Create, 600), tree.Shorten(answer.Apply, 600), answer.Warnings, found)
}
