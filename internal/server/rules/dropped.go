package rules

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// What the server takes out of a pod spec, or passes over, beyond single fields.

const (
	podSpecDefinition = "io.k8s.api.core.v1.PodSpec"
	volumeDefinition  = "io.k8s.api.core.v1.Volume"
)

// checksPodSpec is false for a StatefulSet in a release that takes any pod spec, and
// for an update of one that such a release has stored with a mistake.
func (r *run) checksPodSpec() bool {
	return r.kind.Kind != "StatefulSet" || r.since(statefulSetTemplates) && !r.storedBreaks(anyRule)
}

func (c cursor) isDroppedImage() bool {
	return (!c.value.Get("image").IsNull() || c.value.IsOpen()) && !c.enabled(features.ImageVolume)
}

// isDroppedVolume reports whether this is an image volume in a release that has
// them off, or a volume that a StatefulSet's claim template replaces.
func (c cursor) isDroppedVolume() bool {
	if c.node == nil || c.node.Definition != volumeDefinition {
		return false
	}
	if c.isDroppedImage() {
		return true
	}
	if c.kind.Kind != "StatefulSet" {
		return false
	}
	if c.claimTemplates == nil {
		c.claimTemplates = new(textSet)
		for _, template := range c.resource.Dig("spec", "volumeClaimTemplates").Items() {
			c.claimTemplates.repeats(template.Dig("metadata", "name").Text())
		}
	}
	name := c.value.Get("name").Text()
	return name != "" && c.claimTemplates.has(name)
}

// withoutDroppedMounts returns a pod spec in which the mounts of dropped image
// volumes, which go with them, are unknown. It returns other values as they are.
func (c cursor) withoutDroppedMounts() *tree.Value {
	if c.node.Definition != podSpecDefinition || c.enabled(features.ImageVolume) {
		return c.value
	}
	return replaceImageVolumes(c.value, func(item *tree.Value) *tree.Value { return tree.NewUnknown(item.Pos()) }, "volumeMounts")
}

// WithoutDropped returns a resource without all that a server drops while a feature
// gate is off: whole fields, image volumes with their mounts, and restart policies.
// Items may move up in their lists, so paths in it are not always the manifest's.
func WithoutDropped(resource *tree.Value, kind *kinds.Kind, gates features.Gates) *tree.Value {
	dropsImages := !gates.Enabled(features.ImageVolume, kind.Minor)
	dropsPolicies := kind.Minor >= containerRestartFields && !gates.Enabled(features.ContainerRestartRules, kind.Minor)
	if resource = gates.Drop(resource, kind); !kind.Builtin || !dropsImages && !dropsPolicies {
		return resource
	}
	return resource.Rewrite(func(part *tree.Value) *tree.Value {
		if part.Get("containers").Kind() != tree.List {
			return part
		}
		if dropsImages {
			part = replaceImageVolumes(part, func(*tree.Value) *tree.Value { return nil }, "volumeMounts", "volumes")
		}
		if dropsPolicies {
			part = withoutRestartPolicies(part)
		}
		return part
	})
}

// withoutRestartPolicies keeps only that of a sidecar.
func withoutRestartPolicies(spec *tree.Value) *tree.Value {
	return spec.MapFields(func(field tree.Field) *tree.Value {
		if field.Key != "containers" && field.Key != "initContainers" {
			return field.Value
		}
		return field.Value.MapItems(func(_ int, container *tree.Value) *tree.Value {
			if policy := container.Get("restartPolicy"); field.Key == "initContainers" && (policy.IsUnknown() || policy.Text() == "Always") {
				return container
			}
			return container.Without("restartPolicy")
		})
	})
}

// replaceImageVolumes replaces, or with nil removes, the items of a pod spec's lists that have an image volume's name.
func replaceImageVolumes(spec *tree.Value, replace func(*tree.Value) *tree.Value, lists ...string) *tree.Value {
	var names []string
	for _, volume := range spec.Get("volumes").Items() {
		if !volume.Get("image").IsNull() {
			names = append(names, volume.Get("name").Text())
		}
	}
	if names == nil {
		return spec
	}
	slices.Sort(names)
	return spec.Rewrite(func(part *tree.Value) *tree.Value {
		for _, key := range lists {
			var kept []*tree.Value
			for _, item := range part.Get(key).Items() {
				if _, isImage := slices.BinarySearch(names, item.Get("name").Text()); isImage && (key != "volumes" || !item.Get("image").IsNull()) {
					item = replace(item)
				}
				if item != nil {
					kept = append(kept, item)
				}
			}
			if list := part.Get(key); list.Kind() == tree.List {
				part = part.With(key, tree.NewList(kept, list.Pos()))
			}
		}
		return part
	})
}
