package plan

import (
	"fmt"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func warning(path diag.Path, format string, args ...any) diag.Diagnostic {
	return diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeValue, Path: path, Message: fmt.Sprintf(format, args...)}
}

// notices returns the warnings about what the write does that its manifest does not show.
func (e *edit) notices(inPlace bool) diag.List {
	var found diag.List
	metadata := e.written.Get("metadata")
	if metadata.Kind() == tree.Object && isBlank(metadata.Get("namespace")) && e.kind.scope() == kinds.Namespaced {
		found = append(found, diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeRequired, Path: diag.Path{diag.Key("metadata"), diag.Key("namespace")},
			Message: fmt.Sprintf("is not set, so the object goes into the namespace %q", object.DefaultNamespace)})
	}
	if !inPlace {
		return found
	}
	if e.isMadeAnew() {
		found = append(found, warning(nil, "the object was deleted and made anew outside Terraform; this apply makes the new one the resource's own"))
	}
	return slices.Concat(found, e.overwriteWarnings(), e.stayWarnings(), e.keptWarning(), warningsOf(e.removals))
}

func (e *edit) terminatingWarning() diag.List {
	if !e.memory.Terminating {
		return nil
	}
	return diag.List{warning(diag.Path{diag.Key("metadata"), diag.Key("deletionTimestamp")},
		"the object is Terminating: someone has deleted it, and it goes once its finalizers let it, whatever this apply does")}
}

// overwriteWarnings names the drift, and the other values that the write takes from someone, or cannot take.
func (e *edit) overwriteWarnings() diag.List {
	var found diag.List
	root, contested := e.kind.root(), e.contestedFields()
	for _, d := range e.drift() {
		name := nameOf(e.before, root, d.path())
		if wanted, exists := locate(e.want, root, name); (exists || !lacks(e.want, root, name)) && !contested.Has(name) {
			path := d.path()
			if exists { // an item may have moved
				path = slices.Concat(wanted.path, path[len(name):])
			}
			found = append(found, warning(path, "was changed outside Terraform, and will be set back"))
		}
	}
	for name := range contested.All() {
		wanted, _ := locate(e.want, root, name)
		found = append(found, e.contestWarning(wanted))
	}
	return found
}

// contestedFields returns the values that the write changes and that someone else holds,
// less the hand edits that it simply sets back.
func (e *edit) contestedFields() *managed.Set {
	found, root := managed.NewSet(), e.kind.root()
	if len(e.memory.Holders) == 0 || e.takesOver() || e.config.ForceConflicts {
		return found
	}
	edited, departed := e.editedPaths(), managed.NewSet()
	for _, d := range e.memory.Drift {
		if !e.policy.tolerates(d) && !d.Gone || edited.Touches(d.path()) {
			departed.Insert(nameOf(e.before, root, d.path()))
		}
	}
	for ours := range leavesOf(e.want, root) {
		others := e.memory.Holders.of(ours.name)
		if len(others) == 0 {
			continue
		}
		_, wasOurs := locate(e.before, root, ours.name)
		isEdited := !wasOurs || edited.Touches(ours.path)
		held, exists := locate(e.known(), root, ours.name)
		switch {
		case wasOurs && others.arePersons():
		case isEdited && exists && !ours.value.HasUnknown() && !e.isHidden(ours.path) && len(departures(ours.value, held.value, ours.node, nil)) == 0:
		case departed.Has(ours.name), isEdited && (!wasOurs || !e.memory.Rewritten.has(ours.name)):
			found.Insert(ours.name)
		}
	}
	return found
}

func (e *edit) isHidden(path diag.Path) bool { return e.priorView().hides(e.written, path) }

func (e *edit) contestWarning(ours part) diag.Diagnostic {
	others := e.memory.Holders.of(ours.name)
	if others.arePersons() && !e.config.Patch {
		return warning(ours.path, "was set by hand, with %s, and will be overwritten", others)
	}
	if !e.config.Patch || !others.arePersons() {
		others = others.controllers()
	}
	found := warning(ours.path, "is held by the field manager %s, so the apply will conflict", others)
	if ours.value.HasUnknown() || e.isHidden(ours.path) && !e.driftedFields().Has(ours.name) {
		found.Message += " unless the values are equal"
	}
	found.Help = "to take the field over, set force_conflicts in a field_manager block; to leave it, remove it from the manifest, or list it in computed_fields"
	return found
}

// stayWarnings names what leaves the manifest, but not the object.
func (e *edit) stayWarnings() diag.List {
	var found diag.List
	var item diag.Path
	for _, d := range e.droppedParts(e.want, e.memory.Holders) {
		isRemoved := slices.ContainsFunc(e.removals, func(removed removal) bool { return removed.cause == excluded && isWithin(d.path, removed.path) })
		isValue := d.isItem() || planned.IsAtomic(d.value, d.node) || d.value.Len() == 0
		if len(d.keepers) == 0 || !isValue || isRemoved || item != nil && isWithin(d.path, item) {
			continue
		}
		item = d.path
		found = append(found, warning(d.path, "leaves the manifest, but will stay on the object, since the field manager %s holds it", d.keepers))
	}
	return append(found, e.restoreWarnings(e.want)...)
}

func isWithin(path, outer diag.Path) bool {
	return len(outer) <= len(path) && slices.Equal(path[:len(outer)], outer)
}

// Preview returns what the plan of a new resource should say about an object that exists:
// what an adoption removes and keeps, and where a patch will conflict. Live may be nil.
func (p Planner) Preview(config State, live map[string]any) diag.List {
	e, found := newEdit(State{}, config)
	if live == nil || found.HasErrors() || !config.Adopt && !config.Patch {
		return nil
	}
	current, k, err := p.identify(live)
	if err != nil || e.fit(k).HasErrors() || e.observe(&e.memory, current) != nil {
		return nil // Plan and Apply report these
	}
	e.knownObject = current
	if config.Patch {
		return e.overwriteWarnings()
	}
	e.removals, e.memory.Found = e.removalsIn(current), foundIn(current, k)
	adoption := diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeTerraform, Path: diag.Path{diag.Key("if_exists")},
		Message: "the object exists, so this create takes it over, and overwrites the fields that the manifest has"}
	return slices.Concat(diag.List{adoption}, e.terminatingWarning(), e.keptWarning(), warningsOf(e.removals))
}
