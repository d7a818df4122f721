package yamljson

import (
	"io/fs"
	"path"
	"strings"
)

// HasManifestExtension reports whether a file found in a folder is YAML or JSON.
func HasManifestExtension(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

// IsFile reports whether an entry is a regular file or a link to one. Reading
// anything else, such as a named pipe, could hang.
func IsFile(fsys fs.FS, name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := fs.Stat(fsys, name)
	return err == nil && info.Mode().IsRegular()
}

// ReadFile returns a file of fsys as Text would.
func (b *Buffer) ReadFile(fsys fs.FS, name string) ([]byte, error) {
	return b.readAndClose(fsys.Open(name))
}

func (b *Buffer) readAndClose(file fs.File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return b.Read(file)
}
