package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/internal/testkit/testgen"
	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

// sample is a generated CRD's file, and an object of its kind.
type sample struct {
	file, group, kind string
	object            testgen.Object
}

// generateCRDs writes varied CRDs. Every tenth is large, every third shares a
// sub-schema with others, and each kind's name is used in five groups.
func generateCRDs(folder string, count int) ([]sample, error) {
	shared := testgen.New(0).Struct(4, 6)
	samples := make([]sample, count)
	for i := range samples {
		g, fields := testgen.New(uint64(i+1)), 8
		if i%10 == 0 {
			fields = 100
		}
		spec := g.Struct(5, fields)
		if i%3 == 0 {
			spec["properties"].(testgen.Object)["shared"] = shared
		}
		s := sample{file: filepath.Join(folder, fmt.Sprintf("%04d.yaml", i)), group: fmt.Sprintf("group%d.example.com", i%5), kind: fmt.Sprint("Kind", i/5)}
		s.object = testgen.Resource(s.group, s.kind, g.Value(spec))
		text, err := yaml.JSONToYAML(testgen.CRD(s.group, s.kind, spec))
		if err != nil {
			return nil, err
		}
		if samples[i] = s; writeFile(s.file, text) != nil {
			return nil, fmt.Errorf("cannot write %s", s.file)
		}
	}
	return samples, nil
}

func loadShuffled(samples []sample, random *rand.Rand) (*schema.Registry, error) {
	sources := make([]openapi.Source, len(samples))
	for i, j := range random.Perm(len(samples)) {
		sources[i] = openapi.Path(samples[j].file)
	}
	return openapi.Load(sources...)
}

// morphAll has several goroutines each morph every object, in an order of its own,
// and returns a digest of the types and values that each of them got.
func morphAll(registry *schema.Registry, samples []sample, goroutines int, random *rand.Rand) ([][sha256.Size]byte, error) {
	digests := make([][sha256.Size]byte, goroutines)
	var group errgroup.Group
	for worker := range goroutines {
		order := random.Perm(len(samples))
		group.Go(func() error {
			outcomes := make([]string, len(samples))
			for _, i := range order {
				s, err := registry.Lookup(samples[i].group+"/v1", samples[i].kind)
				if err != nil {
					return err
				}
				value, found := morph.ToSchema(samples[i].object, s)
				if found.HasErrors() {
					return found.Err()
				}
				outcomes[i] = fmt.Sprintf("%x", sha256.Sum256([]byte(value.Type().String()+tftext.Value(value))))
			}
			digests[worker] = sha256.Sum256([]byte(strings.Join(outcomes, "")))
			return nil
		})
	}
	return digests, group.Wait()
}

// distinctResults counts the outcomes over shuffled loads and concurrent goroutines.
func distinctResults(samples []sample, orders, goroutines int) (int, error) {
	distinct := map[[sha256.Size]byte]bool{}
	for seed := range uint64(orders) {
		random := rand.New(rand.NewPCG(seed, 0))
		registry, err := loadShuffled(samples, random)
		if err != nil {
			return 0, err
		}
		digests, err := morphAll(registry, samples, goroutines, random)
		if err != nil {
			return 0, err
		}
		for _, digest := range digests {
			distinct[digest] = true
		}
	}
	return len(distinct), nil
}

func heapMiB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

func printCRDs(work string) error {
	fmt.Print("\n| CRDs | Index | Build and morph all | Distinct results |\n|---|---|---|---|\n")
	for _, count := range []int{10, 100, 1000} {
		samples, err := generateCRDs(filepath.Join(work, fmt.Sprint("crds", count)), count)
		if err != nil {
			return err
		}
		random := rand.New(rand.NewPCG(0, 0))
		base, start := heapMiB(), time.Now()
		registry, err := loadShuffled(samples, random)
		if err != nil {
			return err
		}
		indexTime, indexHeap := time.Since(start), heapMiB()-base
		start = time.Now()
		if _, err := morphAll(registry, samples, 1, random); err != nil {
			return err
		}
		useTime, useHeap := time.Since(start), heapMiB()-base
		runtime.KeepAlive(registry)
		distinct, err := distinctResults(samples, 3, 4)
		if err != nil {
			return err
		}
		fmt.Printf("| %d | %.3f s, %.1f MiB | %.3f s, %.1f MiB | %d |\n", count, indexTime.Seconds(), indexHeap, useTime.Seconds(), useHeap, distinct)
	}
	return nil
}
