package baseline_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/baseline"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

var files = map[string]string{"live/a.yaml": "", "live/b.yaml": "", "test/kustomization.yaml": ""}

// found returns the result that testdata/version-1.json records, after a change.
func found(change func(*check.Result)) []check.Result {
	result := check.Result{File: filepath.FromSlash("live/a.yaml"), APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: "a",
		Root: "live", Cluster: "prod", Deployer: "Kustomization flux-system/apps", Status: check.Invalid,
		Diagnostics: []check.Diagnostic{{Diagnostic: diag.Diagnostic{Severity: diag.Error, Code: diag.CodeUnknownField, Path: diag.Path{diag.Key("dta")}}}}}
	change(&result)
	return []check.Result{result}
}

func unchanged(*check.Result) {}

var otherScopes = map[string]func(*check.Result){
	"severity": func(r *check.Result) { r.Diagnostics[0].Severity = diag.Warning },
	"root":     func(r *check.Result) { r.Root = "test" },
	"no root":  func(r *check.Result) { r.Root = "" },
	"cluster":  func(r *check.Result) { r.Cluster = "staging" },
	"deployer": func(r *check.Result) { r.Deployer = "Kustomization flux-system/other" },
}

func recorded(t *testing.T) *baseline.Baseline {
	testfiles.InRepository(t, files)
	written := baseline.New("known.json")
	written.Record(found(unchanged))
	require.NoError(t, written.Write())
	known, err := baseline.Read(source.FS{}, "known.json")
	require.NoError(t, err)
	return known
}

func excuses(known *baseline.Baseline, results []check.Result) bool {
	known.Apply(results, []string{"."})
	return len(results[0].Diagnostics) == 0
}

func TestAnEntryExcusesOnlyItsOwnScope(t *testing.T) {
	known := recorded(t)
	assert.True(t, excuses(known, found(unchanged)))
	assert.True(t, excuses(known, found(func(r *check.Result) { r.File = filepath.FromSlash("live/b.yaml") })), "the resource moved")
	for name, change := range otherScopes {
		assert.False(t, excuses(known, found(change)), name)
	}
}

// Commit f0d598b wrote the sample.
func TestAnEntryOfVersion1MatchesAnyScopeOnce(t *testing.T) {
	sample, err := os.ReadFile("testdata/version-1.json")
	require.NoError(t, err)
	testfiles.InRepository(t, files)
	testfiles.Write(t, map[string]string{"known.json": string(sample)})
	known, err := baseline.Read(source.FS{}, "known.json")
	require.NoError(t, err)
	for name, change := range otherScopes {
		assert.True(t, excuses(known, found(change)), name)
	}
	assert.False(t, excuses(known, found(func(r *check.Result) { r.Name = "b" })))
}

func TestAnEntryIsStaleOnlyIfTheCheckCoveredIt(t *testing.T) {
	known := recorded(t)
	mended := func(root, cluster string) []check.Result {
		return found(func(r *check.Result) { r.Diagnostics, r.Status, r.Root, r.Cluster = nil, check.Valid, root, cluster })
	}
	notes := known.Apply(mended("live", "prod"), []string{"live"})
	require.NotEmpty(t, notes)
	assert.Contains(t, notes[0], "ConfigMap shop/a: unknown-field dta, in the root live, in the cluster prod")
	assert.Empty(t, known.Apply(mended("test", "prod"), []string{"test"}), "another root builds the same file")
	assert.Empty(t, known.Apply(mended("live", "staging"), []string{"live"}), "another cluster")
	require.NoError(t, os.RemoveAll("live"))
	assert.NotEmpty(t, known.Apply(nil, []string{"test"}), "its root is gone")
}

func TestWhatIsNoBaselineIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"[]": "is no baseline", `{"version": 3}`: "formats up to 2", `{"version": 2, "findings": 1}`: "cannot be read",
	} {
		testfiles.InRepository(t, map[string]string{"known.json": text})
		_, err := baseline.Read(source.FS{}, "known.json")
		assert.ErrorContains(t, err, want)
	}
}
