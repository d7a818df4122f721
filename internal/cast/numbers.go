package cast

import (
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// numbers holds the numbers of a Terraform value that its tree has only as the
// nearest decimal, such as the float64 0.1, or not at all, such as 1e400.
type numbers map[*tree.Value]tftypes.Value

// collect walks a value beside the tree that was read from it.
func (n numbers) collect(v *tree.Value, original tftypes.Value) {
	var (
		items   []tftypes.Value
		entries map[string]tftypes.Value
		number  big.Float
	)
	switch kind := v.Kind(); {
	case original.Type() == nil || !original.IsKnown() || original.IsNull():
	case kind == tree.List && original.As(&items) == nil:
		for i, item := range v.Items() {
			n.collect(item, items[i])
		}
	case kind == tree.Object && original.As(&entries) == nil:
		for _, field := range v.Fields() {
			n.collect(field.Value, entries[field.Key])
		}
	case original.Type().Is(tftypes.Number) && original.As(&number) == nil && !number.IsInf():
		if kind != tree.Number || v.BigFloat().Cmp(&number) != 0 {
			n[v] = original
		}
	}
}

// restored returns a value that was built from v with no type, with the original numbers in it.
func (n numbers) restored(built tftypes.Value, v *tree.Value) tftypes.Value {
	var (
		items   []tftypes.Value
		entries map[string]tftypes.Value
	)
	switch original, found := n[v]; {
	case found && v.Kind() == tree.Number:
		return original
	case len(n) == 0:
	case v.Kind() == tree.List && built.As(&items) == nil:
		items = slices.Clone(items)
		for i, item := range v.Items() {
			items[i] = n.restored(items[i], item)
		}
		return tftypes.NewValue(built.Type(), items)
	case v.Kind() == tree.Object && built.As(&entries) == nil:
		entries = maps.Clone(entries)
		for _, field := range v.Fields() {
			entries[field.Key] = n.restored(entries[field.Key], field.Value)
		}
		return tftypes.NewValue(built.Type(), entries)
	}
	return built
}
