package plan

import (
	"encoding/json"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// earlierValue is what a field held before a patch first wrote it.
type earlierValue struct {
	// Field has the one name.
	Field fieldSet `json:"field"`
	// Value is left out if it is secret.
	Value  json.RawMessage `json:"value,omitempty"`
	Owners []formerOwner   `json:"owners,omitempty"`
}

type formerOwner struct {
	Manager     string `json:"manager"`
	Operation   string `json:"operation"`
	Subresource string `json:"subresource,omitempty"`
}

func (v earlierValue) name() managed.Path {
	for name := range v.Field.orEmpty().All() {
		return name.Copy()
	}
	return nil
}

// noteEarlierValues adds the values that a patch is about to write over for the first time.
func (w *Write) noteEarlierValues(all *owners, us *owner) {
	e, root := w.edit, w.edit.kind.root()
	isAnother := e.memory.UID != "" && e.memory.UID != w.live.Dig("metadata", "uid").Text()
	// What a failed write noted holds only if that write landed.
	e.memory.Earlier = slices.DeleteFunc(e.memory.Earlier, func(earlier earlierValue) bool {
		return isAnother || !us.fields.Has(earlier.name()) && lacks(e.before, root, earlier.name())
	})
	noted, writeOnly := managed.NewSet(), fieldsOf(e.wantsWriteOnly, root)
	for _, earlier := range e.memory.Earlier {
		noted.Insert(earlier.name())
	}
	for sent := range leavesOf(w.body, root) {
		held, exists := locate(w.live, root, sent.name)
		_, wasOurs := locate(e.before, root, sent.name)
		isSecret := e.isSecretAt(held) || writeOnly.Has(sent.name)
		// The name of a set's item is its value.
		if !exists || wasOurs && !isAnother || noted.Has(sent.name) || us.fields.Has(sent.name) || isSecret && sent.isItem() {
			continue
		}
		earlier := earlierValue{Field: fieldSet{managed.NewSet(sent.name)}}
		if !isSecret {
			earlier.Value, _ = json.Marshal(held.value.ToExactGo()) // it was JSON
		}
		for _, o := range all.entries {
			if o.fields.Has(sent.name) {
				earlier.Owners = append(earlier.Owners, formerOwner{o.manager(), o.operation(), o.subresource()})
			}
		}
		e.memory.Earlier = append(e.memory.Earlier, earlier)
	}
}

func (e *edit) isSecretAt(p part) bool {
	return p.value != nil && (isSecret(e.written) && p.path[0] == diag.Key("data") || e.view.touchesSensitive(p.path) ||
		source.Conceal(newText(p.value.Text())).IsSensitive())
}

// forgetSecretValues drops the earlier values of the fields that have become sensitive or write-only.
func (e *edit) forgetSecretValues() {
	if len(e.memory.Earlier) == 0 {
		return
	}
	root := e.kind.root()
	request, writeOnly := e.full(e.want, e.wantsWriteOnly), fieldsOf(e.wantsWriteOnly, root)
	for i, earlier := range e.memory.Earlier {
		if p, exists := locate(request, root, earlier.name()); exists && (e.view.touchesSensitive(p.path) || writeOnly.Has(p.name)) {
			e.memory.Earlier[i].Value = nil
		}
	}
}

// withEarlierValues adds to a request the earlier value of each field that it no longer has,
// unless someone has written the field since. In place of a secret one, the live value stays.
func (w *Write) withEarlierValues(request *tree.Value, all *owners, us *owner) *tree.Value {
	root, others, restored := w.edit.kind.root(), all.others(us), request
	for _, earlier := range w.edit.memory.Earlier {
		name := earlier.name()
		held, exists := locate(w.live, root, name)
		if !exists || !lacks(request, root, name) || !us.fields.Has(name) || others.Has(name) {
			continue
		}
		if earlier.Value != nil {
			held.value, _ = yamljson.ParseJSON("", earlier.Value)
		}
		restored, w.restored = withPart(restored, part{value: w.live, node: root}, name, held.value), append(w.restored, earlier)
	}
	return restored
}

// withPart sets a value by its name. A list's item that is missing gets its keys from the live object.
func withPart(v *tree.Value, live part, name managed.Path, value *tree.Value) *tree.Value {
	if len(name) == 0 {
		return value
	}
	held, _ := locate(live.value, live.node, name[:1])
	if key := name[0].FieldName; key != nil {
		return v.With(*key, withPart(v.Get(*key), held, name[1:], value))
	}
	items := slices.Clone(v.Items())
	i := slices.IndexFunc(items, func(item *tree.Value) bool { return itemName(item, live.node).Equals(name[0]) })
	if i < 0 {
		i, items = len(items), append(items, only(held.value, live.node.ListKeys...))
	}
	items[i] = withPart(items[i], held, name[1:], value)
	return tree.NewList(items, tree.Pos{})
}

// giveBack returns the restored fields to their former owners. From then on, Body lacks them.
func (w *Write) giveBack(all *owners, us *owner) {
	w.setBody(w.request)
	for _, earlier := range w.restored {
		for _, former := range earlier.Owners {
			if us.fields.Has(earlier.name()) {
				o := all.entry(former.Manager, former.Operation, former.Subresource)
				o.fields = o.fields.Union(earlier.Field.Set)
			}
		}
	}
	us.fields = sentWith(w.body, w.edit.kind.root(), us.fields)
}

// remainingEarlierValues returns those of the fields that the patch still writes.
func (w *Write) remainingEarlierValues() []earlierValue {
	return slices.DeleteFunc(slices.Clone(w.edit.memory.Earlier), func(earlier earlierValue) bool {
		return lacks(w.request, w.edit.kind.root(), earlier.name())
	})
}

// restoreWarnings says what becomes of the fields that a patch overwrote, and that a request lacks.
// Where the patch ends, there is no request, and only what cannot be put back needs a word.
func (e *edit) restoreWarnings(request *tree.Value) diag.List {
	var found diag.List
	root, full := e.kind.root(), e.full(request, e.wantsWriteOnly)
	for _, earlier := range e.memory.Earlier {
		name := earlier.name()
		_, inManifest := locate(e.before, root, name)
		isKept := request != nil && !inManifest && !e.sendsWriteOnly()
		if isKept || !lacks(full, root, name) || len(e.memory.Holders.of(name)) > 0 {
			continue
		}
		if path := pathOf(e.known(), root, name); earlier.Value == nil {
			found = append(found, warning(path, "will stay as the patch set it: its earlier value is secret, so it was never stored"))
		} else if request != nil {
			found = append(found, warning(path, "leaves the patch, and gets back the value that it had before"))
		}
	}
	return found
}

// Withdraw returns the write that ends a patch, whose object must exist. It takes off the fields that the
// patch added, and puts back those that it overwrote, unless someone has written them since. The
// warnings name the secret values that it cannot put back.
//
// Send it like any write, with Prelude and Handover. If the server refuses it, since the object
// cannot do without an added field, send Disown instead.
func (p Planner) Withdraw(prior State, live map[string]any) (*Write, diag.List) {
	e, found := newEdit(prior, prior)
	if found.HasErrors() {
		return nil, found
	}
	w := &Write{FieldManager: e.formerManager, edit: e, live: treeOfObject(live)}
	k, _, _ := p.lookup(w.live.Get("apiVersion").Text(), w.live.Get("kind").Text())
	e.fit(k) // a field that its schema has lost since is taken off all the same
	e.manager, e.knownObject, w.isGone = e.formerManager, w.live, p.isGone(k, prior.ID().Kind)
	all, us, err := e.gather(w.live)
	if err != nil {
		return nil, diag.List{failure(err)}
	}
	e.want, w.request = identityOf(w.live), identityOf(w.live)
	w.setBody(w.withEarlierValues(w.request, all, us))
	e.memory.Earlier, e.memory.Holders = w.restored, nil
	return w, e.restoreWarnings(nil)
}

// Disown returns a JSON merge patch, or nil, that leaves the fields of the write's manager
// on the live object, but no longer as its own.
func (w *Write) Disown(live map[string]any) ([]byte, error) {
	all, err := ownersOf(treeOfObject(live))
	if err != nil {
		return nil, err
	}
	us := all.applier(w.FieldManager)
	all.preserve(us.fields)
	us.fields = managed.NewSet()
	return all.patch(nil)
}
