// Package openapi loads schemas: CRDs, OpenAPI v2 and v3 documents, and the
// embedded built-in kinds of Kubernetes. It never touches the network.
package openapi

import (
	"io/fs"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/schema"
)

// Source is an argument of Load.
type Source struct {
	files   func() ([]load.File, error)
	release string
}

// Path is a file, or the .yaml, .yml and .json files anywhere below a folder.
func Path(name string) Source {
	return Source{files: func() ([]load.File, error) { return load.Files(source.FS{}, name) }}
}

// FS is the .yaml, .yml and .json files of a file system, such as an embed.FS.
func FS(fsys fs.FS) Source {
	return Source{files: func() ([]load.File, error) { return load.FS(fsys) }}
}

// Bytes is the content of one file. The name appears in diagnostics.
func Bytes(name string, data []byte) Source {
	file := load.Bytes(name, slices.Clone(data))
	return Source{files: func() ([]load.File, error) { return []load.File{file}, nil }}
}

// Kubernetes picks the release whose built-in kinds are loaded, such as "1.34".
// Without it, or with "", Load takes the newest embedded release.
func Kubernetes(version string) Source { return Source{release: version} }

// Releases returns the embedded releases of Kubernetes, such as "1.34", oldest first.
func Releases() []string { return builtin.Releases() }

// Load returns a registry of the built-in kinds and of all that the sources
// define. A file may be YAML or JSON, and hold several documents or a List;
// content that is no CRD or OpenAPI document is ignored. An OpenAPI document is read
// as YAML 1.2, in which y and NO are strings, and a CRD as kubectl reads it.
//
// Load only indexes CRDs, and the registry reads a file again when it first
// needs a schema from it: if the file has changed by then, the lookup gives the
// whole new CRD or an error. Load's own error is for a source that cannot be read: a
// broken CRD shows in the registry's Problems, or in the Lookup of its kind.
//
// A CRD goes before a built-in kind, that before OpenAPI v3, and v3 before v2.
// Two sources of one sort that define a kind differently make its Lookup fail.
func Load(sources ...Source) (*schema.Registry, error) {
	var files []load.File
	var release string
	for _, given := range sources {
		if given.files == nil {
			release = given.release
			continue
		}
		found, err := given.files()
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	schemas, err := load.New(release)
	if err != nil {
		return nil, err
	}
	if _, err := schemas.Add(files); err != nil {
		return nil, err
	}
	return (*schema.Registry)(schemas.Registry()), nil
}
