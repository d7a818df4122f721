package client_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// send returns a client's request for a manifest, and what it reports.
func send(t *testing.T, sender client.Client, kind, body string) (*tree.Value, string) {
	t.Helper()
	manifest := in.Value(t, in.Object(kind, body))
	found := sender.Collector(manifest)
	request := sender.Request(found, manifest, in.Kind(t, in.Registry(t, "1.34"), manifest))
	return request, in.Outcome(found.Diagnostics())
}

func TestWhatEachClientRefuses(t *testing.T) {
	const placed, unnamed = "metadata: {name: a, namespace: a}", "metadata: {generateName: a}"
	large := "data: {a: " + strings.Repeat("a", 256<<10) + "}"
	for _, row := range []struct {
		sender           client.Client
		kind, body, want string
	}{
		{client.Kubectl, "v1 ConfigMap", unnamed, ""},
		{client.KubectlServerSide, "v1 ConfigMap", unnamed, "error required metadata.name"},
		{client.KubectlServerSide, "v1 ConfigMap", "metadata: {name: UNKNOWN}", ""},
		{client.KubectlServerSide, "v1 ConfigMap", large, ""},
		{client.KubectlClientSide, "v1 ConfigMap", large, "error value metadata.annotations"},
		{client.Kubectl, "v1 ConfigMap", "dta: {}", "error unknown-field dta"},
		{client.Controller, "v1 ConfigMap", "dta: {}", "warning unknown-field dta"},
		{client.Kubectl, "v1 ConfigMap", "data: {a: 1}", "error type data.a"},
		{client.Terraform, "v1 ConfigMap", "data: {a: 1}", ""},

		{client.KubernetesManifest, "v1 ConfigMap", placed, ""},
		{client.KubernetesManifest, "v1 ConfigMap", "", "error terraform metadata.namespace"},
		{client.KubernetesManifest, "v1 ConfigMap", "metadata: {name: a, namespce: a}", "error unknown-field metadata.namespce"},
		{client.KubernetesManifest, "v1 Namespace", placed, "error terraform metadata.namespace"},
		{client.KubernetesManifest, "v1 Namespace", "status: null", "error terraform status"},
		{client.KubernetesManifest, "v1 Secret", placed + ", stringData: {a: b}", "warning terraform stringData"},
		{client.KubernetesManifest, "v1 Pod", placed + ", spec: {hostPID: false, volumes: []}", "warning terraform spec.hostPID; warning terraform spec.volumes"},
		{client.KubernetesManifest, "v1 ResourceQuota", placed + ", spec: {hard: {cpu: 1000m, memory: 1Gi}}", "warning terraform spec.hard.cpu"},
	} {
		_, got := send(t, row.sender, row.kind, row.body)
		assert.Equal(t, row.want, got, "%s sends %s %.80s", row.sender.Name, row.kind, row.body)
	}
}

func TestAComputedFieldMayChange(t *testing.T) {
	sender := client.KubernetesManifest
	sender.IsComputed = func(path diag.Path) bool { return path.String() == "spec.hostPID" }
	_, got := send(t, sender, "v1 Pod", "metadata: {name: a, namespace: a}, spec: {hostPID: false, hostIPC: false}")
	assert.Equal(t, "warning terraform spec.hostIPC", got)
}

func TestWhatEachClientSends(t *testing.T) {
	const port = "metadata: {name: a, namespace: a}, spec: {ports: [{port: 80, targetPort: '80'}]}"
	for _, row := range []struct {
		sender           client.Client
		kind, body, want string
	}{
		{client.Kubectl, "v1 ConfigMap", "", ""},
		{client.MorphManifest, "v1 ConfigMap", "", "metadata: {name: a, namespace: default}"},
		{client.MorphManifest, "v1 Namespace", "metadata: {name: a, namespace: a, uid: a}, status: {phase: Active}", ""},
		{client.Terraform, "v1 ConfigMap", "data: {a: 1}, immutable: null", "data: {a: '1'}"},
		{client.KubectlServerSide, "v1 Service", port, port},
		{client.KubernetesManifest, "v1 Service", port, strings.Replace(port, "'80'", "80", 1)},
	} {
		request, got := send(t, row.sender, row.kind, row.body)
		assert.Empty(t, got)
		assert.Equal(t, in.Value(t, in.Object(row.kind, row.want)).ToGo(), request.ToGo(), "%s sends %s", row.sender.Name, row.body)
	}
}

func TestAutoReplacesOnlyWhatLosesNothing(t *testing.T) {
	registry := in.Registry(t, "1.34", in.CRD("{type: object}"))
	for _, row := range []struct {
		kind, body string
		replaces   bool
	}{
		{"apps/v1 Deployment", "", true},
		{"v1 Service", "spec: {type: NodePort}", true},
		{"v1 Service", "spec: {type: LoadBalancer}", false},
		{"v1 Service", "spec: {type: UNKNOWN}", false},
		{"v1 PersistentVolumeClaim", "", false},
		{"apps/v1 StatefulSet", "", false},
		{"example.com/v1 Thing", "", false},
	} {
		old := in.Value(t, in.Object(row.kind, row.body))
		kind := in.Kind(t, registry, old)
		assert.Equal(t, row.replaces, client.Auto.Replaces(kind, old), "%s %s", row.kind, row.body)
		assert.True(t, client.Replace.Replaces(kind, old))
		assert.False(t, client.Fail.Replaces(kind, old))
	}
}
