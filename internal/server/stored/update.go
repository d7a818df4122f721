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
	Ownership
}

// NewBase takes a conforming manifest or export. If it is told the ownership, it is an export.
func NewBase(resource *tree.Value, ownership *Ownership, kind *kinds.Kind) Base {
	metadata := resource.Get("metadata")
	var base Base
	switch {
	case ownership != nil:
		base = Base{Object(resource, kind), true, *ownership}
	case slices.ContainsFunc([]string{"uid", "resourceVersion", "managedFields"}, func(key string) bool { return !metadata.Get(key).IsNull() }):
		base = Base{Object(resource, kind), true, ownershipOf(resource, kind)}
	default:
		base.Object = ThroughStorage(Created(resource, kind), kind)
		base.Applied = resource // what came through stringData has no owner in data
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
}

// Updated returns the object that the server would store after an apply, without
// status and the server's metadata. What the last manifest did not have stays, and
// that includes the defaults that were derived from fields that now change.
func (b Base) Updated(apply Apply, kind *kinds.Kind) *tree.Value {
	old := WithoutServerFields(b.Object, kind)
	request := WithStringDataEncoded(apply.Request)
	if b.IsExport {
		apply.WrittenBefore = b.Applied
	}
	if apply.ClearsDefaults {
		old = WithoutStaleDefaults(old, b.Applied, request, kind)
	}
	merged := apply.merge(request, mergeSide{old, b.Applied, apply.Written, apply.WrittenBefore, b.Others}, kind.Root)
	return updated(merged, old, kind)
}

// Replaced is Updated for a PUT, whose request is the whole object.
func (b Base) Replaced(request *tree.Value, kind *kinds.Kind) *tree.Value {
	return updated(Defaults(request, kind.Root), b.Object, kind)
}

// updated adds what a kind's storage keeps of the old object, whatever the request says.
func updated(merged, old *tree.Value, kind *kinds.Kind) *tree.Value {
	object := goStruct{merged, kind.Root}
	switch {
	case kind.Is("", "Service"):
		object.edit("spec", func(spec *goStruct) { updateService(spec, &goStruct{old.Get("spec"), spec.node}) })
	case old.Get("spec") != nil && (kind.Is("", "Namespace") || kind.Is("certificates.k8s.io", "CertificateSigningRequest")):
		object.set("spec", old.Get("spec").Unplaced())
	case kind.Is("", "Pod"):
		return updatedPod(object, old, kind)
	}
	return Object(object.Value, kind)
}
