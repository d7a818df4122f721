package plan

import (
	"cmp"
	"crypto/rand"
	"strings"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// OwnManagerPrefix starts the name of each field manager that [State.OwnManager] makes.
const OwnManagerPrefix = "morph-"

func newManager() string { return OwnManagerPrefix + strings.ToLower(rand.Text()[:12]) }

func (s State) hasOwnManager() bool { return s.OwnManager && s.FieldManager == "" }

// chooseManager leaves a manager of the resource's own empty until Apply names it.
func (e *edit) chooseManager() {
	e.formerManager, e.manager = cmp.Or(e.memory.Manager, e.prior.manager()), e.config.manager()
	if e.config.hasOwnManager() {
		e.manager = e.memory.Manager
	}
}

func (e *edit) changesManager() bool { return e.previous != nil && e.formerManager != e.manager }

// renames reports whether the configuration asks for another manager. A resource that only
// has yet to get its own waits for its next write.
func (e *edit) renames() bool {
	return e.changesManager() && (e.prior.FieldManager != "" || !e.config.hasOwnManager())
}

// gather returns the owners of a live object, after it has given our manager all that was
// written for this resource under other names.
func (e *edit) gather(live *tree.Value) (all *owners, us *owner, err error) {
	if all, err = ownersOf(live); err != nil {
		return nil, nil, err
	}
	return all, e.gatherFrom(all), nil
}

func (e *edit) gatherFrom(all *owners) *owner {
	us := all.applier(e.manager)
	if e.changesManager() {
		e.takeFromFormerManager(all, us)
	}
	for _, manager := range e.memory.SentBy {
		all.inherit(us, manager)
	}
	if e.isMoved() {
		e.takeFromFormerProvider(all, us)
	}
	return us
}

// takeFromFormerManager leaves what others wrote under the same name, as other workspaces
// and hashicorp/kubernetes do under "Terraform".
func (e *edit) takeFromFormerManager(all *owners, us *owner) {
	root, former := e.kind.root(), all.applier(e.formerManager)
	ours := former.fields
	if e.formerManager != e.memory.Manager {
		writeOnly := fieldsOf(all.object, root).Difference(fieldsOf(e.memory.WriteOnly.over(all.object, e.before, root, nil), root))
		ours = sentWith(e.before, root, former.fields).Union(sentWith(e.previous, root, former.fields)).
			Union(former.fields.Intersection(writeOnly.Union(e.memory.sent())))
	}
	if us.fields.Empty() && !ours.Empty() { // the fields have the names of the version that they were written in
		us.entry = us.entry.With("apiVersion", cmp.Or(former.entry.Get("apiVersion"), us.entry.Get("apiVersion")))
	}
	us.fields, former.fields = us.fields.Union(ours), former.fields.Difference(ours)
	if e.isMoved() && !ours.Empty() {
		former.fields = former.fields.Difference(filledIn(former.fields, fieldsOf(e.before, root), root))
	}
}

// sentWith returns those of some fields that a request sets. The server may know fields
// inside a value that our schema treats as one.
func sentWith(request *tree.Value, root *kinds.Node, fields *managed.Set) *managed.Set {
	leaves := managed.NewSet()
	for leaf := range leavesOf(request, root) {
		leaves.Insert(leaf.name)
	}
	return fields.Intersection(fieldsOf(request, root)).Union(fields.Difference(fields.RecursiveDifference(leaves)))
}

// filledIn returns the declared fields of configured objects that the configuration lacks. On an
// update, hashicorp/kubernetes sends back what the server filled in there, and so comes to own it.
// An entry of a map or a list is not among them, since another resource may have written it.
func filledIn(fields, configured *managed.Set, root *kinds.Node) *managed.Set {
	found := managed.NewSet()
	for name := range fields.All() {
		node, isFilled := root, true
		for i, element := range name {
			isDeclared := element.FieldName != nil && node.Property(*element.FieldName) != nil
			isFilled = isFilled && (isDeclared || configured.Has(name[:i+1]))
			if element.FieldName == nil {
				node = node.Item()
			} else {
				node = node.Field(*element.FieldName)
			}
		}
		if isFilled {
			found.Insert(name)
		}
	}
	return found
}

// isMoved reports whether another provider made the last write.
func (e *edit) isMoved() bool { return e.previous != nil && !e.memory.Written }

// takeFromFormerProvider makes us own the fields of the moved manifest, and no more.
func (e *edit) takeFromFormerProvider(all *owners, us *owner) {
	root := e.kind.root()
	if root == nil {
		return
	}
	configured := fieldsOf(e.before, root)
	us.fields = us.fields.Intersection(configured.Union(e.memory.sent()))
	// kubectl_manifest and the typed resources write under other names. A field that someone has changed since is theirs.
	for _, d := range departures(e.before, all.object, root, nil) {
		configured = configured.Difference(managed.NewSet(nameOf(e.before, root, d.path())))
	}
	for _, other := range all.entries {
		if theirs := other.fields.Intersection(configured); other != us && !other.isSubresource() && !theirs.Leaves().Difference(us.fields).Empty() && e.wroteAs(other) {
			us.fields, other.fields = us.fields.Union(theirs), other.fields.Difference(theirs).Difference(other.defaults(root))
		}
	}
}

// wroteAs reports whether an owner may be the former provider: it has a value of the
// manifest, and not just a parent of one.
func (e *edit) wroteAs(other *owner) bool {
	for leaf := range leavesOf(e.before, e.kind.root()) {
		if other.fields.Has(leaf.name) {
			return true
		}
	}
	return false
}
