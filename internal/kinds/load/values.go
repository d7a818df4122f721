package load

import (
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// AddValue takes a resource for a fallback schema, and reports whether it is a
// CRD. One whose schema is not wholly known is passed over.
func (c *Catalog) AddValue(resource *tree.Value) bool {
	if resource.Get("kind").Text() != crdKind {
		return false
	}
	if unusableCRD(resource) != nil || resource.Dig("spec", "versions").HasUnknown() || resource.Dig("spec", "scope").Text() == "" {
		return true
	}
	read := func() (*tree.Value, error) { return withoutNulls(resource), nil }
	entry := &kinds.Entry{Names: crdNames(resource), Origin: resource.Pos().Position(), Rank: kinds.RankFallbackCRD}
	entry.Load = sync.OnceValues(func() (*kinds.Versions, error) { return c.loadCRD(read) })
	c.Entries = append(c.Entries, entry)
	return true
}

// withoutNulls drops the nulls that Terraform writes for absent fields.
func withoutNulls(resource *tree.Value) *tree.Value {
	if !resource.IsFromTerraform() {
		return resource
	}
	return resource.Rewrite(func(part *tree.Value) *tree.Value {
		return part.MapFields(func(field tree.Field) *tree.Value {
			if field.Value.IsNull() {
				return nil
			}
			return field.Value
		})
	})
}
