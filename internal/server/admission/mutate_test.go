package admission_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/source"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
)

var (
	thingCRD = in.CRD(`{type: object, required: [size], properties: {size: {type: integer, maximum: 9}, colour: {type: string, default: red},
		tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}, free: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`)
	thing     = in.Object("example.com/v1 Thing", "metadata: {name: a, namespace: NS}, spec: {size: 1, tags: [a, b], free: {list: [1], kept: 1}}")
	configMap = in.Object("v1 ConfigMap", "metadata: {name: a, namespace: NS}, data: {a: a}")
)

// mutating returns the policy NS-SUFFIX for a resource, with its binding.
func mutating(suffix, resource, spec string, mutations ...string) string {
	const group = "admissionregistration.k8s.io/v1 "
	name, binding := "NS-p"+suffix, ""
	if !strings.Contains(spec, "reinvocationPolicy") {
		spec += " reinvocationPolicy: Never,"
	}
	if strings.Contains(spec, "paramKind") {
		binding = ", paramRef: {name: limits, parameterNotFoundAction: Deny}"
	}
	return "---\n" + in.Object(group+"MutatingAdmissionPolicy", "metadata: {name: "+name+"}, spec: {"+spec+
		` matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: [v1], resources: [`+resource+`], operations: [CREATE, UPDATE]}]},
		mutations: [`+strings.Join(mutations, ", ")+"]}") + "\n---\n" + in.Object(group+"MutatingAdmissionPolicyBinding",
		"metadata: {name: "+name+"}, spec: {policyName: "+name+binding+", matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NS}}}}") + "\n"
}

func applying(expression string) string {
	return "{patchType: ApplyConfiguration, applyConfiguration: {expression: " + strconv.Quote(expression) + "}}"
}

// patching takes the fields of each operation.
func patching(operations ...string) string {
	return "{patchType: JSONPatch, jsonPatch: {expression: " + strconv.Quote("[JSONPatch{"+strings.Join(operations, "}, JSONPatch{")+"}]") + "}}"
}

func label(key string) string {
	return applying("Object{metadata: Object.metadata{labels: {'" + key + "': 'set'}}}")
}

func containers(items ...string) string {
	const item = "Object.spec.containers{"
	return applying("Object{spec: Object.spec{containers: [" + item + strings.Join(items, "}, "+item) + "}]}}")
}

func appending(text string) string {
	return patching("op: 'replace', path: '/data/a', value: object.data.a + '" + text + "'")
}

// at follows keys with dots between them, and through each item of a list on the way.
func at(v *tree.Value, path string) any {
	key, rest, _ := strings.Cut(path, ".")
	switch {
	case path == "":
		return v.ToGo()
	case v.Kind() != tree.List:
		return at(v.Get(key), rest)
	}
	all := []any{}
	for _, item := range v.Items() {
		all = append(all, at(item, path))
	}
	return all
}

const (
	ignoring = "failurePolicy: Ignore,"
	again    = "reinvocationPolicy: IfNeeded,"
	noSuch   = "op: 'remove', path: '/data/none'"
)

// mutations are played here, and against a real server by the acceptance test. One with a path
// is accepted, and wants the value there. One without is refused, and wants these findings.
var mutations = []struct{ name, cluster, object, path, want string }{
	{"a label", mutating("", "pods", "", label("b")), pod("", ""), "metadata.labels", "{app: a, b: set}"},
	{"another resource", mutating("", "secrets", "", label("b")), pod("", ""), "metadata.labels", "{app: a}"},
	{"an item is merged", mutating("", "pods", "", containers("name: 'b', image: 'c'")), pod("", ""), "spec.containers.image", "[a, c, a]"},
	{"a new item goes last", mutating("", "pods", "", containers("name: 'd', image: 'd'")), pod("", ""), "spec.containers.name", "[a, b, c, d]"},
	{"or before its neighbour", mutating("", "pods", "", containers("name: 'd', image: 'd'", "name: 'b'")), pod("", ""), "spec.containers.name", "[a, d, b, c]"},
	{"the patch's order", mutating("", "pods", "", containers("name: 'c'", "name: 'a'")), pod("", ""), "spec.containers.name", "[b, c, a]"},
	{"a new item has defaults", mutating("", "pods", "", containers("name: 'd', image: 'd:1'")), pod("", ""), "spec.containers.imagePullPolicy", "[Always, Always, Always, IfNotPresent]"},
	{"each item", mutating("", "pods", "", applying("Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, image: 'hub/' + c.image})}}")),
		pod("", ""), "spec.containers.image", "[hub/a, hub/b, hub/a]"},
	{"an atomic list", mutating("", "pods", "", containers("name: 'a', args: ['a']")), pod("", ""), "", "error policy"},
	{"an atomic map", mutating("", "pods", "", applying("Object{spec: Object.spec{nodeSelector: {'a': 'b'}}}")), pod("", ""), "", "error policy"},
	{"an undeclared field", mutating("", "pods", "", containers("name: 'a', colour: 'a'")), pod("", ""), "", "error policy"},
	{"a wrong type's name", mutating("", "pods", "", applying("Object{metadata: Object.spec{labels: {'a': 'b'}}}")), pod("", ""), "", "error policy"},
	{"the result is validated", mutating("", "pods", "", containers("name: 'd'")), pod("", ""), "", "error required spec.containers[3].image"},
	{"it mends a mistake", mutating("", "pods", "", containers("name: 'b', workingDir: '/a', terminationMessagePolicy: 'File'")), pod("", "terminationMessagePolicy: Lost"), "spec.containers.workingDir", "[null, /a, null]"},
	{"it comes before a validating policy", mutating("", "pods", "", label("owner")) + policy(onPods, requires("'owner' in object.metadata.labels"), ""), pod("", ""), "metadata.labels.owner", "set"},
	{"it comes before Pod Security", level("enforce: baseline") + mutating("", "pods", "", patching("op: 'add', path: '/spec/hostPID', value: true")), pod("", ""), "", "error pod-security spec.hostPID"},

	{"a patch below a default", mutating("", "pods", "", patching("op: 'add', path: '/spec/securityContext/runAsUser', value: 7")), pod("", ""), "spec.securityContext", "{runAsUser: 7}"},
	{"a patch after a plugin", mutating("", "pods", "", patching("op: 'add', path: '/spec/tolerations/-', value: Object.spec.tolerations{key: 'a', operator: 'Exists'}")),
		pod("", ""), "spec.tolerations.key", "[node.kubernetes.io/not-ready, node.kubernetes.io/unreachable, a]"},
	{"an escaped key", mutating("", "pods", "", patching("op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('a/b'), value: 'c'")), pod("", ""), "metadata.labels", "{app: a, a/b: c}"},
	{"a copy and a move", mutating("", "configmaps", "", patching("op: 'copy', from: '/data/a', path: '/data/b'", "op: 'move', from: '/data/a', path: '/data/c'")), configMap, "data", "{b: a, c: a}"},
	{"a failed test", mutating("", "configmaps", "", patching("op: 'add', path: '/data/b', value: 'b'", "op: 'test', path: '/data/a', value: 'b'")), configMap, "data", "{a: a}"},
	{"a missing path", mutating("", "configmaps", "", patching(noSuch)), configMap, "", "error policy"},
	{"a failure is ignored", mutating("", "configmaps", ignoring, patching(noSuch), appending("b")), configMap, "data.a", "ab"},
	{"but not a wrong result", mutating("", "configmaps", ignoring, patching("op: 'add', path: '/colour', value: 'a'")), configMap, "", "error policy"},

	{"a second call", mutating("", "configmaps", again, appending("1")), configMap, "data.a", "a11"},
	{"a condition sees the first call", mutating("", "configmaps", again+`matchConditions: [{name: a, expression: "object.data.a == 'a'"}],`, appending("1")), configMap, "data.a", "a1"},
	{"a failing condition", mutating("", "configmaps", `matchConditions: [{name: a, expression: "object.data.none == 'a'"}],`, appending("1")), configMap, "", "error policy data.none"},
	{"parameters and variables", parameters + mutating("", "pods", withParameters+`variables: [{name: most, expression: "int(params.data.most)"}],`,
		applying("Object{spec: Object.spec{activeDeadlineSeconds: variables.most}}")), pod("", ""), "spec.activeDeadlineSeconds", "2"},
	{"missing parameters", mutating("", "pods", withParameters, label("a")), pod("", ""), "", "error policy"},

	{"a custom resource", mutating("", "things", "", applying("Object{spec: Object.spec{size: 2, tags: ['c', 'a']}}")), thing, "spec",
		"{size: 2, colour: red, tags: [c, a, b], free: {list: [1], kept: 1}}"},
	{"its schema judges the result", mutating("", "things", "", applying("Object{spec: Object.spec{size: 10}}")), thing, "", "error value spec.size"},
	{"and prunes it", mutating("", "things", "", patching("op: 'add', path: '/spec/other', value: 1")), thing, "spec.other", "null"},
}

func mutate(t *testing.T, cluster, old, manifest string) server.Answer {
	t.Helper()
	return answer(t, "1.38", everything, cluster, old, manifest)
}

func TestMutations(t *testing.T) {
	for _, story := range mutations {
		got := mutate(t, story.cluster, "", story.object)
		if story.path == "" {
			assert.Equal(t, story.want, in.Outcome(got.Diagnostics), story.name)
		} else if assert.Empty(t, got.Diagnostics, story.name) {
			assert.Equal(t, in.Value(t, story.want).ToGo(), at(got.Stored(), story.path), story.name)
		}
	}
}

func TestPoliciesGoByTheNamesOfTheirBindings(t *testing.T) {
	cluster := mutating("2", "configmaps", "", appending("2")) + mutating("1", "configmaps", again, appending("1"))
	assert.Equal(t, "a121", at(mutate(t, cluster, "", configMap).Stored(), "data.a"))
}

func TestAMutationChangesNothingElse(t *testing.T) {
	plain, labelled := mutate(t, "", "", pod("", "")).Stored(), mutate(t, mutating("", "pods", "", label("b")), "", pod("", "")).Stored()
	assert.Equal(t, plain.Get("spec").ToGo(), labelled.Get("spec").ToGo())
	assert.Empty(t, answer(t, "1.35", everything, mutating("", "configmaps", "", patching(noSuch)), "", configMap).Diagnostics, "1.35 serves no such policy")
}

func TestAMutationThatWeCannotEvaluateIsNamed(t *testing.T) {
	needsOwner := policy(onPods, requires("'owner' in object.metadata.labels"), "")
	byUser := `matchConditions: [{name: a, expression: "request.userInfo.username != 'a'"}],`
	for reason, cluster := range map[string]string{
		"not known here":      mutating("", "pods", "", applying("Object{metadata: Object.metadata{labels: {'owner': request.userInfo.username}}}")),
		"depends on a value":  mutating("", "pods", "", applying("Object{spec: Object.spec{securityContext: Object.spec.securityContext{runAsUser: 1}}}")),
		"on a value that is":  mutating("", "pods", "", patching("op: 'add', path: '/spec/securityContext/runAsUser', value: 1")),
		"the policy applies":  mutating("", "pods", byUser, label("owner")),
		"does not compile":    mutating("", "pods", "", applying("Object{")),
		"limit of 100 copies": mutating("", "pods", "", patching(strings.Split(strings.Repeat(";op: 'copy', from: '/kind', path: '/kind'", 102)[1:], ";")...)),
	} {
		found := mutate(t, cluster+needsOwner, "", pod("securityContext: UNKNOWN,", "")).Diagnostics
		require.Equal(t, "warning policy; warning policy metadata.labels.owner", in.Outcome(found), reason)
		assert.Contains(t, found[0].Message, reason)
		assert.Contains(t, found[0].Message, `(policy "team-p", binding "team-p")`)
	}
}

func TestAnUnknownValueOutlivesAPatch(t *testing.T) {
	got := mutate(t, mutating("", "pods", "", patching("op: 'add', path: '/spec/hostname', value: 'a'")), "", pod("nodeName: UNKNOWN,", ""))
	assert.Empty(t, got.Diagnostics)
	assert.True(t, got.Stored().Dig("spec", "nodeName").IsUnknown())
}

func TestAPodHasTheListsOfItsToken(t *testing.T) {
	got := mutate(t, mutating("", "pods", "", patching("op: 'add', path: '/spec/volumes/-', value: {'name': 'a'}")), "", pod("", ""))
	assert.Empty(t, got.Diagnostics)
	assert.Equal(t, []any{"a"}, at(got.Stored(), "spec.volumes.name"))
}

func TestAPatchCanNeitherCrashNorGrowWithoutEnd(t *testing.T) {
	var doubling []string
	for i := range 40 {
		doubling = append(doubling, "op: 'copy', from: '/spec', path: '/spec/k"+strconv.Itoa(i)+"'")
	}
	for message, patch := range map[string]string{"limit of 3145728 bytes": patching(doubling...), "malformed": patching("op: 'test', path: '/spec/none'")} {
		assert.ErrorContains(t, mutate(t, mutating("", "things", "", patch), "", thing).Diagnostics.Err(), message)
	}
}

func TestAFindingKeepsItsLineWhenItemsMove(t *testing.T) {
	manifest := pod("", "\nports: [{containerPort: 70000}]")
	first := mutating("", "pods", "", patching("op: 'add', path: '/spec/containers/0', value: {'name': 'd', 'image': 'd'}"))
	plain, moved := mutate(t, "", "", manifest).Diagnostics, mutate(t, first, "", manifest).Diagnostics
	require.Equal(t, "error value spec.containers[2].ports[0].containerPort", in.Outcome(moved))
	assert.Equal(t, plain[0].Position, moved[0].Position)
}

func TestABaseManifestWasMutatedToo(t *testing.T) {
	sidecar := mutating("", "pods", "", containers("name: 'd', image: 'd'"))
	got := mutate(t, sidecar, pod("", ""), strings.Replace(pod("", ""), "image: b", "image: c", 1))
	assert.Empty(t, got.Diagnostics)
	assert.Equal(t, []any{"a", "c", "a", "d"}, at(got.Stored(), "spec.containers.image"))

	onUpdate := mutating("", "pods", `matchConditions: [{name: a, expression: "oldObject != null"}],`, containers("name: 'd', image: 'd'"))
	assert.Equal(t, "error immutable spec.containers[3]", in.Outcome(mutate(t, onUpdate, pod("", ""), pod("", "")).Diagnostics))
}

func TestAMutationNeverShowsASecret(t *testing.T) {
	secret := in.Object("v1 Secret", "metadata: {name: a, namespace: NS, labels: {a: b}}, data: {a: s3cretAA}")
	for want, mutation := range map[string]string{
		"":                              patching("op: 'copy', from: '/data/a', path: '/metadata/labels/b'"),
		"error value metadata.labels.b": applying("Object{metadata: Object.metadata{labels: {'b': object.data.a + '!'}}}"),
		"warning policy":                applying("Object{metadata: Object.metadata{labels: {object.data.a: 'a'}}}"),
		"error policy":                  patching("op: 'remove', path: '/' + object.data.a"),
	} {
		got := mutate(t, mutating("", "secrets", "", label("public"), mutation), "", secret)
		assert.Equal(t, want, in.Outcome(got.Diagnostics))
		shown := got.Stored().Rewrite(func(part *tree.Value) *tree.Value {
			if part.Kind() == tree.String && part.IsSensitive() {
				return tree.NewString(source.HiddenKey, part.Pos())
			}
			return part
		})
		text, err := json.Marshal([]any{got.Diagnostics, shown.ToGo()})
		require.NoError(t, err)
		assert.NotContains(t, string(text), "s3cret")
		assert.Contains(t, string(text), `"public":"set"`)
	}
}
