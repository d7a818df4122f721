package terragrunt

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
)

const around = `
-- module/main.tf --
-- live/prod/web/inner/main.tf --
-- live/root.hcl --
terraform { source = "../../../module" }
locals { key = path_relative_to_include() }
inputs = { list = [1], map = { a = 1, inner = { b = 2 } }, kept = "root" }
-- live/open.hcl --
inputs = merge(run_cmd("a"), { list = run_cmd("b") })
-- live/prod/stage.hcl --
locals {
  name = basename(get_terragrunt_dir())
  unit = basename(get_original_terragrunt_dir())
}
`

const includeRoot = "include \"root\" {\n path = find_in_parent_folders(\"root.hcl\")\n"

func unitOf(t testing.TB, code string) ([]*Unit, *config.Loader) {
	store, dir := testtf.Store(t, "-- live/prod/web/terragrunt.hcl --\n"+code+around)
	loader := config.NewLoader(store)
	return Units(loader, []string{filepath.Join(dir, "live", "prod", "web", FileName)}), loader
}

func TestInputs(t *testing.T) {
	only := func(expression string) string {
		return includeRoot + "merge_strategy = \"no_merge\"\n}\nlocals { self = local.self }\ninputs = { v = " + expression + " }"
	}
	for code, want := range map[string]string{
		includeRoot + "}\ninputs = { list = [2], map = { c = 3 } }":                                        `{kept: 'root', list: [2], map: {c: 3}}`,
		includeRoot + "merge_strategy = \"deep\"\n}\ninputs = { list = [2], map = { inner = { c = 3 } } }": `{kept: 'root', list: [1, 2], map: {a: 1, inner: {b: 2, c: 3}}}`,
		"include {\n path = \"../../open.hcl\"\n merge_strategy = \"deep\"\n}\ninputs = { list = [2] }":    `{list: [..., 2], ?: ...}`,

		only(`include.root.locals.key`): `{v: 'prod/web'}`,
		only(`[path_relative_from_include("root"), basename(get_parent_terragrunt_dir())]`):                  `{v: ['../..', 'live']}`,
		only(`read_terragrunt_config(find_in_parent_folders("stage.hcl")).locals`):                           `{v: {name: 'prod', unit: 'web'}}`,
		only(`[find_in_parent_folders("absent.hcl", "none"), try(read_terragrunt_config("absent.hcl"), 1)]`): `{v: ['none', 1]}`,
		only(`[run_cmd("true"), dependency.db.outputs.host, get_env("A"), local.self]`):                      `{v: [?, ?, ?, ?]}`,
	} {
		units, loader := unitOf(t, code)
		require.Len(t, units, 1, code)
		assert.Empty(t, loader.Broken(), code)
		assert.Equal(t, want, testtf.Show(units[0].Inputs), code)
	}
}

func TestSources(t *testing.T) {
	for source, want := range map[string]string{
		`"../../..//module"`:                          "module",
		`"${get_terragrunt_dir()}/../../../module?a"`: "module",
		`"inner"`:                           "inner",
		`null`:                              "web",
		`"github.com/example/modules//app"`: "",
		`"tfr:///example/app/kubernetes"`:   "",
		`"${run_cmd("pwd")}/module"`:        "",
	} {
		units, loader := unitOf(t, "terraform { source = "+source+" }")
		assert.Empty(t, loader.Broken(), source)
		if want == "" {
			assert.Empty(t, units, source)
		} else if assert.Len(t, units, 1, source) {
			assert.Equal(t, want, filepath.Base(units[0].Module.Dir))
		}
	}
}

func TestVarFilesAreThoseThatExist(t *testing.T) {
	units, _ := unitOf(t, `terraform {
  extra_arguments "a" {
    arguments          = ["-lock=false", "-var-file=../stage.hcl"]
    optional_var_files = ["absent.tfvars", run_cmd("a")]
  }
}`)
	require.Len(t, units, 1)
	require.Len(t, units[0].VarFiles, 1)
	assert.Equal(t, "stage.hcl", filepath.Base(units[0].VarFiles[0]))
}

func TestInputsPastALimitAreAnError(t *testing.T) {
	units, loader := unitOf(t, "locals { n = range(1000) }\ninputs = { a = [for a in local.n : [for b in local.n : [for c in local.n : 1]]] }")
	assert.Empty(t, units)
	require.Len(t, loader.Broken(), 1)
	for _, problem := range loader.Broken() {
		assert.Contains(t, problem.Message, "limit")
	}
}

func FuzzUnits(f *testing.F) {
	f.Add("include { path = \"terragrunt.hcl\" }\ninputs = include.inputs")
	f.Add("include \"a\" { path = include.a.inputs }\ninputs = read_terragrunt_config(\".\")\nterraform { source = 1 }")
	f.Add("inputs = [get_repo_root(), get_path_to_repo_root(), get_path_from_repo_root(), local, include, get_env(1, 2)]")
	f.Fuzz(func(t *testing.T, code string) {
		_, loader := unitOf(t, code)
		for _, problem := range loader.Broken() {
			assert.NotContains(t, problem.Message, "the evaluator failed")
		}
	})
}
