package plan

import (
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// handEdits returns the paths of the last refresh's departures that only persons hold.
func (e *edit) handEdits() map[string]bool {
	found := map[string]bool{}
	for _, d := range e.memory.Drift {
		if e.memory.Holders.below(nameOf(e.before, e.kind.root(), d.path())).arePersons() {
			found[d.key()] = true
		}
	}
	return found
}

// lateEdits returns the paths that persons have changed since the refresh. The plan did not
// name them, so the write leaves them, and the next plan shows them as drift.
func (e *edit) lateEdits(live *tree.Value, others holders) map[string]bool {
	if e.previous == nil || e.takesOver() || e.config.ForceConflicts || e.memory.Unseen {
		return nil
	}
	found, root, named, edited := map[string]bool{}, e.kind.root(), e.driftedFields(), e.editedPaths()
	for _, d := range departures(e.want, e.unmasked(live), root, nil) {
		name := nameOf(e.want, root, d.path())
		if others.below(name).arePersons() && !overlaps(named, name) && !edited.Touches(d.path()) && !e.memory.accepts(d) {
			found[d.key()] = true
		}
	}
	return found
}

// overwrittenByHand returns the values that the write changes, and that only persons hold.
// A patch overwrites one only where it has written before: the object is not its own.
func (w *Write) overwrittenByHand(live *tree.Value, others holders) *managed.Set {
	e, root, found := w.edit, w.edit.kind.root(), managed.NewSet()
	for sent := range partsOf(w.body, root) {
		if !others.below(sent.name).arePersons() {
			continue
		}
		held, exists := locate(live, root, sent.name)
		_, wasOurs := locate(e.before, root, sent.name)
		isValue := planned.IsAtomic(sent.value, sent.node) || planned.IsAtomic(held.value, held.node)
		if exists && isValue && !tree.Equal(sent.value, held.value) && (wasOurs || !e.config.Patch) {
			found.Insert(sent.name)
		}
	}
	return found
}

// dropped is a part that leaves the manifest, and of which others hold something.
type dropped struct {
	part
	// keepers are those for whom it stays. With none, it goes.
	keepers holders
	// whole is set if what others have added to it goes with it.
	whole bool
}

// droppedParts decides what becomes of the parts of the last request that the next one lacks.
func (e *edit) droppedParts(request *tree.Value, others holders) []dropped {
	var found []dropped
	root := e.kind.root()
	var walk func(parent part)
	walk = func(parent part) {
		if planned.IsAtomic(parent.value, parent.node) {
			return
		}
		for _, step := range stepsOf(parent.value) {
			p := parent.child(step)
			if len(others.below(p.name)) == 0 || isIdentity(p.path) {
				continue
			}
			if lacks(request, root, p.name) {
				d := e.fateOf(p, others)
				if found = append(found, d); d.whole {
					continue
				}
			}
			walk(p)
		}
	}
	walk(part{value: e.before, node: root})
	return found
}

func (e *edit) fateOf(p part, others holders) dropped {
	keeping := func(h holders) holders {
		return h.where(func(other holder) bool {
			return !isPerson(other.Manager) || other.Scale || e.config.Patch || fieldpath.AnyCovers(e.policy.computed, p.path)
		})
	}
	// The server removes an item whole, unless someone holds the item itself.
	if p.isItem() || planned.IsAtomic(p.value, p.node) {
		keepers := keeping(others.of(p.name))
		return dropped{p, keepers, len(keepers) == 0}
	}
	// Half a probe is invalid, where half a map of labels is not.
	isIndivisible := p.node.HasFixedFields() && (len(p.node.Required) > 0 || len(exclusive.Choices(p.node)) > 0)
	keepers := keeping(others.below(p.name))
	return dropped{p, keepers, isIndivisible && len(keepers) == 0}
}

// takeDropped takes from persons what leaves the manifest, so that the write removes it.
func (w *Write) takeDropped(all *owners, us *owner) {
	e, root, others := w.edit, w.edit.kind.root(), all.holders(us)
	whole, alone := managed.NewSet(), managed.NewSet()
	for _, d := range e.droppedParts(w.body, others) {
		if d.whole {
			whole.Insert(d.name)
		} else if len(d.keepers) == 0 && len(others.of(d.name)) > 0 {
			alone.Insert(d.name)
		}
	}
	if !e.config.Patch && e.sendsWriteOnly() && len(e.memory.WriteOnlyFields) > 0 {
		for leaf := range leavesOf(all.object, root) {
			if others.of(leaf.name).arePersons() && slices.Contains(e.memory.WriteOnlyFields, digestOfName(leaf.name)) && lacks(w.body, root, leaf.name) {
				whole.Insert(leaf.name)
			}
		}
	}
	all.takeFromPersons(us, whole)
	for _, o := range all.entries {
		o.fields = o.fields.Difference(alone)
	}
	us.fields = us.fields.Union(alone)
}
