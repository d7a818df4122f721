package plan

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// edit is a write that is being planned.
type edit struct {
	kind   kind
	policy policy
	// written is the manifest, and want its request.
	written, want *tree.Value
	// previous is the prior manifest, which is nil after an import.
	previous *tree.Value
	prior    tftypes.Value
	drift    []departure
	waits    bool
}

// created plans the object of a new resource.
func (e edit) created() tftypes.Value {
	root := e.kind.root()
	if root == nil {
		return unknownValue()
	}
	want := e.foreseeable()
	if !e.kind.stable {
		return outline(e.written, shown(opened(want, root)), root)
	}
	if e.kind.StatusSubresource {
		want = want.With("status", unknown())
	}
	return tfvalue.Build(shown(opened(want, root)), root)
}

// updated plans the object of a resource that exists.
func (e edit) updated() tftypes.Value {
	switch {
	case e.written.Get("apiVersion").Text() != treeOf(dig(e.prior, "apiVersion")).Text():
		return e.created()
	case e.written.Kind() != tree.Object || e.written.Get("kind").IsUnknown():
		return unknownValue()
	case !e.kind.stable:
		return e.carried()
	}
	root := e.kind.root()
	prior := conform.Lenient(treeOf(e.prior), root)
	before := marked(e.want, departures(e.want, prior, root))
	if e.previous != nil {
		before, _ = e.kind.conformed(e.previous)
		before = marked(before, e.drift)
	}
	object := expect(e.foreseeable(), before, prior, root)
	if object.Kind() != tree.Object {
		return unknownValue()
	}
	if e.waits && e.want.Get("status") == nil && (root.HasFixedFields() || object.Get("status") != nil) {
		object = object.With("status", unknown())
	}
	object = editMetadata(object, func(metadata *tree.Value) *tree.Value {
		if metadata.Get("generation") != nil {
			metadata = metadata.With("generation", unknown())
		}
		return metadata.With("resourceVersion", unknown())
	})
	return tfvalue.Build(shown(object), root)
}

// foreseeable returns the request with unknowns for what the server will decide.
func (e edit) foreseeable() *tree.Value {
	want := withPlacesHeld(e.want, e.kind.sendable(e.written), e.kind.root())
	for _, computed := range e.policy.computed {
		want = computed.blank(want, e.kind.root())
	}
	return want
}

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

// blank makes the places that the pattern leads to unknown.
func (p pattern) blank(v *tree.Value, node *kinds.Node) *tree.Value {
	if len(p) == 0 {
		return unknown()
	}
	if last := p[0]; len(p) == 1 && !last.every && v.Kind() == tree.Object && !node.KeepsNull(last.text) {
		return v.With(last.text, unknown())
	}
	return mapChildren(v, func(step diag.Step, child *tree.Value) *tree.Value {
		if !p[0].matches(step) {
			return child
		}
		if key, isKey := step.Key(); isKey {
			return p[1:].blank(child, node.Field(key))
		}
		return p[1:].blank(child, node.Item())
	})
}
