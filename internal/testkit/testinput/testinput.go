// Package testinput gives tests values, schemas and verdicts in a line each.
package testinput

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Values parses each document of a YAML text. The word UNKNOWN stands for an unknown value.
func Values(t testing.TB, text string) []*tree.Value {
	t.Helper()
	var values []*tree.Value
	for document := range yamljson.Split("test.yaml", []byte("---\n"+text)) {
		value, found := document.Parse()
		require.NoError(t, found.Err(), text)
		if value != nil {
			values = append(values, value.Rewrite(func(part *tree.Value) *tree.Value {
				if part.Text() == "UNKNOWN" {
					return tree.NewUnknown(part.Pos())
				}
				return part
			}))
		}
	}
	return values
}

// Value is Values for one document. It is nil for an empty text.
func Value(t testing.TB, text string) *tree.Value {
	t.Helper()
	if values := Values(t, text); len(values) > 0 {
		return values[0]
	}
	return nil
}

// Object returns a manifest in flow style, of a kind such as "apps/v1 Deployment". It
// is named "a", unless the body starts with metadata.
func Object(kind, body string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	if !strings.HasPrefix(body, "metadata:") {
		body = "metadata: {name: a}, " + body
	}
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", " + body + "}"
}

// CRD returns the definition of the namespaced kind "example.com/v1 Thing", with a schema for its spec.
func CRD(spec string) string {
	return "---\n" + Object("apiextensions.k8s.io/v1 CustomResourceDefinition", `metadata: {name: things.example.com}, spec: {
		group: example.com, scope: Namespaced, names: {kind: Thing, plural: things},
		versions: [{name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
			status: {type: object, properties: {phase: {type: string}}}, spec: `+spec+`}}}}]}`)
}

// Registry returns the kinds of a release, and of some CRDs.
func Registry(t testing.TB, release string, crds ...string) *kinds.Registry {
	t.Helper()
	catalog, err := load.New(release)
	require.NoError(t, err)
	for _, crd := range crds {
		_, err = catalog.Add([]load.File{load.Bytes("crd.yaml", []byte(crd))})
		require.NoError(t, err)
	}
	return catalog.Registry()
}

// Kind returns the kind of a resource.
func Kind(t testing.TB, registry *kinds.Registry, resource *tree.Value) *kinds.Kind {
	t.Helper()
	handle, err := registry.For(resource)
	require.NoError(t, err)
	return handle.Kind()
}

// Outcome returns the severity, code and path of each diagnostic, with "; " between them.
func Outcome(found diag.List) string {
	lines := make([]string, len(found))
	for i, d := range found {
		lines[i] = strings.TrimSpace(string(d.Severity) + " " + string(d.Code) + " " + d.Path.String())
	}
	return strings.Join(lines, "; ")
}

// Definition returns the schema T of an OpenAPI 3.1 document, whose schemas are given
// as YAML. There "#/X/" stands for their place.
func Definition(t testing.TB, schemas string) *kinds.Handle {
	t.Helper()
	document := "openapi: 3.1.0\ncomponents:\n  schemas: " + strings.ReplaceAll(schemas, "#/X/", "#/components/schemas/")
	registry := Registry(t, "1.34", document)
	require.Empty(t, registry.Problems())
	handle, err := registry.Definition("T")
	require.NoError(t, err)
	return handle
}
