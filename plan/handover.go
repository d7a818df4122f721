package plan

import (
	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// Handover returns a JSON merge patch that makes the field manager the one owner
// of fields that others wrote for this resource before: ahead of an import, or
// under a former name. Without it they could not be removed. It also gives the fields
// that a patch has put back to their former owners, and takes them out of Body.
//
// It takes the server's answer to the write, and returns nil if nothing is left
// to do. Otherwise send the patch, then the write again. The patch fails with a
// conflict if the object has changed in between.
func (w *Write) Handover(response map[string]any) ([]byte, error) {
	formerKeys := w.removedStringData()
	if w.live == nil || !w.edit.takesOver() && !w.edit.changesManager() && len(formerKeys) == 0 && len(w.restored) == 0 {
		return nil, nil
	}
	object := treeOfObject(response)
	all, err := ownersOf(object)
	us := all.applier(w.FieldManager)
	if err != nil || us.fields.Empty() {
		return nil, err
	}
	owned := all.others(nil)
	for _, key := range formerKeys {
		if name := managed.MakePathOrDie("data", key); object.Dig("data", key) != nil && !owned.Has(name) {
			us.fields = us.fields.Union(managed.NewSet(name))
		}
	}
	if w.edit.changesManager() {
		w.edit.takeFromFormerManager(all, us)
	}
	if len(w.restored) > 0 {
		w.giveBack(all, us)
	}
	for _, other := range all.entries {
		if w.edit.adopts() && other != us && !other.isSubresource() {
			other.fields = other.fields.Difference(us.fields).Difference(other.defaults(w.edit.kind.root()))
		}
	}
	return all.patch(nil)
}

// removedStringData returns the keys that leave a Secret's stringData. If another
// provider wrote them that way, nobody owns their entries in data.
func (w *Write) removedStringData() []string {
	var keys []string
	for _, field := range w.edit.previous.Get("stringData").Fields() {
		if w.edit.isMoved() && isSecret(w.edit.previous) && field.Value.Kind() != tree.Null && w.body.Dig("data", field.Key) == nil {
			keys = append(keys, field.Key)
		}
	}
	return keys
}
