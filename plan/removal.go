package plan

import (
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// removal is a field that a write takes off the object, although the prior manifest lacks it too.
type removal struct {
	// path leads into the stored object.
	path  diag.Path
	cause cause
}

type cause uint8

const (
	// outdated is a derived default, which the server derives anew.
	outdated cause = iota
	// outdatedOrSet is the same in an object that is taken over, where someone may have set it.
	outdatedOrSet
	excluded
	maybeExcluded
	sentByFailedWrite
)

var removalWarnings = map[cause]string{
	outdatedOrSet:     "will be removed, since the manifest changes the fields that the server derives it from",
	excluded:          "will be removed, since the object cannot have it beside the manifest's fields",
	maybeExcluded:     "will lose what the object cannot have beside the manifest's fields, some of which are not known yet",
	sentByFailedWrite: "will be removed: an apply that was reported as failed set it, and the manifest does not have it",
}

func (e *edit) removalsIn(object *tree.Value) []removal {
	var found []removal
	root, staleness := e.kind.root(), outdated
	if e.takesOver() {
		found, staleness = exclusions(e.want, object, root), outdatedOrSet
		for _, d := range departures(e.want, object, root, nil) {
			if held, exists := locate(object, root, nameOf(e.want, root, d.path())); exists && d.added && e.adopts() && !e.policy.tolerates(d) {
				found = append(found, removal{slices.Concat(held.path, d.path()[len(held.path):]), excluded})
			}
		}
	}
	if !e.config.Patch {
		found = append(found, e.displacedIn(object)...)
		for _, path := range stored.StaleDefaults(object, e.owned(), e.want, e.kind.Kind) {
			if e.isBesideHandEdit(nameOf(object, root, path), e.driftedFields()) {
				found = append(found, removal{path, outdatedOrSet})
			} else {
				found = append(found, removal{path, staleness})
			}
		}
	}
	for name := range e.memory.sent().All() {
		if _, wanted := locate(e.want, root, name); !wanted {
			if held, exists := locate(object, root, name); exists {
				found = append(found, removal{held.path, sentByFailedWrite})
			}
		}
	}
	return found
}

var conversionWebhook = managed.MakePathOrDie("spec", "conversion", "webhook")

// displacedIn returns what others hold in an object of ours, and what cannot stand beside the
// manifest's fields: a probe's other handler that a person chose, or the rest of a dropped conversion
// webhook, whose caBundle an injector owns.
func (e *edit) displacedIn(object *tree.Value) []removal {
	if e.takesOver() || len(e.memory.Holders) == 0 {
		return nil
	}
	var found []removal
	root, changed, edited := e.kind.root(), e.driftedFields(), e.editedPaths()
	for ours := range leavesOf(e.want, root) {
		if edited.Touches(ours.path) {
			changed.Insert(ours.name)
		}
	}
	for _, removed := range exclusions(e.want, object, root) {
		if e.isBesideHandEdit(nameOf(object, root, removed.path), changed) {
			found = append(found, removed)
		}
	}
	webhook, wasOurs := locate(e.before, root, conversionWebhook)
	if e.prior.ID().isCRD() && wasOurs && lacks(e.want, root, conversionWebhook) && len(e.memory.Holders.below(conversionWebhook)) > 0 {
		found = append(found, removal{webhook.path, excluded})
	}
	return found
}

// isBesideHandEdit reports whether only persons hold a field, and the write changes something next to it.
func (e *edit) isBesideHandEdit(name managed.Path, changed *managed.Set) bool {
	return len(name) > 0 && e.memory.Holders.below(name).arePersons() && overlaps(changed, name[:len(name)-1])
}

// warningsOf names each removal, but none inside another.
func warningsOf(removals []removal) diag.List {
	var found diag.List
	for _, removed := range removals {
		inside := slices.ContainsFunc(removals, func(other removal) bool {
			return len(other.path) < len(removed.path) && isWithin(removed.path, other.path)
		})
		if message := removalWarnings[removed.cause]; message != "" && !inside {
			found = append(found, warning(removed.path, "%s", message))
		}
	}
	return found
}
