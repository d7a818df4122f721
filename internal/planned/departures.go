package planned

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Departure is a place in a request where the server has something else.
type Departure struct {
	Path diag.Path
	// Live is what the server has there: nil or null if the field is gone.
	Live *tree.Value
	// Defaulted is set where the request has a zero value, which asks for a default.
	Defaulted bool
	// Added is set for what the request lacks, in a value that the server treats as one.
	Added bool
	// Order is set for a list that the server has in another order: the place there of each item.
	Order []int
}

// Departures compares only what the request sets. Keys, and items of keyed lists
// and sets, that others have added are theirs, except inside a value that
// the server treats as one.
func Departures(request, live *tree.Value, node *kinds.Node) []Departure {
	var s search
	s.value(request, live, node)
	s.granular(request, live, node, nil)
	return s.found
}

type search struct {
	path  diag.Path
	found []Departure
}

func (s *search) below(step diag.Step, want, live *tree.Value, node *kinds.Node) {
	s.path = append(s.path, step)
	s.value(want, live, node)
	s.path = s.path[:len(s.path)-1]
}

func (s *search) value(want, live *tree.Value, node *kinds.Node) {
	node = node.For(want)
	switch kind := want.Kind(); {
	case kind == tree.Unknown:
	case kind == tree.Object && live.Kind() == kind:
		for _, field := range want.Fields() {
			s.field(field, live.Get(field.Key), node)
		}
	case kind == tree.List && live.Kind() == kind && (diff.Unordered(node) || want.Len() == live.Len()):
		for i, partner := range inPlace(want, live, node) {
			s.below(diag.Index(i), want.Items()[i], diff.Item(live, partner), node.Item())
		}
	case !stored.Same(want, live, node) && !isRespelled(want, live, node, s.path):
		s.found = append(s.found, Departure{Path: slices.Clone(s.path), Live: live})
	}
}

func (s *search) field(want tree.Field, live *tree.Value, parent *kinds.Node) {
	zero, first := stored.Omitted(want.Value, parent, want.Key), len(s.found)
	if zero && live.IsNull() || isOneWay(parent.Property(want.Key), live) {
		return
	}
	s.below(diag.Key(want.Key), want.Value, live, parent.Field(want.Key))
	for i := first; zero && i < len(s.found); i++ {
		s.found[i].Defaulted = true
	}
}

// isOneWay reports whether a field cannot be compared, since it is never sent or did not come back.
func isOneWay(property *kinds.Property, live *tree.Value) bool {
	return property != nil && (property.ReadOnly || property.WriteOnly && live.IsNull())
}

// Counterparts returns, for each item of ours, its index in the server's list.
func Counterparts(ours, theirs *tree.Value, list *kinds.Node) []int {
	if ours != theirs && pairsByContent(ours, list) {
		return recognized(ours, theirs, list)
	}
	return inPlace(ours, theirs, list)
}

// inPlace is Counterparts for a comparison, to which another order is a change unless the list is unordered.
func inPlace(ours, theirs *tree.Value, list *kinds.Node) []int {
	if ours != theirs && diff.Unordered(list) && pairsByContent(ours, list) {
		return recognized(ours, theirs, list)
	}
	if ours == theirs || !diff.Unordered(list) && ours.Len() == theirs.Len() {
		partners := make([]int, ours.Len())
		for i := range partners {
			partners[i] = i
		}
		return partners
	}
	ours = ours.MapItems(func(_ int, item *tree.Value) *tree.Value {
		if item = withoutUnknowns(item); !list.IsKeyed() {
			return stored.SchemaDefaults(item, list.Item())
		}
		return item
	})
	return diff.Pair(theirs.Items(), ours.Items(), list)
}

func withoutUnknowns(v *tree.Value) *tree.Value {
	if !v.HasUnknown() {
		return v
	}
	return mapChildren(v, func(_ diag.Step, child *tree.Value) *tree.Value {
		if child.IsUnknown() {
			return nil
		}
		return withoutUnknowns(child)
	})
}

// marked makes a request unknown where the server departs from it, so that those
// places equal nothing, and count as changed.
func marked(request *tree.Value, drift []diag.Path) *tree.Value {
	var marks Overlay
	for _, path := range drift {
		marks.Set(path, unknown())
	}
	return marks.Over(request)
}

func pathsOf(departures []Departure) []diag.Path {
	paths := make([]diag.Path, len(departures))
	for i, departure := range departures {
		paths[i] = departure.Path
	}
	return paths
}
