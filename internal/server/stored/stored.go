// Package stored knows what the API server keeps of an object: which defaults it
// fills in, which zero values it cannot tell from absence, how it spells a value,
// which metadata it sets itself, and what an update keeps of the object before.
//
// Object gives all of that for a whole resource. The parts serve those who compare
// or send values. Nothing here judges, and nothing links CEL, so plan can use it.
package stored

import (
	"encoding/base64"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// DefaultNamespace is where a client puts an object that names no namespace.
const DefaultNamespace = "default"

// LastApplied is the annotation in which client-side apply keeps a copy of the manifest.
const LastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// A generated name is at most this much of generateName, and then five random characters.
const maxGeneratedPrefix = 58

// GeneratedName returns a name like those that the server makes of a generateName.
func GeneratedName(prefix string) string {
	return prefix[:min(len(prefix), maxGeneratedPrefix)] + "xxxxx"
}

// Object returns a conforming resource as the server would store it, less what
// only a server can know: its identity, its status and what is allocated to it.
func Object(resource *tree.Value, kind *kinds.Kind) *tree.Value {
	if resource.Kind() != tree.Object {
		return resource
	}
	resource = WithoutServerFields(resource, kind)
	if kind.Scope == kinds.ClusterScoped {
		resource = EditMetadata(resource, func(metadata *tree.Value) *tree.Value { return metadata.Without("namespace") })
	}
	resource = Defaults(WithStringDataEncoded(resource), kind.Root)
	if kind.Builtin {
		resource = prepared(resource, kind)
	}
	return Spelled(resource, kind.Root)
}

// WithoutServerFields drops what a manifest may hold, but only the server can set.
// With no kind, status is taken to be a subresource.
func WithoutServerFields(resource *tree.Value, kind *kinds.Kind) *tree.Value {
	if kind == nil || kind.StatusSubresource {
		resource = resource.Without("status")
	}
	return EditMetadata(resource, func(metadata *tree.Value) *tree.Value { return metadata.Without(serverMetadata...) })
}

var serverMetadata = []string{
	"uid", "resourceVersion", "generation", "selfLink", "managedFields",
	"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
}

// WithoutBookkeeping drops the annotations that kubectl and the built-in controllers
// leave on an object that was exported.
func WithoutBookkeeping(resource *tree.Value) *tree.Value {
	return EditMetadata(resource, func(metadata *tree.Value) *tree.Value {
		annotations := metadata.Get("annotations")
		switch kept := annotations.Without(LastApplied, "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"); {
		case kept == annotations:
			return metadata
		case kept.Len() == 0:
			return metadata.Without("annotations")
		default:
			return metadata.With("annotations", kept)
		}
	})
}

// EditMetadata changes a resource's metadata, if that is an object.
func EditMetadata(resource *tree.Value, change func(*tree.Value) *tree.Value) *tree.Value {
	if metadata := resource.Get("metadata"); metadata.Kind() == tree.Object {
		if changed := change(metadata); changed != metadata {
			return resource.With("metadata", changed)
		}
	}
	return resource
}

// WithStringDataEncoded moves a Secret's stringData into data, as the server does.
// It leaves any other resource alone, and a Secret whose keys are not all known.
func WithStringDataEncoded(resource *tree.Value) *tree.Value {
	plain, data := resource.Get("stringData"), resource.Get("data")
	if plain == nil || resource.Get("apiVersion").Text() != "v1" || resource.Get("kind").Text() != "Secret" ||
		plain.IsUnknown() || plain.IsOpen() || data.IsUnknown() || data.IsOpen() {
		return resource
	}
	fields := slices.DeleteFunc(slices.Clone(data.Fields()), func(field tree.Field) bool { return plain.Get(field.Key) != nil })
	for _, field := range plain.Fields() {
		if text := field.Value; text.IsNull() {
			field.Value = tree.NewString("", text.Pos()).Replacing(text)
		} else if !text.IsUnknown() {
			field.Value = tree.NewString(base64.StdEncoding.EncodeToString([]byte(text.Literal())), text.Pos()).Replacing(text)
		}
		fields = append(fields, field)
	}
	if data.Kind() != tree.Object {
		data = plain
	}
	return resource.Without("stringData").With("data", data.WithFields(fields))
}
