package wholefile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/pull/wholefile"
)

func TestWriteStaysBelowItsRoot(t *testing.T) {
	outside := t.TempDir()
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink(outside, "folder"))
	require.NoError(t, os.Symlink(filepath.Join(outside, "file"), "file"))
	root, err := os.OpenRoot(".")
	require.NoError(t, err)
	defer root.Close() //nolint:errcheck // each file is closed by itself

	require.Error(t, wholefile.Write(root, "folder/file", nil))
	for _, name := range []string{"file", "a/b/file"} {
		require.NoError(t, wholefile.Write(root, name, []byte("text")))
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, "text", string(text))
	}
	for folder, files := range map[string]int{outside: 0, "a/b": 1} {
		listing, err := os.ReadDir(folder)
		require.NoError(t, err)
		assert.Len(t, listing, files)
	}
}
