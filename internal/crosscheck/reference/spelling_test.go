package reference

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheIndexAndTheHalvesFindEveryNearMiss(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var names []string
	for range 600 {
		name := make([]byte, 1+random.IntN(6))
		for i := range name {
			name[i] = "abc-1"[random.IntN(5)]
		}
		names = append(names, string(name))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	index, total := newSpelling(), 0
	for _, name := range names {
		index.add(name)
	}
	for _, name := range names {
		var want []string
		for _, other := range names {
			if isNearMiss(name, other) {
				want = append(want, other)
				assert.True(t, slices.ContainsFunc(halves(name), func(half string) bool { return strings.Contains(other, half) }), "%s, %s", name, other)
			}
		}
		total += len(want)
		assert.Equal(t, want, index.near(name), name)
	}
	assert.Greater(t, total, len(names))
}
