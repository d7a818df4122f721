package client

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// OnImmutable is what a client does about a change that the server refuses in an
// update, but would take in a new object. The zero value sends the update, as Fail does.
type OnImmutable string

// The values of morph_manifest's on_immutable.
const (
	Auto    OnImmutable = "auto"
	Replace OnImmutable = "replace"
	Fail    OnImmutable = "fail"
)

// Loss is what goes when an object is deleted, and how to make a change without that.
type Loss struct {
	// Lost is a clause such as "deleting this claim ...", and SafeWay an instruction.
	Lost, SafeWay string
}

var losses = map[string]Loss{
	"PersistentVolumeClaim": {"deleting this claim can delete its volume, with all the data on it",
		"make a claim of another name and copy the data to it"},
	"PersistentVolume": {"deleting this volume can delete the data on it",
		"set persistentVolumeReclaimPolicy to Retain, and then make a volume of another name"},
	"StatefulSet": {"deleting it with its pods stops them, and deletes their claims and data if whenDeleted is Delete",
		"replace it after kubectl delete --cascade=orphan, which leaves its pods and claims as they are"},
	"Namespace": {"deleting this Namespace deletes everything in it",
		"make a Namespace of another name and move the objects to it"},
	"CustomResourceDefinition": {"deleting this CRD deletes every object of its kind, in all namespaces",
		"make a CRD of another name and copy the objects to it"},
	"Secret": {"deleting this Secret loses the values that only the cluster has",
		"make a Secret of another name and point its users at it"},
}

// LossOf reports whether deleting an object of a kind loses data, and which.
func LossOf(kind *kinds.Kind) (Loss, bool) {
	loss, found := losses[kind.Kind]
	return loss, found && kind.Builtin
}

// Replaces reports whether the client deletes the stored object and makes it anew.
// Auto does that only for a built-in kind whose deletion loses no data and no address.
func (o OnImmutable) Replaces(kind *kinds.Kind, old *tree.Value) bool {
	if o != Auto {
		return o == Replace
	}
	if kind.Is("", "Service") {
		spec := old.Get("spec")
		return spec.Get("type").Text() != "LoadBalancer" && !spec.Get("type").IsUnknown() && !spec.IsUnknown()
	}
	_, losesData := LossOf(kind)
	return kind.Builtin && !losesData
}
