package load

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// resolver follows the $refs of one document: to any part of it, and into local
// files. It is safe for concurrent use.
type resolver struct {
	release *release
	file    File
	others  []File

	mutex sync.Mutex
	// roots has each file by its path from the document's folder, and the document itself as "".
	roots       map[string]func() (*tree.Value, error)
	definitions map[string]kinds.Definition
}

func newResolver(release *release, file File, root *tree.Value, others []File) *resolver {
	return &resolver{release: release, file: file, others: others,
		roots: map[string]func() (*tree.Value, error){"": func() (*tree.Value, error) { return root, nil }}, definitions: map[string]kinds.Definition{}}
}

func (r *resolver) resolve(ref string) (kinds.Definition, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	definition, found := r.definitions[ref]
	if found {
		return definition, nil
	}
	definition, err := r.find(ref)
	if err == nil {
		r.definitions[ref] = definition
	}
	return definition, err
}

func (r *resolver) find(ref string) (kinds.Definition, error) {
	file, fragment, _ := strings.Cut(ref, "#")
	steps := pointerSteps(fragment)
	name := definitionName(file, steps)
	goTyped := slices.ContainsFunc([]string{"api.", "apimachinery.", "apiextensions-apiserver.", "kube-aggregator."},
		func(module string) bool { return strings.HasPrefix(name, "io.k8s."+module) })
	// The release's own definition knows which fields are quantities, and has rules.
	if goTyped && r.release.defines(name) {
		node, err := r.release.builder.Reference(name)
		return kinds.Definition{Name: name, GoTyped: true, Node: node}, err
	}
	if r.roots[file] == nil {
		r.roots[file] = sync.OnceValues(func() (*tree.Value, error) { return r.read(file) })
	}
	schema, err := r.roots[file]()
	if err != nil {
		return kinds.Definition{}, err
	}
	for _, step := range steps {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(schema.Items()) {
			schema = schema.Items()[i]
		} else {
			schema = schema.Get(step)
		}
	}
	if fragment != "" && !strings.HasPrefix(fragment, "/") {
		name, schema = file+"#"+fragment, anchored(schema, fragment)
	}
	if schema.IsNull() {
		return kinds.Definition{}, errors.New("the document has no such schema")
	}
	return kinds.Definition{Name: name, Source: r.rebased(schema, file), GoTyped: goTyped}, nil
}

// anchored returns the only schema of a file that has an $anchor, or nil.
func anchored(root *tree.Value, anchor string) *tree.Value {
	var found []*tree.Value
	root.Rewrite(func(part *tree.Value) *tree.Value {
		if part.Get("$anchor").Text() == anchor {
			found = append(found, part)
		}
		return part
	})
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// pointerSteps splits a JSON pointer, as it is written in a URL.
func pointerSteps(fragment string) []string {
	steps := strings.Split(unescaped(fragment), "/")[1:]
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func definitionName(file string, steps []string) string {
	for _, section := range [][]string{{"components", "schemas"}, {"definitions"}, {"$defs"}} {
		if len(steps) > len(section) && slices.Equal(steps[:len(section)], section) {
			return strings.Join(steps[len(section):], "/")
		}
	}
	return file + "#/" + strings.Join(steps, "/")
}

// rebased makes each reference in a schema start from the document, so that one target has one spelling.
func (r *resolver) rebased(schema *tree.Value, holder string) *tree.Value {
	return schema.Rewrite(func(part *tree.Value) *tree.Value {
		if ref := part.Get("$ref"); r.rebasedRef(ref, holder) != ref {
			part = part.With("$ref", r.rebasedRef(ref, holder))
		}
		if mapping := part.Get("mapping"); mapping.Kind() == tree.Object && part.Get("propertyName").Text() != "" { // a discriminator
			part = part.With("mapping", mapping.MapFields(func(entry tree.Field) *tree.Value {
				if target := entry.Value.Text(); !strings.Contains(target, "#") && !yamljson.HasManifestExtension(target) {
					return entry.Value // a definition's name
				}
				return r.rebasedRef(entry.Value, holder)
			}))
		}
		return part
	})
}

func (r *resolver) rebasedRef(ref *tree.Value, holder string) *tree.Value {
	file, fragment, _ := strings.Cut(ref.Text(), "#")
	switch {
	case ref.Kind() != tree.String || !isRelative(file) || file == "" && holder == "":
		return ref
	case file == "":
		file = holder
	default:
		file = path.Join(path.Dir(holder), unescaped(file))
	}
	if r.pathOf(file) == filepath.Clean(r.file.Name) {
		file = ""
	}
	return tree.NewString(file+"#"+fragment, ref.Pos())
}

func isRelative(file string) bool { return !strings.Contains(file, ":") && !path.IsAbs(file) }

func (r *resolver) pathOf(file string) string {
	return filepath.Join(filepath.Dir(r.file.Name), filepath.FromSlash(file))
}

// read parses a file that was loaded together with the document, or that lies near it on disk.
func (r *resolver) read(relative string) (*tree.Value, error) {
	name := r.pathOf(relative)
	var file File
	switch i := slices.IndexFunc(r.others, func(other File) bool { return other.Read != nil && filepath.Clean(other.Name) == name }); {
	case !isRelative(relative) || !yamljson.HasManifestExtension(name):
		return nil, errors.New("only a relative path to a YAML or JSON file is followed, and nothing is fetched")
	case i >= 0:
		file = r.others[i]
	case r.file.disk != nil:
		file = regularFile(*r.file.disk, name)
	default:
		return nil, fmt.Errorf("no such schema, since %s is not among the sources", name)
	}
	return readSchemaFile(file)
}

// readSchemaFile parses a file of one document.
func readSchemaFile(file File) (*tree.Value, error) {
	text, err := file.Read(new(yamljson.Buffer))
	if err != nil {
		return nil, err
	}
	for document := range yamljson.Split(file.Name, text) {
		if value, problems := document.AsYAML12().Parse(); value != nil || problems.HasErrors() {
			return value, problems.Err()
		}
	}
	return nil, fmt.Errorf("%s: the file is empty", file.Name)
}
