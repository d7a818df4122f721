package exclusive_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/openapi"
)

func TestChoicesOfBuiltinKinds(t *testing.T) {
	registry, err := openapi.Load()
	require.NoError(t, err)
	pod, err := registry.Lookup("v1", "Pod")
	require.NoError(t, err)
	spec := (*kinds.Handle)(pod).Node().Field("spec")
	container := spec.Field("containers").Items

	assert.Equal(t, exclusive.Fields("Probe"), exclusive.Choices(container.Field("livenessProbe")))
	assert.Subset(t, exclusive.Choices(spec.Field("volumes").Items), []string{"emptyDir", "secret"})
	assert.NotContains(t, exclusive.Choices(spec.Field("volumes").Items), "name")
	assert.Empty(t, exclusive.Choices(container))
	assert.Equal(t, []exclusive.Mode{{Field: "localhostProfile", Selector: "type", Value: "Localhost"}},
		exclusive.Modes(exclusive.Definition(spec.Field("securityContext").Field("seccompProfile"))))

	// A release that adds a handler or a source must add it to the table.
	for _, node := range []*kinds.Node{container.Field("lifecycle").Field("preStop"), container.Field("env").Items.Field("valueFrom")} {
		assert.Len(t, exclusive.Choices(node), len(node.Properties), node.Definition)
	}
}

func TestChoicesOfCustomKinds(t *testing.T) {
	oneOf := func(branches ...[]string) *kinds.Node {
		node := &kinds.Node{Constraints: &kinds.Constraints{}}
		for _, required := range branches {
			node.Constraints.OneOf = append(node.Constraints.OneOf, &kinds.Node{Required: required})
		}
		return node
	}
	assert.Equal(t, []string{"a", "b"}, exclusive.Choices(oneOf([]string{"a"}, []string{"b"})))
	assert.Empty(t, exclusive.Choices(oneOf([]string{"a", "c"}, []string{"b"})))
	assert.Empty(t, exclusive.Choices(nil))
}
