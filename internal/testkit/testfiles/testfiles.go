// Package testfiles lays out small projects for tests.
package testfiles

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// InRepository makes a new repository with these files the working directory.
func InRepository(t testing.TB, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir(".git", 0o700))
	Write(t, files)
}

// Write writes files by their paths, with the folders above them.
func Write(t testing.TB, files map[string]string) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}
