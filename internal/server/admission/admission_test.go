package admission_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/admission"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Objects are in the namespace NS, and policies and bindings are named after it, so
// that the acceptance test can give each story its own.

func namespace(labels string) string {
	return "---\n" + in.Object("v1 Namespace", "metadata: {name: NS, labels: {"+labels+"}}") + "\n"
}

const onPods = `resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]`

func policy(constraints, spec, binding string) string {
	if !strings.Contains(binding, "validationActions") {
		binding += " validationActions: [Deny]"
	}
	return "---\n" + in.Object("admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy", "metadata: {name: NS}, spec: {matchConstraints: {"+constraints+"}, "+spec+"}") +
		"\n---\n" + in.Object("admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding",
		"metadata: {name: NS}, spec: {policyName: NS, matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}}}, "+binding+"}") + "\n"
}

func requires(expression string) string { return `validations: [{expression: "` + expression + `"}]` }

func onPod(spec string) string { return namespace("team: a") + policy(onPods, spec, "") }

func pod(spec, container string) string {
	return in.Object("v1 Pod", "metadata: {name: a, namespace: NS, labels: {app: a}}, spec: {"+spec+" containers: [{name: a, image: a}, {name: b, image: b, "+container+"}, {name: c, image: a}]}")
}

func level(labels ...string) string {
	return namespace("pod-security.kubernetes.io/" + strings.Join(labels, ", pod-security.kubernetes.io/"))
}

const (
	withParameters = "paramKind: {apiVersion: v1, kind: ConfigMap}, "
	parameters     = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: NS, labels: {a: b}}, data: {most: '2'}}\n"
	fewContainers  = "size(object.spec.containers) <= int(params.data.most)"
)

// stories are played here, and against a real server by the acceptance test.
var stories = []struct{ name, cluster, object, want string }{
	{"all", onPod(requires("object.spec.containers.all(c, c.image == 'a')")), pod("", ""), "error policy spec.containers[1].image"},
	{"filter", onPod(requires("object.spec.containers.filter(c, c.image != 'a').size() == 0")), pod("", ""), "error policy spec.containers[1].image"},
	{"a missing field", onPod(requires("'owner' in object.metadata.labels")), pod("", ""), "error policy metadata.labels.owner"},
	{"defaults are there", onPod(requires("object.spec.dnsPolicy == 'ClusterFirst' && size(object.spec.tolerations) == 2")), pod("", ""), ""},
	{"variables", onPod(`variables: [{name: all, expression: "object.spec.containers"}, {name: count, expression: "size(variables.all)"}], ` + requires("variables.count < 3")), pod("", ""), "error policy spec.containers"},
	{"the request", onPod(requires("request.operation == 'CREATE' && request.resource.resource == 'pods' && oldObject == null && namespaceObject.metadata.labels.team == 'a'")), pod("", ""), ""},
	{"a false condition", onPod(`matchConditions: [{name: a, expression: "object.nothing == 1"}, {name: b, expression: "false"}], ` + requires("false")), pod("", ""), ""},
	{"an error fails closed", onPod(requires("object.spec.hostPID == false")), pod("", ""), "error policy spec.hostPID"},
	{"an error is ignored", onPod("failurePolicy: Ignore, " + requires("object.spec.hostPID == false")), pod("", ""), ""},
	{"a warning", namespace("") + policy(onPods, requires("false"), "validationActions: [Warn]"), pod("", ""), "warning policy"},
	{"an audit", namespace("") + policy(onPods, requires("false"), "validationActions: [Audit]"), pod("", ""), ""},
	{"another operation", namespace("") + policy(strings.Replace(onPods, "CREATE", "UPDATE", 1), requires("false"), ""), pod("", ""), ""},
	{"an object selector", namespace("") + policy(onPods+", objectSelector: {matchExpressions: [{key: app, operator: NotIn, values: [a]}]}", requires("false"), ""), pod("", ""), ""},
	{"an excluded name", namespace("") + policy(onPods+", "+strings.NewReplacer("resourceRules", "excludeResourceRules", "}]", ", resourceNames: [a]}]").Replace(onPods), requires("false"), ""), pod("", ""), ""},
	{"parameters by name", namespace("") + parameters + policy(onPods, withParameters+requires(fewContainers), "paramRef: {name: limits, parameterNotFoundAction: Deny},"), pod("", ""), "error policy spec.containers"},
	{"parameters by label", namespace("") + parameters + policy(onPods, withParameters+requires(fewContainers), "paramRef: {selector: {matchLabels: {a: c}}, parameterNotFoundAction: Allow},"), pod("", ""), ""},
	{"missing parameters", namespace("") + policy(onPods, withParameters+requires("true"), "paramRef: {name: limits, parameterNotFoundAction: Deny},"), pod("", ""), "error policy"},
	{"too costly", onPod(requires("[[" + strings.Repeat("1, ", 99) + "1]].all(l, l.all(a, l.all(b, l.all(c, a + b + c > 0))))")), pod("", ""), "error policy"},

	{"baseline", level("enforce: baseline"), pod("", ""), ""},
	{"privileged", level("enforce: baseline"), pod("", "securityContext: {privileged: true}"), "error pod-security spec.containers[1].securityContext.privileged"},
	{"a host's namespace", level("enforce: baseline"), pod("hostPID: true,", ""), "error pod-security spec.hostPID"},
	{"a volume", level("enforce: baseline"), pod("volumes: [{name: a}, {name: b, hostPath: {path: /}}],", ""), "error pod-security spec.volumes[1]"},
	{"only a warning", level("warn: baseline"), pod("hostPID: true,", ""), "warning pod-security spec.hostPID"},
	{"a later check", level("enforce: baseline"), pod("", "livenessProbe: {tcpSocket: {host: a, port: 1}}"), "error pod-security spec.containers[1].livenessProbe"},
	{"an older version", level("enforce: baseline", "enforce-version: v1.30"), pod("", "livenessProbe: {tcpSocket: {host: a, port: 1}}"), ""},
}

// answer takes the old manifest, which may be empty, and the new one.
func answer(t *testing.T, release string, options admission.Options, cluster, old, manifest string) server.Answer {
	t.Helper()
	options.Registry = in.Registry(t, release, thingCRD)
	controller, err := admission.New(options)
	require.NoError(t, err)
	inTeam := strings.NewReplacer("NS", "team").Replace
	for range 2 {
		for _, object := range in.Values(t, inTeam(cluster)) {
			if slices.Contains(controller.Wanted(), schema.FromAPIVersionAndKind(object.Get("apiVersion").Text(), object.Get("kind").Text()).GroupKind()) {
				controller.Add(object)
			}
		}
	}
	object := in.Value(t, inTeam(manifest))
	return new(server.Server).Answer(t.Context(), server.Request{
		Admission: controller, Object: object, Old: in.Value(t, inTeam(old)), Kind: in.Kind(t, options.Registry, object),
	})
}

func admit(t *testing.T, options admission.Options, cluster, manifest string) diag.List {
	t.Helper()
	return answer(t, "1.34", options, cluster, "", manifest).Diagnostics
}

var everything = admission.Options{Policies: true}

func TestStories(t *testing.T) {
	for _, story := range stories {
		assert.Equal(t, story.want, in.Outcome(admit(t, everything, story.cluster, story.object)), story.name)
	}
}

func TestWhatWeLackIsNeverAnError(t *testing.T) {
	for _, expression := range []string{
		"authorizer.group('').resource('pods').check('get').allowed()",
		"authorizer.requestResource.check('get').allowed()",
		"request.userInfo.username == 'a'",
		"object.metadata.uid == 'a'",
		"object.spec.nodeName == 'a'",
		"object.spec.serviceAccountName == 'default'",
	} {
		assert.Empty(t, admit(t, everything, onPod(requires(expression)), pod("nodeName: UNKNOWN,", "")), expression)
	}
	assert.Equal(t, "error policy spec.dnsPolicy", in.Outcome(admit(t, everything, onPod(requires("request.userInfo.username == 'a' && object.spec.dnsPolicy == ''")), pod("", ""))))
	byUser := onPod(`matchConditions: [{name: a, expression: "request.userInfo.username != 'a'"}], ` + requires("false"))
	assert.Equal(t, "warning policy", in.Outcome(admit(t, everything, byUser, pod("", ""))))
	assert.Empty(t, admit(t, everything, level("enforce: baseline"), pod("hostPID: UNKNOWN,", "securityContext: UNKNOWN")))
}

func TestWhatAnObjectHidesDoesNotHideThatItExists(t *testing.T) {
	fixed := policy(strings.Replace(onPods, "CREATE", "UPDATE", 1), requires("oldObject == null || namespaceObject == null || object.spec.containers[1].image == oldObject.spec.containers[1].image"), "")
	found := answer(t, "1.34", everything, fixed, pod("", ""), strings.Replace(pod("", ""), "image: b", "image: c", 1)).Diagnostics
	assert.Equal(t, "error policy spec.containers[1].image", in.Outcome(found))
}

func TestAMessageNeverQuotesASecret(t *testing.T) {
	onSecrets := strings.Replace(onPods, "pods", "secrets", 1)
	secret := in.Object("v1 Secret", "metadata: {name: a, namespace: NS}, data: {a: s3cretAA}")
	for _, spec := range []string{`validations: [{expression: "false", messageExpression: "'is ' + object.data.a"}]`, requires("{'a': true}[object.data.a]"),
		requires("object.data[object.data.a] != ''"), requires("('is-' + object.data.a) in object.data")} {
		found := admit(t, everything, policy(onSecrets, spec, ""), secret)
		require.Len(t, found, 1)
		assert.NotContains(t, found[0].Error(), "s3cret")
	}
	found := admit(t, everything, onPod(`validations: [{expression: "false", messageExpression: "'is ' + object.metadata.name"}]`), pod("", ""))
	assert.ErrorContains(t, found.Err(), `is a (policy "team", binding "team")`)
}

func TestPodSecurityFollowsTheVersionOfItsLabel(t *testing.T) {
	const unmasked = "error pod-security spec.containers[1].securityContext.procMount"
	for version, want := range map[string]string{"v1.34": unmasked, "v1.35": "", "latest": ""} {
		cluster := level("enforce: baseline", "enforce-version: "+version)
		assert.Equal(t, want, in.Outcome(answer(t, "1.38", everything, cluster, "", pod("hostUsers: false,", "securityContext: {procMount: Unmasked}")).Diagnostics), version)
	}
}

func TestPodSecurityKnowsCgroups(t *testing.T) {
	object := in.Value(t, pod("", "hostCgroupNamespace: true, securityContext: {cgroupOptions: {mountMode: ReadWrite}}"))
	registry := in.Registry(t, "1.38")
	for level, count := range map[string]int{"privileged": 0, "baseline": 1, "restricted": 2} {
		controller, err := admission.New(admission.Options{Registry: registry, PodSecurity: level})
		require.NoError(t, err)
		found := findings.New(object)
		controller.Admit(t.Context(), found, object, nil, in.Kind(t, registry, object))
		assert.Equal(t, count, strings.Count(strings.ToLower(in.Outcome(found.Diagnostics())), "cgroup"), level)
	}
}

func TestADefaultLevelHoldsWhereANamespaceNamesNone(t *testing.T) {
	job := in.Object("batch/v1 CronJob", `metadata: {name: a, namespace: NS}, spec: {schedule: '@daily',
		jobTemplate: {spec: {template: {spec: {hostIPC: true, restartPolicy: Never, containers: [{name: a, image: a}]}}}}}`)
	baseline := admission.Options{PodSecurity: "baseline"}
	assert.Equal(t, "error pod-security spec.jobTemplate.spec.template.spec.hostIPC", in.Outcome(admit(t, baseline, "", job)))
	assert.Empty(t, admit(t, baseline, level("enforce: privileged"), job))
	assert.Empty(t, admit(t, baseline, onPod(requires("false")), pod("", "")), "policies need their own flag")
	assert.Len(t, admit(t, admission.Options{PodSecurity: "restricted"}, "", pod("", "")), 12, "four checks for each container")

	_, err := admission.New(admission.Options{PodSecurity: "strict"})
	assert.ErrorContains(t, err, "choose privileged, baseline or restricted")
}
