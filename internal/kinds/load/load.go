// Package load reads the sources of schemas into a registry: CRDs, OpenAPI
// documents and the embedded built-in kinds. Package openapi is its public face.
package load

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// usualFileSize holds nearly any CRD file. Pages that no file reaches cost nothing.
const usualFileSize = 4 << 20

// File is a source of schemas. It is read once to be indexed, and again if one
// of its CRDs is needed, so that unused CRDs take no memory.
type File struct {
	Name string
	// Read returns the file's text, which may live in the buffer.
	Read func(*yamljson.Buffer) ([]byte, error)
	// Fallback is set on a file that is being checked: only its CRDs count, they
	// give way to any other source, and its faults are not the catalog's to report.
	Fallback bool
}

// Bytes returns a file that is held in memory.
func Bytes(name string, data []byte) File {
	return File{Name: name, Read: func(buffer *yamljson.Buffer) ([]byte, error) { return buffer.Read(bytes.NewReader(data)) }}
}

// Path returns a file of any name, or the YAML and JSON files below a folder.
func Path(root string) ([]File, error) {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return Walk(os.DirFS(root), func(name string) string { return filepath.Join(root, filepath.FromSlash(name)) })
	case info.Mode().IsRegular():
		return []File{{Name: root, Read: func(buffer *yamljson.Buffer) ([]byte, error) { return buffer.ReadPath(root) }}}, nil
	}
	text, err := new(yamljson.Buffer).ReadPath(root) // a pipe can be read only once
	return []File{Bytes(root, text)}, err
}

// Walk returns the YAML and JSON files of fsys, passing over dot-names.
func Walk(fsys fs.FS, label func(name string) string) ([]File, error) {
	var files []File
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", label(name), err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && yamljson.HasManifestExtension(name) && yamljson.IsFile(fsys, name, entry):
			files = append(files, File{Name: label(name), Read: func(buffer *yamljson.Buffer) ([]byte, error) { return buffer.ReadFile(fsys, name) }})
		}
		return nil
	})
	return files, err
}

// Index is what one file defines.
type Index struct {
	Entries  []*kinds.Entry
	Problems diag.List
}

// Catalog builds a registry for one Kubernetes release.
type Catalog struct {
	release *release
	Index
}

// New returns an empty catalog. The release is like "1.34"; "" is the newest.
func New(kubernetesVersion string) (*Catalog, error) {
	release, err := openRelease(kubernetesVersion)
	return &Catalog{release: release}, err
}

// Add indexes files side by side, and returns what each defines. A broken schema
// is a problem, and only a file that cannot be read is an error.
func (c *Catalog) Add(files []File) ([]Index, error) {
	indexes, errs := make([]Index, len(files)), make([]error, len(files))
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(files)) {
		workers.Go(func() {
			buffer := yamljson.NewBuffer(usualFileSize)
			for i := int(taken.Add(1)) - 1; i < len(files); i = int(taken.Add(1)) - 1 {
				if text, err := files[i].Read(buffer); err == nil {
					indexes[i] = c.index(files[i], text)
				} else if !files[i].Fallback {
					errs[i] = fmt.Errorf("%s: %w", files[i].Name, err)
				}
			}
		})
	}
	workers.Wait()
	for i, index := range indexes {
		c.Entries = append(c.Entries, index.Entries...)
		if !files[i].Fallback {
			c.Problems = append(c.Problems, index.Problems...)
		}
	}
	return indexes, errors.Join(errs...)
}

// Registry returns the registry of all that has been added.
func (c *Catalog) Registry() *kinds.Registry {
	return kinds.NewRegistry(c.Entries, c.release.builtins, findings.Sorted(slices.Clone(c.Problems)))
}

func (c *Catalog) index(file File, text []byte) Index {
	var index Index
	if file.Fallback && !bytes.Contains(text, []byte(crdKind)) {
		return index
	}
	read := func() ([]byte, error) { return file.Read(new(yamljson.Buffer)) }
	kept := sync.OnceValues(read)
	for document := range yamljson.Split(file.Name, text) {
		reread := read
		if len(document.Text) < len(text)/2 {
			reread = kept // or a bundle would be read again for each of its CRDs
		}
		if !c.indexCRDs(&index, file, document, reread) && !file.Fallback {
			c.indexOpenAPI(&index, document)
		}
	}
	return index
}
