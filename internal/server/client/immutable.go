package client

import (
	"slices"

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

// kindsWithData lose data, or all that is in them, when they are deleted.
var kindsWithData = []string{"PersistentVolumeClaim", "PersistentVolume", "StatefulSet", "Namespace", "CustomResourceDefinition", "Secret"}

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
	return kind.Builtin && !slices.Contains(kindsWithData, kind.Kind)
}
