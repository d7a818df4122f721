package stored

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Base is an object that the cluster holds.
type Base struct {
	// Object is as it is stored, with the status and the server's metadata of an export.
	Object *tree.Value
	// IsExport tells the output of "kubectl get" from a manifest.
	IsExport bool
	// owned holds the fields that the manifest had when it was last applied. Only those
	// go when the next one lacks them.
	owned *tree.Value
}

// NewBase takes a conforming manifest or export.
func NewBase(resource *tree.Value, kind *kinds.Kind) Base {
	metadata := resource.Get("metadata")
	base := Base{Object: Object(resource, kind), owned: resource} // what came through stringData has no owner in data
	base.IsExport = slices.ContainsFunc([]string{"uid", "resourceVersion", "managedFields"}, func(key string) bool { return !metadata.Get(key).IsNull() })
	if base.IsExport {
		base.owned = ownedInExport(resource, kind)
	} else {
		base.Object = Created(resource, kind)
		if kind.Is("", "Pod") {
			base.Object = WithNodeTolerations(base.Object) // the plugin is on by default
		}
	}
	if status := resource.Get("status"); status.Len() > 0 && kind.StatusSubresource {
		base.Object = base.Object.With("status", SchemaDefaults(status, kind.Root.Field("status")))
	}
	base.Object = EditMetadata(base.Object, func(kept *tree.Value) *tree.Value {
		for _, key := range serverMetadata {
			if value := metadata.Get(key); !value.IsNull() && key != "managedFields" {
				kept = kept.With(key, value)
			}
		}
		return kept
	})
	return base
}

// WithNullEntriesZeroed gives each null in a built-in kind's maps the zero value that the server stores for it.
func WithNullEntriesZeroed(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil || !node.GoTyped {
		return v
	}
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value { return WithNullEntriesZeroed(item, node.Item()) })
	return v.MapFields(func(field tree.Field) *tree.Value {
		switch {
		case !field.Value.IsNull() || node.Values == nil:
		case node.Values.Shape == kinds.String:
			return text("").Replacing(field.Value)
		case node.Values.Shape == kinds.Quantity:
			return text("0").Replacing(field.Value)
		}
		return WithNullEntriesZeroed(field.Value, node.Field(field.Key))
	})
}

// Apply is a manifest that is applied to a Base.
type Apply struct {
	// Request conforms. Written is the same before that, when it still had its nulls.
	Request, Written *tree.Value
	// WrittenBefore is the base as it was written.
	WrittenBefore *tree.Value
	// ClientSide is set for kubectl's own merge, in place of the server's.
	ClientSide bool
	// ClearsDefaults is set for a client that removes the defaults that the change makes stale.
	ClearsDefaults bool

	nullsEmptied bool
}

// keepsEmptied is the one release whose server-side apply leaves an emptied object empty.
const keepsEmptied = 36

// Updated returns the object that the server would store after an apply, without
// status and the server's metadata. What the last manifest did not have stays, and
// that includes the defaults that were derived from fields that now change.
func (b Base) Updated(apply Apply, kind *kinds.Kind) *tree.Value {
	old := WithoutServerFields(b.Object, kind)
	request := WithStringDataEncoded(apply.Request)
	if b.IsExport {
		apply.WrittenBefore = b.owned
	}
	apply.nullsEmptied = kind.Minor != keepsEmptied
	if apply.ClearsDefaults {
		old = WithoutStaleDefaults(old, b.owned, request, kind)
	}
	merged := apply.merge(request, mergeSide{old, b.owned, apply.Written, apply.WrittenBefore}, kind.Root)
	object := goStruct{merged, kind.Root}
	switch {
	case kind.Is("", "Service"):
		object.edit("spec", func(spec *goStruct) { updateService(spec, &goStruct{old.Get("spec"), spec.node}) })
	case kind.Is("", "Pod") && WithNodeTolerations(old) == old:
		object.Value = WithNodeTolerations(merged) // this cluster has the plugin, which runs on every write
	}
	return Object(object.Value, kind)
}

// mergeSide is what stands beside a value of the request.
type mergeSide struct{ old, owned, written, writtenBefore *tree.Value }

func (s mergeSide) field(key string) mergeSide {
	if s.owned.IsUnknown() {
		return mergeSide{s.old.Get(key), s.owned, s.written.Get(key), s.writtenBefore.Get(key)}
	}
	return mergeSide{s.old.Get(key), s.owned.Get(key), s.written.Get(key), s.writtenBefore.Get(key)}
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
		// The server merges a null into an object as it would an empty one.
		isNulled := below.written != nil && (a.ClientSide || field.Value.Kind() != tree.Object)
		isOwned := below.owned != nil && (a.ClientSide || !ownsNothing(below.owned, node.Field(field.Key)))
		switch {
		case request.Get(field.Key) != nil || isNulled:
		case !isOwned:
			fields = append(fields, tree.Field{Key: field.Key, Value: field.Value.Unplaced()})
		case below.written != nil && isGranular(node.Field(field.Key)):
			if rest := a.merge(emptyObject(), below, node.Field(field.Key)); rest.Len() > 0 {
				fields = append(fields, tree.Field{Key: field.Key, Value: rest})
			}
		}
	}
	if len(fields) == v.Len() {
		return v
	}
	return v.WithFields(fields)
}

// mergeField has two faults of server-side apply, which show when a value is emptied.
func (a Apply) mergeField(field tree.Field, side mergeSide, parent *kinds.Node) *tree.Value {
	node := parent.Field(field.Key)
	merged := a.merge(field.Value, side, node)
	switch {
	case a.ClientSide || a.ClearsDefaults || side.owned == nil || side.owned.IsUnknown() || side.old.Len() == 0:
	case parent.Property(field.Key) != nil && ownsNothing(field.Value, node) && !ownsNothing(side.owned, node):
		return nil // the manager no longer owns anything in it
	case merged.Kind() == tree.Object && side.old.Kind() == tree.Object && merged.Len() == 0 && !merged.IsOpen() && isGranular(node) &&
		a.nullsEmptied && side.written.Len() == 0:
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

// mergeItems keeps the items that others added, each before the item that followed it.
func (a Apply) mergeItems(list *tree.Value, side mergeSide, node *kinds.Node) *tree.Value {
	requested, complete := byIdentity(list, node)
	owned, ownedComplete := byIdentity(side.owned, node)
	old, _ := byIdentity(side.old, node)
	writtenBefore, _ := byIdentity(side.writtenBefore, node)
	before := map[string][]*tree.Value{}
	var others []*tree.Value
	for _, item := range side.old.Items() {
		switch identity, _ := identityOf(item, node); {
		case requested[identity] != nil:
			before[identity], others = append(before[identity], others...), nil
		case owned[identity] == nil && complete && ownedComplete:
			others = append(others, item.Unplaced())
		}
	}
	items := make([]*tree.Value, 0, list.Len())
	for i, item := range list.Items() {
		identity, _ := identityOf(item, node)
		below := mergeSide{old: old[identity], owned: owned[identity], writtenBefore: writtenBefore[identity]}
		if written := side.written.Items(); i < len(written) {
			below.written = written[i]
		}
		if below.old != nil && node.GoTyped && !a.ClientSide && hasNullKey(below.written, node) && hasNullKey(below.writtenBefore, node) {
			others, below = append(others, below.old.Unplaced()), mergeSide{} // the manager owns no item with the stored key
		}
		items = append(append(items, before[identity]...), a.merge(item, below, node.Items))
		delete(before, identity)
	}
	return tree.NewList(append(items, others...), list.Pos())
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
