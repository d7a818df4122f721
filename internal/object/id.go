// Package object says when two manifests are the same object of a cluster.
//
// Whatever pairs, counts or looks up objects uses [ID], so that all agree: a
// manifest with "namespace: default" and one with no namespace are one object,
// and so are two versions of one kind.
package object

import (
	"cmp"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// DefaultNamespace is where an object goes if neither it nor its deployer names a namespace.
const DefaultNamespace = "default"

// ID names one object of a cluster. Namespace is empty only for a cluster-scoped kind.
type ID struct{ Group, Kind, Namespace, Name string }

// Namespace returns where an object lands, given the namespace that its manifest has.
// A kind whose scope is not known is taken to be namespaced.
func Namespace(written string, scope kinds.Scope) string {
	if scope == kinds.ClusterScoped {
		return ""
	}
	return cmp.Or(written, DefaultNamespace)
}

// NewID returns the ID of an object with these fields.
func NewID(apiVersion, kind, namespace, name string, scope kinds.Scope) ID {
	group, _ := kinds.SplitAPIVersion(apiVersion)
	return ID{Group: group, Kind: kind, Namespace: Namespace(namespace, scope), Name: name}
}

// IDOf returns the ID of a manifest. It reports false if the manifest has no kind or
// no name, or if a part of the ID is not known yet.
func IDOf(manifest *tree.Value, scope kinds.Scope) (ID, bool) {
	apiVersion, namespace := manifest.Get("apiVersion").Text(), manifest.Dig("metadata", "namespace")
	id := NewID(apiVersion, manifest.Get("kind").Text(), namespace.Text(), manifest.Dig("metadata", "name").Text(), scope)
	isKnown := apiVersion != "" && id.Kind != "" && id.Name != "" && (id.Namespace == "" || !namespace.IsUnknown())
	return id, isKnown
}

// String returns the ID as messages show it, such as "Deployment shop/web".
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

// Compare orders IDs by namespace, kind, name and group.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Kind, other.Kind),
		cmp.Compare(id.Name, other.Name), cmp.Compare(id.Group, other.Group))
}

// A generator of kustomize ends a name with a hash of the content, in these letters.
const (
	hashLength  = 10
	hashLetters = "2456789bcdfghkmt"
)

// StableName returns a name without the hash that kustomize adds to a generated ConfigMap or Secret.
func StableName(kind, name string) string {
	cut := len(name) - hashLength - 1
	if kind != "ConfigMap" && kind != "Secret" || cut < 1 || name[cut] != '-' || strings.Trim(name[cut+1:], hashLetters) != "" {
		return name
	}
	return name[:cut]
}
