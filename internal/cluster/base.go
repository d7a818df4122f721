package cluster

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// The reasons for which Find pairs an object with none, though the cluster may hold it.
const (
	ambiguous   = "the base has different objects of the same name, and the path does not choose one"
	unknownName = "its name or namespace is not known offline"
)

// Held is an object of the base.
type Held struct {
	// Value has the namespace that its deployer gives it, whatever its scope is.
	Value  *tree.Value
	Member *Member
	// These are as its [render.Resource] has them. Lines is set only if it has a deployer.
	Root, Address string
	Pos, Anchor   tree.Pos
	Sources       []string
	Lines         *source.Lines
	render.Delivery
}

// BaseOptions connect a base to the run.
type BaseOptions struct {
	// Given are the members of --base, which belong to every cluster, and Older those of the checked paths in an older revision.
	Given, Older []*Member
	// Each passes the resources of some members to visit, in order.
	Each func(members []*Member, visit func(*Member, *render.Resource))
	// Prepare is that of [Options].
	Prepare func(*Member, *tree.Value) *tree.Value
	// Search finds members in all of the older revision, and Elsewhere returns those
	// that the checked paths lack, from which an object may have moved. Both may be nil.
	Search    Search
	Elsewhere func() []*Member
	// StillHas reports whether the unit that had an object has it today, and HasCluster whether there still is a cluster.
	StillHas   func(*Held) bool
	HasCluster func(name string) bool
}

// Base is what the clusters hold before the change. It is safe for concurrent use.
type Base struct {
	// Objects are those of the given and the older members, in order.
	Objects []*Held

	options   BaseOptions
	isGiven   map[*Member]bool
	index     index
	elsewhere func() index
	// clusters maps a *Cluster to the one that has the CRDs of the base in place of its own.
	clusters sync.Map
}

// index has each object under its namespace and under none, since that counts only for some kinds, and under its kind alone.
type index map[object.ID][]*Held

// NewBase reads the members. It passes each of their resources that is no object to unseen.
func NewBase(options BaseOptions, unseen func(*render.Resource)) *Base {
	b := &Base{options: options, isGiven: map[*Member]bool{}}
	for _, member := range options.Given {
		b.isGiven[member] = true
	}
	b.index, b.Objects = b.read(slices.Concat(options.Given, options.Older), unseen)
	b.elsewhere = sync.OnceValue(func() (found index) {
		if options.Elsewhere != nil {
			found, _ = b.read(options.Elsewhere(), func(*render.Resource) {})
		}
		return found
	})
	return b
}

func (b *Base) read(members []*Member, unseen func(*render.Resource)) (index, []*Held) {
	found, all := index{}, []*Held(nil)
	b.options.Each(members, func(member *Member, resource *render.Resource) {
		if resource.Value == nil {
			unseen(resource)
		}
		if resource.Value == nil || resource.IsPatch || resource.IsImplied {
			return
		}
		held := &Held{Value: resource.Complete(b.options.Prepare(member, resource.Value), kinds.Namespaced), Member: member, Root: resource.Root,
			Address: resource.Address, Pos: cmp.Or(resource.Block, resource.Pos), Anchor: resource.Anchor, Sources: resource.Sources, Delivery: resource.Delivery}
		if resource.By != render.AnyDeployer { // a plain file's lines would keep its text in memory
			held.Lines = resource.Lines
		}
		all = append(all, held)
		for _, scope := range [...]kinds.Scope{kinds.Namespaced, kinds.ClusterScoped} {
			id, isKnown := object.IDOf(held.Value, scope)
			if scope == kinds.Namespaced && resource.NeedsNamespace && held.Value.Dig("metadata", "namespace").IsNull() {
				isKnown = false // its deployer has refused it
			}
			known := found[id]
			if last := len(known) - 1; isKnown && (last < 0 || known[last].Member != member || !tree.Equal(known[last].Value, held.Value)) {
				found[id] = append(known, held)
			}
			if kind := (object.ID{Group: id.Group, Kind: id.Kind}); found[kind] == nil {
				found[kind] = []*Held{held}
			}
		}
	})
	return found, all
}

// IsGiven reports whether a member is one of --base.
func (b *Base) IsGiven(member *Member) bool { return b.isGiven[member] }

func (b *Base) search(words ...string) []*Member {
	members := slices.DeleteFunc(slices.Clone(b.options.Given), func(member *Member) bool { return !member.Mentions(words[0]) })
	if b.options.Search != nil {
		members = append(members, b.options.Search(words...)...)
	}
	return members
}

// schemas returns a cluster that has the CRDs of the base in place of today's.
func (b *Base) schemas(today *Cluster) *Cluster {
	found, isKnown := b.clusters.Load(today)
	if !isKnown {
		found, _ = b.clusters.LoadOrStore(today, New(Options{Name: today.Name, Release: NewRelease(today.Release.Catalog), Search: b.search, Prepare: b.options.Prepare}))
	}
	return found.(*Cluster)
}

// Find returns the object that a resource of a member and a root updates, or nil. If
// the cluster may hold one all the same, asNew says why none is returned. It accepts a nil Base.
func (b *Base) Find(resource *tree.Value, scope kinds.Scope, from *Member, root string) (held *Held, asNew string) {
	if b == nil {
		return nil, ""
	}
	id, isKnown := object.IDOf(resource, scope)
	if !isKnown {
		if name := resource.Dig("metadata", "name"); name != nil && b.index[object.ID{Group: id.Group, Kind: id.Kind}] != nil {
			return nil, unknownName
		}
		return nil, ""
	}
	candidates := b.candidates(b.index[id], from, root)
	if len(candidates) == 0 {
		candidates = b.candidates(b.elsewhere()[id], from, root)
	}
	if len(candidates) == 0 {
		return nil, ""
	}
	if !areAlike(candidates) {
		if candidates = atSamePath(candidates, from.File); len(candidates) == 0 || !areAlike(candidates) {
			return nil, ambiguous
		}
	}
	return candidates[0], ""
}

// candidates narrows the objects of one name to those that may be in a member's cluster.
func (b *Base) candidates(all []*Held, from *Member, root string) []*Held {
	keep := func(test func(*Held) bool) []*Held {
		return slices.DeleteFunc(slices.Clone(all), func(held *Held) bool { return !test(held) })
	}
	isOwnCluster := func(held *Held) bool { return held.Member.Cluster == from.Cluster }
	own := keep(func(held *Held) bool {
		if from.Deployer != nil {
			return isOwnCluster(held) && held.Member.Deployer.String() == from.Deployer.String() && (from.Cluster != "" || held.Member.File.Path == from.File.Path)
		}
		return isOwnCluster(held) && held.Member.File.Path == from.File.Path && from.File.Path != "" && (held.Root == root || root == "")
	})
	if len(own) > 0 {
		return own
	}
	if inCluster := keep(isOwnCluster); from.Cluster != "" && len(inCluster) > 0 {
		return inCluster
	}
	return keep(func(held *Held) bool {
		switch other := held.Member.Cluster; {
		case b.isGiven[held.Member]:
			return other == "" || from.Cluster == "" || !b.options.HasCluster(other)
		case other != "" && from.Cluster != "" && b.options.HasCluster(other):
			return false
		}
		return !b.options.StillHas(held) // or it has not moved here, and this one is for another cluster
	})
}

func areAlike(objects []*Held) bool {
	return !slices.ContainsFunc(objects[1:], func(other *Held) bool { return !tree.Equal(other.Value, objects[0].Value) })
}

// atSamePath returns the objects whose path below the base is how the file's own
// path ends. Of those it keeps the ones that share the most folders with it.
func atSamePath(objects []*Held, file *render.File) []*Held {
	var best []*Held
	most := 1
	for _, held := range objects {
		other := held.Member.File
		shared := sharedEnd(other.Path, file.Path)
		if other.Relative == file.Relative && file.Relative != "" {
			shared += len(file.Path) // more than any other can share
		} else if shared <= strings.Count(other.Relative, "/") {
			continue
		}
		if shared > most {
			best, most = nil, shared
		}
		if shared == most {
			best = append(best, held)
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
