package conform

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// distinctItems checks that the items of a set or a keyed list can be told apart.
func (w *walker) distinctItems(list, written *tree.Value, node *kinds.Node) {
	if node.ListType != "set" && !node.IsKeyed() {
		return
	}
	// Only server-side apply reads a built-in kind's list types.
	report := w.Errorf
	if node.GoTyped || w.inDroppedStatus() {
		report = w.ApplyRefusesf
	}
	seen := map[string]int{}
	for i, item := range list.Items() {
		if item.IsNull() && node.GoTyped {
			report(diag.CodeType, "is null, but the list's items must be told apart").Below(diag.Index(i)).WithHelp("give it a value, or remove the item")
			continue
		}
		isKeyless := lacksKeys(item, node)
		hasNullKey := isKeyless && !w.OmitNulls && hasAnyKey(written.Items()[i], node) // apply takes a null for a key
		switch {
		case isKeyless && !node.GoTyped: // a CRD must require its keys or give them defaults
			continue
		case isKeyless && !hasNullKey && !hasZeroDefault(node):
			report(diag.CodeRequired, "the item needs %s, which tells it from the others", keyNames(node)).Below(diag.Index(i))
			continue
		}
		if list.Len() == 1 {
			return
		}
		if !node.IsKeyed() {
			item = stored.SchemaDefaults(item, node.Items)
		}
		identity, known := node.ItemIdentity(item)
		if isKeyless && !hasNullKey {
			identity = "" // the zero value, which is not null
		}
		switch first, repeated := seen[identity]; {
		case !known:
		case !repeated:
			seen[identity] = i
		case node.IsKeyed():
			report(diag.CodeValue, "has the same %s as item %d", keyNames(node), first).Below(diag.Index(i)).As(field.ErrorTypeDuplicate)
		default:
			report(diag.CodeValue, "repeats item %d, but the list is a set", first).Below(diag.Index(i)).As(field.ErrorTypeDuplicate)
		}
	}
}

func lacksKeys(item *tree.Value, list *kinds.Node) bool {
	return list.IsKeyed() && !item.IsUnknown() && !item.IsOpen() &&
		!slices.ContainsFunc(list.ListKeys, func(key string) bool { return !list.KeyOf(item, key).IsNull() })
}

func hasAnyKey(item *tree.Value, list *kinds.Node) bool {
	return slices.ContainsFunc(list.ListKeys, func(key string) bool { return item.Get(key) != nil })
}

// hasZeroDefault reports whether the server's schema gives a key of a built-in list its
// zero value as a default. It does for a required field, and for a local reference's name.
func hasZeroDefault(list *kinds.Node) bool {
	return strings.HasSuffix(list.Items.Definition, ".LocalObjectReference") ||
		slices.ContainsFunc(list.ListKeys, func(key string) bool { return slices.Contains(list.Items.Required, key) })
}

func keyNames(list *kinds.Node) string {
	return `"` + strings.Join(list.ListKeys, `" and "`) + `"`
}
