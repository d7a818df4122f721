package plan

import (
	"errors"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Write is a server-side apply, to be sent with strict field validation. Send
// Prelude before it, Handover after it, and then store Result.
type Write struct {
	Body         map[string]any
	FieldManager string
	Force        bool

	planned State
	root    *kinds.Node
	// want is the manifest's request, and before that of the prior manifest.
	want, before *tree.Value
	policy       policy
	// These say whose fields become ours.
	adopts        bool
	formerManager string
	formerKeys    []string
	moved         bool
}

// Apply returns the write that carries out a plan. Live is the object that
// planned.ID names, just read, or nil if there is none. A new resource is refused
// if its object exists, since destroying it would delete what is someone else's.
func (p Planner) Apply(prior, planned State, live map[string]any) (*Write, diag.List) {
	written, found := tfvalue.Read(planned.Manifest)
	policy, err := newPolicy(planned, written)
	id := planned.ID()
	k, _, unreachable := p.lookup(id.APIVersion, id.Kind)
	switch {
	case err != nil:
	case written.Kind() != tree.Object || written.HasUnknown():
		err = errors.New("the manifest must be an object, and wholly known, when it is applied")
	case unreachable != nil:
		err = unreachable
	case prior.exists() && namesAnother(prior, written, k):
		err = errors.New("the manifest now names another object, which the plan could not know; plan again to replace the old one")
	case !prior.exists() && live != nil:
		err = errors.New("the object exists already; to manage it, import it with the ID " + importID(id, live))
	}
	if err != nil {
		return nil, append(found, failure(err))
	}
	want, found := k.conformed(written)
	if found.HasErrors() {
		return nil, found
	}

	w := &Write{FieldManager: planned.manager(), planned: planned, root: k.root(), want: want, policy: policy}
	previous := treeOf(prior.Manifest)
	w.adopts = prior.exists() && previous == nil
	if prior.exists() && prior.manager() != w.FieldManager {
		w.formerManager = prior.manager()
	}
	w.Force = planned.ForceConflicts || w.adopts || w.formerManager != ""
	w.before = want
	if w.adopts {
		w.policy.shared = nil
	} else if previous != nil {
		w.before, _ = k.conformed(previous)
		if memory, _ := readPrivate(planned.Private); !memory.Written { // the plan has read it too
			w.moved, w.formerKeys = true, removedStringData(previous, want)
		}
	}
	if live != nil {
		current, _ := tree.FromGo(live)
		want = w.leavingOthersValues(current)
	}
	w.Body, _ = want.ToExactGo().(map[string]any)
	return w, nil
}

func importID(id ID, live map[string]any) string {
	text := "apiVersion=" + id.APIVersion + ",kind=" + id.Kind
	if metadata, _ := live["metadata"].(map[string]any); metadata["namespace"] != nil {
		text += ",namespace=" + id.Namespace
	}
	return `"` + text + ",name=" + id.Name + `"`
}

// leavingOthersValues sends the live value of a field that others may change,
// unless the manifest has changed it too. Ours would undo their work or conflict
// with it, and leaving the field out could delete it.
func (w *Write) leavingOthersValues(live *tree.Value) *tree.Value {
	var edited, kept planned.Overlay
	for _, change := range diff.Compare(w.before, w.want, w.root) {
		edited.Set(change.Path, nil)
	}
	for _, d := range departures(w.want, live, w.root) {
		if w.policy.tolerates(d) && !edited.Touches(diag.Path(d.Path)) {
			kept.Set(diag.Path(d.Path), d.live)
		}
	}
	return kept.Over(w.want)
}

// Result returns the state after a write. Response is the server's answer to it,
// and latest the object after any wait, or that answer again.
//
// What the plan knew stays as planned, and only its unknowns come from latest.
// Each value that the server did not store as it was sent is a warning.
func (w *Write) Result(response, latest map[string]any) (State, diag.List) {
	stored, _ := tree.FromGo(response)
	memory := private{Written: true, Accepted: map[string]string{}}
	c := findings.New(w.want)
	for _, d := range departures(w.want, stored, w.root) {
		if w.policy.tolerates(d) {
			memory.Drift = append(memory.Drift, d)
			continue
		}
		memory.Accepted[d.key()] = d.digest()
		if !d.defaulted {
			c.Warnf(diag.CodeValue, "the server stored another value than the manifest has; that will not count as drift").Below(d.Path...)
		}
	}
	live, _ := tree.FromGo(latest)
	state := w.planned
	state.Object = planned.Applied(state.Object, shown(live), w.root)
	state.Private = memory.bytes()
	return state, c.Diagnostics()
}
