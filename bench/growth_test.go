package main

import (
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cli"
)

func allocated(t *testing.T, d dimension, size int) float64 {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, d.write(folder, size))
	var before, after runtime.MemStats
	var stderr strings.Builder
	runtime.ReadMemStats(&before)
	code := cli.Run(d.arguments(folder), strings.NewReader(""), io.Discard, &stderr)
	runtime.ReadMemStats(&after)
	require.Equal(t, d.exitCode, code, "%s: %s", d.name, &stderr)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

// Allocations stand in for time, which a shared machine cannot measure. Slices that
// double make ten times the input cost up to twenty times as much; a square, a hundred.
func TestTenTimesTheInputAllocatesAboutTenTimesAsMuch(t *testing.T) {
	t.Chdir("..")
	for _, d := range dimensions() {
		size := max(d.usual/10, min(d.usual, 500)/2)
		if d.usual <= 100 {
			size = d.usual / 10
		}
		allocated(t, d, size) // what is set up once for a process is not part of either
		assert.Less(t, allocated(t, d, 10*size)/allocated(t, d, size), 20.0, d.name)
	}
}
