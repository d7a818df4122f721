package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

const defaultNamespace = "default"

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
		Namespace: cmp.Or(text("metadata", "namespace"), defaultNamespace), Name: text("metadata", "name")}
}

// dig returns the zero Value where a key is absent.
func dig(value tftypes.Value, keys ...string) tftypes.Value {
	for _, key := range keys {
		var entries map[string]tftypes.Value
		if value.As(&entries) != nil {
			return tftypes.Value{}
		}
		value = entries[key]
	}
	return value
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
		return old.Namespace != defaultNamespace
	}
	return namespace.IsUnknown() || namespace.Literal() != old.Namespace
}

// Import returns the state for an ID like
// "apiVersion=v1,kind=Secret,namespace=web,name=tls", in any order. Read fills it in.
//
// The first write after an import takes the manifest's fields over from their
// managers, so that they can later be changed and removed.
func Import(id string) (State, error) {
	parts := map[string]any{}
	refuse := func(format string, args ...any) (State, error) {
		return State{}, fmt.Errorf("the import ID %s; write it like apiVersion=v1,kind=Secret,namespace=web,name=tls", fmt.Sprintf(format, args...))
	}
	for part := range strings.SplitSeq(id, ",") {
		key, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		switch {
		case key != "apiVersion" && key != "kind" && key != "namespace" && key != "name":
			return refuse("has the unknown part %s", tree.Quote(key))
		case parts[key] != nil:
			return refuse("has %s twice", key)
		case value != "":
			parts[key] = value
		}
	}
	for _, key := range [...]string{"apiVersion", "kind", "name"} {
		if parts[key] == nil {
			return refuse("has no %s", key)
		}
	}
	object, _ := tree.FromGo(map[string]any{"apiVersion": parts["apiVersion"], "kind": parts["kind"],
		"metadata": map[string]any{"name": parts["name"], "namespace": parts["namespace"]}})
	return State{Manifest: tftypes.NewValue(tftypes.DynamicPseudoType, nil), Object: tfvalue.Build(object, nil)}, nil
}
