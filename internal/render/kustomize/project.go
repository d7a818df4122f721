// Package kustomize renders kustomizations. It builds each with kustomize's own library,
// and gives every value of the output the position at which it was written. A [Project]
// builds what a deployer asks for, and a [Renderer] the roots that nothing deploys.
//
// Kustomize keeps no positions. So each resource, patch and generator gets a mark
// before the build; the marks that come out name a resource's sources, and those
// are merged again as trees. All that a root lists is looked up before it is built:
// what would be fetched or would run a plugin never reaches kustomize. The rest of
// such a root is built without it.
package kustomize

import (
	"crypto/sha256"
	"path/filepath"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// names are those that kustomize looks for in a folder.
var names = [...]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether a file has one of the names that kustomize looks for.
func IsKustomization(name string) bool { return slices.Contains(names[:], name) }

// Options connect a project to the rest of its repository.
type Options struct {
	// Chart returns the unit of an entry of helmCharts, in the kustomization of a folder.
	Chart func(folder string, chart, globals *tree.Value) *render.Unit
	// UsesFlux reports whether the repository has Flux, which loads files from outside a kustomization's folder.
	UsesFlux func() bool
}

// Project holds the kustomizations of a workspace, each read once. It is safe for concurrent use.
type Project struct {
	workspace *workspace.Workspace
	options   Options
	// isFlagged remembers the answers of loadsAnyFile.
	isFlagged sync.Map

	// mutex guards all that is looked up. A build reads only its own root.
	mutex          sync.Mutex
	kustomizations map[string]*kustomization // by folder; nil if it has none
	files          map[string]*file
	units          map[unitKey]*render.Unit
}

// NewProject returns a project that has read nothing yet.
func NewProject(held *workspace.Workspace, options Options) *Project {
	return &Project{workspace: held, options: options,
		kustomizations: map[string]*kustomization{}, files: map[string]*file{}, units: map[unitKey]*render.Unit{}}
}

// Has reports whether a folder has a kustomization.
func (p *Project) Has(folder string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.kustomizationIn(folder) != nil
}

// HasCharts reports whether the kustomization of a folder, or one that it uses, has helmCharts.
func (p *Project) HasCharts(folder string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	k := p.kustomizationIn(folder)
	return k != nil && slices.ContainsFunc(p.rootOf(k).uses, func(u use) bool { return u.chart != nil })
}

// Request is a deployer's build of a folder.
type Request struct {
	Folder string
	// Resources are the paths that a kustomization is made of, if the folder has none.
	Resources []string
	// Edit, if set, changes the kustomization before it is built. What it adds keeps its
	// positions, and a fault there has Code in place of kustomize's.
	Edit func(kustomization *tree.Value) *tree.Value
	Code diag.Code
	// AsFlux loads any file, drops unknown keys, allows an empty kustomization and refuses helmCharts.
	AsFlux bool
}

type unitKey struct {
	folder        string
	code          diag.Code
	asFlux        bool
	kustomization [sha256.Size]byte
}

// Unit returns the unit of a request. Requests that are alike share one.
func (p *Project) Unit(request Request) *render.Unit {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	k := p.generated(request.Folder, request.Resources)
	if own := p.kustomizationIn(request.Folder); own != nil {
		k = &kustomization{folder: own.folder, file: own.file, written: own.written, unreadable: own.unreadable}
	}
	if k.asFlux = request.AsFlux; request.Edit != nil {
		k.written = request.Edit(k.written)
	}
	key := unitKey{request.Folder, request.Code, request.AsFlux, render.Fingerprint(k.written)}
	if p.units[key] == nil {
		p.lookUpAll(k)
		r := p.newRoot(k)
		r.editCode = request.Code
		p.units[key] = r.unit(func() []render.Resource { return append(r.resources(), r.leftovers(nil)...) })
	}
	return p.units[key]
}

// generated returns a kustomization that no file holds, and that lists some paths.
func (p *Project) generated(folder string, paths []string) *kustomization {
	path := filepath.Join(folder, names[0])
	start := render.Start(p.workspace.Name(folder))
	items := make([]*tree.Value, len(paths))
	for i, listed := range slices.Backward(paths) {
		relative, _ := filepath.Rel(folder, listed) // both are absolute
		if inner := p.kustomizationIn(listed); inner != nil {
			listed = inner.file.path
		}
		start = render.Start(p.workspace.Name(listed))
		items[i] = tree.NewString("./"+filepath.ToSlash(relative), start)
	}
	return &kustomization{folder: folder, file: madeUpFile(path, *start.File, func() *content { return new(content) }),
		written: tree.NewObject([]tree.Field{{Key: "resources", Pos: start, Value: tree.NewList(items, start)}}, start)}
}

// Transform passes rendered resources through the patches and images of a kustomization, as
// a post-renderer does. A fault of the kustomization has a code of the caller's.
func (p *Project) Transform(resources []render.Resource, edits *tree.Value, code diag.Code) []render.Resource {
	p.mutex.Lock()
	k := p.generated(filepath.Join(p.workspace.Root, ".post-render"), nil)
	k.written, k.asFlux, k.file.name = edits, true, edits.Pos().Position().File
	p.lookUpAll(k)
	k.entries = slices.Insert(k.entries, 0, renderedEntry(k, "rendered", edits, func() []render.Resource { return resources }))
	r := p.newRoot(k)
	p.mutex.Unlock()
	r.name, r.editCode = "", code
	return r.resources()
}

// Roots returns the units of those of some kustomization files that no other one uses.
func (p *Project) Roots(paths []string) []*render.Unit {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var units []*render.Unit
	for _, r := range p.rootsOf(p.kustomizationsAt(paths)) {
		if r.isComponent() {
			continue
		}
		key := unitKey{folder: r.folder}
		if p.units[key] == nil {
			p.units[key] = r.unit(func() []render.Resource { return append(r.resources(), r.leftovers(nil)...) })
		}
		units = append(units, p.units[key])
	}
	return units
}

// kustomizationsAt returns the kustomizations among some files, once each.
func (p *Project) kustomizationsAt(paths []string) []*kustomization {
	var found []*kustomization
	seen := map[*kustomization]bool{nil: true}
	for _, path := range paths {
		if !IsKustomization(filepath.Base(path)) {
			continue
		}
		if k := p.kustomizationIn(filepath.Dir(path)); !seen[k] {
			seen[k], found = true, append(found, k)
		}
	}
	return found
}

func (p *Project) namesIn(folder string) []string {
	var found []string
	for _, name := range names {
		if p.workspace.FS.IsFile(filepath.Join(folder, name)) {
			found = append(found, name)
		}
	}
	return found
}
