package engine

import (
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExpander(t *testing.T) {
	expander := NewExpander(t.Context(), template.FuncMap{"shout": strings.ToUpper}, false)
	for text, want := range map[string]string{
		`{{ .name | shout }} {{ .absent }} {{ toYaml (fromYaml "a: 1") }}`: "WEB <no value> a: 1",
		`{{ .name }}-{{ randAlpha 4 }}: {{ now | date "2006" }}`:           "web-" + Drawn + ": " + Drawn,
		`{{ define "x" }}a{{ end }}{{ template "x" }}`:                     "a",
	} {
		got, err := expander.Expand(text, map[string]any{"name": "web"})
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := expander.Expand(`{{ include "x" . }}`, nil)
	require.EqualError(t, err, `function "include" not defined`)
	_, err = NewExpander(t.Context(), nil, true).Expand(`{{ .absent }}`, map[string]any{})
	assert.EqualError(t, err, `at <.absent>: map has no entry for key "absent"`)
}

func TestExpansionsShareOneBudget(t *testing.T) {
	expander := NewExpander(t.Context(), nil, false)
	expander.run.steps = mostSteps - 150
	_, err := expander.Expand(`{{ range 100 }}{{ end }}`, nil)
	require.NoError(t, err)
	_, err = expander.Expand(`{{ range 100 }}{{ end }}`, nil)
	assert.EqualError(t, err, errSteps.Error())
}
