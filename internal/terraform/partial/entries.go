package partial

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// An Entry is one element of a collection.
type Entry struct {
	Key, Value *Value
	// Uncertain is set if the collection may not have it.
	Uncertain bool
}

// Entries lists a collection's elements, or as much as is known of what they may be.
func (v *Value) Entries() []Entry {
	if v.IsUnknown() {
		return v.possibleEntries()
	}
	all := make([]Entry, 0, v.Len())
	for i, item := range v.items {
		switch {
		case v.ty != cty.NilType && v.ty.IsSetType() && !item.IsOptional():
			all = appendEntry(all, item, item)
		case v.IsOpen():
			all = appendEntry(all, UnknownFrom(item.pos, v), item)
		default:
			all = appendEntry(all, Int(i, item.pos), item)
		}
	}
	for _, f := range v.fields {
		all = appendEntry(all, f.KeyValue().WithCause(v.cause), f.Current())
	}
	return all
}

func appendEntry(all []Entry, key, element *Value) []Entry {
	switch {
	case !element.IsOptional():
		return append(all, Entry{key, element, false})
	case len(element.branches) == 0:
		return append(all, Entry{key, UnknownFrom(element.pos, element), true})
	}
	for _, sample := range element.branches {
		all = append(all, Entry{key, sample, true})
	}
	return all
}

func (v *Value) possibleEntries() []Entry {
	var all []Entry
	for _, branch := range v.branches {
		for _, element := range branch.Entries() {
			all = append(all, Entry{element.Key, element.Value, true})
		}
	}
	if len(all) == 0 {
		return []Entry{{UnknownFrom(v.pos, v), UnknownFrom(v.pos, v), true}}
	}
	return all
}

// KeyValue returns the field's key as a string.
func (f *Field) KeyValue() *Value {
	key := StringWithHoles(f.Key, f.Pos)
	if f.SensitiveKey {
		key.traits, key.flags = key.traits|holdsSensitive, sensitiveText
	}
	return key
}

// Current returns the field's value to an expression that reads it.
func (f *Field) Current() *Value {
	if f.Overridable && !f.Value.IsOptional() {
		return Unknown(f.Value.pos, Because(f.Pos, "an unknown object is merged over this value")).WithBranches(f.Value)
	}
	return f.Value
}

// Grouped returns an object with a list of the values of each key.
func Grouped(pairs []Field, pos tree.Pos) *Value {
	groups := map[string][]*Value{}
	var fields []Field
	for _, pair := range pairs {
		if groups[pair.Key] == nil {
			fields = append(fields, pair)
		}
		groups[pair.Key] = append(groups[pair.Key], pair.Value)
	}
	for i, f := range fields {
		if fields[i].Value = List(groups[f.Key], f.Pos); f.Value.IsOptional() {
			fields[i].Value = Optional(f.Pos, f.Value.cause, fields[i].Value)
		}
	}
	return Object(fields, pos)
}

// Flattened returns the items of nested lists. An unknown may be a list itself,
// so it stands for any number of them.
func (v *Value) Flattened() []*Value { return appendFlat(nil, v) }

func appendFlat(items []*Value, v *Value) []*Value {
	switch v.kind {
	case tree.List:
		for _, item := range v.items {
			items = appendFlat(items, item)
		}
		return items
	case tree.Unknown:
		var samples []*Value
		for _, branch := range v.branches {
			samples = appendFlat(samples, branch)
		}
		return append(items, Optional(v.pos, v.cause, samples...))
	}
	return append(items, v)
}
