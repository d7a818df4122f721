package bundle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/bundle"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func decode(t *testing.T, text string) []*tree.Value {
	manifests, err := bundle.Decode("in.yaml", text)
	require.NoError(t, err)
	return manifests
}

func TestDecodeReadsAsKubectl(t *testing.T) {
	manifests := decode(t, "\ufeff# a comment\r\n---\r\n---\r\n"+`
{apiVersion: v1, kind: Pod, mode: 0400, date: 2027-01-02}
---
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: inner}}]}
- {apiVersion: v1, kind: List, items: []}
`)
	require.Len(t, manifests, 2)
	assert.Equal(t, map[string]any{"apiVersion": "v1", "kind": "Pod", "mode": int64(256), "date": "2027-01-02"}, manifests[0].ToGo())
	assert.Equal(t, "ConfigMap", manifests[1].Get("kind").Text())
	assert.Empty(t, decode(t, ""))
}

func TestDecodeErrorsHaveTheirLine(t *testing.T) {
	const first = "apiVersion: v1\nkind: Secret\n---\n"
	for rest, line := range map[string]int{
		"a: b\n\tpassword: sesame\n": 5, "password: sesame\n": 4, "sesame\n": 4, "- {apiVersion: v1, kind: sesame}\n": 4,
		"apiVersion: v1\nkind: List\nitems:\n- sesame\n": 7,
	} {
		_, err := bundle.Decode("in.yaml", first+rest)
		var problem diag.Diagnostic
		require.ErrorAs(t, err, &problem, rest)
		assert.Equal(t, line, problem.Position.Line, rest)
		assert.NotContains(t, err.Error(), "sesame")
	}
}

func TestStages(t *testing.T) {
	stages, err := bundle.Stages(decode(t, `
kind: List
apiVersion: v1
items:
- {apiVersion: example.com/v1, kind: Issuer, metadata: {name: a}}
- {apiVersion: example.com/v1, kind: Kettle, metadata: {name: a}}
- {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: issuers.example.com},
   spec: {group: example.com, scope: Cluster, names: {kind: Issuer}}}
- {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a}}
- {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, namespace: ignored}}
- {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: ""}}
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: a, namespace: own}}
- {apiVersion: serving.example.com/v1, kind: Service, metadata: {name: a}}
`), "web")
	require.NoError(t, err)
	keys := map[string][]string{}
	for _, stage := range stages.Fields() {
		for _, entry := range stage.Value.Fields() {
			keys[stage.Key] = append(keys[stage.Key], entry.Key)
		}
	}
	assert.Equal(t, map[string][]string{
		"cluster": {"ClusterRole/a", "CustomResourceDefinition/issuers.example.com"}, "secrets": {"Secret/web/a"},
		"namespaced": {"Deployment/own/a"}, "custom": {"Issuer/a", "Kettle/web/a", "Service/web/a", "ValidatingWebhookConfiguration/a"},
	}, keys)
	assert.Equal(t, "web", stages.Dig("secrets", "Secret/web/a", "metadata", "namespace").Text())
	assert.Nil(t, stages.Dig("custom", "Issuer/a", "metadata", "namespace"))
}

func TestStagesRefuses(t *testing.T) {
	pod := decode(t, "apiVersion: v1\nkind: Pod\nmetadata: {name: a}")[0]
	_, err := bundle.Stages([]*tree.Value{pod, pod.With("metadata", pod.Get("metadata").With("namespace", tree.NewString("web", tree.Pos{})))}, "web")
	assert.EqualError(t, err, `manifests[0] and manifests[1] both have the key "Pod/web/a"`)
	_, err = bundle.Stages([]*tree.Value{pod}, "")
	assert.ErrorContains(t, err, "needs a namespace")
	_, err = bundle.Stages([]*tree.Value{pod.Without("metadata")}, "web")
	assert.ErrorContains(t, err, "has no metadata.name")

	_, err = bundle.Stages([]*tree.Value{pod.With("metadata", tree.NewUnknown(tree.Pos{}))}, "web")
	assert.ErrorIs(t, err, bundle.ErrUnknown)
	_, err = bundle.Stages([]*tree.Value{pod.With("spec", tree.NewUnknown(tree.Pos{}))}, "web")
	assert.NoError(t, err, "only what decides a key must be known")
}
