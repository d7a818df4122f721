package lsp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cli"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testlsp"
)

type (
	files       = map[string]string
	object      = testlsp.Object
	diagnostics = []testlsp.Diagnostic
)

const (
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	widget    = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n"
	widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size: {type: integer, description: How big it is., x-kubernetes-validations: [{rule: self < 10}]}
`
)

var shopChart = files{
	"shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n", "shop/values.yaml": "# Whether it may change.\nlocked: false\n",
	"shop/templates/a.yaml": configMap + "immutable: {{ .Values.locked }}\n",
}

type session struct {
	*testlsp.Client
	t *testing.T
}

// pipe has a buffer, as an editor's has, so that both ends may write at once.
func pipe(t *testing.T) (io.Reader, io.WriteCloser) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = writer.Close(), reader.Close() }) // a client closes its end itself
	return reader, writer
}

func start(t *testing.T, project files, encodings ...string) session {
	testfiles.InRepository(t, project)
	serverIn, clientOut := pipe(t)
	clientIn, serverOut := pipe(t)
	code := make(chan int, 1)
	go func() { code <- cli.Run([]string{"lsp"}, serverIn, serverOut, os.Stderr) }()
	client, err := testlsp.Start(clientIn, clientOut, object{"general": object{"positionEncodings": encodings},
		"workspace": object{"didChangeWatchedFiles": object{"dynamicRegistration": true}}})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, client.Stop())
		assert.Zero(t, <-code)
	})
	return session{client, t}
}

func (s session) edit(file, text string) diagnostics {
	s.t.Helper()
	found, err := s.Edit(file, text)
	require.NoError(s.t, err)
	return found
}

func codesOf(found diagnostics) (codes []string) {
	for _, d := range found {
		codes = append(codes, d.Code)
	}
	return codes
}

func (s session) await(file string, codes ...string) {
	s.t.Helper()
	_, err := s.Await(file, func(found diagnostics) bool { return slices.Equal(codesOf(found), codes) })
	require.NoError(s.t, err)
}

func (s session) ask(method, file string, params object, result any) {
	s.t.Helper()
	params["textDocument"] = object{"uri": testlsp.URI(file)}
	require.NoError(s.t, s.Call("textDocument/"+method, params, result))
}

func onLine(line, from, to int) testlsp.Range {
	return testlsp.Range{Start: testlsp.Position{Line: line, Character: from}, End: testlsp.Position{Line: line, Character: to}}
}

func TestRangesAreInTheClientsEncoding(t *testing.T) {
	for encoding, from := range map[string]int{"utf-8": 21, "utf-16": 18, "utf-32": 17, "ebcdic": 18} {
		t.Run(encoding, func(t *testing.T) {
			s := start(t, nil, encoding)
			found := s.edit("new folder/é.yaml", configMap+"data: {a: 🛒é, b: 10}\r\n")
			require.Len(t, found, 1)
			assert.Equal(t, onLine(3, from, from+2), found[0].Range)

			require.NoError(t, s.Notify("textDocument/didChange", object{"textDocument": object{"uri": testlsp.URI("new folder/é.yaml"), "version": 2},
				"contentChanges": []object{{"range": found[0].Range, "text": "x"}, {"range": onLine(9, 0, 0), "text": "dta: 1"}}}))
			s.await("new folder/é.yaml", "unknown-field")
		})
	}
}

func TestAnEditUpdatesTheFilesThatItAffects(t *testing.T) {
	t.Run("a base", func(t *testing.T) {
		patch := widget + "size: 5\n"
		s := start(t, files{"crd.yaml": widgetCRD, "base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": widget,
			"live/kustomization.yaml": "resources: [../base]\npatches: [{path: p.yaml}]\n", "live/p.yaml": patch})
		assert.Empty(t, s.edit("live/p.yaml", patch))
		assert.Equal(t, []string{"cel"}, codesOf(s.edit("live/p.yaml", widget+"size: 50\n")))
		assert.Empty(t, s.edit("base/a.yaml", widget))
		s.edit("base/a.yaml", strings.Replace(widget, "name: a", "name: b", 1))
		s.await("live/p.yaml", "kustomize")
		s.edit("base/a.yaml", widget)
		s.await("live/p.yaml", "cel")
	})
	t.Run("a CRD", func(t *testing.T) {
		s := start(t, files{"crds/a.yaml": widgetCRD, "apps/open.yaml": widget, "apps/closed.yaml": widget + "size: 5\n"})
		assert.Empty(t, s.edit("apps/open.yaml", widget+"size: 5\n"))
		assert.Empty(t, s.edit("crds/a.yaml", strings.Replace(widgetCRD, "< 10", "< 3", 1)))
		s.await("apps/open.yaml", "cel")
		s.await("apps/closed.yaml", "cel")
		require.NoError(t, s.Notify("textDocument/didClose", object{"textDocument": object{"uri": testlsp.URI("crds/a.yaml")}}))
		s.await("apps/open.yaml")
		s.await("apps/closed.yaml")
	})
	t.Run("values", func(t *testing.T) {
		s := start(t, shopChart)
		assert.Equal(t, []string{"type"}, codesOf(s.edit("shop/values.yaml", "locked: sure\n")))
		assert.Empty(t, s.edit("shop/values.yaml", "locked: true\n"))
	})
	t.Run("a local", func(t *testing.T) {
		s := start(t, files{"main.tf": "resource \"kubectl_manifest\" \"a\" {\n  yaml_body = yamlencode(local.a)\n}\n"})
		assert.Equal(t, []string{"unknown-field"}, codesOf(s.edit("locals.tf", `locals { a = { apiVersion = "v1", kind = "Namespace", metadata = { name = "a" }, spc = {} } }`)))
	})
	t.Run("the config file", func(t *testing.T) {
		s := start(t, files{"apps/a.yaml": widget})
		assert.Equal(t, []string{"missing-schema"}, codesOf(s.edit("apps/a.yaml", widget)))
		testfiles.Write(t, files{".morphcheck.yaml": "allow-missing-schemas: true\n"})
		require.NoError(t, s.Notify("workspace/didChangeWatchedFiles", object{}))
		s.await("apps/a.yaml")
		testfiles.Write(t, files{".morphcheck.yaml": "nonsense: true\n"})
		assert.Contains(t, s.edit("apps/a.yaml", widget)[0].Message, "the check could not run")
	})
}

func TestQuickFixes(t *testing.T) {
	s := start(t, nil)
	actions := func(line int, only ...string) (described []string) {
		var offered []struct {
			IsPreferred bool
			Edit        struct {
				Changes map[string][]struct{ NewText string }
			}
		}
		s.ask("codeAction", "a.yaml", object{"range": onLine(line, 0, 0), "context": object{"only": only}}, &offered)
		for _, action := range offered {
			text := map[bool]string{true: "preferred "}[action.IsPreferred]
			for _, edit := range action.Edit.Changes[testlsp.URI("a.yaml")] {
				text += edit.NewText
			}
			described = append(described, text)
		}
		return described
	}
	// No diagnostics are awaited: the actions must fit the newest text all the same.
	require.NoError(t, s.Send("a.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  hostIPD: true\n  hostname: 1\n  restartPolicy: Nevr\n"+
		"  containers: [{name: a, imge: a}]\n"))
	assert.Equal(t, []string{"hostIPC", "hostPID"}, actions(4))
	assert.Equal(t, []string{`preferred ""`}, actions(5))
	assert.Equal(t, []string{"Never"}, actions(6))
	assert.Equal(t, []string{`""image`}, actions(6, "source"))
	assert.Empty(t, actions(0))
}

func TestCompletionAndHover(t *testing.T) {
	project := files{"crds/a.yaml": widgetCRD, "shop/ci/a-values.yaml": "", "apps/release.yaml": "",
		"shop/charts/db/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n", "shop/charts/db/values.yaml": "",
		"shop/charts/db/values.schema.json": `{"properties": {"port": {"description": "Where it listens."}}}`}
	for name, text := range shopChart {
		project[name] = text
	}
	s := start(t, project)
	const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  project: default\n" +
		"  destination: {server: 'https://kubernetes.default.svc', namespace: a}\n  source:\n    repoURL: https://example.com/a.git\n    path: shop\n    helm:\n      valuesObject:\n        "
	for _, c := range []struct{ file, text, field, description string }{
		{"apps/a.yaml", widget, "size", "How big it is."},
		{"shop/ci/a-values.yaml", "", "locked", "Whether it may change."},
		{"shop/values-prod.yaml", "db:\n  a: 1\n  ", "port", "Where it listens."},
		{"shop/charts/db/values.yaml", "a: 1\n", "port", "Where it listens."},
		{"apps/release.yaml", application, "locked", "Whether it may change."},
	} {
		lines := strings.Split(c.text, "\n")
		at := testlsp.Position{Line: len(lines) - 1, Character: len(lines[len(lines)-1]) + 2}
		require.NoError(t, s.Send(c.file, c.text+c.field[:2]+"\n"))
		var list struct {
			Items []struct {
				Label    string
				TextEdit struct{ Range testlsp.Range }
			}
		}
		s.ask("completion", c.file, object{"position": at}, &list)
		require.NotEmpty(t, list.Items, c.file)
		last := list.Items[len(list.Items)-1]
		assert.Equal(t, c.field, last.Label)
		assert.Equal(t, onLine(at.Line, at.Character-2, at.Character), last.TextEdit.Range)

		require.NoError(t, s.Send(c.file, c.text+c.field+": 1\n"))
		var hover struct{ Contents struct{ Value string } }
		s.ask("hover", c.file, object{"position": at}, &hover)
		assert.Contains(t, hover.Contents.Value, c.description)
	}
}

const (
	fluxKustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: %s, namespace: flux-system}\n" +
		"spec: {interval: 1m, prune: true, targetNamespace: default, sourceRef: {kind: GitRepository, name: flux-system}, %s}\n"
	gitRepository = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system, namespace: flux-system}\n" +
		"spec: {interval: 1m, url: 'https://example.com/a.git'}\n"
)

func fluxProject() files {
	return files{
		".morphcheck.yaml": "allow-missing-schemas: true\n", "crds/widget.yaml": widgetCRD, "cluster/source.yaml": gitRepository,
		"cluster/shop.yaml":       fmt.Sprintf(fluxKustomization, "shop", "path: ./shop, postBuild: {substitute: {SIZE: '50'}}"),
		"shop/kustomization.yaml": "resources: [a.yaml]\n", "shop/a.yaml": widget, "shop/b.yaml": configMap + "dta: {}\n",
	}
}

// The first answer to an edit of a deployed file revises an earlier check. It must be what the command says.
func TestAQuickAnswerIsTheCommands(t *testing.T) {
	s := start(t, fluxProject())
	for _, edit := range [][2]string{
		{"shop/a.yaml", widget},
		{"shop/a.yaml", widget + "size: ${SIZE}\n"},
		{"shop/a.yaml", widget + "size: 5\n"},
		{"shop/a.yaml", widget + "szie: [\n"},
		{"shop/a.yaml", widget + "szie: 5\n"},
		{"shop/a.yaml", widget + "size: 5\n---\n" + strings.Replace(widgetCRD, "< 10", "< 3", 1)},
		{"shop/a.yaml", widget + "size: 5\n"},
		{"shop/a.yaml", fmt.Sprintf(fluxKustomization, "more", "path: ./nowhere")},
		{"shop/a.yaml", widget},
		{"shop/kustomization.yaml", "resources: [a.yaml]\n"},
		{"shop/kustomization.yaml", "resources: [a.yaml, c.yaml]\n"},
		{"shop/kustomization.yaml", "resources: [a.yaml]\n"},
	} {
		var out strings.Builder
		cli.Run([]string{"--stdin-filename", edit[0], "-o", "json"}, strings.NewReader(edit[1]), &out, io.Discard)
		var report struct {
			Results []struct{ Diagnostics []struct{ Code, File string } }
		}
		require.NoError(t, json.Unmarshal([]byte(out.String()), &report))
		var want []string
		for _, result := range report.Results {
			for _, found := range result.Diagnostics {
				if filepath.ToSlash(found.File) == edit[0] {
					want = append(want, found.Code)
				}
			}
		}
		assert.ElementsMatch(t, want, codesOf(s.edit(edit[0], edit[1])), edit[1])
	}
}

func TestAChangeOnTheDiskIsSeenThoughNoEditorTellsOfIt(t *testing.T) {
	s := start(t, fluxProject())
	assert.Empty(t, s.edit("shop/a.yaml", widget+"size: 5\n"))
	testfiles.Write(t, files{"crds/widget.yaml": strings.Replace(widgetCRD, "< 10", "< 3", 1)})
	assert.Empty(t, s.edit("shop/a.yaml", widget+"size: 6\n"), "the quick answer reads only the app's own files")
	s.await("shop/a.yaml", "cel")
}
