package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/planned"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// departure is a place in a request where the server has something else.
type departure struct {
	Path storedPath `json:"path"`
	Gone bool       `json:"gone,omitempty"`
	// Ours is set where a write that was reported as failed put that value.
	Ours bool `json:"ours,omitempty"`
	live *tree.Value
	// defaulted is set where the request has a zero value, which asks for a default.
	defaulted bool
	// added is set for a key that the request lacks, in a value that the server treats as one.
	added bool
	// order is set for a list that the server has in another order: the place there of each item.
	order []int
}

func (d departure) path() diag.Path { return diag.Path(d.Path) }

func (d departure) key() string { return d.path().String() }

func (d departure) digest() string { return digestOf(d.live.AppendIdentity(nil)) }

func digestOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// departures returns where an object differs from a request. Keys and items that
// others have added are theirs, but not inside a value that the server treats as one.
//
// Whoever changes such a value comes to own it. So in one that is still among ours, which
// may be nil, a key can only be a default or a webhook's answer to our own write.
func departures(request, live *tree.Value, root *kinds.Node, ours *managed.Set) []departure {
	var found []departure
	for _, d := range planned.Departures(request, live, root) {
		found = append(found, departure{Path: storedPath(d.Path), Gone: d.Live.IsNull(), live: d.Live, defaulted: d.Defaulted})
	}
	s := structureSearch{found: found, isOurs: func(path diag.Path) bool { return ours != nil && overlaps(ours, nameOf(request, root, path)) }}
	s.granular(request, live, root, nil)
	return s.found
}

// structureSearch finds the departures that no single value of a request shows.
type structureSearch struct {
	isOurs func(diag.Path) bool
	found  []departure
}

func (s *structureSearch) granular(want, live *tree.Value, node *kinds.Node, path diag.Path) {
	switch {
	case live.Len() == 0 || want.Kind() != live.Kind():
	case isAtomic(want, node):
		if !tree.Equal(want, live) && !s.isOurs(path) {
			s.atomic(want, stored.Defaults(want, node), live, node, path)
		}
	case want.Kind() == tree.List:
		for i, partner := range planned.Counterparts(want, live, node) {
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

func (s *structureSearch) order(want tree.Field, live *tree.Value, list *kinds.Node, path diag.Path) {
	if !planned.OrderMatters(want.Key, list) {
		return
	}
	if partners := planned.Counterparts(want.Value, live, list); !planned.IsInOrder(partners) {
		places, _ := tree.FromGo(partners)
		s.found = append(s.found, departure{Path: storedPath(slices.Clone(path)), live: places, order: partners})
	}
}

// atomic takes the request's value also with its defaults, which are no additions.
func (s *structureSearch) atomic(want, defaulted, live *tree.Value, node *kinds.Node, path diag.Path) {
	switch {
	case want.Kind() != live.Kind():
	case want.Kind() == tree.List && want.Len() == live.Len():
		for i, partner := range planned.Counterparts(want, live, node) {
			filled, _ := at(defaulted, nil, diag.Path{diag.Index(i)})
			s.atomic(want.Items()[i], filled, diff.Item(live, partner), node.Item(), append(path, diag.Index(i)))
		}
	case want.Kind() == tree.List && diff.Unordered(node) && want.Len() < live.Len():
		s.found = append(s.found, departure{Path: storedPath(slices.Clone(path)), live: live, added: true})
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
			s.found = append(s.found, departure{Path: storedPath(slices.Clone(below)), live: field.Value, added: true})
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
	return !isAtomic(field.Value, node) && !slices.ContainsFunc(stepsOf(field.Value), func(step diag.Step) bool {
		key, isKey := step.Key()
		return !isKey || !isEmpty(tree.Field{Key: key, Value: field.Value.Get(key)}, node)
	})
}
