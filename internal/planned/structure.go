package planned

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// IsAtomic reports whether the server treats a value as one, with one set of owners.
func IsAtomic(v *tree.Value, node *kinds.Node) bool {
	switch v.Kind() {
	case tree.List:
		return !diff.Unordered(node)
	case tree.Object:
		return node != nil && node.MapType == "atomic"
	}
	return true
}

// granular finds the departures that no single value of a request shows: additions and order.
func (s *search) granular(want, live *tree.Value, node *kinds.Node, path diag.Path) {
	switch {
	case live.Len() == 0 || want.Kind() != live.Kind():
	case IsAtomic(want, node):
		if !tree.Equal(want, live) {
			s.atomic(want, stored.Defaults(want, node), live, node, path)
		}
	case want.Kind() == tree.List:
		for i, partner := range Counterparts(want, live, node) {
			s.granular(want.Items()[i], diff.Item(live, partner), node.Item(), append(path, diag.Index(i)))
		}
	default:
		for _, field := range want.Fields() {
			held, child, below := live.Get(field.Key), node.Field(field.Key), append(path, diag.Key(field.Key))
			s.order(field, held, child, below)
			s.granular(field.Value, held, child, below)
		}
	}
}

func (s *search) order(want tree.Field, live *tree.Value, list *kinds.Node, path diag.Path) {
	if !OrderMatters(want.Key, list) {
		return
	}
	if partners := Counterparts(want.Value, live, list); !IsInOrder(partners) {
		s.found = append(s.found, Departure{Path: slices.Clone(path), Live: live, Order: partners})
	}
}

// atomic takes the request's value also with its defaults, which are no additions.
func (s *search) atomic(want, defaulted, live *tree.Value, node *kinds.Node, path diag.Path) {
	switch {
	case want.Kind() != live.Kind():
	case want.Kind() == tree.List && want.Len() == live.Len():
		for i, partner := range Counterparts(want, live, node) {
			s.atomic(want.Items()[i], itemAt(defaulted, i), diff.Item(live, partner), node.Item(), append(path, diag.Index(i)))
		}
	case want.Kind() == tree.List && diff.Unordered(node) && want.Len() < live.Len():
		s.found = append(s.found, Departure{Path: slices.Clone(path), Live: live, Added: true})
	}
	for _, field := range live.Fields() {
		ours, filled, child, below := want.Get(field.Key), defaulted.Get(field.Key), node.Field(field.Key), append(path, diag.Key(field.Key))
		switch {
		case want.Kind() != tree.Object:
		case ours != nil:
			s.order(tree.Field{Key: field.Key, Value: ours}, field.Value, child, below)
			s.atomic(ours, filled, field.Value, child, below)
		case isEmpty(field, node), filled != nil && len(diff.Compare(filled, field.Value, child)) == 0:
		default:
			s.found = append(s.found, Departure{Path: slices.Clone(below), Live: field.Value, Added: true})
		}
	}
}

// isEmpty reports whether an added field says nothing. A controller that writes a custom
// resource back from its Go types adds such ones as "resources: {}". An empty selector,
// which is atomic, does say something.
func isEmpty(field tree.Field, parent *kinds.Node) bool {
	node := parent.Field(field.Key)
	if parent != nil && parent.GoTyped || field.Value.IsNull() {
		return field.Value.IsNull() || stored.Omitted(field.Value, parent, field.Key)
	}
	return !IsAtomic(field.Value, node) && field.Value.Kind() == tree.Object &&
		!slices.ContainsFunc(field.Value.Fields(), func(inner tree.Field) bool { return !isEmpty(inner, node) })
}

func itemAt(list *tree.Value, i int) *tree.Value {
	if i < len(list.Items()) {
		return list.Items()[i]
	}
	return nil
}
