package schema_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

const crds = `
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, scope: Cluster,
  names: {kind: Kettle, plural: kettles, shortNames: [ket]}, versions: [
    {name: v1, served: true, deprecated: true, deprecationWarning: use v2, schema: {openAPIV3Schema: {type: object}}},
    {name: v2, served: true, schema: {openAPIV3Schema: {type: object}}},
    {name: v3, served: false}]}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Broken},
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: text}}}]}}
`

func withCRDs() *schema.Registry {
	return must(openapi.Load(openapi.Bytes("crds.yaml", []byte("#"+crds)), openapi.Kubernetes("1.34")))
}

func TestEachFailedLookupHasOneReason(t *testing.T) {
	registry := withCRDs()
	for name, want := range map[[2]string]error{
		{"example.com/v1", "Pot"}:               schema.ErrUnknownKind,
		{"other.example.com/v1", "Pot"}:         schema.ErrUnknownKind,
		{"apps/v1", "Pot"}:                      schema.ErrUnknownKind,
		{"v1", "Deployment"}:                    schema.ErrUnknownKind,
		{"example.com/v3", "Kettle"}:            schema.ErrUnservedVersion,
		{"example.com/v9", "Kettle"}:            schema.ErrUnservedVersion,
		{"apps/v9", "Deployment"}:               schema.ErrUnservedVersion,
		{"policy/v1beta1", "PodSecurityPolicy"}: schema.ErrUnservedVersion,
		{"example.com/v1", "Broken"}:            schema.ErrBrokenSchema,
	} {
		_, err := registry.Lookup(name[0], name[1])
		for _, reason := range []error{schema.ErrUnknownKind, schema.ErrUnservedVersion, schema.ErrBrokenSchema} {
			assert.Equal(t, errors.Is(want, reason), errors.Is(err, reason), "%s: %v", name, reason)
		}
	}
}

func TestKindsListsWhatLookupFinds(t *testing.T) {
	registry := withCRDs()
	var custom []schema.Kind
	for _, kind := range registry.Kinds() {
		_, err := registry.Lookup(kind.APIVersion, kind.Kind)
		assert.NoError(t, err)
		assert.NotEmpty(t, kind.Plural)
		if kind.Kind == "Kettle" || kind.Kind == "Broken" {
			custom = append(custom, kind)
		}
	}
	assert.Equal(t, []schema.Kind{
		{APIVersion: "example.com/v1", Kind: "Kettle", Plural: "kettles", ShortNames: []string{"ket"}, Scope: schema.Cluster, Deprecation: "use v2"},
		{APIVersion: "example.com/v2", Kind: "Kettle", Plural: "kettles", ShortNames: []string{"ket"}, Scope: schema.Cluster},
	}, custom)
}

func TestAWalkOfEveryBuiltinKindEnds(t *testing.T) {
	registry, cycles := withCRDs(), 0
	var walk func(s *schema.Schema)
	walk = func(s *schema.Schema) {
		if value, found := s.Default(); found {
			assert.False(t, value.IsNull())
			assert.True(t, value.Type().UsableAs(s.Type()))
		}
		if s.Cyclic() {
			cycles++
		} else if s != nil {
			for _, name := range s.Fields() {
				walk(s.Field(name))
			}
			walk(s.Element())
		}
	}
	for _, kind := range registry.Kinds() {
		walk(must(registry.Lookup(kind.APIVersion, kind.Kind)))
	}
	assert.Equal(t, 1, cycles, "only a CRD's schema holds itself")
}
