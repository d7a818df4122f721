package diff

import (
	"slices"
	"sort"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Unpaired is the index of a partner that does not exist.
const Unpaired = -1

// Pair returns, for each item of after, the index of the same item in before.
//
// A keyed list pairs by key and a set by value, repeats in their order. Any other
// list pairs without crossing: equal items, then items of one name, then by place.
func Pair(before, after []*tree.Value, list *kinds.Node) []int {
	return digests{}.pair(before, after, list)
}

// Item returns a list's item, or nil for Unpaired.
func Item(list *tree.Value, index int) *tree.Value {
	if index == Unpaired {
		return nil
	}
	return list.Items()[index]
}

// Unordered reports whether the order of a list's items means nothing.
func Unordered(list *kinds.Node) bool { return list.IsKeyed() || list != nil && list.ListType == "set" }

func (d digests) pair(before, after []*tree.Value, list *kinds.Node) []int {
	content := func(item *tree.Value) uint64 { return d.of(item, list.Item()) }
	switch {
	case list.IsKeyed():
		return Match(before, after, func(item *tree.Value) string {
			identity, _ := list.ItemIdentity(item)
			return identity
		})
	case Unordered(list):
		return Match(before, after, content)
	}
	name := func(item *tree.Value) uint64 { return hashText(item.Get("name").Text()) }
	partners := slices.Repeat([]int{Unpaired}, len(after))
	align(before, after, partners, 0, content, name)
	return partners
}

// Match pairs each item of after with the first item of before that has its identity and is still free.
func Match[K comparable](before, after []*tree.Value, identity func(*tree.Value) K) []int {
	waiting := make(map[K][]int, len(before))
	for i, item := range before {
		key := identity(item)
		waiting[key] = append(waiting[key], i)
	}
	partners := slices.Repeat([]int{Unpaired}, len(after))
	for i, item := range after {
		key := identity(item)
		if queue := waiting[key]; len(queue) > 0 {
			partners[i], waiting[key] = queue[0], queue[1:]
		}
	}
	return partners
}

// align pairs what the first identity can, and leaves the gaps to the next one.
// Before starts at offset in its list, and partners runs beside after.
func align(before, after []*tree.Value, partners []int, offset int, identities ...func(*tree.Value) uint64) {
	if len(identities) == 0 || len(before) <= 1 && len(after) <= 1 {
		for i := range min(len(before), len(after)) {
			partners[i] = offset + i
		}
		return
	}
	identity := identities[0]
	// The ends go first, or repeated items would pair far from their places.
	for len(before) > 0 && len(after) > 0 && identity(before[0]) == identity(after[0]) {
		partners[0] = offset
		before, after, partners, offset = before[1:], after[1:], partners[1:], offset+1
	}
	for b, a := len(before)-1, len(after)-1; b >= 0 && a >= 0 && identity(before[b]) == identity(after[a]); b, a = b-1, a-1 {
		partners[a] = offset + b
		before, after = before[:b], after[:a]
	}
	matches := Match(before, after, identity)
	b, a := 0, 0
	for _, anchor := range longestRise(matches) {
		align(before[b:matches[anchor]], after[a:anchor], partners[a:], offset+b, identities[1:]...)
		partners[anchor] = offset + matches[anchor]
		b, a = matches[anchor]+1, anchor+1
	}
	align(before[b:], after[a:], partners[a:], offset+b, identities[1:]...)
}

// longestRise returns the positions of a longest increasing subsequence.
func longestRise(values []int) []int {
	var ends []int // of the best rise of each length
	previous := make([]int, len(values))
	for i, value := range values {
		if value == Unpaired {
			continue
		}
		length := sort.Search(len(ends), func(n int) bool { return values[ends[n]] >= value })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	for n := len(ends) - 1; n > 0; n-- {
		ends[n-1] = previous[ends[n]]
	}
	return ends
}
