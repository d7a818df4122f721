package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

const widgetSchema = `{"type": "object", "properties": {"size": {"type": "integer"}}}`

// serve answers from pages, which the test may change between runs. The page "fail" is an error.
func serve(t *testing.T, pages map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch page, found := pages[r.URL.Path]; {
		case !found:
			http.NotFound(w, r)
		case page == "fail":
			w.WriteHeader(http.StatusBadGateway)
		default:
			fmt.Fprint(w, page)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestPullFromACatalog(t *testing.T) {
	like := func(apiVersion, kind string) string {
		return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: a}\n---\n"
	}
	inFolder(t, map[string]string{"apps/widget.yaml": widget + "size: big\n",
		"more/odd.yaml": like("example.com/v1", "Absent") + like("example.com/v1", "Page") + like("example.com/v1", "../../x")})
	pages := map[string]string{"/example.com/widget_v1.json": widgetSchema, "/example.com/page_v1.json": "<html>"}
	catalog := strings.Replace(serve(t, pages), "//", "//user:sesame@", 1) + "/?token=sesame"
	assert.Contains(t, run("", "apps").stdout, "get them with: morphcheck pull apps\n  1  example.com/v1/Widget\n")

	t.Chdir("apps")
	out := run("", "pull-crds", "--catalog", catalog, "..")
	assert.Equal(t, exitInvalid, out.code)
	assert.Equal(t, `not found example.com/v1/../../x: no CRD can have this name
not found example.com/v1/Absent: the catalog does not have it
not found example.com/v1/Page: what the catalog has for it is no usable schema
saved     example.com/v1/Widget
1 saved in ../.morphcheck/crds, 3 not found
`, filepath.ToSlash(out.stdout))
	record, err := os.ReadFile("../.morphcheck/crds/sources.json")
	require.NoError(t, err)
	assert.Regexp(t, `"from": "http://127.0.0.1:\d+/example.com/widget_v1.json"`, string(record))
	assert.Contains(t, run("", ".").stdout, "error[type]: size")

	pages["/example.com/widget_v1.json"] = "fail"
	assert.Equal(t, outcome{0, "every kind has a schema\n", ""}, run("", "pull-crds", "--catalog", catalog, "."))
	out = run("", "pull-crds", "--refresh", "--catalog", catalog, ".")
	assert.Equal(t, exitCannotRun, out.code)
	assert.Contains(t, out.stderr, "502")
	assert.NotContains(t, out.stderr, "sesame")
	assert.Contains(t, run("", ".").stdout, "error[type]: size", "a failure leaves what was there")

	pages["/example.com/widget_v1.json"] = strings.Replace(widgetSchema, "integer", "string", 1)
	assert.Equal(t, exitOK, run("", "pull-crds", "--refresh", "--catalog", catalog, ".").code)
	assert.Equal(t, exitOK, run("", ".").code)
}

func TestPullFromCRDs(t *testing.T) {
	const crd = `"metadata": {"name": "widgets.example.com", "uid": "1"}, "spec": {"group": "example.com", "scope": "Namespaced",
		"names": {"kind": "Widget", "plural": "widgets"}, "versions": [{"name": "v1", "served": true, "schema": {"openAPIV3Schema": ` + widgetSchema + `}}]}`
	const whole = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", ` + crd + `}`
	server := serve(t, map[string]string{"/install.yaml": goodMap + "---\n" + whole,
		"/apis/apiextensions.k8s.io/v1/customresourcedefinitions": `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinitionList", "items": [{` + crd + `}]}`})
	outside := t.TempDir()
	testfiles.Write(t, map[string]string{filepath.Join(outside, "crd.json"): whole, filepath.Join(outside, "kubeconfig"): "current-context: a\n" +
		"contexts: [{name: a, context: {cluster: a}}]\nclusters: [{name: a, cluster: {server: '" + server + "'}}]\n"})
	t.Setenv("KUBECONFIG", filepath.Join(outside, "kubeconfig"))
	for _, from := range []string{outside, server + "/install.yaml", "cluster"} {
		inFolder(t, map[string]string{"a.yaml": widget + "size: big\n"})
		out := run("", "pull-crds", "--from", from, ".")
		assert.Equal(t, exitOK, out.code, out)
		assert.Contains(t, run("", ".").stdout, "error[type]: size", from)
	}
	inFolder(t, map[string]string{"a.yaml": strings.Replace(widget, "/v1", "/v2", 1)})
	assert.Equal(t, exitInvalid, run("", "pull-crds", "--from", outside, ".").code)
	assert.Equal(t, exitCannotRun, run("", "pull-crds", "--from", server+"/absent", ".").code)
	assert.NoDirExists(t, ".morphcheck")
}
