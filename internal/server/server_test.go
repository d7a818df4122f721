package server_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func create(t *testing.T, manifest, release string, crds ...string) (*tree.Value, diag.List) {
	t.Helper()
	object := in.Value(t, manifest)
	return new(server.Server).DryRun(t.Context(), server.Request{Object: object, Kind: in.Kind(t, in.Registry(t, release, crds...), object)})
}

func TestEachClientHasItsVerdict(t *testing.T) {
	clients := []client.Client{client.Kubectl, client.KubectlServerSide, client.KubectlClientSide, client.KubernetesManifest, client.MorphManifest}
	configMap := func(body string) string { return in.Object("v1 ConfigMap", body) }
	const uid, name, env = " value metadata.uid", "error required metadata.name", "error value spec.template.spec.containers[0].env[1]"
	for manifest, want := range map[string][5]string{
		configMap("metadata: {name: a, namespace: b, uid: c}"):                                          {"warning" + uid, "error" + uid, "", "error" + uid, ""},
		configMap("metadata: {generateName: a-, namespace: b}"):                                         {"", name, name, name, name},
		configMap("data: {a: b}"):                                                                       {"", "", "", "error terraform metadata.namespace", ""},
		configMap("metadata: {name: a, namespace: b}, data: {a: " + strings.Repeat("a", 256<<10) + "}"): {"", "", "error value metadata.annotations", "", ""},
	} {
		for i, sender := range clients {
			assert.Equal(t, want[i], judge(t, sender, "", manifest), "%s: %.80s", sender.Name, manifest)
		}
	}
	twice := deployment("", "image: a, env: [{name: a}, {name: a}]")
	assert.Contains(t, judge(t, client.KubectlServerSide, "", twice), env)
	assert.NotContains(t, judge(t, client.KubectlClientSide, "", twice), "error")
}

func TestKubernetesManifestIsWarnedOfWhatTheServerDoesNotHandBack(t *testing.T) {
	const first = "warning terraform spec.containers[0]."
	container := func(fields string) string {
		return in.Object("v1 Pod", "metadata: {name: a, namespace: b}, spec: {containers: [{name: a, image: a, "+fields+"}]}")
	}
	secret := in.Object("v1 Secret", "metadata: {name: a, namespace: b}, stringData: {a: b}")
	for manifest, want := range map[string]string{
		container(`env: [{name: a, value: ""}]`):                         first + "env[0].value",
		container(`tty: false`):                                          first + "tty",
		container(`args: []`):                                            first + "args",
		container(`ports: [{containerPort: 1, hostPort: 0}]`):            first + "ports[0].hostPort",
		container(`resources: {limits: {cpu: 0.5}}`):                     first + "resources.limits.cpu",
		container(`securityContext: {privileged: false}, resources: {}`): "",
		secret: "warning terraform stringData",
	} {
		assert.Equal(t, want, judge(t, client.KubernetesManifest, "", manifest), manifest)
		assert.Empty(t, judge(t, client.MorphManifest, "", manifest), manifest)
	}
	computed := client.KubernetesManifest
	computed.IsComputed = func(diag.Path) bool { return true }
	assert.Empty(t, judge(t, computed, "", secret))
}

func TestDryRunGivesTheObjectAsStored(t *testing.T) {
	object, found := create(t, deployment("paused: false,", "image: 'a:1', resources: {limits: {cpu: 0.5}}"), "1.34")
	require.Empty(t, found)
	container := object.Dig("spec", "template", "spec", "containers").Items()[0]
	assert.Equal(t, "500m", container.Dig("resources", "limits", "cpu").Text())
	assert.Equal(t, "IfNotPresent", container.Get("imagePullPolicy").Text())
	assert.Equal(t, "25%", object.Dig("spec", "strategy", "rollingUpdate", "maxSurge").Text())
	assert.Nil(t, object.Dig("spec", "paused"))

	object, _ = create(t, in.Object("example.com/v1 Thing", "spec: {}, status: {phase: a}"), "1.34", thingCRD)
	assert.Equal(t, map[string]any{"size": int64(1)}, object.Get("spec").ToGo())
	assert.Nil(t, object.Get("status"))
}

func TestAMisplacedFieldIsToldWhereToGo(t *testing.T) {
	for manifest, want := range map[string]string{
		deployment("", "image: a, restartPolicyRules: [], nodeSelector: {a: b}"): `move it one level up, beside "containers"`,
		deployment("", "image: a, limits: {cpu: 1}"):                             `move it one level down, into "resources"`,
		pod("imagePullPolicy: Always,", "a"):                                     `move it one level down, into an item of "containers"`,
		in.Object("v1 ConfigMap", "labels: {a: b}"):                              `move it one level down, into "metadata"`,
	} {
		_, found := create(t, manifest, "1.34")
		require.Len(t, found, 1, manifest)
		assert.Contains(t, found[0].Help, want)
	}
}

func TestAMisspeltPodSecurityLabelIsAlwaysAnError(t *testing.T) {
	for label, fails := range map[string]bool{"enforce: restricted": false, "warn: restrictd": true, "audit-version: v1.30": false, "enforce-version: '1.30'": true} {
		_, found := create(t, in.Object("v1 Namespace", "metadata: {name: a, labels: {pod-security.kubernetes.io/"+label+"}}"), "1.34")
		assert.Equal(t, fails, found.HasErrors(), label)
	}
}

func TestAnUnknownHidesOnlyTheRulesThatReadIt(t *testing.T) {
	const named = "{type: object, properties: {name: {type: string}}}"
	crd := in.CRD(`{type: object, properties: {issuer: ` + named + `, secret: ` + named + `},
		x-kubernetes-validations: [{rule: "self.issuer.name != 'bad'"}, {rule: "self.secret.name != 'bad' || self.issuer.name == 'a'"}]}`)
	assert.Equal(t, "error cel spec", judge(t, client.Kubectl, "", thing("issuer: {name: bad}, secret: {name: UNKNOWN}"), crd))
	assert.Empty(t, judge(t, client.Kubectl, "", thing("issuer: {name: UNKNOWN}, secret: {name: bad}"), crd))
}

func TestCELFunctionsFollowTheRelease(t *testing.T) {
	crd := in.CRD(`{type: object, properties: {note: {type: string}}, x-kubernetes-validations: [{rule: "isSemver(self.note)"}]}`)
	_, found := create(t, thing("note: 1.2.3"), "1.34", crd)
	assert.Empty(t, found)
	_, found = create(t, thing("note: 1.2.3"), "1.31", crd)
	assert.ErrorContains(t, found.Err(), "does not compile")
}

func TestCostIsLimitedAsOnTheServer(t *testing.T) {
	crd := func(rule string) string {
		return in.CRD(`{type: object, properties: {all: {type: array, items: {type: integer}, x-kubernetes-validations: [{rule: "` + rule + `"}]}}}`)
	}
	many := func(n int) string { return thing("all: [" + strings.Repeat("1, ", n) + "]") }
	_, found := create(t, many(90_000), "1.34", crd("self.all(a, a > 0)"))
	assert.Empty(t, found)
	_, found = create(t, many(600), "1.34", crd("self.all(a, self.all(b, a == b))"))
	assert.ErrorContains(t, found.Err(), "cost more")
}

func TestTooManyDefaultsAreRefusedByName(t *testing.T) {
	var properties strings.Builder
	for i := range 500 {
		fmt.Fprintf(&properties, "field%d: {type: string, default: a}, ", i)
	}
	crd := in.CRD(`{type: object, properties: {all: {type: array, items: {type: object, properties: {` + properties.String() + `}}}}}`)
	_, found := create(t, thing("all: ["+strings.Repeat("{}, ", 100_000)+"]"), "1.34", crd)
	assert.ErrorContains(t, found.Err(), "defaults add more than the limit of 8 MiB")
	_, found = create(t, thing("all: ["+strings.Repeat("{}, ", 700)+"]"), "1.34", crd)
	assert.Empty(t, found)
}

func TestACancelledCheckDoesNotPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	object := in.Value(t, service("ports: [{port: 80}]"))
	found := new(server.Server).Judge(ctx, server.Request{Object: object, Kind: in.Kind(t, in.Registry(t, "1.34"), object)})
	assert.ErrorContains(t, found.Err(), "did not finish")
}

func TestOneRunNamesAllThatAnEmptySpecLacks(t *testing.T) {
	for kind, want := range map[string]string{
		"v1 PersistentVolume": "spec spec.accessModes spec.capacity",
		"admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy": "spec spec.matchConstraints",
		"resource.k8s.io/v1 ResourceSlice":                          "spec spec.driver spec.pool",
		"apiregistration.k8s.io/v1 APIService":                      "spec.group spec.groupPriorityMinimum spec.version spec.versionPriority",
		"apps/v1 Deployment":                                        "spec.selector spec.template",
	} {
		_, found := create(t, in.Object(kind, "spec: {}"), "1.34")
		assert.Equal(t, want, strings.NewReplacer("error required ", "", ";", "").Replace(in.Outcome(found)), kind)
	}
}
