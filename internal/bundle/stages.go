package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// The stages, in the order in which they are applied.
const (
	Cluster    = "cluster"
	Secrets    = "secrets"
	Namespaced = "namespaced"
	Custom     = "custom"
)

// StageNames returns the stages in their order.
func StageNames() []string { return []string{Cluster, Secrets, Namespaced, Custom} }

// ErrUnknown is the error of Stages while a value that decides a key is not known.
var ErrUnknown = errors.New("the keys are not known yet")

type groupKind struct{ group, kind string }

func kindOf(id object.ID) groupKind { return groupKind{id.Group, id.Kind} }

// builtinScopes says of each built-in kind whether it is namespaced. A kind that
// the newest release has dropped is still in the oldest.
var builtinScopes = sync.OnceValue(func() map[groupKind]bool {
	scopes, releases := map[groupKind]bool{}, builtin.Releases()
	for _, name := range [...]string{releases[0], releases[len(releases)-1]} {
		release, _ := builtin.Open(name) // it is one of Releases
		for _, resource := range release.Resources() {
			group, _ := kinds.SplitAPIVersion(resource.APIVersion)
			scopes[groupKind{group, resource.Kind}] = resource.Namespaced
		}
	}
	return scopes
})

// Stages returns an object with one object for each stage, which holds manifests by
// the key Kind/namespace/name, or Kind/name if the kind is cluster-scoped.
//
// A namespaced manifest that names no namespace gets the given one. So does one of
// a kind whose CRD is not among the manifests: a cluster-scoped kind ignores it.
func Stages(manifests []*tree.Value, namespace string) (*tree.Value, error) {
	customScopes, err := scopesOfCRDs(manifests)
	if err != nil {
		return nil, err
	}
	staged, firstWithKey := map[string][]tree.Field{}, map[string]int{}
	for i, manifest := range manifests {
		id, err := identify(manifest)
		if err != nil {
			return nil, fmt.Errorf("manifests[%d]: %w", i, err)
		}
		namespaced, isBuiltin := builtinScopes()[kindOf(id)]
		if !isBuiltin {
			namespaced = customScopes[kindOf(id)] != "Cluster"
		}
		key := id.Kind + "/" + id.Name
		if namespaced {
			if manifest, err = placed(manifest, namespace); err != nil {
				return nil, fmt.Errorf("manifests[%d], %s: %w", i, tree.Quote(key), err)
			}
			key = id.Kind + "/" + manifest.Dig("metadata", "namespace").Literal() + "/" + id.Name
		}
		if first, taken := firstWithKey[key]; taken {
			return nil, fmt.Errorf("manifests[%d] and manifests[%d] both have the key %q", first, i, key)
		}
		firstWithKey[key] = i
		stage := stageOf(kindOf(id), isBuiltin, namespaced)
		if stage == Secrets {
			if stage, err = stageOfSecret(manifest); err != nil {
				return nil, err
			}
		}
		staged[stage] = append(staged[stage], tree.Field{Key: key, Pos: manifest.Pos(), Value: manifest})
	}
	var stages []tree.Field
	for _, stage := range StageNames() {
		slices.SortFunc(staged[stage], func(a, b tree.Field) int { return strings.Compare(a.Key, b.Key) })
		stages = append(stages, tree.Field{Key: stage, Value: tree.NewObject(staged[stage], tree.Pos{})})
	}
	return tree.NewObject(stages, tree.Pos{}), nil
}

func stageOf(kind groupKind, isBuiltin, namespaced bool) string {
	switch {
	case !isBuiltin:
		return Custom
	case kind.group == "admissionregistration.k8s.io" && strings.HasSuffix(kind.kind, "WebhookConfiguration"):
		return Custom // made after its server's objects, and deleted before them, so it cannot block them
	case kind == groupKind{"", "Secret"}:
		return Secrets
	case namespaced:
		return Namespaced
	}
	return Cluster
}

// stageOfSecret puts a token that the cluster is to fill in after its ServiceAccount, or the token
// controller would delete it. One with values stays where a configuration marks them sensitive.
func stageOfSecret(secret *tree.Value) (string, error) {
	isToken := secret.Get("type").Text() == "kubernetes.io/service-account-token"
	mayBeToken := isToken || secret.Get("type").IsUnknown() && secret.Dig("metadata", "annotations", "kubernetes.io/service-account.name") != nil
	switch {
	case !mayBeToken || secret.Get("data").Len() > 0 || secret.Get("stringData").Len() > 0:
		return Secrets, nil
	case !isToken || isUnknownAt(secret, "data") || isUnknownAt(secret, "stringData"):
		return "", ErrUnknown
	}
	return Custom, nil
}

// identify leaves the namespace to the caller, who knows the scope.
func identify(manifest *tree.Value) (object.ID, error) {
	apiVersion, kind, err := kinds.Identify(manifest)
	name := manifest.Dig("metadata", "name")
	switch {
	case errors.Is(err, kinds.ErrKindUnknown) || err == nil && isUnknownAt(manifest, "metadata", "name"):
		return object.ID{}, ErrUnknown
	case err != nil:
		return object.ID{}, errors.New("a manifest must be an object whose apiVersion and kind are strings")
	case isBlank(name):
		return object.ID{}, fmt.Errorf("this %s has no metadata.name", tree.Quote(kind))
	}
	return object.NewID(apiVersion, kind, "", name.Literal(), kinds.UnknownScope), nil
}

// scopesOfCRDs returns spec.scope for the kind of each CRD among the manifests.
func scopesOfCRDs(manifests []*tree.Value) (map[groupKind]string, error) {
	scopes := map[groupKind]string{}
	for _, crd := range manifests {
		if crd.Get("kind").Text() != "CustomResourceDefinition" {
			continue
		}
		if isUnknownAt(crd, "spec", "group") || isUnknownAt(crd, "spec", "names", "kind") || isUnknownAt(crd, "spec", "scope") {
			return nil, ErrUnknown
		}
		scopes[groupKind{crd.Dig("spec", "group").Text(), crd.Dig("spec", "names", "kind").Text()}] = crd.Dig("spec", "scope").Text()
	}
	return scopes, nil
}

func placed(manifest *tree.Value, namespace string) (*tree.Value, error) {
	metadata := manifest.Get("metadata")
	switch {
	case isUnknownAt(metadata, "namespace"):
		return nil, ErrUnknown
	case !isBlank(metadata.Get("namespace")):
		return manifest, nil
	case namespace == "":
		return nil, errors.New("it needs a namespace, and the argument namespace is empty")
	}
	return manifest.With("metadata", metadata.With("namespace", tree.NewString(namespace, cmp.Or(metadata.Pos(), manifest.Pos())))), nil
}

func isBlank(v *tree.Value) bool {
	return v.Kind() != tree.Number && v.Kind() != tree.Bool && v.Text() == ""
}

func isUnknownAt(v *tree.Value, keys ...string) bool {
	for _, key := range keys {
		if v.IsUnknown() || v.IsOpen() && v.Get(key) == nil {
			return true
		}
		v = v.Get(key)
	}
	return v.IsUnknown()
}
