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
	// Body has the uid of an object that exists, so that it reaches no other.
	Body         map[string]any
	FieldManager string
	Force        bool

	edit *edit
	// live is the object before the write, or nil.
	live, body *tree.Value
	// exclusions must go from the object. Announced are all removals that the plan warned of.
	exclusions, announced []managed.Path
}

// Apply returns the write that carries out a plan. Live is the object that
// planned.ID names, just read, or nil if there is none. A new resource is refused
// if its object exists, since destroying it would delete what is someone else's.
//
// With Adopt it is not, and the warnings say what the write removes. To show them in a
// plan, call Apply there too, and send nothing.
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
	if found = e.fit(k); found.HasErrors() {
		return nil, found
	}
	w := &Write{FieldManager: planned.manager(), Force: planned.ForceConflicts, edit: e, live: current}
	if current == nil {
		w.setBody(e.want)
		return w, nil
	}
	if e.adopts() {
		e.policy.shared = nil
	}
	w.Force = w.Force || e.takesOver()
	request, err := e.keepingOthersValues(current)
	if err != nil {
		return nil, diag.List{failure(err)}
	}
	w.setBody(request)
	return w, w.planRemovals()
}

// refusal says why nothing may be written to the object, which is nil if it does not exist.
func (e *edit) refusal(k kind, live *tree.Value) error {
	uid := live.Dig("metadata", "uid").Text()
	switch {
	case e.written.Kind() != tree.Object || e.written.HasUnknown() || e.writeOnly.HasUnknown():
		return errors.New("the manifest must be an object, and wholly known, when it is applied")
	case e.prior.exists() && namesAnother(e.prior, e.written, k):
		return errors.New("the manifest now names another object, which the plan could not know; plan again to replace the old one")
	case e.config.Patch && live == nil:
		return argumentError("manifest", "the object does not exist, and a patch does not create it")
	case e.config.Patch || live == nil:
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

func (w *Write) setBody(request *tree.Value) {
	w.body = w.edit.full(request, w.edit.wantsWriteOnly)
	body := w.body
	if uid := w.live.Dig("metadata", "uid"); uid != nil {
		body = stored.EditMetadata(body, func(metadata *tree.Value) *tree.Value { return metadata.With("uid", uid) })
	}
	w.Body, _ = body.ToExactGo().(map[string]any)
}

// planRemovals works from the object that the plan saw, so that the write removes no more
// than that said. An adoption has only the live one, and returns the warnings itself.
func (w *Write) planRemovals() (warnings diag.List) {
	e, object := w.edit, w.live
	if !e.takesOver() {
		return nil
	}
	if e.prior.exists() {
		object = e.known()
	}
	removals := e.removalsIn(object)
	for _, removed := range removals {
		name := nameOf(object, e.kind.root(), removed.path)
		w.announced = append(w.announced, name)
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
func (e *edit) keepingOthersValues(live *tree.Value) (*tree.Value, error) {
	all, err := ownersOf(live)
	if err != nil {
		return nil, err
	}
	us := all.applier(e.prior.manager())
	root, edited, others := e.kind.root(), e.editedPaths(), all.others(us)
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
	}), nil
}

// Withdraw returns the write that ends a patch: it takes the patch's own fields off the
// object, which must exist. Send Prelude before it. If the server refuses it, since the
// object cannot do without such a field, send Disown instead.
func (p Planner) Withdraw(prior State, live map[string]any) (*Write, diag.List) {
	e, found := newEdit(prior, prior)
	if found.HasErrors() {
		return nil, found
	}
	w := &Write{FieldManager: prior.manager(), edit: e, live: treeOfObject(live)}
	k, _, _ := p.lookup(w.live.Get("apiVersion").Text(), w.live.Get("kind").Text())
	e.fit(k) // a field that its schema has lost since is taken off all the same
	e.want = identityOf(w.live)
	w.setBody(e.want)
	return w, nil
}

// Disown returns a JSON merge patch, or nil, that leaves the fields of the write's manager
// on the live object, but no longer as its own.
func (w *Write) Disown(live map[string]any) ([]byte, error) {
	all, err := ownersOf(treeOfObject(live))
	if err != nil {
		return nil, err
	}
	us := all.applier(w.FieldManager)
	all.park(us.fields)
	us.fields = managed.NewSet()
	return all.patch(nil)
}
