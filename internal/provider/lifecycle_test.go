//go:build acceptance

package provider_test

import (
	stdjson "encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/json"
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
	stories, err := os.ReadDir("testdata/lifecycle")
	require.NoError(t, err)
	for _, story := range stories {
		parallel(story.Name(), filepath.Join("testdata/lifecycle", story.Name()), play)
	}
	for _, release := range []string{"2.8.0", "3.1.0"} {
		parallel("moved-from-"+release, "testdata/moved", func(w *workspace) { moveFrom(w, release) })
	}
	parallel("short-plan", "testdata/lifecycle/autoscaler-owns-replicas", shortPlan)
	parallel("refusals", "", refusals)
	parallel("finalizer", "", finalizer)
	parallel("wait", "", waitTimesOut)
	parallel("interrupt", "", interrupt)
}

// step is one of a story's case.yaml. Unless it has Error, it must apply, leave
// the objects as Live says, and then plan no change.
type step struct {
	Config string
	// CRDs are installed first, and are the provider's crds from then on.
	CRDs string
	// Before are kubectl's arguments, to play a controller or a person.
	Before  [][]string
	InPlace bool `json:"in_place"`
	Live    []expectation
	// Error has texts that a failing plan must hold.
	Error []string
}

type expectation struct {
	Object string
	Has    stdjson.RawMessage
	Lacks  []string
}

func play(w *workspace) {
	var story struct{ Steps []step }
	require.NoError(w, yaml.Unmarshal([]byte(w.read("case.yaml")), &story))
	var applied string
	var objects []string
	for i, step := range story.Steps {
		w.Log("step", i+1)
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
			for _, text := range step.Error {
				require.Contains(w, result.errors, text)
			}
			continue
		}
		applied = w.config(step.Config)
		if planned := w.run("plan", "-out=saved.plan"); step.InPlace {
			require.NotContains(w, planned.actions, "replace")
			require.NotContains(w, planned.actions, "delete")
		}
		w.run("apply", "saved.plan")
		for _, live := range step.Live {
			objects = append(objects, live.Object)
			w.expect(live)
		}
		w.run("plan", "-detailed-exitcode")
	}
	w.configure(applied)
	w.run("destroy", "-auto-approve")
	for _, object := range objects {
		left, _ := w.command("kubectl", "get", "--namespace=default", "-o", "name", object).Output() // its kind may be gone too
		require.Empty(w, string(left))
	}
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
