package tree

import (
	"strconv"
	"unicode/utf8"
)

// Equal reports whether two values are the same data to the API server: key
// order and positions do not count, and fractions are compared as float64. An
// unknown equals only another unknown.
func Equal(a, b *Value) bool { return equal(a, b, false) }

// EqualExactly is Equal for an API that also tells apart whole numbers beyond int64.
func EqualExactly(a, b *Value) bool { return equal(a, b, true) }

func equal(a, b *Value, exactly bool) bool {
	if a == b {
		return true
	}
	if a.Kind() != b.Kind() || a.Len() != b.Len() {
		return false
	}
	switch a.Kind() {
	case Bool:
		return a.integer == b.integer
	case Number:
		if a.text == "" && b.text == "" {
			return a.integer == b.integer
		}
		return a.Float() == b.Float() && (!exactly || !a.IsWhole() || !b.IsWhole() || a.BigFloat().Cmp(b.BigFloat()) == 0)
	case String:
		return a.text == b.text
	}
	for i, item := range a.Items() {
		if !equal(item, b.Items()[i], exactly) {
			return false
		}
	}
	for _, field := range a.Fields() {
		if other := b.Get(field.Key); other == nil || !equal(field.Value, other, exactly) {
			return false
		}
	}
	return true
}

// AppendIdentity appends text that is the same for equal values and for no
// others, for use as a map key.
func (v *Value) AppendIdentity(text []byte) []byte {
	switch v.Kind() {
	case Unknown:
		return append(text, '?')
	case String:
		return appendCounted(text, v.text)
	case List:
		text = append(text, '[')
		for _, item := range v.Items() {
			text = item.AppendIdentity(text)
		}
		return append(text, ']')
	case Object:
		text = append(text, '{')
		for _, field := range v.SortedFields() {
			text = field.Value.AppendIdentity(appendCounted(text, field.Key))
		}
		return append(text, '}')
	case Number:
		if v.text != "" {
			v = NewFloat(v.Float(), Pos{})
		}
	}
	return append(append(text, v.Literal()...), ',')
}

func appendCounted(text []byte, s string) []byte {
	return append(append(strconv.AppendInt(text, int64(len(s)), 10), ':'), s...)
}

// JSONSize returns the length of the value as the compact JSON that a client sends.
func (v *Value) JSONSize() int { return v.jsonSize(true) }

// LeastJSONSize is JSONSize without the escapes, which spares reading the text. They
// make a value at most MostEscaped times as long.
func (v *Value) LeastJSONSize() int { return v.jsonSize(false) }

// MostEscaped is the length of JSON's longest escape for one byte.
const MostEscaped = len(`\u0000`)

func (v *Value) jsonSize(escaped bool) int {
	switch v.Kind() {
	case String:
		return quotedSize(v.text, escaped)
	case List, Object:
		size := len("[]") + max(v.Len()-1, 0)
		for _, item := range v.Items() {
			size += item.jsonSize(escaped)
		}
		for i := range v.Fields() {
			size += quotedSize(v.Fields()[i].Key, escaped) + len(":") + v.Fields()[i].Value.jsonSize(escaped)
		}
		return size
	default:
		return len(v.Literal())
	}
}

func quotedSize(s string, escaped bool) int {
	size := len(s) + len(`""`)
	for i := 0; escaped && i < len(s); i++ {
		switch c := s[i]; {
		case c > '>' && c != '\\' || c >= utf8.RuneSelf:
		case c == '"' || c == '\\' || c == '\n' || c == '\r' || c == '\t':
			size++
		case c < ' ' || c == '<' || c == '>' || c == '&':
			size += len(`u0000`)
		}
	}
	return size
}

// Depth returns the number of levels in the value, which is 1 for a scalar.
func (v *Value) Depth() int {
	deepest := 0
	for _, item := range v.Items() {
		deepest = max(deepest, item.Depth())
	}
	for _, field := range v.Fields() {
		deepest = max(deepest, field.Value.Depth())
	}
	return deepest + 1
}
