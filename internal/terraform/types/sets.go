package types

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Distinct drops repeated items. One that is not wholly known is taken to differ from all others.
func Distinct(items []*partial.Value) []*partial.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item *partial.Value) bool {
		if item.HasUnknown() {
			return false
		}
		identity := item.Identity()
		repeated := seen[identity]
		seen[identity] = true
		return repeated
	})
}

// SpendOnSet counts go-cty's work on a set, which it sorts by hashing both items of each comparison.
func SpendOnSet(budget *limits.Budget, set *partial.Value) bool {
	return budget.Spend(limits.LibraryCost * set.Size() / limits.NodeSize * bits.Len(uint(set.Len())))
}

// inSetOrder sorts distinct items as Terraform iterates over a set.
func inSetOrder(budget *limits.Budget, items []*partial.Value) []*partial.Value {
	if !slices.ContainsFunc(items, func(item *partial.Value) bool { return item.Kind() != tree.String }) {
		slices.SortStableFunc(items, func(a, b *partial.Value) int { return strings.Compare(a.Text(), b.Text()) })
		return items
	}
	if partial.AnyUnknown(items...) || !SpendOnSet(budget, partial.List(items, tree.Pos{})) {
		return items
	}
	rank := map[string]int{}
	set := partial.List(items, tree.Pos{}).Typed(cty.Set(cty.DynamicPseudoType)).ToCty(partial.Mask{})
	for each := set.ElementIterator(); each.Next(); {
		_, element := each.Element()
		rank[partial.FromCty(element, tree.Pos{}).Identity()] = len(rank)
	}
	ranks := make(map[*partial.Value]int, len(items))
	for _, item := range items {
		ranks[item] = rank[item.Identity()]
	}
	slices.SortStableFunc(items, func(a, b *partial.Value) int { return ranks[a] - ranks[b] })
	return items
}
