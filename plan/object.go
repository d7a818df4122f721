package plan

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// shared returns the edit as package planned takes it.
func (e *edit) shared() planned.Edit {
	return planned.Edit{
		Client: e.config.client(), Root: e.kind.root(), Kind: e.kind.Kind, SchemaMayChange: !e.kind.stable,
		Manifest: e.written, Request: e.want, Computed: e.policy.computed, Shown: shown, Waits: e.config.Waits,
	}
}

// created plans the object of a new resource.
func (e *edit) created() tftypes.Value {
	// The cluster's kind may be gone when the plan is made again, as when its CRD changes address.
	if e.config.Patch || e.config.SettingsUnknown || !e.kind.stable {
		return unknownValue()
	}
	object := e.view.project(e.shared().Created(), e.kind.root())
	if object.IsFullyKnown() {
		return unknownValue()
	}
	return object
}

// updated plans the object of a resource that exists and must be written to.
func (e *edit) updated(p Planner) tftypes.Value {
	object, root, outline := unknownValue(), e.kind.root(), e.prior.Object
	switch {
	case reveals(e.prior, e.config):
		id := e.prior.ID()
		stored, _, _ := p.lookup(id.APIVersion, id.Kind)
		if outline = widened(outline, stored.root()); stored.Kind == nil {
			return object
		}
	case e.memory.Unseen: // it may be made anew
		object = e.created()
	case !e.config.SettingsUnknown && !e.mayShowWriteOnly():
		object = e.foreseen()
	}
	if object.IsFullyKnown() {
		object = unknownValue()
	}
	object = e.view.project(withIdentity(object, outline), root)
	if e.config.ObjectFields != nil { // something must be unknown, and all else may be left out or unchanged
		attributes := maps.Clone(attributesOf(object))
		attributes["apiVersion"] = tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
		object = tfvalue.ObjectOf(attributes)
	}
	return object
}

func (e *edit) foreseen() tftypes.Value {
	shared, drift := e.shared(), e.drift()
	shared.PriorManifest, shared.PriorRequest, shared.PriorObject = e.previous, e.before, e.prior.Object
	if e.previous == nil && e.kind.stable {
		shared.PriorManifest, shared.PriorRequest, drift = e.written, e.want, departures(e.want, e.known(), e.kind.root(), nil)
	}
	for _, drifted := range drift {
		shared.Drift = append(shared.Drift, drifted.path())
	}
	for _, removed := range e.removals {
		if len(removed.path) > 0 {
			shared.Removed = append(shared.Removed, removed.path)
		}
	}
	return shared.Updated()
}

// mayShowWriteOnly reports whether the prior object may hold a field that is write-only
// now, as it does after an import.
func (e *edit) mayShowWriteOnly() bool {
	if e.writeOnly == nil {
		return false
	}
	prior := shown(e.known())
	return e.writeOnly.HasUnknown() || !tree.Equal(prior, shown(e.mask().over(prior, e.want, e.kind.root(), nil)))
}

// withIdentity keeps the kind, name and namespace of an update known, so that nothing
// that is named after them is replaced. Apply refuses a manifest that changes them.
//
// Terraform lets no attribute come or go between two plans of one change, so the result
// has all those that the prior object has.
func withIdentity(object, prior tftypes.Value) tftypes.Value {
	object = withAttributesOf(object, prior, "kind")
	metadata := dig(object, "metadata")
	if named := withAttributesOf(metadata, dig(prior, "metadata"), "name", "namespace"); !named.Equal(metadata) {
		attributes := maps.Clone(attributesOf(object))
		attributes["metadata"] = named
		return tfvalue.ObjectOf(attributes)
	}
	return object
}

// withAttributesOf adds each attribute of prior that an object lacks, as an unknown, and
// gives those that stay their prior values.
func withAttributesOf(object, prior tftypes.Value, stay ...string) tftypes.Value {
	attributes, added := attributesOf(object), map[string]tftypes.Value{}
	for name := range attributesOf(prior) {
		if _, exists := attributes[name]; !exists {
			added[name] = unknownValue()
		}
	}
	for _, name := range stay {
		if value, exists := attributesOf(prior)[name]; exists && (attributes[name].Type() == nil || !attributes[name].IsKnown()) {
			added[name] = value
		}
	}
	if len(added) == 0 {
		return object
	}
	for name, value := range attributes {
		if _, replaced := added[name]; !replaced {
			added[name] = value
		}
	}
	return tfvalue.ObjectOf(added)
}

// widened gives a stored object back the attributes that object_fields left out, as unknowns.
func widened(object tftypes.Value, node *kinds.Node) tftypes.Value {
	attributes := map[string]tftypes.Value{}
	for name := range node.PropertyNames() {
		attributes[name] = unknownValue()
	}
	maps.Copy(attributes, attributesOf(object))
	if metadata, exists := attributes["metadata"]; exists {
		attributes["metadata"] = widened(metadata, node.Field("metadata"))
	}
	return tfvalue.ObjectOf(attributes)
}
