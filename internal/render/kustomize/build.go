package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// built is a resource as JSON, which takes far less memory than a tree while it waits to be judged.
type built []byte

// mostOmissions bounds the search for the steps that hang on what a partial build lacks.
const mostOmissions = 100

// build runs kustomize, or finds out why that fails.
func (r *root) build() {
	for _, k := range r.all {
		if len(k.outside) > 0 && !r.asFlux && !r.project.loadsAnyFile(k.folder) {
			r.faults = append(r.faults, k.outside...)
		}
		if charts := k.value.Get("helmCharts"); r.asFlux && charts.Len() > 0 {
			r.faults = append(r.faults, refusedByFlux(charts, "Flux builds no helmCharts; use a HelmRelease"))
		}
	}
	for _, u := range r.uses {
		if r.asFlux && u.needs.isPlugin {
			r.faults = append(r.faults, refusedByFlux(u.value, "Flux runs no plugin of kustomize"))
		}
	}
	if r.readBodies(); len(r.faults) > 0 || r.isComponent() {
		return
	}
	for _, u := range r.uses {
		if u.needs.skip != render.NotSkipped {
			r.omitted[u.entry] = true
		}
	}
	for {
		var err error
		if r.built, err = r.run(r.withMarks()); err == nil {
			return
		}
		// The error of a build without marks is the one that kustomize itself would give, if any.
		if r.built, err = r.run(r.firstSteps(nil)); err == nil {
			return
		}
		found, culprit := r.blame(err)
		if !r.isPartial() || culprit.value == nil || culprit.role == resourceRole || len(r.omitted) > mostOmissions {
			r.faults = append(r.faults, found)
			return
		}
		r.omitted[culprit.entry] = true // such as a patch of a resource that is not pulled
	}
}

func refusedByFlux(at *tree.Value, message string) diag.Diagnostic {
	found := fault(at.Pos(), message)
	found.Code = diag.CodeFlux
	return *found
}

// isPartial reports whether the build goes without an entry, or without some of a chart's objects.
func (r *root) isPartial() bool {
	return len(r.omitted) > 0 || slices.ContainsFunc(r.uses, func(u use) bool {
		return u.chart != nil && slices.ContainsFunc(u.body.read().passed, func(passed render.Resource) bool {
			return passed.Value == nil && (passed.Skip != render.NotSkipped || passed.Found.HasErrors())
		})
	})
}

// omitsEdits reports whether the build goes without something that may change its objects. A resource changes no other.
func (r *root) omitsEdits() bool {
	for e := range r.omitted {
		if e.role != resourceRole {
			return true
		}
	}
	return false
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
		texts[k.file.path] = r.rewritten(k, func(e *entry) *tree.Value {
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
func (r *root) rewritten(k *kustomization, change func(*entry) *tree.Value) []byte {
	items := map[string][]*tree.Value{}
	for _, e := range k.entries {
		if r.omitted[e] {
			continue
		}
		if changed := change(e); changed != nil {
			items[e.key] = append(items[e.key], changed)
		}
	}
	value := k.value.Without("helmCharts", "helmGlobals", "helmChartInflationGenerator")
	if value.Dig("openapi", "path") != nil && r.omitted[k.entries[0]] {
		value = value.Without("openapi")
	}
	for _, list := range lists {
		if value.Get(list.key) != nil || list.key == "resources" { // which keeps it from being empty
			value = value.With(list.key, tree.NewList(items[list.key], tree.Pos{}))
		}
	}
	return asJSON(value.Rewrite(func(part *tree.Value) *tree.Value {
		if relative, err := filepath.Rel(k.folder, k.pulled[part]); k.pulled[part] != "" && err == nil {
			return tree.NewString(relative, tree.Pos{})
		}
		return part
	}))
}

// buildKey is that of a build in the memo: the digest of all that kustomize may read.
type buildKey [sha256.Size]byte

// run builds the root from its files, with texts in place of some.
func (r *root) run(texts map[string][]byte) ([]built, error) {
	files := buildFS{filesys.MakeEmptyDirInMemory(), r.project.workspace, map[string]bool{}, texts}
	for _, k := range r.all {
		files.folders[k.folder] = true
	}
	for _, u := range r.uses {
		files.add(u.body)
		for _, read := range u.inputs {
			files.add(read.file)
		}
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", r.folder)
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		fmt.Fprintf(digest, "%q %d %s", path, len(texts[path]), texts[path])
	}
	type outcome struct {
		resources []built
		err       error
	}
	done := workspace.Remember(r.project.workspace.Memo, buildKey(digest.Sum(nil)), func() (o outcome) {
		o.resources, o.err = r.kustomize(files)
		return o
	})
	return done.resources, done.err
}

func (r *root) kustomize(files buildFS) (resources []built, err error) {
	defer r.lockSchema()()
	defer func() {
		if cause := recover(); cause != nil {
			resources, err = nil, fmt.Errorf("kustomize crashes: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions() // with no plugin and no Helm
	options.LoadRestrictions = types.LoadRestrictionsNone
	output, err := krusty.MakeKustomizer(options).Run(files, r.folder)
	if err != nil {
		return nil, err
	}
	for _, resource := range output.Resources() {
		var fields map[string]any
		if err := resource.YNode().Decode(&fields); err != nil { // its own MarshalJSON would print and parse it first
			return nil, err
		}
		text, err := json.Marshal(fields)
		if err != nil {
			return nil, err
		}
		resources = append(resources, text)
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

// buildFS gives kustomize the files that the root lists, and no others.
// What it embeds answers the calls that a build does not make.
type buildFS struct {
	filesys.FileSystem
	workspace *workspace.Workspace
	folders   map[string]bool
	texts     map[string][]byte
}

func (b buildFS) add(f *file) {
	if f == nil || f.path == "" || b.texts[f.path] != nil {
		return
	}
	if text, err := f.bytes(); err == nil {
		b.texts[f.path] = text
	}
}

func (b buildFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	resolved := b.workspace.Resolve(path)
	if b.folders[resolved] || b.workspace.FS.IsDir(resolved) {
		return filesys.ConfirmedDir(resolved), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(resolved)), filepath.Base(resolved), nil
}

func (b buildFS) ReadFile(path string) ([]byte, error) {
	if text, found := b.texts[b.workspace.Canonical(path)]; found {
		return text, nil
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
}
