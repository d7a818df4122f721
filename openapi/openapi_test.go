package openapi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

func crd(kind, spec string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  names: {kind: %s, plural: things}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: %s
  - {name: v2, served: false}
`, kind, spec)
}

func load(t *testing.T, files map[string]string) *schema.Registry {
	t.Helper()
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	registry, err := openapi.Load(openapi.FS(fsys), openapi.Kubernetes("v1.34.2"))
	require.NoError(t, err)
	return registry
}

func specType(t *testing.T, registry *schema.Registry, kind string) string {
	t.Helper()
	s, err := registry.Lookup("example.com/v1", kind)
	require.NoError(t, err)
	return strings.ReplaceAll(s.Field("spec").Type().String(), "tftypes.", "")
}

func TestTypes(t *testing.T) {
	const free = "{x-kubernetes-preserve-unknown-fields: true}"
	for spec, want := range map[string]string{
		"{type: integer}": "Number",
		"{type: object}":  "Object[]",
		"{type: array, items: {type: object, additionalProperties: {type: boolean}}}": "List[Map[Bool]]",
		"{type: object, properties: {a: {type: string}, b: " + free + "}}":            `Object["a":String, "b":DynamicPseudoType]`,
		"{type: array, items: {type: object, properties: {b: " + free + "}}}":         "DynamicPseudoType",
		"{type: object, additionalProperties: {x-kubernetes-int-or-string: true}}":    "DynamicPseudoType",
		"{type: object, additionalProperties: true}":                                  "DynamicPseudoType",
		"{type: array, x-kubernetes-list-type: set, items: {type: string}}":           "List[String]",
		"{oneOf: [{type: string}, {type: integer}]}":                                  "DynamicPseudoType",
		"{type: array}": "DynamicPseudoType",
	} {
		assert.Equal(t, want, specType(t, load(t, map[string]string{"a.yaml": crd("A", spec)}), "A"), spec)
	}
}

func TestEveryFormOfFile(t *testing.T) {
	asJSON, err := yaml.YAMLToJSON([]byte(crd("JSON", "{type: string}")))
	require.NoError(t, err)
	item := func(kind string) string {
		return "- " + strings.ReplaceAll(strings.TrimSpace(crd(kind, "{type: string}")), "\n", "\n  ") + "\n"
	}
	head, versions, _ := strings.Cut(crd("NamesLast", "{type: string}"), "  names: {kind: NamesLast, plural: things}\n")
	registry := load(t, map[string]string{
		"deep/er/two.yml": "kind: Pod\n---\n" + crd("First", "{type: string}") + "--- # next\n" + crd("Second", "{type: string}"),
		"a.json":          string(asJSON),
		"list.yaml":       "apiVersion: v1\nitems:\n" + item("Item1") + item("Item2") + "kind: List\n",
		"windows.YAML":    "\uFEFF" + strings.ReplaceAll(crd("Windows", "{type: string}"), "\n", "\r\n"),
		"last.yaml":       head + versions + "  names: {kind: NamesLast}\n",
		"notes.txt":       crd("Text", "{type: string}"),
		".git/a.yaml":     crd("Hidden", "{type: string}"),
		"other.yaml":      "not: [yaml",
	})
	for _, kind := range []string{"First", "Second", "JSON", "Item1", "Item2", "Windows", "NamesLast"} {
		assert.Equal(t, "String", specType(t, registry, kind))
	}
	for _, kind := range []string{"Text", "Hidden"} {
		_, err := registry.Lookup("example.com/v1", kind)
		assert.ErrorIs(t, err, schema.ErrNoSchema)
	}
	assert.Empty(t, registry.Problems())
}

func TestABrokenCRDNamesItsPlaceAndSpoilsNoOther(t *testing.T) {
	old := func(kind string) string { return strings.Replace(crd(kind, "{}"), "k8s.io/v1", "k8s.io/v1beta1", 1) }
	registry := load(t, map[string]string{
		"good.yaml": crd("Good", "{type: string}"), "good-old.yaml": old("Good"), "old.yaml": old("Old"),
		"type.yaml": crd("Type", "{type: strnig}"), "syntax.yaml": crd("Syntax", "{type: [}"), "ref.yaml": crd("Ref", "{$ref: x}"),
		"required.yaml": crd("Required", "{required: true}"), "nameless.yaml": crd(`""`, "{}"),
	})
	assert.Equal(t, "String", specType(t, registry, "Good"))
	const spec = "spec.versions[0].schema.openAPIV3Schema.properties.spec"
	for kind, want := range map[string]string{
		"Old":      `old.yaml:1:13: apiVersion: the CRD is "apiextensions.k8s.io/v1beta1"`,
		"Type":     "type.yaml:14:24: " + spec + `.type: is the string "strnig"`,
		"Required": "required.yaml:14:28: " + spec + ".required: is the boolean true, but must be a list",
		"Ref":      "ref.yaml:14:24: " + spec + ": a CRD's schema cannot use $ref",
		"Syntax":   "syntax.yaml:14:25: not valid YAML",
	} {
		_, err := registry.Lookup("example.com/v1", kind)
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, schema.ErrNoSchema)
	}
	assert.Len(t, registry.Problems(), 3)
	assert.ErrorContains(t, registry.Problems().Err(), "nameless.yaml:6:17: spec.names.kind")
}

func TestOneKindDefinedTwice(t *testing.T) {
	registry := load(t, map[string]string{
		"a.yaml": crd("Same", "{type: string}"), "b.yaml": crd("Same", "{description: words, type: string}"),
		"c.yaml": crd("Differs", "{type: string}"), "d.yaml": crd("Differs", "{type: integer}"),
	})
	assert.Equal(t, "String", specType(t, registry, "Same"))
	_, err := registry.Lookup("example.com/v1", "Differs")
	assert.EqualError(t, err, `kind: "Differs" is defined differently in c.yaml:1:1 and in d.yaml:1:1`)
}

func TestMissingKinds(t *testing.T) {
	registry := load(t, map[string]string{"a.yaml": crd("Thing", "{}")})
	for _, c := range []struct {
		apiVersion, kind, want string
		custom                 bool
	}{
		{"example.com/v2", "Thing", `apiVersion: "Thing" is not served as "example.com/v2"; did you mean "example.com/v1"?`, false},
		{"example.com/v1", "Thign", `did you mean "Thing"?`, true},
		{"serving.example.dev/v1", "Service", `kind: no schema for "Service"`, true},
		{"v1", "Deployment", `apiVersion: "v1" has no kind "Deployment"; did you mean "apps/v1"?`, false},
		{"/v1", "Pod", `did you mean "v1"?`, false},
		{"rbac.authorisation.k8s.io/v1", "Role", `did you mean "rbac.authorization.k8s.io/v1"?`, false},
		{"networking.k8s.io/v1", "Ingres", `did you mean "Ingress"?`, false},
		{"extensions/v1beta1", "Ingress", "was removed in Kubernetes 1.22; use networking.k8s.io/v1 Ingress", false},
	} {
		_, err := registry.Lookup(c.apiVersion, c.kind)
		assert.ErrorContains(t, err, c.want)
		assert.ErrorAs(t, err, &diag.Diagnostic{})
		if c.custom {
			assert.ErrorIs(t, err, schema.ErrNoSchema)
		} else {
			assert.NotErrorIs(t, err, schema.ErrNoSchema)
		}
	}
}

func TestAFileThatChangesAfterLoadingGivesAnErrorOrAllOfItsNewText(t *testing.T) {
	const narrow, wide = "{type: object, properties: {z: {type: string}}}", "{type: object, properties: {a: {type: string}, z: {type: string}}}"
	bundle := func(first, second string) string { return crd("First", first) + "---\n" + crd("A", second) }
	for name, c := range map[string]struct{ before, after, want string }{
		"grown":             {crd("A", narrow), crd("A", wide), "a z"},
		"shrunk":            {crd("A", wide), crd("A", narrow), "z"},
		"grown in a bundle": {bundle(narrow, narrow), bundle(narrow, wide), "a z"},
		"moved in a bundle": {bundle(narrow, narrow), bundle(wide, wide), "has changed"},
		"another kind":      {crd("A", narrow), crd("B", narrow), "has changed"},
		"emptied":           {crd("A", narrow), "", "has changed"},
	} {
		file := filepath.Join(t.TempDir(), "crd")
		require.NoError(t, os.WriteFile(file, []byte(c.before), 0o600))
		registry, err := openapi.Load(openapi.Path(file))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(file, []byte(c.after), 0o600))
		if s, err := registry.Lookup("example.com/v1", "A"); err != nil {
			assert.ErrorContains(t, err, c.want, name)
			assert.ErrorIs(t, err, schema.ErrBrokenSchema, name)
		} else {
			assert.Equal(t, c.want, strings.Join(s.Field("spec").Fields(), " "), name)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	_, err := openapi.Load(openapi.Path("no/such/folder"))
	assert.ErrorIs(t, err, os.ErrNotExist)
	_, err = openapi.Load(openapi.Kubernetes("1.12"))
	assert.ErrorContains(t, err, "choose one of 1.31")
}

func TestEveryBuiltinKindHasAType(t *testing.T) {
	for _, version := range builtin.Releases() {
		registry, err := openapi.Load(openapi.Kubernetes(version))
		require.NoError(t, err)
		release, err := builtin.Open(version)
		require.NoError(t, err)
		for _, resource := range release.Resources() {
			s, err := registry.Lookup(resource.APIVersion, resource.Kind)
			require.NoError(t, err)
			assert.True(t, s.Type().Is(tftypes.Object{}), resource.Kind)
			assert.Contains(t, s.Fields(), "metadata")
		}
	}
}

// definitions has a cycle A, B, C that a search from A enters twice.
const definitions = `
  Base: {type: object, properties: {name: {type: string}}}
  A: {type: object, properties: {b: {$ref: "REF/B"}, c: {$ref: "REF/C"}}}
  B: {type: object, properties: {a: {type: array, items: {$ref: "REF/A"}}}}
  C: {type: object, properties: {b: {$ref: "REF/B"}}}
  Loop: {allOf: [{$ref: "REF/Loop"}], type: object}
`

func document(version string, specs map[string]string) string {
	text := definitions
	for kind, spec := range specs {
		text += fmt.Sprintf("  com.example.%s:\n    x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: %[1]s}]\n"+
			"    type: object\n    properties: {spec: %s}\n", kind, spec)
	}
	if version == "v2" {
		return "swagger: '2.0'\ndefinitions:" + strings.ReplaceAll(text, "REF", "#/definitions")
	}
	return "openapi: 3.0.0\ncomponents:\n schemas:" + strings.ReplaceAll(text, "REF", "#/components/schemas")
}

func TestOpenAPIDocuments(t *testing.T) {
	specs := map[string]string{
		"Wrapped":  `{allOf: [{$ref: "REF/Base"}], description: words}`,
		"Extended": `{allOf: [{$ref: "REF/Base"}, {properties: {size: {type: integer}}}]}`,
		"Either":   `{type: object, oneOf: [{properties: {a: {type: string}, v: {type: string}}}, {properties: {v: {type: integer}}}]}`,
		"ViaA":     `{$ref: "REF/A"}`, "ViaC": `{$ref: "REF/C"}`,
		"Labels":   `{$ref: "REF/io.k8s.apimachinery.pkg.apis.meta.v1.LabelSelectorRequirement"}`,
		"Dangling": `{$ref: "REF/Gone"}`, "Remote": `{$ref: "other.json#/A"}`, "Endless": `{$ref: "REF/Loop"}`,
	}
	for _, version := range []string{"v2", "v3"} {
		for _, order := range [][]string{{"ViaA", "ViaC"}, {"ViaC", "ViaA"}} {
			registry := load(t, map[string]string{"api.yaml": document(version, specs), "copy.yaml": document(version, specs)})
			require.Empty(t, registry.Problems())
			for kind, want := range map[string]string{"Dangling": "no such schema", "Remote": "no such schema", "Endless": "defined by itself"} {
				_, err := registry.Lookup("example.com/v1", kind)
				assert.ErrorContains(t, err, want, version)
			}
			for _, kind := range order {
				assert.Equal(t, "DynamicPseudoType", specType(t, registry, kind), version)
			}
			assert.Equal(t, `Object["name":String]`, specType(t, registry, "Wrapped"))
			assert.Equal(t, `Object["name":String, "size":Number]`, specType(t, registry, "Extended"))
			assert.Equal(t, `Object["a":String, "v":DynamicPseudoType]`, specType(t, registry, "Either"))
			assert.Equal(t, `Object["key":String, "operator":String, "values":List[String]]`, specType(t, registry, "Labels"))
		}
	}
}

func TestACRDGoesBeforeV3AndV3BeforeV2(t *testing.T) {
	registry := load(t, map[string]string{
		"a.yaml": document("v2", map[string]string{"A": "{type: string}", "B": "{type: string}"}),
		"b.yaml": document("v3", map[string]string{"A": "{type: integer}", "B": "{type: integer}"}),
		"c.yaml": crd("A", "{type: boolean}"),
	})
	assert.Equal(t, "Bool", specType(t, registry, "A"))
	assert.Equal(t, "Number", specType(t, registry, "B"))
}

func FuzzIndex(f *testing.F) {
	f.Add(crd("A", "{type: array, items: {oneOf: [{required: [a]}], default: {}}}"))
	f.Add(document("v2", map[string]string{"A": `{$ref: "REF/A"}`}))
	f.Add(document("v3", map[string]string{"A": `{allOf: [{$ref: "REF/Base"}, {$ref: "REF/C"}]}`}))
	f.Fuzz(func(t *testing.T, text string) {
		registry, err := openapi.Load(openapi.Bytes("f", []byte(text)))
		require.NoError(t, err)
		if s, err := registry.Lookup("example.com/v1", "A"); err == nil {
			require.NotNil(t, s.Type())
		}
	})
}
