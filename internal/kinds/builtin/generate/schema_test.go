package main

import (
	"encoding/json"
	"go/types"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// defineThing returns the definition of the type Thing in some declarations.
func defineThing(t *testing.T, declarations string) (*schema, error) {
	t.Helper()
	module := fstest.MapFS{"v1/types.go": {Data: []byte("package v1\n" + declarations)}}
	d := definer{source: newSource(map[string]fs.FS{"k8s.io/api": module}), definitions: map[string]*schema{}}
	pkg, err := d.source.Import("k8s.io/api/v1")
	require.NoError(t, err)
	thing, ok := pkg.Scope().Lookup("Thing").Type().(*types.Named)
	require.True(t, ok)
	name, err := d.define(thing)
	return d.definitions[name], err
}

func TestMarkersAndTagsMakeTheSchema(t *testing.T) {
	thing, err := defineThing(t, `
// +enum
type Mode string

const (
	Slow    Mode = "Slow"
	Fast         = Mode("Fast")
	Default      = Fast
)

type Base struct {
	// +optional
	// +default=""
	Name string "json:\"name\""
}

// +structType=atomic

// Thing has its marker in the block above.
type Thing struct {
	Base "json:\",inline\""
	// +default=ref(Default)
	Mode *Mode "json:\"mode,omitempty\""
	// +required
	// +listType=map
	// +listMapKey=name
	Parts []Thing "json:\"parts,omitempty\""
	Data []byte "json:\"data\""
	Skipped string "json:\"-\""
}`)
	require.NoError(t, err)
	got, err := json.Marshal(thing)
	require.NoError(t, err)
	assert.JSONEq(t, `{"type":"object","x-kubernetes-map-type":"atomic","required":["parts","data"],"properties":{
		"name":{"type":"string"},
		"mode":{"type":"string","enum":["Fast","Slow"],"default":"Fast","x-pointer":true},
		"parts":{"type":"array","items":{"$ref":"io.k8s.api.v1.Thing"},"x-kubernetes-list-type":"map","x-kubernetes-list-map-keys":["name"]},
		"data":{"type":"string","format":"byte"}}}`, string(got))
}

func TestWhatIsNotUnderstoodStopsTheGenerator(t *testing.T) {
	for declarations, want := range map[string]string{
		"type Thing struct{}\nfunc (*Thing) UnmarshalJSON([]byte) error": "add it to customEncoding",
		"import \"time\"\ntype Thing struct{ At time.Time }":             "At: no schema for",
		"type Thing struct{\n// +default=ref(Gone)\nA string }":          "no string constant Gone",
		"type Thing struct{\n// +default=bare\nA string }":               "default bare",
	} {
		_, err := defineThing(t, declarations)
		assert.ErrorContains(t, err, want)
	}
}
