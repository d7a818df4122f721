package morph_test

import (
	"encoding/json"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/morphtest"
)

// configured returns YAML as the untyped value that Terraform would send.
func configured(t *testing.T, text string) tftypes.Value {
	return morph.FromResponse(parse(t, text), nil)
}

func TestAllMistakesInOneRun(t *testing.T) {
	harbour := shape(t, "Harbour")
	value, found := morph.ToSchema(parse(t, `kind: Harbor
spec:
  berth: 3
  open: "true"
  crews:
    - kit: {ropes: 1.5}
    - [x]
  tags: {a.b: 1}`), harbour)
	assert.EqualError(t, found.Err(), `m.yaml:1:7: kind: is "Harbor", but the schema is for "Harbour"
m.yaml:3:3: spec.berth: unknown field; did you mean "berths"?
m.yaml:4:9: spec.open: is the string "true", but must be a boolean
m.yaml:6:20: spec.crews[0].kit.ropes: is the number 1.5, but must be an integer
m.yaml:7:7: spec.crews[1]: is a list, but must be an object
m.yaml:8:15: spec.tags["a.b"]: is the number 1, but must be a string`)
	assert.True(t, value.Type().Equal(harbour.Type()))
}

func TestPrimitivesConvertOnlyForTerraform(t *testing.T) {
	harbour := shape(t, "Harbour")
	const loose = `spec: {berths: "3", depth: "0.1", open: "false", name: 9007199254740993, tags: {a: true}}`
	want := data(t, `spec: {berths: 3, depth: 0.1, open: false, name: "9007199254740993", tags: {a: "true"}}`)

	payload, _ := morph.Payload(configured(t, loose), harbour)
	assert.Equal(t, want, payload)
	payload, _ = morph.Payload(parse(t, loose), harbour, morph.ConvertPrimitives(true))
	assert.Equal(t, want, payload)

	_, found := morph.Payload(data(t, loose), harbour)
	assert.Len(t, found, 5)
	_, found = morph.Payload(configured(t, loose), harbour, morph.ConvertPrimitives(false))
	assert.Len(t, found, 5)
	_, found = morph.Payload(configured(t, `spec: {berths: "1.5", open: "yes", depth: ""}`), harbour)
	assert.Len(t, found, 3)
}

func TestDigitsConvertInBuiltinIntOrStringsOnly(t *testing.T) {
	payload, _ := morph.Payload(configured(t, `spec: {ports: [{port: 1, targetPort: "8080"}, {port: 2, targetPort: web}]}`), lookup(t, "v1", "Service"))
	assert.Equal(t, data(t, `spec: {ports: [{port: 1, targetPort: 8080}, {port: 2, targetPort: web}]}`), payload)
	payload, _ = morph.Payload(configured(t, `spec: {surge: "007"}`), shape(t, "Signer"))
	assert.Equal(t, data(t, `spec: {surge: "007"}`), payload)
}

func TestNullIsOmittedUnlessItIsData(t *testing.T) {
	payload, found := morph.Payload(configured(t, `spec: {note: null, rules: [{pattern: {a: null}}], plugins: {p: {weight: null, x: null}, q: null}}`), shape(t, "Charter"))
	assert.Empty(t, found)
	assert.Equal(t, data(t, `spec: {rules: [{pattern: {a: null}}], plugins: {p: {x: null}}}`), payload)
}

func TestNumbersAreExactFromTextToPayload(t *testing.T) {
	harbour := shape(t, "Harbour")
	value, _ := morph.ToSchema(parse(t, "spec: {berths: 9007199254740993, depth: 0.12345678901234567890123}"), harbour)
	payload, _ := morph.Payload(throughTerraform(t, value), harbour)
	body, err := json.Marshal(payload)
	require.NoError(t, err)
	assert.Equal(t, `{"spec":{"berths":9007199254740993,"depth":0.12345678901234567890123}}`, string(body))

	tenth, _, _ := big.ParseFloat("0.1", 10, 512, big.ToNearestEven)
	value, _ = morph.ToType(map[string]any{"n": 0.1}, tftypes.DynamicPseudoType)
	assert.True(t, value.Equal(object(map[string]tftypes.Value{"n": tftypes.NewValue(tftypes.Number, tenth)})))
}

func TestAnUnknownHidesOnlyItself(t *testing.T) {
	harbour := shape(t, "Harbour")
	spec := map[string]tftypes.Value{"upkeep": tftypes.NewValue(tftypes.DynamicPseudoType, tftypes.UnknownValue), "name": str("kiel")}
	config := func() tftypes.Value { return object(map[string]tftypes.Value{"spec": object(spec)}) }

	value, found := morph.ToSchema(config(), harbour)
	assert.Empty(t, found)
	morphtest.Value(t, "testdata/unknown.golden", throughTerraform(t, value))
	payload, found := morph.Payload(value, harbour)
	assert.Nil(t, payload)
	assert.EqualError(t, found.Err(), "spec.upkeep: is not known yet, so it cannot be sent")

	spec["berths"] = str("many")
	_, found = morph.ToSchema(config(), harbour)
	assert.EqualError(t, found.Err(), `spec.berths: is the string "many", but must be an integer`)
}

func TestUnusableArgumentsAreDiagnostics(t *testing.T) {
	harbour := shape(t, "Harbour")
	_, found := morph.ToSchema(tftypes.Value{}, harbour)
	assert.ErrorContains(t, found.Err(), "has no type")
	_, found = morph.ToSchema(map[string]any{}, nil)
	assert.ErrorContains(t, found.Err(), "the schema is nil")
	_, found = morph.Payload((*manifest.Value)(nil), harbour)
	assert.ErrorContains(t, found.Err(), "must be an object")
	_, found = morph.ToSchema(object(map[string]tftypes.Value{"spec": tftypes.NewValue(tftypes.Number, math.Inf(1))}), harbour)
	assert.ErrorContains(t, found.Err(), "spec: is infinite")
	assert.True(t, morph.FromResponse(map[string]any{"spec": map[string]any{"depth": math.NaN()}}, harbour).IsFullyKnown())
}

func TestTheDeepestValueMorphs(t *testing.T) {
	charter := shape(t, "Charter")
	resource := parse(t, "spec: {rules: [{pattern: "+strings.Repeat("[", 9900)+strings.Repeat("]", 9900)+"}]}")
	value, found := morph.ToSchema(resource, charter)
	require.Empty(t, found)
	payload, found := morph.Payload(value, charter)
	require.Empty(t, found)
	assert.Equal(t, plain(resource), payload)
}

func TestToType(t *testing.T) {
	dynamic := tftypes.DynamicPseudoType
	holding := func(t tftypes.Type) tftypes.Type {
		return tftypes.Object{AttributeTypes: map[string]tftypes.Type{"p": t}, OptionalAttributes: map[string]struct{}{"p": {}}}
	}
	for _, c := range []struct {
		input  string
		target tftypes.Type
		want   string
	}{
		{"[b, a, b]", tftypes.Set{ElementType: tftypes.String}, `toset([ "a", "b", ])`},
		{"[a, 1]", tftypes.Tuple{ElementTypes: []tftypes.Type{tftypes.String, dynamic}}, `[ "a", 1, ]`},
		{"[a, null]", tftypes.List{ElementType: dynamic}, `tolist([ "a", null /* string */, ])`},
		{"[]", tftypes.List{ElementType: holding(dynamic)}, `tolist([])`},
		{"{k: {}}", tftypes.Map{ElementType: holding(tftypes.Bool)}, `tomap({ k = { p = null /* bool */ } })`},
		{"[a, 1]", tftypes.List{ElementType: dynamic}, "p[1]: differs in type"},
		{"[{p: a}, {p: 1}]", tftypes.List{ElementType: holding(dynamic)}, "p[1]: differs in type"},
		{"{a: [], b: [1]}", tftypes.Map{ElementType: dynamic}, "p.b: differs in type"},
		{"[a]", tftypes.Tuple{}, "p: has 1 item, but the target type is a tuple of 0"},
		{"[a]", tftypes.List{}, "p: the target's element type is nil"},
		{"null", tftypes.Tuple{ElementTypes: []tftypes.Type{nil}}, "p[0]: the target type is nil"},
		{"{P: 1}", holding(tftypes.Number), `p.P: unknown field; did you mean "p"?`},
		{"{a: 1}", tftypes.String, "p: is an object, but must be a string"},
	} {
		value, found := morph.ToType(data(t, "p: "+c.input), holding(c.target))
		got := strings.Join(strings.Fields(tftext.Value(throughTerraform(t, value))), " ")
		if found.HasErrors() {
			require.Len(t, found, 1, c.input)
			assert.False(t, value.IsKnown())
			got = found[0].Error()
		}
		assert.Contains(t, got, c.want, c.input)
	}
	_, found := morph.ToType(map[string]any{}, nil)
	assert.EqualError(t, found.Err(), "the target type is nil")
}
