package plan

import (
	"cmp"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// ID names an object. Namespace is "default" where a manifest has none, and
// means nothing for a cluster-scoped kind.
type ID struct{ APIVersion, Kind, Namespace, Name string }

// ID returns the object that a state stands for. Unknown parts are empty.
func (s State) ID() ID {
	source := s.Manifest
	if !isSet(source) {
		source = s.Object
	}
	text := func(keys ...string) string {
		if value := treeOf(dig(source, keys...)); !value.IsNull() {
			return value.Literal()
		}
		return ""
	}
	return ID{APIVersion: text("apiVersion"), Kind: text("kind"),
		Namespace: object.Namespace(text("metadata", "namespace"), kinds.UnknownScope), Name: text("metadata", "name")}
}

func (id ID) object(scope kinds.Scope) object.ID {
	return object.NewID(id.APIVersion, id.Kind, id.Namespace, id.Name, scope)
}

func (id ID) isBuiltin(group, kind string) bool {
	return id.object(kinds.UnknownScope).Group == group && id.Kind == kind
}

func (id ID) isCRD() bool { return id.isBuiltin("apiextensions.k8s.io", crdKind) }

var (
	namingFields   = fieldpath.MustParse("apiVersion", "kind", "metadata.name", "metadata.namespace")
	identityFields = slices.Concat(namingFields, fieldpath.MustParse("metadata.uid"))
)

func isIdentity(path diag.Path) bool {
	return len(path) <= 2 && fieldpath.AnyCovers(identityFields, path)
}

// identityOf returns an object with only the fields that name it.
func identityOf(manifest *tree.Value) *tree.Value {
	return stored.EditMetadata(only(manifest, "apiVersion", "kind", "metadata"), func(metadata *tree.Value) *tree.Value {
		return only(metadata, "name", "namespace")
	})
}

func isBlank(v *tree.Value) bool { return v.IsNull() || v.Kind() == tree.String && v.Text() == "" }

// namesAnother gives an unknown kind or metadata the benefit of the doubt, since
// a replacement destroys data and a wrong update is refused before it writes.
func namesAnother(prior State, written *tree.Value, k kind) bool {
	scope := k.scope()
	if scope == kinds.UnknownScope && isSet(prior.Object) && !isSet(dig(prior.Object, "metadata", "namespace")) {
		scope = kinds.ClusterScoped
	}
	old, metadata := prior.ID(), written.Get("metadata")
	id := ID{cmp.Or(written.Get("apiVersion").Text(), old.APIVersion), cmp.Or(written.Get("kind").Text(), old.Kind), old.Namespace, old.Name}
	if metadata.Kind() == tree.Object {
		name, namespace := metadata.Get("name"), metadata.Get("namespace")
		if name.IsUnknown() || namespace.IsUnknown() && scope != kinds.ClusterScoped {
			return true
		}
		if id.Name, id.Namespace = name.Literal(), ""; !isBlank(namespace) {
			id.Namespace = namespace.Literal()
		}
	}
	return id.object(scope) != old.object(scope)
}
