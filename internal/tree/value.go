// Package tree is the one value tree that YAML, JSON, Terraform values and Go
// maps are all converted to, so that no rule exists twice.
//
// A Value never changes once it is built, and may be shared. A nil *Value
// stands for an absent field, and every reading method accepts it.
package tree

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
)

// MaxDepth is the deepest nesting that the API server reads.
const MaxDepth = 10_000

// maxReportedSteps keeps many mistakes at a great depth from costing the product of the two.
const maxReportedSteps = 200

// ReportedPath returns a copy of a path with more steps, for a diagnostic. A path
// far deeper than any real one is cut short.
func ReportedPath(path diag.Path, below ...diag.Step) diag.Path {
	if len(path) >= maxReportedSteps {
		return slices.Clone(path[:maxReportedSteps])
	}
	return slices.Concat(path, below)
}

// Kind is the JSON type of a value, or Unknown.
type Kind uint8

// The kinds. An absent value is Null.
const (
	Null Kind = iota
	Unknown
	Bool
	Number
	String
	List
	Object
)

type flags uint8

const (
	// These two rise from a value to all that hold it.
	holdsUnknown flags = 1 << iota
	holdsSensitive

	open
	sensitiveKeys
	fromTerraform

	inherited = holdsUnknown | holdsSensitive
)

// Pos is a compact diag.Position. The zero Pos is no place.
type Pos struct {
	File         *string
	Line, Column int32
}

// Position returns the public form of p.
func (p Pos) Position() diag.Position {
	position := diag.Position{Line: int(p.Line), Column: int(p.Column)}
	if p.File != nil {
		position.File = *p.File
	}
	return position
}

// Field is one entry of an object.
type Field struct {
	Key   string
	Pos   Pos // of the key
	Value *Value
}

// Value is a node of the tree.
type Value struct {
	kind    Kind
	flags   flags
	pos     Pos
	text    string   // a string, or a number that is no int64, as JSON
	integer int64    // an integer, or 1 for true
	members *members // of a list or an object
}

// members stand apart so that scalars, which are most of a tree, are half the size.
type members struct {
	items  []*Value
	fields []Field
	index  map[string]int // only past indexFrom fields
}

// newCollection allocates a value and its members in one piece.
func newCollection(kind Kind, own members, pos Pos) *Value {
	both := &struct {
		Value
		own members
	}{Value{kind: kind, pos: pos}, own}
	both.members = &both.own
	return &both.Value
}

// indexFrom is the size from which a map beats a scan of the fields.
const indexFrom = 24

// NewNull returns an explicit null.
func NewNull(pos Pos) *Value { return &Value{pos: pos} }

// NewUnknown returns a value that is not known yet.
func NewUnknown(pos Pos) *Value { return &Value{kind: Unknown, flags: holdsUnknown, pos: pos} }

// NewString returns a string.
func NewString(text string, pos Pos) *Value { return &Value{kind: String, text: text, pos: pos} }

// NewBool returns a boolean.
func NewBool(truth bool, pos Pos) *Value {
	v := &Value{kind: Bool, pos: pos}
	if truth {
		v.integer = 1
	}
	return v
}

// NewList returns a list that owns items.
func NewList(items []*Value, pos Pos) *Value {
	v := newCollection(List, members{items: items}, pos)
	for _, item := range items {
		v.flags |= item.flags & inherited
	}
	return v
}

// NewObject returns an object that owns fields, whose keys must differ.
func NewObject(fields []Field, pos Pos) *Value {
	v := newCollection(Object, members{fields: fields}, pos)
	for i := range fields {
		v.flags |= fields[i].Value.flags & inherited
	}
	if len(fields) > indexFrom {
		v.members.index = make(map[string]int, len(fields))
		for i := range fields {
			v.members.index[fields[i].Key] = i
		}
	}
	return v
}

// Kind returns the value's kind.
func (v *Value) Kind() Kind {
	if v == nil {
		return Null
	}
	return v.kind
}

// IsNull reports whether the value is null or absent.
func (v *Value) IsNull() bool { return v.Kind() == Null }

// IsUnknown reports whether the value itself is unknown.
func (v *Value) IsUnknown() bool { return v.Kind() == Unknown }

// HasUnknown reports whether the value, or anything in it, is unknown or open.
func (v *Value) HasUnknown() bool { return v.has(holdsUnknown) }

// IsOpen reports whether an object may have more fields than are known.
func (v *Value) IsOpen() bool { return v.has(open) }

// IsSensitive reports whether the value, or anything in it, must not be shown.
func (v *Value) IsSensitive() bool { return v.has(holdsSensitive) }

// HasSensitiveKeys reports whether an object's own keys must not be shown either.
func (v *Value) HasSensitiveKeys() bool { return v.has(sensitiveKeys) }

// IsFromTerraform reports whether a resource is the value of a manifest
// attribute, and so is judged as Terraform would apply it.
func (v *Value) IsFromTerraform() bool { return v.has(fromTerraform) }

func (v *Value) has(flag flags) bool { return v != nil && v.flags&flag != 0 }

// Pos returns where the value was written. A list or object that is the value
// of a key stands at that key.
func (v *Value) Pos() Pos {
	if v == nil {
		return Pos{}
	}
	return v.pos
}

// Text returns a string's content, and "" for any other kind.
func (v *Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return v.text
}

// IsTrue reports whether the value is the boolean true.
func (v *Value) IsTrue() bool { return v.Kind() == Bool && v.integer == 1 }

// Items returns a list's items, which the caller must not change.
func (v *Value) Items() []*Value {
	if v.Kind() != List {
		return nil
	}
	return v.members.items
}

// Fields returns an object's fields in source order; the caller must not change them.
func (v *Value) Fields() []Field {
	if v.Kind() != Object {
		return nil
	}
	return v.members.fields
}

// Len returns the number of items or fields.
func (v *Value) Len() int { return len(v.Items()) + len(v.Fields()) }

// Get returns the value of a field, or nil.
func (v *Value) Get(key string) *Value {
	if i := v.find(key); i >= 0 {
		return v.Fields()[i].Value
	}
	return nil
}

// Dig follows keys through nested objects, and returns nil where one is absent.
func (v *Value) Dig(keys ...string) *Value {
	for _, key := range keys {
		v = v.Get(key)
	}
	return v
}

// Follow is Dig for a path, which may lead through lists too.
func (v *Value) Follow(path diag.Path) *Value {
	for _, step := range path {
		if key, isKey := step.Key(); isKey {
			v = v.Get(key)
		} else if index, _ := step.Index(); index < len(v.Items()) {
			v = v.Items()[index]
		} else {
			return nil
		}
	}
	return v
}

// Strings returns the text of each item of a list.
func (v *Value) Strings() []string {
	var texts []string
	for _, item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

func (v *Value) find(key string) int {
	switch {
	case v.Kind() != Object:
	case v.members.index != nil:
		if i, found := v.members.index[key]; found {
			return i
		}
	default:
		for i, fields := 0, v.members.fields; i < len(fields); i++ {
			if fields[i].Key == key {
				return i
			}
		}
	}
	return -1
}

// Locate returns the place of the value at path, or of its key. Where the path
// leaves the tree, it returns the last place on the way.
func (v *Value) Locate(path diag.Path, ofKey bool) Pos {
	pos := v.Pos()
	for n, step := range path {
		var next Pos
		if index, isIndex := step.Index(); isIndex {
			if index >= len(v.Items()) {
				break
			}
			v = v.Items()[index]
			next = v.pos
		} else {
			key, _ := step.Key()
			i := v.find(key)
			if i < 0 {
				break
			}
			field := v.Fields()[i]
			v, next = field.Value, field.Value.pos
			if next.Line == 0 || ofKey && n == len(path)-1 && field.Pos.Line > 0 {
				next = field.Pos
			}
		}
		if next.Line > 0 {
			pos = next
		}
	}
	return pos
}

// SortedFields returns a copy of an object's fields, ordered by key.
func (v *Value) SortedFields() []Field {
	return slices.SortedFunc(slices.Values(v.Fields()), compareKeys)
}
