//go:build acceptance

package terraform

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/testkit/testcluster"
	"github.com/morphcheck/morphcheck/internal/testkit/testtyped"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// A typedTrial holds our reading of typed resources to hashicorp/kubernetes and a real server.
type typedTrial struct {
	cluster  *testcluster.Cluster
	registry *kinds.Registry
}

func TestTypedResourcesAgreeWithTheProvider(t *testing.T) {
	cluster := testcluster.Start(t)
	version, err := discovery.NewDiscoveryClientForConfigOrDie(cluster.Config).ServerVersion()
	require.NoError(t, err)
	catalog, err := load.New(version.GitVersion)
	require.NoError(t, err)
	trial := typedTrial{cluster, catalog.Registry()}
	t.Run("stored", trial.storesOurDryRun)
	t.Run("refused", trial.refusesAlike)
}

// open copies a module of testdata, and returns it with our reading of it.
func (trial typedTrial) open(t *testing.T, name string) (*testtyped.Module, []*manifests.Resource) {
	module := testtyped.New(t, trial.cluster.Kubeconfig)
	require.NoError(t, os.CopyFS(module.Dir, os.DirFS(filepath.Join("testdata", "typed", name))))
	store, err := files.NewStore(source.FS{}, nil, false)
	require.NoError(t, err)
	return module, NewLoader(store).Load([]string{module.Dir})[0].Resources
}

func (trial typedTrial) dryRun(t *testing.T, r *manifests.Resource) (*tree.Value, *kinds.Kind, diag.List) {
	require.Len(t, r.Values, 1, r.Address)
	require.Empty(t, r.Unread, r.Address)
	handle, err := trial.registry.For(r.Values[0])
	if err != nil {
		var removed diag.Diagnostic
		require.ErrorAs(t, err, &removed)
		require.Equal(t, diag.CodeRemovedAPI, removed.Code)
		return nil, nil, diag.List{removed}
	}
	object, found := new(server.Server).DryRun(t.Context(), server.Request{Object: r.Values[0], Old: r.Old, Kind: handle.Kind(), Client: r.Client})
	return object, handle.Kind(), append(found, r.Diagnostics...)
}

func (trial typedTrial) storesOurDryRun(t *testing.T) {
	module, resources := trial.open(t, "stored")
	trial.plansAreValid(t, module, len(resources))
	_, applyErr := module.Run("apply", "-auto-approve", "-no-color") // two resources time out once they are stored
	compared := map[string]bool{}
	for _, r := range resources {
		ours, kind, found := trial.dryRun(t, r)
		require.NoError(t, found.Err(), r.Address)
		group, version := kinds.SplitAPIVersion(kind.APIVersion)
		answer, err := dynamic.NewForConfigOrDie(trial.cluster.Config).Resource(schema.GroupVersionResource{Group: group, Version: version, Resource: kind.Plural}).
			Namespace(ours.Dig("metadata", "namespace").Text()).Get(t.Context(), ours.Dig("metadata", "name").Text(), metav1.GetOptions{})
		require.NoError(t, err, "%s: %v", r.Address, applyErr)
		theirs, _ := tree.FromGo(answer.Object)
		for _, change := range diff.Compare(stored.WithoutServerFields(theirs, kind), stored.WithoutServerFields(ours, kind), kind.Root) {
			assert.True(t, change.New.IsUnknown() || isChosenByTheCluster(kind, change.Path), "%s: %s is stored as %v, and we give %v",
				r.Address, change.Path, change.Old.ToGo(), change.New.ToGo())
		}
		compared[kind.Kind] = true
	}
	assert.GreaterOrEqual(t, len(compared), 30)
	t.Logf("compared %d resources of %d kinds", len(resources), len(compared))
	trial.plansAreValid(t, module, len(resources))
}

// isChosenByTheCluster reports whether no manifest decides a field: an address, a uid in a label, a generation, or what an admission plugin adds.
func isChosenByTheCluster(kind *kinds.Kind, path diag.Path) bool {
	return slices.ContainsFunc(map[string][]string{
		"DaemonSet":             {"metadata.annotations"},
		"PersistentVolume":      {"metadata.finalizers"},
		"PersistentVolumeClaim": {"metadata.finalizers"},
		"Pod":                   {"spec.tolerations"},
		"Job":                   {"controller-uid", "spec.selector"},
		"Service":               {"spec.clusterIP", "spec.ipFamil"},
	}[kind.Kind], func(part string) bool { return strings.Contains(path.String(), part) })
}

// plansAreValid judges a real plan, which after an apply holds all that the provider has read back.
func (trial typedTrial) plansAreValid(t *testing.T, module *testtyped.Module, count int) {
	module.MustRun("plan", "-out=plan")
	plan, found := yamljson.ParseJSON("plan.json", module.MustRun("show", "-json", "plan"))
	require.Empty(t, found)
	resources := Planned(plan).Resources
	require.Len(t, resources, count)
	for _, r := range resources {
		_, _, found := trial.dryRun(t, r)
		assert.NoError(t, found.Err(), "%s in a plan", r.Address)
	}
}

func (trial typedTrial) refusesAlike(t *testing.T) {
	module, resources := trial.open(t, "refused")
	// An error in validating or planning keeps the other resources from the server, so those that are refused go.
	theirs := map[string]string{}
	for {
		output, err := module.Run("apply", "-auto-approve", "-json")
		if err == nil {
			break
		}
		before := len(theirs)
		maps.Copy(theirs, refusalsIn(t, output))
		require.Greater(t, len(theirs), before, "%v: %s", err, output)
		removeResources(t, module, theirs)
	}
	for _, r := range resources {
		_, _, found := trial.dryRun(t, r)
		assert.Equal(t, !strings.Contains(r.Address, ".fine"), theirs[r.Address] != "", "%s: the provider says %q", r.Address, theirs[r.Address])
		assert.Equal(t, theirs[r.Address] != "", found.HasErrors(), "%s: the provider says %q, and we say %v", r.Address, theirs[r.Address], found)
	}
	t.Logf("of %d resources, %d are refused", len(resources), len(theirs))
}

// refusalsIn returns the errors in OpenTofu's JSON output, by the address of their resource.
func refusalsIn(t *testing.T, output []byte) map[string]string {
	refusals := map[string]string{}
	for line := range bytes.Lines(output) {
		var event struct {
			Diagnostic struct {
				Severity, Summary string
				Snippet           struct{ Context string }
			}
		}
		require.NoError(t, json.Unmarshal(line, &event))
		if found := event.Diagnostic; found.Severity == "error" {
			refusals[strings.NewReplacer(`resource "`, "", `" "`, ".", `"`, "").Replace(found.Snippet.Context)] = found.Summary
		}
	}
	return refusals
}

func removeResources(t *testing.T, module *testtyped.Module, addresses map[string]string) {
	for _, name := range []string{"by-the-provider.tf", "by-the-server.tf"} {
		code, err := os.ReadFile(filepath.Join(module.Dir, name))
		require.NoError(t, err)
		file, problems := hclwrite.ParseConfig(code, name, hcl.InitialPos)
		require.Empty(t, problems)
		for _, block := range file.Body().Blocks() {
			if addresses[strings.Join(block.Labels(), ".")] != "" {
				file.Body().RemoveBlock(block)
			}
		}
		module.Write(name, string(file.Bytes()))
	}
}
