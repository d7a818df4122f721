package pull

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

func FuzzUnpack(f *testing.F) {
	unzipped, err := gzip.NewReader(bytes.NewReader(testremote.Archive(f, map[string]string{"a/b": "text"},
		&tar.Header{Typeflag: tar.TypeSymlink, Name: "up", Linkname: ".."}, &tar.Header{Typeflag: tar.TypeLink, Name: "c", Linkname: "a/b"})))
	require.NoError(f, err)
	seed, err := io.ReadAll(unzipped)
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, archive []byte) {
		parent, err := os.OpenRoot(t.TempDir())
		require.NoError(t, err)
		defer parent.Close() //nolint:errcheck // each file is closed by itself
		require.NoError(t, parent.Mkdir("into", 0o700))
		failure := unpackInto(parent, "into", func(into *unpacker) error { return into.addArchive(archive) })
		require.NoError(t, fs.WalkDir(parent.FS(), ".", func(name string, _ fs.DirEntry, _ error) error {
			if name != "." && failure == nil {
				_, err := os.Stat(filepath.Join(parent.Name(), name))
				assert.NoError(t, err)
				assert.Regexp(t, "^into(/|$)", name)
			}
			return nil
		}))
	})
}
