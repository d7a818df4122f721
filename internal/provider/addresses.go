package provider

import (
	"fmt"
	"sync"

	"github.com/morphcheck/morphcheck/internal/object"
)

// addresses notes what the resources of one plan do to each object, to find one that stands at
// two addresses. Only a warning may depend on it, since resources are planned in any order.
type addresses struct {
	mutex sync.Mutex
	uses  map[object.ID]*uses
}

// uses holds what the resources that are planned so far do to one object.
type uses struct {
	// isDestroyed is set if a resource of the object goes, and isDeleted if the object goes with it.
	isDestroyed, isDeleted bool
	// An import counts as a create. Kept is for a resource that has the object, and goes on having it.
	isCreated, isKept bool
	// replacements counts those whose create Terraform has yet to plan as a call of its own.
	replacements int
}

func (a *addresses) usesOf(id object.ID) *uses {
	if a.uses == nil {
		a.uses = map[object.ID]*uses{}
	}
	if a.uses[id] == nil {
		a.uses[id] = &uses{}
	}
	return a.uses[id]
}

// note takes one resource's change, and warns if its object is another resource's too.
func (a *addresses) note(prior, planned resource, replace bool, r *report) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	warn := func(id object.ID, detail string) {
		if detail != "" {
			r.warn(fmt.Sprintf("%s %q is at two addresses", id.Kind, id.Name), detail)
		}
	}
	from, to := prior.identity(), planned.identity()
	if from.Name != "" && (!planned.exists() || replace && from != to) {
		warn(from, a.usesOf(from).destroy(!prior.keepsObject()))
	}
	switch {
	case to.Name == "":
	case prior.exists() && !replace && !prior.IsImported():
		warn(to, a.usesOf(to).keep())
	default:
		warn(to, a.usesOf(to).create(replace))
	}
}

const (
	movedWarning = "This plan destroys the object's resource at one address, and creates or imports it at another. " +
		"That can delete the object, with its data, and make it anew. To keep it, add a moved block from the old address to the new one."
	deletedWarning = "This plan destroys one resource of the object, while another still manages it. " +
		"That deletes the object, with its data. To keep it, forget the first resource with a removed block that has destroy = false."
	sharedWarning = "Two resources would manage this object. Only one can create it, and destroying either deletes it. " +
		"To give it a new address, use a moved block; to set some of its fields, use a morph_patch."
)

// destroy, keep and create note one resource, and return the warning for it, or "".
func (u *uses) destroy(deletes bool) string {
	switch u.isDestroyed, u.isDeleted = true, u.isDeleted || deletes; {
	case u.isKept && deletes:
		return deletedWarning
	case u.isCreated:
		return movedWarning
	}
	return ""
}

func (u *uses) keep() string {
	isShared := u.isKept || u.isCreated
	switch u.isKept = true; {
	case u.isDeleted:
		return deletedWarning
	case isShared:
		return sharedWarning
	}
	return ""
}

// create may warn wrongly after -replace, when Terraform plans a kept resource again as new.
// But Terraform drops the warnings of that second plan.
func (u *uses) create(replaces bool) string {
	if replaces {
		u.replacements++
	} else if u.replacements > 0 {
		u.replacements--
		return ""
	}
	isShared := u.isKept || u.isCreated
	switch u.isCreated = true; {
	case u.isDestroyed:
		return movedWarning
	case isShared:
		return sharedWarning
	}
	return ""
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
