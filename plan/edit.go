package plan

import (
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// edit is the step from a prior state to a configuration. Plan and Apply build the
// same one, so that a write does what its plan said.
type edit struct {
	prior, config State
	memory        private
	policy        policy
	view          view
	// written is the manifest. Previous is the prior one, which is nil if the resource
	// has not written the object yet, as after an import.
	written, previous, writeOnly *tree.Value
	// manager is the field manager of the write, and formerManager that of the one before.
	manager, formerManager string

	// fit sets the rest. Want and before are the requests of written and previous.
	kind                         kind
	want, before, wantsWriteOnly *tree.Value
	removals                     []removal
	// knownObject is the result of known.
	knownObject *tree.Value
}

func newEdit(prior, config State) (*edit, diag.List) {
	e := &edit{prior: prior, config: config}
	written, found := tfvalue.Read(config.Manifest)
	var problems diag.List
	e.policy, problems = newPolicy(config, written)
	found = append(found, problems...)
	e.view, problems = newView(config)
	found = append(found, problems...)
	e.written = concealed(written)
	e.writeOnly, problems = readWriteOnly(config, written)
	found = append(found, problems...)
	if prior.exists() {
		var err error
		if e.memory, err = readPrivate(prior.Private); err != nil {
			return nil, append(found, failure(err))
		}
		if !e.memory.Imported {
			e.previous = treeOf(prior.Manifest)
		}
		if e.isMoved() {
			e.previous = withWithheldUnknown(e.previous)
		}
	}
	e.chooseManager()
	return e, found
}

// fit makes the requests, and reports wrong fields, types and paths.
func (e *edit) fit(k kind) diag.List {
	var found diag.List
	e.kind = k
	e.want, found = k.request(e.config.client(), e.written)
	if e.before = e.want; !tree.Equal(e.written, e.previous) {
		e.before, _ = k.request(e.config.client(), e.previous)
	}
	found = slices.Concat(found, e.fitWriteOnly(), e.view.checkPaths(k.root()))
	e.policy.byHand = e.handEdits()
	e.forgetSecretValues()
	return found
}

// adopts reports whether the write takes over an object that the resource has not written.
// It holds for a create too, which has nothing to take over unless Adopt is set.
func (e *edit) adopts() bool { return e.previous == nil && !e.config.Patch }

// takesOver reports whether the write takes the manifest's fields from all their managers.
func (e *edit) takesOver() bool { return e.adopts() || e.renames() && !e.config.hasOwnManager() }

func (e *edit) isMadeAnew() bool {
	uid := e.prior.refreshedUID()
	return e.memory.UID != "" && uid != "" && uid != e.memory.UID
}

// drift returns the departures of the last refresh that the write sets back.
func (e *edit) drift() []departure {
	return slices.DeleteFunc(slices.Clone(e.memory.Drift), e.policy.tolerates)
}

func (e *edit) driftedFields() *managed.Set {
	names := managed.NewSet()
	for _, d := range e.drift() {
		names.Insert(nameOf(e.before, e.kind.root(), d.path()))
	}
	return names
}

func (e *edit) priorView() view {
	v, _ := newView(e.prior) // it was checked when it was planned
	return v
}

// isSettled reports whether there is nothing to write.
func (e *edit) isSettled() bool {
	return e.previous != nil && !e.written.HasUnknown() && tree.Equal(e.written, e.previous) && !e.config.SettingsUnknown &&
		len(e.drift()) == 0 && e.memory.Sent.IsZero() && !e.memory.Unseen && len(e.memory.SentBy) == 0 && !e.isMadeAnew() && !e.renames() &&
		e.prior.WriteOnlyVersion == e.config.WriteOnlyVersion && !reveals(e.prior, e.config)
}

// known returns the object as of the last refresh. What the state hides of it is
// taken to be as the resource last wrote it.
func (e *edit) known() *tree.Value {
	if e.knownObject == nil {
		root := e.kind.root()
		e.knownObject = conform.Lenient(treeOf(e.prior.Object), root)
		if isSecret(e.knownObject) || len(e.prior.SensitiveFields) > 0 || e.prior.ObjectFields != nil {
			e.knownObject = completed(e.knownObject, e.owned(), root)
		}
		e.knownObject = concealed(e.knownObject)
	}
	return e.knownObject
}

// owned returns the request whose fields are the resource's own before the write.
func (e *edit) owned() *tree.Value {
	if e.before == nil {
		return e.want
	}
	return e.before
}

// completed fills what an object lacks from a request.
func completed(object, request *tree.Value, node *kinds.Node) *tree.Value {
	if object.IsNull() {
		return request
	}
	if object.Kind() == tree.List && request.Kind() == tree.List {
		partners := planned.Counterparts(object, request, node)
		return object.MapItems(func(i int, item *tree.Value) *tree.Value {
			if partners[i] == diff.Unpaired {
				return item
			}
			return completed(item, request.Items()[partners[i]], node.Item())
		})
	}
	for _, field := range request.Fields() {
		if held := object.Get(field.Key); object.Kind() == tree.Object {
			if whole := completed(held, field.Value, node.Field(field.Key)); whole != held {
				object = object.With(field.Key, whole)
			}
		}
	}
	return object
}

// editedPaths returns the places in want that differ from the last request, or that a
// write which was reported as failed has set.
func (e *edit) editedPaths() *planned.Overlay {
	root := e.kind.root()
	edited := planned.Edits(e.owned(), e.want, root)
	for name := range e.memory.sent().All() {
		if part, exists := locate(e.want, root, name); exists {
			edited.Set(part.path, nil)
		}
	}
	return edited
}

// full returns a manifest or a request with the write-only fields in it.
func (e *edit) full(v, writeOnly *tree.Value) *tree.Value {
	return client.WithWriteOnly(v, writeOnly, e.kind.root())
}
