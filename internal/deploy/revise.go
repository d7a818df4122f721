package deploy

import (
	"context"
	"slices"

	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Revised returns the repository as a workspace has it in which one file has a new text.
// It returns nil if the file has a deployer or a source, or may have gained one.
func (r *Repository) Revised(ctx context.Context, held *workspace.Workspace, path string) *Repository {
	text, err := held.Text(path)
	file := &render.File{Name: held.Name(path), Path: path}
	if err != nil || len(r.objectsIn(file, text)) > 0 || r.Has(func(o *Object) bool { return o.Part.File.Path == path }) {
		return nil
	}
	return &Repository{Options: r.Options, ctx: ctx, workspace: held, manifests: r.manifests, written: r.written,
		isLocal: r.isLocal, customAPIs: r.customAPIs, sites: r.sites}
}

// Refollow follows, in a revised repository, only the deployers that read a file. It returns the unit that
// takes the place of each old one, or nil if the change may bear on any other part of the plan.
func (plan *Plan) Refollow(revised *Repository, path string) map[*render.Unit]*render.Unit {
	reads := func(part *Part) bool { return slices.Contains(part.Reads, path) }
	renewed := map[*render.Unit]*render.Unit{}
	for _, p := range plan.passes {
		again := *p
		again.repository = revised
		for _, step := range p.steps {
			if step.isInScope { // the file goes into the deployer itself, or into its values
				return nil
			}
			if !slices.ContainsFunc(step.parts, reads) {
				continue
			}
			parts := again.follow(step.Object).parts
			if !slices.EqualFunc(step.parts, parts, p.isSameToOthers) {
				return nil
			}
			for i, part := range parts {
				renewed[step.parts[i].Unit] = part.Unit
			}
		}
	}
	return renewed
}

// isSameToOthers reports whether two parts read the same files, and have the same CRDs, deployers and objects that deployers look up.
func (p *pass) isSameToOthers(old, renewed *Part) bool {
	oldCRDs, _ := old.CRDs()
	renewedCRDs, _ := renewed.CRDs()
	return slices.Equal(old.Reads, renewed.Reads) && slices.EqualFunc(oldCRDs, renewedCRDs, tree.Equal) &&
		slices.EqualFunc(p.sharedBy(old), p.sharedBy(renewed), func(a, b *Object) bool { return !b.IsInScope && tree.Equal(a.Value, b.Value) })
}

func (p *pass) sharedBy(part *Part) []*Object {
	return slices.DeleteFunc(p.objectsOf(part), func(o *Object) bool {
		_, role := p.repository.roleOf(o.ID)
		return role == None && !slices.ContainsFunc(p.steps, func(step *Step) bool { return step.hasAskedFor(o) })
	})
}

func (s *Step) hasAskedFor(o *Object) bool {
	for id := range s.answers {
		if id.Kind == o.ID.Kind && id.Name == o.ID.Name {
			return true
		}
	}
	return false
}
