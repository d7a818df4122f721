package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testgit"
)

const workload = `apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  template:
    spec:
      containers: [{name: shop, image: "shop:1", envFrom: [{configMapRef: {name: settings}}]}]
`

func overlay(label, tag string) string {
	return "resources: [../base]\nlabels: [{pairs: {app: " + label + "}, includeSelectors: true}]\nimages: [{name: shop, newTag: v" + tag + "}]\n" +
		"configMapGenerator: [{name: settings, literals: [release=v" + tag + "]}]\n"
}

func TestARevisionIsBuiltLikeTheWorkingTree(t *testing.T) {
	t.Chdir(t.TempDir())
	testfiles.Write(t, map[string]string{"base/kustomization.yaml": "resources: [app.yaml]\n", "base/app.yaml": workload, "live/kustomization.yaml": overlay("shop", "1")})
	testgit.Commit(t, ".")
	assert.Equal(t, outcome{0, "**No resource changes** (2 unchanged)\n", ""}, run("", "diff", "--base-ref", "HEAD", "-o", "markdown"))

	testfiles.Write(t, map[string]string{"test/kustomization.yaml": overlay("test", "1")})
	assert.Equal(t, exitOK, run("", "--base-ref", "HEAD", ".").code, "a new root is no update of its sibling")
	assert.Contains(t, run("", "diff", "--base-ref", "HEAD", "test").stdout, "0 changed, 2 added")

	testfiles.Write(t, map[string]string{"live/kustomization.yaml": overlay("shop", "2")})
	t.Chdir("live")
	out := run("", "diff", "--base-ref", "HEAD", "-o", "markdown")
	assert.Equal(t, exitInvalid, out.code)
	assert.Contains(t, out.stdout, "**2 changed, 0 added, 0 removed, 0 unchanged**\n\n```diff\n! ConfigMap settings-")
	assert.Contains(t, out.stdout, "+     spec.template.spec.containers[0].image: \"shop:v2\"\n")

	testfiles.Write(t, map[string]string{"kustomization.yaml": overlay("other", "2")})
	assert.Contains(t, run("", "--base-ref", "HEAD", ".", "-o", "github").stdout, "::error file=live/kustomization.yaml,line=2,col=24,title=morphcheck immutable")
	for _, args := range []string{"--base-ref absent .", "--base-ref HEAD -", "diff --base-ref HEAD absent"} {
		assert.Equal(t, exitCannotRun, run(goodMap, strings.Fields(args)...).code, args)
	}
}

func TestDiff(t *testing.T) {
	pod := func(container string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: 'a:1', " + container + "}]}\n"
	}
	deep := func(value string) string {
		return widget + "a: " + strings.Repeat("{b: "+value+", a: ", 5000) + "1" + strings.Repeat("}", 5000)
	}
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"
	for _, c := range []struct{ before, after, want string }{
		{pod("env: [{name: A}, {name: B}]"), pod("env: [{name: B}, {name: A}]"), `~ spec.containers[0].env: ["A","B"] -> ["B","A"]`},
		{pod("ports: [{containerPort: 1}, {containerPort: 2}]"), pod("ports: [{containerPort: 2, protocol: TCP}, {containerPort: 1}], imagePullPolicy: IfNotPresent"), ""},
		{goodMap, `[{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "b"}}]`, `+ data: {"a":"b"}`},
		{deep("1"), deep("2"), "1 changed"},
		{secret + "stringData: {a: b}", secret + "stringData: {a: b, word:sesame}", "(hidden value added)"},
		{secret + "stringData: {word:sesame, a: b}", secret + "stringData: {a: sesame}", "(hidden value removed)"},
	} {
		inFolder(t, map[string]string{"before.yaml": c.before, "after.yaml": c.after})
		out := run("", "diff", "before.yaml", "after.yaml")
		assert.Equal(t, c.want == "", out.code == exitOK, out)
		assert.Contains(t, out.stdout, c.want)
		for _, format := range diffFormats {
			out = run("", "diff", "before.yaml", "after.yaml", "-o", format)
			assert.NotContains(t, out.stdout+out.stderr, "sesame")
			assert.Less(t, len(out.stdout), 300_000)
		}
	}
}

func TestDryRun(t *testing.T) {
	texts := map[string]string{"a": "yes", "b": "1:30", "c": " x\ny\n", "d": "x\n\u202e\u009b\x7f\n", "e": "0o7", "f": "x\ny \n", "g": "", "h": "\U000e0001"}
	data, err := json.Marshal(texts)
	require.NoError(t, err)
	input := `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": ` + string(data) + "}"
	for _, format := range []string{"yaml", "json"} {
		out := run(input, "dry-run", "-o", format).stdout
		assert.NotRegexp(t, "[\u202e\u009b\x7f]", out)
		var read struct {
			Data  map[string]string
			Items []struct{ Data map[string]string }
		}
		if format == "json" {
			require.NoError(t, json.Unmarshal([]byte(out), &read))
			read.Data = read.Items[0].Data
		} else {
			require.NoError(t, yaml.Unmarshal([]byte(out), &read))
		}
		assert.Equal(t, texts, read.Data, format)
	}

	out := run("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {word: sesame}\n---\n"+badMap, "dry-run")
	assert.Equal(t, exitInvalid, out.code)
	assert.Equal(t, "apiVersion: v1\ndata:\n  word: (hidden)\nkind: Secret\nmetadata:\n  name: a\ntype: Opaque\n", out.stdout)
	assert.Contains(t, out.stderr, "error[unknown-field]")
}

func TestBaseline(t *testing.T) {
	other := strings.Replace(badMap, "name: a", "name: b", 1)
	inFolder(t, map[string]string{"apps/a.yaml": badMap, "infra/b.yaml": other + "---\nkind: ["})
	assert.Equal(t, outcome{0, "skipped: 1 other\n2 valid, 0 invalid, 1 skipped, 3 in the baseline\n", ""}, run("", ".", "--write-baseline", "known.json"))
	saved, err := os.ReadFile("known.json")
	require.NoError(t, err)
	assert.Equal(t, `{
  "version": 2,
  "findings": [
    {"file":"apps/a.yaml","resource":"ConfigMap a","code":"unknown-field","path":"dta","severity":"error"},
    {"file":"infra/b.yaml","code":"syntax","severity":"error"},
    {"file":"infra/b.yaml","resource":"ConfigMap b","code":"unknown-field","path":"dta","severity":"error"}
  ]
}
`, string(saved))

	t.Chdir("apps")
	check := func(path string) outcome { return run("", path, "--baseline", "../known.json") }
	require.NoError(t, os.Remove("a.yaml"))
	testfiles.Write(t, map[string]string{"moved.yaml": "\n\n" + badMap})
	assert.Equal(t, outcome{0, "1 valid, 0 invalid, 0 skipped, 1 in the baseline\n", ""}, check("."))

	testfiles.Write(t, map[string]string{"copy.yaml": other})
	assert.Contains(t, check("..").stdout, "copy.yaml:4:1", "an entry excuses one finding")
	assert.Equal(t, exitInvalid, check(".").code)

	testfiles.Write(t, map[string]string{"copy.yaml": "", "moved.yaml": goodMap})
	out := check("..")
	assert.Equal(t, exitOK, out.code)
	assert.Contains(t, out.stdout, "found no more: apps/a.yaml: ConfigMap a: unknown-field dta\nnote: stale entries: 1;")

	for text, want := range map[string]string{`{"version": 3}`: "format 3", "[]": "is no baseline", `{"version": 2, "findings": 1}`: "cannot be read"} {
		testfiles.Write(t, map[string]string{"../known.json": text})
		assert.Contains(t, check(".").stderr, want)
	}
}

func TestTheFlagsOfACluster(t *testing.T) {
	inFolder(t, map[string]string{"mirror.yml": "mirror: a=b\n"})
	exported := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, uid: x}\n"
	for args, want := range map[string]string{
		"": "warning[value]", "--apply server": "error[value]", "--apply client": "1 valid", "--apply both": "choose server or client",
		"--feature-gates ImageVolum=true": `did you mean "ImageVolume"?`, "--pod-security strict": "no Pod Security level",
		"--values a.yaml": "needs --helm", "--config mirror.yml": "can only be a flag",
	} {
		out := run(exported, strings.Fields(args)...)
		assert.Contains(t, out.stdout+out.stderr, want, args)
	}
}

func TestANoteTellsOfASubmoduleThatOnlyTheBaseHas(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": goodMap, "vendor/b.yaml": goodMap})
	testgit.Commit(t, "vendor")
	testgit.Commit(t, ".")
	require.NoError(t, os.RemoveAll("vendor"))
	testgit.Commit(t, ".")
	assert.Contains(t, run("", "--base-ref", "HEAD~1", ".").stdout, "note: this clone lacks the base's submodule vendor")
}
