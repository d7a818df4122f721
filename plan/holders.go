package plan

import (
	"slices"
	"strings"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// holder is another field manager of the object. A plan has no live object, so a refresh
// keeps the holders in the private state.
type holder struct {
	Manager string `json:"manager"`
	// Scale is set for what was written through the scale subresource.
	Scale  bool     `json:"scale,omitempty"`
	Fields fieldSet `json:"fields"`
}

// isPerson tells a manager that stands for someone's hand edit from a controller.
func isPerson(manager string) bool { return strings.HasPrefix(manager, "kubectl") }

type holders []holder

// holders returns all owners but one.
func (all *owners) holders(us *owner) holders {
	var found holders
	for _, o := range all.entries {
		if o != us && !o.fields.Empty() {
			found = append(found, holder{o.manager(), o.subresource() == "scale", fieldSet{o.fields}})
		}
	}
	return found
}

// within keeps only the fields that an object has.
func (h holders) within(object *tree.Value, root *kinds.Node) holders {
	if len(h) == 0 {
		return nil
	}
	var kept holders
	present := fieldsOf(object, root)
	for _, other := range h {
		if other.Fields.Set = other.Fields.Intersection(present); !other.Fields.Empty() {
			kept = append(kept, other)
		}
	}
	return kept
}

// of returns the holders of one field.
func (h holders) of(name managed.Path) holders {
	return h.where(func(other holder) bool { return other.Fields.has(name) })
}

// below returns the holders of a field, or of anything in it.
func (h holders) below(name managed.Path) holders {
	return h.where(func(other holder) bool { return overlaps(other.Fields.orEmpty(), name) })
}

func (h holders) controllers() holders {
	return h.where(func(other holder) bool { return !isPerson(other.Manager) })
}

func (h holders) where(holds func(holder) bool) holders {
	var found holders
	for _, other := range h {
		if holds(other) {
			found = append(found, other)
		}
	}
	return found
}

// arePersons reports whether there are holders, and no controller is among them.
func (h holders) arePersons() bool { return len(h) > 0 && len(h.controllers()) == 0 }

// String returns the managers' names, for a message.
func (h holders) String() string {
	var names []string
	for _, other := range h {
		names = append(names, tree.Quote(other.Manager))
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " and ")
}
