package pull_test

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2/content/oci"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

func ociURL(origin string) string { return strings.Replace(origin, "http://", "oci://", 1) }

func TestRegistry(t *testing.T) { testRegistry(t, testremote.Registry()) }

// testRegistry runs on the stand-in, and as an acceptance test on a real registry.
func testRegistry(t *testing.T, registry http.Handler) {
	var requests atomic.Int32
	origin := testremote.Serve(t, counted(&requests, registry))
	charts, digests := ociURL(origin)+"/charts", map[string]string{}
	for _, tag := range []string{"1.2.0", "1.10.0_build.1", "v2.0.0", "2.1.0-rc.1", "2.1.0-test.1"} {
		digests[tag] = testremote.Push(t, testremote.Remote(t, origin+"/charts/ledger"), tag, testremote.ChartLayer, testremote.Chart(t, "ledger", tag, nil))
	}
	pushWeb := func(text string) {
		testremote.Push(t, testremote.Remote(t, origin+"/web"), "latest", testremote.FluxLayer, testremote.Archive(t, map[string]string{"./app/a.yaml": text}))
	}
	pushWeb("first")

	t.Run("charts", func(t *testing.T) {
		u := newUser(t, "oci://registry.example.com="+origin)
		for want, tag := range map[cache.Want]string{
			ledger(charts, "1.2.0"): "1.2.0", ledger(charts, "1.x"): "1.10.0_build.1", ledger(charts, "1.10.0+build.1"): "1.10.0_build.1",
			ledger(charts, "2.0.0"): "v2.0.0", ledger("oci://registry.example.com/charts", ""): "v2.0.0",
			{Kind: cache.Chart, URL: charts + "/ledger", Ref: "v2.0.0"}:                         "v2.0.0",
			{Kind: cache.Chart, URL: charts + "/ledger", Ref: digests["1.2.0"]}:                 "1.2.0",
			{Kind: cache.Chart, URL: charts + "/ledger", Version: ">=0.0.0-0", TagFilter: "rc"}: "2.1.0-rc.1",
		} {
			assert.Equal(t, string(testremote.Chart(t, "ledger", tag, nil)), u.read(want, ""), want)
			assert.Equal(t, digests[tag], u.get(want).Digest, want)
			requests.Store(0)
			u.get(want)
			assert.Equal(t, want.Ref == "" && strings.Count(want.Version, ".") < 2 || want.TagFilter != "", requests.Load() > 0, want)
		}
		u.lacks(ledger(charts, "3.0.0"), "the newest is 2.1.0-test.1")
		u.lacks(ledger(charts+"/absent", "1.x"), "does not have it")
		u.lacks(cache.Want{Kind: cache.Chart, URL: ociURL(origin), Chart: "web", Ref: "latest"}, "no layer that is a chart")
		u.refuses(cache.Want{Kind: cache.Chart, URL: ociURL(origin) + "/web", Ref: "latest"}, "no Chart.yaml")
		testremote.Push(t, testremote.Remote(t, origin+"/packed"), "latest", testremote.FluxLayer, testremote.Chart(t, "ledger", "1.0.0", nil))
		assert.False(t, u.get(cache.Want{Kind: cache.Chart, URL: ociURL(origin) + "/packed", Ref: "latest"}).IsFolder)
		u.refuses(ledger(charts+"/../other", ""), "invalid repository")
	})
	t.Run("an index that points at the registry", func(t *testing.T) {
		folder := helmRepository(t, "1.2.0")
		editIndex(t, folder, `urls: .*\]`, `urls: ["`+charts+`/ledger:1.2.0"]`)
		require.NoError(t, os.Remove(filepath.Join(folder, "ledger-1.2.0.tgz")))
		assert.Equal(t, "1.2.0", newUser(t, "https://charts.example.com="+folder).get(ledger("https://charts.example.com", "")).Version)
	})
	t.Run("artifacts", func(t *testing.T) {
		u, want := newUser(t), cache.Want{Kind: cache.Artifact, URL: ociURL(origin) + "/web", MediaType: testremote.FluxLayer}
		assert.Equal(t, "first", u.read(want, "app/a.yaml"))
		pushWeb("second")
		assert.Equal(t, "second", u.read(want, "app/a.yaml"))
		want.MediaType = "text/plain"
		u.lacks(want, "no layer that is a text/plain")
	})
	t.Run("logins", func(t *testing.T) {
		// As large registries do, this one sends layers from another host.
		routes := http.NewServeMux()
		routes.Handle("/", registry)
		routes.Handle("/v2/charts/ledger/blobs/", redirectTo(stranger(t, registry)))
		for _, guarded := range []http.Handler{testremote.WithLogin(routes), withToken(routes)} {
			private := ociURL(testremote.Serve(t, guarded))
			login := func(host string) string {
				return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, strings.TrimPrefix(host, "oci://"), base64.StdEncoding.EncodeToString([]byte(testremote.User+":"+testremote.Password)))
			}
			for _, config := range []string{"docker/config.json", "registries.json"} {
				u := newUser(t)
				u.write(config, login(ociURL(origin)))
				u.refuses(ledger(private+"/charts", "1.2.0"), "helm registry login")
				u.write(config, login(private))
				assert.Equal(t, "1.2.0", u.get(ledger(private+"/charts", "1.2.0")).Version)
			}
			u := newUser(t)
			assert.Equal(t, "v2.0.0", u.get(ledger(withPassword(private)+"/charts", "")).Version)
			u.assertNoPasswordIsSaved()
		}
	})
	t.Run("a layer that is not what its digest says", func(t *testing.T) {
		spoiled := testremote.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			registry.ServeHTTP(answer, r)
			maps.Copy(w.Header(), answer.Header())
			if strings.Contains(r.URL.Path, "/blobs/") {
				answer.Body.Bytes()[4]++ // the time in gzip's header, which leaves the archive sound
			}
			_, _ = answer.Body.WriteTo(w)
		}))
		newUser(t).refuses(ledger(ociURL(spoiled)+"/charts", "1.2.0"), "mismatched digest")
	})
}

// withToken puts a registry behind a token service that asks for the login.
func withToken(registry http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			testremote.WithLogin(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"token": "granted"}`) })).ServeHTTP(w, r)
		case r.Header.Get("Authorization") == "Bearer granted":
			registry.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

// layoutUser has a mirror that is a folder, with one artifact in it.
func layoutUser(t *testing.T, archive []byte) (*user, cache.Want) {
	mirror := t.TempDir()
	layout, err := oci.New(filepath.Join(mirror, "team/web"))
	require.NoError(t, err)
	testremote.Push(t, layout, "1.0.0", testremote.FluxLayer, archive)
	return newUser(t, "oci://registry.example.com="+mirror), cache.Want{Kind: cache.Artifact, URL: "oci://registry.example.com/team/web", Version: "1.x"}
}

func TestAnArchiveStaysInItsFolder(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	files := map[string]string{"a/file": "text", ".gitignore": "*", "a/.Git/config": ""}
	link := func(name, target string) *tar.Header {
		return &tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
	}
	for header, problem := range map[*tar.Header]string{
		{Name: "a/../../escaped"}:               "no path inside its folder",
		{Name: outside}:                         "no path inside its folder",
		{Name: strings.Repeat("a/", 600) + "b"}: "no path inside its folder",
		{Name: "large", Size: 1<<30 + 1}:        "limit of 1024 MiB",
		{Name: "short", Size: 1000}:             "unexpected EOF",
		{Typeflag: tar.TypeLink, Name: "hard", Linkname: "../../.gitignore"}: "cannot unpack",
	} {
		u, want := layoutUser(t, testremote.Archive(t, files, header))
		u.refuses(want, problem)
		listing, err := os.ReadDir(filepath.Join(u.Folder, "v1/content"))
		require.NoError(t, err)
		assert.Empty(t, listing)
	}
	u, want := layoutUser(t, bytes.Repeat([]byte("junk"), 200))
	u.refuses(want, "no sound tar archive")

	u, want = layoutUser(t, testremote.Archive(t, files, link("inside", "a/file"), link("up", "here/.."), link("here", "."), link("absolute", filepath.Dir(outside)),
		link("through", filepath.Dir(outside)), &tar.Header{Name: "through/outside"}, &tar.Header{Typeflag: tar.TypeFifo, Name: "pipe"}))
	assert.Equal(t, "text", u.read(want, "inside"))
	for _, name := range []string{"up", "absolute", "pipe", ".gitignore", "a/.Git"} {
		_, err := os.Lstat(filepath.Join(u.get(want).Path, name))
		assert.ErrorIs(t, err, os.ErrNotExist, name)
	}
	assert.NoFileExists(t, outside)
}
