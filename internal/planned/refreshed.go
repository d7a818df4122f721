package planned

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Refreshed returns the server's object in the type of the present schema. Prior may be nil.
func Refreshed(prior, live *tree.Value, root *kinds.Node) tftypes.Value {
	return tfvalue.Build(inPriorForm(conform.Lenient(live, root), conform.Lenient(prior, root), root), root)
}

// inPriorForm keeps the prior form of what is equal in meaning, or a refresh would
// change the resources and outputs that read the object.
func inPriorForm(live, prior *tree.Value, node *kinds.Node) *tree.Value {
	node = node.For(prior)
	switch kind := live.Kind(); {
	case kind == tree.Object && prior.Kind() == kind:
		live = live.MapFields(func(field tree.Field) *tree.Value {
			if child := node.Field(field.Key); !OrderMatters(field.Key, child) || IsInOrder(Counterparts(prior.Get(field.Key), field.Value, child)) {
				return inPriorForm(field.Value, prior.Get(field.Key), child)
			}
			return field.Value
		})
		for _, field := range prior.Fields() {
			property := node.Property(field.Key)
			if live.Get(field.Key) == nil && (stored.Omitted(field.Value, node, field.Key) || property != nil && property.WriteOnly) {
				live = live.With(field.Key, field.Value)
			}
		}
	case kind == tree.List && prior.Kind() == kind:
		partners := Counterparts(prior, live, node)
		items, reordered := slices.Clone(live.Items()), make([]*tree.Value, 0, live.Len())
		for i, partner := range partners {
			if partner != diff.Unpaired {
				items[partner] = inPriorForm(items[partner], prior.Items()[i], node.Item())
				reordered = append(reordered, items[partner])
			}
		}
		if len(reordered) == len(items) && !isReordered(prior, partners, node) {
			items = reordered
		}
		return tree.NewList(items, tree.Pos{})
	case prior != nil && stored.Same(live, prior, node):
		return prior
	}
	return live
}
