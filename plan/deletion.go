package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const crdKind = "CustomResourceDefinition"

// Deletion says what goes with an object that a destroy or a replacement deletes.
type Deletion struct {
	// Contents names the objects to list for Warnings and Refusal: a CRD's objects, in all
	// namespaces, or a Namespace's claims. It has no name, and is zero if there is nothing to list.
	Contents ID

	prior State
	// kind is that of a CRD's objects. IsUnserved is set if no version of them can be listed.
	kind       string
	isUnserved bool
}

// Delete returns the deletion of a resource's object. Live is that object, just read. In a
// plan it may be nil, and the state stands in for it.
func Delete(prior State, live map[string]any) Deletion {
	d, id, object := Deletion{prior: prior}, prior.ID(), treeOfObject(live)
	switch {
	case prior.Patch:
	case id.isBuiltin("", "Namespace"):
		d.Contents = ID{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: id.Name}
	case !id.isCRD():
	case object == nil:
		d.findObjects(completed(treeOf(dig(prior.Object, "spec")), treeOf(dig(prior.Manifest, "spec")), nil))
	case conditionOf(object, "Established").Get("status").Text() == "True" && object.Dig("metadata", "deletionTimestamp") == nil:
		d.findObjects(object.Get("spec"))
	}
	return d
}

// findObjects prefers the stored version, which needs no conversion webhook.
func (d *Deletion) findObjects(spec *tree.Value) {
	d.kind = spec.Dig("names", "kind").Text()
	for _, version := range spec.Get("versions").Items() {
		if version.Get("served").IsTrue() && (d.Contents.Kind == "" || version.Get("storage").IsTrue()) {
			d.Contents = ID{APIVersion: spec.Get("group").Text() + "/" + version.Get("name").Text(), Kind: d.kind}
		}
	}
	d.isUnserved = d.Contents.Kind == ""
}

// Warnings returns what a plan should say. Contents is the list that was asked for, and unlisted
// the error if that failed.
func (d Deletion) Warnings(contents []map[string]any, unlisted error) diag.List {
	var found diag.Diagnostic
	switch count := countStanding(contents); {
	case d.prior.Patch:
		e, problems := newEdit(d.prior, d.prior)
		if problems.HasErrors() {
			return nil
		}
		return e.restoreWarnings(nil)
	case d.kind != "" && (unlisted != nil || d.isUnserved):
		found = warning(nil, "deleting the CRD deletes every %s in the cluster, with its data", d.kind)
	case d.kind != "":
		found = warning(nil, "deleting the CRD deletes every %s in the cluster, with its data; there are %d now, %d of them without an owner", d.kind, len(contents), count)
	case d.Contents.Kind == "":
		return nil
	case unlisted != nil:
		found = warning(nil, "deleting the Namespace deletes all that is in it, with the data of its claims, which cannot be listed now")
	case len(contents) == 0:
		found = warning(nil, "deleting the Namespace deletes all that is in it; it has no claims now")
	default:
		found = warning(nil, "deleting the Namespace deletes all that is in it, with the data of these claims: %s", namesOf(contents))
	}
	if d.IsGuarded() {
		found.Help = "the apply fails while one is left that has no owner and is not being deleted; to delete those too, apply force_destroy = true first"
	}
	return diag.List{found}
}

// IsGuarded reports whether Refusal must be asked before the object is deleted.
func (d Deletion) IsGuarded() bool { return d.kind != "" && !d.prior.ForceDestroy }

// Refusal says why a CRD may not be deleted, or returns nil. Its objects may be on their way
// out in the same apply, so ask again for a while before you give up.
func (d Deletion) Refusal(contents []map[string]any, unlisted error) error {
	const cure = "to delete them with it, set force_destroy = true and apply that first"
	switch count := countStanding(contents); {
	case !d.IsGuarded():
		return nil
	case d.isUnserved:
		return fmt.Errorf("the CRD serves no version, so its objects of the kind %s cannot be counted; %s", d.kind, cure)
	case unlisted != nil:
		return fmt.Errorf("the CRD's objects of the kind %s cannot be counted; %s: %w", d.kind, cure, unlisted)
	case count == 1:
		return fmt.Errorf("the CRD still has 1 object of the kind %s, and its data would be lost; %s", d.kind, cure)
	case count > 1:
		return fmt.Errorf("the CRD still has %d objects of the kind %s, and their data would be lost; %s", count, d.kind, cure)
	}
	return nil
}

// countStanding counts the objects that have no owner and are not being deleted.
func countStanding(objects []map[string]any) (count int) {
	for _, live := range objects {
		if metadata := metadataOf(live); metadata.Get("ownerReferences").Len() == 0 && metadata.Get("deletionTimestamp").IsNull() {
			count++
		}
	}
	return count
}

func namesOf(objects []map[string]any) string {
	names := make([]string, len(objects))
	for i, live := range objects {
		names[i] = metadataOf(live).Get("name").Text()
	}
	return strings.Join(slices.Sorted(slices.Values(names)), ", ")
}

func metadataOf(live map[string]any) *tree.Value {
	metadata, _ := tree.FromGo(live["metadata"])
	return metadata
}

// Loss says what a replacement of the object would lose, or returns "". Put it beside any advice to replace.
func (w *Write) Loss() string { return w.edit.kind.loss() }

func (k kind) loss() string {
	if k.Kind == nil {
		return ""
	}
	loss, losesData := client.LossOf(k.Kind)
	if !losesData {
		return ""
	}
	return "its data can go with a replacement, since " + loss.Lost + "; to keep the data, " + loss.SafeWay
}

func withLoss(advice string, k kind) string {
	if loss := k.loss(); loss != "" {
		return advice + "; " + loss
	}
	return advice
}
