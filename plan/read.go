package plan

import (
	"cmp"
	"errors"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Read returns the state after a refresh that found the object. Its Object has
// the type of the kind's present schema, and its Private tells the next plan
// which of the manifest's fields have drifted. With the zero State, it gives any
// object in its type, as a data source needs it.
//
// Live may have another version than the manifest, if that one is not served any more.
func (p Planner) Read(prior State, live map[string]any) (State, error) {
	if _, err := readPrivate(prior.Private); err != nil {
		return prior, err
	}
	current, k, err := p.identify(live)
	if err != nil {
		return prior, err
	}
	e := storedEdit(prior, k)
	root, memory := k.root(), e.memory
	if !tree.Equal(e.previous.Get("apiVersion"), current.Get("apiVersion")) {
		memory.Drift = nil
	} else if err := e.compare(&memory, current); err != nil {
		return prior, err
	}
	if prior.exists() {
		if err := e.observe(&memory, current); err != nil {
			return prior, err
		}
	}
	if prior.IsImported() {
		memory.Found = foundIn(current, k)
	}
	memory.UID, memory.Refreshed, memory.Unseen = cmp.Or(memory.UID, prior.refreshedUID(), current.Dig("metadata", "uid").Text()), true, false
	visible := e.view.visible(current, e.want, memory.WriteOnly, root)
	summary := e.observedSummary(visible)
	if summary.Namespace.IsNull() && isSet(prior.Summary.Namespace) { // it was planned before the kind's scope was known
		summary.Namespace = prior.Summary.Namespace
	}
	prior.Object = e.view.project(planned.Refreshed(shown(treeOf(prior.Object)), visible, root), root)
	prior.Summary, prior.Private = summary, memory.bytes()
	return prior, nil
}

// storedEdit returns the edit from a state to itself, whose private state can be read.
func storedEdit(prior State, k kind) *edit {
	e, _ := newEdit(prior, prior) // it was checked when it was planned
	e.kind = k
	e.before, _ = k.request(prior.client(), e.previous)
	if e.want = e.before; e.memory.Imported {
		e.want, _ = k.request(prior.client(), e.written)
	}
	return e
}

// Unseen returns the state after a refresh that cannot be made, since the provider's connection is
// not known until apply. The cluster may be a new one, so the next plan is an update with an unknown
// uid, and its apply makes the object if the cluster lacks it.
func Unseen(prior State) (State, error) {
	memory, err := readPrivate(prior.Private)
	if err != nil {
		return prior, err
	}
	memory.Unseen, memory.Refreshed = true, true
	prior.Private = memory.bytes()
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

// observe notes what a plan must know of a live object beyond its values.
func (e *edit) observe(p *private, live *tree.Value) error {
	all, us, err := e.gather(live)
	if err != nil {
		return err
	}
	root := e.kind.root()
	if live = p.WriteOnly.over(live, e.want, root, nil); e.want.Get("status") == nil {
		live = live.Without("status")
	}
	p.Holders, p.Rewritten = all.holders(us).within(live, root), fieldSet{managed.NewSet()}
	p.Terminating = !live.Dig("metadata", "deletionTimestamp").IsNull()
	if len(p.Holders) == 0 {
		return nil
	}
	for ours := range leavesOf(e.want, root) {
		if len(p.Holders.of(ours.name)) == 0 {
			continue
		}
		if held, _ := locate(live, root, ours.name); !ours.value.HasUnknown() && !tree.Equal(stored.Defaults(ours.value, ours.node), held.value) {
			p.Rewritten.Insert(ours.name)
		}
	}
	return nil
}

// compare finds the drift, and what is left of a write that was reported as failed.
func (e *edit) compare(p *private, live *tree.Value) error {
	all, err := ownersOf(live)
	if err != nil {
		return err
	}
	root, request := e.kind.root(), e.before
	live = p.WriteOnly.over(live, request, root, nil)
	us := all.applier(e.formerManager)
	p.SentBy = slices.DeleteFunc(slices.Clone(p.SentBy), func(other string) bool { return all.applier(other).fields.Empty() })
	for _, other := range p.SentBy {
		all.inherit(us, other)
	}
	// A value that we sent back with others' additions is ours, but those are still theirs.
	untouched := us.fields
	for _, d := range p.Drift {
		untouched = untouched.Difference(managed.NewSet(nameOf(request, root, d.path())))
	}
	p.Drift = slices.DeleteFunc(departures(request, live, root, untouched), p.accepts)
	p.Sent = fieldSet{p.stillSent(part{value: request, node: root}, part{value: live, node: root}, us.fields)}
	return nil
}
