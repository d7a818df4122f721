package kustomize

import (
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/internal/render"
)

// Renderer builds the kustomizations that nothing deploys.
type Renderer struct {
	Project *Project
	// WholeProject also builds the roots elsewhere in the repository that use files
	// of the run, so that a base is judged as they complete it.
	WholeProject bool
	// IsDeployed reports whether a deployer uses a file. It may be nil.
	IsDeployed func(path string) bool
	// Entries are the folders that are built even if another kustomization uses them.
	Entries []string
}

// Claim makes a unit of each root that bears on the run, and sets aside all files that go into one.
func (k *Renderer) Claim(files *render.Files) ([]*render.Unit, error) {
	p := k.Project
	p.mutex.Lock()
	defer p.mutex.Unlock()
	roots := p.rootsOf(k.candidates(files))
	for _, folder := range k.Entries {
		if entry := p.kustomizationIn(folder); entry != nil && !k.isDeployed(entry) && !slices.Contains(roots, p.rootOf(entry)) {
			roots = append(roots, p.rootOf(entry))
		}
	}
	roots = slices.DeleteFunc(roots, func(r *root) bool { return !slices.ContainsFunc(r.reads(), files.Covers) })
	users, isExcluded := map[*file][]*root{}, map[*root]bool{}
	var units []*render.Unit
	for _, r := range roots {
		for _, u := range r.uses {
			users[u.body] = append(users[u.body], r)
		}
		own := files.Add(r.file.name, r.file.path)
		isExcluded[r] = own == nil || !own.IsUnclaimed()
		unit := r.streamed(func() (resources []render.Resource) {
			if !isExcluded[r] {
				resources = r.resources()
			}
			return append(resources, r.leftovers(&sharing{users, isExcluded})...)
		})
		if units = append(units, unit); !isExcluded[r] {
			own.IsClaimed, unit.File = true, own
		}
	}
	units = append(units, p.deletedFromNamed(files, roots)...)
	for _, r := range roots {
		for _, path := range r.reads() {
			files.SetAside(path, "goes into the kustomization in "+r.name)
		}
	}
	for _, r := range roots {
		for _, inner := range r.all {
			units = append(units, p.commentedPatches(files, inner)...)
		}
	}
	return units, nil
}

func (k *Renderer) isDeployed(found *kustomization) bool {
	return k.IsDeployed != nil && k.IsDeployed(found.file.path)
}

// candidates returns the kustomizations of the run, and those that may use its files. It
// looks for the others only if the run has a kustomization, lies below one, or is Flux's.
func (k *Renderer) candidates(files *render.Files) []*kustomization {
	p := k.Project
	var paths []string
	for f := range files.Unclaimed() {
		if IsKustomization(filepath.Base(f.Path)) {
			paths = append(paths, f.Path)
		}
	}
	hasOwn, searched := len(paths) > 0, map[string]bool{}
	for _, folder := range files.Given() {
		if !p.workspace.FS.IsDir(folder) {
			folder = filepath.Dir(folder)
		}
		if !k.WholeProject || searched[folder] || p.workspace.IsGit && searched[p.workspace.Root] {
			continue
		}
		if searched[folder] = true; hasOwn || p.outermost(folder) != "" || p.options.UsesFlux != nil && p.options.UsesFlux() {
			paths, searched[p.workspace.Root] = append(paths, p.around(folder)...), p.workspace.IsGit
		}
	}
	return slices.DeleteFunc(p.kustomizationsAt(paths), k.isDeployed)
}

// deletedFromNamed judges what a kustomization that the user named builds, and what all the roots that use it delete.
func (p *Project) deletedFromNamed(files *render.Files, roots []*root) (units []*render.Unit) {
	for _, folder := range files.Given() {
		if IsKustomization(filepath.Base(folder)) {
			folder = filepath.Dir(folder)
		}
		named := p.kustomizationIn(folder)
		users := slices.DeleteFunc(slices.Clone(roots), func(r *root) bool { return !slices.Contains(r.all, named) })
		if named == nil || named.isComponent() || len(users) == 0 || slices.Contains(users, p.rootOf(named)) {
			continue
		}
		own := p.rootOf(named)
		units = append(units, own.streamed(func() []render.Resource {
			kept := map[string]bool{}
			for _, r := range users {
				if !r.isBuilt() || !r.unit(nil).Mentions("delete") {
					return nil
				}
				for _, output := range r.traced() {
					kept[output.mark] = true
				}
			}
			return own.objects(slices.DeleteFunc(own.traced(), func(output traced) bool { return kept[output.mark] }))
		}))
	}
	return units
}
