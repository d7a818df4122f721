// Package load reads the sources of schemas into a registry: CRDs, OpenAPI
// documents, folders of JSON schemas and the embedded built-in kinds. Make a
// [Catalog], add sources to it, and take its Registry. Adding only finds the names
// of kinds; a schema is built when it is first looked up. Package openapi is the
// public face.
package load

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// usualFileSize holds nearly any CRD file. Pages that no file reaches cost nothing.
const usualFileSize = 4 << 20

// workspace is the memory in which one worker reads its files.
type workspace struct {
	chunk  []byte
	buffer *yamljson.Buffer
}

// Index is what one file defines.
type Index struct {
	Entries   []*kinds.Entry
	Problems  diag.List
	documents []*apiDocument
}

// Catalog builds a registry for one Kubernetes release.
type Catalog struct {
	release         *release
	folders, pulled []kinds.Folder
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
	spaces := make(chan *workspace, min(runtime.GOMAXPROCS(0), len(files)))
	for range cap(spaces) {
		spaces <- &workspace{chunk: make([]byte, chunkSize), buffer: yamljson.NewBuffer(usualFileSize)}
	}
	var workers errgroup.Group
	for i, file := range files {
		if file.danglingLink != nil {
			indexes[i].Problems = diag.List{{Severity: diag.Error, Code: diag.CodeMissingSchema,
				Position: diag.Position{File: file.Name}, Message: "cannot follow the link: " + file.danglingLink.Error()}}
			continue
		}
		space := <-spaces
		workers.Go(func() error {
			defer func() { spaces <- space }()
			if index, done := c.indexByHead(file, space); done {
				indexes[i] = index
			} else if text, err := file.Read(space.buffer); err == nil {
				indexes[i] = c.index(file, text, files)
			} else if !file.Fallback {
				errs[i] = fmt.Errorf("%s: %w", file.Name, err)
			}
			return errs[i]
		})
	}
	failure := workers.Wait()
	for i, index := range indexes {
		c.Entries, c.documents = append(c.Entries, index.Entries...), append(c.documents, index.documents...)
		if !files[i].Fallback {
			c.Problems = append(c.Problems, index.Problems...)
		}
	}
	if failure != nil {
		return indexes, errors.Join(errs...) // all of them, in an order that does not depend on timing
	}
	return indexes, nil
}

// Registry returns the registry of all that has been added.
func (c *Catalog) Registry() *kinds.Registry {
	return kinds.NewRegistry(kinds.Sources{
		Entries: c.Entries, Folders: slices.Concat(c.folders, c.pulled), Builtins: c.release.builtins,
		Definition: definitionsOf(c.documents, c.release), Problems: findings.Sorted(slices.Clone(c.Problems)),
	})
}

// index finds what a file defines. A $ref may name one of the others.
func (c *Catalog) index(file File, text []byte, others []File) Index {
	var index Index
	if file.Fallback && !bytes.Contains(text, []byte(crdKind)) {
		return index
	}
	kept := sync.OnceValues(file.documents)
	for document := range yamljson.Split(file.Name, text) {
		reread := file.documents
		if len(document.Text) < len(text)/2 {
			reread = kept // or a bundle would be read again for each of its CRDs
		}
		if !c.indexCRDs(&index, file, document, reread) && file.rank() == kinds.RankCRD {
			c.indexOpenAPI(&index, file, document, others)
		}
	}
	return index
}
