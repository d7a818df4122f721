package check

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// base is what the cluster holds. A nil *base holds nothing.
type base struct {
	// objects has each under its namespace and under none, since that counts only for some kinds.
	objects map[objectKey][]baseObject
	all     []*tree.Value
	// registry has the CRDs among the objects.
	registry *kinds.Registry
	notes    []string
	// current returns the objects that each checked file has now.
	current func() map[objectInFile]bool
}

type objectInFile struct {
	objectKey
	file string
}

type baseObject struct {
	value *tree.Value
	file  *render.File
	// isFromRevision is set if file is an older version of one that is checked.
	isFromRevision bool
}

// loadBase reads --base, and the checked paths as an older revision has them.
func (r *Run) loadBase(paths []string) (*base, error) {
	options := r.options
	if len(options.Base) == 0 && options.BaseRevision == nil {
		return nil, nil
	}
	if slices.Contains(paths, "-") && slices.Contains(options.Base, "-") {
		return nil, errors.New("standard input cannot be both the base and what is checked")
	}
	schemas, err := load.New(options.KubernetesVersion)
	if err != nil {
		return nil, err
	}
	b := &base{objects: map[objectKey][]baseObject{}}
	b.current = sync.OnceValue(func() map[objectInFile]bool {
		objects := map[objectInFile]bool{}
		_ = eachResource(r.files, func(file *render.File, resource *render.Resource) { // an unreadable file fails when it is judged
			objects[objectInFile{namespacedKeyOf(resource.Value), file.Absolute}] = true
		})
		return objects
	})
	options.Arrays, options.AllowAbsent, options.WholeProject = true, false, false
	if err := b.read(options.Base, options, r.filters, schemas); err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	if options.BaseRevision != nil {
		options.FS, options.AllowAbsent, options.WholeProject = *options.BaseRevision, true, r.options.WholeProject
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" || r.files.IsPipe(path) })
		if err := b.read(paths, options, r.filters, schemas); err != nil {
			return nil, fmt.Errorf("--base-ref: %w", err)
		}
	}
	b.registry = schemas.Registry()
	return b, nil
}

func (b *base) read(paths []string, options Options, filters filters, schemas *load.Catalog) error {
	if len(paths) == 0 {
		return nil
	}
	files, err := claimFiles(paths, options, schemas)
	if err != nil {
		return err
	}
	var broken []string
	err = eachResource(files, func(file *render.File, resource *render.Resource) {
		if resource.Value != nil && !resource.IsPatch {
			b.add(baseObject{filters.withUnknowns(resource.Value), file, !options.FS.IsDisk()})
		} else if resource.Found.HasErrors() {
			broken = append(broken, resource.Found[0].Position.String())
		}
	})
	if len(broken) > 0 {
		b.notes = append(b.notes, "a part of the base cannot be read or built, so what it holds is judged as new: "+render.SomeOf(broken))
	}
	return err
}

func (b *base) add(object baseObject) {
	key := keyOf(object.value)
	if key.name == "" {
		return
	}
	b.all = append(b.all, object.value)
	for _, key.namespace = range slices.Compact([]string{"", namespaceOf(object.value)}) {
		known := b.objects[key]
		if last := len(known) - 1; last < 0 || known[last].file != object.file || !tree.Equal(known[last].value, object.value) {
			b.objects[key] = append(known, object)
		}
	}
}

func keyOf(value *tree.Value) objectKey {
	group, _ := kinds.SplitAPIVersion(value.Get("apiVersion").Text())
	return objectKey{group: group, kind: value.Get("kind").Text(), name: value.Dig("metadata", "name").Text()}
}

// find returns the object that a resource of a file updates, if any. It is
// ambiguous if several differ, and the file's path does not choose among them.
func (b *base) find(value *tree.Value, kind *kinds.Kind, file *render.File) (old *tree.Value, ambiguous bool) {
	if b == nil {
		return nil, false
	}
	key := keyOf(value)
	if kind.Scope != kinds.ClusterScoped {
		if key.namespace = namespaceOf(value); key.namespace == "" {
			return nil, false
		}
	}
	candidates := b.objects[key]
	if !slices.ContainsFunc(candidates, func(object baseObject) bool { return object.file.Absolute == file.Absolute }) {
		// An object that still stands where it stood has not moved here: this one is for another cluster.
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(object baseObject) bool {
			return object.isFromRevision && b.current()[objectInFile{namespacedKeyOf(object.value), object.file.Absolute}]
		})
	}
	if len(candidates) == 0 {
		return nil, false
	}
	if !areAlike(candidates) {
		if candidates = atSamePath(candidates, file); len(candidates) == 0 || !areAlike(candidates) {
			return nil, true
		}
	}
	return candidates[0].value, false
}

// namespaceOf returns "" for one that is not known.
func namespaceOf(object *tree.Value) string {
	namespace := object.Dig("metadata", "namespace")
	if namespace.Text() == "" && !namespace.IsUnknown() {
		return stored.DefaultNamespace
	}
	return namespace.Text()
}

func areAlike(objects []baseObject) bool {
	return !slices.ContainsFunc(objects[1:], func(other baseObject) bool { return !tree.Equal(other.value, objects[0].value) })
}

// atSamePath returns the objects whose path below the base is how the file's own
// path ends. Of those it keeps the ones that share the most folders with it.
func atSamePath(objects []baseObject, file *render.File) []baseObject {
	var best []baseObject
	most := 1
	for _, object := range objects {
		shared := sharedEnd(object.file.Absolute, file.Absolute)
		if object.file.Relative == file.Relative && file.Relative != "" {
			shared += len(file.Absolute) // more than any other can share
		} else if shared <= strings.Count(object.file.Relative, "/") {
			continue
		}
		if shared > most {
			best, most = nil, shared
		}
		if shared == most {
			best = append(best, object)
		}
	}
	return best
}

// sharedEnd counts the names that two paths end in alike.
func sharedEnd(a, b string) int {
	shared := 0
	for a != filepath.Dir(a) && a != "" && filepath.Base(a) == filepath.Base(b) {
		a, b, shared = filepath.Dir(a), filepath.Dir(b), shared+1
	}
	return shared
}
