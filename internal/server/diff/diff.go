// Package diff finds the fields in which two objects differ in meaning. It works
// on structure, never on text, and takes trees that do not fit their schema.
package diff

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Change is one difference. Old is nil for what was added, and New for what was
// removed. An item's index is that of the new side, or of the old if removed.
type Change struct {
	Path     diag.Path
	Old, New *tree.Value
}

// Compare returns the changes from one value to another: fields by name, and in
// each list the removed items before the others. A nil node is free-form.
//
// What stored.Same and stored.Omitted allow is no change, and nor is the order of a keyed list
// or a set. Defaults are the caller's to fill in.
func Compare(before, after *tree.Value, node *kinds.Node) []Change {
	c := comparer{digests: digests{}}
	c.value(before, after, node)
	return c.changes
}

type comparer struct {
	digests digests
	path    diag.Path
	changes []Change
}

func (c *comparer) value(before, after *tree.Value, node *kinds.Node) {
	switch {
	case before == after:
	case before.Kind() == tree.Object && after.Kind() == tree.Object:
		c.object(before, after, node)
	case before.Kind() == tree.List && after.Kind() == tree.List:
		c.list(before, after, node)
	case before == nil || after == nil || !stored.Same(before, after, node):
		c.changes = append(c.changes, Change{Path: slices.Clone(c.path), Old: before, New: after})
	}
}

func (c *comparer) below(step diag.Step, before, after *tree.Value, node *kinds.Node) {
	c.path = append(c.path, step)
	c.value(before, after, node)
	c.path = c.path[:len(c.path)-1]
}

func (c *comparer) object(before, after *tree.Value, node *kinds.Node) {
	keys := make([]string, 0, after.Len())
	for _, field := range after.Fields() {
		keys = append(keys, field.Key)
	}
	for _, field := range before.Fields() {
		if after.Get(field.Key) == nil {
			keys = append(keys, field.Key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		was, is := entry(before, node, key), entry(after, node, key)
		if !stored.Omitted(was, node, key) || !stored.Omitted(is, node, key) {
			c.below(diag.Key(key), was, is, node.Field(key))
		}
	}
}

// entry returns a field's value, and nil for a null that stands for absence.
func entry(object *tree.Value, node *kinds.Node, key string) *tree.Value {
	if value := object.Get(key); !value.IsNull() || node.KeepsNull(key) {
		return value
	}
	return nil
}

func (c *comparer) list(before, after *tree.Value, node *kinds.Node) {
	partners := c.digests.pair(before.Items(), after.Items(), node)
	kept := make([]bool, before.Len())
	for _, partner := range partners {
		if partner != Unpaired {
			kept[partner] = true
		}
	}
	for i, item := range before.Items() {
		if !kept[i] {
			c.below(diag.Index(i), item, nil, node.Item())
		}
	}
	for i, item := range after.Items() {
		c.below(diag.Index(i), Item(before, partners[i]), item, node.Item())
	}
}
