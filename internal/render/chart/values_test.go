package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// assigned returns a layer that stands on line 7 of main.tf.
func assigned(as Syntax, path, text string) Layer {
	return Layer{Path: path, As: as, Value: tree.NewString(text, tree.Pos{File: new("main.tf"), Line: 7, Column: 1})}
}

func TestLayersMerge(t *testing.T) {
	file := Layer{Value: parsed(t, "a: {b: 1, list: [x, {k: v}]}")}
	for want, layer := range map[string]Layer{
		`{"a":{"b":1,"c":3,"list":[]}}`:                       {Value: parsed(t, "a: {list: [], c: 2}\n---\na: {c: 3}")},
		`{"a":{"b":true,"list":["x",{"k":"v"}]},"c":[1,"y"]}`: assigned(Set, "a.b", "true,c={1,y}"),
		`{"a":{"b":1,"list":["x",{"k":"2"}]}}`:                assigned(SetString, "a.list[1].k", "2"),
		`{"a":{"z":[null]}}`:                                  assigned(SetJSON, "a", `{"z": [null]}`),
		`{"a":"1,b={2}"}`:                                     assigned(SetLiteral, "a", "1,b={2}"),
		`{"a":{"b":1,"list":["x",{"k":"v"}],"x.y":"1,2"}}`:    assigned(SetFile, `a.x\.y`, "1,2"),
		`{"a":["1",2]}`:                                       {Path: "a", Value: parsed(t, `l: ["1", 2]`).Get("l")},
	} {
		data := dataOf(t, rendered(t, configMap("all: {{ toJson .Values | quote }}"), Release{Values: []Layer{file, layer}}))
		assert.JSONEq(t, want, data.Get("all").Text())
	}
}

func TestOnlyAnAssignedNumberIsAnInteger(t *testing.T) {
	release := Release{Values: []Layer{assigned(Set, "set", "1000000"), {Value: parsed(t, "file: 1000000")}}}
	data := dataOf(t, rendered(t, configMap(`both: "{{ .Values.set }} {{ .Values.file }}"`), release))
	assert.Equal(t, "1000000 1e+06", data.Get("both").Text())
}

func TestBadAssignmentShowsNoValue(t *testing.T) {
	for _, layer := range []Layer{assigned(Set, "a", "x,hunter2"), assigned(SetJSON, "a", "hunter2"), assigned(Set, "text.inner", "hunter2")} {
		message := onlyError(t, rendered(t, nil, Release{Values: []Layer{{Value: parsed(t, "text: a")}, layer}}))
		assert.Contains(t, message, "main.tf:7: Helm cannot set")
		assert.NotContains(t, message, "hunter2")
	}
}

func TestDefaultsTakeThePlaceOfValuesYAML(t *testing.T) {
	content := configMap("all: {{ toJson .Values | quote }}").and("values.yaml", "old: 1")
	data := dataOf(t, rendered(t, content, Release{Defaults: Merge(parsed(t, "a: 1"), nil, parsed(t, "b: 2"))}))
	assert.JSONEq(t, `{"a":1,"b":2}`, data.Get("all").Text())
}

const sizeSchema = `{"required": ["tier"], "additionalProperties": false, "properties": {
	"tier": {"enum": ["gold", "silver"]}, "db": {}, "global": {},
	"password": {"type": "string", "pattern": "^.{20,}$"},
	"ports": {"items": {"type": "integer", "maximum": 65535}},
	"size": {"anyOf": [{"type": "string", "minLength": 2}, {"type": "object", "required": ["unit"]}]},
	"probe": {"$ref": "https://schemas.example.com/probe.json#/definitions/Probe"},
	"local": {"$ref": "file:///nowhere/other.json"}}}`

func TestSchemaIsEnforcedAtTheValue(t *testing.T) {
	content := texts{"values.yaml": "\ntier: gold", schemaFile: sizeSchema}.within("charts/db",
		subchart("db").and(schemaFile, `{"properties": {"size": {"type": "string"}, "global": {"properties": {"zone": {"const": "north"}}}}}`))
	for values, want := range map[string]string{
		"\ntier: tin":                 `prod.yaml:2: the value tier must be one of 'gold', 'silver', by the values.schema.json of the chart "shop"`,
		"password: hunter2":           "prod.yaml:1: the value password must match the pattern ^.{20,}$, by",
		"ports:\n- 80\n- 80800":       "prod.yaml:3: the value ports[1] must be at most 65535,",
		"db: {}\nteir: gold":          `prod.yaml:2: the value teir is no key that is allowed here, by the values.schema.json of the chart "shop"; did you mean "tier"?`,
		"tier: null":                  "prod.yaml:1: the map of values must have the key tier,",
		"size: {}":                    "prod.yaml:1: the value size must have the key unit,",
		"size: 1":                     "prod.yaml:1: the value size fits none of its forms: must be of type string, not number; or must be of type object",
		"db:\n  size: 1":              `prod.yaml:2: the value db.size must be of type string, not number, by the values.schema.json of the chart "db"`,
		"\nglobal: {zone: elsewhere}": "prod.yaml:2: the value db.global.zone must be 'north',",
	} {
		release := with(t, values)
		result := rendered(t, content, release)
		assert.Contains(t, onlyError(t, result), want)
		assert.Empty(t, result.Objects)
		release.SkipSchema = true
		assert.Empty(t, rendered(t, content, release).Found)
	}
	assert.Empty(t, rendered(t, content, with(t, "probe: 1\nlocal: 2")).Found, "what a reference leads to is not read")
	assert.Contains(t, onlyError(t, rendered(t, content.and("values.yaml", "\ntier: tin"), Release{})), "shop/values.yaml:2: the value tier")
	assert.Contains(t, onlyError(t, rendered(t, texts{schemaFile: `{"type": 1}`}, Release{})), `shop/values.schema.json:1: the values.schema.json of the chart "shop" is not valid`)
}

func FuzzAssignment(f *testing.F) {
	f.Add("a.list[1].k", "1,b={2,3}", uint8(Set))
	f.Add("a.b", `{"c": [null]}`, uint8(SetJSON))
	base := parsed(f, "a: {b: 1, list: [x, {k: v}]}")
	f.Fuzz(func(t *testing.T, path, text string, as uint8) {
		merged, found := mergeLayers([]Layer{{Value: base}, assigned(Syntax(as)%(SetFile+1), "a"+path, text)})
		if len(found) == 0 {
			require.NotNil(t, plainMap(merged.Value))
		}
	})
}
