package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
)

func answer(t *testing.T, sender client.Client, old, manifest string, crds ...string) server.Answer {
	t.Helper()
	object := in.Value(t, manifest)
	got := new(server.Server).Answer(t.Context(), server.Request{
		Object: object, Old: in.Value(t, old), Kind: in.Kind(t, in.Registry(t, "1.34", crds...), object), Client: sender,
	})
	got.Diagnostics = slices.DeleteFunc(got.Diagnostics, isServerWarning)
	return got
}

func withMetadata(manifest, metadata string) string {
	return strings.Replace(manifest, "metadata: {name: a}", "metadata: {"+metadata+"}", 1)
}

func TestWhichBasesCount(t *testing.T) {
	const badName, selector = "error value metadata.name", "error immutable spec.selector.matchLabels.app"
	plain := deployment("", "image: a")
	moved, extra := strings.ReplaceAll(plain, "app: a", "app: b"), "name: a, owner: b"
	cronJob := in.Object("batch/v1 CronJob", "metadata: {name: "+strings.Repeat("a", 53)+
		"}, spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}")
	legacy := strings.Replace(strings.Replace(plain, "apps/v1, kind: Deployment", "apps/v1, kind: StatefulSet", 1), "spec: {", "spec: {serviceName: a.b,", 1)
	misnamed := strings.Replace(thingCRD, "things.example.com", "thing.example.com", 1)
	for name, test := range map[string]struct {
		old, new, want string
		asNew          server.AsNew
	}{
		"a valid base":                   {plain, moved, selector, ""},
		"a name":                         {withMetadata(plain, "name: A"), "", badName, server.RefusedBase},
		"a custom resource's name":       {withMetadata(thing(""), "name: A"), "", badName, server.RefusedBase},
		"a CRD's name":                   {misnamed, "", badName, server.RefusedBase},
		"a rule that only a create runs": {cronJob, "", badName, server.RefusedBase},
		"a rule of a later release":      {legacy, "", "", ""},
		"an export":                      {withMetadata(plain, "name: A, resourceVersion: '1'"), "", "", ""},
		"a commit that fixes the base":   {strings.Replace(plain, "app: a", "app: typo", 1), plain, "", server.RefusedBase},
		"an unknown field that goes":     {withMetadata(plain, extra), moved, "", server.RefusedBase},
		"an unknown field that stays":    {withMetadata(plain, extra), withMetadata(moved, extra), "error unknown-field metadata.owner; " + selector, ""},
		"no object":                      {"[]", plain, "", server.UnreadableBase},
		"another version":                {strings.Replace(thing("colour: red"), "/v1", "/v2", 1), thing(""), "", server.UnconvertedBase},
	} {
		if test.new == "" {
			test.new = test.old
		}
		got := answer(t, client.Kubectl, test.old, test.new, thingCRD)
		assert.Equal(t, test.want, in.Outcome(got.Diagnostics), name)
		assert.Equal(t, test.asNew, got.AsNew, name)
	}

	replacing := client.MorphManifest
	replacing.OnImmutable = client.Auto
	assert.Equal(t, server.ReplacedByClient, answer(t, replacing, plain, moved).AsNew)
}

func TestAnotherManagersFieldStaysBelowADroppedBlock(t *testing.T) {
	export := func(others string) string {
		return withMetadata(deployment("", "image: a, livenessProbe: {httpGet: {port: 80}, periodSeconds: 5}"), `name: a, managedFields: [
			{manager: ours, operation: Apply, fieldsV1: `+probeFields(`{"f:httpGet": {"f:port": {}}}`)+"}, "+others+"]")
	}
	assert.Empty(t, answer(t, client.Kubectl, export(""), deployment("", "image: a")).Diagnostics)
	tuned := export(`{manager: tuner, operation: Update, fieldsV1: ` + probeFields(`{"f:periodSeconds": {}}`) + "}")
	assert.Equal(t, "error required spec.template.spec.containers[0].livenessProbe", in.Outcome(answer(t, client.Kubectl, tuned, deployment("", "image: a")).Diagnostics))
	assert.Empty(t, answer(t, client.KubectlClientSide, tuned, deployment("", "image: a")).Diagnostics)
}

func probeFields(set string) string {
	return `{"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"a"}': {"f:livenessProbe": ` + set + "}}}}}}"
}

func TestHelpSaysWhatADeletionWouldLose(t *testing.T) {
	const size = ", resources: {requests: {storage: 1Gi}}"
	for safeWay, change := range map[string][2]string{
		"migrated every object": {thingCRD, strings.Replace(thingCRD, "name: v1", "name: v2", 1)},
		"a CRD of another name": {thingCRD, strings.Replace(thingCRD, "Namespaced", "Cluster", 1)},
		"copy the data":         {claim("storageClassName: a" + size), claim("storageClassName: b" + size)},
	} {
		found := answer(t, client.Kubectl, change[0], change[1]).Diagnostics
		require.Len(t, found, 1, safeWay)
		assert.Contains(t, found[0].Help, safeWay)
		assert.Contains(t, found[0].Help, "; deleting this ")
		assert.NotContains(t, found[0].Message+found[0].Help, "replace")
	}
}

func TestACustomResourceGoesThroughItsStorageVersion(t *testing.T) {
	crd := func(served, conversion string) string {
		version := func(name, flags, fields string) string {
			return "{name: " + name + ", " + flags + ", schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {" + fields + "}}}}}}"
		}
		return in.Object("apiextensions.k8s.io/v1 CustomResourceDefinition", `metadata: {name: things.example.com}, spec: {group: example.com,
			scope: Namespaced, names: {kind: Thing, plural: things}, conversion: {strategy: `+conversion+`}, versions: [`+
			version("v0", "storage: true, served: "+served, "size: {type: string, default: small}, old: {type: string, default: a}")+", "+
			version("v1", "storage: false, served: true", "size: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}, new: {type: string}")+"]}")
	}
	spec := func(crd string) any {
		return answer(t, client.Kubectl, "", thing("new: a"), crd).Stored().Get("spec").ToGo()
	}
	assert.Equal(t, map[string]any{"size": "small"}, spec(crd("true", "None")))
	assert.Equal(t, map[string]any{"size": "small"}, spec(crd("false", "None")))
	assert.Equal(t, map[string]any{"new": "a"}, spec(crd("true", "Webhook")))
	assert.Equal(t, "error cel spec.size", judge(t, client.Kubectl, thing(""), thing("size: large"), crd("true", "None")))
}
