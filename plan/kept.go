package plan

import (
	"slices"
	"strings"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// foundIn returns the values and items that someone wrote to an object, as opposed to the server.
func foundIn(live *tree.Value, k kind) fieldSet {
	found := managed.NewSet()
	for p := range partsOf(asWritten(live, k), k.root()) {
		if (p.isItem() || planned.IsAtomic(p.value, p.node) || p.value.Len() == 0) && !isIdentity(p.path) {
			found.Insert(p.name)
		}
	}
	return fieldSet{found}
}

// keptWarning names what an object that is taken over has beyond the manifest. An import's
// plan shows those fields leaving manifest, but the apply does not remove them.
func (e *edit) keptWarning() diag.List {
	if !e.adopts() {
		return nil
	}
	root, request := e.kind.root(), e.full(e.want, e.wantsWriteOnly)
	defaulted := request
	if e.kind.Kind != nil && !request.HasUnknown() {
		defaulted = stored.Object(request, e.kind.Kind)
	}
	isDefault := func(name managed.Path) bool { // such as a Pod's request, which follows its limit
		filled, exists := locate(defaulted, root, name)
		held, _ := locate(e.known(), root, name)
		return exists && stored.Same(filled.value, held.value, held.node)
	}
	var kept []diag.Path
	for name := range e.memory.Found.orEmpty().All() {
		path := pathOf(e.known(), root, name)
		isRemoved := slices.ContainsFunc(e.removals, func(removed removal) bool { return removed.cause != maybeExcluded && isWithin(path, removed.path) })
		if lacks(request, root, name) && !isRemoved && !isDefault(name) && !e.isInKeptItem(request, name) {
			kept = append(kept, path)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	lines := make([]string, len(kept))
	for i, path := range kept {
		lines[i] = "\n  " + path.String()
	}
	found := warning(nil, "the object has fields that the manifest lacks, and the apply keeps them:%s", strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), ""))
	found.Help = "to remove one, put it in the manifest for this apply, and drop it in the next"
	return diag.List{found}
}

// isInKeptItem reports whether a field is inside a list's item that is named as a whole.
func (e *edit) isInKeptItem(request *tree.Value, name managed.Path) bool {
	for i, element := range name[:len(name)-1] {
		if element.FieldName == nil && lacks(request, e.kind.root(), name[:i+1]) {
			return true
		}
	}
	return false
}
