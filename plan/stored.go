package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/bundle"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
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
func Move(sourceType string, version int64, raw []byte, resourceType tftypes.Object) (tftypes.Value, error) {
	switch {
	case sourceType == "kubectl_manifest":
		return moveKubectlManifest(raw, resourceType)
	case sourceType != "kubernetes_manifest":
		return tftypes.Value{}, fmt.Errorf("a %s cannot be moved here, only a kubernetes_manifest or a kubectl_manifest; remove it from the state and import its object", sourceType)
	case version > 1:
		return tftypes.Value{}, fmt.Errorf("the kubernetes_manifest has state version %d, but only 0 and 1 can be moved", version)
	}
	return Upgrade(raw, resourceType)
}

func moveKubectlManifest(raw []byte, resourceType tftypes.Object) (tftypes.Value, error) {
	var source struct {
		Body      string `json:"yaml_body"`
		Namespace string `json:"override_namespace"`
		UID       string `json:"uid"`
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
	withMetadata := func(object *tree.Value, key, text string) *tree.Value {
		if text == "" {
			return object
		}
		return stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value { return metadata.With(key, newText(text)) })
	}
	written := withMetadata(manifests[0], "namespace", source.Namespace) // that provider applies no further document
	state, err := Upgrade([]byte("{}"), resourceType)
	if err != nil {
		return state, err
	}
	attributes := maps.Clone(attributesOf(state))
	attributes["manifest"], attributes["object"] = tfvalue.Build(written, nil), tfvalue.Build(withMetadata(identityOf(written), "uid", source.UID), nil)
	if err := tftypes.ValidateValue(resourceType, attributes); err != nil {
		return tftypes.Value{}, errors.New("the resource needs the dynamic attributes manifest and object")
	}
	return tftypes.NewValue(resourceType, attributes), nil
}
