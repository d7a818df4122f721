package cluster

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/admission"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// setting is an object that configures admission: a Namespace, a policy, a binding or a parameter.
type setting struct {
	value  *tree.Value
	member *Member
}

// policies is all that configures admission in one cluster.
type policies struct {
	// shared has one definition of each object.
	shared *admission.Controller
	// disputed has all definitions of each object on which members differ.
	disputed map[object.ID][]setting
	// byMember maps a *Member to a func() []server.Admission.
	byMember sync.Map
}

// Admissions returns the admission of a resource of a member. There are several if equally
// near definitions differ, and there is one nil if none applies.
func (c *Cluster) Admissions(from *Member) []server.Admission {
	if c.Admission == nil {
		return []server.Admission{nil}
	}
	p := c.admission()
	if len(p.disputed) == 0 {
		return []server.Admission{p.shared}
	}
	choose, isKnown := p.byMember.Load(from)
	if !isKnown {
		choose, _ = p.byMember.LoadOrStore(from, sync.OnceValue(func() []server.Admission { return p.nearestTo(from) }))
	}
	return choose.(func() []server.Admission)()
}

// nearestTo returns one controller for each definition in the largest tie.
func (p *policies) nearestTo(from *Member) (controllers []server.Admission) {
	var ties [][]*tree.Value
	largest := 1
	for _, all := range p.disputed {
		var tie []*tree.Value
		for _, near := range workspace.NearestOf(all, func(s setting) int { return nearness(from, s.member) }) {
			if !slices.ContainsFunc(tie, func(other *tree.Value) bool { return tree.Equal(other, near.value) }) {
				tie = append(tie, near.value)
			}
		}
		ties, largest = append(ties, tie), max(largest, len(tie))
	}
	for i := range largest {
		chosen := make([]*tree.Value, len(ties))
		for j, tie := range ties {
			chosen[j] = tie[min(i, len(tie)-1)]
		}
		controllers = append(controllers, p.shared.With(chosen))
	}
	return controllers
}

func (c *Cluster) findPolicies() *policies {
	options := *c.Admission
	options.Registry = c.Release.Registry
	controller, _ := admission.New(options) // the run has tried these options
	p, isSearched := &policies{shared: controller, disputed: map[object.ID][]setting{}}, map[schema.GroupKind]bool{}
	var parameters []*kinds.Entry
	var added []*tree.Value
	for hasMore := true; hasMore; {
		hasMore = false
		for _, kind := range p.shared.Wanted() { // a policy that is added may name one more
			if isSearched[kind] {
				continue
			}
			isSearched[kind], hasMore = true, true
			if !c.Release.serves(kind.Group) {
				for _, found := range c.group(kind.Group).byKind[kind.Kind] {
					parameters = append(parameters, found.Entry)
					break
				}
			}
			for _, value := range c.settingsOf(kind, p.disputed) {
				added = append(added, value)
				p.shared.Add(value)
			}
		}
	}
	if len(parameters) > 0 { // which get their scope and defaults from the repository's CRDs
		options.Registry = c.Release.Catalog.RegistryWith(parameters)
		controller, _ = admission.New(options)
		p.shared = controller.With(added)
	}
	return p
}

// settingsOf returns one definition of each object of a kind, and records those on which members differ.
// The base counts only for an object that no member defines.
func (c *Cluster) settingsOf(kind schema.GroupKind, disputed map[object.ID][]setting) (firsts []*tree.Value) {
	collect := func(members []*Member, holds func(*Member) bool, prepare func(*Member, *tree.Value) *tree.Value, taken map[object.ID][]setting) map[object.ID][]setting {
		byID := map[object.ID][]setting{}
		for _, member := range slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return !holds(m) }) {
			for _, resource := range member.Resources() {
				if resource.IsPatch || resource.IsImplied || resource.Value.Get("kind").Text() != kind.Kind {
					continue
				}
				value := prepare(member, resource.Value)
				scope := kinds.Namespaced
				if handle, err := c.Release.Registry.For(value); err == nil {
					scope = handle.Kind().Scope
				}
				value = resource.Complete(value, scope)
				if id, isKnown := object.IDOf(value, scope); isKnown && id.Group == kind.Group && taken[id] == nil {
					if byID[id] = append(byID[id], setting{value, member}); len(byID[id]) == 1 {
						firsts = append(firsts, value)
					} else if disputed[id] != nil || !tree.Equal(value, byID[id][0].value) {
						disputed[id] = byID[id]
					}
				}
			}
		}
		return byID
	}
	word := kind.Kind[1:] // a typed resource of Terraform spells it in lower case
	own := collect(c.Search(word), func(m *Member) bool { return m.Cluster == c.Name }, c.Prepare, nil)
	if c.Base != nil {
		collect(c.Base.search(word), func(m *Member) bool { return m.Cluster == c.Name || c.Base.isGiven[m] }, c.Base.options.Prepare, own)
	}
	return firsts
}
