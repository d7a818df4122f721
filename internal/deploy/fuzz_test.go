package deploy_test

import (
	"encoding/json"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/check"
)

const (
	kustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  path: ./apps
  targetNamespace: shop
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild: {substitute: {A: "1", B: "a: [b"}, substituteFrom: [{kind: Secret, name: words}]}
`
	applicationSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: apps, namespace: argocd}
spec:
  goTemplate: true
  generators: [{matrix: {generators: [{list: {elements: [{a: b}]}}, {git: {repoURL: https://example.com/r, directories: [{path: "*"}]}}]}}]
  template:
    metadata: {name: "{{ .a }}-{{ .path.basename }}"}
    spec: {source: {repoURL: https://example.com/r, path: "{{ .path.path }}"}, destination: {namespace: shop}}
`
	settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {a: \"${A}\", b: \"${B:=c}\"}\nimmutable: ${WORD}\n"
)

// A deployer, what it deploys and its .sourceignore may be any text. There is always a report, and it never has a Secret's value.
func FuzzDeployers(f *testing.F) {
	f.Add(kustomization, settings, "*.md\n!/apps/**\n")
	f.Add(applicationSet, settings, "")
	f.Fuzz(func(t *testing.T, deployer, manifest, ignored string) {
		const word = "correcthorsebattery"
		report, err := check.Run(t.Context(), check.Config{AllowMissingSchemas: true, Cache: "cache", FS: fstest.MapFS{
			"clusters/home/apps.yaml":  {Data: []byte(deployer)},
			"clusters/home/words.yaml": {Data: []byte("apiVersion: v1\nkind: Secret\nmetadata: {name: words, namespace: flux-system}\nstringData: {WORD: " + word + "}\n")},
			"apps/settings.yaml":       {Data: []byte(manifest)},
			"other/settings.yaml":      {Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n")},
			".sourceignore":            {Data: []byte(ignored)},
		}})
		require.NoError(t, err)
		text, err := json.Marshal(report)
		require.NoError(t, err)
		assert.NotContains(t, string(text), word)
	})
}
