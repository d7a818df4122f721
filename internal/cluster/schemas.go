package cluster

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Schema is the answer of one registry on a kind.
type Schema struct {
	// Handle is nil if there is an error, which is one of [kinds.Registry.For].
	Handle   *kinds.Handle
	Registry *kinds.Registry
	Err      error
	// IsOutdated is set if the repository has a newer CRD, which its deployer does not apply.
	IsOutdated bool
}

// definition is a CRD of the repository.
type definition struct {
	*kinds.Entry
	member *Member
	// spec is nil if the CRD is indexed from its file.
	spec *tree.Value
	// isCreateOnly is set if its deployer never updates it, and isOutdated if the cluster keeps it in place of such a one.
	isCreateOnly, isOutdated bool
}

// group is the repository's CRDs of one API group, as one cluster sees them.
type group struct {
	byKind map[string][]definition
	// registries maps an entry, or nil for a kind that has none, to a func() *kinds.Registry.
	registries sync.Map
}

// Schemas returns the schema of a resource of a member. There are several if equally near CRDs differ.
//
// What is built in or given with --crd comes first, then the cluster's own CRDs, then any of the
// repository, then those that were pulled or given as JSON schemas, and last those of the base.
func (c *Cluster) Schemas(from *Member, resource *tree.Value) []Schema {
	given := schemaIn(c.Release.Registry, resource)
	name, _ := kinds.SplitAPIVersion(resource.Get("apiVersion").Text())
	if !strings.Contains(name, ".") || given.Err == nil && (given.Handle.Kind().Builtin || given.Handle.File() != "") {
		return []Schema{given}
	}
	g := c.group(name)
	var schemas []Schema
	for _, near := range workspace.NearestOf(g.byKind[resource.Get("kind").Text()], func(d definition) int { return nearness(from, d.member) }) {
		if registry := c.registryWith(g, near.Entry); !slices.ContainsFunc(schemas, func(other Schema) bool { return other.Registry == registry }) {
			schema := schemaIn(registry, resource)
			schema.IsOutdated = near.isOutdated
			schemas = append(schemas, schema)
		}
	}
	if len(schemas) > 0 {
		return schemas
	}
	if len(g.byKind) > 0 {
		given = schemaIn(c.registryWith(g, nil), resource) // which knows the kind that was meant
	}
	if c.Base != nil && errors.Is(given.Err, kinds.ErrNoSchema) {
		if held := c.Base.schemas(c).Schemas(from, resource); held[0].Err == nil {
			return held
		}
	}
	return []Schema{given}
}

// Kinds returns a registry with every CRD of the repository: of each kind, the nearest to a member.
func (c *Cluster) Kinds(from *Member) *kinds.Registry {
	byName := map[string][]definition{}
	for _, found := range c.Release.definitions(c.Search(render.CRDKind), c.Prepare) {
		byName[found.Group+"/"+found.Kind] = append(byName[found.Group+"/"+found.Kind], found)
	}
	var entries []*kinds.Entry
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		all := byName[name]
		if own := slices.DeleteFunc(slices.Clone(all), func(d definition) bool { return d.member.Cluster != c.Name }); len(own) > 0 {
			all = own
		}
		entries = append(entries, workspace.NearestOf(all, func(d definition) int { return nearness(from, d.member) })[0].Entry)
	}
	return c.Release.Catalog.RegistryWith(entries)
}

func schemaIn(registry *kinds.Registry, resource *tree.Value) Schema {
	handle, err := registry.For(resource)
	return Schema{Handle: handle, Registry: registry, Err: err}
}

func (c *Cluster) group(name string) *group {
	find, isKnown := c.groups.Load(name)
	if !isKnown {
		find, _ = c.groups.LoadOrStore(name, sync.OnceValue(func() *group {
			g := &group{byKind: map[string][]definition{}}
			for _, found := range c.Release.definitions(c.Search(render.CRDKind, name), c.Prepare) {
				if found.Group == name {
					g.byKind[found.Kind] = append(g.byKind[found.Kind], found)
				}
			}
			for kind, all := range g.byKind {
				if own := slices.DeleteFunc(slices.Clone(all), func(d definition) bool { return d.member.Cluster != c.Name }); len(own) > 0 {
					g.byKind[kind] = c.afterUpgrade(own)
				}
			}
			return g
		}))
	}
	return find.(func() *group)()
}

// afterUpgrade returns the definitions of one kind that the cluster has once the change is applied. Helm
// creates the CRDs in a chart's crds/, but by default never updates them, so there those of the base stay.
func (c *Cluster) afterUpgrade(today []definition) []definition {
	if c.Base == nil || !slices.ContainsFunc(today, func(d definition) bool { return d.isCreateOnly }) {
		return today
	}
	var kept []definition
	for _, held := range c.Base.schemas(c).group(today[0].Group).byKind[today[0].Kind] {
		if held.member.Cluster == c.Name || c.Base.isGiven[held.member] {
			held.isOutdated = !slices.ContainsFunc(today, func(d definition) bool { return tree.Equal(d.spec, held.spec) })
			kept = append(kept, held)
		}
	}
	if !slices.ContainsFunc(kept, func(d definition) bool { return d.isOutdated }) {
		return today
	}
	if updated := slices.DeleteFunc(slices.Clone(today), func(d definition) bool { return d.isCreateOnly }); len(updated) > 0 {
		return updated
	}
	return kept
}

// createOnly returns the objects of a member that its deployer never updates.
func createOnly(member *Member) map[*tree.Value]bool {
	found := map[*tree.Value]bool{}
	if member.Deployer != nil {
		for _, resource := range member.Resources() {
			if resource.Recreate == render.CreateOnly {
				found[resource.Value] = true
			}
		}
	}
	return found
}

// registryWith returns a registry that has one definition of each kind of a group, and among them a chosen one.
func (c *Cluster) registryWith(g *group, chosen *kinds.Entry) *kinds.Registry {
	if chosen != nil && chosen == g.byKind[chosen.Kind][0].Entry {
		chosen = nil
	}
	create, isKnown := g.registries.Load(chosen)
	if !isKnown {
		create, _ = g.registries.LoadOrStore(chosen, sync.OnceValue(func() *kinds.Registry {
			var entries []*kinds.Entry
			for _, kind := range slices.Sorted(maps.Keys(g.byKind)) {
				if entries = append(entries, g.byKind[kind][0].Entry); chosen != nil && chosen.Kind == kind {
					entries[len(entries)-1] = chosen
				}
			}
			return c.Release.Catalog.RegistryWith(entries)
		}))
	}
	return create.(func() *kinds.Registry)()
}

// definitions returns the CRDs of some members.
func (r *Release) definitions(members []*Member, prepare func(*Member, *tree.Value) *tree.Value) (all []definition) {
	values, files := make([][]*tree.Value, len(members)), make([][]load.File, len(members))
	for i, member := range members {
		values[i], files[i] = member.CRDs()
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	unread := slices.DeleteFunc(slices.Concat(files...), func(file load.File) bool { _, isRead := r.byFile[file.Name]; return isRead })
	for i, entries := range r.Catalog.EntriesIn(unread) {
		r.byFile[unread[i].Name] = entries
	}
	for i, member := range members {
		for _, file := range files[i] {
			for _, entry := range r.byFile[file.Name] {
				all = append(all, definition{Entry: entry, member: member})
			}
		}
		isCreateOnly := createOnly(member)
		for _, crd := range values[i] {
			// Deployers label each object, but leave its spec as it is.
			spec := crd.Get("spec")
			if _, isRead := r.byValue[spec]; !isRead {
				r.byValue[spec] = r.Catalog.EntryOf(crd.With("spec", withKnownSchema(prepare(member, crd).Get("spec"), spec)))
			}
			if r.byValue[spec] != nil {
				all = append(all, definition{Entry: r.byValue[spec], member: member, spec: spec, isCreateOnly: isCreateOnly[crd]})
			}
		}
	}
	return all
}

// withKnownSchema keeps a CRD of use if only its descriptions are unknown, as a ${NAME} in an example makes them.
func withKnownSchema(prepared, written *tree.Value) *tree.Value {
	if prepared == nil {
		return tree.NewNull(written.Pos())
	}
	return prepared.Rewrite(func(part *tree.Value) *tree.Value {
		if part.Get("description").IsUnknown() {
			return part.Without("description")
		}
		return part
	})
}
