package partial

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/tree"
)

func (v *Value) clone() *Value {
	copied := *v
	copied.asTree = nil
	return &copied
}

func (v *Value) withTraits(added traits) *Value {
	if v.traits&added == added {
		return v
	}
	v = v.clone()
	v.traits |= added
	return v
}

// At returns the value at another place.
func (v *Value) At(pos tree.Pos) *Value {
	moved := v.clone()
	moved.pos = pos
	return moved
}

// Typed returns a null or a collection with a type.
func (v *Value) Typed(ty cty.Type) *Value {
	copied := v.clone()
	copied.ty = ty
	return copied
}

// With returns the object with one field set.
func (v *Value) With(key string, part *Value) *Value {
	pos := part.pos
	if old := v.Field(key); old != nil {
		pos = old.Pos
	}
	return Object(append(slices.Clone(v.fields), Field{Key: key, Pos: pos, Value: part}), v.pos)
}

// Parts returns the items of a list, or the values of an object's fields.
func (v *Value) Parts() []*Value {
	if v.kind != tree.Object {
		return v.items
	}
	parts := make([]*Value, len(v.fields))
	for i, f := range v.fields {
		parts[i] = f.Value
	}
	return parts
}

// MapParts returns a collection with each element changed, and any other value as it is.
func (v *Value) MapParts(change func(*Value) *Value) *Value {
	var mapped *Value
	switch v.kind {
	case tree.List:
		items := make([]*Value, len(v.items))
		for i, item := range v.items {
			items[i] = change(item)
		}
		mapped = List(items, v.pos)
	case tree.Object:
		fields := slices.Clone(v.fields)
		for i := range fields {
			fields[i].Value = change(fields[i].Value)
		}
		mapped = Object(fields, v.pos)
	default:
		return v
	}
	mapped.ty = v.ty
	return mapped
}

// withParts is MapParts for a change of marks only: the copy keeps all else that v has.
func (v *Value) withParts(change func(*Value) *Value) *Value {
	v = v.clone()
	v.items, v.fields = slices.Clone(v.items), slices.Clone(v.fields)
	for i, item := range v.items {
		v.items[i] = change(item)
	}
	for i, f := range v.fields {
		v.fields[i].Value = change(f.Value)
	}
	return v
}

// AsReformatted marks a document that Terraform would hold in another spelling.
func (v *Value) AsReformatted() *Value {
	v = v.clone()
	v.flags |= reformatted
	return v
}

// IsReformatted reports whether AsReformatted marked the value.
func (v *Value) IsReformatted() bool { return v.flags&reformatted != 0 }

// AsPerhapsText marks a number or a boolean that an unknown neighbour may turn into a string.
func (v *Value) AsPerhapsText() *Value { return v.withTraits(mayBecomeText) }

// HasPerhapsText reports whether AsPerhapsText marked the value or a part of it.
func (v *Value) HasPerhapsText() bool { return v.has(mayBecomeText) }
