package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/morphtest"
)

type outcome struct {
	code           int
	stdout, stderr string
}

func run(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := Run(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

type jsonDiagnostic struct {
	Severity, Code, Path, Message, File string
	Line, Column                        int
}

type jsonResult struct {
	File, Status string
	Diagnostics  []jsonDiagnostic
}

func results(t *testing.T, stdin string, args ...string) []jsonResult {
	t.Helper()
	out := run(stdin, append(args, "-o", "json")...)
	require.NotEqual(t, exitCannotRun, out.code, out.stderr)
	var document struct{ Results []jsonResult }
	require.NoError(t, json.Unmarshal([]byte(out.stdout), &document))
	return document.Results
}

var inFolder = testfiles.InRepository

const (
	goodMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	badMap  = goodMap + "dta: {}\n"
	widget  = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n"
)

func TestGolden(t *testing.T) {
	const schemas = " -k 1.34 --crd ../../../examples/crds "
	t.Chdir("testdata")
	for name, command := range map[string]string{
		"text":          schemas + "project",
		"verbose":       schemas + "project -v --allow-missing-schemas --skip CronJob,Certificate --exclude tab*",
		"json":          schemas + "project -o json --skip Widget",
		"junit":         schemas + "project -o junit --skip Widget",
		"sarif":         schemas + "project -o sarif --skip Widget",
		"github":        schemas + "project -o github",
		"explain":       "explain" + schemas + "certificates.spec",
		"explain-field": "explain" + schemas + "certs.example.com/v1/Certificate.spec.algorithm",
		"explain-list":  "explain" + schemas + "svc.spec.ports",
		"explain-typo":  "explain" + schemas + "deploy.spec.template.spec.containers.prots",
		"type":          "type" + schemas + "Certificate.spec",
		"type-dynamic":  "type -k 1.34 --crd ../../../testdata/crds Charter.spec",
		"value":         "value" + schemas + "old --skip Deployment",
		"hcl":           "hcl" + schemas + "vendor.yaml --namespace vendor",
		"diff":          "diff" + schemas + "old new",
		"diff-json":     "diff" + schemas + "old new -o json",
		"help":          "--help",
	} {
		out := run("", strings.Fields(command)...)
		out.stdout = strings.ReplaceAll(out.stdout, "internal/cli/testdata/", "") // there only in a git clone
		morphtest.Golden(t, "golden/"+name+".golden", fmt.Sprintf("exit %d\n-- stdout\n%s-- stderr\n%s", out.code, out.stdout, out.stderr))
	}
}

func TestExitCodes(t *testing.T) {
	inFolder(t, map[string]string{"good.yaml": goodMap, "bad.txt": badMap, "diff": goodMap, "empty/values.yaml": "a: [", "none.yaml": "a: 1\n"})
	deprecated := "apiVersion: v1\nkind: Endpoints\nmetadata: {name: a}\n"
	for _, c := range []struct {
		stdin, args string
		code        int
		want        string
	}{
		{"", ".", 0, "1 valid, 0 invalid"},
		{"", "good.yaml ./good.yaml . ./diff", 0, "2 valid"},
		{badMap, "--default-path .", 0, "1 valid"},
		{"", "--default-path . bad.txt", 1, "0 valid, 1 invalid"},
		{"", "g*.yaml", 0, "1 valid"},
		{"", "bad.txt", 1, "bad.txt:4:1"},
		{"", "empty/values.yaml", 1, "error[syntax]"},
		{badMap, "", 1, "<stdin>:4:1"},
		{badMap, "- good.yaml --ignore unknown-field:dta", 0, "2 valid"},
		{badMap, "--ignore unknown-field:dt", 1, "1 invalid"},
		{badMap, "--skip v1/ConfigMap", 0, "1 skipped"},
		{"apiVersion: v1\nknid: ConfigMap\nmetadata: {name: a}\n", "", 1, `did you mean "kind"?`},
		{"- " + strings.ReplaceAll(goodMap, "\n", "\n  "), "", 1, "a bare list"},
		{widget, "", 1, "pass its CRD with --crd"},
		{widget, "--allow-missing-schemas", 0, "example.com/v1/Widget"},
		{strings.Replace(goodMap, "Map", "Mpa", 1), "--allow-missing-schemas", 1, `did you mean "ConfigMap"?`},
		{deprecated, "", 0, "warning[deprecated-api]"},
		{deprecated, "--fail-on-warning", 1, "1 valid"},
		{deprecated, "--fail-on-warning -k 1.32", 0, "1 valid"},
		{goodMap + "immutable: ${LOCKED:=true}\ndata: {\"${KEY}\": a}\n", "", 1, "1 invalid"},
		{goodMap + "immutable: ${LOCKED:=true}\ndata: {\"${KEY}\": a}\n", "--placeholders", 0, "1 valid"},
		{goodMap + "binaryData: {a: 'ENC[AES256_GCM,data:x]'}\nsops: {version: 3}\n", "", 0, "1 valid"},
		{"", "", 2, "found no Kubernetes resource in standard input"},
		{"", "empty none.yaml", 2, "found no Kubernetes resource"},
		{"", "absent.yaml", 2, "cannot read absent.yaml"},
		{"", "--crd absent .", 2, "--crd"},
		{"", "--crd good.yaml .", 2, "no usable CRD"},
		{"", "-k 1.12 .", 2, "choose one of"},
		{"", "-o tap .", 2, "choose one of"},
		{"", "--ignore unknown-feild .", 2, `did you mean "unknown-field"?`},
		{"", "--exclude [ .", 2, "not a valid pattern"},
		{"", "--nonsense", 2, "unknown flag"},
		{"", "-output json .", 2, "use --output"},
		{"", "-schema-location=x .", 2, "use --crd"},
		{"", "-n 4 .", 2, "nothing like it"},
		{"", "explain Deploymnt", 2, `did you mean "Deployment"?`},
		{"", "explain Pod.spec[", 2, "cannot read the field path"},
		{"", "diff good.yaml good.yaml", 0, ""},
		{"", "diff good.yaml empty/values.yaml", 2, "not valid YAML"},
		{"", "hcl bad.txt", 1, "unknown field"},
		{"", "--version", 0, "morphcheck "},
		{"", "__complete explain svc.spec.sel", 0, "svc.spec.selector\n"},
		{"", "__complete --output s", 0, "sarif\n"},
		{"", "completion bash", 0, "__start_morphcheck"},
	} {
		out := run(c.stdin, strings.Fields(c.args)...)
		assert.Equal(t, c.code, out.code, c.args)
		assert.Contains(t, out.stdout+out.stderr, c.want, c.args)
		if c.code == exitCannotRun {
			assert.Empty(t, out.stdout, c.args)
		}
	}
}

func TestCRDsAmongTheInputsAreSchemasButTheFlagWins(t *testing.T) {
	crd, err := os.ReadFile("../../examples/crds/certificates.yaml")
	require.NoError(t, err)
	resource := "apiVersion: certs.example.com/v1\nkind: Certificate\nmetadata: {name: a}\nspec: {secretName: a, algorithm: RSA}\n"
	inFolder(t, map[string]string{"strict.yaml": strings.Replace(string(crd), "RSA, ", "", 1)})
	assert.Equal(t, "2 valid, 0 invalid, 0 skipped\n", run(resource+"---\n"+string(crd)).stdout)
	assert.Contains(t, run(resource+"---\n"+string(crd), "--crd", "strict.yaml").stdout, "1 valid, 1 invalid")
	assert.Contains(t, run(resource+"sepc: {}\n", "-", "strict.yaml").stdout, "morphcheck explain --crd strict.yaml Certificate\n")
}

func TestConfigFile(t *testing.T) {
	crd, err := os.ReadFile("../../examples/crds/certificates.yaml")
	require.NoError(t, err)
	inFolder(t, map[string]string{
		".morphcheck.yaml": "\uFEFFkubernetes-version: 1.32\r\ncrd: [crds]\r\nexclude: [apps/old, '**/testdata']\r\nskip: Widget\r\noutput: github\r\n",
		"crds/c.yaml":      string(crd),
		"apps/a.yaml":      widget + "---\napiVersion: v1\nkind: Endpoints\nmetadata: {name: a}\n---\n" + badMap,
		"apps/old/b.yaml":  badMap, "apps/x/testdata/c.yaml": badMap,
		"typo.yml": "crds: [a]\nverbose: maybe\n",
	})
	t.Chdir("apps")
	assert.Equal(t, outcome{0, "skipped: 2 on request\n1 valid, 0 invalid, 2 skipped\n", ""}, run("", ".", "old/b.yaml", "--skip", "ConfigMap"))
	assert.Contains(t, run("", ".", "-k", "1.34", "-o", "text").stdout, "warning[deprecated-api]")
	assert.Equal(t, 0, run("", "explain", "Certificate").code)
	assert.Equal(t, outcome{2, "", `morphcheck: ../typo.yml:1:1: crds: unknown key; the keys are the long names of flags; did you mean "crd"?
morphcheck: ../typo.yml:2:10: verbose: is the string "maybe", but must be true or false
`}, run("", ".", "--config", "../typo.yml"))

	require.NoError(t, os.Mkdir(".git", 0o700))
	assert.Contains(t, run("", ".").stdout, "4 invalid", "the search ends at the root of a repository")
}

func TestASecretsValuesAreNeverPrinted(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"
	for _, text := range []string{
		secret + "data: {a: s3cret!}\n", secret + "data: s3cret\n", secret + "stringData: {a: [s3cret]}\n", secret + "stringData: {a: 7373737}\n",
		secret + "stringData: {a: *s3cret}\n", secret + "stringData:\n  a: s3cret: x\n", secret + "stringData: {a: !!int s3cret}\n",
		secret + "strinData: {a: s3cret}\n", secret + "data: {a: s3cret!, a: s3cret!}\n", secret + "stringData:\n  a: |\n-----s3cret\n",
		secret + "stringData:\n  a: |\n---\n@s3cret\n", secret + "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: s3cret}\n",
		`{"apiVersion": "v1", "kind": "secret", "data": {"a": "s3cret"}}`, `{"apiVersion": "v1", "knid": "Secret", "metadata": {}, "data": {"a": "s3cret"}}`,
		`{"apiVersion": "v1", "kind": "List", "items": [{"kind": "Secret", "data": {"a": "s3cret"}}, {"apiVersion": "v1", "kind": "Pod"}]}`,
	} {
		for _, args := range []string{"-v", "-o json", "-o junit", "-o sarif", "-o github"} {
			out := run(text, strings.Fields(args)...)
			assert.Equal(t, exitInvalid, out.code, text)
			assert.NotRegexp(t, "s3cret|7373737", out.stdout+out.stderr, text)
		}
		for _, command := range []string{"value", "dry-run"} {
			out := run(text, command)
			assert.NotRegexp(t, "s3cret|7373737", out.stdout+out.stderr, text)
		}
	}
	assert.NotContains(t, run(secret+"stringData: {s3cret}\n", "value").stdout, "s3cret")
}

func TestUsersTextCannotDriveATerminalOrAWorkflow(t *testing.T) {
	text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: \"\\e[2J\\n::error::x\"}\n\"\\e]0;x\\a\": \u202e\n\"\\x9b\\x7f\\u202e\": 1\n"
	for _, format := range report.Formats() {
		out := run(text, "-v", "-o", format).stdout
		assert.NotContains(t, out, "\x1b")
		assert.NotRegexp(t, "[\u202e\u009b\x7f]", out)
		assert.NotContains(t, out, "\n::error::x")
	}
}

func TestALongLineIsClippedAroundItsColumn(t *testing.T) {
	long := strings.Repeat("x", 5000)
	out := run(`{"apiVersion":"v1","kind":"ConfigMap","data":{"a":"` + long + `"},"oops":1,"metadata":{"name":"a","annotations":{"a":"` + long + `"}}}`).stdout
	assert.Contains(t, out, `xx"},"oops":1`)
	assert.Less(t, len(out), 600)
}

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	input := strings.Repeat(goodMap+"---\n"+badMap+"---\n"+widget+"---\n", 1000)
	serial := run(input, "-v")
	runtime.GOMAXPROCS(8)
	assert.Equal(t, serial, run(input, "-v"))
	assert.Contains(t, serial.stdout, "1000 valid, 2000 invalid")
}

func TestDiffComparesTerraformResources(t *testing.T) {
	module := func(mode string) string {
		return `resource "morph_manifest" "a" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "a" }, data = { mode = "` + mode + `" } }
}
`
	}
	inFolder(t, map[string]string{"old/main.tf": module("slow"), "new/main.tf": module("fast")})
	out := run("", "diff", "old", "new")
	assert.Equal(t, exitInvalid, out.code)
	assert.Contains(t, out.stdout, `~ data.mode: "slow" -> "fast"`)
	assert.Equal(t, outcome{}, run("", "diff", "old", "old"))
	assert.Equal(t, outcome{}, run("", "diff", "old", "new", "--skip", "ConfigMap"))
}
