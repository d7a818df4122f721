package provider

import (
	"fmt"
	"sync"

	"github.com/morphcheck/morphcheck/internal/object"
)

// addresses notes which objects the resources of one plan destroy and create, to find one that
// stands at two addresses. Only a warning may depend on it, since resources are planned in any order.
type addresses struct {
	mutex     sync.Mutex
	destroyed map[object.ID]bool
	created   map[object.ID]int
	// replaced counts the replacements whose create Terraform has yet to plan as a call of its own.
	replaced map[object.ID]int
}

// note takes one resource's change, and warns if its object is another resource's too.
func (a *addresses) note(prior, planned resource, replace bool, r *report) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.destroyed == nil {
		a.destroyed, a.created, a.replaced = map[object.ID]bool{}, map[object.ID]int{}, map[object.ID]int{}
	}
	from, to := prior.identity(), planned.identity()
	if from.Name != "" && (!planned.exists() || replace && from != to) {
		if a.destroyed[from] = true; a.created[from] > 0 {
			warnOfMove(from, r)
		}
	}
	switch {
	case to.Name == "" || prior.exists() && !replace && !prior.IsImported():
		return
	case replace:
		a.replaced[to]++
	case a.replaced[to] > 0:
		a.replaced[to]--
		return
	}
	if a.created[to]++; a.destroyed[to] {
		warnOfMove(to, r)
	} else if a.created[to] > 1 && !planned.Adopt {
		r.warn(fmt.Sprintf("%s %q is at two addresses", to.Kind, to.Name), "Two resources would manage this object, and only one can create it.")
	}
}

func warnOfMove(id object.ID, r *report) {
	r.warn(fmt.Sprintf("%s %q is at two addresses", id.Kind, id.Name), "This plan destroys the object's resource at one address, and creates or imports it at another. "+
		"That can delete the object, with its data, and make it anew. To keep it, add a moved block from the old address to the new one.")
}

// identity is the same in a create's plan and in the state, though the kind's scope may not be known in both.
// It is zero for a patch, which owns no object, and while a part of it is unknown.
func (r resource) identity() object.ID {
	_, id := r.place()
	metadata := attributesOf(attributesOf(r.Manifest)["metadata"])
	if !r.exists() || r.Patch || id.Kind == "" || metadata.isSet("namespace") && !metadata.known("namespace") || id.Name == "" {
		return object.ID{}
	}
	if r.Summarize().Namespace.IsNull() {
		id.Namespace = object.DefaultNamespace
	}
	return id
}
