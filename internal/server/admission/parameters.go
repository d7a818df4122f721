package admission

import (
	"cmp"
	"fmt"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// parameters returns the objects with each of which a binding's policy runs. That is one
// nil for a policy that takes none, and one unknown value if they cannot be told.
func (c *Controller) parameters(b *binding, r *request) ([]*tree.Value, error) {
	kind, reference := b.policy.spec.Get("paramKind"), b.spec.Get("paramRef")
	if kind == nil || reference == nil {
		return []*tree.Value{nil}, nil
	}
	namespace := cmp.Or(reference.Get("namespace"), r.namespaceName)
	scope := kinds.UnknownScope
	if handle, err := c.options.Registry.Lookup(kind.Get("apiVersion").Text(), kind.Get("kind").Text()); err == nil {
		scope = handle.Kind().Scope
	}
	switch {
	case kind.HasUnknown() || reference.HasUnknown() || namespace.IsUnknown() && scope != kinds.ClusterScoped:
		return []*tree.Value{unknown}, nil
	case scope == kinds.ClusterScoped && reference.Get("namespace") != nil:
		return nil, fmt.Errorf("paramRef has a namespace, but %s is cluster-scoped", kind.Get("kind").Show())
	case scope == kinds.Namespaced && namespace == nil:
		return nil, fmt.Errorf("paramRef needs a namespace to find %s for a cluster-scoped object", kind.Get("kind").Show())
	}
	var all []*tree.Value
	candidates := c.objects[kindNamedBy(kind)]
	for _, name := range candidateNames(kindNamedBy(kind), candidates, reference, namespace.Text(), scope) {
		object := candidates[name]
		isElsewhere := name.Namespace != namespace.Text() && (scope == kinds.Namespaced || object.Dig("metadata", "namespace") != nil)
		if object == nil || isElsewhere {
			continue
		}
		switch selects(reference.Get("selector"), labelsOf(object)) {
		case yes:
			all = append(all, object)
		case maybe:
			all = append(all, unknown)
		}
	}
	if len(all) == 0 && reference.Get("parameterNotFoundAction").Text() == "Deny" {
		return nil, fmt.Errorf("no %s matches paramRef, and parameterNotFoundAction is Deny", kind.Get("kind").Show())
	}
	return all, nil
}

func candidateNames(kind groupKind, objects map[object.ID]*tree.Value, reference *tree.Value, namespace string, scope kinds.Scope) []object.ID {
	switch name := reference.Get("name").Text(); {
	case name == "":
		return sortedNames(objects)
	case scope == kinds.Namespaced || objects[kind.id(namespace, name)] != nil:
		return []object.ID{kind.id(namespace, name)}
	case scope == kinds.ClusterScoped:
		return []object.ID{kind.id("", name)}
	default:
		return []object.ID{kind.id(object.DefaultNamespace, name)}
	}
}
