package planned

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// A schema from the cluster may change between a plan and its apply, as when the
// same apply upgrades an operator. The plans here take no type from it.

// outline plans a new object of which only the names and metadata are known.
func outline(written, object *tree.Value, root *kinds.Node) tftypes.Value {
	attributes := map[string]tftypes.Value{}
	for name := range root.PropertyNames() {
		attributes[name] = unknownValue()
	}
	for _, field := range written.Fields() {
		attributes[field.Key] = unknownValue()
	}
	for _, name := range [...]string{"apiVersion", "kind", "metadata"} {
		attributes[name] = tfvalue.Build(object.Get(name), root.Field(name))
	}
	return tfvalue.ObjectOf(attributes)
}

// carried plans an update in the types of the prior state.
func (e Edit) carried() tftypes.Value {
	want := e.Client.Sendable(e.Manifest, nil)
	before := marked(e.Client.Sendable(e.PriorManifest, nil), e.Drift)
	if e.PriorManifest == nil {
		before = marked(want, pathsOf(Departures(want, e.priorTree(), nil)))
	}
	want = e.withComputedUnknown(want, nil)
	if (e.Waits || e.Manifest.Get("status") != nil) && attribute(e.PriorObject, "status").Type() != nil {
		want = want.With("status", unknown())
	}
	want = stored.EditMetadata(want, func(metadata *tree.Value) *tree.Value {
		return metadata.With("resourceVersion", unknown()).With("generation", unknown())
	})
	return carry(e.shown(want), e.shown(before), e.PriorObject)
}

// carry is expect without a schema. What changes its shape is unknown.
func carry(want, before *tree.Value, prior tftypes.Value) tftypes.Value {
	var entries map[string]tftypes.Value
	var items []tftypes.Value
	switch kind := want.Kind(); {
	case unchanged(want, before):
		return prior
	case kind == tree.Bool || kind == tree.Number || kind == tree.String:
		if scalar := tfvalue.Build(want, nil); scalar.Type().Equal(prior.Type()) {
			return scalar
		}
	case prior.Type() == nil || prior.IsNull():
	case kind == tree.Object && prior.As(&entries) == nil:
		return carryObject(want, before, prior.Type(), maps.Clone(entries))
	case kind == tree.List && prior.As(&items) == nil && want.Len() == len(items) && len(before.Items()) == len(items):
		return carryList(want, before, prior.Type(), slices.Clone(items))
	}
	return unknownValue()
}

func carryObject(want, before *tree.Value, t tftypes.Type, entries map[string]tftypes.Value) tftypes.Value {
	for _, field := range before.Fields() {
		if _, stored := entries[field.Key]; stored && want.Get(field.Key) == nil {
			entries[field.Key] = unknownValue()
		}
	}
	for _, field := range want.Fields() {
		old := before.Get(field.Key)
		switch prior, stored := entries[field.Key]; {
		case stored:
			entries[field.Key] = carry(field.Value, old, prior)
		case old != nil && field.Value.HasUnknown():
			return unknownValue()
		case !unchanged(field.Value, old):
			entries[field.Key] = unknownValue()
		}
	}
	collection, isMap := t.(tftypes.Map)
	switch {
	case !isMap:
		return tfvalue.ObjectOf(entries)
	case allOfType(slices.Collect(maps.Values(entries)), collection.ElementType):
		return tftypes.NewValue(t, entries)
	}
	return unknownValue()
}

// carryList follows an edit of one item. More could be a reorder, after which the
// defaults of one item would show in another.
func carryList(want, before *tree.Value, t tftypes.Type, items []tftypes.Value) tftypes.Value {
	edits := 0
	for i, item := range want.Items() {
		if !unchanged(item, before.Items()[i]) {
			edits++
			items[i] = carry(item, before.Items()[i], items[i])
		}
	}
	collection, isList := t.(tftypes.List)
	switch {
	case edits > 1:
	case t.Is(tftypes.Tuple{}):
		return tfvalue.TupleOf(items)
	case isList && allOfType(items, collection.ElementType):
		return tftypes.NewValue(t, items)
	}
	return unknownValue()
}

func allOfType(values []tftypes.Value, t tftypes.Type) bool {
	return !slices.ContainsFunc(values, func(value tftypes.Value) bool { return !value.Type().Equal(t) })
}
