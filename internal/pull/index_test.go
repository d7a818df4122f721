package pull_test

import (
	"archive/tar"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

func ledger(repository, version string) cache.Want {
	return cache.Want{Kind: cache.Chart, URL: repository, Chart: "ledger", Version: version}
}

// helmRepository returns a folder with an index of these versions of the chart ledger.
func helmRepository(t *testing.T, versions ...string) string {
	folder := t.TempDir()
	for _, version := range versions {
		testremote.Publish(t, folder, "ledger", version, testremote.Chart(t, "ledger", version, nil))
	}
	return folder
}

func editIndex(t *testing.T, folder, pattern, replacement string) {
	name := filepath.Join(folder, "index.yaml")
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name, regexp.MustCompile(pattern).ReplaceAll(text, []byte(replacement)), 0o600))
}

func TestAnIndexGivesTheHighestVersionThatFits(t *testing.T) {
	folder := helmRepository(t, "1.2.0", "1.10.0", "1.9.0", "1.11.0-rc.1", "v2.0.0", "nightly")
	origin := testremote.Serve(t, busyAtFirst(http.StripPrefix("/stable", http.FileServer(http.Dir(folder))))) + "/stable"
	u := newUser(t, "https://charts.example.com="+folder, "https://proxied.example.com/="+origin)
	for _, repository := range []string{origin, origin + "/", "https://charts.example.com", "https://proxied.example.com"} {
		for wanted, version := range map[string]string{"1.x": "1.10.0", "": "v2.0.0", "2.0.0": "v2.0.0", "1.9.0": "1.9.0", "~1.11.0-0": "1.11.0-rc.1", "nightly": "nightly"} {
			assert.Equal(t, version, u.get(ledger(repository, wanted)).Version, wanted)
		}
		assert.Equal(t, string(testremote.Chart(t, "ledger", "1.2.0", nil)), u.read(ledger(repository, "1.2"), ""))
		u.lacks(ledger(repository, "3.0.0"), "the newest is v2.0.0")
		u.lacks(ledger(repository, "latest"), "nor a range")
		u.lacks(cache.Want{Kind: cache.Chart, URL: repository, Chart: "legder"}, `did you mean "ledger"?`)
		u.refuses(ledger(repository+"/absent", ""), "index.yaml")
	}
	u.refuses(ledger("s3://bucket", ""), "no http or https address")
}

func TestOnlyARangeIsResolvedAgain(t *testing.T) {
	var requests atomic.Int32
	folder := helmRepository(t, "1.0.0")
	u, origin := newUser(t), testremote.Serve(t, counted(&requests, http.FileServer(http.Dir(folder))))
	for _, step := range []struct {
		version  string
		requests int32
		changed  bool
	}{{"1.0.0", 2, true}, {"1.0.0", 0, false}, {"1.x", 1, true}, {"1.x", 1, false}} {
		assert.Equal(t, step.changed, u.pull(ledger(origin, step.version)).Changed, step)
		assert.Equal(t, step.requests, requests.Swap(0), step)
	}
	testremote.Publish(t, folder, "ledger", "1.1.0", testremote.Chart(t, "ledger", "1.1.0", nil))
	assert.Equal(t, "1.1.0", u.get(ledger(origin, "1.x")).Version)
}

func TestABadChartIsNotKept(t *testing.T) {
	for problem, spoil := range map[string]func(folder string){
		"but the index says":       func(folder string) { editIndex(t, folder, `digest: \w+`, "digest: "+strings.Repeat("ab", 32)) },
		"no http or https address": func(folder string) { editIndex(t, folder, `urls: \[`, "urls: [file://"+filepath.ToSlash(folder)+"/") },
		"leads out of its mirror":  func(folder string) { editIndex(t, folder, `urls: \[`, "urls: [https://charts.example.com/%2e%2e/") },
		"is no index":              func(folder string) { editIndex(t, folder, `(?s).+`, "<html>") },
		"parent directory": func(folder string) {
			testremote.Publish(t, folder, "ledger", "2.0.0", testremote.Archive(t, map[string]string{"ledger/Chart.yaml": ""}, &tar.Header{Name: "ledger/../../x"}))
		},
		"no Chart.yaml": func(folder string) {
			testremote.Publish(t, folder, "ledger", "2.0.0", testremote.Archive(t, map[string]string{"ledger/README": ""}))
		},
	} {
		folder := helmRepository(t, "1.0.0")
		spoil(folder)
		u := newUser(t, "https://charts.example.com="+folder)
		u.refuses(ledger("https://charts.example.com", ""), problem)
		assert.NoDirExists(t, filepath.Join(u.Folder, "v1"))
	}
}

func TestAHelmLoginStaysWithItsHost(t *testing.T) {
	const login = "repositories: [{name: private, url: %q, username: " + testremote.User + ", password: " + testremote.Password + ", pass_credentials_all: true}]"
	folder := helmRepository(t, "1.0.0", "2.0.0", "3.0.0")
	files := http.FileServer(http.Dir(folder))
	other, routes := stranger(t, files), http.NewServeMux()
	routes.Handle("/charts/", http.StripPrefix("/charts", files))
	routes.Handle("/ledger-1.0.0.tgz", files)
	routes.Handle("/ledger-2.0.0.tgz", redirectTo(other))
	origin := testremote.Serve(t, testremote.WithLogin(routes))
	editIndex(t, folder, `\[(ledger-[12])`, "["+origin+"/$1")
	editIndex(t, folder, `\[(ledger-3)`, "["+other+"/$1")

	newUser(t).refuses(ledger(origin+"/charts", ""), "401")
	for _, repository := range []string{origin + "/charts", "@private", "alias:private", "https://charts.example.com", withPassword(origin) + "/charts"} {
		u := newUser(t, "https://charts.example.com="+origin+"/charts")
		if !strings.Contains(repository, testremote.Password) {
			u.write("repositories.yaml", fmt.Sprintf(login, origin+"/charts/"))
		}
		for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
			assert.Equal(t, version, u.get(ledger(repository, version)).Version)
		}
		u.assertNoPasswordIsSaved()
		u.refuses(ledger("@absent", ""), "helm repo add")
	}
}
