package terraform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// findingsIn checks the files of an archive, and returns each finding with its line and path.
func findingsIn(t *testing.T, archive string) (all []string) {
	t.Helper()
	for _, result := range terraformResults(t, inModule(t, archive), ".") {
		for _, found := range result.Diagnostics {
			all = append(all, fmt.Sprintf("%s:%d: %s: %s", found.Position.File, found.Position.Line, found.Path, found.Message))
		}
	}
	return all
}

func TestTypedResourcesInJSON(t *testing.T) {
	found := findingsIn(t, `-- main.tf.json --
{"resource": {"kubernetes_service_v1": {"web": {
  "//": "a comment", "count": 1, "lifecycle": {"prevent_destroy": true},
  "metadata": {"name": "web", "labels": {"dynamic": "yes", "spec": "${count.index}"}},
  "spec": [{
    "port": {"name": "a", "port": 80},
    "dynamic": {"port": {"for_each": {"b": 81,
      "c": 90000}, "iterator": "p", "content": {"name": "${p.key}", "port": "${p.value}"}}}}]},
  "other": {"metadata": [{"name": "${upper(kubernetes_service_v1.web[0].metadata[0].name)}"}], "spec": {"type": "ExternalName", "external_name": "a"}}}}}
`)
	require.Len(t, found, 2)
	assert.Contains(t, found[0], "main.tf.json:7: spec[0].port[2].port: is 90000")
	assert.Contains(t, found[1], `main.tf.json:8: metadata[0].name: is "WEB"`)
}

func TestTypedResourcesInAPlan(t *testing.T) {
	change := func(name, actions, before, after string) string {
		return fmt.Sprintf(`{"address": "kubernetes_ingress_class_v1.%s", "mode": "managed", "type": "kubernetes_ingress_class_v1", "name": %[1]q,
			"change": {"actions": %s, "before": %s, "after": %s, "after_unknown": {"id": true, "metadata": [{"uid": true}]}}}`, name, actions, before, after)
	}
	class := func(name, controller string) string {
		return fmt.Sprintf(`{"metadata": [{"name": %q, "generate_name": "", "labels": null, "generation": 1}], "spec": [{"controller": %q, "parameters": []}]}`, name, controller)
	}
	found := findingsIn(t, "-- plan.json --\n"+strings.ReplaceAll(`{"format_version": "1.2", "resource_changes": [`+strings.Join([]string{
		change("updated", `["update"]`, class("a", "example.com/old"), class("a", "example.com/new")),
		change("replaced", `["delete", "create"]`, class("b", "example.com/old"), class("b", "example.com/new")),
		change("deleted", `["delete"]`, class("c", "not valid"), "null"),
	}, ",")+"]}", "\n", ""))
	require.Len(t, found, 1)
	assert.Contains(t, found[0], "spec[0].controller: ")
}

func TestTypedResourcesKeepSecretsOutOfExcerpts(t *testing.T) {
	results := terraformResults(t, inModule(t, `-- main.tf --
locals { both = { name = "Bad Name", password = "sesame" } }
resource "kubernetes_secret" "a" {
  metadata { name = "a" }
  data = { password = local.both.password }
}
resource "kubernetes_config_map" "b" {
  metadata {
    name   = local.both.name
    labels = { a = "${kubernetes_secret.a.data.password}!" }
  }
}
resource "kubernetes_config_map" "c" {
  metadata { name = "${local.both.name}" }
}
`), ".")
	require.Len(t, results, 3)
	require.Len(t, results[1].Diagnostics, 2)
	for _, result := range results {
		assert.NotContains(t, fmt.Sprintf("%+v", result.Diagnostics), "sesame")
		for _, found := range result.Diagnostics {
			assert.NotContains(t, fmt.Sprint(found.Excerpt), "sesame")
		}
	}
}

func TestATypedFindingNamesOtherFieldsAsTerraformDoes(t *testing.T) {
	found := findingsIn(t, `-- main.tf --
resource "kubernetes_pod_disruption_budget_v1" "a" {
  metadata { name = "a" }
  spec {
    min_available   = 1
    max_unavailable = 1
  }
}
`)
	assert.Equal(t, []string{`main.tf:4: spec[0].min_available: must not be set together with "max_unavailable"`}, found)
}

func TestAnUnknownCertificateDoesNotExcuseAMissingKey(t *testing.T) {
	found := findingsIn(t, `-- main.tf --
resource "kubernetes_secret_v1" "a" {
  metadata { name = "a" }
  type = "kubernetes.io/tls"
  data = { "tls.crt" = tls_self_signed_cert.a.cert_pem, "tls.pem" = tls_private_key.a.private_key_pem }
}
`)
	require.Len(t, found, 1)
	assert.Contains(t, found[0], `["tls.key"]: required field is missing`)
}
