package tree

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/morphcheck/morphcheck/diag"
)

// Opaque stands for an unknown value in the result of ToGo.
type Opaque struct{}

// ToGo returns the value as Kubernetes' unstructured data. A number is an int64
// or, rounded as the server would round it, a float64.
func (v *Value) ToGo() any { return v.toGo(false) }

// ToExactGo is ToGo, but a number that a float64 would change is a json.Number.
func (v *Value) ToExactGo() any { return v.toGo(true) }

func (v *Value) toGo(exact bool) any {
	switch v.Kind() {
	case Unknown:
		return Opaque{}
	case Bool:
		return v.IsTrue()
	case String:
		return v.text
	case Number:
		if n, whole := v.Int(); whole {
			return n
		}
		f := v.Float()
		if exact && strconv.FormatFloat(f, notation(f), -1, 64) != v.text {
			return json.Number(v.text)
		}
		return f
	case List:
		items := make([]any, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = item.toGo(exact)
		}
		return items
	case Object:
		fields := make(map[string]any, len(v.Fields()))
		for _, field := range v.Fields() {
			fields[field.Key] = field.Value.toGo(exact)
		}
		return fields
	default:
		return nil
	}
}

// FromGo converts decoded JSON, or Go maps, slices and scalars like it. A part
// that JSON cannot hold becomes unknown, with a diagnostic. Keys come sorted.
func FromGo(data any) (*Value, diag.List) {
	var c goConverter
	return c.convert(data), c.diagnostics
}

type goConverter struct {
	path        diag.Path
	diagnostics diag.List
	tooDeep     bool
}

func (c *goConverter) convert(data any) *Value {
	if len(c.path) > MaxDepth && !c.tooDeep {
		c.tooDeep = true // stop altogether: a map that holds itself twice would never end
		c.diagnostics = append(c.diagnostics, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeValue,
			Message: fmt.Sprintf("is nested deeper than the limit of %d levels, or holds itself", MaxDepth)})
	}
	if c.tooDeep {
		return NewUnknown(Pos{})
	}
	switch data := data.(type) {
	case nil:
		return NewNull(Pos{})
	case string:
		return NewString(data, Pos{})
	case json.Number:
		return c.finite(ParseNumber(string(data), Pos{}))
	case []any:
		return c.list(len(data), func(i int) any { return data[i] })
	case map[string]any:
		fields := make([]Field, 0, len(data))
		for _, key := range slices.Sorted(maps.Keys(data)) {
			fields = append(fields, Field{Key: key, Value: c.child(diag.Key(key), data[key])})
		}
		return NewObject(fields, Pos{})
	}
	return c.reflected(reflect.ValueOf(data))
}

func (c *goConverter) reflected(value reflect.Value) *Value {
	switch kind := value.Kind(); {
	case kind == reflect.Bool:
		return NewBool(value.Bool(), Pos{})
	case kind == reflect.String:
		return NewString(value.String(), Pos{})
	case value.CanInt():
		return NewInt(value.Int(), Pos{})
	case value.CanUint():
		return ParseNumber(strconv.FormatUint(value.Uint(), 10), Pos{})
	case value.CanFloat():
		return c.finite(ParseNumber(strconv.FormatFloat(value.Float(), 'g', -1, value.Type().Bits()), Pos{}))
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		return c.list(value.Len(), func(i int) any { return value.Index(i).Interface() })
	case kind == reflect.Map && value.Type().Key().Kind() == reflect.String:
		entries := make(map[string]any, value.Len())
		for key, entry := range value.Seq2() {
			entries[key.String()] = entry.Interface()
		}
		return c.convert(entries)
	}
	return c.refuse(fmt.Sprintf("is a Go %s, which is not JSON data", value.Type()))
}

func (c *goConverter) list(length int, item func(int) any) *Value {
	items := make([]*Value, length)
	for i := range items {
		items[i] = c.child(diag.Index(i), item(i))
	}
	return NewList(items, Pos{})
}

func (c *goConverter) child(step diag.Step, data any) *Value {
	c.path = append(c.path, step)
	value := c.convert(data)
	c.path = c.path[:len(c.path)-1]
	return value
}

func (c *goConverter) finite(number *Value) *Value {
	if number == nil {
		return c.refuse("is not a finite number")
	}
	return number
}

func (c *goConverter) refuse(message string) *Value {
	c.diagnostics = append(c.diagnostics,
		diag.Diagnostic{Severity: diag.Error, Code: diag.CodeType, Path: slices.Clone(c.path), Message: message})
	return NewUnknown(Pos{})
}
