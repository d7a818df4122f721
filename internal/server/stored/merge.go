package stored

import (
	"cmp"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// mergeSide is what stands beside a value of the request.
type mergeSide struct {
	old, owned, written, writtenBefore *tree.Value
	others                             fieldSets
}

func (s mergeSide) field(key string) mergeSide {
	below := mergeSide{s.old.Get(key), s.owned.Get(key), s.written.Get(key), s.writtenBefore.Get(key), s.others.field(key)}
	if s.owned.IsUnknown() {
		below.owned = s.owned
	}
	return below
}

func (a Apply) merge(v *tree.Value, side mergeSide, node *kinds.Node) *tree.Value {
	switch {
	case side.old.Len() == 0 || v.Kind() != side.old.Kind() || v.IsOpen():
		return v
	case v.Kind() == tree.Object && isGranular(node):
		return a.mergeFields(v, side, node)
	case v.Kind() == tree.List && isAssociative(node) && (node.GoTyped || !a.ClientSide):
		return a.mergeItems(v, side, node)
	}
	return v
}

// unions are the structs whose other members client-side apply clears when one is set.
var unions = []string{"io.k8s.api.apps.v1.DeploymentStrategy", "io.k8s.api.core.v1.Volume", "io.k8s.api.core.v1.PodResourceClaim"}

func (a Apply) mergeFields(v *tree.Value, side mergeSide, node *kinds.Node) *tree.Value {
	request := v
	v = v.MapFields(func(field tree.Field) *tree.Value { return a.mergeField(field, side.field(field.Key), node) })
	if a.ClientSide && node != nil && slices.Contains(unions, node.Definition) && v.Len() > 0 {
		return v
	}
	fields := slices.Clip(v.Fields())
	for _, field := range side.old.Fields() {
		below := side.field(field.Key)
		// The server merges a null into an object that has fields as it would an empty one.
		takesNullAsEmpty := !a.ClientSide && len(field.Value.Fields()) > 0 && isGranular(node.Field(field.Key))
		isNulled := below.written != nil && !takesNullAsEmpty
		isOwned := below.owned != nil && (a.ClientSide || !ownsNothing(below.owned, node.Field(field.Key)))
		switch {
		case request.Get(field.Key) != nil || isNulled:
		case !isOwned:
			fields = append(fields, tree.Field{Key: field.Key, Value: field.Value.Unplaced()})
		case below.written != nil && isGranular(node.Field(field.Key)):
			if rest := a.merge(emptyObject(), below, node.Field(field.Key)); rest.Len() > 0 {
				fields = append(fields, tree.Field{Key: field.Key, Value: rest})
			}
		case below.others.holdValue() || len(below.others) > 0 && node.Property(field.Key) != nil:
			if rest := a.leftToOthers(below, node.Field(field.Key)); rest != nil {
				fields = append(fields, tree.Field{Key: field.Key, Value: rest})
			}
		}
	}
	if len(fields) == v.Len() {
		return v
	}
	return v.WithFields(fields)
}

// leftToOthers returns what stays of a value that the request drops, but in which another
// manager has a share. A share in a declared field keeps it. An entry of a map and an item
// of a list stay only for a manager that owns them whole.
func (a Apply) leftToOthers(side mergeSide, node *kinds.Node) *tree.Value {
	var empty *tree.Value
	switch {
	case a.ClientSide:
		return nil
	case side.old.Kind() == tree.Object && side.old.Len() > 0 && isGranular(node):
		empty = emptyObject()
	case side.old.Kind() == tree.List && isAssociative(node):
		empty = tree.NewList(nil, tree.Pos{})
	default:
		return side.old.Unplaced()
	}
	if rest := a.merge(empty, side, node); rest.Len() > 0 {
		return rest
	}
	return tree.NewNull(tree.Pos{})
}

// mergeField has two faults of server-side apply, which show when a value is emptied.
func (a Apply) mergeField(field tree.Field, side mergeSide, parent *kinds.Node) *tree.Value {
	node := parent.Field(field.Key)
	merged := a.merge(field.Value, side, node)
	switch {
	case a.ClientSide || a.ClearsDefaults || side.owned == nil || side.owned.IsUnknown() || side.old.Len() == 0:
	case parent.Property(field.Key) != nil && ownsNothing(field.Value, node) && !ownsNothing(side.owned, node) && len(side.others) == 0:
		return nil // the manager no longer owns anything in it
	case merged.Kind() == tree.Object && side.old.Kind() == tree.Object && merged.Len() == 0 && !merged.IsOpen() && isGranular(node) &&
		side.written.Len() == 0:
		return tree.NewNull(merged.Pos())
	}
	return merged
}

// ownsNothing reports whether a value has only empty lists in it, of the kinds whose items are owned one by one.
func ownsNothing(v *tree.Value, node *kinds.Node) bool {
	if v.Kind() == tree.List {
		return v.Len() == 0 && isAssociative(node)
	}
	return v.Len() > 0 && !v.IsOpen() && isGranular(node) && !slices.ContainsFunc(v.Fields(), func(field tree.Field) bool {
		return node.Property(field.Key) == nil || !ownsNothing(field.Value, node.Field(field.Key))
	})
}

func isGranular(object *kinds.Node) bool { return object == nil || object.MapType != "atomic" }

func isAssociative(list *kinds.Node) bool {
	return list.IsKeyed() || list != nil && list.ListType == "set"
}

// mergeItems keeps the items that others own. Like the server, it reads the stored list once:
// ahead of each item of the request come the kept ones that precede the next item that both lists have.
func (a Apply) mergeItems(list *tree.Value, side mergeSide, node *kinds.Node) *tree.Value {
	requested, complete := byIdentity(list, node)
	owned, ownedComplete := byIdentity(side.owned, node)
	old, _ := byIdentity(side.old, node)
	writtenBefore, _ := byIdentity(side.writtenBefore, node)
	shared := side.others.items(node)

	var items, doubled []*tree.Value
	unread := side.old.Items()
	keepUpTo := func(end *tree.Value) {
		for ; len(unread) > 0 && unread[0] != end; unread = unread[1:] {
			switch identity, _ := identityOf(unread[0], node); {
			case requested[identity] != nil || !complete || !ownedComplete:
			case owned[identity] == nil:
				items = append(items, unread[0].Unplaced())
			case shared[identity].holdValue():
				if rest := a.leftToOthers(mergeSide{old: unread[0], owned: owned[identity], others: shared[identity]}, node.Items); rest != nil {
					items = append(items, rest)
				}
			}
		}
	}
	identities, nextStored := make([]string, list.Len()), make([]*tree.Value, list.Len()+1)
	for i, item := range slices.Backward(list.Items()) {
		identities[i], _ = identityOf(item, node)
		nextStored[i] = cmp.Or(old[identities[i]], nextStored[i+1])
	}
	for i, item := range list.Items() {
		identity := identities[i]
		if !a.ClientSide || old[identity] != nil { // kubectl puts new items first
			keepUpTo(nextStored[i])
		}
		below := mergeSide{old: old[identity], owned: owned[identity], writtenBefore: writtenBefore[identity], others: shared[identity]}
		if written := side.written.Items(); i < len(written) {
			below.written = written[i]
		}
		if below.old != nil && node.GoTyped && !a.ClientSide && hasNullKey(below.written, node) && hasNullKey(below.writtenBefore, node) {
			doubled, below = append(doubled, below.old.Unplaced()), mergeSide{} // the manager owns no item with the stored key
		}
		items = append(items, a.merge(item, below, node.Items))
	}
	keepUpTo(nil)
	return tree.NewList(append(items, doubled...), list.Pos())
}

func hasNullKey(item *tree.Value, list *kinds.Node) bool {
	return slices.ContainsFunc(list.ListKeys, func(key string) bool { return item.Get(key) != nil && item.Get(key).IsNull() })
}

// byIdentity indexes a list's items, and reports whether it could tell all of them.
func byIdentity(list *tree.Value, node *kinds.Node) (items map[string]*tree.Value, complete bool) {
	items, complete = make(map[string]*tree.Value, list.Len()), !list.IsUnknown()
	for _, item := range list.Items() {
		if identity, known := identityOf(item, node); known {
			items[identity] = item
		} else {
			complete = false
		}
	}
	return items, complete
}

// identityOf takes an empty key of a built-in list for an absent one, since they are stored alike.
func identityOf(item *tree.Value, list *kinds.Node) (identity string, known bool) {
	for _, key := range list.ListKeys {
		if list.GoTyped && Omitted(item.Get(key), list.Items, key) {
			item = item.Without(key)
		}
	}
	return list.ItemIdentity(item)
}
