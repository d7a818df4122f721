package validate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
	"github.com/morphcheck/morphcheck/validate"
)

func ExampleNewWith() {
	registry, _ := openapi.Load(openapi.Kubernetes("1.34"))
	resources, _ := manifest.Parse("", []byte(`{apiVersion: v1, kind: ConfigMap, metadata: {generateName: settings-}}`))
	s, _ := registry.For(resources[0])

	validator, _ := validate.NewWith(validate.Options{Apply: "server"})
	fmt.Println(validator.Validate(resources[0], s)[0].Help)
	// Output: server-side apply needs a name, and cannot use generateName
}

func builtIn(t *testing.T, kind, body string) (*manifest.Value, *schema.Schema) {
	t.Helper()
	resource := (*manifest.Value)(in.Value(t, in.Object(kind, body)))
	s, err := (*schema.Registry)(in.Registry(t, "1.34")).For(resource)
	require.NoError(t, err)
	return resource, s
}

func TestFeatureGates(t *testing.T) {
	pod, s := builtIn(t, "v1 Pod", "spec: {hostnameOverride: A_, containers: [{name: a, image: a}]}")
	for gates, want := range map[string]string{"": "", "HostnameOverride=true": "error value spec.hostnameOverride", "SidecarContainers=false": "error value"} {
		validator, err := validate.NewWith(validate.Options{FeatureGates: gates})
		require.NoError(t, err)
		assert.Equal(t, want, in.Outcome(validator.Validate(pod, s)), gates)
	}
	for _, options := range []validate.Options{{FeatureGates: "Nothing=true"}, {Apply: "both"}} {
		_, err := validate.NewWith(options)
		assert.Error(t, err, options)
	}
}

func TestOnlyOwnedFieldsGo(t *testing.T) {
	old, s := builtIn(t, "v1 ConfigMap", "immutable: true, data: {a: a, b: b}")
	resource, _ := builtIn(t, "v1 ConfigMap", "immutable: true, data: {a: a}")
	assert.Empty(t, validate.New().ValidateApply(resource, old, resource, s))
	assert.Equal(t, "error immutable data.b", in.Outcome(validate.New().ValidateApply(resource, old, old, s)))
}

func TestAChangeSaysWhyItIsJudgedAsNew(t *testing.T) {
	resource, s := builtIn(t, "v1 ConfigMap", "metadata: {name: A}")
	found, asNew := validate.New().ValidateChange(t.Context(), resource, resource, s)
	assert.Equal(t, "error value metadata.name", in.Outcome(found))
	assert.Contains(t, asNew, "refused")
}
