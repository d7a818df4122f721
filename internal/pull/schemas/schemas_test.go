package schemas_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/pull/schemas"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

const (
	folder       = ".morphcheck/crds"
	widgetSchema = `{"type": "object", "properties": {"size": {"type": "integer"}}}`
	widgetFile   = "catalog/example.com/widget_v1.json"
)

var widget = schemas.Kind{APIVersion: "example.com/v1", Kind: "Widget"}

func widgetCRD(version string, served bool) string {
	return fmt.Sprintf(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "widgets.example.com"},
		"spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
		"versions": [{"name": %q, "served": %t, "storage": true, "schema": {"openAPIV3Schema": %s}}]}}`, version, served, widgetSchema)
}

// pull asks the folder "catalog", or the CRDs in any other place, and returns each kind's error as text.
func pull(t *testing.T, from string, refresh bool, wanted ...schemas.Kind) []string {
	client, err := web.New(nil)
	require.NoError(t, err)
	origin := schemas.CRDs(t.Context(), client, from)
	if from == "catalog" {
		origin, err = schemas.Catalog(client, from)
		require.NoError(t, err)
	}
	outcomes, err := schemas.Pull(t.Context(), schemas.Target{Repository: ".", Folder: folder, Refresh: refresh}, wanted, []schemas.Source{origin})
	if err != nil {
		return []string{err.Error()}
	}
	var texts []string
	for _, outcome := range outcomes {
		texts = append(texts, strings.Replace(fmt.Sprint(outcome.Err), "<nil>", "saved", 1))
	}
	return texts
}

func lookUp(t *testing.T, kind schemas.Kind) error {
	catalog, err := load.New("")
	require.NoError(t, err)
	require.NoError(t, catalog.AddPulled(source.FS{}, folder))
	_, err = catalog.Registry().Lookup(kind.APIVersion, kind.Kind)
	return err
}

func TestOnlyTheKindsOwnSchemaIsSaved(t *testing.T) {
	for text, outcome := range map[string]string{
		widgetSchema:                   "saved",
		`{"type": ["object", "null"]}`: "saved",
		`{"$ref": "#/definitions/a", "definitions": {"a": ` + widgetSchema + `}}`:                                            "saved",
		`{"properties": {"kind": {"type": "string", "enum": ["Widget"]}}}`:                                                   "saved",
		`{"properties": {"kind": {"type": "string", "enum": ["Gadget"]}}}`:                                                   "another kind",
		`{"properties": {"apiVersion": {"type": "string", "enum": ["example.com/v2"]}}}`:                                     "another kind",
		`{"type": "object", "x-kubernetes-group-version-kind": [{"group": "other.com", "version": "v1", "kind": "Widget"}]}`: "another kind",
		`{"type": "object", "properties": {"spec": {"$ref": "_definitions.json#/spec"}}}`:                                    "no usable schema",
		`{"message": "Not Found"}`:           "no usable schema",
		`{"type": "file", "content": "e30"}`: "no usable schema",
		`{"type": "string"}`:                 "no usable schema",
		`{"type": {"a": 1}}`:                 "no usable schema",
		`{}`:                                 "no usable schema",
		`null`:                               "no usable schema",
		`<html>`:                             "no usable schema",
		widgetCRD("v1", true):                "no usable schema",
	} {
		testfiles.InRepository(t, map[string]string{widgetFile: text})
		assert.Contains(t, pull(t, "catalog", false, widget)[0], outcome, text)
		assert.Equal(t, outcome == "saved", lookUp(t, widget) == nil, text)
	}
}

func TestOneSpellingOwnsASchema(t *testing.T) {
	testfiles.InRepository(t, map[string]string{widgetFile: widgetSchema})
	odd, lower := schemas.Kind{APIVersion: "example.com/v1", Kind: "WidGet"}, schemas.Kind{APIVersion: "example.com/v1", Kind: "widget"}
	outcomes := pull(t, "catalog", false, odd, widget, lower)
	assert.Equal(t, "saved", outcomes[1])
	for _, refused := range []string{outcomes[0], outcomes[2], pull(t, "catalog", false, odd)[0]} {
		assert.Contains(t, refused, "saved for the kind Widget")
	}
	assert.Equal(t, []string{"saved"}, pull(t, "catalog", true, odd))
	assert.NoError(t, lookUp(t, odd))
}

func TestOpenShiftHasALayoutOfItsOwn(t *testing.T) {
	testfiles.InRepository(t, map[string]string{
		"catalog/openshift/v4.15-strict/route_route.openshift.io_v1.json": widgetSchema,
		"catalog/openshift/v4.14-strict/route_route.openshift.io_v1.json": "older",
		"catalog/openshift/v4.14-strict/build_build.openshift.io_v1.json": widgetSchema,
	})
	for _, kind := range []schemas.Kind{{APIVersion: "route.openshift.io/v1", Kind: "Route"}, {APIVersion: "build.openshift.io/v1", Kind: "Build"}} {
		assert.Equal(t, []string{"saved"}, pull(t, "catalog", false, kind))
		assert.NoError(t, lookUp(t, kind))
	}
}

func TestARefreshSavesACRDThatDropsTheVersion(t *testing.T) {
	for _, first := range []string{"catalog", "old.json"} {
		for _, newer := range []string{widgetCRD("v2", true), strings.Replace(widgetCRD("v1", false), `[{`, `[{"name": "v2", "served": true, "schema": {"openAPIV3Schema": {"type": "object"}}}, {`, 1)} {
			testfiles.InRepository(t, map[string]string{widgetFile: widgetSchema, "old.json": widgetCRD("v1", true), "new.json": newer})
			assert.Equal(t, []string{"its CRD in new.json does not serve v1"}, pull(t, "new.json", false, widget))
			assert.NoDirExists(t, folder)
			assert.Equal(t, []string{"saved"}, pull(t, first, false, widget))
			assert.Equal(t, []string{"its CRD in new.json does not serve v1"}, pull(t, "new.json", true, widget))
			assert.ErrorIs(t, lookUp(t, widget), kinds.ErrUnservedVersion)
		}
	}
}

func TestWhatACheckWouldNotUseIsNotSaved(t *testing.T) {
	testfiles.InRepository(t, map[string]string{widgetFile: widgetSchema, "crd.json": widgetCRD("v1", true),
		"broken.json": strings.Replace(widgetCRD("v1", true), `"integer"`, `"whole"`, 1)})
	assert.Equal(t, []string{"its CRD in broken.json is not usable"}, pull(t, "broken.json", false, widget))
	assert.Equal(t, []string{"saved"}, pull(t, "crd.json", false, widget))
	assert.Equal(t, []string{"saved"}, pull(t, "crd.json", true, widget))
	assert.Contains(t, pull(t, "catalog", true, widget)[0], "would still use the CRD")
	assert.NoFileExists(t, folder+"/example.com/widget_v1.json")

	require.NoError(t, os.Rename(folder+"/example.com/widget.json", folder+"/by-hand.json"))
	assert.Contains(t, pull(t, "crd.json", true, widget)[0], "by-hand.json")
}

func TestNoLinkLeadsAWriteOutOfTheRepository(t *testing.T) {
	for _, link := range []string{".morphcheck", folder, folder + "/example.com", folder + "/.lock"} {
		for _, target := range []string{t.TempDir(), ".git"} {
			testfiles.InRepository(t, map[string]string{widgetFile: widgetSchema})
			target, err := filepath.Abs(target)
			require.NoError(t, err)
			require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o700))
			require.NoError(t, os.Symlink(target, link))
			assert.Regexp(t, "^cannot (write|lock)", pull(t, "catalog", false, widget)[0], link)
			listing, err := os.ReadDir(target)
			require.NoError(t, err)
			assert.Empty(t, listing, link)
		}
	}
}

func TestRunsAtOnceLoseNothing(t *testing.T) {
	const runs = 12
	testfiles.InRepository(t, nil)
	for i := range runs {
		testfiles.Write(t, map[string]string{fmt.Sprintf("catalog/example.com/widget%d_v1.json", i): widgetSchema})
	}
	var group sync.WaitGroup
	for i := range runs {
		group.Go(func() {
			pull(t, "catalog", false, schemas.Kind{APIVersion: "example.com/v1", Kind: fmt.Sprint("Widget", i)})
		})
	}
	group.Wait()
	record, err := os.ReadFile(folder + "/sources.json")
	require.NoError(t, err)
	assert.Equal(t, runs, strings.Count(string(record), "sha256"))
	assert.NoFileExists(t, folder+"/.lock")
}

func TestCRDsOfAServer(t *testing.T) {
	home := testremote.NewUser(t)
	origin := testremote.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "List", "items": [%s]}`, widgetCRD("v1", true))
	}))
	kubeconfig := filepath.Join(home, "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)
	assert.Contains(t, pull(t, "cluster", false, widget)[0], "no kubeconfig names a current context")
	testfiles.Write(t, map[string]string{kubeconfig: "current-context: a\ncontexts: [{name: a, context: {cluster: a}}]\nclusters: [{name: a, cluster: {server: '" + origin + "'}}]\n"})
	for _, from := range []string{"cluster", origin + "/install.yaml?token=sesame"} {
		testfiles.InRepository(t, nil)
		assert.Equal(t, []string{"saved"}, pull(t, from, false, widget))
		require.NoError(t, lookUp(t, widget))
		record, err := os.ReadFile(folder + "/sources.json")
		require.NoError(t, err)
		assert.NotContains(t, string(record), "sesame")
	}
}
