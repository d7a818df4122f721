package constraints

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// An update is judged beside the stored object. The server pairs their fields by
// name and the items of keyed lists by key, but no other items. A rule's oldSelf is
// the paired value. A mistake is ratcheted, or let stand, if the nearest paired value
// at or above it is unchanged.

// pair is a value and its stored counterpart.
type pair struct {
	value, old          *tree.Value
	node                *kinds.Node
	compared, unchanged bool
}

// IsUnchanged reports whether the two may be equal. A nil pair has changed.
func (p *pair) IsUnchanged() bool {
	if p != nil && !p.compared {
		p.compared, p.unchanged = true, mayBeUnchanged(p.value, p.old, p.node)
	}
	return p != nil && p.unchanged
}

// mayBeUnchanged follows the server, to which an object with a key that its schema
// does not declare has always changed. That holds for any resource, by its metadata.
func mayBeUnchanged(v, old *tree.Value, node *kinds.Node) bool {
	switch {
	case v.IsUnknown() || old.IsUnknown() || v.IsOpen() || old.IsOpen():
		return true
	case old == nil || v.Kind() != old.Kind() || v.Len() != old.Len():
		return false
	case v.Kind() == tree.Object:
		return !slices.ContainsFunc(v.Fields(), func(field tree.Field) bool {
			child := node.Field(field.Key)
			return child == nil || child.GoTyped && field.Value.Len() > 0 || !mayBeUnchanged(field.Value, old.Get(field.Key), child)
		})
	case node.IsKeyed():
		items := keyedItems(old, node)
		return !slices.ContainsFunc(v.Items(), func(item *tree.Value) bool { return !mayBeUnchanged(item, items.find(item), node.Items) })
	}
	return v.HasUnknown() || old.HasUnknown() || tree.Equal(v, old)
}

// oldField returns the counterpart of a field, which is unknown if the stored object may have one.
func oldField(old *tree.Value, key string) *tree.Value {
	field := old.Get(key)
	if field == nil && (old.IsUnknown() || old.IsOpen()) {
		return tree.NewUnknown(tree.Pos{})
	}
	return field
}

// oldItems finds the counterparts of a keyed list's items. A nil *oldItems has none.
type oldItems struct {
	node  *kinds.Node
	byKey map[string]*tree.Value
	// incomplete is set if the key of some stored item is unknown.
	incomplete bool
}

func keyedItems(old *tree.Value, node *kinds.Node) *oldItems {
	if old == nil || !node.IsKeyed() {
		return nil
	}
	items := &oldItems{node: node, byKey: make(map[string]*tree.Value, old.Len()), incomplete: old.IsUnknown()}
	for _, item := range slices.Backward(old.Items()) {
		if key, known := node.ItemIdentity(item); known {
			items.byKey[key] = item
		} else {
			items.incomplete = true
		}
	}
	return items
}

func (o *oldItems) find(item *tree.Value) *tree.Value {
	if o == nil {
		return nil
	}
	key, known := o.node.ItemIdentity(item)
	if old := o.byKey[key]; known && (old != nil || !o.incomplete) {
		return old
	}
	return tree.NewUnknown(tree.Pos{})
}
