package celeval

import (
	"reflect"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// part is what an object and a list share. They read the tree itself, and leave
// the rare operations to a copy in upstream's form.
type part struct {
	reader *Reader
	value  *tree.Value
	schema *schema // nil if untyped
	place  *place  // nil if not traced
}

func (p *part) copy() ref.Val { return p.reader.copied(p.value, p.schema) }

func (p *part) ConvertToNative(to reflect.Type) (any, error) { return p.copy().ConvertToNative(to) }
func (p *part) Value() any                                   { return p.copy().Value() }
func (p *part) IsZeroValue() bool                            { return p.schema == nil && p.value.Len() == 0 }

func (p *part) Equal(other ref.Val) ref.Val {
	if ours, isOurs := other.(interface{ copy() ref.Val }); isOurs {
		other = ours.copy()
	}
	return p.copy().Equal(other)
}

func (p *part) convert(to ref.Type, own *types.Type) ref.Val {
	if to == types.TypeType {
		return own
	}
	return p.copy().ConvertToType(to)
}

// hasUnknownMember reports whether the members cannot be counted: an unknown one may be left out.
func (p *part) hasUnknownMember() bool {
	return p.value.HasUnknown() && (p.value.IsOpen() || slices.ContainsFunc(p.value.Items(), (*tree.Value).IsUnknown) ||
		slices.ContainsFunc(p.value.Fields(), func(field tree.Field) bool { return field.Value.IsUnknown() }))
}

func (p *part) Size() ref.Val {
	if p.hasUnknownMember() {
		p.reader.guessed = true // callers take the result for an integer, so it cannot be an error
	}
	return types.Int(p.value.Len())
}

type object struct {
	part
	// isVariable is set on a whole variable of a policy.
	isVariable bool
}

// Size is no guess for a whole variable. Only the tracking of cost asks for that, as in "oldObject == null".
func (o *object) Size() ref.Val {
	if o.isVariable {
		return types.Int(o.value.Len())
	}
	return o.part.Size()
}

func (o *object) Type() ref.Type                    { return types.MapType }
func (o *object) ConvertToType(to ref.Type) ref.Val { return o.convert(to, types.MapType) }

func (o *object) declaresFields() bool { return o.schema != nil && o.schema.properties != nil }

func (o *object) Find(key ref.Val) (ref.Val, bool) {
	text, isText := key.(types.String)
	if !isText {
		return o.copy().(traits.Mapper).Find(key)
	}
	name, of := string(text), o.schema
	switch {
	case o.declaresFields():
		if name, of = o.schema.property(name); of == nil {
			return nil, false
		}
	case of != nil:
		if of = of.element; of == nil {
			return nil, false
		}
	}
	at := o.reader.enter(o.place, diag.Key(name))
	switch member := o.value.Get(name); {
	case member == nil && o.value.IsOpen():
		return o.reader.Unknown(), true
	case member == nil || member.IsNull() && o.declaresFields():
		return nil, false
	default:
		return o.reader.value(member, of, at), true
	}
}

// property returns the field that a rule spells so, and its schema or nil.
func (v *schema) property(spelling string) (string, *schema) {
	if name, isEscaped := v.escaped[spelling]; isEscaped {
		spelling = name
	}
	of, _ := v.properties[spelling].(*schema)
	return spelling, of
}

func (o *object) Get(key ref.Val) ref.Val {
	if member, found := o.Find(key); found {
		return member
	}
	return types.ValOrErr(key, "no such key: %v", key)
}

func (o *object) Contains(key ref.Val) ref.Val {
	member, found := o.Find(key)
	if types.IsError(member) {
		return member
	}
	return types.Bool(found)
}

func (o *object) Iterator() traits.Iterator {
	if o.schema != nil && (o.declaresFields() || o.schema.element == nil) {
		return o.copy().(traits.Mapper).Iterator()
	}
	o.reader.guessed = o.reader.guessed || o.hasUnknownMember()
	return &iterator{Val: types.NullValue, length: o.value.Len(), at: func(i int) ref.Val {
		key := o.value.Fields()[i].Key
		o.reader.enter(o.place, diag.Key(key))
		return types.String(key)
	}}
}

type list struct{ part }

func (l *list) Type() ref.Type                    { return types.ListType }
func (l *list) ConvertToType(to ref.Type) ref.Val { return l.convert(to, types.ListType) }

func (l *list) item(i int) ref.Val {
	item, of := l.value.Items()[i], l.schema
	if of != nil {
		of = of.element
	}
	l.reader.guessed = l.reader.guessed || item.IsUnknown()
	return l.reader.value(item, of, l.reader.enter(l.place, diag.Index(i)))
}

func (l *list) Get(index ref.Val) ref.Val {
	if i, isInt := index.(types.Int); isInt && i >= 0 && int(i) < l.value.Len() {
		return l.item(int(i))
	}
	return l.copy().(traits.Lister).Get(index)
}

func (l *list) Contains(wanted ref.Val) ref.Val { return l.copy().(traits.Lister).Contains(wanted) }

func (l *list) Add(other ref.Val) ref.Val {
	if l.schema != nil {
		return l.copy().(traits.Lister).Add(other)
	}
	// The items stay ours, so that reads in the joined list are still traced.
	items := make([]ref.Val, l.value.Len())
	for i := range items {
		items[i] = l.item(i)
	}
	return types.NewRefValList(types.DefaultTypeAdapter, items).Add(other)
}

func (l *list) Iterator() traits.Iterator {
	return &iterator{Val: types.NullValue, length: l.value.Len(), at: l.item}
}

// iterator is a CEL value only because the interface asks for one.
type iterator struct {
	ref.Val
	next, length int
	at           func(int) ref.Val
}

func (it *iterator) HasNext() ref.Val { return types.Bool(it.next < it.length) }

func (it *iterator) Next() ref.Val {
	it.next++
	return it.at(it.next - 1)
}
