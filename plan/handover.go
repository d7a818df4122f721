package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// owner is one entry of managedFields.
type owner struct {
	entry  *tree.Value
	fields *fieldpath.Set
}

func (o owner) applies(manager string) bool {
	return o.entry.Get("manager").Text() == manager && o.entry.Get("operation").Text() == "Apply" && !o.isSubresource()
}

func (o owner) isSubresource() bool { return o.entry.Get("subresource").Text() != "" }

// defaults returns the fields that the owner may hold only because the server
// filled them in: a create or update is credited with those too. They would keep
// half a block alive when the manifest drops it. Unowned, they stay until then.
func (o owner) defaults(root *kinds.Node) *fieldpath.Set {
	found := fieldpath.NewSet()
	if o.entry.Get("operation").Text() != "Update" {
		return found
	}
	o.fields.Iterate(func(path fieldpath.Path) {
		node := root
		var property *kinds.Property
		for _, step := range path {
			if step.FieldName == nil {
				node, property = node.Item(), nil
			} else {
				node, property = node.Field(*step.FieldName), node.Property(*step.FieldName)
			}
		}
		if property != nil && (node.GoTyped || property.Default != nil || node.HasFixedFields()) {
			found.Insert(path)
		}
	})
	return found
}

// Handover returns a JSON merge patch that makes the field manager the one owner
// of fields that others wrote for this resource before: ahead of an import, or
// under a former name. Without it they could not be removed.
//
// It takes the server's answer to the write, and returns nil if nothing is left
// to do. Otherwise send the patch, then the write again. The patch fails with a
// conflict if the object has changed in between.
func (w *Write) Handover(response map[string]any) ([]byte, error) {
	if !w.adopts && w.formerManager == "" && len(w.formerKeys) == 0 {
		return nil, nil
	}
	object, _ := tree.FromGo(response)
	owners, err := ownersOf(object)
	if err != nil {
		return nil, err
	}
	us := slices.IndexFunc(owners, func(o owner) bool { return o.applies(w.FieldManager) })
	if us < 0 {
		return nil, nil
	}
	ours, changed := owners[us].fields, false
	for _, key := range w.formerKeys {
		path := fieldpath.MakePathOrDie("data", key)
		if object.Dig("data", key) != nil && !slices.ContainsFunc(owners, func(o owner) bool { return o.fields.Has(path) }) {
			ours.Insert(path)
			changed = true
		}
	}
	for i, other := range owners {
		switch {
		case w.formerManager != "" && other.applies(w.formerManager):
			owners[us].fields, owners[i].fields = ours.Union(other.fields), fieldpath.NewSet()
		case w.adopts && i != us && !other.isSubresource():
			owners[i].fields = other.fields.Difference(ours).Difference(other.defaults(w.root))
		}
		changed = changed || i != us && !owners[i].fields.Equals(other.fields)
	}
	if !changed {
		return nil, nil
	}
	return patchOf(owners, object.Dig("metadata", "resourceVersion").Text())
}

func ownersOf(object *tree.Value) ([]owner, error) {
	var owners []owner
	for _, entry := range object.Dig("metadata", "managedFields").Items() {
		fields := fieldpath.NewSet()
		text, _ := json.Marshal(entry.Get("fieldsV1").ToGo()) // it was JSON
		if err := fields.FromJSON(bytes.NewReader(text)); err != nil {
			return nil, fmt.Errorf("the object's managedFields cannot be read: %w", err)
		}
		owners = append(owners, owner{entry, fields})
	}
	return owners, nil
}

func patchOf(owners []owner, resourceVersion string) ([]byte, error) {
	var entries []any
	for _, o := range owners {
		fields, err := o.fields.ToJSON()
		if err != nil {
			return nil, err
		}
		if entry, isObject := o.entry.ToGo().(map[string]any); isObject && !o.fields.Empty() {
			entry["fieldsV1"] = json.RawMessage(fields)
			entries = append(entries, entry)
		}
	}
	return json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": resourceVersion, "managedFields": entries}})
}

// removedStringData returns the keys that leave a Secret's stringData. If another
// provider wrote them that way, nobody owns their entries in data.
func removedStringData(previous, want *tree.Value) []string {
	var keys []string
	for _, field := range previous.Get("stringData").Fields() {
		if isSecret(previous) && !field.Value.IsNull() && want.Dig("data", field.Key) == nil {
			keys = append(keys, field.Key)
		}
	}
	return keys
}
