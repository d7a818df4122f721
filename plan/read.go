package plan

import (
	"errors"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Read returns the state after a refresh that found the object. Its Object has
// the type of the kind's present schema, and its Private tells the next plan
// which of the manifest's fields have drifted.
//
// Live may have another version than the manifest, if that one is not served any more.
func (p Planner) Read(prior State, live map[string]any) (State, error) {
	memory, err := readPrivate(prior.Private)
	if err != nil {
		return prior, err
	}
	current, found := tree.FromGo(live)
	apiVersion, name, err := kinds.Identify(current)
	if err = errors.Join(err, found.Err()); err != nil {
		return prior, err
	}
	k, _, err := p.lookup(apiVersion, name)
	if err != nil {
		return prior, err
	}
	root := k.root()
	memory.Drift = nil
	if written := treeOf(prior.Manifest); written.Get("apiVersion").Text() == apiVersion {
		request, _ := k.conformed(written)
		memory.Drift = slices.DeleteFunc(departures(request, current, root), func(d departure) bool {
			return memory.Accepted[d.key()] == d.digest()
		})
	}
	object := respelt(conform.Lenient(shown(current), root), conform.Lenient(shown(treeOf(prior.Object)), root), root)
	prior.Object, prior.Private = tfvalue.Build(object, root), memory.bytes()
	return prior, nil
}

// respelt keeps the prior form of what is equal in meaning, or a refresh would
// change the resources and outputs that read the object.
func respelt(live, prior *tree.Value, node *kinds.Node) *tree.Value {
	switch kind := live.Kind(); {
	case kind == tree.Object && prior.Kind() == kind:
		live = live.MapFields(func(field tree.Field) *tree.Value {
			return respelt(field.Value, prior.Get(field.Key), node.Field(field.Key))
		})
		for _, field := range prior.Fields() {
			if live.Get(field.Key) == nil && diff.Omitted(field.Value, node, field.Key) {
				live = live.With(field.Key, field.Value)
			}
		}
	case kind == tree.List && prior.Kind() == kind:
		partners := counterparts(prior, live, node)
		items, reordered := slices.Clone(live.Items()), make([]*tree.Value, 0, live.Len())
		for i, partner := range partners {
			if partner != diff.Unpaired {
				items[partner] = respelt(items[partner], prior.Items()[i], node.Item())
				reordered = append(reordered, items[partner])
			}
		}
		if len(reordered) == len(items) {
			items = reordered
		}
		return tree.NewList(items, tree.Pos{})
	case prior != nil && diff.Same(live, prior, node):
		return prior
	}
	return live
}
