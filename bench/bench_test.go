package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

func TestOneResultInAnyOrderAndOnAnyGoroutine(t *testing.T) {
	for _, count := range []int{10, 100} {
		samples, err := generateCRDs(t.TempDir(), count)
		require.NoError(t, err)
		distinct, err := distinctResults(samples, 3, 3)
		require.NoError(t, err)
		assert.Equal(t, 1, distinct, "%d CRDs", count)
	}
}

func TestTheDigestSeesADifference(t *testing.T) {
	samples, err := generateCRDs(t.TempDir(), 2)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(0, 0))
	registry, err := loadShuffled(samples, random)
	require.NoError(t, err)
	before, err := morphAll(registry, samples, 1, random)
	require.NoError(t, err)
	samples[1].object["metadata"] = map[string]any{"name": "other"}
	after, err := morphAll(registry, samples, 1, random)
	require.NoError(t, err)
	assert.NotEqual(t, before, after)
}

func BenchmarkLoad(b *testing.B) {
	for _, count := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(count, "CRDs"), func(b *testing.B) {
			samples, err := generateCRDs(b.TempDir(), count)
			require.NoError(b, err)
			random := rand.New(rand.NewPCG(0, 0))
			b.ReportAllocs()
			for b.Loop() {
				_, err = loadShuffled(samples, random)
			}
			require.NoError(b, err)
			distinct, err := distinctResults(samples, 2, 4)
			require.NoError(b, err)
			b.ReportMetric(float64(distinct), "distinct-results")
		})
	}
}

// forExamples runs a benchmark on each resource of the shipped example.
func forExamples(b *testing.B, benchmark func(*testing.B, *schema.Registry, *manifest.Value, *schema.Schema)) {
	registry, err := openapi.Load(openapi.Path("../examples/crds"))
	require.NoError(b, err)
	text, err := os.ReadFile("../examples/manifests/shop.yaml")
	require.NoError(b, err)
	resources, _ := manifest.Parse("shop.yaml", text)
	for _, resource := range resources {
		s, err := registry.For(resource)
		require.NoError(b, err)
		b.Run(resource.Kind(), func(b *testing.B) {
			b.ReportAllocs()
			benchmark(b, registry, resource, s)
		})
	}
}

// BenchmarkType starts from nothing each time, since a type is derived only once.
func BenchmarkType(b *testing.B) {
	forExamples(b, func(b *testing.B, _ *schema.Registry, resource *manifest.Value, _ *schema.Schema) {
		for b.Loop() {
			registry, err := openapi.Load(openapi.Path("../examples/crds"))
			require.NoError(b, err)
			s, err := registry.For(resource)
			require.NoError(b, err)
			s.Type()
		}
	})
}

func BenchmarkMorph(b *testing.B) {
	forExamples(b, func(b *testing.B, _ *schema.Registry, resource *manifest.Value, s *schema.Schema) {
		for b.Loop() {
			morph.ToSchema(resource, s)
		}
	})
}

func BenchmarkPayload(b *testing.B) {
	forExamples(b, func(b *testing.B, _ *schema.Registry, resource *manifest.Value, s *schema.Schema) {
		value, _ := morph.ToSchema(resource, s)
		for b.Loop() {
			morph.Payload(value, s)
		}
	})
}

func BenchmarkValidate(b *testing.B) {
	forExamples(b, func(b *testing.B, _ *schema.Registry, resource *manifest.Value, s *schema.Schema) {
		validator := validate.New()
		require.Empty(b, validator.Validate(resource, s))
		for b.Loop() {
			validator.Validate(resource, s)
		}
	})
}

func BenchmarkPlan(b *testing.B) {
	forExamples(b, func(b *testing.B, registry *schema.Registry, resource *manifest.Value, _ *schema.Schema) {
		planner := plan.Planner{Schemas: registry, Validator: validate.New()}
		config := plan.State{Manifest: morph.FromResponse(resource, nil)}
		_, found := planner.Plan(plan.State{}, config)
		require.NoError(b, found.Err())
		for b.Loop() {
			planner.Plan(plan.State{}, config)
		}
	})
}

func BenchmarkDiffOfAReorderedKeyedList(b *testing.B) {
	registry, err := openapi.Load()
	require.NoError(b, err)
	service, err := registry.Lookup("v1", "Service")
	require.NoError(b, err)
	for _, count := range []int{1000, 10_000} {
		ports := make([]any, count)
		for i := range ports {
			ports[i] = map[string]any{"name": fmt.Sprint("port", i), "port": i + 1}
		}
		before, _ := tree.FromGo(map[string]any{"spec": map[string]any{"ports": ports}})
		slices.Reverse(ports)
		after, _ := tree.FromGo(map[string]any{"spec": map[string]any{"ports": ports}})
		b.Run(fmt.Sprint(count, "Items"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.Empty(b, diff.Compare(before, after, (*kinds.Handle)(service).Node()))
			}
		})
	}
}
