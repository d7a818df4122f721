package pull_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/pull"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

// user pulls into a cache of its own.
type user struct {
	pull.Options
	t    *testing.T
	home string
}

func newUser(t *testing.T, mirrors ...string) *user {
	client, err := web.New(mirrors)
	require.NoError(t, err)
	client.Retries.MaxWait = time.Millisecond
	return &user{Options: pull.Options{Folder: t.TempDir(), Client: client}, t: t, home: testremote.NewUser(t)}
}

func (u *user) write(name, text string) {
	testfiles.Write(u.t, map[string]string{filepath.Join(u.home, name): text})
}

func (u *user) pull(want cache.Want) pull.Outcome {
	outcomes, err := pull.All(u.t.Context(), u.Options, func(lookups *cache.Cache) error {
		_, _ = lookups.Lookup(want)
		return nil
	})
	require.NoError(u.t, err)
	require.Len(u.t, outcomes, 1)
	return outcomes[0]
}

// get pulls a thing, and returns it as a check finds it.
func (u *user) get(want cache.Want) cache.Entry {
	u.t.Helper()
	require.NoError(u.t, u.pull(want).Err, want)
	entry, err := cache.Open(source.FS{}, u.Folder).Lookup(want)
	require.NoError(u.t, err, want)
	return entry
}

func (u *user) read(want cache.Want, name string) string {
	u.t.Helper()
	text, err := os.ReadFile(filepath.Join(u.get(want).Path, name))
	require.NoError(u.t, err, want)
	return string(text)
}

// lacks asserts that a source could be read, but does not have a thing.
func (u *user) lacks(want cache.Want, message string) {
	u.t.Helper()
	assert.ErrorIs(u.t, u.fails(want, message), fs.ErrNotExist, want)
}

// refuses asserts that a thing could not be read.
func (u *user) refuses(want cache.Want, message string) {
	u.t.Helper()
	assert.NotErrorIs(u.t, u.fails(want, message), fs.ErrNotExist, want)
}

func (u *user) fails(want cache.Want, message string) error {
	u.t.Helper()
	err := u.pull(want).Err
	assert.ErrorContains(u.t, err, message, want)
	assert.NotContains(u.t, fmt.Sprint(err), testremote.Password)
	_, lookupErr := cache.Open(source.FS{}, u.Folder).Lookup(want)
	assert.ErrorIs(u.t, lookupErr, cache.ErrNotPulled, want)
	return err
}

func (u *user) assertNoPasswordIsSaved() {
	require.NoError(u.t, filepath.WalkDir(u.Folder, func(name string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(name)
		assert.NotContains(u.t, name+string(text), testremote.Password)
		return err
	}))
}

func withPassword(address string) string {
	return strings.Replace(address, "://", "://"+testremote.User+":"+testremote.Password+"@", 1)
}

// counted counts the requests that reach a handler.
func counted(requests *atomic.Int32, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		next.ServeHTTP(w, r)
	})
}

// stranger is another host, which must get no credentials.
func stranger(t *testing.T, next http.Handler) string {
	return testremote.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization")+r.Header.Get("Private-Token")+r.Referer(), r.URL)
		next.ServeHTTP(w, r)
	}))
}

func redirectTo(origin string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, origin+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	})
}

// busyAtFirst answers 429 and then 503 before it serves.
func busyAtFirst(next http.Handler) http.Handler {
	var requests atomic.Int32
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if n := requests.Add(1); n <= 2 {
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable}[n-1])
			return
		}
		next.ServeHTTP(w, r)
	})
}

func file(address string) cache.Want { return cache.Want{Kind: cache.File, URL: address} }

// followChain looks up a file, then the file that it names, and so on.
func followChain(origin string) func(*cache.Cache) error {
	return func(lookups *cache.Cache) error {
		for name := "first"; name != ""; {
			entry, err := lookups.Lookup(file(origin + "/" + name))
			if err != nil {
				break
			}
			text, _ := os.ReadFile(entry.Path)
			name = string(text)
		}
		return nil
	}
}

func TestAllGoesOnUntilNothingNewIsNamed(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	testfiles.Write(t, map[string]string{"first": "second", "second": "third", "third": ""})
	origin, u := testremote.Serve(t, http.FileServer(http.Dir(folder))), newUser(t)
	var progress string
	u.Progress = func(done, total int) { progress = fmt.Sprint(done, " of ", total) }
	outcomes, err := pull.All(t.Context(), u.Options, followChain(origin))
	require.NoError(t, err)
	assert.Len(t, outcomes, 3)
	assert.Equal(t, "3 of 3", progress)

	// What only the stale copy names is no failure.
	testfiles.Write(t, map[string]string{"first": ""})
	require.NoError(t, os.Remove("second"))
	outcomes, err = pull.All(t.Context(), u.Options, followChain(origin))
	require.NoError(t, err)
	require.Len(t, outcomes, 1)
	assert.True(t, outcomes[0].Changed)

	endless := testremote.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path[1:]+"x") }))
	_, err = pull.All(t.Context(), u.Options, followChain(endless))
	require.ErrorContains(t, err, "levels deep")
	_, err = pull.All(t.Context(), u.Options, func(*cache.Cache) error { return errors.ErrUnsupported })
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestFiles(t *testing.T) {
	var requests atomic.Int32
	origin := testremote.Serve(t, counted(&requests, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/absent.yaml" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, "kind: Answer", requests.Load())
	})))
	u := newUser(t)
	pinned, moving := file(withPassword(origin)+"/v1.2.3/install.yaml?token="+testremote.Password), file(origin+"/main/install.json")
	assert.Equal(t, []string{"kind: Answer1", "kind: Answer1", "kind: Answer2", "kind: Answer3"},
		[]string{u.read(pinned, ""), u.read(pinned, ""), u.read(moving, ""), u.read(moving, "")})
	u.Refresh = true
	assert.Equal(t, "kind: Answer4", u.read(pinned, ""))
	assert.False(t, u.get(cache.Want{Kind: cache.FileOrGit, URL: origin + "/latest/install"}).IsFolder)
	u.assertNoPasswordIsSaved()

	u.lacks(file(withPassword(origin)+"/absent.yaml"), "absent.yaml")
	u.write("local.yaml", "kind: Secret")
	for _, local := range []string{"file://" + u.home + "/local.yaml", u.home + "/local.yaml"} {
		u.refuses(file(local), "no http or https address")
	}
}

func TestAnInterruptedPullLeavesNothingHalfDone(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	origin := testremote.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "half")
		w.(http.Flusher).Flush()
		interrupt()
		<-r.Context().Done()
	}))
	u := newUser(t)
	_, err := pull.All(ctx, u.Options, followChain(origin))
	require.ErrorIs(t, err, context.Canceled)
	_, err = cache.Open(source.FS{}, u.Folder).Lookup(file(origin + "/first"))
	assert.ErrorIs(t, err, cache.ErrNotPulled)
}

func TestPullsAtOnceShareACache(t *testing.T) {
	u, origin := newUser(t), testremote.Serve(t, testremote.Registry())
	testremote.Push(t, testremote.Remote(t, origin+"/web"), "latest", testremote.FluxLayer, testremote.Archive(t, map[string]string{"a/b": "text"}))
	abandoned := filepath.Join(u.Folder, "v1/content/.killed.tmp")
	require.NoError(t, os.MkdirAll(abandoned, 0o700))
	require.NoError(t, os.Chtimes(abandoned, time.Time{}, time.Now().AddDate(0, 0, -2)))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			assert.Equal(t, "text", u.read(cache.Want{Kind: cache.Artifact, URL: ociURL(origin) + "/web"}, "a/b"))
		})
	}
	group.Wait()
	listing, err := os.ReadDir(filepath.Join(u.Folder, "v1/content"))
	require.NoError(t, err)
	assert.Len(t, listing, 1)
}

func TestADamagedCacheIsMendedAndLeadsNoWriteElsewhere(t *testing.T) {
	origin := testremote.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "text") }))
	u, want, outside := newUser(t), file(origin+"/v1.0.0/a.yaml"), t.TempDir()
	content := u.get(want).Path
	require.NoError(t, errors.Join(os.Remove(content), os.Symlink(outside, content)))
	assert.Equal(t, "text", u.read(want, ""))

	require.NoError(t, errors.Join(os.RemoveAll(filepath.Dir(content)), os.Symlink(outside, filepath.Dir(content))))
	u.refuses(want, "cannot write the cache")
	listing, err := os.ReadDir(outside)
	require.NoError(t, err)
	assert.Empty(t, listing)
}
