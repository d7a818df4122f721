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
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

type updateValidator interface {
	ValidateUpdate(resource, old *manifest.Value, s *schema.Schema) diag.List
}

type applyValidator interface {
	ValidateApply(resource, old, owned *manifest.Value, s *schema.Schema) diag.List
}

// judgeUpdate reports false if the Validator knows only creates.
func (p Planner) judgeUpdate(e *edit, rules *schema.Schema) (diag.List, bool) {
	switch validator := p.Validator.(type) {
	case applyValidator:
		request, old, owned := e.update()
		return validator.ValidateApply((*manifest.Value)(request), (*manifest.Value)(old), (*manifest.Value)(owned), rules), true
	case updateValidator: // it cannot be told whose a stored field is, so it gets the two manifests
		sent := func(v *tree.Value) *manifest.Value {
			return (*manifest.Value)(e.full(v, e.wantsWriteOnly).AsFromTerraform())
		}
		return validator.ValidateUpdate(sent(e.want), sent(e.owned()), rules), true
	}
	return nil, false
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
	if inPlace && e.known().Get("apiVersion").Text() == e.kind.APIVersion {
		var judged bool
		if asUpdate, judged = p.judgeUpdate(e, rules); judged && !asUpdate.HasErrors() {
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
	help := `the server will refuse this update; to delete the object and make it anew, use -replace, or set on_immutable = "replace"`
	if replace {
		help = fmt.Sprintf("the object is deleted and made anew, since on_immutable is %q", e.config.OnImmutable)
	}
	return withLoss(help, e.kind)
}

// update returns the request and the stored object as the server will meet them, and the
// resource's own part of that object. A value that was neither edited nor has drifted stays
// as it is stored, whoever rewrote it.
func (e *edit) update() (request, old, owned *tree.Value) {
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
	names := fieldsOf(e.owned(), root)
	for _, removed := range e.removals {
		names.Insert(nameOf(old, root, removed.path))
	}
	old = e.full(old, e.wantsWriteOnly)
	return e.full(kept.Over(e.want), e.wantsWriteOnly).AsFromTerraform(), old, part{value: old, node: root}.within(names)
}

// within returns the value less the parts that a set does not lead to. An item keeps its keys.
func (p part) within(names *managed.Set) *tree.Value {
	if planned.IsAtomic(p.value, p.node) {
		return p.value
	}
	var items []*tree.Value
	for i, item := range p.value.Items() {
		if child := p.child(diag.Index(i)); overlaps(names, child.name) {
			own := child.within(names)
			for _, key := range p.node.ListKeys {
				if item.Get(key) != nil {
					own = own.With(key, item.Get(key))
				}
			}
			items = append(items, own)
		}
	}
	if p.value.Kind() == tree.List {
		return tree.NewList(items, tree.Pos{})
	}
	return p.value.MapFields(func(field tree.Field) *tree.Value {
		if child := p.child(diag.Key(field.Key)); overlaps(names, child.name) {
			return child.within(names)
		}
		return nil
	})
}
