package check_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testcases"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

const (
	widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: %d}}}}
`
	widget        = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: %s, namespace: shop}\nsize: %d\n"
	shopNamespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: %s}}\n"
	hostPod       = "apiVersion: v1\nkind: Pod\nmetadata: {name: %s, namespace: shop}\nspec: {hostPID: %t, containers: [{name: a, image: a}]}\n"
	fluxEntry     = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n" +
		"spec: {interval: 5m, prune: true, path: ./%s, sourceRef: {kind: GitRepository, name: flux-system}}\n"
	argoEntry = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: apps, namespace: argocd}\n" +
		"spec: {project: default, destination: {name: in-cluster}, source: {repoURL: https://example.com/r.git, path: %s, directory: {recurse: true}}}\n"
)

// environments returns the files of a repository whose environments have the given folders. Each has its own
// CRD and Namespace, and is plain files, a kustomization, or deployed. It also returns the right status of each object.
func environments(seed uint64, folders []string) (files, statuses map[string]string) {
	random := rand.New(rand.NewPCG(seed, 0))
	files, statuses = map[string]string{}, map[string]string{}
	status := map[bool]string{true: "valid", false: "invalid"}
	for i, folder := range folders {
		maximum, size, isStrict, usesHost := random.IntN(4), random.IntN(4), random.IntN(2) == 0, random.IntN(2) == 0
		name, path := fmt.Sprint("of-", i), "envs/"+folder
		files[path+"/infra/crd.yaml"] = fmt.Sprintf(widgetCRD, maximum)
		files[path+"/infra/namespace.yaml"] = fmt.Sprintf(shopNamespace, map[bool]string{true: "baseline", false: "privileged"}[isStrict])
		files[path+"/app/widget.yaml"], statuses["Widget/"+name] = fmt.Sprintf(widget, name, size), status[size <= maximum]
		files[path+"/app/pod.yaml"], statuses["Pod/"+name] = fmt.Sprintf(hostPod, name, usesHost), status[!isStrict || !usesHost]
		switch random.IntN(4) {
		case 0:
			files[path+"/kustomization.yaml"] = "resources: [infra/crd.yaml, infra/namespace.yaml, app/widget.yaml, app/pod.yaml]\n"
		case 1:
			files["clusters/"+folder+"/apps.yaml"] = fmt.Sprintf(fluxEntry, path)
		case 2:
			files["clusters/"+folder+"/apps.yaml"] = fmt.Sprintf(argoEntry, path)
		}
	}
	return files, statuses
}

// statusesOf returns the status of each Widget and Pod, when the check starts in a folder and is given a path from the root.
func statusesOf(t *testing.T, root, start, path string) map[string]string {
	t.Helper()
	t.Chdir(filepath.Join(root, start))
	relative, err := filepath.Rel(start, path)
	require.NoError(t, err)
	statuses := map[string]string{}
	for _, result := range testcases.Results(t, "--admission", "--allow-missing-schemas", relative) {
		if result.Kind == "Widget" || result.Kind == "Pod" {
			statuses[result.Kind+"/"+result.Name] = result.Status
		}
	}
	return statuses
}

func TestAVerdictDependsOnNeitherTheStartNorTheOrderNorThePart(t *testing.T) {
	names := []string{"alpha", "prod", "stage", "zprod"}
	for seed := range uint64(8) {
		for _, folders := range [][]string{names, {"zprod", "stage", "prod", "alpha"}} {
			t.Run(fmt.Sprint(seed, folders), func(t *testing.T) {
				files, want := environments(seed, folders)
				testfiles.InRepository(t, files)
				root, err := os.Getwd()
				require.NoError(t, err)
				part := int(seed) % len(folders)
				inner := filepath.Join("envs", folders[part], "app")
				for _, start := range []string{".", "envs", inner} {
					assert.Equal(t, want, statusesOf(t, root, start, "."), "the whole, from %s", start)
					for path, kinds := range map[string][]string{inner: {"Pod", "Widget"}, filepath.Join(inner, "widget.yaml"): {"Widget"}} {
						own := map[string]string{}
						for key, status := range want {
							if kind, name, _ := strings.Cut(key, "/"); slices.Contains(kinds, kind) && name == fmt.Sprint("of-", part) {
								own[key] = status
							}
						}
						assert.Equal(t, own, statusesOf(t, root, start, path), "%s, from %s", path, start)
					}
				}
			})
		}
	}
}
