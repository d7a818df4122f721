package plan

import (
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Prelude returns a JSON merge patch to send before the write; mostly it is nil.
// The server deletes what we own and no longer send, so the patch corrects what
// we own, and empties what an apply cannot. It takes the live object, and fails with a conflict if that has changed.
func (w *Write) Prelude(live map[string]any) ([]byte, error) {
	if live == nil {
		return nil, nil
	}
	e, object := w.edit, treeOfObject(live)
	all, err := ownersOf(object)
	if err != nil {
		return nil, err
	}
	all.leaveVersions(w.isGone)
	us := e.gatherFrom(all)
	if e.adopts() { // whoever wrote the object under our manager's name, its other fields stay
		theirs := us.fields.Difference(fieldsOf(w.body, e.kind.root())).Difference(e.memory.sent())
		us.fields = us.fields.Difference(theirs)
		all.preserve(theirs)
	}
	if !w.Force {
		all.takeFromPersons(us, w.overwrittenByHand(object, all.holders(us)))
	}
	w.takeDropped(all, us)
	all.take(us, w.removedFields(object, all.others(us)))
	all.take(us, w.rewrittenFields(object, all.others(us)))
	if e.prior.exists() && e.sendsWriteOnly() {
		for leaf := range leavesOf(e.wantsWriteOnly, e.kind.root()) {
			if _, inManifest := locate(e.want, e.kind.root(), leaf.name); !inManifest && all.others(us).Has(leaf.name) {
				all.take(us, managed.NewSet(leaf.name))
			}
		}
	}
	all.preserve(w.endangeredEntries(object, all.others(nil)))
	if all.others(nil).Empty() && us.fields.Empty() && len(object.Dig("metadata", "managedFields").Items()) > 0 { // the server would credit the whole object to its placeholder
		us.fields = managed.NewSet(managed.MakePathOrDie("kind"))
	}
	return all.patch(w.emptied(object, us.fields.Difference(all.others(us))))
}

// removedFields returns the fields that must go although we do not own them.
func (w *Write) removedFields(live *tree.Value, others *managed.Set) *managed.Set {
	e, found := w.edit, managed.NewSet()
	for _, name := range w.exclusions {
		if _, exists := locate(live, e.kind.root(), name); exists {
			found.Insert(name)
		}
	}
	if e.config.Patch {
		return found
	}
	for _, path := range stored.StaleDefaults(live, e.owned(), w.body, e.kind.Kind) {
		if name := nameOf(live, e.kind.root(), path); !overlaps(others, name) || slices.ContainsFunc(w.announced, name.Equals) {
			found.Insert(name)
		}
	}
	return found
}

// rewrittenFields returns the values that the manifest changes, and that others own only
// because they respelled them, or changed a computed field inside them.
func (w *Write) rewrittenFields(live *tree.Value, others *managed.Set) *managed.Set {
	e, root, found := w.edit, w.edit.kind.root(), managed.NewSet()
	if e.before == nil || others.Empty() {
		return found
	}
	live = e.unmasked(live)
	edited := e.editedPaths()
	var contested planned.Overlay
	for _, d := range departures(e.before, live, root, nil) {
		if !e.memory.accepts(d) && (!e.policy.tolerates(d) || edited.Touches(d.path())) {
			contested.Set(d.path(), nil)
		}
	}
	for ours := range leavesOf(e.before, root) {
		if !others.Has(ours.name) || contested.Touches(ours.path) {
			continue
		}
		held, exists := locate(live, root, ours.name)
		sent, stays := locate(w.body, root, ours.name)
		if exists && stays && !tree.Equal(sent.value, held.value) && !tree.Equal(stored.Defaults(ours.value, ours.node), held.value) {
			found.Insert(ours.name)
		}
	}
	return found
}

// endangeredEntries returns the entries that nobody owns in a map that we stop sending.
// The server would remove the map whole, and with it, say, a Secret's other keys.
func (w *Write) endangeredEntries(live *tree.Value, owned *managed.Set) *managed.Set {
	found := managed.NewSet()
	for _, keys := range [][]string{{"data"}, {"binaryData"}, {"metadata", "labels"}, {"metadata", "annotations"}} {
		var parent managed.Path
		for _, key := range keys {
			parent = append(parent, managed.FieldNameElement(key))
		}
		if w.body.Dig(keys...).Len() > 0 || w.edit.before.Dig(keys...) == nil && w.edit.memory.WriteOnly == nil {
			continue
		}
		for _, entry := range live.Dig(keys...).Fields() {
			name := append(slices.Clip(parent), managed.FieldNameElement(entry.Key))
			if w.edit.before.Dig(keys...).Get(entry.Key) == nil && !overlaps(owned, name) {
				found.Insert(name)
			}
		}
	}
	return found
}

// emptied returns a merge patch that empties the maps and lists of a custom resource that the
// write empties. When an apply removes the last entry, the server makes a map null and then
// refuses it, and drops a list even if it is required.
func (w *Write) emptied(live *tree.Value, onlyOurs *managed.Set) map[string]any {
	root := w.edit.kind.root()
	if root == nil || root.GoTyped {
		return nil
	}
	var empty planned.Overlay
	for sent := range partsOf(w.body.Without("metadata"), root) {
		if sent.value.Len() > 0 || planned.IsAtomic(sent.value, sent.node) {
			continue
		}
		held, _ := locate(live, root, sent.name)
		if held.value.Len() > 0 && !slices.ContainsFunc(stepsOf(held.value), func(step diag.Step) bool { return !overlaps(onlyOurs, held.child(step).name) }) {
			empty.Set(held.path, sent.value)
		}
	}
	return mergePatch(live, empty.Over(live))
}

// mergePatch leads from an object to one that shares its unchanged parts, and has no new field.
func mergePatch(from, to *tree.Value) map[string]any {
	patch := map[string]any{}
	for _, field := range from.Fields() {
		switch after := to.Get(field.Key); {
		case after == field.Value:
		case after.Kind() == tree.Object:
			patch[field.Key] = mergePatch(field.Value, after)
		default:
			patch[field.Key] = after.ToExactGo()
		}
	}
	return patch
}
