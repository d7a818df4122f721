// Package rules holds the checks that the API server has in Go and in no schema:
// those of metadata, each built-in kind's own, what an update may not change, and
// the server's warnings.
//
// The rules are a table keyed by definition, so every kind that embeds a
// Container gets a Container's rules. They read values through a cursor, which
// keeps a rule quiet once it has read something unknown or already reported.
// A second table, keyed by kind, compares an update with the stored object, and a
// third gives the warnings on an object that breaks no rule.
package rules

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// CheckCreate checks a new resource of any kind: its metadata, and then a built-in
// kind's own rules. It takes a conforming resource, and a collector whose path is
// at the root.
func CheckCreate(c *findings.Collector, resource *tree.Value, kind *kinds.Kind, gates features.Gates) {
	if resource.Kind() != tree.Object {
		return
	}
	root := start(c, gates.Drop(resource, kind), kind, gates)
	root.checkResource()
	root.checkWarnings()
	root.finish()
}

// Update is a request to change an object that the cluster holds.
type Update struct {
	// Written is the conforming manifest.
	Written *tree.Value
	// WithNulls is the manifest with the nulls that its client sends.
	WithNulls *tree.Value
	// Object is what the server would store: Written, merged into Old, with defaults.
	Object *tree.Value
	// Old is the stored object, with its defaults. Its status and the metadata that
	// the server sets count where it has them.
	Old *tree.Value
}

// CheckUpdate takes the place of CheckCreate for an object that exists. It leaves
// out what the server lets such an object keep, and reports what may not change.
func CheckUpdate(c *findings.Collector, update Update, kind *kinds.Kind, gates features.Gates) {
	if update.Object.Kind() != tree.Object {
		return
	}
	root := start(c, gates.Drop(update.Object, kind), kind, gates)
	root.written = update.Written
	root.compared, root.old = WithoutDropped(update.Object, kind, gates), WithoutDropped(update.Old, kind, gates)
	root.checkResource()
	root.checkServerMetadata(update)
	root.checkEmptiedSelector(update)
	root.checkChanges()
	root.checkWarnings()
	root.finish()
}

func (c cursor) checkResource() {
	c.try(resourceMetadata)
	if c.kind.Root.GoTyped && c.kind.Kind != "CustomResourceDefinition" {
		c.walk()
	}
}

// EmbeddedMetadata checks the apiVersion, kind and metadata of an
// x-kubernetes-embedded-resource. The collector's path is at that object.
func EmbeddedMetadata(c *findings.Collector, resource *tree.Value) {
	if resource.Kind() != tree.Object {
		return
	}
	root := start(c, resource, &kinds.Kind{}, features.Gates{})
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
	root.finish()
}
