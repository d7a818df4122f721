//go:build acceptance

package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// largeCRD has about 270 fields in each of one to three versions.
func largeCRD(n int) map[string]any {
	type object = map[string]any
	leaves := object{"free": object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
	spec := object{"low": object{"type": "integer"}, "high": object{"type": "integer"}}
	for i := range 25 {
		leaves[fmt.Sprint("leaf", i)] = object{"type": "string", "description": strings.Repeat("Words. ", 20)}
	}
	for i := range 10 {
		spec[fmt.Sprint("list", i)] = object{"type": "array", "items": object{"type": "object", "properties": leaves}}
	}
	var versions []any
	for v := range 1 + n%3 {
		versions = append(versions, object{"name": fmt.Sprint("v", v+1), "served": true, "storage": v == 0,
			"schema": object{"openAPIV3Schema": object{"type": "object", "properties": object{"spec": object{
				"type": "object", "properties": spec,
				"x-kubernetes-validations": []any{object{"rule": "self.low <= self.high", "message": "low must not pass high"}},
			}}}}})
	}
	return object{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": object{"name": fmt.Sprintf("part%ds.example.com", n)},
		"spec": object{"group": "example.com", "scope": "Namespaced", "versions": versions,
			"names": object{"kind": fmt.Sprint("Part", n), "plural": fmt.Sprintf("part%ds", n)}}}
}

func TestPlanWithoutCluster(t *testing.T) {
	w := newWorkspace(t, buildProvider(t), "", "")
	var files []string
	for n := range 10 {
		text, err := json.Marshal(largeCRD(n))
		require.NoError(t, err)
		files = append(files, fmt.Sprintf("crd-%d.json", n))
		w.write(files[n], string(text))
	}
	w.settings["crds"] = files
	const definitions = `
resource "morph_manifest" "definition" {
  count    = 10
  manifest = jsondecode(file("crd-${count.index}.json"))
}`
	const objects = `
resource "morph_manifest" "part" {
  count = 10
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Part${count.index}"
    metadata   = { name = "a", namespace = "default" }
    spec       = { low = 1, high = 2, list7 = [{ leaf3 = "known" }, { free = { n = count.index } }] }
  }
}
output "known" { value = nonsensitive(morph_manifest.part[9].object.spec.list7[0].leaf3) }`
	w.configure(definitions + objects)
	var first string
	for run := range 10 {
		require.Len(t, w.run("plan", "-out=saved.plan").actions, 20)
		var planned struct {
			Changes json.RawMessage                `json:"resource_changes"`
			Outputs map[string]struct{ After any } `json:"output_changes"`
		}
		require.NoError(t, json.Unmarshal([]byte(w.show("-json", "saved.plan")), &planned))
		assert.Equal(t, "known", planned.Outputs["known"].After)
		if run == 0 {
			first = string(planned.Changes)
		}
		require.True(t, first == string(planned.Changes), "plan %d differs from the first", run+1)
	}

	w.configure(strings.NewReplacer("low = 1", "low = 3").Replace(objects))
	assert.Contains(t, w.try("plan").errors, "spec: low must not pass high")
	w.configure(strings.NewReplacer("{ free =", "{ fre =").Replace(objects))
	assert.Contains(t, w.try("plan").errors, `spec.list7[1].fre: unknown field; did you mean "free"?`)
}
