// Package diffview finds what differs between two sets of resources, and writes
// that as text, JSON or Markdown. [Sides] pairs the resources and compares each pair.
package diffview

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/server/diff"
)

// Side is the resources found below a path, in order.
type Side struct {
	Root      string
	Resources []check.Result
	// Unseen stand for the objects that could not be rendered, and LeftOut has the reasons and errors that were told.
	Unseen  []check.Result
	LeftOut map[string]bool
}

// Difference is a resource that differs. Old is nil if it was added, and New if
// it was removed.
type Difference struct {
	Old, New *check.Result
	Changes  []diff.Change
}

func identify(resource *check.Result) object.ID {
	scope := kinds.UnknownScope
	if kind := resource.Schema.Kind(); kind != nil {
		scope = kind.Scope
	}
	return object.NewID(resource.APIVersion, resource.Kind, resource.Namespace, resource.Name, scope)
}

// Sides returns the differences, sorted by cluster, kind, namespace and name, and the
// number of resources that have none.
func Sides(before, after Side) (differences []Difference, unchanged int) {
	for _, pair := range pairs(before, after) {
		if pair.Old == nil && before.mayHold(pair.New) || pair.New == nil && after.mayHold(pair.Old) {
			continue
		}
		if pair.Old != nil && pair.New != nil {
			if pair.Changes = changes(pair.Old, pair.New); len(pair.Changes) == 0 {
				unchanged++
				continue
			}
		}
		differences = append(differences, pair)
	}
	slices.SortStableFunc(differences, func(a, b Difference) int {
		x, y := identify(cmp.Or(a.New, a.Old)), identify(cmp.Or(b.New, b.Old))
		return cmp.Or(cmp.Compare(cmp.Or(a.New, a.Old).Cluster, cmp.Or(b.New, b.Old).Cluster),
			cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Group, y.Group), cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
	})
	return differences, unchanged
}

// mayHold reports whether a resource's deployer was not rendered on this side, so that nothing says it was added or removed.
func (s Side) mayHold(resource *check.Result) bool {
	return resource.Deployer != "" && slices.ContainsFunc(s.Unseen, func(unseen check.Result) bool {
		return unseen.Kind != "" && unseen.Deployer == resource.Deployer && unseen.Cluster == resource.Cluster
	})
}

// sharedClusters returns the names that both sides have. An object of any other may have moved, as when a folder is renamed.
func sharedClusters(before, after Side) map[string]bool {
	isOld, isShared := map[string]bool{}, map[string]bool{}
	for _, resource := range before.Resources {
		isOld[resource.Cluster] = true
	}
	for _, resource := range after.Resources {
		isShared[resource.Cluster] = isOld[resource.Cluster]
	}
	return isShared
}

// pairs matches resources of one cluster and identity: first within files or roots of one name,
// then in order. A generated name may differ in its hash, where no name is the same.
func pairs(before, after Side) []Difference {
	type slot struct {
		object.ID
		cluster, place string
	}
	all := make([]Difference, len(after.Resources))
	isShared := sharedClusters(before, after)
	taken := make([]bool, len(before.Resources))
	for _, by := range [...]struct{ place, hash bool }{{true, true}, {true, false}, {false, true}, {false, false}} {
		slotOf := func(side Side, i int) slot {
			resource := &side.Resources[i]
			s := slot{ID: identify(resource)}
			if isShared[resource.Cluster] {
				s.cluster = resource.Cluster
			}
			if by.place {
				s.place, _ = filepath.Rel(side.Root, cmp.Or(resource.Root, resource.File))
			}
			if !by.hash {
				s.Name = resource.StableName()
			}
			return s
		}
		waiting := map[slot][]int{}
		for i := range before.Resources {
			if s := slotOf(before, i); !taken[i] {
				waiting[s] = append(waiting[s], i)
			}
		}
		for i := range all {
			all[i].New = &after.Resources[i]
			if s := slotOf(after, i); all[i].Old == nil && len(waiting[s]) > 0 {
				all[i].Old, taken[waiting[s][0]] = &before.Resources[waiting[s][0]], true
				waiting[s] = waiting[s][1:]
			}
		}
	}
	for i := range before.Resources {
		if !taken[i] {
			all = append(all, Difference{Old: &before.Resources[i]})
		}
	}
	return all
}
