package cache_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/source"
)

var ledger = cache.Want{Kind: cache.Chart, URL: "https://charts.example.com", Chart: "ledger", Version: "1.x"}

// Teams commit these files, so never edit testdata/stored: every release must open it.
func TestLayoutVersion1StillOpens(t *testing.T) {
	stored := cache.Open(source.FS{}, "testdata/stored")
	for want, version := range map[cache.Want]string{
		ledger: "1.10.0",
		{Kind: cache.Chart, URL: "https://ada:secret@charts.example.com/", Chart: "ledger", Version: "1.x"}:                              "1.10.0",
		{Kind: cache.Chart, URL: "oci://registry.example.com/charts", Chart: "ledger", Version: "1.10.0"}:                                "1.10.0",
		{Kind: cache.Chart, URL: "oci://registry.example.com/charts/ledger", Version: "1.10.0"}:                                          "1.10.0",
		{Kind: cache.Artifact, URL: "oci://registry.example.com/web", Version: "*", TagFilter: "^v", MediaType: "application/x-archive"}: "v1",
		{Kind: cache.Git, URL: "git@git.example.com:team/web.git", Ref: "refs/tags/v1", Submodules: true}:                                "v1",
		{Kind: cache.File, URL: "https://files.example.com/install.yaml?token=secret"}:                                                   "",
		{Kind: cache.FileOrGit, URL: "https://files.example.com/latest/install"}:                                                         "",
	} {
		entry, err := stored.Lookup(want)
		if !assert.NoError(t, err, stored.RecordPath(want)) {
			continue
		}
		assert.Equal(t, version, entry.Version, want)
		assert.NotEmpty(t, entry.Digest, want)
		assert.Equal(t, want.Kind == cache.Git || want.Kind == cache.Artifact, entry.IsFolder, want)
		if entry.IsFolder {
			entry.Path = filepath.Join(entry.Path, "namespace.yaml")
		}
		assert.FileExists(t, entry.Path)
	}
}

func TestLookupRemembersWhatItLacks(t *testing.T) {
	other := ledger
	other.Version = "2.x"
	for _, folder := range []string{"", "testdata/absent", "testdata/stored"} {
		stored := cache.Open(source.FS{}, folder)
		_, err := stored.Lookup(other)
		require.ErrorIs(t, err, cache.ErrNotPulled)
		_, _ = stored.Lookup(ledger)
		_, _ = stored.Lookup(ledger)
		assert.Equal(t, []cache.Want{ledger, other}, stored.Wanted())
	}
}

func TestARecordCannotLeadOutOfTheCache(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("outside", nil, 0o600))
	for record, problem := range map[string]string{
		`{"content": "../../../outside"}`: "outside the cache",
		`{"content": "link"}`:             "outside the cache",
		`{}`:                              "outside the cache",
		`<<<<<<< HEAD`:                    "no record in JSON",
		`{"content": "gone"}`:             "not pulled",
	} {
		files, err := source.Mount(fstest.MapFS{
			filepath.ToSlash(cache.Open(source.FS{}, ".").RecordPath(ledger)): {Data: []byte(record)},
			"v1/content/link": {Data: []byte("../../../outside"), Mode: fs.ModeSymlink},
		}, "cache")
		require.NoError(t, err)
		_, err = cache.Open(files, "cache").Lookup(ledger)
		assert.ErrorContains(t, err, problem, record)
	}
}

func TestCredentialsAreNotShown(t *testing.T) {
	for address, shown := range map[string]string{
		"https://ada:secret@example.com/a.yaml":      "https://example.com/a.yaml",
		"https://secret@example.com":                 "https://example.com",
		"https://ada:se/cr@et@example.com/a.yaml":    "https://example.com/a.yaml",
		"https://example.com/a.yaml?token=secret":    "https://example.com/a.yaml",
		"https://example.com/web@1.0/a.yaml":         "https://example.com/web@1.0/a.yaml",
		"secret@example.com:team/web.git":            "example.com:team/web.git",
		"git::https://ada:secret@example.com/a//web": "git::https://example.com/a//web",
	} {
		assert.Equal(t, shown, cache.Want{Kind: cache.File, URL: address}.String())
	}
	assert.Equal(t, "chart ledger 1.x of https://charts.example.com", ledger.String())
	assert.Equal(t, "chart oci://example.com/ledger at 1.0.0", cache.Want{Kind: cache.Chart, URL: "oci://example.com/", Chart: "ledger", Ref: "1.0.0"}.String())
}

func TestKustomizeResource(t *testing.T) {
	git := func(url, ref string) cache.Want {
		return cache.Want{Kind: cache.Git, URL: url, Ref: ref, Submodules: true}
	}
	for _, test := range []struct {
		address string
		want    cache.Want
		subpath string
	}{
		{"https://example.com/bases.git//web?ref=v1", git("https://example.com/bases.git", "v1"), "web"},
		{"https://example.com/a/b/c.git/web/live?version=v1&timeout=9", git("https://example.com/a/b/c.git", "v1"), "web/live"},
		{"git::https://example.com/team/repo", git("https://example.com/team/repo", ""), "."},
		{"https://example.com/team/project/_git/repo/web", git("https://example.com/team/project/_git/repo", ""), "web"},
		{"github.com/team/repo/web?ref=release/1", git("https://github.com/team/repo", "release/1"), "web"},
		{"git@example.com:team/repo/web", git("git@example.com:team/repo", ""), "web"},
		{"git@github.com/team/repo", git("git@github.com:team/repo", ""), "."},
		{"ssh://git@github.com:team/repo//web", git("git@github.com:team/repo", ""), "web"},
		{"ssh://git@example.com:2222/team/repo?submodules=false", cache.Want{Kind: cache.Git, URL: "ssh://git@example.com:2222/team/repo"}, "."},
		{"https://example.com/team/repo/v1/install.yaml", cache.Want{Kind: cache.File, URL: "https://example.com/team/repo/v1/install.yaml"}, ""},
		{"https://example.com/install", cache.Want{Kind: cache.File, URL: "https://example.com/install"}, ""},
		{"https://example.com/team/repo/web?ref=v1", cache.Want{Kind: cache.FileOrGit, URL: "https://example.com/team/repo/web?ref=v1"}, "web"},
		{address: "../base"}, {address: "file:///srv/repo//web"}, {address: "github.com/team/repo//../up"}, {address: "ext::sh"},
	} {
		want, subpath, ok := cache.KustomizeResource(test.address)
		assert.Equal(t, test.want, want, test.address)
		assert.Equal(t, test.subpath, subpath, test.address)
		assert.Equal(t, test.want.Kind != "", ok, test.address)
	}
}

func FuzzKustomizeResource(f *testing.F) {
	f.Add("https://ada:secret@example.com/bases.git//web?ref=v1")
	f.Add("git@example.com:team/_git/repo/../web")
	f.Fuzz(func(t *testing.T, address string) {
		want, subpath, ok := cache.KustomizeResource(address)
		if ok {
			assert.False(t, strings.HasPrefix(subpath+"/", "../") || strings.HasPrefix(subpath, "/"), subpath)
			assert.Regexp(t, `^[a-z0-9-]+$`, want.Label())
		}
	})
}
