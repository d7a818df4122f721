// Package cast fits a value to a Terraform type of the caller's own, such as that of
// stored state, where package conform fits it to a schema.
package cast

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Options choose how a value is read.
type Options struct {
	Reading conform.Options
	// TuplesAsLists reads a tuple type of one element as a list of any length.
	TuplesAsLists bool
	// DropUndeclared makes an attribute that the type lacks a warning.
	DropUndeclared bool
	// Original is the Terraform value that the tree was read from, if any. Its
	// numbers come back as they are.
	Original tftypes.Value
}

// To returns a value in the target type, and adds its mistakes to those found in
// reading it. With any error the value is unknown.
func To(value *tree.Value, unreadable diag.List, target tftypes.Type, options Options) (tftypes.Value, diag.List) {
	c := caster{Collector: findings.New(value), Options: options, numbers: numbers{}, readAnyway: map[string]bool{}}
	value = source.Conceal(value)
	c.numbers.collect(value, options.Original)
	target = c.usable(target, 0)
	result := c.cast(value, target)
	unreadable = slices.DeleteFunc(unreadable, func(d diag.Diagnostic) bool { return c.readAnyway[d.Path.String()] })
	found := findings.Sorted(append(unreadable, c.Diagnostics()...))
	if found.HasErrors() {
		result = unknown(target)
	}
	return result, found
}

type caster struct {
	*findings.Collector
	Options
	numbers numbers
	// readAnyway has the paths of numbers that only Terraform can hold, and that stay numbers.
	readAnyway map[string]bool
	tooDeep    bool
}

func unknown(t tftypes.Type) tftypes.Value { return tftypes.NewValue(t, tftypes.UnknownValue) }

// usable copies a type, without what would make tftypes panic.
func (c *caster) usable(t tftypes.Type, depth int) tftypes.Type {
	if depth > tree.MaxDepth && !c.tooDeep {
		c.tooDeep = true
		c.Errorf(diag.CodeType, "the target type holds itself, or is deeper than the limit of %d levels", tree.MaxDepth).Path = nil
	}
	if c.tooDeep {
		return tftypes.DynamicPseudoType
	}
	switch t := t.(type) {
	case nil:
		c.Errorf(diag.CodeType, "the target type is nil")
	case tftypes.List:
		return tftypes.List{ElementType: c.usableElement(t.ElementType, depth)}
	case tftypes.Set:
		return tftypes.Set{ElementType: c.usableElement(t.ElementType, depth)}
	case tftypes.Map:
		return tftypes.Map{ElementType: c.usableElement(t.ElementType, depth)}
	case tftypes.Tuple:
		elements := make([]tftypes.Type, len(t.ElementTypes))
		for i, element := range t.ElementTypes {
			c.Push(diag.Index(i))
			elements[i] = c.usable(element, depth+1)
			c.Pop()
		}
		return tftypes.Tuple{ElementTypes: elements}
	case tftypes.Object:
		attributes := make(map[string]tftypes.Type, len(t.AttributeTypes))
		for name, attribute := range t.AttributeTypes {
			c.Push(diag.Key(name))
			attributes[name] = c.usable(attribute, depth+1)
			c.Pop()
		}
		return tftypes.Object{AttributeTypes: attributes}
	case *tftypes.List, *tftypes.Set, *tftypes.Map, *tftypes.Tuple, *tftypes.Object:
		c.Errorf(diag.CodeType, "the target type is a pointer, which tftypes does not take")
	default:
		return t
	}
	return tftypes.DynamicPseudoType
}

func (c *caster) usableElement(element tftypes.Type, depth int) tftypes.Type {
	if element == nil {
		c.Errorf(diag.CodeType, "the target's element type is nil")
		return tftypes.DynamicPseudoType
	}
	return c.usable(element, depth+1)
}

func shapeOf(t tftypes.Type) kinds.Shape {
	switch t.(type) {
	case tftypes.List, tftypes.Set, tftypes.Tuple:
		return kinds.List
	case tftypes.Map, tftypes.Object:
		return kinds.Object
	}
	switch {
	case t.Is(tftypes.String):
		return kinds.String
	case t.Is(tftypes.Number):
		return kinds.Number
	case t.Is(tftypes.Bool):
		return kinds.Bool
	}
	return kinds.Any
}

func (c *caster) cast(v *tree.Value, t tftypes.Type) tftypes.Value {
	shape := shapeOf(t)
	if original, found := c.numbers[v]; found && shape == kinds.Number {
		if v.IsUnknown() {
			c.readAnyway[c.Path().String()] = true
		}
		return original
	}
	if shape != kinds.Any && v.Len() == 0 || !shape.Fits(v) {
		v = conform.Value(c.Collector, v, &kinds.Node{Shape: shape}, c.Reading)
	}
	switch {
	case v.IsNull():
		return tftypes.NewValue(t, nil)
	case v.IsUnknown():
		return unknown(t)
	}
	switch t := t.(type) {
	case tftypes.Object:
		return c.object(v, t)
	case tftypes.Tuple:
		return c.tuple(v, t)
	case tftypes.Map:
		return c.mapOf(v, t.ElementType)
	case tftypes.List:
		return c.sequence(v, t.ElementType, false)
	case tftypes.Set:
		return c.sequence(v, t.ElementType, true)
	}
	return c.numbers.restored(tfvalue.Build(v, nil), v)
}

func (c *caster) child(step diag.Step, v *tree.Value, t tftypes.Type) tftypes.Value {
	c.Push(step)
	defer c.Pop()
	return c.cast(v, t)
}

func (c *caster) object(v *tree.Value, t tftypes.Object) tftypes.Value {
	for _, field := range v.Fields() {
		switch {
		case t.AttributeTypes[field.Key] != nil || c.DropUndeclared && field.Value.IsNull():
		case c.DropUndeclared:
			c.Warnf(diag.CodeUnknownField, "unknown field, which is dropped").Below(diag.Key(field.Key)).AtKey()
		default:
			c.Errorf(diag.CodeUnknownField, "unknown field").Below(diag.Key(field.Key)).AtKey().
				Suggest(suggest.Closest(field.Key, maps.Keys(t.AttributeTypes)))
		}
	}
	attributes := make(map[string]tftypes.Value, len(t.AttributeTypes))
	for name, attribute := range t.AttributeTypes {
		attributes[name] = c.child(diag.Key(name), v.Get(name), attribute)
	}
	if c.TuplesAsLists {
		return tfvalue.ObjectOf(attributes)
	}
	return tftypes.NewValue(t, attributes)
}

func (c *caster) tuple(v *tree.Value, t tftypes.Tuple) tftypes.Value {
	if c.TuplesAsLists && len(t.ElementTypes) == 1 {
		t.ElementTypes = slices.Repeat(t.ElementTypes, v.Len())
	}
	if v.Len() != len(t.ElementTypes) {
		count := strconv.Itoa(v.Len()) + " items"
		if v.Len() == 1 {
			count = "1 item"
		}
		c.Errorf(diag.CodeType, "has %s, but the target type is a tuple of %d", count, len(t.ElementTypes))
		return unknown(t)
	}
	items := make([]tftypes.Value, v.Len())
	for i, item := range v.Items() {
		items[i] = c.child(diag.Index(i), item, t.ElementTypes[i])
	}
	if c.TuplesAsLists {
		return tfvalue.TupleOf(items)
	}
	return tftypes.NewValue(t, items)
}

func (c *caster) sequence(v *tree.Value, element tftypes.Type, isSet bool) tftypes.Value {
	steps := make([]diag.Step, v.Len())
	for i := range steps {
		steps[i] = diag.Index(i)
	}
	if c.stretches(element) {
		items := make([]tftypes.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = c.child(steps[i], item, element)
		}
		return tfvalue.TupleOf(items)
	}
	items, alike := c.elements(steps, v.Items(), element)
	var t tftypes.Type = tftypes.List{ElementType: element}
	if isSet {
		t, items = tftypes.Set{ElementType: element}, distinct(items)
	}
	if !alike {
		return unknown(t)
	}
	return tftypes.NewValue(t, items)
}

func (c *caster) mapOf(v *tree.Value, element tftypes.Type) tftypes.Value {
	if c.stretches(element) {
		entries := make(map[string]tftypes.Value, v.Len())
		for _, field := range v.Fields() {
			entries[field.Key] = c.child(diag.Key(field.Key), field.Value, element)
		}
		return tfvalue.ObjectOf(entries)
	}
	steps, values := make([]diag.Step, v.Len()), make([]*tree.Value, v.Len())
	for i, field := range v.Fields() {
		steps[i], values[i] = diag.Key(field.Key), field.Value
	}
	items, alike := c.elements(steps, values, element)
	if !alike {
		return unknown(tftypes.Map{ElementType: element})
	}
	entries := make(map[string]tftypes.Value, len(items))
	for i, field := range v.Fields() {
		entries[field.Key] = items[i]
	}
	return tftypes.NewValue(tftypes.Map{ElementType: element}, entries)
}

// stretches reports whether values of a type may hold tuples of different lengths.
// They cannot be the elements of one list or map, which becomes a tuple or an object.
func (c *caster) stretches(t tftypes.Type) bool {
	return c.TuplesAsLists && holds(t, func(part tftypes.Type) bool {
		tuple, isTuple := part.(tftypes.Tuple)
		return isTuple && len(tuple.ElementTypes) == 1
	})
}

// elements casts a collection's members, and reports whether they all came out
// with one type once their dynamic parts were filled in.
func (c *caster) elements(steps []diag.Step, values []*tree.Value, element tftypes.Type) ([]tftypes.Value, bool) {
	before := c.Len()
	items := make([]tftypes.Value, len(values))
	for i, value := range values {
		items[i] = c.child(steps[i], value, element)
	}
	if c.Len() > before || !holds(element, isDynamic) {
		return items, c.Len() == before
	}
	var first tftypes.Type
	for i, item := range items {
		switch t := concreteType(item); {
		case t.Is(tftypes.DynamicPseudoType): // a bare null or unknown fits beside anything
		case first == nil:
			first = t
		case !t.Equal(first):
			c.Errorf(diag.CodeType, "differs in type from the elements before it, but the target takes only one type").
				Below(steps[i]).WithHelp("make the whole collection's type dynamic")
			return nil, false
		}
	}
	for i, item := range items {
		switch {
		case first == nil || !item.Type().Is(tftypes.DynamicPseudoType):
		case item.IsKnown():
			items[i] = tftypes.NewValue(first, nil)
		default:
			items[i] = unknown(first)
		}
	}
	return items, true
}

func distinct(items []tftypes.Value) []tftypes.Value {
	seen := map[string][]tftypes.Value{}
	return slices.DeleteFunc(items, func(item tftypes.Value) bool {
		value, _ := tfvalue.Read(item)
		if value.HasUnknown() {
			return false
		}
		identity := string(value.AppendIdentity(nil)) // which is the same for numbers that a float64 cannot tell apart
		if slices.ContainsFunc(seen[identity], item.Equal) {
			return true
		}
		seen[identity] = append(seen[identity], item)
		return false
	})
}
