package plan_test

import (
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/schema"
)

const container = "spec.template.spec.containers[0]."

func TestCreateKnowsWhatIsConfigured(t *testing.T) {
	w := newWorld(t)
	assert.Subset(t, leaves(w.plan(w.crate(`{size: "3", notes: {a: b, c: "?"}, jars: [{name: rice}]}`)).Planned.Object), map[string]string{
		"spec.size": "3", "spec.notes.a": "b", "spec.notes.c": "?", "spec.jars[0].name": "rice",
		"spec.jars[0].grams": "?", "spec.lid": "?", "status": "?", "metadata.uid": "?"})

	w.apply(w.crate(`{size: "3", lid: null, extra: {a: null}, jars: [{name: rice}]}`))
	assert.Equal(t, map[string]any{"size": int64(3), "extra": map[string]any{"a": nil}, "jars": []any{map[string]any{"name": "rice"}}},
		w.lastBody().Get("spec").ToGo())
	assert.Subset(t, leaves(w.state.Object), map[string]string{"spec.lid": "tin", "spec.jars[0].grams": "250"})
}

func TestUpdateShowsOnlyWhatChanges(t *testing.T) {
	w := newWorld(t)
	w.apply(w.deployment(`image: one, workingDir: /a, ports: [{containerPort: 1}]`))
	assert.Equal(t, map[string]string{container + "image": "two", container + "workingDir": "?", "metadata.resourceVersion": "?"},
		w.changes(w.deployment(`image: two, ports: [{containerPort: 1}]`)))

	w.settings.Waits = true
	assert.Equal(t, "?", w.changes(w.deployment(`image: two`))["status"])
}

func TestItemsKeepTheirOwnValues(t *testing.T) {
	w := newWorld(t)
	w.apply(w.crate(`{jars: [{name: rice}, {name: oats}]}`))
	w.change("spec.jars", `[{name: theirs, grams: 3}, {name: oats, grams: 2}, {name: rice, grams: 1}]`)
	w.refresh()
	assert.Empty(t, w.changes(w.crate(`{jars: [{name: rice}, {name: oats}]}`)))
	assert.Subset(t, leaves(w.plan(w.crate(`{jars: [{name: salt}, {name: oats}]}`)).Planned.Object), map[string]string{
		"spec.jars[0].grams": "?", "spec.jars[1].grams": "2", "spec.jars[2].name": "theirs"})
}

func TestRespeltValuesKeepTheirForm(t *testing.T) {
	w := newWorld(t)
	written := w.deployment(`tty: false, args: [], resources: {limits: {cpu: 1000m}}`)
	w.admit = func(*tree.Value) *tree.Value { return w.deployment(`resources: {limits: {cpu: "1"}}`) }
	w.apply(written)
	assert.Subset(t, leaves(w.state.Object), map[string]string{container + "resources.limits.cpu": "1000m", container + "tty": "false"})
	assert.NotContains(t, string(w.state.Private), "accepted")
}

func TestMutationIsNoDriftUntilItChanges(t *testing.T) {
	w := newWorld(t)
	w.admit = func(v *tree.Value) *tree.Value { return w.with(v, "spec.lid", "mirror/cork") }
	w.apply(w.crate(`{lid: cork}`))
	assert.Equal(t, "mirror/cork", leaves(w.state.Object)["spec.lid"])

	_, found := w.writes[0].Result(w.object(), w.object())
	require.Len(t, found, 1)
	assert.Equal(t, "spec.lid", found[0].Path.String())

	w.change("spec.lid", "glass")
	w.refresh()
	assert.Equal(t, "cork", w.changes(w.crate(`{lid: cork}`))["spec.lid"])
}

func TestDrift(t *testing.T) {
	for _, test := range []struct {
		name, path, value string
		settings          plan.State
		drifts            bool
	}{
		{name: "our field", path: "spec.replicas", value: "5", drifts: true},
		{name: "our field removed", path: "spec.selector", drifts: true},
		{name: "another field", path: "spec.paused", value: "true"},
		{name: "status", path: "status.replicas", value: "1"},
		{name: "another label", path: "metadata.labels.more", value: "x"},
		{name: "our label", path: "metadata.labels.tier", value: "x"},
		{name: "our label removed", path: "metadata.labels.tier", drifts: true},
		{name: "our label with force", path: "metadata.labels.tier", value: "x", settings: plan.State{ForceConflicts: true}, drifts: true},
		{name: "our label with no computed fields", path: "metadata.labels.tier", value: "x", settings: plan.State{ComputedFields: []string{}}, drifts: true},
		{name: "computed", path: "spec.replicas", value: "5", settings: plan.State{ComputedFields: []string{"spec.replicas"}}},
		{name: "computed in a list", path: "spec.template.spec.containers", value: "[{name: main, image: x}]",
			settings: plan.State{ComputedFields: []string{`spec["template"].spec.containers[*].image`}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t)
			w.settings = test.settings
			w.apply(w.deployment("image: one"))
			w.change(test.path, test.value)
			w.refresh()
			w.apply(w.deployment("image: one"))
			assert.Equal(t, test.drifts, len(w.writes) == 2)
		})
	}
}

func TestComputedFieldIsSentOnlyWhenEdited(t *testing.T) {
	w := newWorld(t)
	w.settings.ComputedFields = []string{"spec.size"}
	w.apply(w.crate(`{size: 1}`))
	w.change("spec.size", "5") // after the refresh
	w.apply(w.crate(`{size: 1, lid: cork}`))
	assert.Equal(t, "5", w.lastBody().Dig("spec", "size").Literal())
	w.apply(w.crate(`{size: 2, lid: cork}`))
	assert.Equal(t, "2", w.lastBody().Dig("spec", "size").Literal())
}

func TestSecretValuesStayOutOfSight(t *testing.T) {
	w := newWorld(t)
	secret := w.parse(`{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: default}, stringData: {a: hunter}, data: {a: eA==, b: eA==}}`)
	assert.NotRegexp(t, "hunter|aHVudGVy|eA==", leaves(w.plan(secret).Planned.Object))
	w.apply(secret)
	assert.Equal(t, map[string]any{"a": "aHVudGVy", "b": "eA=="}, w.lastBody().Get("data").ToGo())
	assert.Nil(t, w.lastBody().Get("stringData"))

	w.change("data.a", "eA==")
	w.change("metadata.annotations", `{kubectl.kubernetes.io/last-applied-configuration: hunter}`)
	w.refresh()
	change, found := w.planner.Plan(w.state, w.config(secret))
	assert.False(t, change.Planned.Object.IsFullyKnown())
	assert.EqualError(t, found[0], "data.a: was changed outside Terraform, and will be set back")
	assert.NotRegexp(t, "hunter|aHVudGVy|eA==", []any{leaves(w.state.Object), string(w.state.Private)})
}

func TestReplacement(t *testing.T) {
	for _, test := range []struct {
		path, value string
		replace     bool
	}{
		{"metadata.name", "b", true}, {"metadata.name", `"?"`, true}, {"metadata.namespace", "b", true}, {"metadata.namespace", `"?"`, true},
		{"apiVersion", "other.example.org/v1", true}, {"kind", "Barrel", true},
		{"metadata.namespace", "", false}, {"metadata", `"?"`, false}, {"kind", `"?"`, false}, {"spec.extra", "{a: [1]}", false},
	} {
		w := newWorld(t)
		w.apply(w.crate(`{extra: {a: b}}`))
		assert.Equal(t, test.replace, w.plan(w.with(w.crate(`{}`), test.path, test.value)).Replace, "%s: %s", test.path, test.value)
	}

	w := newWorld(t)
	role := w.parse(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, namespace: b}}`)
	w.apply(role)
	assert.Nil(t, w.lastBody().Dig("metadata", "namespace"))
	assert.False(t, w.plan(w.with(role, "metadata.namespace", "c")).Replace)
}

func TestApplyRefuses(t *testing.T) {
	w := newWorld(t)
	w.apply(w.crate(`{}`))
	assert.False(t, w.plan(tree.NewUnknown(tree.Pos{})).Replace)
	_, found := w.planner.Apply(w.state, w.config(w.with(w.crate(`{}`), "metadata.name", "b")), nil)
	assert.ErrorContains(t, found.Err(), "names another object")

	_, found = w.planner.Apply(plan.State{}, w.config(w.crate(`{}`)), w.object())
	assert.ErrorContains(t, found.Err(), `import it with the ID "apiVersion=example.com/v1,kind=Crate,namespace=default,name=a"`)
}

type refuser struct{}

func (refuser) Validate(*manifest.Value, *schema.Schema) diag.List {
	return diag.List{{Severity: diag.Error, Path: diag.Path{diag.Key("spec")}, Message: "is refused"}}
}

func TestAllMistakesAtOnce(t *testing.T) {
	w := newWorld(t)
	w.planner.Validator = refuser{}
	_, found := w.planner.Plan(plan.State{}, w.config(w.with(w.crate(`{size: big, rules: [{wieght: 1}]}`), "metadata.name", "")))
	assert.EqualError(t, found.Err(), `metadata.name: required field is missing
spec: is refused
spec.rules[0].wieght: unknown field; did you mean "weight"?
spec.size: is a string, but must be an integer`)

	for text, want := range map[string]string{
		`{apiVersion: extensions/v1beta1, kind: Ingress}`: "was removed", `{apiVersion: v1}`: "kind: required",
	} {
		_, found = w.planner.Plan(plan.State{}, w.config(w.parse(text)))
		assert.ErrorContains(t, found.Err(), want)
	}
	for _, value := range []tftypes.Value{{}, tftypes.NewValue(tftypes.String, "kind: Pod"), tftypes.NewValue(tftypes.DynamicPseudoType, nil)} {
		_, found = w.planner.Plan(plan.State{}, plan.State{Manifest: value})
		assert.True(t, found.HasErrors())
	}
	for _, path := range []string{"", "a..b", ".a", "a[", "a[b]", `a["b"`, "a[0]b", "a b"} {
		_, found = w.planner.Plan(plan.State{}, plan.State{Manifest: w.config(w.crate(`{}`)).Manifest, ComputedFields: []string{path}})
		assert.ErrorContains(t, found.Err(), "is not a path", path)
	}
}

func TestKindWithoutSchema(t *testing.T) {
	w := newWorld(t)
	w.apply(w.crate(`{}`))
	down := plan.Planner{Cluster: func(string, string) (*schema.Schema, error) { return nil, errors.New("it is down") }}
	change, found := down.Plan(plan.State{}, w.config(w.crate(`{}`)))
	require.NoError(t, found.Err())
	assert.Contains(t, found[0].Help, "it is down")
	assert.False(t, change.Planned.Object.IsKnown())

	_, err := down.Read(w.state, w.object())
	assert.EqualError(t, err, "it is down")

	w = newWorld(t)
	w.planner = plan.Planner{}
	w.apply(w.crate(`{size: 1}`))
	w.apply(w.crate(`{size: 2}`))
	assert.Equal(t, "tin", leaves(w.state.Object)["spec.lid"])
}

func TestPrivateState(t *testing.T) {
	w := newWorld(t)
	w.apply(w.crate(`{size: 1, rules: [{path: a}]}`))
	w.state.Private = []byte(`{"morphcheck":1,"drift":[{"path":["spec","rules",0,"path"]}]}`)
	assert.Contains(t, w.changes(w.crate(`{size: 1, rules: [{path: a}]}`)), "metadata.resourceVersion")

	w.state.Private = []byte("\x81\xaaIsImported\xc3") // another provider's
	assert.Empty(t, w.changes(w.crate(`{size: 1, rules: [{path: a}]}`)))

	w.state.Private = []byte(`{"morphcheck":2,"drift":7}`)
	_, err := w.planner.Read(w.state, w.object())
	assert.ErrorContains(t, err, "newer release")
}

func BenchmarkPlan(b *testing.B) {
	w := newWorld(b)
	w.apply(w.deployment("image: one"))
	config := w.config(w.deployment("image: two"))
	for name, prior := range map[string]plan.State{"create": {}, "update": w.state} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				w.planner.Plan(prior, config)
			}
		})
	}
}
