package morph_test

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

func objectType(name string, t tftypes.Type) tftypes.Type {
	return tftypes.Object{AttributeTypes: map[string]tftypes.Type{name: t}}
}

func TestTuplesAsLists(t *testing.T) {
	list := func(t tftypes.Type) tftypes.Type { return tftypes.Tuple{ElementTypes: []tftypes.Type{t}} }
	item := objectType("q", list(tftypes.DynamicPseudoType))
	for _, c := range []struct {
		input  string
		target tftypes.Type
		want   string
	}{
		{"[]", list(tftypes.String), `[]`},
		{"[a, 1]", list(tftypes.String), `[ "a", "1", ]`},
		{"[{q: [1, a]}, {}]", list(item), `[ { q = [ 1, "a", ] }, { q = null /* tuple */ }, ]`},
		{"[{q: [1]}, {q: []}]", tftypes.List{ElementType: item}, `[ { q = [ 1, ] }, { q = [] }, ]`},
		{"{a: [x], b: [x, z]}", tftypes.Map{ElementType: list(tftypes.String)}, `{ a = [ "x", ] b = [ "x", "z", ] }`},
		{"[a]", tftypes.List{ElementType: tftypes.String}, `tolist([ "a", ])`},
		{"[a]", tftypes.Tuple{ElementTypes: []tftypes.Type{tftypes.String, tftypes.String}}, "p: has 1 item"},
		{"[a, []]", list(tftypes.String), "p[1]: is a list"},
	} {
		value, found := morph.ToType(configured(t, "p: "+c.input), objectType("p", c.target), morph.TuplesAsLists())
		got := strings.Join(strings.Fields(tftext.Value(throughTerraform(t, value))), " ")
		if found.HasErrors() {
			got = found.Err().Error()
		}
		assert.Contains(t, got, c.want, c.input)
	}
}

func TestDropUndeclared(t *testing.T) {
	value, found := morph.ToType(configured(t, "{a: x, gone: 1, unset: null}"), objectType("a", tftypes.String), morph.DropUndeclared())
	require.Len(t, found, 1)
	assert.Equal(t, diag.Warning, found[0].Severity)
	assert.Equal(t, "gone", found[0].Path.String())
	assert.True(t, value.Equal(object(map[string]tftypes.Value{"a": str("x")})))
}

func TestANumberOfTheTargetTypeComesBackEqual(t *testing.T) {
	exact := func(text string) *big.Float {
		number, _, err := big.ParseFloat(text, 10, 512, big.ToNearestEven)
		require.NoError(t, err)
		return number
	}
	third := new(big.Float).Quo(exact("1"), exact("3"))
	var numbers []tftypes.Value
	for _, number := range []any{0.1, exact("0.1"), third, 1e300, uint64(1<<63 + 1), exact("1e-400"), 0, big.NewFloat(1 << 62).SetPrec(8)} {
		numbers = append(numbers, tftypes.NewValue(tftypes.Number, number))
	}
	for _, number := range numbers {
		value := object(map[string]tftypes.Value{"n": number})
		for _, target := range []tftypes.Type{value.Type(), tftypes.DynamicPseudoType} {
			back, found := morph.ToType(value, target)
			assert.Empty(t, found)
			assert.True(t, value.Equal(back), "%s as %s", number, target)
		}
	}
	huge := tftypes.NewValue(tftypes.Number, exact("1e400"))
	set := tftypes.NewValue(tftypes.Set{ElementType: tftypes.Number}, append(numbers, huge))
	back, found := morph.ToType(set, set.Type())
	assert.Empty(t, found)
	assert.True(t, set.Equal(back))
	_, found = morph.ToType(huge, tftypes.String)
	assert.ErrorContains(t, found.Err(), "too large")
}

func payloadJSON[I morph.Input](t *testing.T, input I, s *schema.Schema, options ...morph.Option) string {
	t.Helper()
	payload, found := morph.Payload(input, s, options...)
	require.Empty(t, found)
	text, err := json.Marshal(payload)
	require.NoError(t, err)
	return string(text)
}

func TestPayloadWithNoSchema(t *testing.T) {
	const text = "{a: '1', b: null, c: [null, {d: null}]}"
	assert.JSONEq(t, `{"a": "1", "b": null, "c": [null, {"d": null}]}`, payloadJSON(t, parse(t, text), nil))
	assert.JSONEq(t, `{"a": "1", "c": [null, {}]}`, payloadJSON(t, configured(t, text), nil))
}

func TestOmitUnknowns(t *testing.T) {
	unknown := tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	value := object(map[string]tftypes.Value{"metadata": object(map[string]tftypes.Value{"name": unknown,
		"finalizers": tftypes.NewValue(tftypes.List{ElementType: tftypes.String}, []tftypes.Value{unknown, str("a")})})})
	for _, s := range []*schema.Schema{nil, lookup(t, "v1", "Pod")} {
		_, found := morph.Payload(value, s)
		assert.Len(t, found, 2)
		assert.JSONEq(t, `{"metadata": {"finalizers": ["a"]}}`, payloadJSON(t, value, s, morph.OmitUnknowns()))
	}
	_, found := morph.Payload(data(t, "metadata: {name: []}"), lookup(t, "v1", "Pod"), morph.OmitUnknowns())
	assert.ErrorContains(t, found.Err(), "must be a string", "a mistake is no unknown")
}

func TestOmitNullObjects(t *testing.T) {
	stored := configured(t, `spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: null}, podAffinity: null},
  tolerations: [{key: null}], volumes: [{name: a, emptyDir: {}, secret: {secretName: null}}]}`)
	for _, s := range []*schema.Schema{nil, lookup(t, "v1", "Pod")} {
		assert.Contains(t, payloadJSON(t, stored, s), `"affinity":{"nodeAffinity":{}}`)
		assert.JSONEq(t, `{"spec": {"tolerations": [{}], "volumes": [{"name": "a", "emptyDir": {}}]}}`, payloadJSON(t, stored, s, morph.OmitNullObjects()))
	}
	assert.JSONEq(t, `{"spec": {"rules": [{"pattern": {"a": {"b": null}}}]}}`,
		payloadJSON(t, configured(t, "spec: {rules: [{pattern: {a: {b: null}}}]}"), shape(t, "Charter"), morph.OmitNullObjects()))
}

func TestDefaultsOfABuiltinKind(t *testing.T) {
	value, found := morph.Defaults(parse(t, "spec: {template: {spec: {containers: [{name: a, image: 'a:1'}, {name: b, image: b}]}}}"), lookup(t, "apps/v1", "Deployment"))
	require.Empty(t, found)
	assertAt(t, value, map[string]string{"spec.replicas": "1", "spec.template.spec.containers[*].imagePullPolicy": "IfNotPresent Always"})
}

func TestAnOrdinaryRESTResource(t *testing.T) {
	registry, err := openapi.Load(openapi.Bytes("api.yaml", []byte(`
openapi: 3.0.3
components:
  schemas:
    Flat:
      type: object
      properties: &fields
        id: {type: string, readOnly: true, nullable: true}
        password: {type: string, writeOnly: true}
        nickname: {type: string, nullable: true}
        role: {type: string}
    Recursive:
      type: object
      properties:
        <<: *fields
        manager: {$ref: "#/components/schemas/Recursive"}`)))
	require.NoError(t, err)
	for _, name := range []string{"Flat", "Recursive"} {
		user, err := registry.Definition(name)
		require.NoError(t, err)
		const config = "{id: null, password: p, nickname: null, role: null}"
		assert.JSONEq(t, `{"password": "p", "nickname": null}`, payloadJSON(t, configured(t, config), user), name)
		assert.JSONEq(t, `{"role": "a"}`, payloadJSON(t, data(t, "{id: u1, role: a}"), user), name)

		plan, response := planned(t, config, user), data(t, "{id: u1, role: guest}")
		assertAt(t, plan, map[string]string{"id": "?", "password": "p", "nickname": "null", "role": "?"})
		object := throughTerraform(t, morph.Refreshed(morph.Applied(plan, response, user), response, user))
		assertAt(t, object, map[string]string{"id": "u1", "password": "p", "role": "guest"})
		assert.True(t, object.Equal(planned(t, config, user, morph.Prior(configured(t, config), object))), name)
		assert.NotContains(t, tftext.Value(planned(t, "role: a", user)), "password = unknown", name)
	}
}
