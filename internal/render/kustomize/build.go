package kustomize

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// built is a resource as JSON, which takes far less memory than a tree while it waits to be judged.
type built struct {
	text  []byte
	isCRD bool
}

// build runs kustomize, or finds out why that fails.
func (r *root) build(p *project) {
	if r.readBodies(); !r.isBuilt() {
		return
	}
	var err error
	if r.built, err = r.run(p, r.withMarks()); err == nil {
		return
	}
	// The error of a build without marks is the one that kustomize itself would give, if any.
	if r.built, err = r.run(p, r.firstSteps(nil)); err != nil {
		r.faults = append(r.faults, r.blame(p, err))
	}
}

// withMarks returns the texts that stand in for files, by path.
func (r *root) withMarks() map[string][]byte {
	texts := map[string][]byte{}
	for _, u := range r.uses {
		if u.body != nil && u.body.path != "" && u.role != pluginRole {
			texts[u.body.path] = u.body.read().marked()
		}
	}
	for _, u := range r.uses {
		for _, read := range u.inputs {
			delete(texts, read.path) // a generator must get it as it is
		}
	}
	for _, k := range r.all {
		texts[k.file.path] = k.rewritten(func(e *entry) *tree.Value {
			if e.role == generatorRole {
				options := e.value.Get("options")
				return e.value.With("options", options.With("annotations", options.Get("annotations").With(e.mark, tree.NewString("", tree.Pos{}))))
			}
			if e.role == patchRole && e.body != nil && e.body.path == "" {
				return e.withInline(e.body.read().marked())
			}
			return e.value
		})
	}
	return texts
}

func (e *entry) withInline(text []byte) *tree.Value {
	patch := tree.NewString(string(text), tree.Pos{})
	if e.value.Kind() == tree.Object {
		return e.value.With("patch", patch)
	}
	return patch
}

// rewritten returns the kustomization with each entry changed, or left out if change returns nil.
// Kustomize only ever gets this text, so it cannot find an address in it that we have not seen.
func (k *kustomization) rewritten(change func(*entry) *tree.Value) []byte {
	items := map[string][]*tree.Value{}
	for _, e := range k.entries {
		if changed := change(e); changed != nil {
			items[e.key] = append(items[e.key], changed)
		}
	}
	value := k.value
	for _, list := range lists {
		if value.Get(list.key) != nil || list.key == "resources" { // which keeps it from being empty
			value = value.With(list.key, tree.NewList(items[list.key], tree.Pos{}))
		}
	}
	return asJSON(value)
}

// run builds the root from its files, with texts in place of some.
func (r *root) run(p *project, texts map[string][]byte) (resources []built, err error) {
	defer r.lockSchema()()
	defer func() {
		if cause := recover(); cause != nil {
			resources, err = nil, fmt.Errorf("kustomize crashes: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions() // with no plugin and no Helm
	options.LoadRestrictions = types.LoadRestrictionsNone
	output, err := krusty.MakeKustomizer(options).Run(buildFS{filesys.MakeEmptyDirInMemory(), p, texts}, r.folder)
	if err != nil {
		return nil, err
	}
	for _, resource := range output.Resources() {
		text, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		resources = append(resources, built{text, resource.GetKind() == "CustomResourceDefinition"})
	}
	return resources, nil
}

// Kustomize keeps the OpenAPI schema that guides its merges in a global, and
// reads that with no lock. So a build that loads or changes it runs alone.
var schema struct {
	sync.RWMutex
	isLoaded bool
}

func (r *root) lockSchema() (unlock func()) {
	reset := func() { openapi.ResetOpenAPI(); schema.isLoaded = false }
	if slices.ContainsFunc(r.all, func(k *kustomization) bool { return k.value.Get("openapi") != nil }) {
		schema.Lock()
		reset()
		return func() { reset(); schema.Unlock() }
	}
	merges := slices.ContainsFunc(r.uses, func(u use) bool {
		return u.role == pluginRole || u.role == patchRole && u.body != nil && !u.body.read().isJSONPatch()
	})
	for schema.RLock(); merges && !schema.isLoaded; schema.RLock() {
		schema.RUnlock()
		schema.Lock()
		openapi.Schema()
		schema.isLoaded = true
		schema.Unlock()
	}
	return schema.RUnlock
}

// buildFS gives kustomize the files that the project has looked up, and no others.
// What it embeds answers the calls that a build does not make.
type buildFS struct {
	filesys.FileSystem
	project *project
	texts   map[string][]byte
}

func (b buildFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	resolved, err := b.resolve(path)
	if err != nil || b.project.kustomizations[resolved] != nil || b.project.fs.IsDir(resolved) {
		return filesys.ConfirmedDir(resolved), "", err
	}
	return filesys.ConfirmedDir(filepath.Dir(resolved)), filepath.Base(resolved), nil
}

func (b buildFS) resolve(path string) (string, error) {
	if resolved, known := b.project.resolved[path]; known {
		return resolved, nil
	}
	return b.project.fs.Resolve(path)
}

func (b buildFS) ReadFile(path string) ([]byte, error) {
	folder, err := b.resolve(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	path = filepath.Join(folder, filepath.Base(path))
	if text, found := b.texts[path]; found {
		return text, nil
	}
	if f := b.project.files[path]; f != nil {
		return f.bytes()
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
}
