package stored

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// fieldSets holds what each of several managers owns at or below one value, in the
// notation of managedFields.
type fieldSets []*tree.Value

func (sets fieldSets) field(key string) (below fieldSets) {
	for _, set := range sets {
		if member := set.Get("f:" + key); member != nil {
			below = append(below, member)
		}
	}
	return below
}

// items returns the sets of a list's items, by identity.
func (sets fieldSets) items(list *kinds.Node) map[string]fieldSets {
	items := map[string]fieldSets{}
	for _, set := range sets {
		for _, member := range set.Fields() {
			if item := namedItem(member.Key); item != nil {
				identity, _ := identityOf(item, list)
				items[identity] = append(items[identity], member.Value)
			}
		}
	}
	return items
}

// holdValue reports whether a manager owns the value itself, and not only some of what is in it.
func (sets fieldSets) holdValue() bool {
	return slices.ContainsFunc(sets, func(set *tree.Value) bool { return set.Len() == 0 || set.Get(".") != nil })
}

// namedItem returns the keys of a keyed list's item, or the item of a set, that a member stands for.
func namedItem(member string) *tree.Value {
	if prefix, name, _ := strings.Cut(member, ":"); prefix == "k" || prefix == "v" {
		item, _ := yamljson.ParseJSON("", []byte(name))
		return item
	}
	return nil
}

// fromFieldSet turns a set into a manifest with the same fields and items.
func fromFieldSet(set *tree.Value) *tree.Value {
	var fields []tree.Field
	var items []*tree.Value
	for _, member := range set.Fields() {
		if name, isField := strings.CutPrefix(member.Key, "f:"); isField {
			fields = append(fields, tree.Field{Key: name, Value: fromFieldSet(member.Value)})
		} else if item := namedItem(member.Key); item != nil {
			for _, field := range fromFieldSet(member.Value).Fields() {
				if item.Get(field.Key) == nil {
					item = item.With(field.Key, field.Value)
				}
			}
			items = append(items, item)
		}
	}
	if items != nil {
		return tree.NewList(items, tree.Pos{})
	}
	return tree.NewObject(fields, tree.Pos{})
}

// toFieldSet returns what a manager owns once it has applied a value, which has no unknowns.
func toFieldSet(v *tree.Value, node *kinds.Node) *tree.Value {
	var members []tree.Field
	add := func(name string, set *tree.Value, isOwnedWhole bool) {
		if isOwnedWhole && set.Len() > 0 {
			set = set.With(".", emptyObject())
		}
		members = append(members, tree.Field{Key: name, Value: set})
	}
	if isGranular(node) {
		for _, field := range v.Fields() {
			if child, isEntry := node.Field(field.Key), node.Property(field.Key) == nil; isEntry || !ownsNothing(field.Value, child) {
				add("f:"+field.Key, toFieldSet(field.Value, child), isEntry)
			}
		}
	}
	if isAssociative(node) {
		for _, item := range v.Items() {
			add(memberOf(item, node), toFieldSet(item, node.Items), true)
		}
	}
	return tree.NewObject(members, tree.Pos{})
}

// memberOf undoes namedItem.
func memberOf(item *tree.Value, list *kinds.Node) string {
	prefix, name := "v:", item
	if list.IsKeyed() {
		prefix, name = "k:", emptyObject()
		for _, key := range list.ListKeys {
			if value := list.KeyOf(item, key); value != nil {
				name = name.With(key, value)
			}
		}
	}
	text, _ := json.Marshal(name.ToExactGo()) // a tree without unknowns is JSON
	return prefix + string(text)
}
