package stored

import (
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// ThroughStorage returns a valid custom resource as it is read back from the version that
// it is stored in: with that version's defaults, and with only the fields that both have.
func ThroughStorage(resource *tree.Value, kind *kinds.Kind) *tree.Value {
	if kind.StorageRoot == nil || resource.Kind() != tree.Object || HasTooManyDefaults(resource, kind.StorageRoot) {
		return resource
	}
	read := pruned(SchemaDefaults(pruned(resource, kind.StorageRoot), kind.StorageRoot), kind.Root)
	if kind.StatusSubresource && resource.Get("status") == nil {
		return read.Without("status")
	}
	return read
}

// pruned drops the fields that a schema does not keep.
func pruned(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil || node.GoTyped {
		return v
	}
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value { return pruned(item, node.Items) })
	return v.MapFields(func(field tree.Field) *tree.Value {
		child := node.Field(field.Key)
		return when(child != nil || node.PreserveUnknown, pruned(field.Value, child))
	})
}
