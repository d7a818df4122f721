package rules

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// cursor is a value with its place and its schema. It reads as the server's Go
// types do: what is absent or null is the zero value.
type cursor struct {
	*run
	value   *tree.Value
	node    *kinds.Node
	place   int32 // in the trail, counted from 1; the root is 0
	unknown bool
	pointer bool // the zero value differs from absence
	isKey   bool // stands for the key of a map entry
}

// try runs checks up to the first that reports. What a check reads silences only
// that check, and the cursors that it makes end with it.
func (c cursor) try(checks ...check) {
	length, readUnknown, found := len(c.trail), c.readUnknown, c.errors
	for _, check := range checks {
		check(c)
		c.trail, c.readUnknown = c.trail[:length], readUnknown
		if c.errors > found {
			return
		}
	}
}

func (c cursor) child(step diag.Step, value *tree.Value, node *kinds.Node) cursor {
	c.trail = append(c.trail, trailStep{step, c.place})
	child := cursor{run: c.run, value: value, node: node, place: int32(len(c.trail))}
	if c.unknown || value.IsUnknown() || value == nil && c.value.IsOpen() || c.reportedSteps[step] && c.reported[child.path().String()] {
		child.value, child.unknown = nil, true
	}
	return child
}

func (c cursor) path() diag.Path {
	var path diag.Path
	for place := c.place; place > 0; place = c.trail[place-1].from {
		path = append(path, c.trail[place-1].step)
	}
	slices.Reverse(path)
	return path
}

// get follows keys down from an object or a map.
func (c cursor) get(keys ...string) cursor {
	for _, key := range keys {
		c = c.field(key, c.value.Get(key))
	}
	return c
}

func (c cursor) field(key string, value *tree.Value) cursor {
	if value == nil {
		return c.child(diag.Key(key), nil, nil)
	}
	property := c.node.Property(key)
	if property == nil {
		entry := c.child(diag.Key(key), value, c.node.Element())
		entry.pointer = entry.node != nil && entry.node.Shape == kinds.Quantity // an amount of 0 is one
		return entry
	}
	child := c.child(diag.Key(key), value, property.Node)
	child.pointer = property.Pointer
	return child
}

func (c cursor) item(i int) cursor {
	var value *tree.Value
	if items := c.value.Items(); i < len(items) {
		value = items[i]
	}
	return c.child(diag.Index(i), value, c.node.Item())
}

// items yields a list's items. An unknown read in one silences the rest of the
// check; each is for items that are judged apart.
func (c cursor) items() iter.Seq2[int, cursor] {
	return func(yield func(int, cursor) bool) {
		for i := range c.read().Items() {
			if !yield(i, c.item(i)) {
				return
			}
		}
	}
}

// each runs checks on every item of a list, or every value of a map.
func (c cursor) each(checks ...check) {
	length := len(c.trail)
	for i := range c.value.Items() {
		c.item(i).try(checks...)
		c.trail = c.trail[:length]
	}
	for _, field := range c.value.Fields() {
		c.field(field.Key, field.Value).try(checks...)
		c.trail = c.trail[:length]
	}
}

// may runs checks on a field if it is set.
func (c cursor) may(key string, checks ...check) {
	if value := c.value.Get(key); value != nil {
		length := len(c.trail)
		if field := c.field(key, value); field.knownSet() {
			field.try(checks...)
		}
		c.trail = c.trail[:length]
	}
}

// need is may for a field that must be set.
func (c cursor) need(key string, checks ...check) {
	length := len(c.trail)
	if field := c.get(key); field.knownSet() {
		field.try(checks...)
	} else {
		field.missing("")
	}
	c.trail = c.trail[:length]
}

// name is the key under which the value stands.
func (c cursor) name() string {
	key, _ := c.trail[c.place-1].step.Key()
	return key
}

// key returns a cursor for a map entry's key, which is known even if its value is not.
func (c cursor) key() cursor {
	c.isKey, c.unknown = true, false
	return c
}

func (c cursor) read() *tree.Value {
	if c.unknown {
		c.readUnknown = true
	}
	return c.value
}

func (c cursor) text() string {
	if c.isKey {
		return c.name()
	}
	return c.read().Text()
}

// orDefault is get for a field whose default stands in if it is not set.
func (c cursor) orDefault(key string) cursor {
	field := c.get(key)
	if !field.unknown && !field.knownSet() {
		if fallback := stored.DefaultOf(c.node, key); fallback != nil {
			field.value = fallback
		}
	}
	return field
}

func (c cursor) isText() bool  { return c.read().Kind() == tree.String }
func (c cursor) isTrue() bool  { return c.read().IsTrue() }
func (c cursor) isFalse() bool { return c.read().Kind() == tree.Bool && !c.value.IsTrue() }

// exists reports whether a map has the entry, be it null.
func (c cursor) exists() bool { return c.read() != nil }

func (c cursor) int() int64 { return c.wrapped(c.read()) }

// wrapped returns an integer as server-side apply stores it.
func (c cursor) wrapped(value *tree.Value) int64 {
	n, _ := value.Int()
	if c.node != nil && c.node.Format == "int32" {
		return int64(int32(n))
	}
	return n
}

// quantity rounds up to a thousandth, as the server does with amounts of resources.
func (c cursor) quantity() amountOf {
	quantity, _ := stored.Quantity(c.read())
	quantity.RoundUp(resource.Milli)
	return amountOf{quantity}
}

// amountOf is a quantity that can be compared without taking its address.
type amountOf struct{ resource.Quantity }

func (a amountOf) Cmp(other amountOf) int { return a.Quantity.Cmp(other.Quantity) }
func (a amountOf) Sign() int              { return a.Quantity.Sign() }
func (a amountOf) MilliValue() int64      { return a.Quantity.MilliValue() }
func (a amountOf) Value() int64           { return a.Quantity.Value() }
func (a amountOf) float() float64         { return a.AsApproximateFloat64() }

func (a amountOf) isWhole() bool {
	_, isExact := a.AsScale(0)
	return isExact
}

// isWholeAmount follows the older releases, which count in thousandths and so overflow.
func (c cursor) isWholeAmount() bool {
	if c.since(exactAmounts) {
		return c.quantity().isWhole()
	}
	return c.quantity().MilliValue()%1000 == 0
}

func (c cursor) len() int {
	if c.value.IsOpen() {
		c.readUnknown = true
	}
	return c.read().Len()
}

// has reports whether a list holds the text.
func (c cursor) has(text string) bool {
	for _, item := range c.items() {
		if item.text() == text {
			return true
		}
	}
	return false
}

// isSet reports whether the server can tell the value from an absent one.
func (c cursor) isSet() bool {
	c.read()
	return c.knownSet()
}

// knownSet is isSet for a check that can go on if the value is unknown.
func (c cursor) knownSet() bool {
	switch kind := c.value.Kind(); {
	case kind == tree.Object && c.node.Element() == nil:
		return true // even an empty struct, whose rules then say what it lacks
	case kind == tree.Number && !c.pointer && c.node != nil && c.node.Shape == kinds.Integer:
		return c.wrapped(c.value) != 0
	default:
		return kind != tree.Unknown && !stored.IsZero(c.value, c.node, c.pointer)
	}
}
