package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/bundle"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/internal/typed"
)

// Move is Upgrade for the source of a moved block, of any provider address. It takes a
// kubernetes_manifest with state version 0 or 1, and a kubectl_manifest, of which it keeps
// only the manifest. Their private state is not needed.
//
// A plan shows the old manifest, and a move loses its marks of sensitivity. So a Secret's values,
// and a kubectl_manifest's sensitive_fields, read "(hidden)" there, and the first apply writes them.
//
// It also takes a typed resource of hashicorp/kubernetes, such as a kubernetes_deployment_v1. That
// state does not tell what was configured from what the server filled in, so the result is that of
// Import: the first write takes the manifest's fields over, and removes none.
func Move(sourceType string, version int64, raw []byte, resourceType tftypes.Object) (tftypes.Value, error) {
	switch source, isTyped := typed.Lookup(sourceType); {
	case isTyped:
		return moveTyped(source, raw, resourceType)
	case sourceType == "kubectl_manifest":
		return moveKubectlManifest(raw, resourceType)
	case sourceType != "kubernetes_manifest":
		return tftypes.Value{}, fmt.Errorf("a %s cannot be moved here, only a kubernetes_manifest, a kubectl_manifest or a typed resource of hashicorp/kubernetes; remove it from the state and import its object", sourceType)
	case version > 1:
		return tftypes.Value{}, fmt.Errorf("the kubernetes_manifest has state version %d, but only 0 and 1 can be moved", version)
	}
	state, err := Upgrade(raw, resourceType)
	written := treeOf(dig(state, "manifest"))
	if err != nil || !isSecret(written) {
		return state, err
	}
	attributes := maps.Clone(attributesOf(state))
	if attributes["manifest"] = tfvalue.Build(withheld(written, nil), nil); isSet(attributes["object"]) {
		attributes["object"] = tfvalue.Build(shown(treeOf(attributes["object"])), nil)
	}
	return resourceOf(resourceType, attributes)
}

var secretValues = fieldpath.MustParse("data", "stringData")

// withheld puts a placeholder in place of a Secret's values, and of those at some paths.
func withheld(written *tree.Value, sensitive []fieldpath.Pattern) *tree.Value {
	if isSecret(written) {
		sensitive = slices.Concat(sensitive, secretValues)
	}
	for _, pattern := range sensitive {
		written = pattern.Replace(written, func(v *tree.Value) *tree.Value {
			return v.Rewrite(func(part *tree.Value) *tree.Value {
				if part.Kind() == tree.String || part.Kind() == tree.Number {
					return newText(hidden)
				}
				return part
			})
		})
	}
	return written
}

// withWithheldUnknown reads a moved manifest, whose placeholders stand for any value.
func withWithheldUnknown(written *tree.Value) *tree.Value {
	return written.Rewrite(func(part *tree.Value) *tree.Value {
		if part.Text() == hidden {
			return unknown()
		}
		return part
	})
}

func moveKubectlManifest(raw []byte, resourceType tftypes.Object) (tftypes.Value, error) {
	var source struct {
		Body      string   `json:"yaml_body"`
		Namespace string   `json:"override_namespace"`
		UID       string   `json:"uid"`
		Sensitive []string `json:"sensitive_fields"`
	}
	if err := json.Unmarshal(raw, &source); err != nil {
		return tftypes.Value{}, fmt.Errorf("the stored state cannot be read: %w", err)
	}
	manifests, err := bundle.Decode("yaml_body", source.Body)
	if err == nil && len(manifests) == 0 {
		err = errors.New("yaml_body holds no manifest")
	}
	if err != nil {
		return tftypes.Value{}, fmt.Errorf("the stored state cannot be read: %w", err)
	}
	sensitive, _ := parsePaths("sensitive_fields", source.Sensitive)     // one that is no path hid nothing there either
	written := withMetadata(manifests[0], "namespace", source.Namespace) // that provider applies no further document
	return movedState(tfvalue.Build(withheld(written, sensitive), nil), withMetadata(identityOf(written), "uid", source.UID), resourceType)
}

func moveTyped(source typed.Type, raw []byte, resourceType tftypes.Object) (tftypes.Value, error) {
	if source.Edits {
		return tftypes.Value{}, fmt.Errorf("a %s owns no object, so it cannot be moved here; remove it from the state, and create a patch", source.Name)
	}
	if source.Successor != "" {
		source, _ = typed.Lookup(source.Successor)
	}
	var state struct {
		Metadata []struct{ Name, Namespace, UID string }
	}
	if json.Unmarshal(raw, &state) != nil || len(state.Metadata) != 1 || state.Metadata[0].Name == "" {
		return tftypes.Value{}, fmt.Errorf("the stored state cannot be read: the %s has no metadata block with a name", source.Name)
	}
	metadata := state.Metadata[0]
	object, _ := tree.FromGo(map[string]any{"apiVersion": source.APIVersion, "kind": source.Kind, "metadata": map[string]any{"name": metadata.Name}})
	object = withMetadata(withMetadata(object, "namespace", metadata.Namespace), "uid", metadata.UID)
	return movedState(tftypes.NewValue(tftypes.DynamicPseudoType, nil), object, resourceType)
}

func withMetadata(object *tree.Value, key, text string) *tree.Value {
	if text == "" {
		return object
	}
	return stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value { return metadata.With(key, newText(text)) })
}

// movedState returns a resource with an object that the next refresh fills in.
func movedState(manifest tftypes.Value, object *tree.Value, resourceType tftypes.Object) (tftypes.Value, error) {
	state, err := Upgrade([]byte("{}"), resourceType)
	if err != nil {
		return state, err
	}
	attributes := maps.Clone(attributesOf(state))
	attributes["manifest"], attributes["object"] = manifest, tfvalue.Build(object, nil)
	return resourceOf(resourceType, attributes)
}

func resourceOf(resourceType tftypes.Object, attributes map[string]tftypes.Value) (tftypes.Value, error) {
	if err := tftypes.ValidateValue(resourceType, attributes); err != nil {
		return tftypes.Value{}, errors.New("the resource needs the dynamic attributes manifest and object")
	}
	return tftypes.NewValue(resourceType, attributes), nil
}
