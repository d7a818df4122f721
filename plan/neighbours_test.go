package plan_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"pgregory.net/rapid"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/plan"
)

const planted = "tiger-lily"

// tenant is one workspace's resource on a shared server, played as the provider plays it.
type tenant struct {
	*world
	server *sharedServer
	// warnings are those of the last plan, and output all that the resource ever showed.
	warnings diag.List
	output   string
}

func newTenant(t require.TestingT, server *sharedServer) *tenant {
	w := newWorld(t)
	w.settings.OwnManager, w.settings.GuardCreate = true, true
	return &tenant{world: w, server: server}
}

func (w *tenant) refresh() {
	if w.state.Object.Type() != nil {
		var err error
		w.state, err = w.planner.Describe(w.state, w.server.live.Object)
		require.NoError(w.t, err)
	}
}

// plan refreshes first.
func (w *tenant) plan(written *tree.Value) plan.State {
	w.refresh()
	change, found := w.planner.Plan(w.state, w.config(written))
	require.NoError(w.t, found.Err())
	w.warnings = found
	w.output += textOf(found) + fmt.Sprint(change.Planned.Summary)
	return change.Planned
}

// carryOut returns the server's refusal.
func (w *tenant) carryOut(planned plan.State) error {
	if planned.Object.IsFullyKnown() {
		w.state = planned
		return nil
	}
	var live map[string]any
	if w.server.live.GetName() != "" {
		live = w.server.live.Object
	}
	write, found := w.planner.Apply(w.state, planned, live)
	require.NoError(w.t, found.Err())
	if err := w.send(write, live); err != nil {
		w.output += write.Redact(err.Error())
		w.state.Private = write.Failed()
		return err
	}
	w.state, found = write.Result(w.server.live.Object, w.server.live.Object)
	w.output += textOf(found)
	w.requireKept(planned.Object, w.state.Object)
	w.requireKept(planned.Summary.UID, w.state.Summary.UID)
	w.requireKept(planned.Summary.Status, w.state.Summary.Status)
	return nil
}

func (w *tenant) send(write *plan.Write, live map[string]any) error {
	w.writes = append(w.writes, write)
	if live != nil {
		w.server.amend(write.Prelude)
	}
	for {
		if err := w.server.apply(write.Body, write.FieldManager, write.Force); err != nil || !w.server.amend(write.Handover) {
			return err
		}
	}
}

func (w *tenant) apply(written *tree.Value) {
	require.NoError(w.t, w.carryOut(w.plan(written)))
}

func (w *tenant) withdraw() diag.List {
	write, found := w.planner.Withdraw(w.state, w.server.live.Object)
	require.NoError(w.t, found.Err())
	require.NoError(w.t, w.send(write, w.server.live.Object))
	return found
}

func newServer(t require.TestingT, manager *managedfields.FieldManager) *sharedServer {
	live := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Crate"}}
	live.SetUID("one")
	return &sharedServer{TestingT: t, manager: manager, live: live}
}

func (s *sharedServer) object() *tree.Value {
	object, _ := tree.FromGo(s.live.Object)
	return object
}

// edit plays an update of the whole object, as kubectl edit sends it.
func (s *sharedServer) edit(manager, path, value string) {
	changed := newWorld(s).with(s.object(), path, value).ToGo().(map[string]any)
	require.NoError(s, s.store(s.manager.Update(s.live.DeepCopy(), &unstructured.Unstructured{Object: changed}, manager)))
}

func (s *sharedServer) applyAs(manager, spec string) {
	require.NoError(s, s.apply(newWorld(s).crate(spec).ToGo().(map[string]any), manager, true))
}

// named reports whether a warning with some words is about a fact, in one of the objects that its path may lead into.
func named(warnings diag.List, words, fact string, objects ...*tree.Value) bool {
	return slices.ContainsFunc(warnings, func(warning diag.Diagnostic) bool {
		return len(warning.Path) > 1 && strings.Contains(warning.Message, words) && slices.ContainsFunc(objects, func(object *tree.Value) bool {
			v, prefix := object.Get("spec"), ""
			for _, step := range warning.Path[1:] {
				key, isKey := step.Key()
				if v, _ = planned.At(v, nil, diag.Path{step}); !isKey {
					key = cmp.Or(v.Get("name").Text(), v.Text())
				}
				if prefix += key + "/"; prefix == "rules/" {
					break
				}
			}
			return strings.HasPrefix(fact, prefix)
		})
	})
}

// A second workspace, a person and a controller write to our object between plans, and the person also between
// a plan and its apply. What an apply changes, its plan shows in the manifest or names in a warning. It fails
// exactly if the plan said so, and no message and no plain attribute holds the planted value.
func TestNoApplyChangesWhatItsPlanDidNotName(t *testing.T) {
	manager := crateManager(t)
	rapid.Check(t, func(t *rapid.T) {
		server := newServer(t, manager)
		ours, theirs := newTenant(t, server), newTenant(t, server)
		draw := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
		ours.settings.OwnManager = draw("release", "this", "earlier") == "this"
		ours.settings.ComputedFields = rapid.SliceOfN(rapid.Just("spec.size"), 0, 1).Draw(t, "computed")
		theirs.settings.Adopt = true
		manifest := func() *tree.Value {
			crate := ours.with(randomCrate(t, ours.world), "spec.size", draw("size", "1", "2", ""))
			return ours.with(crate, "spec.notes.token", planted+draw("token", "-1", "-2"))
		}
		byHand := func() {
			path, value, _ := strings.Cut(draw("hand edit", "size=5", "lid=glass", "notes.a=hand", "notes.a=", "notes.token="+planted+"-3", "notes.added=hand",
				"rules=[{path: hand}]", "extra.password=by-hand"), "=")
			server.edit("kubectl-edit", "spec."+path, value)
		}
		setPassword := func(value string) {
			ours.settings.WriteOnly = tfvalue.Build(ours.parse("{spec: {extra: {password: "+value+"}}}"), nil)
		}
		setPassword(planted + "-wo")
		written := manifest()
		ours.apply(written)
		ours.settings.OwnManager = true
		for round := range 5 {
			for range rapid.IntRange(0, 2).Draw(t, "writers") {
				switch draw("writer", "person", "person applies", "controller", "workspace") {
				case "person":
					byHand()
				case "person applies":
					require.NoError(t, server.apply(written.ToGo().(map[string]any), "kubectl", true))
				case "controller":
					server.applyAs("tuner", draw("tuned", "{size: 7}", "{lid: cork}", "{notes: {a: b, d: tuned}}", "{jars: [{name: a, port: 1}], tags: [a]}"))
				default:
					theirs.apply(theirs.crate(fmt.Sprintf("{notes: {theirs: v%d}, jars: [{name: theirs}]}", round)))
				}
			}
			next, rotates := manifest(), rapid.Bool().Draw(t, "rotates")
			if setPassword(fmt.Sprint(planted, "-wo-", round)); rotates {
				ours.settings.WriteOnlyVersion = fmt.Sprint(round)
			}
			rotates = ours.settings.WriteOnlyVersion != ours.state.WriteOnlyVersion
			change := ours.plan(next)
			seen, isLate := server.object(), rapid.IntRange(0, 4).Draw(t, "late") == 0
			if isLate {
				byHand()
			}
			before, old, wanted := server.facts(), facts(written), facts(next)
			err := ours.carryOut(change)
			after := server.facts()
			if !isLate {
				require.Equal(t, strings.Contains(textOf(ours.warnings), "will conflict"), err != nil, "%v\n%s", err, textOf(ours.warnings))
			}
			for _, fact := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
				item := strings.Join(strings.SplitAfter(fact, "/")[:2], "")
				isShown := old[fact] != wanted[fact] || old[item+"name/"] != wanted[item+"name/"] ||
					strings.HasPrefix(fact, "rules/") && !tree.Equal(written.Dig("spec", "rules"), next.Dig("spec", "rules")) ||
					fact == "extra/password/" && rotates || before[fact] == "" && after[fact] == wanted[fact] && isLate
				require.True(t, before[fact] == after[fact] || err == nil && (isShown || named(ours.warnings, "", fact, next, written, seen)),
					"%s went from %q to %q unnamed\n%s", fact, before[fact], after[fact], textOf(ours.warnings))
			}
			if err != nil {
				continue
			}
			for fact := range old {
				if wanted[fact] == "" && !isLate && before[fact] != "" && !strings.HasPrefix(fact, "rules/") {
					require.True(t, after[fact] == "" || named(ours.warnings, "will stay", fact, written), "%s stays unnamed\n%s", fact, textOf(ours.warnings))
				}
			}
			written = next
			require.True(t, isLate || ours.plan(written).Object.IsFullyKnown(), "the second plan is not empty\n%s", textOf(ours.warnings))
			require.NotContains(t, fmt.Sprint(ours.state.Object, string(ours.state.Private)), planted+"-wo")
		}
		require.NotContains(t, ours.output+theirs.output, planted)
	})
}
