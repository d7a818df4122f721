package planned

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A REST API may return a list in any order, and its schema names no key. So an item
// is recognized by what it holds and never by its place, which could give one user
// another's id and password. An item that cannot be told from another has no counterpart.

// pairsByContent reports whether a list is one of those, with items that have parts to carry over.
func pairsByContent(ours *tree.Value, list *kinds.Node) bool {
	return list != nil && list.Plain && !list.IsKeyed() && slices.ContainsFunc(ours.Items(), func(item *tree.Value) bool {
		return item.Kind() == tree.Object || item.Kind() == tree.List
	})
}

// isReordered reports whether such a list has its items in another order, which may mean something else.
func isReordered(ours *tree.Value, partners []int, list *kinds.Node) bool {
	return pairsByContent(ours, list) && !diff.Unordered(list) && !IsInOrder(partners)
}

// trait is a place in an item, in which a list's index does not count.
type trait struct {
	path     string
	readOnly bool
}

// traits has the known scalars of an item, but no write-only one.
type traits map[trait][]string

func (t traits) add(v *tree.Value, node *kinds.Node, at trait) {
	switch node = node.For(v); v.Kind() {
	case tree.Null, tree.Unknown:
	case tree.List:
		for _, item := range v.Items() {
			t.add(item, node.Item(), trait{at.path + "[]", at.readOnly})
		}
	case tree.Object:
		for _, field := range v.Fields() {
			if property := cmp.Or(node.Property(field.Key), &kinds.Property{}); !property.WriteOnly {
				t.add(field.Value, node.Field(field.Key), trait{at.path + strconv.Quote(field.Key), at.readOnly || property.ReadOnly})
			}
		}
	default:
		t[at] = append(t[at], strconv.Quote(v.Literal()))
	}
}

// key returns text that is the same for items that agree in some traits.
func (t traits) key(compared ...trait) string {
	var text strings.Builder
	for _, at := range compared {
		text.WriteString(strings.Join(slices.Sorted(slices.Values(t[at])), "") + ";")
	}
	return text.String()
}

func traitsOf(list *tree.Value, item *kinds.Node) []traits {
	all := make([]traits, len(list.Items()))
	for i, value := range list.Items() {
		all[i] = traits{}
		all[i].add(value, item, trait{})
	}
	return all
}

// recognition is the pairing of two lists, as far as it has come.
type recognition struct {
	items        []*tree.Value
	ours, theirs []traits
	// returned finds the server's items by a trait and its value. A trait that none has tells nothing.
	returned map[trait]map[string][]int
	partners []int
	taken    []bool
}

// recognized pairs the items that agree in all that ours hold; then those that agree in
// all that a user sets; and then those with the same id or name.
func recognized(ours, theirs *tree.Value, list *kinds.Node) []int {
	r := recognition{items: ours.Items(), ours: traitsOf(ours, list.Items), theirs: traitsOf(theirs, list.Items), returned: map[trait]map[string][]int{},
		partners: slices.Repeat([]int{diff.Unpaired}, ours.Len()), taken: make([]bool, theirs.Len())}
	for j, item := range r.theirs {
		for at := range item {
			if r.returned[at] == nil {
				r.returned[at] = map[string][]int{}
			}
			value := item.key(at)
			r.returned[at][value] = append(r.returned[at][value], j)
		}
	}
	r.pairBy(func(trait) bool { return true })
	r.pairBy(func(at trait) bool { return !at.readOnly })
	for _, name := range []string{`"id"`, `"uuid"`, `"name"`, `"key"`} {
		r.pairBy(func(at trait) bool { return strings.EqualFold(at.path, name) })
	}
	return r.partners
}

// pairBy compares some traits. Items that have more of them go first, so that a sparse one takes no other's counterpart.
func (r *recognition) pairBy(counts func(trait) bool) {
	type group struct {
		compared []trait
		members  []int
	}
	var groups []*group
	byTraits := map[string]*group{}
	for i, item := range r.ours {
		if r.partners[i] != diff.Unpaired {
			continue
		}
		compared := slices.DeleteFunc(slices.Collect(maps.Keys(item)), func(at trait) bool { return !counts(at) || r.returned[at] == nil })
		if len(compared) == 0 && len(item) > 0 {
			continue
		}
		slices.SortFunc(compared, func(a, b trait) int { return strings.Compare(a.path, b.path) })
		var name strings.Builder
		for _, at := range compared {
			name.WriteString(at.path + ";")
		}
		if byTraits[name.String()] == nil {
			byTraits[name.String()] = &group{compared: compared}
			groups = append(groups, byTraits[name.String()])
		}
		byTraits[name.String()].members = append(byTraits[name.String()].members, i)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return len(b.compared) - len(a.compared) })
	for _, g := range groups {
		r.pairAlike(g.members, g.compared)
	}
}

// pairAlike pairs an item with the only one that agrees with it. Equal items pair in order, which changes nothing.
func (r *recognition) pairAlike(members []int, compared []trait) {
	ours := map[string][]int{}
	for _, i := range members {
		key := r.ours[i].key(compared...)
		ours[key] = append(ours[key], i)
	}
	for key, alike := range ours {
		theirs := slices.DeleteFunc(r.candidates(r.ours[alike[0]], compared), func(j int) bool { return r.taken[j] || r.theirs[j].key(compared...) != key })
		differs := func(i int) bool { return !tree.EqualExactly(r.items[i], r.items[alike[0]]) }
		if len(alike) == len(theirs) && !slices.ContainsFunc(alike, differs) {
			for n, i := range alike {
				r.partners[i], r.taken[theirs[n]] = theirs[n], true
			}
		}
	}
}

// candidates returns the server's items that share an item's rarest value, which spares comparing all with all.
func (r *recognition) candidates(item traits, compared []trait) []int {
	var fewest []int
	for n, at := range compared {
		if sharing := r.returned[at][item.key(at)]; n == 0 || len(sharing) < len(fewest) {
			fewest = sharing
		}
	}
	for j := 0; len(compared) == 0 && j < len(r.theirs); j++ {
		fewest = append(fewest, j)
	}
	return slices.Clone(fewest)
}

// answers is Counterparts for the response to a write, which holds the items that were
// sent. So the last of them is known, whatever the server has made of it.
func answers(sent, response *tree.Value, list *kinds.Node) []int {
	partners := Counterparts(sent, response, list)
	last := slices.Index(partners, diff.Unpaired)
	if !pairsByContent(sent, list) || sent.Len() != response.Len() || last < 0 || slices.Contains(partners[last+1:], diff.Unpaired) {
		return partners
	}
	left := len(partners) * (len(partners) - 1) / 2 // the sum of all indexes, less those that are taken
	for _, partner := range partners {
		left -= max(partner, 0)
	}
	partners[last] = left
	return partners
}
