// Package partial is the value that Terraform code evaluates to before a plan.
// Unlike a cty.Value it has a position, and can be known in part: a string may
// have holes, a list may have items that are perhaps not there, and an unknown
// keeps the branches of the condition that it came from. Where Terraform would
// fail, the result is an unknown that says why, and the failure is a mark on
// the value, which try and can read. A Value never changes once it is built.
package partial

import (
	"math/big"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Value is what an expression evaluates to.
type Value struct {
	kind  tree.Kind
	flags flags
	// traits, cause, size and depth cover the value and all that it holds.
	traits traits
	depth  int32
	size   int
	cause  *Cause

	pos    tree.Pos
	number *big.Float
	text   string
	spans  []Span
	items  []*Value
	fields []Field // sorted by key
	// ty is the type of a null, of a declared unknown, and of a list, set or map that is no mere tuple or object.
	ty       cty.Type
	branches []*Value
	// source is what the value was computed from.
	source *Value
	symbol *string

	asTree *tree.Value
}

// Field is one attribute of an object.
type Field struct {
	Key   string // may have holes
	Pos   tree.Pos
	Value *Value
	// Overridable is set if an unknown object was merged over the field.
	Overridable bool
	// SensitiveKey is set if the key itself must not be shown.
	SensitiveKey bool
}

// flags are true of the value itself.
type flags uint8

const (
	isTrue flags = 1 << iota
	optional
	open
	reformatted
	// sensitiveText marks a string with no spans as one sensitive span.
	sensitiveText
)

// traits rise from a value to all that hold it.
type traits uint16

const (
	holdsUnknown traits = 1 << iota
	holdsSensitive
	holdsBranches
	holdsText
	holdsNumberOrBool
	holdsManifest
	holdsDeclared
	holdsOverridable
	// mayBecomeText marks a number or a boolean that an unknown neighbour may turn into a string.
	mayBecomeText
	failed
	mayFail
)

// Null returns a null of no type.
func Null(pos tree.Pos) *Value { return &Value{pos: pos, size: limits.NodeSize} }

// Unknown returns a value of which nothing is known. The cause may be nil.
func Unknown(pos tree.Pos, why *Cause) *Value {
	return &Value{kind: tree.Unknown, pos: pos, traits: holdsUnknown, cause: why, size: limits.NodeSize}
}

// Optional returns an element that stands for any number of elements, even
// none. Each is like one of samples, if there are any.
func Optional(pos tree.Pos, why *Cause, samples ...*Value) *Value {
	v := Unknown(pos, why).WithBranches(samples...)
	v.flags |= optional
	return v
}

// Bool returns a boolean.
func Bool(truth bool, pos tree.Pos) *Value {
	v := &Value{kind: tree.Bool, pos: pos, traits: holdsNumberOrBool, size: limits.NodeSize}
	if truth {
		v.flags = isTrue
	}
	return v
}

// Number returns a number that owns n.
func Number(n *big.Float, pos tree.Pos) *Value {
	if exponent := n.MantExp(nil); n.IsInf() || max(exponent, -exponent) > limits.Exponent {
		return Unknown(pos, Because(pos, "the number is beyond what JSON can carry"))
	}
	return &Value{kind: tree.Number, number: n, pos: pos, traits: holdsNumberOrBool, size: limits.NodeSize}
}

// Int returns a whole number.
func Int(n int, pos tree.Pos) *Value { return Number(new(big.Float).SetInt64(int64(n)), pos) }

// List returns a tuple that owns items.
func List(items []*Value, pos tree.Pos) *Value {
	v := &Value{kind: tree.List, items: items, pos: pos, size: limits.NodeSize}
	for _, item := range items {
		v.hold(item)
	}
	return v
}

// Object returns an object that owns fields. Of two with the same known key, the last wins.
func Object(fields []Field, pos tree.Pos) *Value {
	slices.SortStableFunc(fields, func(a, b Field) int { return strings.Compare(a.Key, b.Key) })
	v := &Value{kind: tree.Object, fields: fields[:0], pos: pos, size: limits.NodeSize}
	for i, f := range fields {
		if HasHoles(f.Key) {
			v.flags |= open
			v.traits |= holdsUnknown
		} else if i+1 < len(fields) && fields[i+1].Key == f.Key {
			continue
		}
		if f.hasOnlyAKey() {
			v.traits |= holdsBranches
		}
		if f.SensitiveKey {
			v.traits |= holdsSensitive
		}
		if f.Overridable {
			v.traits |= holdsOverridable
		}
		v.fields = append(v.fields, f)
		v.size += len(f.Key)
		v.hold(f.Value)
	}
	if v.Field("apiVersion") != nil && v.Field("metadata") != nil {
		v.traits |= holdsManifest
	}
	return v
}

// ObjectOf returns an object of one field.
func ObjectOf(key string, v *Value, pos tree.Pos) *Value {
	return Object([]Field{{Key: key, Pos: pos, Value: v}}, pos)
}

// NewField puts a collection or a null at its key, as the value tree does.
func NewField(key string, pos tree.Pos, v *Value) Field {
	if v.IsCollection() || v.IsNull() {
		v = v.At(pos)
	}
	return Field{Key: key, Pos: pos, Value: v}
}

// KeyedBy returns the field with a computed key, which is a hole unless it is a string.
func (f Field) KeyedBy(key *Value) Field {
	if f.Key, f.SensitiveKey = key.text, key.IsSensitive(); key.kind != tree.String {
		f.Key = Hole
	}
	return f
}

// OtherFields returns a field that stands for any others that an object may have.
func OtherFields(pos tree.Pos, why *Cause) Field {
	return Field{Key: Hole, Pos: pos, Value: Optional(pos, why)}
}

func (v *Value) hold(part *Value) {
	if part.IsOptional() {
		v.flags |= open
	}
	v.traits |= part.traits
	v.cause = MoreSevere(v.cause, part.cause)
	v.size += part.size
	v.depth = max(v.depth, part.depth+1)
}

func (v *Value) has(trait traits) bool { return v.traits&trait != 0 }

// Kind returns the value's kind.
func (v *Value) Kind() tree.Kind { return v.kind }

// Pos returns where the value was written.
func (v *Value) Pos() tree.Pos { return v.pos }

// Text returns a string's content, which may have holes, and "" for any other kind.
func (v *Value) Text() string { return v.text }

// Int returns a number that is whole and fits an int.
func (v *Value) Int() (int, bool) {
	if v.kind != tree.Number {
		return 0, false
	}
	n, accuracy := v.number.Int64()
	return int(n), accuracy == big.Exact && v.number.IsInt() && int64(int(n)) == n
}

// Items returns a list's items, which the caller must not change.
func (v *Value) Items() []*Value { return v.items }

// Fields returns an object's fields, sorted by key, which the caller must not change.
func (v *Value) Fields() []Field { return v.fields }

// Len returns the number of items or fields.
func (v *Value) Len() int { return len(v.items) + len(v.fields) }

// Type returns the type of a null or of a list, set or map, and otherwise cty.NilType.
func (v *Value) Type() cty.Type { return v.ty }

// Size returns what the value counts for against limits.ValueSize.
func (v *Value) Size() int { return v.size }

// Depth returns how deeply the value is nested.
func (v *Value) Depth() int { return int(v.depth) }

// IsUnknown reports whether the value itself is unknown.
func (v *Value) IsUnknown() bool { return v.kind == tree.Unknown }

// HasUnknown reports whether any part of the value is unknown.
func (v *Value) HasUnknown() bool { return v.has(holdsUnknown) }

// IsNull reports whether the value is null.
func (v *Value) IsNull() bool { return v.kind == tree.Null }

// IsTrue reports whether the value is the boolean true.
func (v *Value) IsTrue() bool { return v.flags&isTrue != 0 }

// IsText reports whether the value is a string with no holes.
func (v *Value) IsText() bool { return v.kind == tree.String && !v.HasUnknown() }

// IsCollection reports whether the value is a list or an object.
func (v *Value) IsCollection() bool { return v.kind == tree.List || v.kind == tree.Object }

// IsOpen reports whether a collection's length or keys are not known.
func (v *Value) IsOpen() bool { return v.flags&open != 0 }

// IsOptional reports whether an element stands for any number of elements, even none.
func (v *Value) IsOptional() bool { return v.flags&optional != 0 }

// HasText reports whether the value is or holds a string.
func (v *Value) HasText() bool { return v.has(holdsText) }

// HasNumberOrBool reports whether the value is or holds a number or a boolean.
func (v *Value) HasNumberOrBool() bool { return v.has(holdsNumberOrBool) }

// HasManifest reports whether the value is or holds an object or a text that looks like a manifest.
func (v *Value) HasManifest() bool { return v.has(holdsManifest) }

// IsEmpty reports whether the value is one of the ways to write "nothing".
func (v *Value) IsEmpty() bool {
	return v.IsNull() || v.kind == tree.String && strings.TrimSpace(v.text) == "" || v.IsCollection() && v.Len() == 0
}

// Noun names the value's kind in a message.
func (v *Value) Noun() string {
	return [...]string{"null", "an unknown value", "a boolean", "a number", "a string", "the list", "the object"}[v.kind]
}

// Field returns the field with a key, or nil.
func (v *Value) Field(key string) *Field {
	i, found := slices.BinarySearchFunc(v.fields, key, func(f Field, key string) int { return strings.Compare(f.Key, key) })
	if !found {
		return nil
	}
	return &v.fields[i]
}

// Dig follows keys through nested objects, and returns null where one is absent.
func (v *Value) Dig(keys ...string) *Value {
	for _, key := range keys {
		f := v.Field(key)
		if f == nil {
			return Null(v.pos)
		}
		v = f.Value
	}
	return v
}

// IsUnknownAt reports whether what stands at a path of keys is not wholly known, or may yet be there.
func (v *Value) IsUnknownAt(keys ...string) bool {
	for _, key := range keys {
		f := v.Field(key)
		if f == nil {
			return v.IsUnknown() || v.IsOpen()
		}
		v = f.Value
	}
	return v.HasUnknown()
}

// TextAt returns the known string at a path of keys, or "".
func (v *Value) TextAt(keys ...string) string {
	if v = v.Dig(keys...); v.IsText() {
		return v.text
	}
	return ""
}

// AnyUnknown reports whether any part of any of the values is unknown.
func AnyUnknown(values ...*Value) bool { return slices.ContainsFunc(values, (*Value).HasUnknown) }
