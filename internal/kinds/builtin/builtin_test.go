package builtin_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
)

const (
	core       = "io.k8s.api.core.v1."
	meta       = "io.k8s.apimachinery.pkg.apis.meta.v1."
	extensions = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1."
)

type object = map[string]any

func asObject(value any) object {
	o, _ := value.(object)
	return o
}

func open(t testing.TB, name string) *builtin.Release {
	t.Helper()
	release, err := builtin.Open(name)
	require.NoError(t, err)
	return release
}

func eachRelease(t *testing.T, test func(*testing.T, *builtin.Release)) {
	t.Helper()
	for _, name := range builtin.Releases() {
		t.Run(name, func(t *testing.T) { test(t, open(t, name)) })
	}
}

func definition(t *testing.T, release *builtin.Release, name string) object {
	t.Helper()
	text, ok := release.Definition(name)
	require.True(t, ok, "no definition of %s", name)
	var schema object
	require.NoError(t, json.Unmarshal(text, &schema), name)
	return schema
}

func walk(node object, visit func(object)) {
	if node == nil {
		return
	}
	visit(node)
	walk(asObject(node["items"]), visit)
	walk(asObject(node["additionalProperties"]), visit)
	for _, property := range asObject(node["properties"]) {
		walk(asObject(property), visit)
	}
}

// reachable follows every reference from every served kind.
func reachable(t *testing.T, release *builtin.Release) map[string]object {
	t.Helper()
	found := map[string]object{}
	var follow func(object)
	follow = func(node object) {
		if name, ok := node["$ref"].(string); ok && found[name] == nil {
			found[name] = definition(t, release, name)
			walk(found[name], follow)
		}
	}
	for _, resource := range release.Resources() {
		follow(object{"$ref": resource.Definition})
	}
	return found
}

func specialDefinitions() map[string]object {
	freeForm := object{"x-kubernetes-preserve-unknown-fields": true}
	return map[string]object{
		"io.k8s.apimachinery.pkg.api.resource.Quantity":   {"format": "quantity"},
		"io.k8s.apimachinery.pkg.util.intstr.IntOrString": {"x-kubernetes-int-or-string": true},
		"io.k8s.apimachinery.pkg.runtime.RawExtension":    freeForm,
		meta + "Time":                               {"type": "string", "format": "date-time"},
		meta + "MicroTime":                          {"type": "string", "format": "date-time-micro"},
		meta + "FieldsV1":                           freeForm,
		extensions + "JSON":                         freeForm,
		extensions + "JSONSchemaPropsOrArray":       freeForm,
		extensions + "JSONSchemaPropsOrBool":        freeForm,
		extensions + "JSONSchemaPropsOrStringArray": freeForm,
	}
}

func TestReleasesAreConsecutive(t *testing.T) {
	releases := builtin.Releases()
	require.Subset(t, releases, []string{"1.31", "1.38"})
	for i, name := range releases {
		assert.Equal(t, "1."+strconv.Itoa(31+i), name)
		assert.Equal(t, 31+i, open(t, name).Minor())
	}
}

func TestOpenListsTheReleasesWhenItHasNoSuch(t *testing.T) {
	for _, name := range []string{"", "1.30", "34", "v1.34", "1.34.3", "../data/1.34"} {
		_, err := builtin.Open(name)
		assert.ErrorContains(t, err, strconv.Quote(name)+"; choose one of 1.31, 1.32")
	}
}

func TestDefinitionsAreWellFormed(t *testing.T) {
	eachRelease(t, func(t *testing.T, release *builtin.Release) {
		definitions := reachable(t, release)
		require.Greater(t, len(definitions), 400)
		for name, schema := range definitions {
			if want, ok := specialDefinitions()[name]; ok {
				assert.Equal(t, want, schema, name)
				continue
			}
			walk(schema, func(node object) {
				assert.NotEqual(t, node["$ref"] == nil, node["type"] == nil, "%s: want a type or a reference: %v", name, node)
				assert.Equal(t, node["type"] == "array", node["items"] != nil, name)
				assert.Equal(t, node["x-kubernetes-list-type"] == "map", node["x-kubernetes-list-map-keys"] != nil, name)
				assert.Nil(t, node["description"], name)
				if node["enum"] != nil && node["default"] != nil {
					assert.Contains(t, node["enum"], node["default"], name)
				}
				keys, _ := node["x-kubernetes-list-map-keys"].([]any)
				for _, key := range keys {
					item, _ := asObject(node["items"])["$ref"].(string)
					assert.Contains(t, definitions[item]["properties"], key, name)
				}
			})
		}
	})
}

func TestProperties(t *testing.T) {
	eachRelease(t, func(t *testing.T, release *builtin.Release) {
		for _, row := range []struct{ definition, property, want string }{
			{core + "ContainerPort", "protocol", `{"type":"string","enum":["SCTP","TCP","UDP"],"default":"TCP"}`},
			{core + "ContainerPort", "containerPort", `{"type":"integer","format":"int32"}`},
			{core + "LocalObjectReference", "name", `{"type":"string"}`},
			{core + "AzureDiskVolumeSource", "readOnly", `{"type":"boolean","default":false,"x-pointer":true}`},
			{core + "Secret", "data", `{"type":"object","additionalProperties":{"type":"string","format":"byte"}}`},
			{core + "Volume", "emptyDir", `{"$ref":"` + core + `EmptyDirVolumeSource","x-pointer":true}`},
			{core + "Container", "ports", `{"type":"array","items":{"$ref":"` + core + `ContainerPort"},
				"x-kubernetes-list-type":"map","x-kubernetes-list-map-keys":["containerPort","protocol"]}`},
			{extensions + "JSONSchemaProps", "not", `{"$ref":"` + extensions + `JSONSchemaProps","x-pointer":true}`},
			{extensions + "JSONSchemaProps", "$ref", `{"type":"string","x-pointer":true}`},
			{extensions + "JSONSchemaProps", "description", `{"type":"string"}`},
		} {
			got, err := json.Marshal(asObject(definition(t, release, row.definition)["properties"])[row.property])
			require.NoError(t, err)
			assert.JSONEq(t, row.want, string(got), "%s.%s", row.definition, row.property)
		}
	})
}

func TestOnlyDefinitionsOfServedKindsAreFound(t *testing.T) {
	release := open(t, "1.34")
	for _, name := range []string{"", "resources", core + "PodList", meta + "Status", "io.k8s.api.batch.v1beta1.CronJob"} {
		_, ok := release.Definition(name)
		assert.False(t, ok, name)
	}
}

func TestKindsAreSortedAndEitherServedOrNot(t *testing.T) {
	eachRelease(t, func(t *testing.T, release *builtin.Release) {
		var served, unserved []string
		for _, r := range release.Resources() {
			served = append(served, r.APIVersion+" "+r.Kind)
		}
		for _, u := range release.Unserved() {
			unserved = append(unserved, u.APIVersion+" "+u.Kind)
			assert.NotContains(t, served, u.APIVersion+" "+u.Kind)
			assert.False(t, u.RemovedIn != "" && u.IntroducedIn != "", "%v", u)
			assert.Contains(t, served, cmp.Or(u.Replacement, served[0]))
		}
		assert.IsIncreasing(t, served)
		assert.IsIncreasing(t, unserved)
	})
}

func TestResources(t *testing.T) {
	assert.Contains(t, open(t, "1.37").Resources(), builtin.Resource{
		APIVersion: "apps/v1", Kind: "Deployment", Plural: "deployments", ShortNames: []string{"deploy"},
		Namespaced: true, StatusSubresource: true, Definition: "io.k8s.api.apps.v1.Deployment",
	})
	endpoints := builtin.Resource{
		APIVersion: "v1", Kind: "Endpoints", Plural: "endpoints", ShortNames: []string{"ep"},
		Namespaced: true, Definition: core + "Endpoints",
	}
	assert.Contains(t, open(t, "1.32").Resources(), endpoints)
	endpoints.DeprecatedIn, endpoints.Replacement = "1.33", "discovery.k8s.io/v1 EndpointSlice"
	assert.Contains(t, open(t, "1.33").Resources(), endpoints)
}

func TestUnserved(t *testing.T) {
	for _, row := range []struct{ release, apiVersion, kind, removed, introduced, replacement string }{
		{"1.31", "extensions/v1beta1", "Ingress", "1.22", "", "networking.k8s.io/v1 Ingress"},
		{"1.37", "apps/v1beta2", "Deployment", "1.16", "", "apps/v1 Deployment"},
		{"1.37", "policy/v1beta1", "PodSecurityPolicy", "1.25", "", ""},
		{"1.37", "autoscaling/v2beta1", "HorizontalPodAutoscaler", "1.25", "", "autoscaling/v2 HorizontalPodAutoscaler"},
		{"1.37", "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "1.22", "", "apiextensions.k8s.io/v1 CustomResourceDefinition"},
		{"1.31", "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema", "1.26", "", "flowcontrol.apiserver.k8s.io/v1 FlowSchema"},
		{"1.38", "resource.k8s.io/v1beta1", "ResourceClaim", "1.38", "", "resource.k8s.io/v1 ResourceClaim"},
		{"1.32", "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "1.32", "", "flowcontrol.apiserver.k8s.io/v1 FlowSchema"},
		{"1.31", "resource.k8s.io/v1", "ResourceClaim", "", "1.34", ""},
		{"1.33", "resource.k8s.io/v1beta2", "ResourceClaim", "", "", ""},
		{"1.34", "resource.k8s.io/v1beta2", "ResourceClaim", "", "", "resource.k8s.io/v1 ResourceClaim"},
		{"1.32", "coordination.k8s.io/v1alpha1", "LeaseCandidate", "1.32", "", ""},
	} {
		assert.Contains(t, open(t, row.release).Unserved(), builtin.Unserved{
			APIVersion: row.apiVersion, Kind: row.kind, RemovedIn: row.removed, IntroducedIn: row.introduced, Replacement: row.replacement,
		}, row.release)
	}
}

func TestConcurrentCallersOwnWhatTheyGet(t *testing.T) {
	shared, fresh := open(t, "1.34"), open(t, "1.34")
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			text, _ := shared.Definition(core + "Pod")
			clear(text)
			resources := shared.Resources()
			for _, r := range resources {
				clear(r.ShortNames)
			}
			slices.Reverse(resources)
			clear(shared.Unserved())
		})
	}
	callers.Wait()
	assert.Equal(t, definition(t, fresh, core+"Pod"), definition(t, shared, core+"Pod"))
	assert.Equal(t, fresh.Resources(), shared.Resources())
	assert.Equal(t, fresh.Unserved(), shared.Unserved())
}

func BenchmarkFirstUse(b *testing.B) {
	for name, use := range map[string]func(*builtin.Release){
		"ObjectMeta": func(r *builtin.Release) { r.Definition(meta + "ObjectMeta") },
		"Resources":  func(r *builtin.Release) { r.Resources() },
		"Pod":        func(r *builtin.Release) { r.Definition(core + "Pod") },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				use(open(b, "1.37"))
			}
		})
	}
}
