package plan

import (
	"cmp"
	"errors"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Read returns the state after a refresh that found the object. Its Object has
// the type of the kind's present schema, and its Private tells the next plan
// which of the manifest's fields have drifted. With the zero State, it gives any
// object in its type, as a data source needs it.
//
// Live may have another version than the manifest, if that one is not served any more.
func (p Planner) Read(prior State, live map[string]any) (State, error) {
	memory, err := readPrivate(prior.Private)
	if err != nil {
		return prior, err
	}
	current, k, err := p.identify(live)
	if err != nil {
		return prior, err
	}
	root, request := k.root(), treeOf(prior.Manifest)
	view, _ := newView(prior) // it was checked when it was planned
	sameVersion := tree.Equal(request.Get("apiVersion"), current.Get("apiVersion"))
	if request, _ = k.request(prior.client(), request); !sameVersion || memory.Imported {
		memory.Drift = nil
	} else if err := memory.compare(request, memory.WriteOnly.over(current, request, root, nil), root, prior.manager()); err != nil {
		return prior, err
	}
	memory.UID, memory.Refreshed = cmp.Or(memory.UID, prior.refreshedUID(), current.Dig("metadata", "uid").Text()), true
	object := planned.Refreshed(shown(treeOf(prior.Object)), view.visible(current, request, memory.WriteOnly, root), root)
	prior.Object, prior.Private = view.project(object, root), memory.bytes()
	return prior, nil
}

func (p Planner) identify(live map[string]any) (*tree.Value, kind, error) {
	object, found := tree.FromGo(live)
	apiVersion, name, err := kinds.Identify(object)
	if err = errors.Join(err, found.Err()); err != nil {
		return nil, kind{}, err
	}
	k, _, err := p.lookup(apiVersion, name)
	return object, k, err
}

// compare finds the drift, and what is left of a write that was reported as failed.
func (p *private) compare(request, live *tree.Value, root *kinds.Node, manager string) error {
	all, err := ownersOf(live)
	if err != nil {
		return err
	}
	us := all.applier(manager)
	p.SentBy = slices.DeleteFunc(p.SentBy, func(other string) bool { return all.applier(other).fields.Empty() })
	for _, other := range p.SentBy {
		all.inherit(us, other)
	}
	// A value that we sent back with others' additions is ours, but those are still theirs.
	untouched := us.fields
	for _, d := range p.Drift {
		untouched = untouched.Difference(managed.NewSet(nameOf(request, root, d.path())))
	}
	p.Drift = slices.DeleteFunc(departures(request, live, root, untouched), p.accepts)
	p.setSent(p.stillSent(part{value: request, node: root}, part{value: live, node: root}, us.fields))
	return nil
}
