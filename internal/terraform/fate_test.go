package terraform

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func onlyRoot(t *testing.T, archive string) *Root {
	store, dir := testtf.Store(t, archive)
	roots := NewLoader(store).Load([]string{dir})
	require.Len(t, roots, 1)
	return roots[0]
}

func TestFate(t *testing.T) {
	root := onlyRoot(t, `-- main.tf --
variable "unknown" {}
resource "kubernetes_namespace_v1" "same" {}
resource "kubernetes_namespace_v1" "counted" { count = 1 }
resource "kubernetes_namespace_v1" "off" { count = 0 }
resource "kubernetes_namespace_v1" "perhaps" { for_each = var.unknown }
resource "kubernetes_namespace_v1" "guarded" {
  for_each = toset(["a"])
  lifecycle { prevent_destroy = true }
}
resource "kubernetes_namespace_v1" "keyed" { for_each = toset(["a", "b"]) }
moved {
  from = kubernetes_namespace_v1.keyed
  to   = kubernetes_namespace_v1.keyed["a"]
}
moved {
  from = kubernetes_namespace.second
  to   = module.new.kubernetes_namespace_v1.before
}
moved {
  from = kubernetes_namespace.first
  to   = kubernetes_namespace.second
}
moved {
  from = module.old
  to   = module.new
}
module "new" { source = "./child" }
module "remote" { source = "example/thing/aws" }
removed {
  from = module.forgotten
  lifecycle { destroy = false }
}
removed {
  from = kubernetes_namespace.destroyed
  lifecycle { destroy = true }
}
-- child/main.tf --
resource "kubernetes_namespace_v1" "after" {}
moved {
  from = kubernetes_namespace_v1.before
  to   = kubernetes_namespace_v1.after
}
`)
	const ns, inChild = "kubernetes_namespace_v1.", "module.new.kubernetes_namespace_v1.after"
	for earlier, want := range map[string]struct {
		address string
		isKept  bool
	}{
		ns + "same":                         {},
		ns + "same[0]":                      {address: ns + "same"},
		ns + "counted":                      {address: ns + "counted[0]"},
		ns + "off[0]":                       {},
		ns + "gone":                         {},
		ns + `perhaps["a"]`:                 {isKept: true},
		ns + `guarded["b"]`:                 {isKept: true},
		ns + "keyed":                        {address: ns + `keyed["a"]`},
		ns + `keyed["b"]`:                   {},
		"kubernetes_namespace.first":        {address: inChild},
		"module.old." + ns + "before":       {address: inChild},
		"module.older." + ns + "a":          {},
		"module.remote." + ns + "a":         {isKept: true},
		"module.forgotten[1]." + ns + "a":   {isKept: true},
		"kubernetes_namespace.destroyed[0]": {},
	} {
		if want.address == "" {
			want.address = earlier
		}
		address, isKept := root.Fate(earlier)
		assert.Equal(t, want.address, address, earlier)
		assert.Equal(t, want.isKept, isKept, earlier)
	}

	_, isKept := onlyRoot(t, "-- main.tf --\nresource {").Fate(ns + "a")
	assert.True(t, isKept, "code that cannot be parsed destroys nothing")
}

func TestAPlanWarnsOfTheDataThatItDestroys(t *testing.T) {
	plan, found := yamljson.ParseJSON("plan.json", []byte(`{"format_version": "1.2", "resource_changes": [
{"address": "kubernetes_namespace.a", "type": "kubernetes_namespace", "change": {"actions": ["delete"], "before": {"metadata": [{"name": "a"}]}}},
{"address": "kubernetes_namespace.b", "type": "kubernetes_namespace", "change": {"actions": ["forget"], "before": {"metadata": [{"name": "b"}]}}},
{"address": "kubernetes_config_map.c", "type": "kubernetes_config_map", "change": {"actions": ["delete"], "before": {"metadata": [{"name": "c"}]}}},
{"address": "morph_manifest.d", "type": "morph_manifest", "change": {"actions": ["delete"],
  "before": {"on_destroy": "keep", "manifest": {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "d"}}}}},
{"address": "kubernetes_manifest.e", "type": "kubernetes_manifest", "change": {"actions": ["create", "delete"],
  "before": {"manifest": {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "e"}}},
  "after": {"manifest": {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "e"}}}}}]}`))
	require.Empty(t, found)
	var warnings []string
	for _, r := range Planned(plan).Resources {
		for _, found := range r.Diagnostics {
			assert.Equal(t, diag.CodeDataLoss, found.Code)
			warnings = append(warnings, found.Message)
		}
	}
	assert.Equal(t, []string{`the plan deletes the Namespace "a", and what it holds is lost`, `the plan replaces the PersistentVolume "e", and what it holds is lost`}, warnings)
}
