package rules

import (
	"slices"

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

// withoutImageVolumes returns a resource as a release that has them off compares it.
func (r *run) withoutImageVolumes(resource *tree.Value) *tree.Value {
	if !r.kind.Builtin || r.enabled(features.ImageVolume) {
		return resource
	}
	return resource.Rewrite(func(part *tree.Value) *tree.Value {
		return replaceImageVolumes(part, func(*tree.Value) *tree.Value { return nil }, "volumeMounts", "volumes")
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
				if _, isImage := slices.BinarySearch(names, item.Get("name").Text()); isImage {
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
