package planned

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/cast"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Applied returns the planned object with its unknowns taken from the server's,
// which must have none. All that the plan knew stays as it is.
func Applied(planned tftypes.Value, live *tree.Value, root *kinds.Node) tftypes.Value {
	return fill(planned, read(planned), conform.Lenient(live, root), root)
}

// fill replaces the unknowns of a planned value, whose tree is shape.
func fill(planned tftypes.Value, shape, live *tree.Value, node *kinds.Node) tftypes.Value {
	var entries map[string]tftypes.Value
	var items []tftypes.Value
	switch {
	case !shape.HasUnknown():
		return planned
	case !planned.IsKnown():
		return ofType(live, node, planned.Type())
	case planned.As(&entries) == nil:
		entries = maps.Clone(entries)
		for _, field := range shape.Fields() {
			entries[field.Key] = fill(entries[field.Key], field.Value, live.Get(field.Key), node.Field(field.Key))
		}
		return typedAs(planned.Type(), entries, tfvalue.ObjectOf)
	case planned.As(&items) == nil:
		items = slices.Clone(items)
		if live.Kind() != tree.List {
			live = nil
		}
		for i, partner := range answers(shape, live, node) {
			items[i] = fill(items[i], shape.Items()[i], diff.Item(live, partner), node.Item())
		}
		return typedAs(planned.Type(), items, tfvalue.TupleOf)
	}
	return planned
}

// typedAs keeps the planned type. That fails only for a plan of a caller's own making,
// with a list or map of dynamic values that turn out to differ in type.
func typedAs[Members any](t tftypes.Type, members Members, untyped func(Members) tftypes.Value) tftypes.Value {
	if tftypes.ValidateValue(t, members) != nil {
		return untyped(members)
	}
	return tftypes.NewValue(t, members)
}

// ofType keeps to the planned type, also if the schema has changed since.
func ofType(live *tree.Value, node *kinds.Node, t tftypes.Type) tftypes.Value {
	if value := tfvalue.Build(live, node); value.Type().UsableAs(t) {
		return value
	}
	lenient := cast.Options{Reading: conform.Options{Convert: true}, DropUndeclared: true}
	if value, found := cast.To(live, nil, t, lenient); !found.HasErrors() {
		return value
	}
	return tftypes.NewValue(t, nil)
}
