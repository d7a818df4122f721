package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/testkit/testgen"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

func thing(t testing.TB, spec testgen.Object, release string) *schema.Schema {
	t.Helper()
	registry, err := openapi.Load(openapi.Bytes("crd", testgen.CRD("example.com", "Thing", spec)), openapi.Kubernetes(release))
	require.NoError(t, err)
	s, err := registry.Lookup("example.com/v1", "Thing")
	require.NoError(t, err)
	return s
}

func object(t testing.TB, text string) (object testgen.Object) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &object))
	return object
}

// parse reads UNKNOWN as an unknown value, an object with the key OPEN as one
// merged with an unknown, and s3cret as a sensitive value.
func parse(t testing.TB, text string) *manifest.Value {
	t.Helper()
	values, found := manifest.Parse("m", []byte(text))
	require.Empty(t, found)
	return (*manifest.Value)((*tree.Value)(values[0]).Rewrite(func(part *tree.Value) *tree.Value {
		switch {
		case part.Text() == "UNKNOWN":
			return tree.NewUnknown(part.Pos())
		case part.Text() == "s3cret":
			return part.AsSensitive()
		case part.Get("OPEN") != nil:
			return part.Without("OPEN").AsOpen()
		}
		return part
	}))
}

func brief(found diag.List) string {
	var lines []string
	for _, d := range found {
		lines = append(lines, fmt.Sprintf("%s[%s] %s: %s", d.Severity, d.Code, d.Path, d.Detail()))
	}
	return strings.Join(lines, "\n")
}

func checkSpec(t *testing.T, specSchema, spec, release string) string {
	t.Helper()
	resource := parse(t, "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: "+spec+"}")
	return brief(validate.New().Validate(resource, thing(t, object(t, specSchema), release)))
}

const pair = "type: object, properties: {a: {type: string}, b: {type: string}, low: {type: integer}, high: {type: integer}}"

func rules(list ...string) string {
	return "x-kubernetes-validations: [{rule: \"" + strings.Join(list, "\"}, {rule: \"") + "\"}]"
}

func TestConstraints(t *testing.T) {
	for _, c := range []struct{ schema, spec, want string }{
		{"{type: string, enum: [Always, Never]}", "allways", `error[value] spec: is "allways", but must be one of "Always", "Never"; did you mean "Always"?`},
		{"{type: string, minLength: 3, pattern: '^a'}", "お茶", "error[value] spec: has 2 characters, but must have at least 3"},
		{"{type: string, pattern: '(?!'}", "a", "error[missing-schema] spec: the schema's pattern cannot be used: error parsing regexp: invalid or unsupported Perl syntax: `(?!`"},
		{"{type: integer, maximum: 9223372036854775807}", "9223372036854775807", ""},
		{"{" + pair + ", required: [a, b]}", "{A: x}", "error[required] spec.b: required field is missing\n" + `error[unknown-field] spec.A: unknown field; did you mean "a"?`},
		{"{" + pair + ", oneOf: [{required: [a]}, {required: [b]}]}", "{a: x, b: z}", `error[value] spec: has "a" and "b", but only one of them is allowed`},
		{"{" + pair + ", not: {required: [a, b]}}", "{a: x, b: z}", `error[value] spec: must not have "a" together with "b"`},
		{"{oneOf: [{type: integer}, {type: boolean}]}", "x", `error[value] spec: is the string "x" that fits 0 of the schema's 2 alternatives, but must fit exactly one`},
		{"{type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}", "{apiVersion: v1, a: 1}", "error[required] spec.kind: required field is missing"},
		// A mistake is not reported again by the rules that it breaks, but hides no other rule.
		{"{" + pair + ", required: [low], " + rules("self.low < self.high") + "}", "{high: 1}", "error[required] spec.low: required field is missing"},
		{"{" + pair + ", " + rules("self.low < self.high", "self.a == 'x'") + "}", "{low: '2', high: 1, a: z}",
			"error[cel] spec: failed rule: self.a == 'x'\n" + `error[type] spec.low: is the string "2", but must be an integer`},
		{"{" + pair + ", allOf: [{" + rules("self.low < self.high") + "}]}", "{low: 2, high: 1}", "error[cel] spec: failed rule: self.low < self.high"},
	} {
		assert.Equal(t, c.want, checkSpec(t, c.schema, c.spec, "1.34"), c.schema)
	}
}

func TestFormatsThatLaterReleasesCheck(t *testing.T) {
	assert.Empty(t, checkSpec(t, "{type: integer, format: int32}", "2147483648", "1.35"))
	assert.Contains(t, checkSpec(t, "{type: integer, format: int32}", "2147483648", "1.36"), "32 bits")
	assert.Empty(t, checkSpec(t, "{type: string, format: k8s-short-name}", "A_b", "1.34"))
	assert.Contains(t, checkSpec(t, "{type: string, format: k8s-short-name}", "A_b", "1.35"), "k8s-short-name")
}

func TestARuleThatReadsAnUnknownIsNotRun(t *testing.T) {
	list := "{type: array, items: {" + pair + "}, " + rules("self.all(x, x.low > 0)", "self.all(x, !has(x.a))") + "}"
	for _, c := range []struct{ schema, spec, want string }{
		{"{" + pair + ", required: [a]}", "{OPEN: 1}", ""},
		{"{" + pair + ", oneOf: [{required: [a]}, {required: [b]}]}", "{a: x, b: UNKNOWN}", ""},
		{"{" + pair + ", oneOf: [{required: [a]}, {required: [b]}]}", "{low: UNKNOWN}", `error[value] spec: must have exactly one of "a", "b"`},
		{"{" + pair + ", not: {anyOf: [{required: [a]}]}}", "{a: UNKNOWN}", ""},
		{"{" + pair + ", " + rules("has(self.a) != has(self.b)") + "}", "{a: x, b: UNKNOWN}", ""},
		{"{" + pair + ", " + rules("has(self.a)") + "}", "{OPEN: 1}", ""},
		{"{" + pair + ", " + rules("self.low < self.high") + "}", "{a: UNKNOWN, low: 2, high: 1}", "error[cel] spec: failed rule: self.low < self.high"},
		{list, "[{a: UNKNOWN, low: 0}]", "error[cel] spec: failed rule: self.all(x, x.low > 0)"},
		{list, "[UNKNOWN]", ""},
		{"{type: array, x-kubernetes-list-type: set, items: {type: string}}", "[UNKNOWN, UNKNOWN]", ""},
		{"{type: object, additionalProperties: {type: string}, maxProperties: 1}", "{a: x, b: UNKNOWN}", ""},
	} {
		assert.Equal(t, c.want, checkSpec(t, c.schema, c.spec, "1.34"), c.schema)
	}
}

func TestASensitiveValueIsNeverShown(t *testing.T) {
	for _, specSchema := range []string{
		"{type: integer}", "{type: string, enum: [secret]}", "{type: string, pattern: '^x'}", "{type: string, format: uuid}",
		"{type: string, anyOf: [{pattern: '^x'}, {format: ipv4}]}", "{type: string, " + rules("url(self).getHost() == 'x'") + "}",
		`{type: string, x-kubernetes-validations: [{rule: "false", messageExpression: "'not ' + self"}]}`,
	} {
		resource := parse(t, "{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}, spec: s3cret}")
		found := validate.New().Validate(resource, thing(t, object(t, specSchema), ""))
		require.True(t, found.HasErrors(), specSchema)
		assert.NotContains(t, fmt.Sprintf("%#v", found), "s3cret")
	}
}

func TestWhatApplyRefusesIsAnErrorInTerraform(t *testing.T) {
	registry, err := openapi.Load()
	require.NoError(t, err)
	pod := parse(t, "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, env: [{name: A}, {name: A}]}]}}")
	s, err := registry.For(pod)
	require.NoError(t, err)
	assert.Contains(t, brief(validate.New().Validate(pod, s)), "warning[value] spec.containers[0].env[1]")
	pod = (*manifest.Value)((*tree.Value)(pod).AsFromTerraform())
	assert.Contains(t, brief(validate.New().Validate(pod, s)), "error[value] spec.containers[0].env[1]")
}

func TestLimits(t *testing.T) {
	assert.Contains(t, checkSpec(t, "{type: string}", strings.Repeat("x", 3<<20), ""), "over the API server's limit of 3145728")
	costly := "{type: array, items: {type: integer}, " + rules("self.all(a, self.all(b, a == b))") + "}"
	assert.Contains(t, checkSpec(t, costly, "["+strings.Repeat("1,", 1000)+"]", ""), "cost more to run")
}

func TestACRDWithUnknownsIsStillChecked(t *testing.T) {
	registry, err := openapi.Load()
	require.NoError(t, err)
	crd := parse(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.com},
spec: {group: UNKNOWN, scope: Global, names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true,
  additionalPrinterColumns: [{name: a, type: string, jsonPath: a}], schema: {openAPIV3Schema: {type: object, properties: {a.b: {type: array}}}}}]}}`)
	s, err := registry.For(crd)
	require.NoError(t, err)
	var paths []string
	for _, found := range validate.New().Validate(crd, s) {
		paths = append(paths, found.Path.String())
	}
	assert.Equal(t, []string{"spec.scope", "spec.versions[0].additionalPrinterColumns[0].jsonPath", `spec.versions[0].schema.openAPIV3Schema.properties["a.b"].items`}, paths)
}

func TestOpenAPIv2CannotProveAFieldMissing(t *testing.T) {
	registry, err := openapi.Load(openapi.Bytes("v2", []byte(`{"swagger": "2.0", "definitions": {"T": {"type": "object", "required": ["spec"],
		"properties": {"spec": {"type": "string"}}, "x-kubernetes-group-version-kind": [{"group": "a.b", "version": "v1", "kind": "T"}]}}}`)))
	require.NoError(t, err)
	resource := parse(t, "{apiVersion: a.b/v1, kind: T, metadata: {name: a}}")
	s, err := registry.For(resource)
	require.NoError(t, err)
	assert.Equal(t, "warning[required] spec: required field is missing", brief(validate.New().Validate(resource, s)))
}

func TestAMissingNameIsOneMistake(t *testing.T) {
	registry, err := openapi.Load(openapi.Path("../testdata/inputs/crds"))
	require.NoError(t, err)
	resource := parse(t, "{apiVersion: sea.example.com/v1, kind: Ferry}") // its root rule reads the name
	s, err := registry.For(resource)
	require.NoError(t, err)
	found := validate.New().Validate(resource, s)
	require.Len(t, found, 1)
	assert.Equal(t, diag.CodeRequired, found[0].Code)
}

func TestAdmissionExpressionsAreCompiled(t *testing.T) {
	registry, err := openapi.Load()
	require.NoError(t, err)
	for spec, want := range map[string]string{
		`variables: [{name: a, expression: "1"}], validations: [{expression: "variables.a > 0", messageExpression: "'no'"}]`: "",
		`variables: [{name: a, expression: UNKNOWN}], validations: [{expression: "variables.a > 0"}]`:                        "",
		`variables: [{name: a, expression: "1 +"}], validations: [{expression: "variables.a > 0"}]`:                          "spec.variables[0].expression",
		`validations: [{expression: "params.a > 0"}]`:                                                                        "spec.validations[0].expression",
		`validations: [{expression: "true", messageExpression: "1"}]`:                                                        "spec.validations[0].messageExpression",
		`validations: [{expression: "true"}], matchConditions: [{name: a, expression: "request.nmae == 'a'"}]`:               "spec.matchConditions[0].expression",
	} {
		policy := parse(t, `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: a}, spec: {
			matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}, `+spec+"}}")
		s, err := registry.For(policy)
		require.NoError(t, err)
		var paths string
		for _, found := range validate.New().Validate(policy, s) {
			paths += found.Path.String()
		}
		assert.Equal(t, want, paths, spec)
	}
}
