package plan

import (
	"cmp"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Prelude returns a JSON merge patch to send before the write; mostly it is nil.
// The server deletes what we own and no longer send, so the patch corrects what
// we own. It takes the live object, and fails with a conflict if that has changed.
func (w *Write) Prelude(live map[string]any) ([]byte, error) {
	object, _ := tree.FromGo(live)
	leftovers := w.leftovers(object)
	if !w.moved && leftovers.Empty() {
		return nil, nil
	}
	owners, err := ownersOf(object)
	us := slices.IndexFunc(owners, func(o owner) bool { return o.applies(cmp.Or(w.formerManager, w.FieldManager)) })
	if us < 0 {
		return nil, err
	}
	ours := owners[us].fields
	// On an update, hashicorp/kubernetes sends back what the server filled in, such
	// as a Job's selector, and so comes to own it.
	if w.moved && w.root != nil {
		configured := fieldpath.NewSet()
		addPaths(configured, nil, w.before, w.root)
		ours = ours.Intersection(configured)
	}
	if ours = ours.Union(leftovers); ours.Equals(owners[us].fields) {
		return nil, nil
	}
	if ours.Empty() { // the server would credit the whole object to "before-first-apply"
		ours.Insert(fieldpath.MakePathOrDie("kind"))
	}
	owners[us].fields = ours
	return patchOf(owners, object.Dig("metadata", "resourceVersion").Text())
}

// leftovers returns the fields that the server derived from ours, and that would
// outlive them: to make the write invalid, or to undo it.
func (w *Write) leftovers(live *tree.Value) *fieldpath.Set {
	found := fieldpath.NewSet()
	claim := func(parent []string, name string) {
		if w.want.Dig(parent...).Get(name) == nil && live.Dig(parent...).Get(name) != nil {
			var path fieldpath.Path
			for _, key := range append(parent, name) {
				path = append(path, fieldpath.FieldNameElement(key))
			}
			found.Insert(path)
		}
	}
	if w.root == nil || !w.root.GoTyped {
		return found
	}
	for _, strategy := range [][]string{{"spec", "strategy"}, {"spec", "updateStrategy"}} {
		if mode := w.want.Dig(strategy...).Get("type").Text(); mode != "" && mode != "RollingUpdate" {
			claim(strategy, "rollingUpdate")
		}
	}
	for _, pod := range [][]string{{"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}} {
		if !isBlank(w.before.Dig(pod...).Get("serviceAccountName")) && isBlank(w.want.Dig(pod...).Get("serviceAccountName")) {
			claim(pod, "serviceAccount") // its deprecated twin
		}
	}
	return found
}

// addPaths adds each part of a request, named as in managedFields.
func addPaths(set *fieldpath.Set, path fieldpath.Path, v *tree.Value, node *kinds.Node) {
	set.Insert(path)
	for _, field := range v.Fields() {
		addPaths(set, append(path, fieldpath.FieldNameElement(field.Key)), field.Value, node.Field(field.Key))
	}
	for _, item := range v.Items() {
		if !node.IsKeyed() {
			if diff.Unordered(node) {
				set.Insert(append(path, fieldpath.ValueElement(value.NewValueInterface(item.ToGo()))))
			}
			continue
		}
		var key value.FieldList
		for _, name := range node.ListKeys {
			if part := node.KeyOf(item, name); part != nil {
				key = append(key, value.Field{Name: name, Value: value.NewValueInterface(part.ToGo())})
			}
		}
		key.Sort()
		addPaths(set, append(path, fieldpath.PathElement{Key: &key}), item, node.Items)
	}
}
