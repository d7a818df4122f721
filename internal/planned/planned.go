// Package planned works out the object that a Terraform resource shows for a
// manifest: what a plan can know of it, what is stored after apply, and what after
// a refresh. Packages morph and plan both use it, so they cannot disagree.
//
// Terraform checks two things, and every result here keeps them: a plan that is
// made again during apply agrees with all that the first one knew, and so does the
// applied value. Nothing here links CEL.
package planned

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Edit is a write that is being planned.
type Edit struct {
	Client client.Client
	// Root is nil if there is no schema. Kind is nil too for a schema that is no kind's.
	Root *kinds.Node
	Kind *kinds.Kind
	// SchemaMayChange is set if the schema can be another by the time of apply.
	SchemaMayChange bool
	// Manifest is as it was written, and Request is that fitted to the schema.
	Manifest, Request *tree.Value
	// Computed names the fields whose values the server or others decide.
	Computed []fieldpath.Pattern
	// Shown drops what the object never holds. It may be nil.
	Shown func(*tree.Value) *tree.Value

	// The rest is for Updated. PriorManifest and PriorRequest are nil after an import.
	PriorManifest, PriorRequest *tree.Value
	PriorObject                 tftypes.Value
	// Drift has the paths in PriorRequest at which the server has something else.
	Drift []diag.Path
	// Removed has the paths in PriorObject that go although PriorRequest lacks them.
	Removed []diag.Path
	// Waits is set if apply waits for controllers, which change status.
	Waits bool
}

// Created plans the object of a new resource.
func (e Edit) Created() tftypes.Value {
	if e.Root == nil {
		return unknownValue()
	}
	want := e.foreseeable()
	if e.SchemaMayChange {
		return outline(e.Manifest, e.shown(opened(want, e.Root)), e.Root)
	}
	if e.Kind != nil && e.Kind.StatusSubresource && want.Kind() == tree.Object && want.Get("status").IsNull() {
		want = want.With("status", unknown())
	}
	return tfvalue.Build(e.shown(opened(want, e.Root)), e.Root)
}

// Updated plans the object of a resource that exists and must be written to.
func (e Edit) Updated() tftypes.Value {
	switch {
	case e.changesVersion():
		return e.Created()
	case e.Manifest.Kind() != tree.Object || e.Manifest.Get("kind").IsUnknown():
		return unknownValue()
	case e.SchemaMayChange || e.Root == nil:
		return e.carried()
	}
	prior := conform.Lenient(e.priorTree(), e.Root)
	before := marked(e.PriorRequest, e.Drift)
	if e.PriorRequest == nil {
		before = marked(e.Request, pathsOf(Departures(e.Request, prior, e.Root)))
	}
	object := expect(e.foreseeable(), before, without(prior, e.Removed, e.Root), e.Root)
	if object.Kind() != tree.Object {
		return unknownValue()
	}
	if e.Kind != nil {
		object = e.withServerFieldsUnknown(object)
	}
	return tfvalue.Build(e.shown(object), e.Root)
}

// changesVersion reports whether the prior object has the fields of another version of the kind.
func (e Edit) changesVersion() bool {
	prior := read(attribute(e.PriorObject, "apiVersion")).Text()
	if e.Kind != nil {
		return prior != "" && prior != e.Kind.APIVersion // even if the manifest's is not known yet
	}
	return e.Root == nil && prior != e.Manifest.Get("apiVersion").Text()
}

// withServerFieldsUnknown marks what the API server changes with any write.
func (e Edit) withServerFieldsUnknown(object *tree.Value) *tree.Value {
	if e.Waits && e.Request.Get("status") == nil && (e.Root.HasFixedFields() || object.Get("status") != nil) {
		object = object.With("status", unknown())
	}
	return stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value {
		for _, key := range [...]string{"generation", "managedFields", "resourceVersion"} {
			if e.Request.Dig("metadata", key) == nil && (key == "resourceVersion" || metadata.Get(key) != nil) {
				metadata = metadata.With(key, unknown())
			}
		}
		return metadata
	})
}

// foreseeable returns the request with unknowns for what the server will decide.
func (e Edit) foreseeable() *tree.Value {
	return e.withComputedUnknown(withPlacesHeld(e.Request, e.Client.Sendable(e.Manifest, e.Kind), e.Root), e.Root)
}

func (e Edit) withComputedUnknown(v *tree.Value, root *kinds.Node) *tree.Value {
	for _, computed := range e.Computed {
		v = blank(computed, v, root)
	}
	return v
}

func (e Edit) shown(object *tree.Value) *tree.Value {
	if e.Shown == nil {
		return object
	}
	return e.Shown(object)
}

func (e Edit) priorTree() *tree.Value { return read(e.PriorObject) }

// withPlacesHeld keeps a map's null entries, as unknowns. An earlier plan may have
// seen an unknown there, and Terraform lets no key vanish from a planned map.
func withPlacesHeld(want, written *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil || want == written || want.Kind() != written.Kind() {
		return want
	}
	want = want.MapItems(func(i int, item *tree.Value) *tree.Value {
		return withPlacesHeld(item, written.Items()[i], node.Item())
	})
	want = want.MapFields(func(field tree.Field) *tree.Value {
		return withPlacesHeld(field.Value, written.Get(field.Key), node.Field(field.Key))
	})
	if node.HasFixedFields() || want.Len() >= written.Len() {
		return want
	}
	return written.MapFields(func(field tree.Field) *tree.Value {
		if field.Value.IsNull() && !node.KeepsNull(field.Key) {
			return unknown()
		}
		return want.Get(field.Key)
	})
}

// blank makes the places that a pattern names unknown. It adds the last key if that is absent.
func blank(pattern fieldpath.Pattern, v *tree.Value, node *kinds.Node) *tree.Value {
	if len(pattern) == 0 {
		return unknown()
	}
	last := pattern[0]
	if len(pattern) == 1 && !last.Every && v.Kind() == tree.Object && !node.KeepsNull(last.Text) {
		return v.With(last.Text, unknown())
	}
	return mapChildren(v, func(step diag.Step, child *tree.Value) *tree.Value {
		rest, matches := pattern.Next(step)
		if !matches {
			return child
		}
		if key, isKey := step.Key(); isKey {
			return blank(rest, child, node.Field(key))
		}
		return blank(rest, child, node.Item())
	})
}

// read returns the tree of a stored value, which was checked when it was planned.
func read(value tftypes.Value) *tree.Value {
	if value.Type() == nil || value.IsNull() {
		return nil
	}
	v, _ := tfvalue.Read(value)
	return v
}

// attribute returns the zero Value if there is no such attribute.
func attribute(object tftypes.Value, name string) tftypes.Value {
	var attributes map[string]tftypes.Value
	if object.As(&attributes) != nil {
		return tftypes.Value{}
	}
	return attributes[name]
}

func unknownValue() tftypes.Value {
	return tftypes.NewValue(tftypes.DynamicPseudoType, tftypes.UnknownValue)
}

func unknown() *tree.Value { return tree.NewUnknown(tree.Pos{}) }
