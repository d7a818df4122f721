package crdchange_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/crosscheck/crdchange"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func messages(t *testing.T, before, after string) (all []string) {
	t.Helper()
	var crds []*tree.Value
	for document := range yamljson.Split("crd.yaml", fmt.Appendf(nil, "spec: {versions: [%s]}\n---\nspec: {versions: [%s]}", before, after)) {
		value, found := document.Parse()
		require.Empty(t, found)
		crds = append(crds, render.WithUnknowns(value, func(text string) bool { return text == "?" }))
	}
	for _, found := range crdchange.Compare(crds[0], crds[1]) {
		all = append(all, strings.TrimPrefix(found.Message, "in the served version v1, "))
	}
	return all
}

func version(spec string) string {
	return "{name: v1, served: true, schema: {openAPIV3Schema: {properties: {spec: {" + spec + "}}}}}"
}

func TestASchemaThatAcceptsLess(t *testing.T) {
	const open = "x-kubernetes-preserve-unknown-fields: true"
	for _, test := range [][3]string{
		{"properties: {a: {properties: {b: {}}}}", "", "spec.a is removed, so stored objects lose it"},
		{"items: {properties: {a: {}}}", "items: {}", "spec[*].a is removed, so stored objects lose it"},
		{"properties: {a: {}}", open, ""},
		{"properties: {a: {}}", "properties: '?'", ""},
		{"properties: {a: {type: integer}}", "additionalProperties: {type: string}", "spec.a changes its type from integer to string"},
		{"type: object, " + open, "type: object", "spec loses each field that the schema does not name"},
		{"type: string, maxLength: 9", "type: array, maxItems: 1", "spec changes its type from string to array"},
		{"additionalProperties: {type: number}", "additionalProperties: {type: integer}", "spec.* changes its type from number to integer"},
		{"type: integer", "type: number", ""},
		{"type: string", "x-kubernetes-int-or-string: true", ""},
		{"x-kubernetes-int-or-string: true", "type: string", "spec changes its type from integer or string to string"},
		{"enum: [a, b, 1]", "enum: [c, a]", `spec no longer takes "b", 1`},
		{"", "enum: [a]", "spec takes only the values of a new enum"},
		{"enum: [a]", "enum: [b, a]", ""},
		{"enum: [a]", "", ""},
		{"enum: [a]", "enum: ['?']", ""},
		{"maximum: 5", "maximum: 4.5", "spec has a tighter maximum: 4.5, from 5"},
		{"minItems: 1", "minItems: 2", "spec has a tighter minItems: 2, from 1"},
		{"", "minimum: 0", "spec gains a minimum of 0"},
		{"", "minLength: 0", ""},
		{"maxLength: 5, minimum: 1", "maxLength: 6, minimum: 0, exclusiveMinimum: true", ""},
		{"minimum: 1", "minimum: 1, exclusiveMinimum: true", "spec no longer takes its minimum of 1"},
		{"", "pattern: ^a", `spec gains a pattern of "^a"`},
		{"nullable: true", "", "spec no longer takes null"},
		{"", "x-kubernetes-list-type: set", "spec no longer takes an item twice"},
		{"required: [a]", "required: [b, a]", "spec.b is now required"},
		{"", "required: [a], properties: {a: {default: 1}}", ""},
		{"description: a", "description: b, properties: {a: {required: [b]}}", ""},
	} {
		assert.Equal(t, test[2], strings.Join(messages(t, version(test[0]), version(test[1])), "; "), "from {%s} to {%s}", test[0], test[1])
	}
}

func TestOnlyServedVersionsCount(t *testing.T) {
	full, other := version("properties: {a: {}}"), "{name: v2, served: true}"
	unserved := strings.Replace(version(""), "true", "false", 1)
	assert.Empty(t, messages(t, strings.Replace(full, "true", "false", 1), version("")))
	assert.Empty(t, messages(t, unserved+","+other, other))
	assert.Empty(t, messages(t, full, other+","+full), "versions are paired by name")
	assert.Equal(t, []string{"the version v1 is no longer served"}, messages(t, full, other))
	assert.Equal(t, []string{"the version v1 is no longer served"}, messages(t, full, unserved))
}

func TestManyChangesAreCounted(t *testing.T) {
	var fields strings.Builder
	for i := range 60 {
		fmt.Fprintf(&fields, "f%d: {}, ", i)
	}
	found := messages(t, version("properties: {"+fields.String()+"}"), version(""))
	require.Len(t, found, 50)
	assert.Contains(t, found[49], "and 10 more")
}
