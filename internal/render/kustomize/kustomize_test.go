package kustomize_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

type files = map[string]string

const (
	live = "live/kustomization.yaml"
	uses = "resources: [../base]\n"
	head = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: shop\n"
	pod  = "spec:\n  template:\n    spec:\n      containers:\n"
	// deployment lacks the selector, which the base's labels add.
	deployment = head + pod + "        - name: proxy\n          image: proxy:1\n        - name: shop\n          image: shop:1\n          ports:\n            - containerPort: 80\n"
	settings   = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"
	secret     = "apiVersion: v1\nkind: Secret\nmetadata: {name: key}\nstringData: {word: sesame}\n"
	component  = "kind: Component\n"
)

func project(changed files) files {
	all := files{live: uses, "base/app.yaml": deployment,
		"base/kustomization.yaml": "resources: [app.yaml]\nlabels: [{pairs: {app: shop}, includeSelectors: true}]\n"}
	maps.Copy(all, changed)
	return all
}

type report struct {
	check.Summary
	// findings are like "error value base/app.yaml:3:1", and text has all that could be printed.
	findings []string
	text     string
	results  []check.Result
}

func run(t testing.TB, options check.Options, paths ...string) (r report) {
	options.WholeProject = true
	prepared, err := check.Prepare(t.Context(), paths, options)
	require.NoError(t, err)
	r.Summary, err = prepared.Report(nil, func(result check.Result) {
		r.results, r.text = append(r.results, result), r.text+result.Reason+"\n"
		for _, found := range result.Diagnostics {
			r.findings = append(r.findings, filepath.ToSlash(fmt.Sprintf("%s %s %s", found.Severity, found.Code, found.Position)))
			r.text += fmt.Sprintln(found.Error(), found.Help, found.Excerpt)
		}
	})
	require.NoError(t, err)
	return r
}

func TestAFindingStandsWhereItWasWritten(t *testing.T) {
	patched := uses + "patches:\n  - path: one.yaml\n  - path: two.yaml\n"
	operations := uses + "patches:\n  - target: {kind: Deployment}\n    path: ops.yaml\n"
	for name, c := range map[string]struct {
		files
		want string
	}{
		"the base, under a patch that reorders its list": {files{"base/app.yaml": strings.Replace(deployment, ": 80", ": 0", 1),
			live: uses + "patches: [{path: p.yaml}]\n", "live/p.yaml": head + pod + "        - {name: shop, image: new}\n"}, "base/app.yaml:14:30"},
		"the last patch that sets it": {files{live: patched, "live/one.yaml": head + "spec: {replicas: -1}\n", "live/two.yaml": head + "spec:\n  replicas: -1\n"}, "live/two.yaml:6:13"},
		"an earlier patch":            {files{live: patched, "live/one.yaml": head + "spec: {replicas: -1}\n", "live/two.yaml": head + "spec: {paused: true}\n"}, "live/one.yaml:5:18"},
		"not a patch for another resource": {files{"base/app.yaml": deployment + "  replicas: -1\n",
			live: uses + "patches: [{path: p.yaml, target: {name: other}}]\n", "live/p.yaml": head + "spec: {replicas: -1}\n"}, "base/app.yaml:15:13"},
		"a patch that removes a field": {files{live: uses + "patchesStrategicMerge: [p.yaml]\n", "live/p.yaml": head + pod + "        - name: shop\n          image: null\n"}, "live/p.yaml:10:11"},
		"an inline patch":              {files{live: uses + "patches:\n  - patch: |-\n      " + strings.ReplaceAll(head, "\n", "\n      ") + "spec: {replicaz: 1}\n"}, live + ":8:14"},
		"a quoted patch":               {files{live: uses + "patches:\n  - target: {name: shop}\n    patch: '- {op: add, path: /spec/x, value: 1}'\n"}, live + ":4:12"},
		"an item that is added": {files{live: operations,
			"live/ops.yaml": "- op: add\n  path: /spec/template/spec/containers/0\n  value:\n    name: Bad\n    image: x\n"}, "live/ops.yaml:4:11"},
		"an unknown key of an operation": {files{live: operations, "live/ops.yaml": "- {op: test, path: /kind, value: Deployment}\n- {op: add, path: /spec/x, value: 1}\n"}, "live/ops.yaml:2:19"},
		"a component": {files{live: uses + "components: [../part]\n", "part/kustomization.yaml": component + "patches: [{path: p.yaml}]\n",
			"part/p.yaml": head + "spec: {replicas: x}\n"}, "part/p.yaml:5:18"},
		"the namespace":         {files{live: uses + "namespace: Live\n"}, live + ":2:12"},
		"a prefix":              {files{live: uses + "namePrefix: Live_\nnameSuffix: -a\n"}, live + ":2:13"},
		"not a prefix":          {files{live: uses + "namePrefix: live-\n", "base/app.yaml": strings.Replace(deployment, "shop", "Shop", 1)}, "base/app.yaml:4:9"},
		"a label":               {files{live: uses + "labels:\n  - pairs: {tier: a b}\n"}, live + ":3:19"},
		"replicas":              {files{live: uses + "replicas:\n  - {name: shop, count: -2}\n"}, live + ":3:25"},
		"a plugin's file":       {files{live: uses + "transformers: [t.yaml]\n", "live/t.yaml": "apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: a}\nlabels: {tier: a b}\nfieldSpecs: [{path: metadata/labels, create: true}]\n"}, "live/t.yaml:4:16"},
		"a replacement":         {files{live: uses + "replacements:\n  - source: {kind: Deployment, fieldPath: kind}\n    targets:\n      - select: {kind: Deployment}\n        fieldPaths: ['spec.template.spec.containers.[name=proxy].name']\n"}, live + ":6:22"},
		"a line of an env file": {files{live: uses + "configMapGenerator: [{name: a, envs: [a.env]}]\n", "live/a.env": "# note\nA=1\nb/c=2\n"}, "live/a.env:3:1"},
		"a generator's file":    {files{live: uses + "configMapGenerator:\n  - name: a\n    files: [a b=x]\n", "live/x": "1"}, live + ":4:13"},
		"what a generator merges into": {files{live: "resources: [m.yaml]\nconfigMapGenerator: [{name: settings, behavior: merge, literals: [a=1]}]\n",
			"live/m.yaml": settings + "data: {b c: x}\n"}, "live/m.yaml:5:8"},
		"an item of a List in JSON": {files{live: "resources: [l.json]\n", "live/l.json": `{"apiVersion": "v1", "kind": "List", "items": [` + "\n" +
			`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "annotations": {"é": "ü"}}},` + "\n" +
			`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}, "dta": 1}]}`}, "live/l.json:3:70"},
		"a file saved on Windows": {files{"base/app.yaml": "\uFEFF" + strings.ReplaceAll(settings+"---\n"+deployment+"  x: 1\n", "\n", "\r\n")}, "base/app.yaml:20:3"},
	} {
		t.Run(name, func(t *testing.T) {
			testfiles.InRepository(t, project(c.files))
			r := run(t, check.Options{}, ".")
			require.NotEmpty(t, r.findings)
			assert.Regexp(t, "^error [a-z-]+ "+c.want+"$", r.findings[len(r.findings)-1], r.text)
			assert.NotContains(t, r.text, "morphcheck-mark")
		})
	}
}

func TestABuildErrorHasAPlace(t *testing.T) {
	for name, c := range map[string]struct {
		files
		at, says string
	}{
		"missing file":     {files{live: "resources:\n  - ../base\n  - ../base/ap.yaml\n"}, live + ":3:5", `did you mean "../base/app.yaml"?`},
		"missing env file": {files{live: uses + "secretGenerator: [{name: a, envs: [.env]}]\n"}, live + ":2:36", "does not exist"},
		"bare folder":      {files{live: "resources: [../base, more]\n", "live/more/a.txt": ""}, live + ":1:22", "has no kustomization"},
		"unknown key":      {files{live: uses + "namespce: a\n"}, live + ":2:1", `did you mean "namespace"?`},
		"number as a tag":  {files{live: uses + "images:\n  - {name: shop, newTag: 1.2}\n"}, live + ":3:26", "put it in quotes"},
		"empty":            {files{"none/kustomization.yaml": "kind: Kustomization\n"}, "none/kustomization.yaml:1:1", "is empty"},
		"two files":        {files{"live/kustomization.yml": uses}, live + ":1:1", "has both"},
		"cycle":            {files{"a/kustomization.yaml": "resources: [../b]\n", "b/kustomization.yaml": "resources: [../a]\n"}, "b/kustomization.yaml:1:13", "leads back"},
		"syntax":           {files{"base/app.yaml": head + "\tspec: {}\n"}, "base/app.yaml:5:1", "tab"},
		"no name":          {files{"base/app.yaml": deployment + "---\napiVersion: v1\nkind: ConfigMap\n"}, "base/app.yaml:16:1", "missing metadata.name"},
		"one object twice": {files{live: "resources: [../base, again.yaml]\n", "live/again.yaml": settings + "---\n" + deployment}, "live/again.yaml:9:9", "already registered id"},
		"patch of nothing": {files{live: uses + "patches: [{path: p.yaml}]\n", "live/p.yaml": head + "---\n" + settings}, "live/p.yaml:9:9", "no resource matches"},
		"second operation, in a component": {files{live: uses + "components: [../part]\n", "part/kustomization.yaml": component +
			"patches:\n  - target: {kind: Deployment}\n    patch: |\n      - {op: add, path: /spec/paused, value: true}\n      - {op: remove, path: /spec/x}\n"},
			"part/kustomization.yaml:6:9", ": error in remove for path: '/spec/x'"},
		"replicas of nothing": {files{live: uses + "replicas:\n  - {name: shop, count: 1}\n  - {name: shp, count: 1}\n"}, live + ":4:5", "shp"},
		"file from outside":   {files{live: "resources: [../base, ../m.yaml]\n", "m.yaml": settings}, live + ":1:22", "LoadRestrictionsNone"},
	} {
		t.Run(name, func(t *testing.T) {
			testfiles.InRepository(t, project(c.files))
			r := run(t, check.Options{}, ".")
			assert.Regexp(t, "error (kustomize|syntax) "+c.at+"(\n|$)", strings.Join(r.findings, "\n"))
			assert.Equal(t, 1, strings.Count(strings.Join(r.findings, "\n"), c.at), r.text)
			assert.Contains(t, r.text, c.says)
			assert.NotContains(t, r.text, "accumulat")
		})
	}
}

func TestNothingIsFetchedAndTheFilesKeepTheirChecks(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	address := strings.Replace(server.URL, "//", "//user:sesame@", 1) + "/org/repo?token=sesame"
	builtin := "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\nPath: " + address + "\n"
	for text, needs := range map[string]string{
		"bases: [ADDRESS]": "not pulled", "components: [ADDRESS]": "not pulled", "Patches: [{PATH: ADDRESS}]": "not pulled",
		"patchesStrategicMerge: [ADDRESS]": "not pulled", "configMapGenerator: [{name: a, files: [k=ADDRESS]}]": "remote file",
		"secretGenerator: [{name: a, env: ADDRESS}]": "not pulled", "openapi: {path: ADDRESS}": "not pulled", "crds: [ADDRESS]": "not pulled",
		"replacements: [{path: ADDRESS}]": "not pulled", "transformers: [builtin.yaml]": "remote file", "transformers: [../plugins]": "remote file",
		"generators: [plugin.yaml]": `plugin "ksops"`, "helmCharts: [{name: a, repo: ADDRESS}]": "not pulled",
	} {
		text = strings.NewReplacer("k=ADDRESS", `"k=`+address+`"`, "ADDRESS", `"`+address+`"`).Replace(text)
		all := project(files{live: uses + text + "\n", "live/builtin.yaml": builtin, "live/plugin.yaml": "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {name: a}\n",
			"base/app.yaml": deployment + "---\n" + settings + "dta: {}\n"})
		if strings.Contains(text, "../plugins") {
			all["plugins/kustomization.yaml"], all["plugins/p.yaml"] = "resources: [p.yaml]\n", builtin
		}
		testfiles.InRepository(t, all)
		r := run(t, check.Options{}, ".")
		assert.Equal(t, []int{1, 1, 1}, []int{r.Valid, r.Invalid, r.Skipped}, text)
		assert.Equal(t, []string{"error unknown-field base/app.yaml:20:1"}, r.findings, text)
		assert.Contains(t, r.text, needs, text)
		assert.NotContains(t, r.text, "sesame")
	}
	assert.Zero(t, requests.Load())
}

func TestPatchesThatNoBuildAppliesAreCheckedAsPatches(t *testing.T) {
	testfiles.InRepository(t, project(files{
		live:               uses + "helmCharts: [{name: a, repo: 'https://charts.example.com'}]\nnamespace: live\npatches:\n  - path: typo.yaml\n# - path: off.yaml\n",
		"live/typo.yaml":   head + pod + "        - {name: a, $patch: delete}\n        - {name: b, imag: x, args: null}\n",
		"live/off.yaml":    head + "spec: {replicas: 1}\n",
		"live/orphan.yaml": head + "spec: {replicas: 1}\n",
		"base/app.yaml":    "apiVersion: v1\nkind: Namespace\nmetadata: {name: _}\n",
	}))
	r := run(t, check.Options{}, ".")
	assert.Contains(t, r.findings, "error required live/orphan.yaml:5:1")
	assert.Contains(t, r.findings, "error unknown-field live/typo.yaml:10:21")
	assert.Equal(t, []int{1, 2}, []int{r.Valid, r.Invalid}, r.text)
}

func TestAFaultThatRootsShareComesOnce(t *testing.T) {
	testfiles.InRepository(t, project(files{"base/app.yaml": deployment + "  replicas: -1\n",
		"test/kustomization.yaml": uses + "namePrefix: test-\n", "odd/kustomization.yaml": uses + "namespace: Odd\n",
		"fixed/kustomization.yaml": uses + "replicas: [{name: shop, count: 1}]\n"}))
	r := run(t, check.Options{}, ".")
	assert.Equal(t, []string{"error value base/app.yaml:15:13", "error value odd/kustomization.yaml:2:12"}, r.findings)
	assert.Equal(t, []int{1, 2}, []int{r.Valid, r.Invalid})
	first := r.results[slices.IndexFunc(r.results, func(result check.Result) bool { return result.Status == check.Invalid })]
	assert.Equal(t, "live", first.Root)
	assert.Equal(t, 3, first.Diagnostics[0].Roots)
}

func TestTheVerdictOnAFileDoesNotDependOnTheStart(t *testing.T) {
	for _, isRepository := range []bool{true, false} {
		testfiles.InRepository(t, project(files{"base/kustomization.yaml": "resources: [app.yaml]\n", "live/other.yaml": settings + "dta: {}\n",
			live: "resources: [../base, other.yaml]\ncommonLabels: {app: shop}\npatches: [{path: patches/p.yaml}]\n", "live/patches/p.yaml": head + "spec: {replicas: 2}\n"}))
		if !isRepository {
			require.NoError(t, os.Remove(".git"))
		}
		for _, path := range []string{"base", "base/app.yaml", "live/patches"} {
			r := run(t, check.Options{}, path)
			assert.Equal(t, []int{1, 0}, []int{r.Valid, r.Invalid}, path)
		}
		t.Chdir("base")
		assert.Empty(t, run(t, check.Options{}, ".").findings)
		assert.NotEmpty(t, run(t, check.Options{NoKustomize: true}, ".").findings)
		t.Chdir("../live")
		assert.Equal(t, []string{"error unknown-field other.yaml:5:1"}, run(t, check.Options{}, ".").findings)
	}
}

func TestAnExcludedRootIsNotReported(t *testing.T) {
	testfiles.InRepository(t, project(files{live: "resources: [../base, absent.yaml]\n"}))
	glob, err := workspace.NewGlob("live", ".", false)
	require.NoError(t, err)
	r := run(t, check.Options{Exclude: []workspace.Glob{glob}}, ".")
	assert.Equal(t, []int{1, 0, 0}, []int{r.Valid, r.Invalid, r.Skipped}, r.text)
}

func TestAFileFromOutsideTheFolderNeedsFluxOrTheFlag(t *testing.T) {
	for name, evidence := range map[string]struct {
		files
		isAllowed bool
	}{
		"Flux":      {files{"flux.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: a}\n"}, true},
		"a script":  {files{"Makefile": "build:\n\tkustomize build --load-restrictor LoadRestrictionsNone live\n"}, true},
		"a comment": {files{"Makefile": "# never --load-restrictor LoadRestrictionsNone\n"}, false},
		"a note":    {files{"README.md": "Never pass --load-restrictor LoadRestrictionsNone.\n"}, false},
	} {
		evidence.files[live], evidence.files["app.yaml"] = "resources: [../app.yaml]\n", settings
		testfiles.InRepository(t, evidence.files)
		assert.Equal(t, evidence.isAllowed, run(t, check.Options{}, "live").Invalid == 0, name)
	}
}

func TestNothingLeadsOutOfTheRepository(t *testing.T) {
	testfiles.InRepository(t, files{live: "configMapGenerator: [{name: a, files: [a=../.GIT/config]}]\n"})
	assert.Contains(t, run(t, check.Options{}, "live").text, "is inside .git")

	outside := filepath.Join(t.TempDir(), "private")
	testfiles.Write(t, files{outside: "sesame", live: fmt.Sprintf("configMapGenerator: [{name: a, files: [%q]}]\n", outside)})
	assert.Contains(t, run(t, check.Options{}, "live").text, "is outside the repository")
}

func TestABuiltCRDIsASchema(t *testing.T) {
	crd, err := os.ReadFile("../../../examples/crds/certificates.yaml")
	require.NoError(t, err)
	testfiles.InRepository(t, project(files{"base/kustomization.yaml": "resources: [app.yaml]\n", "base/app.yaml": string(crd),
		live: "resources: [../base, c.yaml]\n", "live/c.yaml": "apiVersion: certs.example.com/v1\nkind: Certificate\nmetadata: {name: a}\nspec: {secretName: 1}\n"}))
	assert.Equal(t, []string{"error type live/c.yaml:4:20"}, run(t, check.Options{}, "live").findings)
}

func TestNoSecretIsShown(t *testing.T) {
	for _, changed := range []files{
		{live: "secretGenerator: [{name: A, literals: [word=sesame]}]\n"},
		{live: "secretGenerator: [{name: a, literals: [sesame]}]\n"},
		{live: "secretGenerator: [{name: a, envs: [e]}]\n", "live/e": "a b=sesame\n"},
		{live: "{resources: [absent], secretGenerator: [{name: a, literals: [word=sesame]}]}\n"},
		{"base/app.yaml": strings.Replace(secret, "{name: key}", "{}", 1)},
		{"base/app.yaml": secret + "x: [a, null]\n"},
		{"base/app.yaml": secret + "stringData: {word: sesame}\n"},
		{"base/app.yaml": secret, live: uses + "patches: [{target: {name: key}, patch: '[{op: add, path: /data, value: {a: sesame!}}]'}]\n"},
		{"base/app.yaml": secret, live: uses + "patches: [{target: {kind: Secret}, patch: 'sesame: ['}]\n"},
		{"base/app.yaml": secret + "---\n" + deployment, live: uses +
			"replacements: [{source: {kind: Secret, fieldPath: stringData.word}, targets: [{select: {name: shop}, options: {create: true}, fieldPaths: [spec.paused]}]}]\n"},
		{"base/app.yaml": secret, live: uses +
			"replacements: [{source: {kind: Secret, fieldPath: stringData.word, options: {delimiter: x, index: 3}}, targets: [{select: {name: key}, fieldPaths: [type]}]}]\n"},
	} {
		testfiles.InRepository(t, project(changed))
		r := run(t, check.Options{}, ".")
		assert.NotZero(t, r.Invalid, changed)
		assert.NotRegexp(t, "sesame|c2VzYW1l", r.text, changed)
	}
}

func TestARootThatDoublesAtEachLevelIsNotBuilt(t *testing.T) {
	all := files{"40/kustomization.yaml": "resources: []\n"}
	for i := range 40 {
		all[fmt.Sprint(i, "/kustomization.yaml")] = fmt.Sprintf("resources: [../%d, ../%[1]d/.]\n", i+1)
	}
	testfiles.InRepository(t, all)
	assert.Contains(t, run(t, check.Options{}, ".").text, "more than the limit")
}

// FuzzBuild holds that no input panics, and that no mark or made-up position comes out.
func FuzzBuild(f *testing.F) {
	f.Add("namePrefix: a-\nresources: [a.yaml]\npatches: [{path: b.yaml}]\n", deployment, head+"spec: {replicas: x}\n")
	f.Add("resources: [a.yaml]\npatches: [{path: b.yaml, target: {}}]\n", settings+"---\n"+secret, "- {op: move, from: /metadata/name, path: /x}\n")
	f.Add("resources: [a.yaml]\nconfigMapGenerator: [{name: a, envs: [b.yaml]}]\n", "{kind: List, items: [&a {kind: A, metadata: {name: a}}, *a]}", "a=b")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, kustomization, a, b string) {
		memory, err := source.Mount(fstest.MapFS{"kustomization.yaml": {Data: []byte(kustomization)}, "a.yaml": {Data: []byte(a)}, "b.yaml": {Data: []byte(b)}}, folder)
		require.NoError(t, err)
		r := run(t, check.Options{FS: memory}, folder)
		if !strings.Contains(kustomization+a+b, "mark") {
			assert.NotContains(t, r.text, "morphcheck-mark")
		}
		assert.NotRegexp(t, `(?m)^\w+ [a-z-]+ (:.*)?$`, strings.Join(r.findings, "\n"))
	})
}
