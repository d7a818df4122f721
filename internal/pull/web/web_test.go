package web_test

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

func newClient(t testing.TB, mirrors ...string) *web.Client {
	client, err := web.New(mirrors)
	require.NoError(t, err)
	client.Retries.MaxWait = time.Millisecond
	return client
}

func TestMirrors(t *testing.T) {
	folder := t.TempDir()
	client := newClient(t, "https://a.test=https://proxy.test/a?key=1", "https://a.test/team/web=git@proxy.test:web", "oci://=http://proxy.test",
		"https://b.test/="+folder, "https://gone.test="+folder+"/gone")
	for address, location := range map[string]web.Location{
		"https://ada:secret@a.test/x.yaml": {URL: "https://proxy.test/a/x.yaml?key=1"},
		"https://a.test/team/web.git":      {URL: "git@proxy.test:web"},
		"https://a.test/team/website":      {URL: "https://proxy.test/a/team/website?key=1"},
		"https://a.test.example/x":         {URL: "https://a.test.example/x"},
		"https://a.test.git":               {URL: "https://a.test.git"},
		"oci://c.test/x?y":                 {URL: "http://proxy.test/c.test/x?y"},
		"https://b.test":                   {Path: folder},
		"https://b.test/x%2By.tgz?token=1": {Path: filepath.Join(folder, "x+y.tgz")},
	} {
		found, err := client.Locate(address)
		require.NoError(t, err, address)
		assert.Equal(t, location, found, address)
	}
	_, err := client.Get(t.Context(), "https://gone.test/x")
	require.ErrorContains(t, err, "cannot read the mirror")
	assert.NotErrorIs(t, err, fs.ErrNotExist)
	for _, flag := range []string{"https://a.test", "https://a.test=", "a=b"} {
		_, err := web.New([]string{flag})
		assert.ErrorContains(t, err, "FROM=TO", flag)
	}
}

func FuzzLocateStaysInItsMirror(f *testing.F) {
	f.Add("https://a.test/x/%2e%2e/../y")
	f.Add("https://ada@a.test//x?y")
	folder := f.TempDir()
	client := newClient(f, "https://a.test="+folder, "https://b.test=https://proxy.test")
	f.Fuzz(func(t *testing.T, address string) {
		location, err := client.Locate(address)
		if err == nil && location.Path != "" {
			assert.True(t, strings.HasPrefix(location.Path+string(filepath.Separator), folder+string(filepath.Separator)), location)
		} else if err == nil && location.URL != address {
			assert.Regexp(t, `^https://proxy\.test([/?]|$)`, location.URL)
		}
	})
}

func TestGetTrustsTheAuthorityOfAHelmRepository(t *testing.T) {
	home, plain := testremote.NewUser(t), testremote.Serve(t, http.NotFoundHandler())
	routes := http.NewServeMux()
	routes.HandleFunc("/file", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "text") })
	routes.HandleFunc("/busy", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	routes.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(web.MaxSize+1))
	})
	routes.Handle("/plain", http.RedirectHandler(plain, http.StatusFound))
	routes.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	server := httptest.NewTLSServer(routes)
	defer server.Close()
	_, err := newClient(t).Get(t.Context(), server.URL+"/file")
	require.ErrorContains(t, err, "certificate")

	authority, repositories := filepath.Join(home, "ca.pem"), filepath.Join(home, "repositories.yaml")
	testfiles.Write(t, map[string]string{authority: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		repositories: fmt.Sprintf("repositories: [{name: a, url: %q, caFile: %q}]", server.URL, authority)})
	client := newClient(t)
	text, err := client.Get(t.Context(), server.URL+"/file")
	require.NoError(t, err)
	assert.Equal(t, "text", string(text))
	for path, problem := range map[string]string{"/busy": "502", "/large": "256 MiB", "/plain": "no TLS", "/loop": "more than 10 times", "/absent": "does not exist"} {
		_, err := client.Get(t.Context(), server.URL+path+"?token=secret")
		require.ErrorContains(t, err, problem)
		assert.NotContains(t, err.Error(), "secret")
	}
	_, err = client.HelmRepository("b")
	require.ErrorContains(t, err, "helm repo add")

	testfiles.Write(t, map[string]string{repositories: "repositories: secret"})
	_, err = newClient(t).Get(t.Context(), server.URL+"/file")
	assert.EqualError(t, err, repositories+" is no list of Helm repositories")
}

func TestRedact(t *testing.T) {
	err := web.Redact(errors.Join(fs.ErrNotExist, errors.New(`no login for 'https://secret@a.test/x' or "https://b.test/?sig=secret"`)))
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, `no login for 'https://a.test/x' or "https://b.test/"`)
}
