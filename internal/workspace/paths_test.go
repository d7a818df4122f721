package workspace_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/workspace"
)

func TestFindingFromAnyFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", fstest.MapFS{"above": {}, "repo/.git": {}, "repo/mark": {}, "repo/a/b/file": {}}))
	require.NoError(t, os.Symlink("repo/a/b", "link"))
	mark, err := workspace.Resolve("repo/mark")
	require.NoError(t, err)

	assert.Equal(t, filepath.FromSlash("repo/mark"), workspace.Nearest("repo/a/b", "mark"))
	assert.Equal(t, mark, workspace.Nearest("link", "mark"))
	assert.Empty(t, workspace.Nearest("repo/a", "above"), "the search ends at the root of a repository")

	t.Chdir("link")
	assert.Equal(t, filepath.FromSlash("../.."), workspace.Root("."))
	relative, inside := workspace.Relative("../..", "gone/file")
	assert.Equal(t, "a/b/gone/file", relative)
	assert.True(t, inside)
	_, inside = workspace.Relative(".", mark)
	assert.False(t, inside)
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, workspace.WriteFile("a/b/file", []byte("text")))
	require.Error(t, workspace.WriteFile("a/b", nil))
	left, err := filepath.Glob("a/*")
	require.NoError(t, err)
	assert.Len(t, left, 1)
	text, err := os.ReadFile("a/b/file")
	require.NoError(t, err)
	assert.Equal(t, "text", string(text))
}
