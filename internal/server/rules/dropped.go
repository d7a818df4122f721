package rules

import (
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// What the server takes out of a pod spec, or passes over, beyond single fields.

const (
	podSpecDefinition = "io.k8s.api.core.v1.PodSpec"
	volumeDefinition  = "io.k8s.api.core.v1.Volume"
)

// isUncheckedPodSpec reports whether this is a StatefulSet's pod spec, in a release that takes any.
func (c cursor) isUncheckedPodSpec() bool {
	return !c.since(statefulSetTemplates) && c.kind.Kind == "StatefulSet" && c.node.Definition == podSpecDefinition
}

// isDroppedVolume reports whether this is an image volume in a release that has
// them off, or a volume that a StatefulSet's claim template replaces.
func (c cursor) isDroppedVolume() bool {
	if c.node == nil || c.node.Definition != volumeDefinition {
		return false
	}
	if !c.enabled(features.ImageVolume) && (c.value.Get("image") != nil || c.value.IsOpen()) {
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
	if c.enabled(features.ImageVolume) || c.node.Definition != podSpecDefinition {
		return c.value
	}
	var dropped textSet
	for _, volume := range c.value.Get("volumes").Items() {
		if volume.Get("image") != nil {
			dropped.repeats(volume.Get("name").Text())
		}
	}
	if dropped.count == 0 {
		return c.value
	}
	return c.value.Rewrite(func(part *tree.Value) *tree.Value {
		mounts := part.Get("volumeMounts")
		if mounts == nil {
			return part
		}
		return part.With("volumeMounts", mounts.MapItems(func(_ int, mount *tree.Value) *tree.Value {
			if dropped.has(mount.Get("name").Text()) {
				return tree.NewUnknown(mount.Pos())
			}
			return mount
		}))
	})
}
