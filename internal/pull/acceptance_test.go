//go:build acceptance

package pull_test

import (
	"bufio"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

// program returns the path of a program from conda-forge.
func program(t *testing.T, pkg, name string) string {
	path, err := exec.Command("../../scripts/with-tool", pkg, "--", "sh", "-c", "command -v "+name).Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(path))
}

// realRegistry starts the registry of go-containerregistry, and returns a proxy for it.
func realRegistry(t *testing.T) http.Handler {
	server := exec.CommandContext(t.Context(), program(t, "crane=0.21.6", "crane"), "registry", "serve", "--address", "127.0.0.1:0")
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's end kills it
	lines := bufio.NewScanner(log)
	require.True(t, lines.Scan())
	port := regexp.MustCompile(`port (\d+)`).FindStringSubmatch(lines.Text())
	require.NotNil(t, port, lines.Text())
	go func() {
		for lines.Scan() { // a full pipe would stop the server
		}
	}()
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port[1]})
}

func TestRealRegistry(t *testing.T) { testRegistry(t, realRegistry(t)) }

func TestWhatHelmItselfPublishesAndStores(t *testing.T) {
	helm, folder := program(t, "kubernetes-helm", "helm"), t.TempDir()
	registry := ociURL(testremote.Serve(t, testremote.WithLogin(realRegistry(t))))
	index := testremote.Serve(t, testremote.WithLogin(http.FileServer(http.Dir(folder))))
	u, login := newUser(t), []string{"--username", testremote.User, "--password", testremote.Password}
	for _, args := range [][]string{
		{"create", "ledger"},
		{"package", "--version", "1.0.0+build.1", "ledger"},
		{"repo", "index", "."},
		append([]string{"repo", "add", "private", index}, login...),
		append([]string{"registry", "login", "--plain-http", strings.TrimPrefix(registry, "oci://")}, login...),
		{"push", "--plain-http", "ledger-1.0.0+build.1.tgz", registry + "/charts"},
	} {
		command := exec.Command(helm, args...)
		command.Dir = folder
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	archive, err := os.ReadFile(filepath.Join(folder, "ledger-1.0.0+build.1.tgz"))
	require.NoError(t, err)
	for _, repository := range []string{index, registry + "/charts"} {
		assert.Equal(t, string(archive), u.read(ledger(repository, "1.x"), ""))
	}
}
