package plan_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/plan"
	"github.com/morphcheck/morphcheck/validate"
)

func sharedCrate(t *testing.T) (*tenant, *sharedServer) {
	server := newServer(t, crateManager(t))
	return newTenant(t, server), server
}

func (s *sharedServer) requireSpec(want string) {
	require.Equal(s, facts(newWorld(s).crate(want)), s.facts())
}

func TestManagerAndGuardAreOnlyForThoseWhoAsk(t *testing.T) {
	w := newWorld(t)
	w.apply(w.crate(`{size: 1}`))
	assert.Equal(t, "Terraform", w.writes[0].FieldManager)
	assert.Nil(t, w.lastBody().Dig("metadata", "resourceVersion"))

	ours, _ := sharedCrate(t)
	ours.apply(ours.crate(`{size: 1}`))
	assert.Equal(t, "1", ours.lastBody().Dig("metadata", "resourceVersion").Text())
	ours.apply(ours.crate(`{size: 2}`))
	assert.Nil(t, ours.lastBody().Dig("metadata", "resourceVersion"))
	assert.Regexp(t, "^morph-[a-z0-9]{12}$", ours.writes[0].FieldManager)
	assert.Equal(t, ours.writes[0].FieldManager, ours.writes[1].FieldManager)
}

func TestSharedManagerIsLeftAtTheNextWrite(t *testing.T) {
	ours, server := sharedCrate(t)
	ours.settings.OwnManager, ours.settings.WriteOnly = false, tfvalue.Build(ours.parse(`{spec: {notes: {password: one}}}`), nil)
	ours.apply(ours.crate(`{size: 1, notes: {dropped: a}}`))
	server.applyAs("Terraform", `{size: 1, notes: {dropped: a, password: one, theirs: b}}`)
	ours.settings.OwnManager = true
	assert.True(t, ours.plan(ours.crate(`{size: 1, notes: {dropped: a}}`)).Object.IsFullyKnown())

	ours.apply(ours.crate(`{size: 2}`))
	assert.False(t, ours.writes[1].Force)
	server.requireSpec(`{size: 2, notes: {password: one, theirs: b}}`)
	server.applyAs("Terraform", `{notes: {theirs: c}}`)
	server.requireSpec(`{size: 2, notes: {password: one, theirs: c}}`)
}

func TestWriteOnlyValuesAreKept(t *testing.T) {
	for name, test := range map[string]struct{ first, firstWriteOnly, second, secondWriteOnly, want string }{
		"a new value":          {`{size: 1}`, `{notes: {a: one}}`, `{size: 2}`, `{notes: {a: two}}`, `{size: 2, notes: {a: one}}`},
		"a null":               {`{size: 1}`, `{notes: {a: one}}`, `{size: 2}`, `{notes: {a: null}}`, `{size: 2, notes: {a: one}}`},
		"none at all":          {`{size: 1}`, `{notes: {a: one}}`, `{notes: {b: c}}`, "", `{notes: {a: one, b: c}}`},
		"a new path":           {`{size: 1}`, `{notes: {a: one}}`, `{size: 2}`, `{notes: {a: two, b: two}}`, `{size: 2, notes: {a: one, b: two}}`},
		"over a placeholder":   {`{lid: x}`, `{lid: one}`, `{lid: x, size: 2}`, "", `{lid: one, size: 2}`},
		"now in the manifest":  {`{size: 1}`, `{lid: one}`, `{lid: two}`, "", `{lid: two}`},
		"a set":                {`{size: 1}`, `{tags: [one]}`, `{size: 2}`, `{tags: [two]}`, `{size: 2, tags: [one]}`},
		"a keyed item's field": {`{jars: [{name: a}]}`, `{jars: [{name: a, port: one}]}`, `{jars: [{name: b}, {name: a}]}`, "", `{jars: [{name: b}, {name: a, port: one}]}`},
		"a whole item":         {`{jars: [{name: a}]}`, `{jars: [{name: z, port: one}]}`, `{size: 2}`, "", `{size: 2, jars: [{name: z, port: one}]}`},
		"a dropped item":       {`{jars: [{name: a}]}`, `{jars: [{name: a, port: one}]}`, `{jars: [{name: b}]}`, "", `{jars: [{name: b}]}`},
		"an item that moves": {`{rules: [{path: a}]}`, `{rules: [{weight: 5}]}`, `{rules: [{path: b}, {path: a}]}`, `{rules: [{}, {weight: 6}]}`,
			`{rules: [{path: b}, {path: a, weight: 5}]}`},
		"an item that moves, with no value": {`{rules: [{path: a}]}`, `{rules: [{weight: 5}]}`, `{rules: [{path: b}, {path: a}]}`, "",
			`{rules: [{path: b}, {path: a, weight: 5}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			ours, server := sharedCrate(t)
			ours.settings.WriteOnly = tfvalue.Build(ours.parse("spec: "+test.firstWriteOnly), nil)
			ours.apply(ours.crate(test.first))
			if ours.settings.WriteOnly = (tftypes.Value{}); test.secondWriteOnly != "" {
				ours.settings.WriteOnly = tfvalue.Build(ours.parse("spec: "+test.secondWriteOnly), nil)
			}
			ours.apply(ours.crate(test.second))
			server.requireSpec(test.want)
			assert.True(t, ours.plan(ours.crate(test.second)).Object.IsFullyKnown())
			assert.NotContains(t, fmt.Sprint(facts(ours.stored())), "one")

			ours.settings.WriteOnly, ours.settings.WriteOnlyVersion = tftypes.Value{}, "2"
			ours.apply(ours.crate(test.second))
			server.requireSpec(test.second)
		})
	}
}

func (w *tenant) stored() *tree.Value {
	object, _ := tfvalue.Read(w.state.Object)
	return object
}

func TestNewVersionRemovesAWriteOnlyFieldThatAPersonChanged(t *testing.T) {
	ours, server := sharedCrate(t)
	ours.settings.WriteOnly = tfvalue.Build(ours.parse(`{spec: {notes: {a: one, b: one}}}`), nil)
	ours.apply(ours.crate(`{size: 1}`))
	server.edit("kubectl-edit", "spec.notes", `{a: hand, b: hand, added: hand}`)
	ours.settings.WriteOnly, ours.settings.WriteOnlyVersion = tfvalue.Build(ours.parse(`{spec: {notes: {a: two}}}`), nil), "2"
	ours.apply(ours.crate(`{size: 1}`))
	server.requireSpec(`{size: 1, notes: {a: two, added: hand}}`)
}

func TestRunWithoutAWriteOnlyValuePassesTheRules(t *testing.T) {
	w := newWorld(t)
	w.planner.Validator = validate.New()
	secret := w.parse(`{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: default}, type: kubernetes.io/tls, stringData: {tls.crt: a}}`)
	w.settings.WriteOnly = tfvalue.Build(w.parse(`{stringData: {tls.key: b}}`), nil)
	w.apply(secret)
	w.settings.WriteOnly = tftypes.Value{}
	w.apply(w.with(secret, "metadata.labels.a", "b"))
	assert.Equal(t, "Yg==", w.lastBody().Dig("data", "tls.key").Text())

	w.settings.WriteOnlyVersion = "2"
	_, found := w.planner.Plan(w.state, w.config(secret))
	assert.ErrorContains(t, found.Err(), "tls.key")
}

func TestHandEditedLabelStaysDriftAfterAFailedApply(t *testing.T) {
	ours, server := sharedCrate(t)
	written := ours.with(ours.crate(`{size: 1}`), "metadata.labels.tier", "web")
	ours.apply(written)
	server.edit("kubectl-label", "metadata.labels.tier", "db")
	server.applyAs("tuner", `{size: 7}`)
	require.Error(t, ours.carryOut(ours.plan(written)))
	assert.Contains(t, textOf(ours.warnings), `spec.size: is held by the field manager "tuner", so the apply will conflict`)

	ours.apply(written.With("spec", ours.parse(`{lid: tin}`)))
	assert.Contains(t, textOf(ours.warnings), "metadata.labels.tier: was changed outside Terraform, and will be set back")
	assert.Contains(t, textOf(ours.warnings), `spec.size: leaves the manifest, but will stay on the object, since the field manager "tuner" holds it`)
	assert.Equal(t, "web", server.live.GetLabels()["tier"])
}

func TestPatchPutsBack(t *testing.T) {
	const original = `{size: 1, lid: cork, notes: {a: first, secret: hunter}, tags: [a], jars: [{name: a, grams: 1}], rules: [{path: a}]}`
	patched := func(t *testing.T) (*tenant, *sharedServer) {
		patch, server := sharedCrate(t)
		server.applyAs("cloud", original)
		patch.settings = plan.State{Patch: true, FieldManager: "patch", ForceConflicts: true, SensitiveFields: []string{"spec.notes.secret"}}
		patch.apply(patch.crate(`{size: 2, notes: {a: second, added: x}, tags: [a, b], jars: [{name: a, grams: 2}, {name: b}], rules: [{path: b}]}`))
		return patch, server
	}
	t.Run("all, and to its owner", func(t *testing.T) {
		patch, server := patched(t)
		patch.apply(patch.crate(`{size: 3, lid: tin, notes: {a: third}, jars: [{name: a, grams: 3}]}`))
		assert.Contains(t, textOf(patch.warnings), "spec.rules: leaves the patch, and gets back the value that it had before")
		assert.Equal(t, `"a"`, server.facts()["rules/0/path/"])
		assert.Empty(t, patch.withdraw())
		server.requireSpec(original)
		require.NoError(t, server.apply(patch.crate(`{size: 9, jars: [{name: a, grams: 9}]}`).ToGo().(map[string]any), "cloud", false))
		server.requireSpec(`{size: 9, jars: [{name: a, grams: 9}]}`)
	})
	t.Run("not what someone has written since", func(t *testing.T) {
		patch, server := patched(t)
		server.edit("kubectl-edit", "spec.size", "5")
		server.applyAs("tuner", `{notes: {a: second}}`)
		patch.withdraw()
		assert.Subset(t, server.facts(), map[string]string{"size/": "5", "notes/a/": `"second"`, "jars/a/grams/": "1"})
	})
	t.Run("no secret", func(t *testing.T) {
		patch, server := patched(t)
		patch.apply(patch.crate(`{notes: {a: second, secret: patched}}`))
		assert.Contains(t, string(patch.state.Private), "first")
		patch.settings.SensitiveFields = []string{"spec.notes.secret", "spec.notes.a"}
		patch.apply(patch.crate(`{notes: {a: second, secret: patched}}`))
		assert.NotRegexp(t, "hunter|first", string(patch.state.Private))
		assert.Contains(t, textOf(plan.Delete(patch.state, nil).Warnings(nil, nil)), "spec.notes.secret: will stay as the patch set it")
		assert.Len(t, patch.withdraw(), 2)
		assert.Subset(t, server.facts(), map[string]string{"notes/secret/": `"patched"`, "notes/a/": `"second"`, "size/": "1"})
	})
}

func TestPreview(t *testing.T) {
	w, server := sharedCrate(t)
	server.applyAs("cloud", `{size: 1, lid: cork, jars: [{name: a, grams: 1}]}`)
	preview := func(settings plan.State) string {
		w.settings = settings
		return textOf(w.planner.Preview(w.config(w.crate(`{size: 2, lid: cork}`)), server.live.Object))
	}
	assert.Empty(t, preview(plan.State{}))
	assert.Empty(t, preview(plan.State{Patch: true, ForceConflicts: true}))
	assert.Regexp(t, `^spec.size: is held by the field manager "cloud", so the apply will conflict [^\n]*\n$`, preview(plan.State{Patch: true}))
	assert.Regexp(t, `takes it over(?s:.*)keeps them:\n  spec.jars\[0\] to remove`, preview(plan.State{Adopt: true}))
}

func TestImportNamesASecretsKeptKeys(t *testing.T) {
	w := newWorld(t)
	imported, _ := plan.Import("apiVersion=v1,kind=Secret,name=a")
	w.live = w.parse(`{apiVersion: v1, kind: Secret, type: Opaque, metadata: {name: a, namespace: default}, data: {ours: eA==, extra: aHVudGVy}}`)
	state, err := w.planner.Describe(imported, w.object())
	require.NoError(t, err)
	_, found := w.planner.Plan(state, w.config(w.with(w.live.Without("type"), "data.extra", "")))
	require.Len(t, found, 1)
	assert.Equal(t, "the object has fields that the manifest lacks, and the apply keeps them:\n  data.extra", found[0].Message)
	assert.NotContains(t, fmt.Sprint(state.Manifest, state.Object, string(state.Private)), "aHVudGVy")
}

func TestUnseenResourcePlansAnUpdate(t *testing.T) {
	ours, server := sharedCrate(t)
	written := ours.crate(`{size: 1}`)
	ours.apply(written)
	var err error
	ours.state, err = plan.Unseen(ours.state)
	require.NoError(t, err)
	change := ours.world.plan(written)
	assert.False(t, change.Replace || change.Planned.Summary.UID.IsKnown())
	assert.Equal(t, "a", leaves(change.Planned.Summary.Name)[""])

	*server = *newServer(t, server.manager)
	server.live.SetUID("two")
	require.NoError(t, ours.carryOut(change.Planned))
	assert.Equal(t, []string{"two", "two"}, []string{ours.state.UID(), leaves(ours.state.Summary.UID)[""]})
	assert.True(t, ours.plan(written).Object.IsFullyKnown())
}

func TestEntriesOfADroppedVersionAreRepaired(t *testing.T) {
	w := newWorld(t)
	w.planner.Serves = func(apiVersion, _ string) bool { return apiVersion == "example.com/v2" }
	w.apply(w.crate(`{size: 1}`))
	w.change("metadata.managedFields", `[{manager: a, operation: Update, apiVersion: example.com/v0, fieldsV1: {"f:a": {}}},
  {manager: a, operation: Update, apiVersion: example.com/v1, fieldsV1: {"f:b": {}}},
  {manager: b, operation: Apply, apiVersion: example.com/v0, fieldsV1: {"f:c": {}}},
  {manager: c, operation: Apply, apiVersion: example.com/v2, fieldsV1: {"f:d": {}}}]`)
	live := w.object()
	w.apply(w.crate(`{size: 2}`))
	patch, err := w.writes[1].Prelude(live)
	require.NoError(t, err)
	assert.JSONEq(t, `{"metadata": {"resourceVersion": "1", "managedFields": [
  {"manager": "a", "operation": "Update", "apiVersion": "example.com/v1", "fieldsV1": {"f:a": {}, "f:b": {}}},
  {"manager": "b", "operation": "Apply", "apiVersion": "example.com/v1", "fieldsV1": {"f:c": {}}},
  {"manager": "c", "operation": "Apply", "apiVersion": "example.com/v2", "fieldsV1": {"f:d": {}}}]}}`, string(patch))
}
