//go:build acceptance

package morphcheck

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// asCompared returns an object as JSON. Helm leaves the namespace to its client, and Flux labels a release's objects afterwards.
func asCompared(t *testing.T, object *tree.Value, isChart bool) string {
	if isChart {
		object = object.With("metadata", object.Get("metadata").Without("namespace", "labels", "annotations"))
	}
	text, err := json.Marshal(object.ToGo())
	require.NoError(t, err)
	return string(text)
}

func TestTheExamplesRenderAsFluxAndHelmRenderThem(t *testing.T) {
	path, err := exec.Command("scripts/with-tool", "flux=2.8.8", "kubernetes-helm=4.2", "--", "printenv", "PATH").Output()
	require.NoError(t, err)
	t.Setenv("PATH", strings.TrimSpace(string(path)))
	inCopyOfExamples(t)
	const flux = "flux build kustomization apps --dry-run --strict-substitute --path examples/flux/apps --kustomization-file "
	peers := map[string]string{
		"Kustomization flux-system/apps, cluster examples/flux/clusters/staging":    flux + "examples/flux/clusters/staging/apps.yaml",
		"Kustomization flux-system/apps, cluster examples/flux/clusters/production": flux + "examples/flux/clusters/production/apps.yaml",
		"HelmRelease shop/cache, cluster examples/flux/clusters/production":         "helm template cache examples/flux/charts/cache -n shop --set replicaCount=2,memory=256Mi",
		"Application argocd/site, cluster examples/argo/argocd":                     "helm template site examples/argo/charts/site -n site --set host=www.example.com",
	}
	run, err := check.Prepare(t.Context(), []string{"examples/flux", "examples/argo"}, check.Options{RenderOnly: true})
	require.NoError(t, err)
	ours := map[string][]string{}
	_, err = run.Each(func(result check.Result) {
		if result.Value != nil {
			ours[result.Origin()] = append(ours[result.Origin()], asCompared(t, result.Value, result.Source != ""))
		}
	})
	require.NoError(t, err)

	for origin, line := range peers {
		words, stderr := strings.Fields(line), new(bytes.Buffer)
		command := exec.Command(words[0], words[1:]...)
		command.Stderr = stderr
		output, err := command.Output()
		require.NoError(t, err, "%s: %s", line, stderr)
		var theirs []string
		for document := range yamljson.Split("", output) {
			if object, _ := document.Parse(); object != nil {
				theirs = append(theirs, asCompared(t, object, words[0] == "helm"))
			}
		}
		require.NotEmpty(t, theirs, line)
		assert.ElementsMatch(t, theirs, ours[origin], line)
	}
}
