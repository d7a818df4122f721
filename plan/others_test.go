package plan_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/managedfields/managedfieldstest"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/plan"
)

// crateManager returns the API server's own field manager for a Crate.
func crateManager(t *testing.T) *managedfields.FieldManager {
	var crd struct {
		Spec struct {
			Versions []struct {
				Schema struct{ OpenAPIV3Schema spec.Schema }
			}
		}
	}
	text, err := os.ReadFile("testdata/crate.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &crd))
	root := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	root.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": "example.com", "version": "v1", "kind": "Crate"}})
	converter, err := managedfields.NewTypeConverter(map[string]*spec.Schema{"crate": &root}, true)
	require.NoError(t, err)
	return managedfieldstest.NewFakeFieldManager(converter, schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Crate"})
}

// sharedServer holds one object, to which others write too.
type sharedServer struct {
	require.TestingT
	manager *managedfields.FieldManager
	live    *unstructured.Unstructured
	changes int
}

func (s *sharedServer) store(object runtime.Object, err error) error {
	if err == nil {
		uid := s.live.GetUID()
		s.live, s.changes = object.(*unstructured.Unstructured), s.changes+1
		s.live.SetUID(uid)
		s.live.SetResourceVersion(fmt.Sprint(s.changes))
	}
	return err
}

func (s *sharedServer) apply(body map[string]any, manager string, force bool) error {
	return s.store(s.manager.Apply(s.live.DeepCopy(), &unstructured.Unstructured{Object: runtime.DeepCopyJSON(body)}, manager, force))
}

func (s *sharedServer) amend(patchFor func(map[string]any) ([]byte, error)) bool {
	text, err := patchFor(s.live.Object)
	require.NoError(s, err)
	if text == nil {
		return false
	}
	var patch map[string]any
	require.NoError(s, json.Unmarshal(text, &patch))
	require.Len(s, patch, 1, "only metadata")
	changed := s.live.DeepCopy()
	maps.Copy(changed.Object["metadata"].(map[string]any), patch["metadata"].(map[string]any))
	require.NoError(s, s.store(s.manager.Update(s.live.DeepCopy(), changed, "provider")))
	return true
}

// makeAnew replaces the object with one that someone else creates.
func (s *sharedServer) makeAnew(object *tree.Value) {
	s.live = &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Crate"}}
	s.live.SetUID(types.UID(fmt.Sprint("uid-", s.changes)))
	require.NoError(s, s.apply(object.ToGo().(map[string]any), "other", false))
}

// facts flattens a spec, with items under their names or values, so that order does not count.
func facts(object *tree.Value) map[string]string {
	found := map[string]string{}
	var walk func(v *tree.Value, path string)
	walk = func(v *tree.Value, path string) {
		for _, field := range v.Fields() {
			walk(field.Value, path+field.Key+"/")
		}
		for i, item := range v.Items() {
			switch path {
			case "jars/":
				walk(item, path+item.Get("name").Text()+"/")
			case "tags/":
				walk(item, path+item.Text()+"/")
			default:
				walk(item, fmt.Sprint(path, i, "/"))
			}
		}
		if !v.IsNull() && v.Kind() != tree.List && v.Kind() != tree.Object {
			found[path] = v.Show()
		}
	}
	walk(object.Get("spec"), "")
	return found
}

func (s *sharedServer) facts() map[string]string {
	object, _ := tree.FromGo(s.live.Object)
	return facts(object)
}

// requireAsPlanned requires each fact that a write changed to be as its plan said, or unknown in it.
func requireAsPlanned(t *rapid.T, before, after, planned map[string]string) {
	paths := maps.Clone(before)
	maps.Copy(paths, after)
	for path := range paths {
		foreseen := before[path] == after[path] || planned[path] == after[path]
		for prefix, value := range planned {
			foreseen = foreseen || value == tree.NewUnknown(tree.Pos{}).Show() && strings.HasPrefix(path, prefix) && !strings.Contains(path, "theirs")
		}
		require.True(t, foreseen, "%s went from %q to %q, but the plan had %q", path, before[path], after[path], planned[path])
	}
}

func randomCrate(t *rapid.T, w *world) *tree.Value {
	crate := w.crate(`{size: 1}`)
	for _, field := range [][]string{
		{"lid", "", "tin", "cork"}, {"notes", "", "{a: b}", "{a: c, d: e}"}, {"tags", "", "[a]", "[b, a]"},
		{"jars", "", "[{name: a}]", "[{name: b, grams: 1}, {name: a, port: web}]"}, {"rules", "", "[{path: a}]", "[{path: a, weight: 2}, {path: b}]"},
	} {
		crate = w.with(crate, "spec."+field[0], rapid.SampledFrom(field[1:]).Draw(t, field[0]))
	}
	return crate
}

// Random edits, foreign writes and lost answers. No write changes more than its plan said, none
// takes what others added, a plan replaces nothing, and a delete could only hit our own object.
func TestNothingChangesBeyondThePlan(t *testing.T) {
	manager := crateManager(t)
	rapid.Check(t, func(t *rapid.T) {
		w, server := newWorld(t), &sharedServer{TestingT: t, manager: manager}
		refresh := func() {
			var err error
			w.state, err = w.planner.Describe(w.state, server.live.Object)
			require.NoError(t, err)
		}
		server.makeAnew(w.crate(`{size: 1}`))
		ourUID, everSent := server.live.GetUID(), map[string]bool{}
		w.state, _ = plan.Import("apiVersion=example.com/v1,kind=Crate,name=a")
		w.settings.ForceConflicts = rapid.Bool().Draw(t, "force")
		refresh()
		for range 5 {
			switch foreign := rapid.SampledFrom([]string{"", "anew", "{notes: {theirs: x}, tags: [theirs], jars: [{name: theirs}]}", "{size: 7}"}).Draw(t, "foreign"); foreign {
			case "":
			case "anew":
				server.makeAnew(w.crate(`{size: 1}`))
			default:
				require.NoError(t, server.apply(w.crate(foreign).ToGo().(map[string]any), "other"+foreign[1:2], true))
			}
			refresh()
			require.Equal(t, string(ourUID), w.state.UID())

			written := randomCrate(t, w)
			w.settings.FieldManager = rapid.SampledFrom([]string{"", "", "platform"}).Draw(t, "manager")
			change, before := w.plan(written), server.facts()
			require.False(t, change.Replace)
			succeeded := change.Planned.Object.IsFullyKnown() || server.write(t, w, change.Planned)
			plannedObject, _ := tfvalue.Read(change.Planned.Object)
			requireAsPlanned(t, before, server.facts(), facts(plannedObject))
			for path := range facts(written) {
				everSent[path] = true
			}
			if !succeeded {
				continue
			}
			ourUID = server.live.GetUID()
			for path, value := range server.facts() {
				require.True(t, !everSent[path] || facts(written)[path] == value, "%s is left as %s", path, value)
			}
			refresh()
			require.True(t, w.plan(written).Planned.Object.IsFullyKnown(), "the second plan is not empty")
		}
	})
}

// write plays a provider on a faulty network, and reports whether it told Terraform of a success.
func (s *sharedServer) write(t *rapid.T, w *world, planned plan.State) bool {
	write, found := w.planner.Apply(w.state, planned, s.live.Object)
	require.NoError(s, found.Err())
	answer := rapid.SampledFrom([]string{"arrives", "is lost", "is lost, and so is the next", "is never given"}).Draw(t, "the answer")
	s.amend(write.Prelude)
	var err error
	if answer != "is never given" {
		err = s.apply(write.Body, write.FieldManager, write.Force)
		require.True(s, err == nil || apierrors.IsConflict(err), err)
	}
	if err != nil || answer != "arrives" && answer != "is lost" {
		w.state.Private = write.Failed()
		return false
	}
	require.True(s, write.Landed(s.live.Object))
	for s.amend(write.Handover) {
		require.NoError(s, s.apply(write.Body, write.FieldManager, write.Force))
	}
	w.state, _ = write.Result(s.live.Object, s.live.Object)
	w.requireKept(planned.Object, w.state.Object)
	return true
}
