// Package testremote publishes charts, git repositories and OCI artifacts on
// loopback servers, for tests of pulling.
package testremote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

// The one login that [WithLogin] takes.
const (
	User     = "ada"
	Password = "sesame"
)

// NewUser gives a test a home of its own, with no cache, settings or logins.
func NewUser(t *testing.T) (home string) {
	home = t.TempDir()
	for name, path := range map[string]string{
		"HOME": "", "XDG_CACHE_HOME": "cache", "LocalAppData": "cache", "GIT_CONFIG_GLOBAL": "gitconfig", "DOCKER_CONFIG": "docker",
		"HELM_REPOSITORY_CONFIG": "repositories.yaml", "HELM_REGISTRY_CONFIG": "registries.json",
	} {
		t.Setenv(name, filepath.Join(home, path))
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return home
}

// Serve runs a handler until the test ends, and returns its URL.
func Serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// WithLogin puts a handler behind basic authentication.
func WithLogin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != User || password != Password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Archive returns a compressed tar archive of files, and then of further entries that have no content.
func Archive(t testing.TB, files map[string]string, more ...*tar.Header) []byte {
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		require.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := archive.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	for _, header := range more {
		require.NoError(t, archive.WriteHeader(header))
	}
	_ = archive.Close() // this fails for an entry that claims a size, which a test may want
	require.NoError(t, zipped.Close())
	return data.Bytes()
}

// Chart returns the archive of a chart with these files beside its Chart.yaml.
func Chart(t testing.TB, name, version string, files map[string]string) []byte {
	all := map[string]string{name + "/Chart.yaml": fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version)}
	for path, text := range files {
		all[name+"/"+path] = text
	}
	return Archive(t, all)
}

// Publish adds a chart's archive to the Helm repository in a folder, which holds only charts of that name.
func Publish(t *testing.T, folder, name, version string, archive []byte) {
	index, err := os.ReadFile(filepath.Join(folder, "index.yaml"))
	if err != nil {
		index = fmt.Appendf(nil, "apiVersion: v1\nentries:\n  %s:\n", name)
	}
	file := name + "-" + version + ".tgz"
	index = fmt.Appendf(index, "  - {name: %s, version: %s, digest: %x, urls: [%s]}\n", name, version, sha256.Sum256(archive), file)
	testfiles.Write(t, map[string]string{filepath.Join(folder, file): string(archive), filepath.Join(folder, "index.yaml"): string(index)})
}

// Git runs git in a folder, and returns what it prints.
func Git(t *testing.T, folder string, args ...string) string {
	git := exec.Command(gitProgram(t), append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	git.Dir = folder
	output, err := git.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// Commit commits files to the repository in a folder, which it makes if need be, and returns the commit.
func Commit(t *testing.T, folder string, files map[string]string) string {
	for name, text := range files {
		testfiles.Write(t, map[string]string{filepath.Join(folder, name): text})
	}
	Git(t, folder, "init", "--initial-branch=main")
	Git(t, folder, "add", "--ignore-removal", "--force", ".")
	Git(t, folder, "commit", "--message=test")
	return Git(t, folder, "rev-parse", "HEAD")
}

// GitServer is git's own HTTP server, for the repositories in a folder.
func GitServer(t *testing.T, folder string) http.Handler {
	return &cgi.Handler{Path: gitProgram(t), Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + folder, "GIT_HTTP_EXPORT_ALL=1"}}
}

func gitProgram(t *testing.T) string {
	program, err := exec.LookPath("git")
	if err != nil {
		t.Skip("git is not installed")
	}
	return program
}
