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
)

// Upgrade decodes a resource's stored JSON as the provider's own resource type.
// Manifest and object keep the types stored with them, whatever has become of
// their schema. An attribute that the type lacks is dropped, and one that the
// state lacks is null.
func Upgrade(raw []byte, resourceType tftypes.Object) (state tftypes.Value, err error) {
	defer func() {
		if recover() != nil { // tftypes panics on a value that contradicts its stored type
			err = errors.New("the stored state cannot be read: a value does not have its stored type")
		}
	}()
	state, err = tftypes.ValueFromJSONWithOpts(raw, resourceType, tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true})
	if err != nil {
		return state, fmt.Errorf("the stored state cannot be read: %w", err)
	}
	return state, nil
}

// Move is Upgrade for the source of a moved block, of any provider address. It takes a
// kubernetes_manifest with state version 0 or 1, and a kubectl_manifest, of which it keeps
// only the manifest. Their private state is not needed.
//
// A plan shows the old manifest, and a move loses its marks of sensitivity. So a Secret's values,
// and a kubectl_manifest's sensitive_fields, read "(hidden)" there, and the first apply writes them.
func Move(sourceType string, version int64, raw []byte, resourceType tftypes.Object) (tftypes.Value, error) {
	switch {
	case sourceType == "kubectl_manifest":
		return moveKubectlManifest(raw, resourceType)
	case sourceType != "kubernetes_manifest":
		return tftypes.Value{}, fmt.Errorf("a %s cannot be moved here, only a kubernetes_manifest or a kubectl_manifest; remove it from the state and import its object", sourceType)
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
	return movedState(withheld(written, sensitive), source.UID, resourceType)
}

func withMetadata(object *tree.Value, key, text string) *tree.Value {
	if text == "" {
		return object
	}
	return stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value { return metadata.With(key, newText(text)) })
}

// movedState returns a resource with a manifest, and an object that the next refresh fills in.
func movedState(written *tree.Value, uid string, resourceType tftypes.Object) (tftypes.Value, error) {
	state, err := Upgrade([]byte("{}"), resourceType)
	if err != nil {
		return state, err
	}
	attributes := maps.Clone(attributesOf(state))
	attributes["manifest"], attributes["object"] = tfvalue.Build(written, nil), tfvalue.Build(withMetadata(identityOf(written), "uid", uid), nil)
	return resourceOf(resourceType, attributes)
}

func resourceOf(resourceType tftypes.Object, attributes map[string]tftypes.Value) (tftypes.Value, error) {
	if err := tftypes.ValidateValue(resourceType, attributes); err != nil {
		return tftypes.Value{}, errors.New("the resource needs the dynamic attributes manifest and object")
	}
	return tftypes.NewValue(resourceType, attributes), nil
}
