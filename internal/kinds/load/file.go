package load

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// File is a source of schemas. It is read once to be indexed, and again if one
// of its CRDs is needed, so that unused CRDs take no memory.
type File struct {
	Name string
	// Read returns the file's text, which may live in the buffer.
	Read func(*yamljson.Buffer) ([]byte, error)
	// Fallback is set on a file that is being checked: only its CRDs count, they
	// give way to any other source, and its faults are not the catalog's to report.
	Fallback bool

	pulled bool
	// open gives the raw bytes of a file in a file system. It is nil for any other.
	open func() (fs.File, error)
	// danglingLink says why a link in a folder leads nowhere. Read is then nil.
	danglingLink error
	// disk is set if Name is a path there, so that a $ref can name a file beside it.
	disk *source.FS
}

func (f File) rank() kinds.Rank {
	switch {
	case f.Fallback:
		return kinds.RankFallbackCRD
	case f.pulled:
		return kinds.RankPulledCRD
	}
	return kinds.RankCRD
}

// documents reads the file, and returns its documents by their offsets.
func (f File) documents() (map[int]yamljson.Document, error) {
	text, err := f.Read(new(yamljson.Buffer))
	documents := map[int]yamljson.Document{}
	for document := range yamljson.Split(f.Name, text) {
		documents[document.Offset] = document
	}
	return documents, err
}

// Bytes returns a file that is held in memory.
func Bytes(name string, data []byte) File {
	return File{Name: name, Read: func(buffer *yamljson.Buffer) ([]byte, error) { return buffer.Read(bytes.NewReader(data)) }}
}

// regularFile never opens a named pipe, even one that has taken a file's place since it was listed.
func regularFile(files source.FS, name string) File {
	open := func() (fs.File, error) {
		if info, err := files.Stat(name); err == nil && !info.Mode().IsRegular() {
			return nil, &fs.PathError{Op: "read", Path: name, Err: source.ErrNotRegular}
		}
		return files.Open(name)
	}
	return File{Name: name, disk: &files, open: open, Read: reading(open)}
}

func reading(open func() (fs.File, error)) func(*yamljson.Buffer) ([]byte, error) {
	return func(buffer *yamljson.Buffer) ([]byte, error) {
		file, err := open()
		if err != nil {
			return nil, err
		}
		text, err := buffer.Read(file)
		return text, errors.Join(err, file.Close())
	}
}

// Path is Files on the disk.
func Path(root string) ([]File, error) { return Files(source.FS{}, root) }

// Files returns a file of any name, or the YAML and JSON files below a folder.
func Files(files source.FS, root string) ([]File, error) {
	info, err := files.Stat(root)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return walk(files.Sub(root), func(name string) File { return regularFile(files, filepath.Join(root, filepath.FromSlash(name))) })
	case info.Mode().IsRegular():
		return []File{regularFile(files, root)}, nil
	}
	text, err := files.ReadText(root, new(yamljson.Buffer)) // a pipe can be read only once
	return []File{Bytes(root, text)}, err
}

// FS returns the YAML and JSON files of a caller's file system.
func FS(fsys fs.FS) ([]File, error) {
	return walk(fsys, func(name string) File {
		open := func() (fs.File, error) { return fsys.Open(name) }
		return File{Name: name, open: open, Read: reading(open)}
	})
}

// walk passes over dot-names, and over pipes and devices.
func walk(fsys fs.FS, fileAt func(name string) File) ([]File, error) {
	var files []File
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", fileAt(name).Name, source.Cause(err))
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || !yamljson.HasManifestExtension(name):
			return nil
		}
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			target, err := fs.Stat(fsys, name)
			if err != nil {
				files = append(files, File{Name: fileAt(name).Name, danglingLink: source.Cause(err)})
				return nil
			}
			mode = target.Mode()
		}
		if mode.IsRegular() {
			files = append(files, fileAt(name))
		}
		return nil
	})
	return files, err
}
