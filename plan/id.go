package plan

import (
	"cmp"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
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
		Namespace: cmp.Or(text("metadata", "namespace"), stored.DefaultNamespace), Name: text("metadata", "name")}
}

var (
	namingFields   = fieldpath.MustParse("apiVersion", "kind", "metadata.name", "metadata.namespace")
	identityFields = slices.Concat(namingFields, fieldpath.MustParse("metadata.uid"))
)

func isIdentity(path diag.Path) bool {
	return len(path) <= 2 && fieldpath.AnyCovers(identityFields, path)
}

// identityOf returns an object with only the fields that name it.
func identityOf(object *tree.Value) *tree.Value {
	only := func(v *tree.Value, keys ...string) *tree.Value {
		return v.MapFields(func(field tree.Field) *tree.Value {
			if slices.Contains(keys, field.Key) {
				return field.Value
			}
			return nil
		})
	}
	return stored.EditMetadata(only(object, "apiVersion", "kind", "metadata"), func(metadata *tree.Value) *tree.Value {
		return only(metadata, "name", "namespace")
	})
}

func isBlank(v *tree.Value) bool { return v.IsNull() || v.Kind() == tree.String && v.Text() == "" }

// namesAnother gives an unknown kind or metadata the benefit of the doubt, since
// a replacement destroys data and a wrong update is refused before it writes.
func namesAnother(prior State, written *tree.Value, k kind) bool {
	old := prior.ID()
	oldGroup, _ := kinds.SplitAPIVersion(old.APIVersion)
	apiVersion, kindName, metadata := written.Get("apiVersion"), written.Get("kind"), written.Get("metadata")
	if group, _ := kinds.SplitAPIVersion(apiVersion.Text()); apiVersion.Text() != "" && group != oldGroup ||
		kindName.Text() != "" && kindName.Text() != old.Kind {
		return true
	}
	if metadata.Kind() != tree.Object {
		return false
	}
	if name := metadata.Get("name"); name.IsUnknown() || name.Literal() != old.Name {
		return true
	}
	namespace := metadata.Get("namespace")
	switch {
	case k.scope() == kinds.ClusterScoped,
		k.scope() == kinds.UnknownScope && isSet(prior.Object) && !isSet(dig(prior.Object, "metadata", "namespace")):
		return false
	case isBlank(namespace):
		return old.Namespace != stored.DefaultNamespace
	}
	return namespace.IsUnknown() || namespace.Literal() != old.Namespace
}
