package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/crosscheck/reference"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/deploy/argo"
	"github.com/morphcheck/morphcheck/internal/deploy/flux"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// catalog is the index of references of one side, and knows how to fill it.
type catalog struct {
	*reference.Index
	run  *Run
	side *side
	// places maps a *cluster.Member to its *reference.Place.
	places sync.Map
	// hasAll is set once the whole repository is in the index.
	hasAll bool
}

func (r *Run) newCatalog(of *side) *catalog {
	// A pipe is no part of the repository that the check happens to run in.
	isPiped := len(of.files.Given()) == 0 && !of.options.AllowAbsent
	return &catalog{Index: new(reference.Index), run: r, side: of, hasAll: of.isWhole || isPiped}
}

// entry is what a resource adds to the index. Its object comes first, if it is certain.
type entry struct {
	object   *reference.Object
	variants []*reference.Object
	unseen   *reference.Unseen
}

func (c *catalog) add(e entry) {
	c.Add(e.object)
	for _, variant := range e.variants {
		c.Add(variant)
	}
	if e.unseen != nil {
		c.AddUnseen(e.unseen)
	}
}

// placeOf says whom the objects of a member meet. In a named cluster that is all.
func (c *catalog) placeOf(member *cluster.Member) *reference.Place {
	if place, isKnown := c.places.Load(member); isKnown {
		return place.(*reference.Place)
	}
	place := &reference.Place{Cluster: member.Cluster, IsClusterScoped: func(apiVersion, kind string) bool { return c.run.isClusterScoped(member, apiVersion, kind) }}
	switch {
	case member.Cluster != "":
	case member.Deployer != nil:
		top := member.Deployer.Top()
		if place.Folder, place.File = top.Part.Folder, top.Part.File.Path; top.Resource.Root != "" {
			place.Root = place.Folder
		}
	case member.Fate != nil:
		place.Root, place.Folder = member.Folder, member.Folder
	case member.IsBuilt:
		place.Root, place.Folder, place.File = member.Folder, member.Folder, member.File.Path
	default:
		place.Folder, place.File = member.Folder, member.File.Path
	}
	stored, _ := c.places.LoadOrStore(member, place)
	return stored.(*reference.Place)
}

// isClusterScoped goes by custom for a kind that has no schema.
func (r *Run) isClusterScoped(member *cluster.Member, apiVersion, kind string) bool {
	if to := r.clusters[member.Cluster]; to != nil {
		schema := to.Schemas(member, deploy.ObjectAt(tree.Pos{}, "apiVersion", apiVersion, "kind", kind))[0]
		if schema.Err == nil && schema.Handle.Kind().Scope != kinds.UnknownScope {
			return schema.Handle.Kind().Scope == kinds.ClusterScoped
		}
	}
	return strings.HasPrefix(kind, "Cluster") && kind != "Cluster"
}

// valueOf returns a resource as the server would get it, or nil. A namespace that
// rests on a variable's default is taken as it is, since a module's objects move together.
func (c *catalog) valueOf(member *cluster.Member, resource *render.Resource) *tree.Value {
	if resource.Value == nil {
		return nil
	}
	value := resource.Value
	if len(resource.Variants) == 1 && value.Dig("metadata", "namespace").IsUnknown() {
		if atHand := resource.Variants[0].Dig("metadata", "namespace"); atHand != nil {
			value = value.With("metadata", value.Get("metadata").With("namespace", atHand))
		}
	}
	return resource.Complete(c.side.prepare(member, value), kinds.Namespaced)
}

// read is safe for concurrent use.
func (c *catalog) read(member *cluster.Member, resource *render.Resource) (e entry) {
	if resource.IsPatch {
		return e
	}
	place, value := c.placeOf(member), c.valueOf(member, resource)
	unseen := func(reach string) *reference.Unseen {
		part := &reference.Unseen{Place: place, Reach: reach}
		if member.Deployer != nil {
			part.Within = member.Deployer.ID.Namespace
		}
		return part
	}
	if value == nil {
		isKnown := len(resource.Variants) > 0
		for _, variant := range resource.Variants {
			possible := reference.Read(c.side.prepare(member, variant), place, reference.Traits{IsUncertain: true})
			e.variants, isKnown = append(e.variants, possible), isKnown && possible != nil
		}
		if resource.IsUnseen() && !isKnown {
			if e.unseen = unseen(resource.Reach); !member.IsBuilt && resource.Address == "" {
				e.unseen.Mentions = member.Mentions
			}
		}
		return e
	}
	role := roleOf(value)
	e.object = reference.Read(value, place, reference.Traits{
		IsUncertain: resource.CompletedBy != "", IsSeed: resource.Recreate == render.CreateOnly, MakesNothing: role != deploy.None})
	own := value.Dig("metadata", "namespace").Text()
	if role == deploy.Entry && own != "" && (member.Deployer == nil || member.Deployer.Top().ID.Namespace == own) {
		// Whoever installed the deployer's controller has made its Namespace.
		home := deploy.Namespace(value.Dig("metadata", "namespace")).Value
		e.variants = append(e.variants, reference.Read(home, place, reference.Traits{IsUncertain: true}))
	}
	switch kind := value.Get("kind"); {
	case kind.IsUnknown() || value.Get("apiVersion").IsUnknown() || value.IsUnknown():
		e.unseen = unseen(own)
	case kind.Text() == "FluxInstance": // which installs Flux itself
		e.unseen = unseen(own)
	case role >= deploy.Release && (len(c.side.repository.Tools) == 0 || member.File.Path == "" || resource.Address != ""): // so it is not followed
		if e.unseen = unseen(""); kind.Text() == "HelmRelease" && !value.Dig("spec", "targetNamespace").IsUnknown() {
			e.unseen.Reach = cmp.Or(value.Dig("spec", "targetNamespace").Text(), own)
		}
	}
	return e
}

func roleOf(manifest *tree.Value) deploy.Role {
	group, _ := kinds.SplitAPIVersion(manifest.Get("apiVersion").Text())
	kind := manifest.Get("kind").Text()
	return max(flux.Tool{}.Role(group, kind), argo.Tool{}.Role(group, kind))
}

// addMembers reads those of some members that the index lacks, and that pass a test if one is given.
func (c *catalog) addMembers(members []*cluster.Member, isWanted func(*render.Resource, *tree.Value) bool) {
	members = slices.DeleteFunc(slices.Clone(members), func(member *cluster.Member) bool {
		_, isRead := c.places.Load(member)
		return isRead
	})
	schedule(c.side.ctx, members, func(member *cluster.Member, read render.Batch) (entries []entry) {
		resources := read()
		for i := range resources {
			if isWanted == nil || isWanted(&resources[i], resources[i].Value) {
				entries = append(entries, c.read(member, &resources[i]))
			}
		}
		return entries
	}, func(entries []entry) {
		for _, e := range entries {
			c.add(e)
		}
	}, func(*cluster.Member, error) {}) // what cannot be read there is not this check's to report
}

// addAll completes the index, and reports whether it lacked anything.
func (c *catalog) addAll() bool {
	if c.hasAll {
		return false
	}
	c.hasAll = true
	c.addMembers(c.side.search(), nil)
	return true
}

// mostWords is the number of searches that cost about as much as reading everything once.
const mostWords = 24

// follow adds the members outside the checked paths that may have what some objects miss. It returns the leads to those.
func (c *catalog) follow(referrers []referrer) (leads []reference.Lead) {
	if c.hasAll && (c.run.base == nil || c.side.isWhole) {
		return nil
	}
	for _, from := range referrers {
		leads = append(leads, c.Leads(from.Object)...)
	}
	slices.SortFunc(leads, func(a, b reference.Lead) int { return cmp.Compare(a.Name, b.Name) })
	leads = slices.Compact(leads)
	if !c.hasAll {
		c.addMembers(c.side.leadingTo(leads), nil)
	}
	return leads
}

// leadingTo returns the members, anywhere in the repository, that may make an object of one of some names, or of a near one.
func (s *side) leadingTo(leads []reference.Lead) []*cluster.Member {
	if len(leads) == 0 {
		return nil
	}
	if s.revises != nil {
		return s.revises.leadingTo(leads)
	}
	// A name that kustomize puts together stands in no file.
	renaming, words := []string{"namePrefix", "nameSuffix"}, map[string]bool{}
	for _, lead := range leads {
		for _, word := range lead.Words() {
			words[word] = true
		}
	}
	if len(words) > mostWords {
		return s.search()
	}
	all := slices.Concat(slices.Sorted(maps.Keys(words)), renaming)
	isLead := func(unit *render.Unit) bool { return slices.ContainsFunc(all, unit.Mentions) }
	members := s.outside(all...)
	isKept := make([]bool, len(members))
	render.InParallel(s.ctx, len(members), func(i int) { isKept[i] = isLead(members[i].Unit) })
	var kept []*cluster.Member
	for i, member := range members {
		if isKept[i] {
			kept = append(kept, member)
		}
	}
	return append(kept, s.deployedWhere(func(part *deploy.Part) bool {
		if part.Deployer == nil {
			return part.IsChart || isLead(part.Unit)
		}
		// A chart names its objects after the release, or after values that stand with the deployer.
		isNamesake := part.IsChart && slices.ContainsFunc(leads, func(lead reference.Lead) bool { return strings.Contains(lead.Name, part.Deployer.ID.Name) })
		spec := string(part.Deployer.Spec().AppendIdentity(nil))
		return isNamesake || slices.ContainsFunc(all, func(word string) bool { return strings.Contains(spec, word) }) || isLead(part.Unit)
	})...)
}

// indexBase returns the targets that the base had, and that a change may have taken away. It tells
// today's index of those that stay in the cluster all the same. It returns nil if there is no base.
func (r *Run) indexBase(today *catalog, referrers []referrer, leads []reference.Lead) *reference.Index {
	if r.base == nil {
		return nil
	}
	before := r.newCatalog(cmp.Or(r.base.older, r.side))
	if older := r.base.older; older != nil {
		members := older.members
		if !older.isWhole {
			members = slices.Concat(members, older.leadingTo(leads))
		}
		before.addMembers(members, func(resource *render.Resource, value *tree.Value) bool {
			return resource.By == render.AnyDeployer || !deploy.IsKept(value)
		})
	}
	r.indexGiven(today, before, referrers)
	return before.Index
}

// indexGiven sorts the objects of --base. Those of an export are in the cluster, and stay there. So do those of
// any base that lacks the checked objects. Otherwise the base is what the checked files were before.
func (r *Run) indexGiven(today, before *catalog, referrers []referrer) {
	given := slices.DeleteFunc(slices.Clone(r.base.Objects), func(held *cluster.Held) bool { return !r.base.IsGiven(held.Member) })
	clusters, names := map[string]bool{}, map[object.ID]bool{}
	for _, from := range referrers {
		clusters[from.member.Cluster], names[from.Name()] = true, true
	}
	isEarlier := slices.ContainsFunc(given, func(held *cluster.Held) bool {
		return names[object.ID{Kind: held.Value.Get("kind").Text(), Name: held.Value.Dig("metadata", "name").Text()}]
	})
	today.Held = new(reference.Index)
	for name := range clusters {
		place := &reference.Place{Cluster: name, IsClusterScoped: func(string, string) bool { return false }}
		for _, held := range given {
			metadata, from := held.Value.Get("metadata"), held.Member.Cluster
			switch isLive := metadata.Get("uid") != nil || metadata.Get("resourceVersion") != nil || metadata.Get("managedFields") != nil; {
			case from != "" && from != name && r.hasCluster(from):
			case isLive || !isEarlier:
				today.Held.Add(reference.Read(held.Value, place, reference.Traits{}))
			default:
				before.Add(reference.Read(held.Value, place, reference.Traits{}))
			}
		}
	}
}
