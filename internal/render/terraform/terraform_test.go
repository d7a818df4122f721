package terraform_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
)

func terraformResults(t testing.TB, options check.Options, paths ...string) []check.Result {
	t.Helper()
	run, err := check.Prepare(t.Context(), paths, options)
	require.NoError(t, err)
	var results []check.Result
	_, err = run.Each(func(result check.Result) {
		if result.Status != check.Ignored {
			results = append(results, result)
		}
	})
	require.NoError(t, err)
	return results
}

// inModule moves to a new folder with the files of an archive, and returns
// options that name the CRD of the shared cases.
func inModule(t testing.TB, archive string) check.Options {
	t.Helper()
	crds, err := filepath.Abs("testdata/cases/crds")
	require.NoError(t, err)
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	t.Chdir(dir)
	return check.Options{CRDs: []string{crds}}
}

func TestTerraformCases(t *testing.T) {
	t.Chdir("testdata/cases")
	verdicts, err := os.ReadFile("verdicts.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(verdicts)) {
		var want struct {
			File, Verdict, Path, At string
			Resources, Line         int
		}
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		t.Run(want.File, func(t *testing.T) {
			results := terraformResults(t, check.Options{CRDs: []string{"crds"}}, want.File)
			require.Len(t, results, max(want.Resources, 1))
			for _, result := range results {
				require.Equal(t, want.Verdict, string(result.Status))
			}
			if want.Verdict == "invalid" {
				require.Len(t, results[0].Diagnostics, 1)
				got := results[0].Diagnostics[0]
				assert.Equal(t, want.Path, got.Path.String())
				if want.At != "" {
					assert.Equal(t, fmt.Sprint(want.At, ":", want.Line), fmt.Sprint(filepath.ToSlash(got.Position.File), ":", got.Position.Line))
				}
			}
		})
	}
}

// Each archive lists its results after "want:", and marks each line that must
// have a diagnostic with a comment like "# error: type". No other line may.
// "args:", "ignore:" and "base:" stand for the command's arguments and flags.
func TestTerraformHabits(t *testing.T) {
	names, err := filepath.Glob("testdata/habits/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	marker := regexp.MustCompile(`# ((error|warning): [a-z-]+)`)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			archive := txtar.Parse(text)
			header := map[string]string{}
			for line := range strings.Lines(string(archive.Comment)) {
				key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
				header[key] = value
			}
			var marked, verdicts []string
			for _, file := range archive.Files {
				for i, line := range strings.Split(string(file.Data), "\n") {
					if match := marker.FindStringSubmatch(line); match != nil {
						marked = append(marked, fmt.Sprintf("%s:%d: %s", file.Name, i+1, match[1]))
					}
				}
			}
			found := map[string]string{}
			options := inModule(t, string(text))
			options.Ignore, options.Base = strings.Fields(header["ignore"]), strings.Fields(header["base"])
			for _, result := range terraformResults(t, options, cmp.Or(header["args"], ".")) {
				verdicts = append(verdicts, strings.TrimSpace(string(result.Status)+" "+result.Kind))
				assert.Equal(t, result.Status == check.Skipped, result.Reason != "", result.Address)
				for _, d := range result.Diagnostics {
					found[fmt.Sprintf("%s:%d: %s: %s", filepath.ToSlash(d.Position.File), d.Position.Line, d.Severity, d.Code)] = d.Error()
				}
			}
			assert.Equal(t, header["want"], strings.Join(verdicts, ", "))
			assert.ElementsMatch(t, marked, slices.Collect(maps.Keys(found)), "%s", strings.Join(slices.Sorted(maps.Values(found)), "\n"))
		})
	}
}

func TestTerraformColumnsWithWindowsLineEnds(t *testing.T) {
	code := "\uFEFF" + strings.ReplaceAll(`resource "kubectl_manifest" "a" {
  yaml_body = <<-YAML
    apiVersion: v1
    kind: ConfigMap
    %{~ if a.b.c ~}
    metadata: {annotations: {é: "${a.b.c}"}, nmae: a}
    %{~ endif ~}
  YAML
}
`, "\n", "\r\n")
	var places []string
	for _, found := range terraformResults(t, inModule(t, "-- main.tf --\n"+code), ".")[0].Diagnostics {
		places = append(places, found.Position.String())
	}
	assert.Contains(t, places, "main.tf:6:46")
}

func TestTerraformOnlyWarnsOfASubmoduleThatIsNotCheckedOut(t *testing.T) {
	options := inModule(t, `-- main.tf --
resource "kubectl_manifest" "a" { yaml_body = file("${path.module}/upstream/deploy/a.yaml") }`)
	assert.Equal(t, check.Invalid, terraformResults(t, options, ".")[0].Status)
	require.NoError(t, os.Mkdir("upstream", 0o700))
	result := terraformResults(t, options, ".")[0]
	assert.Equal(t, check.Skipped, result.Status)
	assert.Len(t, result.Diagnostics, 1)
}

func TestTerraformCodeSharedByLinks(t *testing.T) {
	options := inModule(t, `-- common/main.tf --
resource "kubectl_manifest" "a" { yaml_body = file("${path.module}/a.yaml") }
-- dev/a.yaml --
{apiVersion: v1, kind: Namespace, metadata: {name: a}}
-- prod/other.tf --
`)
	for _, dir := range []string{"dev", "prod"} {
		if err := os.Symlink(filepath.FromSlash("../common/main.tf"), filepath.Join(dir, "main.tf")); err != nil {
			t.Skip("links cannot be made here")
		}
	}
	var got []check.Status
	for _, result := range terraformResults(t, options, ".") {
		got = append(got, result.Status)
	}
	assert.Equal(t, []check.Status{check.Skipped, check.Valid, check.Invalid}, got)
}

func TestTerraformVarFiles(t *testing.T) {
	options := inModule(t, `
-- main.tf --
variable "name" {}
resource "kubernetes_manifest" "this" {
  manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = var.name } }
}
-- terraform.tfvars --
name = "automatic"
-- first.tfvars --
name = "first"
-- last.json --
{"name": "last"}
`)
	options.VarFiles = []string{"first.tfvars", "last.json"}
	assert.Equal(t, "last", terraformResults(t, options, ".")[0].Name)

	options.VarFiles = []string{"absent.tfvars"}
	_, err := check.Prepare(t.Context(), []string{"."}, options)
	assert.ErrorContains(t, err, "absent.tfvars")
}

const plan = `{"format_version": "1.2", "terraform_version": "1.11.5", "resource_changes": [
{"address": "module.a.kubernetes_manifest.this[0]", "module_address": "module.a", "mode": "managed", "type": "kubernetes_manifest", "name": "this", "index": 0, "change": {
  "after": {"manifest": {"apiVersion": "water.example.com/v1", "kind": "Pipeline", "metadata": {"name": "a", "namespace": "a"},
    "spec": {"low": "s3cret", "stages": [null, {"name": "a", "moed": "fast"}]}}},
  "after_unknown": {"manifest": {"spec": {"owner": true, "stages": [true, {}]}}, "object": true},
  "after_sensitive": {"manifest": {"spec": {"low": true}}}}},
{"address": "kubernetes_manifest.gone", "mode": "managed", "type": "kubernetes_manifest", "change": {"after": null}},
{"address": "kubectl_manifest.later", "mode": "managed", "type": "kubectl_manifest", "change": {"after": {}, "after_unknown": {"yaml_body": true}}},
{"address": "kubectl_manifest.set[\"a\\ns3cret\"]", "mode": "managed", "type": "kubectl_manifest", "name": "set", "index": "a\ns3cret", "change": {
  "after": {"yaml_body": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nimmutable: s3cret"}, "after_sensitive": {"yaml_body": true}}}]}`

func TestTerraformPlan(t *testing.T) {
	var got []string
	for _, result := range terraformResults(t, inModule(t, "-- plan.json --\n"+plan), "plan.json") {
		line := fmt.Sprint(result.Status, " ", result.Address, " ", result.Kind)
		for _, found := range result.Diagnostics {
			line += " " + found.Path.String()
		}
		got = append(got, strings.TrimSpace(line))
	}
	assert.Equal(t, []string{
		"invalid module.a.kubernetes_manifest.this[0] Pipeline spec.low spec.stages[1].moed",
		"skipped kubectl_manifest.later",
		"invalid kubectl_manifest.set[#3] ConfigMap immutable",
	}, got)
}

func TestTerraformShowsNoSecret(t *testing.T) {
	options := inModule(t, "-- plan.json --\n"+plan+`
-- main.tf --
variable "password" {
  sensitive = true
  default   = "s3cret!"
}
variable "given" {
  sensitive = true
}
variable "low" {}
locals {
  base   = { apiVersion = "water.example.com/v1", kind = "Pipeline", metadata = { name = "a", namespace = "default" } }
  beside = { low = -1, other = sensitive("s3cret") }
  shared = { low = -1, data = "s3cret" }
}
resource "kubernetes_manifest" "variable" {
  manifest = merge(local.base, { spec = { owner = upper(trimspace("a ${var.password}")), (var.given) = 1, low = tonumber(var.given) } })
}
resource "kubernetes_manifest" "same_line" {
  for_each = { a = local.beside.low, b = var.low, c = local.shared.low }
  manifest = merge(local.base, { spec = { owner = "ops", low = each.value } })
}
resource "kubernetes_manifest" "secret" {
  manifest = { apiVersion = "v1", kind = "Secret", metadata = { name = "a", namespace = "a" }, data = { a = local.shared.data } }
}
resource "kubectl_manifest" "text" {
  yaml_body = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${var.password}}\nx${var.given}: 1"
}
resource "kubectl_manifest" "set" {
  for_each  = toset(split("---", file("secrets.yaml")))
  yaml_body = each.value
}
resource "local_sensitive_file" "a" {
  content = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, immutable: s3cret}"
}
resource "kubectl_manifest" "written" {
  yaml_body = local_sensitive_file.a.content
}
resource "kubernetes_manifest" "object" {
  manifest = merge(local.base, { spec = sensitive({ owner = "s3cret!", stages = [{ name = "a", mode = one(split(",", var.given)) }] }) })
}
-- terraform.tfvars.json --
{"low": -1, "given": "s3cret"}
-- secrets.yaml --
apiVersion: v1
kind: Secret
metadata: {name: a}
data: {a: s3cret}
---
kind: Secret
stringData: a: s3cret
-- broken.tf --
resource "kubernetes_secret" "a" { data = { a = "s3cret\q" } }
`)
	invalid := 0
	for _, result := range terraformResults(t, options, ".") {
		result.Value, result.Schema = nil, nil
		shown, err := json.Marshal(result)
		require.NoError(t, err)
		assert.NotContains(t, strings.ToLower(string(shown)), "s3cret")
		for _, found := range result.Diagnostics {
			assert.NotContains(t, found.Path.String(), "s3cret")
		}
		if len(result.Diagnostics) > 0 {
			invalid++
		}
	}
	assert.Equal(t, 13, invalid)
}

func TestTerraformLimits(t *testing.T) {
	doubling := func(step string) string {
		code := `locals { l0 = "a" }` + "\n"
		for i := range 60 {
			code += fmt.Sprintf("locals { l%d = %s }\n", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("local.l", i)))
		}
		return code
	}
	manifest := func(expr string) string { return `resource "kubernetes_manifest" "a" { manifest = ` + expr + " }\n" }
	const deep = 200_000
	modules := `module "a" { source = "./m0" }` + "\n"
	for i := range 40 {
		modules += fmt.Sprintf("-- m%d/main.tf --\nmodule \"a\" {\n source = \"../m%d\"\n count = 1000\n}\n", i, i+1)
	}
	for name, test := range map[string]struct{ code, want string }{
		"count":      {`resource "kubernetes_manifest" "a" { count = 1e12 }`, "limit of 100000 instances"},
		"default":    {"variable \"n\" { default = 1e9 }\n" + `resource "kubernetes_manifest" "a" { count = var.n }`, "limit of 100000 instances"},
		"range":      {`resource "kubernetes_manifest" "a" { for_each = toset(range(1e9)) }`, "limit of 1024 numbers"},
		"for":        {manifest(`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]`), "limit of"},
		"filter":     {manifest(`[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c if false]]]`), "limit of 2000000 steps"},
		"strings":    {doubling(`"${@}${@}"`) + manifest("local.l60"), "limit of 64 MiB"},
		"lists":      {doubling(`[@, @]`) + manifest("local.l60"), "limit of 64 MiB"},
		"format":     {manifest(`format("%9999999999s", "a")`), "limit of 64 MiB"},
		"indent":     {manifest(`indent(1e12, "a\nb")`), "limit of 64 MiB"},
		"setproduct": {manifest(`setproduct(range(1000), range(1000), range(1000))`), "limit of 64 MiB"},
		"recursion":  {manifest(`templatefile("t", {})`) + "-- t --\n" + strings.Repeat(`${templatefile("t", {})}`, 2), "limit of 64 levels"},
		"brackets":   {manifest(strings.Repeat("[", deep)), "limit of 5000 levels"},
		"operators":  {manifest(strings.Repeat("!", deep) + "true"), "limit of 5000 levels"},
		"conditions": {manifest(strings.Repeat("a ? b : ", deep) + "c"), "limit of 5000 levels"},
		"directives": {manifest(`"` + strings.Repeat("%{ if a }", deep) + `"`), "limit of 5000 levels"},
		"json":       {"-- a.tf.json --\n" + strings.Repeat("[", deep), "limit of 10000 levels"},
		"modules":    {modules + "-- m40/main.tf --\n", "limit of 200000 instances"},
		"sets":       {manifest(`toset(flatten([for a in range(200) : [for b in range(200) : {a = a, b = b}]]))`), "limit of 2000000 steps"},
		"dense":      {manifest("[" + strings.Repeat("1,", 2_000_000) + "]"), "limit of 2000000 words and signs"},
		"dense text": {manifest(`yamldecode(file("a"))`) + "-- a --\n[" + strings.Repeat("1,", 3_000_000) + "]", "limit of 2000000 steps"},
		"folder":     {manifest(`file("${path.module}/.")`), "not a regular file"},
	} {
		t.Run(name, func(t *testing.T) {
			results := terraformResults(t, inModule(t, "-- main.tf --\n"+test.code), ".")
			require.Len(t, results, 1)
			require.Len(t, results[0].Diagnostics, 1)
			assert.Equal(t, diag.Error, results[0].Diagnostics[0].Severity)
			assert.Contains(t, results[0].Diagnostics[0].Message, test.want)
		})
	}
}

func TestTerraformStopsAFloodOfFindings(t *testing.T) {
	inModule(t, `-- main.tf --
locals { data = { for i in range(500) : "k${i}" => [] } }
`+configMap("count = 500", `"a${count.index}"`, "local.data"))
	results := terraformResults(t, check.Options{}, ".")
	require.Len(t, results, 500)
	assert.Greater(t, len(results[0].Diagnostics), 400)
	require.Len(t, results[1].Diagnostics, 1)
	assert.Contains(t, results[1].Diagnostics[0].Message, "limit of 200000 findings")
}

func TestTerraformChecksManyConditionsOneAtATime(t *testing.T) {
	var labels string
	for i := range 100 {
		labels += fmt.Sprintf("l%03d = var.on ? \"a\" : \"b\"\n", i)
	}
	results := terraformResults(t, inModule(t, `-- main.tf --
variable "on" {}
resource "kubernetes_manifest" "a" {
  manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = "a", labels = {
    `+labels+`z = var.on ? "a" : "not a label"
  } } }
}`), ".")
	require.Len(t, results[0].Diagnostics, 1)
	assert.Equal(t, "metadata.labels.z", results[0].Diagnostics[0].Path.String())
}

func BenchmarkTerraformInstances(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			options := inModule(b, fmt.Sprintf(`-- main.tf --
locals { owners = { for pair in setproduct(range(%d), range(100)) : join("-", pair) => "ops" } }
resource "kubernetes_manifest" "a" {
  for_each = local.owners
  manifest = { apiVersion = "water.example.com/v1", kind = "Pipeline", metadata = { name = each.key, namespace = "a" },
    spec = { owner = lookup(local.owners, each.key), low = length(local.owners) } }
}`, count/100))
			for b.Loop() {
				require.Len(b, terraformResults(b, options, "."), count)
			}
		})
	}
}
