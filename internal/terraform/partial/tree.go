package partial

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// ToTree returns what is known of the value, without its branches, as the tree
// that is judged. An optional item is an unknown that is open.
func (v *Value) ToTree() *tree.Value {
	if v.asTree == nil {
		v.asTree = v.buildTree()
		if v.IsSensitive() && !v.IsCollection() {
			v.asTree = v.asTree.AsSensitive()
		}
	}
	return v.asTree
}

func (v *Value) buildTree() *tree.Value {
	switch {
	case v.IsNull():
		return tree.NewNull(v.pos)
	case v.kind == tree.Bool:
		return tree.NewBool(v.IsTrue(), v.pos)
	case v.kind == tree.Number:
		return tree.NewBigFloat(v.number, v.pos)
	case v.IsText():
		return tree.NewString(v.text, v.pos)
	case v.kind == tree.List && (!v.IsOpen() || slices.ContainsFunc(v.items, func(item *Value) bool { return !item.IsOptional() })):
		items := make([]*tree.Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.ToTree()
		}
		return tree.NewList(items, v.pos)
	case v.kind == tree.Object:
		return v.objectTree()
	case v.IsOptional():
		return tree.NewUnknown(v.pos).AsOpen()
	}
	return tree.NewUnknown(v.pos)
}

// objectTree leaves out an empty value that may be overridden, which is only a placeholder.
func (v *Value) objectTree() *tree.Value {
	fields := make([]tree.Field, 0, len(v.fields))
	for _, f := range v.fields {
		if !HasHoles(f.Key) && !f.Value.IsOptional() && (!f.Overridable || !f.Value.IsEmpty()) {
			fields = append(fields, tree.Field{Key: f.Key, Pos: f.Pos, Value: f.Value.ToTree()})
		}
	}
	object := tree.NewObject(fields, v.pos)
	if v.IsOpen() {
		object = object.AsOpen()
	}
	if slices.ContainsFunc(v.fields, func(f Field) bool { return f.SensitiveKey }) {
		object = object.WithSensitiveKeys()
	}
	return object
}

// Certain returns the value with unknowns in place of the fields that may be
// overridden. ToTree keeps those as they are written, so that they are checked.
func (v *Value) Certain() *Value {
	if !v.has(holdsOverridable) {
		return v
	}
	if v.kind != tree.Object {
		return v.MapParts((*Value).Certain)
	}
	fields := slices.Clone(v.fields)
	for i, f := range fields {
		fields[i].Value, fields[i].Overridable = f.Current().Certain(), false
	}
	return Object(fields, v.pos)
}

// FromScalar returns a scalar of a tree at pos.
func FromScalar(node *tree.Value, pos tree.Pos) *Value {
	switch node.Kind() {
	case tree.String:
		return String(node.Text(), pos)
	case tree.Number:
		return Number(node.BigFloat(), pos)
	case tree.Bool:
		return Bool(node.IsTrue(), pos)
	case tree.Null:
		return Null(pos)
	}
	return Unknown(pos, nil)
}

// Identity is the same for equal values that are wholly known.
func (v *Value) Identity() string { return string(v.ToTree().AppendIdentity(nil)) }

// Shortest returns a result of ToTree without the unknown items that may stand
// for no item at all. It returns the tree itself if it has none.
func Shortest(root *tree.Value) *tree.Value {
	if !root.HasUnknown() {
		return root
	}
	isOptional := func(item *tree.Value) bool { return item.IsUnknown() && item.IsOpen() }
	return root.Rewrite(func(part *tree.Value) *tree.Value {
		if !slices.ContainsFunc(part.Items(), isOptional) {
			return part
		}
		return tree.NewList(slices.DeleteFunc(slices.Clone(part.Items()), isOptional), part.Pos())
	})
}
