// Package rules holds the rules that the API server has in Go and in no
// schema: those for metadata, and each built-in kind's own.
//
// The rules are a table keyed by definition, so every kind that embeds a
// Container gets a Container's rules. They read values through a cursor, which
// keeps a rule quiet once it has read something unknown or already reported.
package rules

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Check checks the metadata of a resource of any kind, and then a built-in
// kind's own rules. It takes the result of conform.Resource, and a collector
// whose path is at the root.
func Check(c *findings.Collector, resource *tree.Value, kind *kinds.Kind) {
	if resource.Kind() != tree.Object {
		return
	}
	root := start(c, resource, kind)
	root.try(resourceMetadata)
	if kind.Root.GoTyped && kind.Kind != "CustomResourceDefinition" {
		root.walk()
	}
}

// EmbeddedMetadata checks the apiVersion, kind and metadata of an
// x-kubernetes-embedded-resource. The collector's path is at that object.
func EmbeddedMetadata(c *findings.Collector, resource *tree.Value) {
	if resource.Kind() != tree.Object {
		return
	}
	root := start(c, resource, &kinds.Kind{})
	root.need("apiVersion", groupVersion)
	root.need("kind", kindName)
	root.may("metadata", func(meta cursor) {
		meta.may("name", pathSegment)
		meta.may("generateName", pathSegmentPrefix)
		meta.may("namespace", dnsLabel)
		meta.may("generation", nonNegative)
		meta.get("managedFields").each(managedFieldsEntry)
		commonMetadata(meta)
	})
}
