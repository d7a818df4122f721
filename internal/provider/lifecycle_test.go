//go:build acceptance

package provider_test

import (
	stdjson "encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
)

func TestAcceptance(t *testing.T) {
	plugins, cluster := buildProvider(t), testcluster.Start(t)
	parallel := func(name, files string, test func(*workspace)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newWorkspace(t, plugins, cluster.Kubeconfig, files))
		})
	}
	stories, err := filepath.Glob("testdata/*/*/case.yaml")
	require.NoError(t, err)
	for _, story := range stories {
		parallel(filepath.Base(filepath.Dir(story)), filepath.Dir(story), func(w *workspace) { play(w, cluster.Config) })
	}
	parallel("moved-from-kubectl", "testdata/moved-from-kubectl", moveFromKubectl)
	parallel("generated-config", "testdata/generated", generatedConfig)
	for _, release := range []string{"2.8.0", "3.1.0"} {
		parallel("moved-from-"+release, "testdata/moved", func(w *workspace) { moveFrom(w, release) })
	}
	parallel("move-hides-secret", "", moveHidesSecret)
	parallel("move-then-labels", "", moveThenLabels)
	parallel("new-cluster", "", newCluster)
	parallel("twin-workspaces", "", func(w *workspace) { twinWorkspaces(w, newWorkspace(w.T, plugins, cluster.Kubeconfig, "")) })
	parallel("moved-from-typed", "testdata/moved-from-typed", func(w *workspace) { moveFromTyped(w, plugins) })
	parallel("ephemeral-object", "", ephemeralObject)
	parallel("short-plan", "testdata/lifecycle/autoscaler-owns-replicas", shortPlan)
	parallel("refusals", "", refusals)
	parallel("finalizer", "", finalizer)
	parallel("wait", "", waitTimesOut)
	parallel("interrupt", "", interrupt)
}

// step is one of a story's case.yaml. Unless it has Error or Fails, it must apply, leave
// the objects as Live says, and then plan no change.
type step struct {
	Config string
	// CRDs are installed first, and are the provider's crds from then on.
	CRDs string
	// Before are kubectl's arguments, to play a controller or a person.
	Before  [][]string
	InPlace bool `json:"in_place"`
	// Replace plans with -replace of the resource named "this".
	Replace bool
	Faults  []fault
	Live    []expectation
	// Kept are the objects that keep their uid.
	Kept    []string
	Outputs stdjson.RawMessage
	// These are texts that a failing plan, a plan's warnings and a failing apply must hold.
	Error, Warning, Fails []string
	MayFail               bool `json:"may_fail"`
	// Shown are texts that the plan, as people read it with its warnings, must hold.
	Shown []string
	// These are texts that the shown plan and any message, and the state, may not hold.
	Hidden, Unstored []string
}

type expectation struct {
	Object string
	Has    stdjson.RawMessage
	Lacks  []string
}

func play(w *workspace, cluster *rest.Config) {
	var story struct {
		Steps []step
		// Survivors are the objects that outlive destroy.
		Survivors []expectation
	}
	require.NoError(w, yaml.Unmarshal([]byte(w.read("case.yaml")), &story))
	proxy := &faultyProxy{}
	if slices.ContainsFunc(story.Steps, func(s step) bool { return s.Faults != nil }) {
		w.settings = map[string]any{"host": proxy.start(w.T, cluster)}
	}
	var applied string
	var hidden []string
	objects := map[string]bool{}
	for i, step := range story.Steps {
		w.Log("step", i+1)
		hidden, w.hidden = append(hidden, step.Hidden...), step.Hidden
		if w.playStep(step, proxy); step.Error == nil {
			applied = w.config(step.Config)
		}
		for _, live := range step.Live {
			objects[live.Object] = true
		}
	}
	w.configure(applied)
	if w.hidden = hidden; hidden != nil {
		w.readPlan(w.run("plan", "-destroy", "-out=saved.plan"), nil)
	}
	w.run("destroy", "-auto-approve")
	for _, survivor := range story.Survivors {
		w.expect(survivor)
		delete(objects, survivor.Object)
	}
	for object := range objects {
		require.Empty(w, w.uid(object), "%s is left", object)
	}
}

func (w *workspace) playStep(step step, proxy *faultyProxy) {
	if step.CRDs != "" {
		w.kubectl("apply", "--server-side", "--force-conflicts", "-f", step.CRDs)
		w.kubectl("wait", "--for=condition=Established", "-f", step.CRDs)
		w.settings["crds"] = []string{step.CRDs}
	}
	for _, args := range step.Before {
		w.kubectl(args...)
	}
	w.configure(w.config(step.Config))
	if step.Error != nil {
		result := w.try("plan")
		require.Equal(w, 1, result.status)
		w.requireAll(result.errors, step.Error)
		return
	}
	uids := map[string]string{}
	for _, object := range step.Kept {
		uids[object] = w.uid(object)
	}
	proxy.set(step.Faults)
	w.planStep(step)
	result := w.try("apply", "saved.plan")
	require.Empty(w, proxy.set(nil), "no request met these faults")
	if !step.MayFail {
		require.Equal(w, step.Fails != nil, result.status != 0, result.errors)
		w.requireAll(result.errors, step.Fails)
	}
	for object, uid := range uids {
		require.Equal(w, uid, w.uid(object), "%s was deleted or made anew", object)
	}
	for _, live := range step.Live {
		w.expect(live)
	}
	if result.status == 0 {
		w.checkState(step)
		w.run("plan", "-detailed-exitcode")
	}
}

func (w *workspace) planStep(step step) {
	args := []string{"-out=saved.plan"}
	if step.Replace {
		args = append(args, "-replace=morph_manifest.this")
	}
	planned := w.run("plan", args...)
	w.requireAll(planned.warnings, step.Warning)
	if step.InPlace {
		require.NotContains(w, planned.actions, "replace")
		require.NotContains(w, planned.actions, "delete")
	}
	if step.Hidden != nil || step.Shown != nil {
		w.readPlan(planned, step.Shown)
	}
}

func (w *workspace) readPlan(planned outcome, wanted []string) {
	shown := w.show("-no-color", "saved.plan") + planned.warnings
	w.requireAll(shown, wanted)
	w.requireHidden(shown)
}

func (w *workspace) requireHidden(output string) {
	for _, text := range w.hidden {
		require.NotContains(w, output, text)
	}
}

func (w *workspace) checkState(step step) {
	stored := w.read("terraform.tfstate")
	for _, text := range step.Unstored {
		require.NotContains(w, stored+w.privateState(), text)
	}
	if step.Outputs == nil {
		return
	}
	var want map[string]any
	var state map[string]any
	require.NoError(w, json.Unmarshal(step.Outputs, &want))
	require.NoError(w, json.Unmarshal([]byte(stored), &state))
	for name, value := range want {
		w.contains(map[string]any{name: map[string]any{"value": value}}, state["outputs"], "outputs")
	}
}

func (w *workspace) requireAll(text string, parts []string) {
	for _, part := range parts {
		require.Contains(w, text, part)
	}
}

// uid returns "" if the object, or its kind, is gone.
func (w *workspace) uid(object string) string {
	uid, _ := w.command("kubectl", "get", "--namespace=default", "-o", "jsonpath={.metadata.uid}", object).Output()
	return string(uid)
}

func (w *workspace) expect(live expectation) {
	var stored any
	require.NoError(w, json.Unmarshal(w.kubectl("get", live.Object, "-o", "json"), &stored))
	if live.Has != nil {
		var want any
		require.NoError(w, json.Unmarshal(live.Has, &want))
		w.contains(want, stored, live.Object)
	}
	for _, path := range live.Lacks {
		require.False(w, exists(stored, path), "%s has %s", live.Object, path)
	}
}

// contains compares types and the lengths of lists exactly.
func (w *workspace) contains(want, got any, path string) {
	switch want := want.(type) {
	case map[string]any:
		require.IsType(w, want, got, path)
		for key, value := range want {
			require.Contains(w, got, key, path)
			w.contains(value, got.(map[string]any)[key], path+"."+key)
		}
	case []any:
		require.IsType(w, want, got, path)
		require.Len(w, got, len(want), path)
		for i, item := range want {
			w.contains(item, got.([]any)[i], fmt.Sprintf("%s[%d]", path, i))
		}
	default:
		require.Equal(w, want, got, path)
	}
}

func exists(value any, path string) bool {
	for _, part := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		fields, _ := value.(map[string]any)
		items, _ := value.([]any)
		var found bool
		if i, err := strconv.Atoi(part); err == nil && i < len(items) {
			value = items[i]
		} else if value, found = fields[part]; !found {
			return false
		}
	}
	return true
}
