package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// base is what the clusters hold. A nil *base holds nothing.
type base struct {
	*cluster.Base
	// older is nil without --base-ref.
	older *side
	// given are the members of --base.
	given []*cluster.Member
	// installed has the deployers that it has followed.
	installed map[installation]bool
	// broken has the places that cannot be read or built, and skipped those that were not rendered, by the reason.
	broken  []string
	skipped []render.Resource
}

type installation struct {
	cluster  string
	deployer object.ID
}

func always(string, object.ID) bool { return true }

// readBase reads --base, and the checked paths as an older revision has them.
func (r *Run) readBase(ctx context.Context, paths []string) (_ *base, err error) {
	options := r.options
	if len(options.Base) == 0 && options.BaseRef == "" {
		return nil, nil
	}
	if slices.Contains(paths, "-") && slices.Contains(options.Base, "-") {
		return nil, errors.New("standard input cannot be both the base and what is checked")
	}
	b := &base{installed: map[installation]bool{}}
	var unreadable error
	made := cluster.BaseOptions{StillHas: r.stillHas(), HasCluster: r.hasCluster, Each: func(members []*cluster.Member, visit func(*cluster.Member, *render.Resource)) {
		if err := eachResource(ctx, members, visit); b.Base == nil {
			unreadable = err
		}
	}}
	options.Arrays, options.AllowAbsent, options.WholeProject = true, false, false
	sides := map[*cluster.Member]*side{}
	if len(options.Base) > 0 {
		given := options
		given.Clusters = nil
		s, err := r.read(ctx, reading{paths: options.Base, options: given, isAlone: true, isInstalled: always})
		if err != nil {
			return nil, fmt.Errorf("--base: %w", err)
		}
		// A file that is named is an export, which has the objects of its deployers already.
		made.Given = slices.DeleteFunc(s.members, func(member *cluster.Member) bool {
			return member.Deployer != nil && !slices.ContainsFunc(options.Base, options.FS.IsDir)
		})
		b.given = made.Given
		for _, member := range made.Given {
			sides[member] = s
		}
	}
	if options.BaseRef != "" {
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			_, err := options.FS.Stat(path)
			return path == "-" || err == nil && !options.FS.IsDir(path) && !options.FS.IsFile(path) // a pipe
		})
		if r.revision, err = workspace.OpenRevision(options.BaseRef, paths); err != nil {
			return nil, err
		}
		options.FS, options.AllowAbsent, options.WholeProject = r.withCache(r.revision.FS), true, r.options.WholeProject
		if b.older, err = r.read(ctx, reading{paths: paths, options: options, isInstalled: always}); err != nil {
			return nil, fmt.Errorf("--base-ref: %w", err)
		}
		made.Older, made.Search, made.Elsewhere = b.older.members, b.older.search, func() []*cluster.Member { return b.older.elsewhere(r.side) }
	}
	made.Prepare = func(member *cluster.Member, value *tree.Value) *tree.Value {
		if given := sides[member]; given != nil {
			return given.prepare(member, value)
		}
		return b.older.prepare(member, value)
	}
	for _, member := range slices.Concat(made.Given, made.Older) {
		if member.Deployer != nil {
			b.installed[installation{member.Cluster, member.Deployer.ID}] = true
		}
	}
	b.Base = cluster.NewBase(made, func(resource *render.Resource) {
		if resource.Found.HasErrors() {
			b.broken = append(b.broken, resource.Found[0].Position.String())
		} else if resource.Skip != render.NotSkipped && resource.Skip != render.NotForCluster {
			b.skipped = append(b.skipped, *resource)
		}
	})
	if unreadable != nil {
		return nil, fmt.Errorf("the base: %w", unreadable)
	}
	return b, nil
}

// elsewhere returns the members that no checked file goes into. Charts are costly to render, so it
// returns only those of a deployer whose file is gone, or whose name is in the checked paths of today.
func (s *side) elsewhere(today *side) []*cluster.Member {
	if s.isWhole {
		return nil
	}
	isChecked := map[string]bool{}
	for _, member := range today.members {
		if member.Deployer != nil {
			isChecked[member.Deployer.ID.Name] = true
		}
	}
	return slices.Concat(s.outside(), s.deployedWhere(func(part *deploy.Part) bool {
		if !part.IsChart || part.Deployer == nil {
			return !part.IsChart
		}
		isGone := func(path string) bool { return !today.workspace.FS.IsFile(path) }
		return isChecked[part.Deployer.ID.Name] || slices.ContainsFunc(part.Deployer.Resource.Sources, isGone)
	}))
}

func (b *base) isInstalled(name string, deployer object.ID) bool {
	if b == nil {
		return false
	}
	return b.installed[installation{name, deployer}] || b.installed[installation{"", deployer}] || b.older.deploysElsewhere(name, deployer)
}

// deploysElsewhere reports whether a cluster has a deployer's chart from outside the checked paths. It accepts nil.
func (s *side) deploysElsewhere(name string, deployer object.ID) bool {
	if s == nil || s.isWhole || !s.repository.Has(func(o *deploy.Object) bool { return o.ID.Kind == deployer.Kind && o.ID.Name == deployer.Name }) {
		return false
	}
	find, _ := s.searches.LoadOrStore(deployer, sync.OnceValue(func() []*cluster.Member {
		return s.deployedWhere(func(part *deploy.Part) bool {
			return part.IsChart && part.Deployer != nil && part.Deployer.ID == deployer
		})
	}))
	return slices.ContainsFunc(find.(func() []*cluster.Member)(), func(member *cluster.Member) bool { return member.Cluster == name })
}

func (b *base) objects() *cluster.Base {
	if b == nil {
		return nil
	}
	return b.Base
}

// notes say what the base may hold unseen. What is skipped today for the same reason has been counted already.
func (b *base) notes(isSkipped map[string]bool) (notes []string) {
	if b == nil {
		return nil
	}
	if len(b.broken) > 0 {
		notes = append(notes, "a part of the base cannot be read or built, so what it holds is judged as new: "+render.SomeOf(b.broken))
	}
	var reasons []string
	for _, resource := range b.skipped {
		if !isSkipped[resource.Reason] && !slices.Contains(reasons, resource.Reason) {
			reasons = append(reasons, resource.Reason)
		}
	}
	if len(reasons) > 0 {
		notes = append(notes, "a part of the base is not rendered, so what it holds is judged as new (pull takes --base-ref too): "+render.SomeOf(reasons))
	}
	return notes
}

func (r *Run) hasCluster(name string) bool {
	return slices.ContainsFunc(r.side.plan.Clusters, func(known *deploy.Cluster) bool { return known.Name == name })
}

// stillHas returns a function that reports whether an object of the base still stands where it stood.
func (r *Run) stillHas() func(*cluster.Held) bool {
	type place struct {
		id                      object.ID
		cluster, path, deployer string
	}
	placeOf := func(member *cluster.Member, value *tree.Value) place {
		id, _ := object.IDOf(value, kinds.Namespaced)
		return place{id, member.Cluster, member.File.Path, member.Deployer.String()}
	}
	list := func(members func() []*cluster.Member) func() map[place]bool {
		return sync.OnceValue(func() map[place]bool {
			places := map[place]bool{}
			_ = eachResource(r.side.ctx, members(), func(member *cluster.Member, resource *render.Resource) { // an unreadable file fails when it is judged
				places[placeOf(member, resource.Complete(r.side.prepare(member, resource.Value), kinds.Namespaced))] = true
			})
			return places
		})
	}
	inScope, outside := list(func() []*cluster.Member { return r.side.members }), list(func() []*cluster.Member { return r.side.elsewhere(r.side) })
	return func(held *cluster.Held) bool {
		was := placeOf(held.Member, held.Value)
		return inScope()[was] || outside()[was]
	}
}
