package plan

import (
	"fmt"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

type updateValidator interface {
	ValidateUpdate(resource, old *manifest.Value, s *schema.Schema) diag.List
}

// judge finds what would make the server refuse the write, and says whether to replace
// the object for it. What only an update is refused for is a warning, since an error
// would block -replace too.
func (p Planner) judge(e *edit, inPlace bool) (found diag.List, replace bool) {
	if p.Validator == nil || e.kind.Kind == nil || e.config.Patch || e.writeOnly.IsUnknown() {
		return nil, false
	}
	rules := p.rulesOf(e.kind)
	var asUpdate diag.List
	if validator, can := p.Validator.(updateValidator); can && inPlace && e.known().Get("apiVersion").Text() == e.kind.APIVersion {
		request, old := e.update()
		if asUpdate = validator.ValidateUpdate((*manifest.Value)(request), (*manifest.Value)(old), rules); !asUpdate.HasErrors() {
			return asUpdate, false
		}
	}
	sendable := e.config.client().Sendable(e.full(e.written, e.writeOnly), e.kind.Kind)
	if e.want.Dig("metadata", "name").IsUnknown() && sendable.Get("metadata").Len() > 0 { // or a missing one is reported twice
		sendable = stored.EditMetadata(sendable, func(metadata *tree.Value) *tree.Value { return metadata.With("name", unknown()) })
	}
	if found = p.Validator.Validate((*manifest.Value)(sendable), rules); found.HasErrors() {
		return found, false
	}
	refusals := slices.DeleteFunc(asUpdate, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	madeDuringApply := p.NothingRead && e.memory.Refreshed
	replace = !madeDuringApply && slices.ContainsFunc(refusals, e.callsForReplacement) &&
		client.OnImmutable(e.config.OnImmutable).Replaces(e.kind.Kind, e.known())
	for _, refusal := range refusals {
		refusal.Severity = diag.Warning
		if e.callsForReplacement(refusal) {
			refusal.Help = e.replacementHelp(replace)
		} else if replace {
			continue
		}
		found = append(found, refusal)
	}
	return found, replace
}

// callsForReplacement leaves out a built-in object that the fields of others make
// invalid, and a value that is not known yet. Nor does it undo, by a delete, someone else's
// change that an update would take for a conflict.
func (e *edit) callsForReplacement(refusal diag.Diagnostic) bool {
	value, _ := planned.At(e.want, nil, refusal.Path)
	return (refusal.Code == diag.CodeImmutable || !e.kind.Builtin) && !value.IsUnknown() &&
		(len(e.drift()) == 0 || e.config.ForceConflicts || e.editedPaths().Touches(refusal.Path))
}

func (e *edit) replacementHelp(replace bool) string {
	if replace {
		return fmt.Sprintf("the object is deleted and made anew, since on_immutable is %q", e.config.OnImmutable)
	}
	return `the server will refuse this update; to delete the object and make it anew, use -replace, or set on_immutable = "replace"`
}

// update returns the request and the stored object as the server will meet them. A value
// that was neither edited nor has drifted stays as it is stored, whoever rewrote it.
func (e *edit) update() (request, old *tree.Value) {
	root := e.kind.root()
	old = e.known()
	edited, drifted, drift := e.editedPaths(), managed.NewSet(), e.drift()
	if e.previous == nil {
		drift = slices.DeleteFunc(departures(e.want, old, root, nil), e.policy.tolerates)
	}
	for _, d := range drift {
		drifted.Insert(nameOf(e.owned(), root, d.path()))
	}
	var kept planned.Overlay
	for ours := range leavesOf(e.want, root) {
		if held, exists := locate(old, root, ours.name); exists && !edited.Touches(ours.path) && !overlaps(drifted, ours.name) {
			kept.Set(ours.path, held.value)
		}
	}
	owned := fieldsOf(e.owned(), root)
	for _, removed := range e.removals {
		owned.Insert(nameOf(old, root, removed.path))
	}
	fields, _ := owned.ToJSON() // its keys were JSON
	fieldsV1, _ := yamljson.ParseJSON("", fields)
	entry := tree.NewObject(nil, tree.Pos{}).With("manager", newText(e.config.manager())).With("operation", newText("Apply")).With("fieldsV1", fieldsV1)
	old = stored.EditMetadata(e.full(old, e.wantsWriteOnly), func(metadata *tree.Value) *tree.Value {
		return metadata.With("managedFields", tree.NewList([]*tree.Value{entry}, tree.Pos{}))
	})
	return e.full(kept.Over(e.want), e.wantsWriteOnly).AsFromTerraform(), old
}
