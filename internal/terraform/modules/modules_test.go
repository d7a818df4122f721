package modules

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
)

// instancesOf describes each instance of the module in an archive.
func instancesOf(t *testing.T, unknowns Unknowns, archive string, describe func(*Instance) string) []string {
	store, dir := testtf.Store(t, archive)
	loader := config.NewLoader(store)
	var got []string
	Root{Loader: loader, Module: loader.Module(dir)}.Evaluate(limits.NewBudget(), unknowns, func(instance *Instance) bool {
		got = append(got, instance.Address+" "+describe(instance))
		return true
	})
	assert.Empty(t, loader.Broken())
	return got
}

func manifestOf(instance *Instance) string {
	return testtf.Show(instance.Bodies[0].Argument("manifest"))
}

func TestInstances(t *testing.T) {
	got := instancesOf(t, NoVariables, `
-- main.tf --
variable "on" {}
resource "morph_manifest" "each" {
  for_each = { a = 1, "b\n" = 2 }
  manifest = each.value
}
resource "morph_manifest" "none" {
  count    = 0
  manifest = count.index
}
resource "morph_manifest" "perhaps" {
  lifecycle { enabled = var.on }
}
resource "morph_manifest" "on" {
  lifecycle { enabled = true }
  manifest = module.off
}
module "off" {
  source = "./m"
  lifecycle { enabled = false }
}
-- m/main.tf --
resource "morph_manifest" "a" { manifest = path.module }
`, func(i *Instance) string { return fmt.Sprint(manifestOf(i), " ", i.Uncertain, i.Absent) })
	assert.Equal(t, []string{
		`morph_manifest.each["a"] 1 false false`, `morph_manifest.each[#2] 2 false false`, "morph_manifest.none ? true true",
		"morph_manifest.perhaps null true false", "morph_manifest.on null false false", "module.off.morph_manifest.a 'm' true true",
	}, got)
}

func TestUnknowns(t *testing.T) {
	for unknowns, want := range map[Unknowns]string{NoVariables: "[1, 2, 3]", RootDefaults: "[?, 2, 3]", AllDefaults: "[?, ?, 3]", AllVariables: "[?, ?, ?]"} {
		assert.Equal(t, []string{"module.m.morph_manifest.a " + want}, instancesOf(t, unknowns, `
-- main.tf --
variable "a" { default = 1 }
module "m" {
  source = "./m"
  a      = var.a
  c      = 3
}
-- m/main.tf --
variable "a" {}
variable "b" { default = 2 }
variable "c" {}
resource "morph_manifest" "a" { manifest = [var.a, var.b, var.c] }
`, manifestOf))
	}
}

func TestProvidersAreFollowedToTheirConfiguration(t *testing.T) {
	got := instancesOf(t, NoVariables, `
-- main.tf --
resource "kubernetes_manifest" "east" { provider = kubernetes.east }
resource "kubernetes_manifest" "keyed" { provider = kubernetes.by_region["a"] }
module "inherits" { source = "./m" }
module "passed" {
  source    = "./m"
  providers = { kubernetes = kubernetes.east }
}
module "own" { source = "./own" }
-- m/main.tf --
resource "kubernetes_manifest" "a" {}
-- own/main.tf --
provider "kubernetes" {}
resource "kubernetes_manifest" "a" {}
`, func(i *Instance) string { return i.Cluster })
	assert.Equal(t, []string{
		"kubernetes_manifest.east provider.east", `kubernetes_manifest.keyed provider.by_region"a"`, "module.inherits.kubernetes_manifest.a provider.",
		"module.passed.kubernetes_manifest.a provider.east", "module.own.kubernetes_manifest.a module.own.provider.",
	}, got)
}
