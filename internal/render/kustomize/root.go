package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// The time that kustomize takes grows with the square of the resources of a root,
// and of the entries of a list or an object. A value takes it some 800 bytes.
const (
	mostResources = 1500
	mostEntries   = 10_000
	mostValues    = 1_000_000
	mostBytes     = 32 << 20
)

// root is a kustomization that no other one uses, with all that goes into it.
type root struct {
	*kustomization
	// name is its folder as results show it.
	name string
	// all has each kustomization after those that it uses.
	all []*kustomization
	// uses has each entry once, in the order in which kustomize comes to them.
	uses []use

	faults diag.List
	// notBuilt says why no build was tried, where that is no fault.
	notBuilt string
	built    []built
}

type use struct {
	*entry
	by *kustomization
	// role is that of the entry, unless a folder of plugins holds it.
	role role
}

// rootsOf returns the kustomizations that no other one uses, and one of each cycle.
func (p *project) rootsOf(kustomizations []*kustomization) []*root {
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
				r := &root{kustomization: k, name: filepath.Dir(k.file.name)}
				r.add(k, false, map[*kustomization]bool{})
				for _, inner := range r.all {
					reached[inner] = true
				}
				roots = append(roots, r)
			}
		}
	}
	return roots
}

// add walks a kustomization. Done holds false for those that are being walked.
func (r *root) add(k *kustomization, forPlugins bool, done map[*kustomization]bool) {
	done[k] = false
	r.faults = append(r.faults, k.faults...)
	for _, e := range k.entries {
		u := use{e, k, e.role}
		if forPlugins {
			u.role = pluginRole
		}
		r.uses = append(r.uses, u)
		if finished, started := done[e.child]; e.child != nil && !started {
			r.add(e.child, u.role == pluginRole, done)
		} else if started && !finished {
			r.faults = append(r.faults, *fault(e.value.Pos(), tree.Quote(e.value.Text())+" leads back to this kustomization"))
		}
	}
	done[k], r.all = true, append(r.all, k)
}

// bearsOnRun reports whether the paths of the run cover any of its files.
func (r *root) bearsOnRun() bool {
	return slices.ContainsFunc(r.all, func(k *kustomization) bool { return k.file.isInRun }) ||
		slices.ContainsFunc(r.uses, func(u use) bool { return slices.ContainsFunc(u.files(), func(f *file) bool { return f.isInRun }) })
}

// findObstacles says what keeps the root from being built, as far as that shows without reading resources.
func (r *root) findObstacles(p *project) {
	for _, k := range r.all {
		if len(k.outside) > 0 && !p.liftsRestrictor(k.folder) {
			r.faults = append(r.faults, k.outside...)
		}
		if k.needs != "" {
			r.notBuilt = cmp.Or(r.notBuilt, "it needs "+k.needs)
		}
	}
	if r.isComponent() {
		r.notBuilt = "it is a component that no kustomization uses"
	}
}

// readBodies reports what cannot be parsed, so that kustomize never meets input past our limits.
func (r *root) readBodies() {
	size, values, widest, read := 0, 0, 0, map[*file]bool{}
	for _, k := range r.all {
		widest = max(widest, k.file.read().widest)
	}
	for _, u := range r.uses {
		if u.body != nil && !read[u.body] {
			c := u.body.read()
			values, widest = values+c.values, max(widest, c.widest)
			if read[u.body], size = true, size+len(c.text); c.fault != nil {
				r.faults = append(r.faults, *c.fault)
			}
		}
	}
	switch {
	case len(r.faults) > 0 || r.notBuilt != "":
	case size > mostBytes:
		r.notBuilt = fmt.Sprintf("its files are larger than the limit of %d MiB for one root", mostBytes>>20)
	case values > mostValues:
		r.notBuilt = fmt.Sprintf("it has more than the limit of %d values for one root", mostValues)
	case widest > mostEntries:
		r.notBuilt = fmt.Sprintf("a list or an object in it has more than the limit of %d entries", mostEntries)
	case r.countResources() > mostResources:
		r.notBuilt = fmt.Sprintf("it has more than the limit of %d resources for one root", mostResources)
	}
}

// countResources counts a base as often as it is used. An empty one counts too, since it takes time.
func (r *root) countResources() int {
	counts := map[*kustomization]int{}
	for _, k := range r.all {
		for _, e := range k.entries {
			switch {
			case e.child != nil:
				counts[k] += max(counts[e.child], 1)
			case e.role == generatorRole:
				counts[k]++
			case e.role == resourceRole && e.body != nil:
				counts[k] += len(e.body.read().parts)
			}
		}
		counts[k] = min(counts[k], mostResources+1)
	}
	return counts[r.kustomization]
}

func (r *root) isBuilt() bool { return len(r.faults) == 0 && r.notBuilt == "" }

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
