package git_test

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/source/git"
	"github.com/morphcheck/morphcheck/internal/testkit/testgit"
)

func TestARevisionReadsAsItWasCommitted(t *testing.T) {
	t.Chdir(t.TempDir())
	old := []byte("old\n")
	require.NoError(t, os.CopyFS(".", fstest.MapFS{"apps/é b.yaml": {Data: old}, "apps/empty": {}, "apps.yaml": {Data: old}, "module/a": {Data: old}}))
	require.NoError(t, os.Symlink("apps", "link"))
	testgit.Commit(t, "module")
	testgit.Commit(t, ".")
	for _, name := range []string{"apps/é b.yaml", "apps/new", "module/a"} {
		require.NoError(t, os.WriteFile(name, []byte("new\n"), 0o600))
	}
	testgit.Commit(t, "module")
	testgit.Commit(t, ".")

	revision, err := git.Open("apps", "HEAD~1")
	require.NoError(t, err)
	files, err := source.Mount(revision, revision.Root)
	require.NoError(t, err)
	for name, want := range map[string]string{"apps/é b.yaml": "old\n", "link/é b.yaml": "old\n", "module/a": "old\n", "apps/empty": ""} {
		got, err := files.ReadFile(name, 100)
		require.NoError(t, err)
		assert.Equal(t, want, string(got), name)
	}
	names, err := fs.Glob(revision, "*")
	require.NoError(t, err)
	assert.Equal(t, []string{"apps", "apps.yaml", "link", "module"}, names)
	_, err = files.Stat("apps/new")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, revision.Close())

	for _, name := range []string{"absent", "--all", "", "HEAD:apps"} {
		_, err = git.Open(".", name)
		assert.ErrorContains(t, err, "git knows no commit", name)
	}
}

func TestAnObjectThatGitLacksIsAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a", nil, 0o600))
	testgit.Commit(t, ".")
	revision, err := git.Open(".", "HEAD")
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(".git/objects/e6")) // the empty file's
	_, err = fs.ReadFile(revision, "a")
	require.ErrorContains(t, err, "git cannot give the object")
	require.ErrorContains(t, revision.Close(), "git cannot give the object")
}
