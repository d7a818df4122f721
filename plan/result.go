package plan

import (
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Result returns the state after a write. Response is the server's answer to it,
// and latest the object after any wait, or that answer again.
//
// What the plan knew stays as planned, and only its unknowns come from latest.
// Each value that the server did not store as it was sent is a warning.
func (w *Write) Result(response, latest map[string]any) (State, diag.List) {
	e, root, answer, mask := w.edit, w.edit.kind.root(), treeOfObject(response), w.edit.mask()
	memory := private{Written: true, Accepted: map[string]string{}, UID: answer.Dig("metadata", "uid").Text(), WriteOnly: mask,
		WriteOnlyFields: e.writeOnlyFields(), Earlier: w.remainingEarlierValues()}
	if e.config.hasOwnManager() {
		memory.Manager = e.manager
	}
	_ = e.observe(&memory, answer) // the server has just written these managedFields
	c := findings.New(e.want)
	for _, d := range departures(e.want, mask.over(answer, e.want, root, nil), root, nil) {
		if e.policy.tolerates(d) {
			memory.Drift = append(memory.Drift, d)
			continue
		}
		memory.Accepted[d.key()] = d.digest()
		if !d.defaulted && !d.added {
			c.Warnf(diag.CodeValue, "the server stored another value than the manifest has; that will not count as drift").Below(d.Path...)
		}
	}
	state, visible := e.config, e.view.visible(treeOfObject(latest), e.want, mask, root)
	state.Object = e.view.project(planned.Applied(state.Object, visible, root), root)
	state.Summary, state.Private = state.Summary.filledFrom(e.observedSummary(visible)), memory.bytes()
	return state, c.Diagnostics()
}

// Landed reports whether a write whose answer was lost, or was an error, took effect all
// the same. Live is the object, read after it, or nil. It then stands in for the answer.
func (w *Write) Landed(live map[string]any) bool {
	object, root := treeOfObject(live), w.edit.kind.root()
	all, err := ownersOf(object)
	if object == nil || err != nil {
		return false
	}
	ours, leaves := all.applier(w.FieldManager).fields, slices.Collect(leavesOf(w.body, root))
	if w.live == nil {
		return !ours.Empty() || len(leaves) == 0 && all.others(nil).Empty()
	}
	unchanged := func(key string) bool { return object.Dig("metadata", key).Text() == w.live.Dig("metadata", key).Text() }
	return unchanged("uid") && !unchanged("resourceVersion") && ours.Difference(fieldsOf(w.body, root)).Empty() &&
		!slices.ContainsFunc(leaves, func(leaf part) bool { return !ours.Has(leaf.name) }) &&
		!slices.ContainsFunc(departures(w.body, object, root, ours), func(d departure) bool { return !w.edit.memory.accepts(d) })
}

// Failed returns the private state to store, beside the prior attributes, after an update
// that failed. It may have landed, so the next refresh looks for what it sent.
func (w *Write) Failed() []byte {
	e, root := w.edit, w.edit.kind.root()
	memory, sent := e.memory, e.memory.sent()
	all, _ := ownersOf(w.live) // Apply has read them
	held, last := all.applier(w.FieldManager).fields, e.before
	if last == nil {
		last = w.live
	}
	for p := range partsOf(e.want, root) {
		old, existed := locate(last, root, p.name)
		switch {
		case !existed && held.Has(p.name): // by another configuration whose manager has our name
		case !existed && (p.isItem() || planned.IsAtomic(p.value, p.node) || p.value.Len() == 0),
			existed && planned.IsAtomic(p.value, p.node) && len(diff.Compare(old.value, p.value, p.node)) > 0:
			sent.Insert(p.name)
		}
	}
	// Prelude may have made a person's edit ours, and it must stay drift.
	for _, d := range e.drift() {
		if e.policy.byHand[d.key()] {
			sent.Insert(nameOf(e.before, root, d.path()))
		}
	}
	memory.Sent = fieldSet{sent}
	if (e.adopts() || e.changesManager()) && !slices.Contains(memory.SentBy, w.FieldManager) {
		memory.SentBy = append(slices.Clip(memory.SentBy), w.FieldManager)
	}
	memory.Refreshed, memory.WriteOnly = false, memory.WriteOnly.with(e.mask())
	memory.WriteOnlyFields = union(memory.WriteOnlyFields, e.writeOnlyFields())
	return memory.bytes()
}

// stillSent returns the fields of a failed write that are on the object as it sent them,
// and differ from the request. It adds to the drift what it changed in the request's own.
func (p *private) stillSent(request, live part, ours *managed.Set) *managed.Set {
	left := managed.NewSet()
	var changed []departure
	for name := range p.sent().All() {
		wanted, isWanted := locate(request.value, request.node, name)
		if _, exists := locate(live.value, live.node, name); !exists || !ours.Has(name) {
			continue
		}
		if !isWanted {
			left.Insert(name)
			continue
		}
		if changed == nil {
			changed = departures(request.value, live.value, request.node, nil)
		}
		for _, d := range changed {
			if isWithin(d.path(), wanted.path) && !p.accepts(d) {
				d.Ours = true
				p.Drift = append(p.Drift, d)
				left.Insert(name)
			}
		}
	}
	return left
}
