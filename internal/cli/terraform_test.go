package cli

import (
	"encoding/base64"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

// withChart adds a chart that uses its password in a label, as it is, and changed.
func withChart(files map[string]string) map[string]string {
	maps.Copy(files, map[string]string{
		"chart/Chart.yaml":         "apiVersion: v2\nname: web\nversion: 1.0.0\nkubeVersion: '>=1.33.0'\n",
		"chart/values.yaml":        "password: a\nmode: fast\nlabels: {}\n",
		"chart/values.schema.json": `{"properties": {"mode": {"enum": ["fast", "slow"]}}}`,
		"chart/templates/map.yaml": `{{ if hasSuffix "?" .Values.password }}{{ fail (print "weak: " .Values.password) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {{ merge (dict "a" .Values.password) .Values.labels | toJson }}
data:
  url: "db://user:{{ .Values.password }}@host"
  loud: {{ upper .Values.password | quote }}
  encoded: {{ b64enc .Values.password }}
`})
	return files
}

func releaseOf(name, arguments string) string {
	return `resource "helm_release" "` + name + "\" {\nname = \"" + name + "\"\nchart = \"${path.module}/chart\"\n" + arguments + "\n}\n"
}

func TestASensitiveAssignmentShowsInNoFormat(t *testing.T) {
	sensitive := func(name, value string) string {
		return `set_sensitive = [{ name = "` + name + `", value = "` + value + `" }]`
	}
	t.Chdir(t.TempDir())
	testremote.Commit(t, ".", withChart(map[string]string{"main.tf": releaseOf("valid", sensitive("password", "sesame-1"))}))
	showsNothing := func(commands ...string) {
		for _, args := range commands {
			out := run("", append(strings.Fields(args), ".")...)
			require.NotEqual(t, exitCannotRun, out.code, "%s: %s", args, out.stderr)
			shown := out.stdout + out.stderr
			assert.Contains(t, shown, "label", args)
			assert.NotContains(t, strings.ToLower(shown), "sesame", args)
			assert.NotContains(t, shown, base64.StdEncoding.EncodeToString([]byte("sesame")), args)
		}
	}
	testfiles.Write(t, map[string]string{"main.tf": releaseOf("valid", sensitive("password", "sesame-2")) +
		releaseOf("label", "set_sensitive {\nname = \"password\"\nvalue = \"sesame!\"\n}") +
		releaseOf("unused", sensitive("pasword", "sesame"))})
	showsNothing("diff --base-ref HEAD", "diff --base-ref HEAD -o json", "diff --base-ref HEAD -o markdown")

	testfiles.Write(t, map[string]string{
		"unrendered.tf": releaseOf("template", sensitive("password", "sesame?")) +
			releaseOf("label-schema", sensitive("mode", "sesame")) +
			releaseOf("comma", sensitive("password", "a,sesame")),
		"plan.json": `{"format_version": "1.2", "resource_changes": [{"address": "helm_release.a", "type": "helm_release", "change": {
"actions": ["create"], "after": {"name": "a", "chart": "./chart", "set_sensitive": [{"name": "password", "value": "sesame!"}]}}}]}`})
	assert.Contains(t, run("", ".").stdout, " 5 invalid")
	showsNothing("-v", "-o json", "-o junit", "-o sarif", "-o github", "--base-ref HEAD", "render", "dry-run", "hcl", "value")
}

func TestAnAssignmentThatHelmMisreadsGetsHelp(t *testing.T) {
	testfiles.InRepository(t, withChart(map[string]string{"main.tf": releaseOf("a", `set = [{ name = "labels.on", value = "true" }]`) +
		releaseOf("b", `set = [{ name = "password", value = "a,b" }]`)}))
	out := run("", ".")
	assert.Contains(t, out.stdout, `add type = "string"`)
	assert.Contains(t, out.stdout, `write it as \\,`)
}

func TestASharedModuleJoinsTheClusterOfItsCaller(t *testing.T) {
	files := map[string]string{
		".morphcheck.yaml":   "clusters:\n- {name: old, paths: [old], kubernetes-version: '1.32'}\n- {name: new, paths: [new]}\n",
		"old/main.tf":        `module "web" { source = "../web" }`,
		"new/terragrunt.hcl": `terraform { source = "../web" }`,
	}
	for name, text := range withChart(map[string]string{"main.tf": releaseOf("a", "")}) {
		files["web/"+name] = text
	}
	testfiles.InRepository(t, files)
	assert.Contains(t, run("", "--cluster", "new", ".").stdout, "1 valid, 0 invalid")
	out := run("", "--cluster", "old", ".")
	assert.Contains(t, out.stdout, ">=1.33.0")
	assert.Contains(t, out.stdout, "0 valid, 1 invalid")
}

func TestARenamedReleaseLosesItsClaim(t *testing.T) {
	t.Chdir(t.TempDir())
	testremote.Commit(t, ".", withChart(map[string]string{"main.tf": releaseOf("a", ""),
		"chart/templates/claim.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},\n" +
			" spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"}))
	assert.NotContains(t, run("", "--base-ref", "HEAD", ".").stdout, "data-loss")
	testfiles.Write(t, map[string]string{"main.tf": strings.Replace(releaseOf("a", ""), `name = "a"`, `name = "b"`, 1)})
	assert.Regexp(t, `warning\[data-loss\]: .* default/data and its data\n *--> main.tf:2:8`, run("", "--base-ref", "HEAD", ".").stdout)
}

func TestTypedResourcesAndManifestsShareACluster(t *testing.T) {
	testfiles.InRepository(t, map[string]string{"main.tf": `
resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name   = "shop"
    labels = { "pod-security.kubernetes.io/enforce" = "baseline" }
  }
}
resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = kubernetes_namespace_v1.shop.id
  }
  data = { password = random_password.login.result }
}`, "pod.yaml": `apiVersion: v1
kind: Pod
metadata: {name: a, namespace: shop}
spec:
  hostNetwork: true
  containers: [{name: a, image: a, env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: pasword}}}]}]
`})
	out := run("", "--admission", ".")
	assert.Contains(t, out.stdout, "error[pod-security]: spec.hostNetwork")
	assert.Contains(t, out.stdout, `the Secret "login" has no key "pasword"`)
}
