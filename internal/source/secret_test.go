package source_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func parse(t *testing.T, text string) *tree.Value {
	t.Helper()
	for document := range yamljson.Split("in.yaml", []byte(text)) {
		value, found := source.Parse(document)
		require.NoError(t, found.Err())
		return value
	}
	return nil
}

// visible returns every key and value that a printer would show.
func visible(value *tree.Value) string {
	var shown []string
	value.Rewrite(func(part *tree.Value) *tree.Value {
		if !part.IsSensitive() {
			shown = append(shown, part.Text())
		}
		for _, field := range part.Fields() {
			shown = append(shown, field.Key)
		}
		return part
	})
	return strings.Join(shown, " ")
}

func TestCensorHidesSecretsAndKeepsNames(t *testing.T) {
	for name, text := range map[string]string{
		"plain":             `{apiVersion: v1, kind: Secret, metadata: {name: shown}, data: {p: sesame}}`,
		"misspelt kind":     `{apiVersion: v1, kind: Secert, metadata: {name: shown}, dta: {p: sesame}}`,
		"wrong kind":        `{apiVersion: v1, kind: Password, metadata: {name: shown}, data: {p: sesame}}`,
		"no kind":           `{apiVersion: v1, knd: Secret, metadata: {name: shown}, data: {p: sesame}}`,
		"under metadata":    `{kind: Secret, metadata: {name: shown, data: {p: sesame}}}`,
		"under labels":      `{kind: Secret, metadata: {labels: {a: shown, data: {p: sesame}}}}`,
		"value as key":      `{kind: Secret, stringData: {password:sesame, shown: x}}`,
		"bare value":        `{kind: Secret, data: {sesame, shown: x}}`,
		"malformed key":     `{kind: Secret, stringData: {p=sesame: x, shown: x}}`,
		"embedded":          `{kind: Template, objects: [{kind: Secret, metadata: {name: shown}, data: {p: sesame}}]}`,
		"embedded, no kind": `{kind: Wrap, spec: {name: shown, stringData: {p: sesame}}}`,
		"as text":           `{kind: ConfigMap, data: {a: shown, b: "kind: Secret\ndata: {p: sesame}"}}`,
		"as JSON text":      `{kind: Pod, a: shown, b: '{"data":{"p":"sesame"},"kind":"Secret"}'}`,
		"no separator":      "kind: Secret\ndata: {p: sesame}\nkind: ConfigMap\nmetadata: {name: shown}",
		"no dash in a List": "kind: List\nitems:\n- kind: Secret\n  data: {p: sesame}\n  kind: ConfigMap\n  metadata: {name: shown}",
	} {
		t.Run(name, func(t *testing.T) {
			shown := visible(source.Censor(parse(t, text), nil))
			assert.NotContains(t, shown, "sesame")
			assert.Contains(t, shown, "shown")
		})
	}
}

func TestConcealLeavesOrdinaryResourcesAlone(t *testing.T) {
	for _, text := range []string{
		`{apiVersion: v1, kind: ConfigMap, data: {a: b}}`,
		`{apiVersion: v1, kind: ConfigMpa, data: {a: b}}`,
		`{kind: Policy, generate: {apiVersion: v1, kind: ResourceQuota, data: {spec: {hard: {cpu: "4"}}}}}`,
		`{apiVersion: apps/v1, kind: ControllerRevision, data: {a: b}}`,
		`{kind: Gateway, certificateRefs: [{kind: Secret, name: tls}]}`,
		`{kind: CustomResourceDefinition, properties: {kind: {type: string}, stringData: {type: object}}}`,
	} {
		value := parse(t, text)
		assert.Same(t, value, source.Conceal(value), text)
	}
}

func TestRedactKeepsThePosition(t *testing.T) {
	resource := parse(t, `{kind: ConfigMap, data: {"sesame!": x}}`)
	resource = resource.With("data", resource.Get("data").WithSensitiveKeys())
	place := diag.Position{File: "in.yaml", Line: 1, Column: 26}
	found := source.Redact(resource, nil, diag.List{{Path: diag.Path{diag.Key("data"), diag.Key("sesame!")}, Position: place, Message: `the key "sesame!" is wrong`}})
	assert.Equal(t, `in.yaml:1:26: data["(hidden)"]: the key (hidden) is wrong`, found[0].Error())
}

func TestLooksSecret(t *testing.T) {
	for text, want := range map[string]bool{
		"kind: Secert\n\tp: x":                       true,
		"apiVersion: v1\ndata:\n\tp: x":              true,
		`{"format_version":"1.2","variables":{"pw"`:  true,
		`{"version":4,"terraform_version":"1.9.0",`:  true,
		"kind: ConfigMap\ndata:\n\tp: x":             false,
		"kind: Pod\nmetadata:\n\tsecretKeyRef: name": false,
	} {
		assert.Equal(t, want, source.LooksSecret([]byte(text)), text)
	}
}

func TestLinesHideOnlySecretLines(t *testing.T) {
	const text = "kind: Template\nbad: 1\nobjects:\n- {kind: Secret, bad: 1, data: {p: sesame}}\n"
	lines := source.NewLines(func(string) []byte { return []byte(text) })
	lines.HideSecrets(parse(t, text))
	assert.Equal(t, &source.Excerpt{Before: "bad: ", From: "1"}, lines.Excerpt(diag.Position{File: "in.yaml", Line: 2, Column: 6}))
	assert.Nil(t, lines.Excerpt(diag.Position{File: "in.yaml", Line: 4, Column: 18}))
	assert.Nil(t, lines.Excerpt(diag.Position{File: "in.yaml", Line: 9, Column: 1}))
}
