package plan

import (
	"cmp"
	"errors"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Write is a server-side apply, to be sent with strict field validation. Send
// Prelude before it, Handover after it, and then store Result. It may be sent any
// number of times. If it fails, ask Landed, and else store Failed.
type Write struct {
	// Body has the uid of an object that exists, so that it reaches no other. With
	// GuardCreate, that of a new object has a resourceVersion, which none that exists has.
	Body         map[string]any
	FieldManager string
	Force        bool

	edit *edit
	// live is the object before the write, or nil. Body is the request with the restored fields.
	live, request, body *tree.Value
	restored            []earlierValue
	isGone              func(apiVersion string) bool
	// exclusions must go from the object. Announced are all removals that the plan warned of.
	exclusions, announced []managed.Path
}

// Apply returns the write that carries out a plan. Live is the object that
// planned.ID names, just read, or nil if there is none. A new resource is refused
// if its object exists, since destroying it would delete what is someone else's.
//
// With Adopt it is not, and the warnings say what the write removes. Preview gives them to a plan.
func (p Planner) Apply(prior, planned State, live map[string]any) (*Write, diag.List) {
	if planned.Private != nil {
		prior.Private = planned.Private
	}
	e, found := newEdit(prior, planned)
	if found.HasErrors() {
		return nil, found
	}
	id, current := planned.ID(), treeOfObject(live)
	k, _, err := p.lookup(id.APIVersion, id.Kind)
	if err = cmp.Or(err, e.refusal(k, current)); err != nil {
		return nil, append(found, failure(err))
	}
	if e.memory.Unseen && planned.Adopt && current != nil && current.Dig("metadata", "uid").Text() != prior.UID() {
		e.previous = nil // a new cluster has the object already
	}
	if found = e.fit(k); found.HasErrors() {
		return nil, found
	}
	if e.manager == "" {
		e.manager = newManager()
	}
	w := &Write{FieldManager: e.manager, Force: planned.ForceConflicts, edit: e, live: current, isGone: p.isGone(k, id.Kind)}
	if current != nil {
		return w.update()
	}
	w.request = e.full(e.want, e.wantsWriteOnly)
	w.setBody(w.request)
	if prior.exists() && !e.memory.Unseen {
		return w, diag.List{warning(nil, "the object was deleted since the plan, and is made anew; its new uid shows after the next refresh")}
	}
	return w, nil
}

// update completes the write to an object that exists.
func (w *Write) update() (*Write, diag.List) {
	e := w.edit
	all, us, err := e.gather(w.live)
	if err != nil {
		return nil, diag.List{failure(err)}
	}
	if e.adopts() {
		e.policy.shared = nil
	}
	if !e.sendsWriteOnly() {
		e.wantsWriteOnly = e.liveWriteOnly(w.live, us.fields)
	}
	w.Force, e.policy.late = w.Force || e.takesOver(), e.lateEdits(w.live, all.holders(us))
	w.request = e.full(e.keepingOthersValues(w.live, all.others(us)), e.wantsWriteOnly)
	if w.body = w.request; e.config.Patch {
		w.noteEarlierValues(all, us)
		w.body = w.withEarlierValues(w.request, all, us)
	}
	w.setBody(w.body)
	return w, w.planRemovals()
}

// isGone returns the test for a version that a CRD has dropped. The server can still convert a built-in kind's.
func (p Planner) isGone(k kind, name string) func(apiVersion string) bool {
	return func(apiVersion string) bool {
		return p.Serves != nil && (k.Kind == nil || !k.Builtin) && !p.Serves(apiVersion, name)
	}
}

// refusal says why nothing may be written to the object, which is nil if it does not exist.
func (e *edit) refusal(k kind, live *tree.Value) error {
	uid := live.Dig("metadata", "uid").Text()
	switch {
	case e.written.Kind() != tree.Object || e.written.HasUnknown() || e.writeOnly.HasUnknown():
		return errors.New("the manifest must be an object, and wholly known, when it is applied")
	case e.prior.exists() && namesAnother(e.prior, e.written, k):
		return errors.New(withLoss("the manifest now names another object, which the plan could not know; plan again to replace the old one", k))
	case e.config.Patch && live == nil:
		return argumentError("manifest", "the object does not exist, and a patch does not create it")
	case e.config.Patch || live == nil || e.memory.Unseen:
		return nil
	case !e.prior.exists() && !e.config.Adopt:
		return errors.New("the object exists already; to manage it, import it with the ID " + importID(e.config.ID(), live) + `, or set if_exists = "adopt"`)
	case e.prior.refreshedUID() != "" && uid != e.prior.refreshedUID() && uid != e.memory.UID:
		return errors.New("the object was deleted and made anew since the plan; plan again to see what would change in it")
	}
	return nil
}

func importID(id ID, live *tree.Value) string {
	text := "apiVersion=" + id.APIVersion + ",kind=" + id.Kind
	if live.Dig("metadata", "namespace") != nil {
		text += ",namespace=" + id.Namespace
	}
	return `"` + text + ",name=" + id.Name + `"`
}

func (w *Write) setBody(body *tree.Value) {
	w.body = body
	body = stored.EditMetadata(body, func(metadata *tree.Value) *tree.Value {
		if uid := w.live.Dig("metadata", "uid"); uid != nil {
			return metadata.With("uid", uid)
		}
		if w.live == nil && w.edit.config.GuardCreate {
			return metadata.With("resourceVersion", newText("1"))
		}
		return metadata
	})
	w.Body, _ = body.ToExactGo().(map[string]any)
}

// planRemovals works from the object that the plan saw, so that the write removes no more
// than that said. An adoption has only the live one, and returns the warnings itself.
func (w *Write) planRemovals() (warnings diag.List) {
	e, object := w.edit, w.live
	if !e.takesOver() && len(e.memory.Holders) == 0 {
		return nil
	}
	if e.prior.exists() && (e.previous != nil || !e.memory.Unseen) {
		object = e.known()
	}
	removals := e.removalsIn(object)
	for _, removed := range removals {
		name := nameOf(object, e.kind.root(), removed.path)
		if removed.cause != outdated {
			w.announced = append(w.announced, name)
		}
		if _, sent := locate(w.body, e.kind.root(), name); removed.cause == excluded && !sent {
			w.exclusions = append(w.exclusions, name)
		}
	}
	if e.prior.exists() {
		return nil
	}
	return warningsOf(removals)
}

// keepingOthersValues sends the live value of a field that others may change, or have
// only respelled, unless the manifest has changed it too. Ours would undo their work
// or conflict with it, and leaving the field out could delete it.
func (e *edit) keepingOthersValues(live *tree.Value, others *managed.Set) *tree.Value {
	root, edited := e.kind.root(), e.editedPaths()
	live = e.unmasked(live)
	var kept, drifted planned.Overlay
	for _, d := range departures(e.want, live, root, nil) {
		if !e.policy.tolerates(d) && !e.memory.accepts(d) {
			drifted.Set(d.path(), nil)
		}
	}
	for ours := range leavesOf(e.want, root) {
		// What admission added to a Pod's lists when it was created can never be taken out again.
		isFixed := e.kind.Kind != nil && e.kind.Is("", "Pod") && ours.path[0] == diag.Key("spec") && ours.value.Len() > 0
		if !others.Has(ours.name) && !isFixed || edited.Touches(ours.path) || drifted.Touches(ours.path) {
			continue
		}
		if held, exists := locate(live, root, ours.name); exists {
			kept.Set(ours.path, held.value)
		}
	}
	return planned.LeavingOthersValues(kept.Over(e.want), e.owned(), live, root, func(d planned.Departure) bool {
		return e.policy.tolerates(departureOf(d)) && !edited.Touches(d.Path)
	})
}
