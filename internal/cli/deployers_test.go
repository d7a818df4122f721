package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANoteNamesDeployersThatAreNotFollowed(t *testing.T) {
	const note = `what these deploy is not judged`
	const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web, namespace: argocd}
spec:
  destination: {namespace: shop}
  source: {repoURL: "https://git.example.com/team/fleet", path: web}
`
	inFolder(t, map[string]string{"argocd/web.yaml": application, "web/map.yaml": badMap})
	assert.Regexp(t, note+`.*Application "web"`, run(application, "--allow-missing-schemas", "-").stdout)
	assert.Contains(t, run("", "--allow-missing-schemas", "--no-kustomize", "argocd").stdout, note)
	assert.NotContains(t, run("", "--allow-missing-schemas", ".").stdout, note)
}
