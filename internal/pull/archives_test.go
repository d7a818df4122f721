package pull_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

func TestAFolderOfArchivesMirrorsARegistry(t *testing.T) {
	const charts = "oci://registry.example.com/charts"
	folder := helmRepository(t, "1.2.0", "1.10.0+build.1")
	testremote.Publish(t, folder, "ledger-crds", "9.0.0", testremote.Chart(t, "ledger-crds", "9.0.0", nil))
	for _, from := range []string{charts, charts + "/ledger"} {
		u := newUser(t, from+"="+folder)
		assert.Equal(t, "1.10.0+build.1", u.get(ledger(charts, "")).Version)
		assert.Equal(t, "1.10.0+build.1", u.get(cache.Want{Kind: cache.Chart, URL: charts + "/ledger", Ref: "1.10.0_build.1"}).Version)
		assert.Equal(t, string(testremote.Chart(t, "ledger", "1.2.0", nil)), u.read(ledger(charts, "1.2.0"), ""))
		u.lacks(ledger(charts, "2.0.0"), "the newest is 1.10.0")
		// An archive cannot be held to the digest of a manifest.
		assert.Error(t, u.pull(cache.Want{Kind: cache.Chart, URL: charts + "/ledger", Ref: "sha256:" + strings.Repeat("ab", 32)}).Err)
	}
	newUser(t, charts+"="+folder).lacks(ledger(charts+"/other", ""), "the mirror has nothing for it")
}

func TestAnAlteredArchiveIsNotUsedAndIsPulledAgain(t *testing.T) {
	registry, sound := testremote.Serve(t, testremote.Registry()), testremote.Chart(t, "ledger", "1.0.0", nil)
	testremote.Push(t, testremote.Remote(t, registry+"/ledger"), "1.0.0", testremote.ChartLayer, sound)
	for _, repository := range []string{"https://charts.example.com", ociURL(registry)} {
		u, want := newUser(t, "https://charts.example.com="+helmRepository(t, "1.0.0")), ledger(repository, "1.0.0")
		require.NoError(t, os.WriteFile(u.get(want).Path, sound[:len(sound)/2], 0o600))
		_, err := cache.Open(source.FS{}, u.Folder).Lookup(want)
		require.ErrorContains(t, err, "does not match its checksum")
		assert.Equal(t, string(sound), u.read(want, ""))
	}
}
