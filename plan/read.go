package plan

import (
	"errors"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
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
	prior.Object, prior.Private = planned.Refreshed(shown(treeOf(prior.Object)), shown(current), root), memory.bytes()
	return prior, nil
}
