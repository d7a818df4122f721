// Package kustomize is the input for kustomizations. It finds the roots, those that
// no other one uses, builds each with kustomize's own library, and gives every
// value of the output the position at which it was written.
//
// Kustomize keeps no positions. So each resource, patch and generator gets a mark
// before the build; the marks that come out name a resource's sources, and those
// are merged again as trees. All that a root lists is looked up before it is built:
// one that would fetch something or run a plugin never reaches kustomize.
package kustomize

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Input builds kustomizations.
type Input struct {
	// WholeProject also builds the roots elsewhere in the repository that use files
	// of the run, so that a base is judged as they complete it.
	WholeProject bool

	project *project
	roots   map[*render.File]*root
	unbuilt map[*render.File]unbuiltFile
	// blamed has the positions of the faults that stop builds.
	blamed map[diag.Position]bool
	lines  *source.Lines
	// excerpts returns lines once the secrets in them are hidden.
	excerpts func() *source.Lines
}

// Claim builds the roots, and takes all the files that go into them.
func (in *Input) Claim(files *render.Files, schemas *load.Catalog) error {
	p := newProject(files)
	kustomizations := p.inRun()
	if in.WholeProject {
		kustomizations = append(kustomizations, p.around(len(kustomizations) > 0)...)
	}
	roots := slices.DeleteFunc(p.rootsOf(kustomizations), func(r *root) bool { return !r.bearsOnRun() })
	if len(roots) == 0 {
		return nil
	}
	in.project, in.roots, in.unbuilt, in.blamed = p, map[*render.File]*root{}, map[*render.File]unbuiltFile{}, map[diag.Position]bool{}
	for _, r := range roots {
		own := in.inRun(r.file)
		if r.findObstacles(p); own == nil || !own.IsUnclaimed() {
			r.faults, r.notBuilt = nil, "it is excluded"
		} else {
			own.Owner, own.IsBuilt, in.roots[own] = in, true, r
		}
	}
	var builds errgroup.Group
	builds.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range in.roots {
		builds.Go(func() error {
			r.build(p)
			return nil
		})
	}
	_ = builds.Wait() // a root keeps its own faults
	in.claimSources(roots)
	in.lines, in.excerpts = p.lines(roots)
	files.SetLater = p.setLater(roots[0].folder)
	in.addCRDs(roots, schemas)
	return nil
}

// inRun makes a file part of the run, unless it is excluded.
func (in *Input) inRun(f *file) *render.File {
	byPath := in.project.ofRun()
	if byPath[f.path] == nil {
		byPath[f.path] = in.project.run.Add(f.name, f.path)
	}
	return byPath[f.path]
}

// claimSources takes each file once: for a root that is built if there is one, or else to be checked by itself.
func (in *Input) claimSources(roots []*root) {
	p, covered := in.project, map[*file]bool{}
	var notBuilt []string
	for _, r := range roots {
		for _, found := range r.faults {
			in.blamed[found.Position] = true
		}
		for _, u := range r.uses {
			covered[u.body] = covered[u.body] || r.isBuilt()
		}
		if own := p.ofRun()[r.file.path]; len(r.faults) == 0 && r.notBuilt != "" && !r.isComponent() && own != nil && own.Owner == in {
			notBuilt = append(notBuilt, r.name)
		}
	}
	for _, wanted := range [...]role{resourceRole, patchRole} {
		for _, r := range roots {
			for _, u := range r.uses {
				if u.role == wanted && u.body != nil && u.body.path != "" && !covered[u.body] && (u.body.isInRun || r.file.isInRun) {
					in.claimUnbuilt(r, u)
				}
			}
		}
	}
	for _, r := range roots {
		reason := "goes into the kustomization in " + r.name
		for _, k := range r.all {
			p.setAside(k.file, reason)
		}
		for _, u := range r.uses {
			for _, f := range u.files() {
				p.setAside(f, reason)
			}
		}
	}
	for _, r := range roots {
		for _, k := range r.all {
			in.claimCommentedPatches(k)
		}
	}
	if len(notBuilt) > 0 {
		p.run.Note(fmt.Sprintf("not built, so their files are checked one by one; --verbose says why: %s", render.SomeOf(notBuilt)))
	}
}

func (in *Input) claimUnbuilt(r *root, u use) {
	own := in.inRun(u.body)
	if own == nil || !own.IsUnclaimed() {
		return
	}
	f := unbuiltFile{file: u.body, isPatch: u.role == patchRole}
	for _, k := range r.above(u.by) {
		f.namespace = cmp.Or(f.namespace, k.value.Get("namespace"))
	}
	for _, k := range r.all {
		for _, variable := range k.value.Get("vars").Items() {
			f.variables = append(f.variables, "$("+variable.Get("name").Text()+")")
		}
	}
	own.Owner, in.unbuilt[own] = in, f
}

// addCRDs takes CRDs as they are built, and from their files where they are not.
func (in *Input) addCRDs(roots []*root, schemas *load.Catalog) {
	seen := map[source.Digest]bool{}
	for _, r := range roots {
		trace := sync.OnceValue(func() *tracer { return newTracer(r) })
		for _, resource := range r.built {
			if digest := source.DigestOf(resource.text); resource.isCRD && !seen[digest] {
				seen[digest] = true
				schemas.AddValue(trace().trace(resource).value)
			}
		}
	}
	var sources []load.File
	for _, own := range in.project.run.Sorted() {
		if f, isUnbuilt := in.unbuilt[own]; isUnbuilt && !f.isPatch {
			sources = append(sources, load.File{Name: own.Name, Read: own.Read, Fallback: true})
		}
	}
	_, _ = schemas.Add(sources) // an unreadable file fails when its turn comes
}

// Split submits what a root has built, or a file that no built root covers.
func (in *Input) Split(own *render.File, submit func(render.Batch)) error {
	r := in.roots[own]
	if r == nil {
		return in.splitUnbuilt(own, in.unbuilt[own], submit)
	}
	submit(func() []render.Resource {
		resources := in.ofRoot(r)
		for i := range resources {
			resources[i].Root = r.name
		}
		return resources
	})
	return nil
}

func (in *Input) ofRoot(r *root) []render.Resource {
	var resources []render.Resource
	for _, found := range r.faults {
		resource := in.resource(positionOf(found), nil)
		resource.Found = diag.List{found}
		resources = append(resources, resource)
	}
	if len(r.faults) == 0 && r.notBuilt != "" {
		resource := in.resource(render.Start(r.file.name), nil)
		resource.Decide = func(render.Judge) render.Verdict {
			verdict := render.Verdict{Skip: render.NotBuilt, Reason: "not built, since " + r.notBuilt}
			if r.isComponent() { // which is no root, as Flux or Argo CD may add it to any
				verdict.Skip = render.NotForCluster
			}
			return verdict
		}
		resources = append(resources, resource)
	}
	t := newTracer(r)
	for _, output := range r.built {
		if found := t.trace(output); found.isInRun && (found.origin == nil || !in.project.run.Excludes(found.origin.path)) {
			resource := in.resource(found.start, found.value)
			resource.Found = found.warnings
			resources = append(resources, resource)
		}
	}
	return resources
}

func (in *Input) resource(pos tree.Pos, value *tree.Value) render.Resource {
	return render.Resource{Pos: pos, Value: value, Lines: in.lines, Excerpts: func() *source.Lines {
		if source.Conceal(value).IsSensitive() {
			return nil
		}
		return in.excerpts()
	}}
}
