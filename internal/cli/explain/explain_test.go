package explain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds/load"
)

func describe(t *testing.T, name string, recursive bool) string {
	t.Helper()
	catalog, err := load.New("1.34")
	require.NoError(t, err)
	field, err := Find(catalog.Registry(), name)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, field.Describe(&out, recursive))
	return oneLine(out.String())
}

func TestBuiltInFieldsTellWhatTheServerDoes(t *testing.T) {
	for name, want := range map[string]string{
		"deploy.spec.replicas":                          "Required: no Default: 1",
		"deploy.spec.selector.matchLabels":              "Immutable: yes",
		"deploy.spec.template.spec.containers.image":    "Required: yes",
		"deploy.spec.template.spec.containers[0].image": "Required: yes",
		"deploy.spec":      "selector object required, immutable",
		"sts.spec":         "serviceName string immutable",
		"svc.spec.ports":   `protocol string default "TCP"`,
		"rolebinding":      "roleRef object required, immutable",
		"Secret.immutable": "Required: no",
	} {
		assert.Contains(t, describe(t, name, false), want, name)
	}
	assert.NotContains(t, describe(t, "deploy.spec.replicas", false), "Immutable")
}

func TestRecursiveListsEveryDepthAndEndsAtACycle(t *testing.T) {
	assert.Contains(t, describe(t, "deploy.spec", true), "maxSurge integer or string")
	assert.NotContains(t, describe(t, "deploy.spec", false), "maxSurge")
	assert.Contains(t, describe(t, "crd", true), "(holds itself)")
}

func TestASummaryDoesNotEndAtAnAbbreviation(t *testing.T) {
	assert.Equal(t, "The size, i.e. how many (e.g. 3)", firstSentence("The size, i.e. how\nmany (e.g. 3). More."))
	assert.Equal(t, "One sentence.", firstSentence("One sentence."))
	assert.Empty(t, firstSentence(""))
}
