package load_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/source"
)

const teaKettle = `{
  "description": "TeaKettle boils water.", "type": "object",
  "properties": {
    "status": {"type": "object", "properties": {"hot": {"type": "boolean"}}, "additionalProperties": false},
    "spec": {"type": "object", "additionalProperties": false,
      "x-kubernetes-validations": [{"rule": "self.litres > 0"}],
      "properties": {
        "litres": {"type": "integer", "default": 2},
        "port": {"oneOf": [{"type": "string"}, {"type": "integer"}]},
        "values": {"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {"a": {"type": "string"}}, "additionalProperties": false},
        "properties": {"type": "string"},
        "additionalProperties": false}}}}`

func kettleCRD(field string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: TeaKettle},
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {` + field + `: {type: string}}}}}]}}`
}

// registryOf loads whichever of the folders crds, schemas, more and pulled the files are in.
func registryOf(t *testing.T, texts map[string]string) *kinds.Registry {
	t.Helper()
	memory := fstest.MapFS{}
	for name, text := range texts {
		memory[name] = &fstest.MapFile{Data: []byte(text)}
	}
	files, err := source.Mount(memory, "repo")
	require.NoError(t, err)
	catalog, err := load.New("1.34")
	require.NoError(t, err)
	require.NoError(t, catalog.AddPulled(files, "repo/pulled"))
	for _, folder := range []string{"repo/schemas", "repo/more"} {
		if files.IsDir(folder) {
			require.NoError(t, catalog.AddSchemas(files, folder))
		}
	}
	if crds, err := load.Files(files, "repo/crds"); err == nil {
		_, err = catalog.Add(crds)
		require.NoError(t, err)
	}
	return catalog.Registry()
}

func TestAJSONSchemaReadsAsItsCRD(t *testing.T) {
	registry := registryOf(t, map[string]string{"schemas/" + load.SchemaPath("example.com/v1", "TeaKettle"): teaKettle})
	handle, err := registry.Lookup("example.com/v1", "TeaKettle")
	require.NoError(t, err)
	kind, spec := handle.Kind(), handle.Node().Field("spec")
	assert.Equal(t, "TeaKettle", kind.Kind)
	assert.Equal(t, kinds.UnknownScope, kind.Scope)
	assert.True(t, kind.StatusSubresource)
	assert.NotNil(t, handle.Node().Field("metadata").Property("labels"))
	assert.Nil(t, spec.Property("additionalProperties"))
	assert.Equal(t, "2", spec.Property("litres").Default.Literal())
	assert.Equal(t, kinds.IntOrString, spec.Field("port").Shape)
	assert.True(t, spec.Field("values").PreserveUnknown)
	assert.False(t, spec.PreserveUnknown)
	assert.Len(t, spec.Rules, 1)
	assert.Equal(t, "repo/schemas", handle.SchemaFolder())

	found, err := registry.Find("teakettle")
	require.NoError(t, err)
	assert.Same(t, handle, found)
}

func TestOddJSONSchemas(t *testing.T) {
	registry := registryOf(t, map[string]string{
		"schemas/example.com/bare_v1.json": "\uFEFF" + `{"type": "object"}`,
		"schemas/example.com/ref_v1.json":  `{"$ref": "#/definitions/A", "definitions": {"A": {"type": "object", "properties": {"spec": {"$ref": "#/definitions/A"}}}}}`,
		"schemas/example.com/cut_v1.json":  `{"type": "obj`,
		"schemas/example.com/list_v1.json": `[]`,
		"schemas/example.com/none_v1.json": ``,
	})
	bare, err := registry.Lookup("example.com/v1", "Bare")
	require.NoError(t, err)
	assert.True(t, bare.Node().PreserveUnknown)
	ref, err := registry.Lookup("example.com/v1", "Ref")
	require.NoError(t, err)
	assert.True(t, ref.Node().Field("spec").Cyclic)
	for kind, want := range map[string]string{"Cut": "cut_v1.json:1:", "List": "holds a list", "None": "is empty"} {
		_, err := registry.Lookup("example.com/v1", kind)
		assert.ErrorIs(t, err, kinds.ErrBrokenSchema)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheBestSourceWins(t *testing.T) {
	schema := func(field string) string { return `{"type": "object", "properties": {"` + field + `": {}}}` }
	sources := []struct{ name, text, field string }{
		{"crds/a.yaml", kettleCRD("a"), "a"},
		{"pulled/example.com/teakettle.yaml", kettleCRD("b"), "b"},
		{"schemas/example.com/teakettle_v1.json", schema("c"), "c"},
		{"more/example.com/teakettle_v1.json", schema("d"), "d"},
		{"pulled/example.com/teakettle_v1.json", schema("e"), "e"},
	}
	for best := range sources {
		texts := map[string]string{}
		for _, file := range sources[best:] {
			texts[file.name] = file.text
		}
		handle, err := registryOf(t, texts).Lookup("example.com/v1", "TeaKettle")
		require.NoError(t, err)
		assert.NotNil(t, handle.Node().Property(sources[best].field), sources[best].name)
	}
}

func TestANearMissIsAMistakeOnlyInAGroupThatIsKnownCompletely(t *testing.T) {
	for name, complete := range map[string]bool{
		"crds/a.yaml": true, "schemas/example.com/teakettle_v1.json": true,
		"pulled/a.yaml": false, "pulled/example.com/teakettle_v1.json": false,
	} {
		text := teaKettle
		if name[len(name)-1] == 'l' {
			text = kettleCRD("spec")
		}
		registry := registryOf(t, map[string]string{name: text})
		_, err := registry.Lookup("example.com/v1", "TeaKetle")
		assert.ErrorContains(t, err, `did you mean "TeaKettle"?`, name)
		assert.ErrorIs(t, err, kinds.ErrNoSchema)
		assert.Equal(t, !complete, kinds.LacksOnlySchema(err), name)
		for _, sibling := range []string{"TeaKettle2", "TinKettle", "Cup"} {
			_, err = registry.Lookup("example.com/v1", sibling)
			assert.True(t, kinds.LacksOnlySchema(err), "%s: %s", name, sibling)
		}
		_, err = registry.Lookup("example.com/v1", "Teakettle")
		assert.ErrorContains(t, err, `did you mean "TeaKettle"?`, name)
	}
}

func TestASchemaThatStatesItsKindServesNoOtherSpelling(t *testing.T) {
	for _, text := range []string{
		`{"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "TeaKettle"}], "description": "TEAKettle"}`,
		`{"properties": {"kind": {"enum": ["TeaKettle"]}}}`,
		`{"properties": {"kind": {"const": "TeaKettle"}}}`,
	} {
		for _, folder := range []string{"schemas", "pulled"} {
			registry := registryOf(t, map[string]string{folder + "/example.com/teakettle_v1.json": text, folder + "/example.com/cup_v1.json": text})
			_, err := registry.Lookup("example.com/v1", "TeaKettle")
			require.NoError(t, err)
			for _, other := range []string{"TeaKeTTle", "Teakettle", "teakettle"} {
				_, err = registry.Lookup("example.com/v1", other)
				assert.ErrorContains(t, err, `did you mean "TeaKettle"?`, other)
				assert.False(t, kinds.LacksOnlySchema(err), other)
			}
			_, err = registry.Lookup("example.com/v1", "Cup")
			assert.ErrorContains(t, err, `holds the schema of "TeaKettle"`)
		}
	}
}

func TestAFolderMayLackAVersion(t *testing.T) {
	registry := registryOf(t, map[string]string{"schemas/example.com/teakettle_v1.json": teaKettle})
	_, err := registry.Lookup("example.com/v2", "TeaKettle")
	assert.True(t, kinds.LacksOnlySchema(err))
	_, err = registry.Lookup("../schemas/example.com/v1", "TeaKettle")
	assert.Error(t, err)
}

func TestAddSchemasRefusesAnotherLayout(t *testing.T) {
	catalog, err := load.New("")
	require.NoError(t, err)
	assert.ErrorContains(t, catalog.AddSchemas(source.FS{}, t.TempDir()), "GROUP/kind_version.json")
	assert.ErrorContains(t, catalog.AddSchemas(source.FS{}, "folder.go"), "not a folder")
}

func FuzzJSONSchema(f *testing.F) {
	f.Add(teaKettle)
	f.Add(`{"$ref": "#/$defs/a~1b", "$defs": {"a/b": {"properties": {"c": {"oneOf": [{"$ref": "#"}, {"type": "null"}]}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if handle, err := registryOf(t, map[string]string{"schemas/a.b/c_v1.json": text}).Lookup("a.b/v1", "C"); err == nil {
			require.NotNil(t, handle.Node().Type())
		}
	})
}
