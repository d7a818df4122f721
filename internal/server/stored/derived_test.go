package stored_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
)

func TestStaleDefaults(t *testing.T) {
	registry, err := openapi.Load()
	require.NoError(t, err)
	const (
		policy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nspec: {%s}"
		pod    = "apiVersion: apps/v1\nkind: Deployment\nspec: {template: {spec: {%s}}}"
		set    = "apiVersion: apps/v1\nkind: StatefulSet\nspec: {%s}"
		rc     = "apiVersion: v1\nkind: ReplicationController\nspec: {template: {metadata: {labels: {%s}}}}"
	)
	for _, test := range []struct{ form, before, after, want string }{
		{policy, "", "egress: [{}]", "[spec.policyTypes]"},
		{policy, "egress: [{}]", "", "[spec.policyTypes]"},
		{policy, "", "ingress: [{}]", "[]"},
		{policy, "", "egress: [{}], policyTypes: [Ingress]", "[]"},
		{pod, "containers: [{name: a, image: 'a:1'}]", "containers: [{name: b, image: b}, {name: a, image: 'a:latest'}]",
			"[spec.template.spec.containers[0].imagePullPolicy]"},
		{pod, "containers: [{name: a, image: 'a:1'}]", "containers: [{name: a, image: 'a:2'}]", "[]"},
		{pod, "serviceAccountName: a", "", "[spec.template.spec.serviceAccount]"},
		{pod, "serviceAccount: a", "serviceAccount: b", "[spec.template.spec.serviceAccountName]"},
		{pod, "volumes: [{name: a}]", "volumes: [{name: a, configMap: {name: a}}]", "[spec.template.spec.volumes[0].emptyDir]"},
		{set, "", "updateStrategy: {type: OnDelete}", "[spec.updateStrategy.rollingUpdate]"},
		{rc, "a: b", "a: c", "[metadata.labels spec.selector]"},
	} {
		parse := func(part string) *tree.Value {
			values, found := manifest.Parse("in.yaml", fmt.Appendf(nil, test.form+"\nmetadata: {name: a}", part))
			require.NoError(t, found.Err())
			return (*tree.Value)(values[0])
		}
		before, after := parse(test.before), parse(test.after)
		s, err := registry.For((*manifest.Value)(before))
		require.NoError(t, err)
		kind := (*kinds.Handle)(s).Kind()
		object := stored.Object(before, kind)
		assert.Equal(t, test.want, fmt.Sprint(stored.StaleDefaults(object, before, after, kind)), "%s to %s", test.before, test.after)
		assert.Empty(t, stored.StaleDefaults(stored.WithoutStaleDefaults(object, before, after, kind), before, after, kind))

		if test.form == pod {
			nothing := parse("")
			assert.Empty(t, stored.StaleDefaults(object, nothing, nothing, kind), "what others set is theirs")
		}
	}
}
