package config

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
)

func loaded(t testing.TB, archive string) (*Loader, *Module) {
	store, dir := testtf.Store(t, archive)
	loader := NewLoader(store)
	return loader, loader.Module(dir)
}

func TestFilesAreMergedAsTerraformDoes(t *testing.T) {
	loader, m := loaded(t, `
-- a.tf --
locals { replaced = 1 }
-- a.tofu --
locals { kept = 1 }
module "m" { source = "./first" }
-- b.tf.json --
{"resource": {"morph_manifest": {"a": {"lifecycle": {"enabled": false}}}}, "import": [{"to": "module.m[\"a.b\"].x.y[0]"}],
 "terraform": {"required_providers": {"k": {"source": "example.com/a/morph"}}}}
-- override.tf --
module "m" { source = "./second" }
-- .hidden.tf --
locals { hidden = 1 }
`)
	assert.Empty(t, loader.Broken())
	assert.Equal(t, []string{"local.kept", "module.m", "morph_manifest.a"}, slices.Sorted(maps.Keys(m.Named)))
	source, _ := m.Named["module.m"].LocalSource()
	assert.Equal(t, "./second", source)
	assert.Equal(t, Enabled, m.Named["morph_manifest.a"].Repetition())
	assert.Equal(t, map[string]bool{"module.m.x.y": true}, m.Imported)
	assert.Equal(t, "morph", m.ProviderType("k"))
}

func TestVariablesAreFoundBehindOtherNames(t *testing.T) {
	_, m := loaded(t, `
-- a.tf --
variable "a" {}
variable "b" {}
locals {
  one = [local.two, path.module, resource.other_thing.x.id]
  two = [local.one, var.a]
}
resource "other_thing" "x" { count = var.b }
`)
	two := m.Named["local.two"].Attributes["value"]
	assert.Equal(t, []string{"local.one", "local.two", "other_thing.x", ModulePath, "var.a"}, slices.Sorted(maps.Keys(m.NamesBehind(two))))
	assert.True(t, m.ReadsModulePath(two))
	assert.True(t, m.Reaches(map[string]bool{"var.a": true}, "local.one"))
	assert.False(t, m.Reaches(map[string]bool{"var.b": true}, "local.one"))
}

func TestTheLastAssignmentWinsAndEachSecretOneIsHidden(t *testing.T) {
	loader, m := loaded(t, `
-- a.tf --
variable "a" { sensitive = true }
-- terraform.tfvars --
a = "first"
b = "shown"
-- z.auto.tfvars --
a = "second"
-- broken.auto.tfvars --
=
`)
	assert.Equal(t, "second", constantText(loader.AssignmentsOf(m, nil).Value("a")))
	assert.Nil(t, loader.Store.Lines.Excerpt(diag.Position{File: "terraform.tfvars", Line: 1, Column: 1}))
	assert.NotNil(t, loader.Store.Lines.Excerpt(diag.Position{File: "terraform.tfvars", Line: 2, Column: 1}))
	assert.Equal(t, diag.Warning, loader.Broken()[filepath.Join(m.Dir, "broken.auto.tfvars")].Severity)
}

func TestNoModuleIsReadPastTheLimitOnCode(t *testing.T) {
	loader, m := loaded(t, "-- a.tf --\nlocals { a = [1, 2] }\n-- next/a.tf --\nlocals { a = 1 }\n")
	assert.Equal(t, 3, loader.nodes)
	loader.nodes += limits.CodeNodes
	assert.Empty(t, loader.Module(filepath.Join(m.Dir, "next")).Blocks)
	assert.Contains(t, loader.Broken()[filepath.Join(m.Dir, "next", "a.tf")].Message, "limit of")
}

func FuzzModule(f *testing.F) {
	f.Add("variable \"a\" {\n type = object({a = optional(string, 1)})\n}\nimport { to = a.b[c] }\nterraform {\nrequired_providers { a = {source = 1} }\n}", false)
	f.Add(`{"locals": {"a": "${b"}, "provider": {"a": [{"alias": "b"}]}, "import": {"to": "a[\"\\"}}`, true)
	f.Fuzz(func(t *testing.T, code string, isJSON bool) {
		name := map[bool]string{false: "a.tf", true: "a.tf.json"}[isJSON]
		loader, m := loaded(t, "")
		file := loader.Parser.File(name, []byte(code))
		for _, b := range (fileReader{loader.Parser, file, m}).blocks() {
			b.declareType()
			require.NotEmpty(t, b.Name)
		}
	})
}
