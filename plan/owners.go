package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// placeholderManager is the server's own name for the owner of fields that nobody applied.
const placeholderManager = "before-first-apply"

// owner is one entry of managedFields.
type owner struct {
	entry *tree.Value
	// fields starts as original, and is replaced, never changed in place.
	fields, original *managed.Set
}

func (o *owner) manager() string { return o.entry.Get("manager").Text() }

func (o *owner) operation() string { return o.entry.Get("operation").Text() }

func (o *owner) subresource() string { return o.entry.Get("subresource").Text() }

func (o *owner) isSubresource() bool { return o.subresource() != "" }

func (o *owner) is(manager, operation, subresource string) bool {
	return o.manager() == manager && o.operation() == operation && o.subresource() == subresource
}

// defaults returns the fields that the owner may hold only because the server
// filled them in: a create or update is credited with those too. They would keep
// half a block alive when the manifest drops it. Unowned, they stay until then.
func (o *owner) defaults(root *kinds.Node) *managed.Set {
	found := managed.NewSet()
	if o.operation() != "Update" {
		return found
	}
	for path := range o.fields.All() {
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
	}
	return found
}

// owners is an object's managedFields, as they are read and then corrected.
type owners struct {
	object  *tree.Value
	entries []*owner
}

func ownersOf(object *tree.Value) (*owners, error) {
	all := &owners{object: object}
	for _, entry := range object.Dig("metadata", "managedFields").Items() {
		fields := managed.NewSet()
		text, _ := json.Marshal(entry.Get("fieldsV1").ToGo()) // it was JSON
		if err := fields.FromJSON(bytes.NewReader(text)); err != nil {
			return all, fmt.Errorf("the object's managedFields cannot be read: %w", err)
		}
		all.entries = append(all.entries, &owner{entry, fields, fields})
	}
	return all, nil
}

// entry returns a manager's entry, which starts empty if it has none.
func (all *owners) entry(manager, operation, subresource string) *owner {
	if i := slices.IndexFunc(all.entries, func(o *owner) bool { return o.is(manager, operation, subresource) }); i >= 0 {
		return all.entries[i]
	}
	entry, _ := tree.FromGo(map[string]any{"manager": manager, "operation": operation, "fieldsType": "FieldsV1",
		"apiVersion": all.object.Get("apiVersion").Text()})
	if subresource != "" {
		entry = entry.With("subresource", newText(subresource))
	}
	added := &owner{entry, managed.NewSet(), managed.NewSet()}
	all.entries = append(all.entries, added)
	return added
}

func (all *owners) applier(manager string) *owner { return all.entry(manager, "Apply", "") }

// others returns the fields of all but one owner.
func (all *owners) others(us *owner) *managed.Set {
	set := managed.NewSet()
	for _, o := range all.entries {
		if o != us {
			set = set.Union(o.fields)
		}
	}
	return set
}

// take makes us the one owner of some fields, and of all that is below them.
func (all *owners) take(us *owner, fields *managed.Set) {
	for _, o := range all.entries {
		if o != us && !o.isSubresource() {
			o.fields = o.fields.RecursiveDifference(fields)
		}
	}
	us.fields = us.fields.Union(fields)
}

// takeFromPersons is take that leaves controllers their share, and reaches what "kubectl scale" wrote.
func (all *owners) takeFromPersons(us *owner, fields *managed.Set) {
	for _, o := range all.entries {
		if o != us && isPerson(o.manager()) {
			o.fields = o.fields.RecursiveDifference(fields)
		}
	}
	us.fields = us.fields.Union(fields)
}

// leaveVersions moves the entries of versions that are gone to the object's own. The server
// converts the object to each entry's version, and fails every apply if it cannot.
func (all *owners) leaveVersions(isGone func(apiVersion string) bool) {
	current := all.object.Get("apiVersion")
	for _, o := range all.entries {
		if version := o.entry.Get("apiVersion").Text(); version == "" || version == current.Text() || !isGone(version) {
			continue
		}
		twin := slices.IndexFunc(all.entries, func(other *owner) bool {
			return other.is(o.manager(), o.operation(), o.subresource()) && tree.Equal(other.entry.Get("apiVersion"), current)
		})
		if twin < 0 {
			o.entry, o.original = o.entry.With("apiVersion", current), managed.NewSet()
		} else {
			all.entries[twin].fields, o.fields = all.entries[twin].fields.Union(o.fields), managed.NewSet()
		}
	}
}

// inherit gives us all fields of a manager that was the resource's before.
func (all *owners) inherit(us *owner, manager string) {
	if former := all.applier(manager); former != us {
		us.fields, former.fields = us.fields.Union(former.fields), managed.NewSet()
	}
}

// preserve leaves fields with an owner that never writes, so that no apply removes them.
func (all *owners) preserve(fields *managed.Set) {
	keeper := all.entry(placeholderManager, "Update", "")
	keeper.fields = keeper.fields.Union(fields)
}

// patch returns a JSON merge patch with the corrections and further changes, or nil if there
// are none. It fails with a conflict if the object has changed since it was read.
func (all *owners) patch(changes map[string]any) ([]byte, error) {
	if len(changes) == 0 && !slices.ContainsFunc(all.entries, func(o *owner) bool { return !o.fields.Equals(o.original) }) {
		return nil, nil
	}
	var entries []any
	for _, o := range all.entries {
		fields, err := o.fields.ToJSON()
		if err != nil {
			return nil, err
		}
		if entry, isObject := o.entry.ToGo().(map[string]any); isObject && !o.fields.Empty() {
			entry["fieldsV1"] = json.RawMessage(fields)
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		entries = []any{map[string]any{}} // how the server is told to clear them
	}
	version := all.object.Dig("metadata", "resourceVersion").Text()
	patch := map[string]any{"metadata": map[string]any{"resourceVersion": version, "managedFields": entries}}
	maps.Copy(patch, changes)
	return json.Marshal(patch)
}
