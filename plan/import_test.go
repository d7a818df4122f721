package plan_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/plan"
)

func TestImportID(t *testing.T) {
	state, err := plan.Import("name=system:a, kind=ClusterRole,apiVersion=rbac.authorization.k8s.io/v1")
	require.NoError(t, err)
	assert.Equal(t, plan.ID{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Namespace: "default", Name: "system:a"}, state.ID())
	for id, want := range map[string]string{"web/a": `unknown part "web/a"`, "kind=a,kind=b": "kind twice", "apiVersion=v1,kind=Pod,name=": "no name"} {
		_, err := plan.Import(id)
		assert.ErrorContains(t, err, want)
	}
}

func (w *world) handover(managedFields string) string {
	w.change("metadata.managedFields", managedFields)
	patch, err := w.writes[len(w.writes)-1].Handover(w.object())
	require.NoError(w.t, err)
	return string(patch)
}

func TestImportTakesFieldsOver(t *testing.T) {
	w := newWorld(t)
	w.state, _ = plan.Import("apiVersion=example.com/v1,kind=Crate,name=a")
	w.live = w.crate(`{size: 1, lid: cork, rules: [{path: a, weight: 1}]}`)
	w.refresh()
	written := w.crate(`{size: 2, rules: [{path: a}]}`)
	assert.Equal(t, map[string]string{"spec.size": "2", "metadata.resourceVersion": "?"}, w.changes(written))
	w.apply(written)
	assert.True(t, w.writes[0].Force)

	const ours = `{"manager": "Terraform", "operation": "Apply", "fieldsV1": {"f:spec": {"f:rules": {}}}}`
	const rest = `{"manager": "kubectl", "fieldsV1": {"f:spec": {"f:lid": {}}}}`
	assert.JSONEq(t, `{"metadata": {"resourceVersion": "1", "managedFields": [`+rest+`, `+ours+`]}}`,
		w.handover(`[{manager: kubectl, fieldsV1: {"f:spec": {"f:rules": {}, "f:lid": {}}}}, `+ours+`]`))
	assert.Empty(t, w.handover(`[`+rest+`, `+ours+`]`))

	w.apply(w.crate(`{}`))
	assert.False(t, w.writes[1].Force)
	assert.Empty(t, w.handover(`[{manager: kubectl, fieldsV1: {"f:spec": {"f:rules": {}}}}, `+ours+`]`))
}

func TestRenamedManagerInheritsOnlyItsOwnFields(t *testing.T) {
	w := newWorld(t)
	w.apply(w.crate(`{size: 1}`))
	w.settings.FieldManager = "platform"
	w.apply(w.crate(`{size: 1}`))
	assert.JSONEq(t, `{"metadata": {"resourceVersion": "2", "managedFields": [
		{"manager": "Terraform", "operation": "Apply", "fieldsV1": {"f:spec": {"f:lid": {}}}},
		{"manager": "platform", "operation": "Apply", "fieldsV1": {"f:b": {}, "f:spec": {"f:size": {}}}}]}}`,
		w.handover(`[{manager: Terraform, operation: Apply, fieldsV1: {"f:spec": {"f:size": {}, "f:lid": {}}}},
			{manager: platform, operation: Apply, fieldsV1: {"f:b": {}}}]`))
}

func TestStoredState(t *testing.T) {
	resource := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"manifest": tftypes.DynamicPseudoType, "added": tftypes.String}}
	const stored = `{"wait_for": null, "manifest": {"type": ["object", {"n": "number"}], "value": {"n": 9007199254740993}}}`
	state, err := plan.Move("kubernetes_manifest", 0, []byte(stored), resource)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"manifest.n": "9007199254740993"}, leaves(state))

	_, err = plan.Move("helm_release", 0, []byte(stored), resource)
	assert.ErrorContains(t, err, "only a kubernetes_manifest")
	_, err = plan.Move("kubernetes_manifest", 2, []byte(stored), resource)
	assert.ErrorContains(t, err, "state version 2")
	for _, damaged := range []string{``, `{"manifest": 1}`, `{"manifest": {"type": ["map", "dynamic"],
		"value": {"a": {"type": "bool", "value": true}, "b": {"type": "number", "value": 1}}}}`} {
		_, err = plan.Upgrade([]byte(damaged), resource)
		assert.ErrorContains(t, err, "cannot be read")
	}
}

func TestMovedObjectKeepsWhatTheServerFilledIn(t *testing.T) {
	w := newWorld(t)
	w.apply(w.crate(`{size: 1, tags: [a], jars: [{name: a}]}`))
	w.state.Private = nil
	w.change("metadata.managedFields", `[{manager: Terraform, operation: Apply, fieldsV1: {"f:spec": {"f:size": {}, "f:lid": {},
  "f:tags": {'v:"a"': {}}, "f:jars": {'k:{"name":"a"}': {".": {}, "f:name": {}, "f:grams": {}}}}}}]`)
	live := w.object()
	w.apply(w.crate(`{}`))
	patch, err := w.writes[1].Prelude(live)
	require.NoError(t, err)
	assert.JSONEq(t, `{"metadata": {"resourceVersion": "1", "managedFields": [{"manager": "Terraform", "operation": "Apply", "fieldsV1": {
		"f:spec": {"f:size": {}, "f:tags": {"v:\"a\"": {}}, "f:jars": {"k:{\"name\":\"a\"}": {".": {}, "f:name": {}}}}}}]}}`, string(patch))

	w.apply(w.crate(`{size: 2}`))
	patch, err = w.writes[2].Prelude(live)
	assert.NoError(t, err)
	assert.Nil(t, patch)
}

func TestMove(t *testing.T) {
	resource := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"manifest": tftypes.DynamicPseudoType, "object": tftypes.DynamicPseudoType}}
	const secret = `{"value": {"apiVersion": "v1", "kind": "Secret", "data": {"a": "hunter"}},
  "type": ["object", {"apiVersion": "string", "kind": "string", "data": ["map", "string"]}]}`
	const metadata = `{"metadata": [{"name": "a", "namespace": "b", "uid": "one"}], "data": {"a": "hunter"}}`
	for _, test := range []struct {
		source, state string
		want          map[string]string
	}{
		{"kubernetes_manifest", `{"manifest": ` + secret + `, "object": ` + secret + `}`, map[string]string{"manifest.data.a": "(hidden)"}},
		{"kubectl_manifest", `{"yaml_body": "{apiVersion: v1, kind: ConfigMap, data: {a: hunter, b: open}}", "sensitive_fields": ["data.a"]}`,
			map[string]string{"manifest.data.a": "(hidden)", "manifest.data.b": "open"}},
		{"kubernetes_secret", metadata, map[string]string{"object.kind": "Secret", "object.metadata.namespace": "b", "object.metadata.uid": "one"}},
		{"kubernetes_ingress", metadata, map[string]string{"object.apiVersion": "networking.k8s.io/v1"}},
	} {
		state, err := plan.Move(test.source, 1, []byte(test.state), resource)
		require.NoError(t, err, test.source)
		assert.Subset(t, leaves(state), test.want, test.source)
		assert.NotContains(t, state.String(), "hunter", test.source)
	}
	_, err := plan.Move("kubernetes_labels", 0, []byte(metadata), resource)
	assert.ErrorContains(t, err, "owns no object")
	_, err = plan.Move("kubernetes_secret_v1", 0, []byte(`{}`), resource)
	assert.ErrorContains(t, err, "cannot be read")
}
