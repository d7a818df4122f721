package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// root is a kustomization that is built, with all that goes into it.
type root struct {
	*kustomization
	project *Project
	// name is its folder as results show it.
	name string
	// all has each kustomization after those that it uses.
	all []*kustomization
	// uses has each entry once, in the order in which kustomize comes to them.
	uses []use
	// editCode is that of a fault in what a deployer has added.
	editCode diag.Code
	// reads returns the paths of its files.
	reads func() []string

	// The rest is complete once build has run.
	once   sync.Once
	faults diag.List
	// omitted has the entries that the build goes without, since they or others need what a check does not have.
	omitted map[*entry]bool
	built   []built
}

type use struct {
	*entry
	by *kustomization
	// role is that of the entry, unless a folder of plugins holds it.
	role role
	// anchor is the entry of the repository that leads to it, if it is in the cache.
	anchor tree.Pos
}

// rootsOf returns the kustomizations that no other one uses, and one of each cycle.
func (p *Project) rootsOf(kustomizations []*kustomization) []*root {
	used, reached := map[*kustomization]bool{}, map[*kustomization]bool{}
	var mark func(k *kustomization)
	mark = func(k *kustomization) {
		for _, e := range k.entries {
			if e.child != nil && !used[e.child] {
				used[e.child] = true
				mark(e.child)
			}
		}
	}
	for _, k := range kustomizations {
		mark(k)
	}
	var roots []*root
	for _, inCycle := range [...]bool{false, true} {
		for _, k := range kustomizations {
			if used[k] == inCycle && !reached[k] {
				roots = append(roots, p.rootOf(k))
				for _, inner := range k.asRoot.all {
					reached[inner] = true
				}
			}
		}
	}
	return roots
}

func (p *Project) rootOf(k *kustomization) *root {
	if k.asRoot == nil {
		k.asRoot = p.newRoot(k)
	}
	return k.asRoot
}

func (p *Project) newRoot(k *kustomization) *root {
	r := &root{kustomization: k, project: p, name: filepath.Dir(k.file.name), omitted: map[*entry]bool{}}
	if k.file.isMadeUp {
		r.name = p.workspace.Name(k.folder)
	}
	if p.workspace.IsAssembled() || p.workspace.IsPulled(k.folder) {
		r.name = "" // the user has no such folder
	}
	r.reads = sync.OnceValue(r.listReads)
	r.add(k, use{}, map[*kustomization]bool{})
	return r
}

// add walks a kustomization that an entry leads to. Done holds false for those that are being walked.
func (r *root) add(k *kustomization, from use, done map[*kustomization]bool) {
	done[k] = false
	r.faults = append(r.faults, k.faults...)
	for _, e := range k.entries {
		u := use{e, k, e.role, from.anchor}
		if from.role == pluginRole {
			u.role = pluginRole
		}
		if e.isPulled {
			u.anchor = cmp.Or(u.anchor, e.value.Pos())
		}
		r.uses = append(r.uses, u)
		if finished, started := done[e.child]; e.child != nil && !started {
			r.add(e.child, u, done)
		} else if started && !finished {
			r.faults = append(r.faults, *fault(e.value.Pos(), tree.Quote(e.value.Text())+" leads back to this kustomization"))
		}
	}
	done[k], r.all = true, append(r.all, k)
}

func (r *root) listReads() []string {
	var paths []string
	for _, k := range r.all {
		paths = append(paths, k.file.paths()...)
	}
	for _, u := range r.uses {
		paths = append(paths, u.reads()...)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// unit returns the root as a unit that keeps its resources.
func (r *root) unit(resources render.Batch) *render.Unit {
	held := r.project.workspace
	unit := render.Built(held, &render.File{Name: r.file.name, Path: held.Origin(r.file.path)}, r.folder, r.reads(), resources)
	inFiles := unit.Mentions
	unit.Mentions = func(word string) bool {
		return inFiles(word) || slices.ContainsFunc(r.uses, func(u use) bool { return u.chart != nil && u.chart.Mentions(word) })
	}
	return unit
}

// streamed returns the root as a unit that keeps only kustomize's text, which takes far less memory than trees.
func (r *root) streamed(resources render.Batch) *render.Unit {
	unit := r.unit(resources)
	unit.Split = func(submit func(render.Batch)) error {
		submit(resources)
		return nil
	}
	return unit
}

// isBuilt builds the root, and reports whether that has worked.
func (r *root) isBuilt() bool {
	r.once.Do(r.build)
	return len(r.faults) == 0 && !r.isComponent()
}

// resources returns the root's faults, what it had to go without, and its objects.
func (r *root) resources() []render.Resource {
	r.isBuilt()
	var resources []render.Resource
	for _, found := range r.faults {
		resources = append(resources, r.failure(found))
	}
	if len(r.faults) == 0 && r.isComponent() { // which is no root, as a deployer may add it to any
		return []render.Resource{{Pos: render.Start(r.file.name), Root: r.name, Skip: render.NotForCluster, Reason: "not built, since it is a component that nothing uses"}}
	}
	for _, u := range r.uses {
		if u.needs.skip != render.NotSkipped {
			resources = append(resources, render.Resource{Pos: u.value.Pos(), Root: r.name, Sources: u.by.file.paths(), Anchor: u.anchor,
				Skip: u.needs.skip, Reason: u.needs.reason, Reach: r.namespaceOf(u.by)})
		}
		if u.body != nil && u.body.isMadeUp {
			for _, passed := range u.body.read().passed {
				passed.Root, passed.Sources = r.name, slices.Concat(passed.Sources, u.by.file.paths())
				resources = append(resources, passed)
			}
		}
	}
	outputs := r.traced()
	return slices.Concat(resources, r.objects(outputs), r.unappliedPatches(outputs))
}

func (r *root) failure(found diag.Diagnostic) render.Resource {
	isNamed := func(path string) bool { return r.project.workspace.Name(path) == found.Position.File }
	if r.editCode != "" && !slices.ContainsFunc(r.reads(), isNamed) {
		found.Code = r.editCode
	}
	resource := r.resource(render.Resource{Pos: render.PosOf(found.Position), Found: diag.List{found}})
	for _, path := range r.reads() {
		resource.Sources = append(resource.Sources, r.project.workspace.Origin(path))
	}
	for _, u := range r.uses {
		resource.Anchor = cmp.Or(resource.Anchor, u.anchor)
	}
	return resource
}

// resource completes what the root has made.
func (r *root) resource(made render.Resource) render.Resource {
	if made.Root = r.name; made.Lines == nil {
		made = made.WithLines(r.project.workspace.Lines())
	}
	return made.Hiding(r.hides)
}

func (r *root) objects(outputs []traced) []render.Resource {
	resources := make([]render.Resource, len(outputs))
	for i, output := range outputs {
		if resources[i] = r.resource(output.Resource); r.isPartial() {
			resources[i].Value = r.withoutVariables(output.Value)
		}
		if r.omitsEdits() {
			resources[i].CompletedBy = "its kustomization, which is not wholly built,"
		}
	}
	return resources
}

// namespaceOf returns the namespace that all which k lists ends up in, or "" if there is none or it is not known.
func (r *root) namespaceOf(k *kustomization) string {
	for _, outer := range r.above(k) {
		if namespace := outer.value.Get("namespace").Text(); strings.Contains(namespace, "$") || render.HasStandIn(namespace) {
			break
		} else if namespace != "" {
			return namespace
		}
	}
	return ""
}

// above returns the kustomizations that can change what k lists: k, those that
// use it, and their components. The last to be applied comes first.
func (r *root) above(k *kustomization) []*kustomization {
	applies := map[*kustomization]bool{k: true}
	for _, outer := range r.all {
		applies[outer] = applies[outer] || slices.ContainsFunc(outer.entries, func(e *entry) bool { return applies[e.child] })
	}
	var chain []*kustomization
	for _, outer := range slices.Backward(r.all) {
		if applies[outer] {
			chain = append(chain, outer)
			for _, e := range outer.entries {
				applies[e.child] = applies[e.child] || e.child != nil && e.role != resourceRole
			}
		}
	}
	return chain
}
