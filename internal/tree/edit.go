package tree

import (
	"slices"
	"strings"
)

// The functions here return changed copies, which share what did not change.

// At returns the value at another place.
func (v *Value) At(pos Pos) *Value {
	moved := *v
	moved.pos = pos
	return &moved
}

// AsOpen returns an object that may have more fields than are known.
func (v *Value) AsOpen() *Value { return v.flagged(open | holdsUnknown) }

// AsFromTerraform returns a resource marked as the value of a manifest attribute.
func (v *Value) AsFromTerraform() *Value { return v.flagged(fromTerraform) }

// AsSensitive returns a value of which no part is ever shown.
func (v *Value) AsSensitive() *Value {
	return v.Rewrite(func(part *Value) *Value { return part.flagged(holdsSensitive) })
}

// WithSensitiveKeys returns an object whose own keys are never shown, unless its schema declares them.
func (v *Value) WithSensitiveKeys() *Value { return v.flagged(sensitiveKeys | holdsSensitive) }

// Replacing returns a scalar that stands in for old: at its place, and as
// sensitive as it was.
func (v *Value) Replacing(old *Value) *Value {
	replacement := v.At(old.pos)
	replacement.flags |= old.flags & holdsSensitive
	return replacement
}

func (v *Value) flagged(flag flags) *Value {
	marked := *v
	marked.flags |= flag
	return &marked
}

// WithFields returns the object with other fields, which it then owns.
func (v *Value) WithFields(fields []Field) *Value {
	object := NewObject(fields, v.Pos())
	if v != nil {
		object.flags |= v.flags & (open | fromTerraform | holdsSensitive | sensitiveKeys)
	}
	if object.IsOpen() {
		object.flags |= holdsUnknown
	}
	return object
}

// With returns the object with one field set.
func (v *Value) With(key string, value *Value) *Value {
	fields := slices.Clone(v.Fields())
	if i := v.find(key); i >= 0 {
		fields[i].Value = value
		return v.WithFields(fields)
	}
	return v.WithFields(append(fields, Field{Key: key, Value: value}))
}

// Without returns the object less some fields.
func (v *Value) Without(keys ...string) *Value {
	return v.MapFields(func(field Field) *Value {
		if slices.Contains(keys, field.Key) {
			return nil
		}
		return field.Value
	})
}

// MapFields returns the object with each value replaced by what change returns,
// and without the fields for which it returns nil. If nothing changes, it
// returns the object itself and allocates nothing.
func (v *Value) MapFields(change func(Field) *Value) *Value {
	var fields []Field
	for i, field := range v.Fields() {
		value := change(field)
		if fields == nil {
			if value == field.Value {
				continue
			}
			fields = append(make([]Field, 0, len(v.Fields())), v.Fields()[:i]...)
		}
		if value != nil {
			field.Value = value
			fields = append(fields, field)
		}
	}
	if fields == nil {
		return v
	}
	return v.WithFields(fields)
}

// MapItems is MapFields for lists. No item can be dropped, so that paths hold.
func (v *Value) MapItems(change func(int, *Value) *Value) *Value {
	var items []*Value
	for i, item := range v.Items() {
		if changed := change(i, item); changed != item {
			if items == nil {
				items = slices.Clone(v.Items())
			}
			items[i] = changed
		}
	}
	if items == nil {
		return v
	}
	return NewList(items, v.pos)
}

// Rewrite passes every part of the value through change, innermost first.
func (v *Value) Rewrite(change func(*Value) *Value) *Value {
	v = v.MapItems(func(_ int, item *Value) *Value { return item.Rewrite(change) })
	v = v.MapFields(func(field Field) *Value { return field.Value.Rewrite(change) })
	return change(v)
}

// WithUnknownsAs returns the value with a stand-in for each unknown in it.
func (v *Value) WithUnknownsAs(standIn *Value) *Value {
	return v.Rewrite(func(part *Value) *Value {
		if part.IsUnknown() {
			return standIn.At(part.pos)
		}
		return part
	})
}

// Unplaced returns the value with no positions in it.
func (v *Value) Unplaced() *Value {
	return v.Rewrite(func(part *Value) *Value {
		part = part.At(Pos{})
		if part.kind == Object {
			part.members = &members{fields: slices.Clone(part.Fields()), index: part.members.index}
			for i := range part.Fields() {
				part.members.fields[i].Pos = Pos{}
			}
		}
		return part
	})
}

func compareKeys(a, b Field) int { return strings.Compare(a.Key, b.Key) }
