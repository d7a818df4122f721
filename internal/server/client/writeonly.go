package client

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// WithWriteOnly merges manifest_wo into a manifest, and marks what it adds as sensitive.
//
// Objects merge by key. Lists of objects merge by the list's keys, or else by name,
// or else by position, and new items go last. Anything else replaces, but for null.
func WithWriteOnly(manifest, writeOnly *tree.Value, node *kinds.Node) *tree.Value {
	switch kind := writeOnly.Kind(); {
	case kind == tree.Null || manifest.IsUnknown():
		return manifest
	case kind == tree.Object && manifest.Kind() == kind:
		for _, field := range writeOnly.Fields() {
			if merged := WithWriteOnly(manifest.Get(field.Key), field.Value, node.Field(field.Key)); merged != nil {
				manifest = manifest.With(field.Key, merged)
			}
		}
		if writeOnly.IsOpen() {
			return manifest.AsOpen()
		}
		return manifest
	case kind == tree.List && manifest.Kind() == kind && !slices.ContainsFunc(writeOnly.Items(), isNoObject):
		return withWriteOnlyItems(manifest, writeOnly, node)
	case kind != tree.Object && kind != tree.List && kind != tree.Unknown && tree.Equal(manifest, writeOnly):
		return manifest // such as the name that pairs two items
	}
	return writeOnly.AsSensitive()
}

func isNoObject(v *tree.Value) bool { return v.Kind() != tree.Object }

func withWriteOnlyItems(list, writeOnly *tree.Value, node *kinds.Node) *tree.Value {
	identity := func(item *tree.Value) (string, bool) {
		if node.IsKeyed() {
			return node.ItemIdentity(item)
		}
		return item.Get("name").Text(), !item.IsUnknown() && !item.Get("name").IsUnknown()
	}
	items, places := slices.Clone(list.Items()), map[string]int{}
	for i, item := range slices.Backward(items) {
		key, known := identity(item)
		if !known {
			return tree.NewUnknown(list.Pos())
		}
		places[key] = i
	}
	for i, item := range writeOnly.Items() {
		key, known := identity(item)
		place, paired := places[key]
		switch {
		case !known:
			return tree.NewUnknown(list.Pos())
		case key == "" && i < list.Len():
			items[i] = WithWriteOnly(items[i], item, node.Item())
		case key != "" && paired:
			items[place] = WithWriteOnly(items[place], item, node.Item())
		default:
			items = append(items, item.AsSensitive())
		}
	}
	return tree.NewList(items, list.Pos())
}
