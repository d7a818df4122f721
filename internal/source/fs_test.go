package source_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/source"
)

func TestMountReplacesOneFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", fstest.MapFS{"outside": {Data: []byte("disk")}, "repo/a/file": {Data: []byte("disk")}, "repo/new": {}}))
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
	}
	files, err := source.Mount(fstest.MapFS{"a/file": {Data: []byte("memory")}, "b": link("a"), "up": link("../outside"), "loop": link("loop")}, "repo")
	require.NoError(t, err)

	for name, want := range map[string]string{"repo/a/file": "memory", "repo/b/file": "memory", "outside": "disk", "repo/up": "disk"} {
		data, err := files.ReadFile(filepath.FromSlash(name), 1<<20)
		require.NoError(t, err, name)
		assert.Equal(t, want, string(data), name)
	}
	_, err = files.Stat("repo/new")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = files.Stat("repo/loop")
	require.ErrorContains(t, err, "too many levels")
	names, err := fs.Glob(files.Sub("repo"), "a/*")
	require.NoError(t, err)
	assert.Equal(t, []string{"a/file"}, names)
}

func TestReadFileRefusesWhatCouldHangOrOverflow(t *testing.T) {
	files, err := source.Mount(fstest.MapFS{"pipe": {Mode: fs.ModeNamedPipe}, "large": {Data: make([]byte, 1<<20+1)}}, ".")
	require.NoError(t, err)
	_, err = files.ReadFile("pipe", 1<<20)
	require.ErrorIs(t, err, source.ErrNotRegular)
	_, err = files.ReadFile("large", 1<<20)
	require.EqualError(t, source.Cause(err), "it is larger than the limit of 1 MiB")
}

func TestAnOverlayIsSeenByEveryNameOfItsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("real", 0o700))
	require.NoError(t, os.WriteFile("real/a.yaml", []byte("saved"), 0o600))
	require.NoError(t, os.WriteFile("a.yaml", []byte("other"), 0o600))
	if os.Symlink("real", "folder") != nil || os.Symlink("real/a.yaml", "link.yaml") != nil {
		t.Skip("this system makes no links")
	}
	files := source.FS{}.WithFiles(map[string][]byte{"link.yaml": []byte("unsaved")}).WithFiles(map[string][]byte{"folder/new/b.yaml": []byte("new")})
	for name, want := range map[string]string{"real/a.yaml": "unsaved", "folder/a.yaml": "unsaved", "link.yaml": "unsaved", "real/new/b.yaml": "new", "a.yaml": "other"} {
		text, err := files.ReadFile(name, 100)
		require.NoError(t, err, name)
		assert.Equal(t, want, string(text), name)
	}
	listing, err := files.ReadDir("folder/")
	require.NoError(t, err)
	require.Len(t, listing, 2)
	assert.True(t, listing[1].IsDir())
}
