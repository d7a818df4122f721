package constraints_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celrules"
	"github.com/morphcheck/morphcheck/internal/server/constraints"
	"github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

func summary(found diag.List) string {
	var lines []string
	for _, d := range found {
		lines = append(lines, string(d.Severity)+" "+d.Path.String()+" "+d.Message)
	}
	return strings.Join(lines, "; ")
}

// inCRD checks a custom resource whose field v has a schema. With an old value, it is an update.
func inCRD(t *testing.T, schema, value, old string) string {
	registry := testinput.Registry(t, "1.34", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: A},
  versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {v: `+schema+`}}}}]}}`)
	read := func(value string) *tree.Value {
		if value == "" {
			return nil
		}
		return testinput.Value(t, "{apiVersion: example.com/v1, kind: A, metadata: {name: a}, v: "+value+"}")
	}
	resource := read(value)
	kind, c := testinput.Kind(t, registry, resource), findings.New(resource)
	constraints.Resource(c, new(celrules.Cache).Run(t.Context(), c, kind), resource, read(old), kind)
	return summary(c.Diagnostics())
}

func inRequest(t *testing.T, schema, value string) string {
	request := testinput.Value(t, "v: "+value)
	c := findings.New(request)
	constraints.Value(c, new(celrules.Cache).Run(t.Context(), c, &kinds.Kind{}), request, testinput.Definition(t, "{T: {properties: {v: "+schema+"}}}").Node())
	return summary(c.Diagnostics())
}

func TestAKeywordOfACRD(t *testing.T) {
	for _, row := range []struct{ schema, good, bad, want string }{
		{`{type: string, enum: [a, b]}`, `a`, `c`, `v is "c", but must be one of "a", "b"`},
		{`{type: string, minLength: 2, pattern: ^a}`, `ab`, `b`, `v has 1 character, but must have at least 2`},
		{`{type: string, pattern: ^a}`, `ab`, `b`, `v is "b", but must match the pattern ^a`},
		{`{type: string, format: date}`, `"2030-01-31"`, `soon`, `v is "soon", but must be a date like 2030-01-31`},
		{`{type: integer, minimum: 1, exclusiveMinimum: true}`, `2`, `1`, `v is 1, but must be more than 1`},
		{`{type: integer, maximum: 9, multipleOf: 2}`, `8`, `3`, `v is 3, but must be a multiple of 2`},
		{`{type: array, items: {type: integer, maximum: 1}, maxItems: 2}`, `[1]`, `[1, 2]`, `v[1] is 2, but must be at most 1`},
		{`{type: object, required: [a, b], properties: {a: {type: string}, b: {type: string, default: x}}}`, `{a: x}`, `{}`, `v.a required field is missing`},
		{`{type: object, oneOf: [{required: [a]}, {required: [b]}]}`, `{a: 1}`, `{a: 1, b: 1}`, `v has "a" and "b", but only one of them is allowed`},
		{`{type: object, anyOf: [{required: [a]}, {required: [b]}]}`, `{a: 1, b: 1}`, `{}`, `v must have at least one of "a", "b"`},
		{`{type: integer, anyOf: [{maximum: 1}, {minimum: 5}]}`, `5`, `3`, `v is the number 3 that fits 0 of the schema's 2 alternatives, but must fit at least one`},
		{`{type: object, not: {required: [a]}}`, `{}`, `{a: 1}`, `v must not have "a"`},
		{`{type: integer, x-kubernetes-validations: [{rule: self > 1, message: too small}]}`, `2`, `1`, `v too small`},
	} {
		assert.Empty(t, inCRD(t, row.schema, row.good, ""), row.schema)
		assert.Equal(t, "error "+row.want, inCRD(t, row.schema, row.bad, ""), row.schema)
	}
}

func TestAnUpdateLetsAnUnchangedMistakeStand(t *testing.T) {
	const ports = `{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name],
  items: {type: object, properties: {name: {type: string}, port: {type: integer, maximum: 9}}}}`
	assert.Contains(t, inCRD(t, ports, `[{name: b}, {name: a, port: 10}]`, `[{name: a, port: 10}]`), "warning v[1].port is 10")
	assert.Contains(t, inCRD(t, ports, `[{name: a, port: 11}]`, `[{name: a, port: 10}]`), "error v[0].port is 11")
}

func TestKubernetesAndRESTReadSomeKeywordsDifferently(t *testing.T) {
	for _, row := range []struct {
		schema, value       string
		crdTakes, restTakes bool
	}{
		{`{type: number, multipleOf: 0.01}`, `20`, false, true},
		{`{type: number, enum: [1]}`, `1.5`, true, false},
		{`{type: string, nullable: true, enum: [a, null]}`, `null`, false, true},
		{`{type: integer, format: int32}`, `3000000000`, true, false},
		{`{type: string, format: byte}`, `""`, false, true},
		{`{type: string, format: uri}`, `"https://example.com#top"`, false, true},
		{`{type: string, format: duration}`, `P1Y`, false, true},
		{`{type: string, format: uuid}`, `a`, false, false},
		{`{type: string, readOnly: true}`, `a`, true, false},
		{`{type: object, required: [a], properties: {a: {type: string, default: x}}}`, `{}`, true, false},
	} {
		assert.Equal(t, row.crdTakes, inCRD(t, row.schema, row.value, "") == "", row.schema)
		assert.Equal(t, row.restTakes, inRequest(t, row.schema, row.value) == "", row.schema)
	}
}

func TestKubernetesOwnSchemaInARequestKeepsItsReading(t *testing.T) {
	const ruled = `{type: number, enum: [1, 2], x-kubernetes-validations: [{rule: self > 1.0, message: too small}]}`
	for _, schema := range []string{ruled, `{allOf: [` + ruled + `, {maximum: 5}]}`} {
		assert.Empty(t, inRequest(t, `{items: `+schema+`}`, `[2.5]`))
		assert.Equal(t, "error v[0] too small", inRequest(t, `{items: `+schema+`}`, `[1]`))
	}
}
