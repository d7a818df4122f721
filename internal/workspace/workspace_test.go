package workspace_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

func TestTheRootIsTheWorkTreeOrElseTheConfigsFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	testfiles.Write(t, map[string]string{"repo/.git/HEAD": "", "repo/a/b/file": "", "loose/a/file": ""})
	top := workspace.Open(workspace.Options{})
	for root, options := range map[string]workspace.Options{
		"repo":  {Paths: []string{"absent", "repo/a/b/file"}},
		"loose": {Paths: []string{"loose/a"}, ConfigFolder: "loose"},
		".":     {Paths: []string{"loose/a"}},
	} {
		assert.Equal(t, top.Resolve(root), workspace.Open(options).Root)
	}
}

func TestNothingLeadsOutOfTheRepositoryOrIntoGit(t *testing.T) {
	t.Chdir(t.TempDir())
	testfiles.Write(t, map[string]string{"outside": "no", "repo/.git/config": "no", "repo/file": "yes", "repo/.hidden/file": "", "repo/other/.git/HEAD": "", "repo/other/file": ""})
	require.NoError(t, os.Symlink("../outside", "repo/out"))
	require.NoError(t, os.Symlink(".git/config", "repo/in"))
	held := workspace.Open(workspace.Options{Paths: []string{"repo"}})
	for name, want := range map[string]error{"file": nil, "out": workspace.ErrOutside, "in": workspace.ErrInGit} {
		_, err := held.Read(filepath.Join(held.Root, name))
		assert.ErrorIs(t, err, want, name)
	}
	var listed []string
	for _, path := range held.Listing() {
		listed = append(listed, held.Relative(path))
	}
	assert.Equal(t, []string{"file", "in", "out"}, listed)

	given := workspace.Open(workspace.Options{Paths: []string{"repo"}})
	require.NoError(t, given.Give(filepath.Join(given.Root, "out"), "repo/out"))
	_, err := given.Read(filepath.Join(given.Root, "out"))
	assert.NoError(t, err, "a path that the user gives is read wherever it leads")
}

func TestAnAssembledFileIsNamedByItsOrigin(t *testing.T) {
	testfiles.InRepository(t, map[string]string{"apps/web.yaml": "a: 1\n"})
	held := workspace.Open(workspace.Options{Paths: []string{"."}})
	artifact := held.Assemble(map[string]workspace.Copy{"web.yaml": {Origin: held.Canonical("apps/web.yaml"), Data: []byte("a: 2\n")}})
	copied := filepath.Join(artifact.Root, "web.yaml")
	text, err := artifact.Text(copied)
	require.NoError(t, err)
	assert.Equal(t, "a: 2\n", string(text))
	assert.Equal(t, filepath.FromSlash("apps/web.yaml"), artifact.Name(copied))
}

func TestASecretsDocumentHasNoExcerpt(t *testing.T) {
	testfiles.InRepository(t, map[string]string{"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\n" +
		"apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: hunter2}\n"})
	lines := workspace.Open(workspace.Options{Paths: []string{"."}}).Lines()
	assert.NotNil(t, lines.Excerpt(diag.Position{File: "a.yaml", Line: 3, Column: 1}))
	assert.Nil(t, lines.Excerpt(diag.Position{File: "a.yaml", Line: 8, Column: 1}))
}

func TestTheNearestSharesTheMostFolders(t *testing.T) {
	folders := []string{"/r/stage", "/r/prod/infra/deep", "/r/prod/infra", "/r/prod/crds"}
	nearest := workspace.NearestOf(folders, func(to string) int {
		return workspace.Nearness(filepath.FromSlash("/r/prod/app"), filepath.FromSlash(to))
	})
	assert.Equal(t, []string{"/r/prod/infra", "/r/prod/crds"}, nearest)
}

func TestAMemoForgetsWhatIsLostOrUnused(t *testing.T) {
	var memo workspace.Memo
	calls := 0
	ask := func(key string, isLost bool) int {
		return workspace.RememberUnless(&memo, key, func() (int, bool) { calls++; return calls, isLost })
	}
	assert.Equal(t, []int{1, 1, 2, 3, 4}, []int{ask("kept", false), ask("kept", false), ask("idle", false), ask("lost", true), ask("lost", true)})
	memo.Sweep()
	ask("kept", false)
	memo.Sweep()
	assert.Equal(t, []int{1, 5}, []int{ask("kept", false), ask("idle", false)})
}

func TestAConfigFileCompletesTheFlags(t *testing.T) {
	apply := func(text string) (version string, crds []string, clusters []workspace.Cluster, err error) {
		testfiles.Write(t, map[string]string{"../" + workspace.ConfigName: text})
		config, err := workspace.FindConfig(source.FS{}, "", "", nil)
		if version, crds = "given", []string{"flag"}; err == nil {
			settings := workspace.Settings{"kubernetes-version": &version, "crd": &crds, "clusters": &clusters, "helm": new(bool)}
			err = config.Apply(settings, func(key string) bool { return key == "kubernetes-version" })
		}
		return version, crds, clusters, err
	}
	testfiles.InRepository(t, map[string]string{"below/file": ""})
	t.Chdir("below")
	version, crds, clusters, err := apply("kubernetes-version: 1.31\ncrd: crds\nclusters: [{name: a, paths: [a], kubernetes-version: 1.31}]\n")
	require.NoError(t, err)
	assert.Equal(t, "given", version)
	assert.Equal(t, []string{filepath.FromSlash("../crds"), "flag"}, crds)
	assert.Equal(t, []workspace.Cluster{{Name: "a", Paths: []string{filepath.FromSlash("../a")}, KubernetesVersion: "1.31"}}, clusters)

	for text, want := range map[string]string{
		"crds: a":                     `did you mean "crd"`,
		"mirror: a=b":                 "can only be a flag",
		"helm: 1":                     "must be true or false",
		"[a]":                         "must be one object",
		"clusters: [{name: a}]":       "needs a name and paths",
		"clusters: [{name: a, x: 1}]": "a cluster has no such key",
		"clusters: [{name: a, paths: a}, {name: a, paths: b}]": "another cluster is named",
	} {
		_, _, _, err := apply(text)
		assert.ErrorContains(t, err, want, text)
	}
}
