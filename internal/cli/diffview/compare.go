// Package diffview finds what differs between two sets of resources, and writes
// that as text, JSON or Markdown. [Sides] pairs the resources and compares each pair.
package diffview

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
)

// Side is the resources found below a path, in order.
type Side struct {
	Root      string
	Resources []check.Result
}

// Difference is a resource that differs. Old is nil if it was added, and New if
// it was removed.
type Difference struct {
	Old, New *check.Result
	Changes  []diff.Change
}

// identity is what makes two documents the same object to a cluster.
type identity struct{ group, kind, namespace, name string }

func identify(resource *check.Result) identity {
	group, _ := kinds.SplitAPIVersion(resource.APIVersion)
	id := identity{group, resource.Kind, resource.Namespace, resource.Name}
	if kind := resource.Schema.Kind(); kind != nil && kind.Scope == kinds.ClusterScoped {
		id.namespace = ""
	}
	return id
}

// Sides returns the differences, sorted by kind, namespace and name, and the
// number of resources that have none.
func Sides(before, after Side) (differences []Difference, unchanged int) {
	for _, pair := range pairs(before, after) {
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
		return cmp.Or(cmp.Compare(x.kind, y.kind), cmp.Compare(x.group, y.group), cmp.Compare(x.namespace, y.namespace), cmp.Compare(x.name, y.name))
	})
	return differences, unchanged
}

// pairs matches resources of one identity: first within files or roots of one name,
// then in order. A generated name may differ in its hash, where no name is the same.
func pairs(before, after Side) []Difference {
	type slot struct {
		identity
		place string
	}
	all := make([]Difference, len(after.Resources))
	taken := make([]bool, len(before.Resources))
	for _, by := range [...]struct{ place, hash bool }{{true, true}, {true, false}, {false, true}, {false, false}} {
		slotOf := func(side Side, i int) slot {
			resource := &side.Resources[i]
			s := slot{identity: identify(resource)}
			if by.place {
				s.place, _ = filepath.Rel(side.Root, cmp.Or(resource.Root, resource.File))
			}
			if !by.hash {
				s.name = resource.StableName()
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
