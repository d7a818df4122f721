package chart

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Syntax says how the text of an assignment is read.
type Syntax uint8

// The syntaxes, named after helm's flags.
const (
	// Set reads true, false, null and integers as such, "{a,b}" as a list, and a comma as the start of another assignment.
	Set Syntax = iota
	// SetString is Set, but each scalar stays a string.
	SetString
	SetJSON
	// SetLiteral takes the text as it is. A backslash escapes nothing in its path.
	SetLiteral
	// SetFile takes the text as it is.
	SetFile
)

// quoted matches what an error quotes of its input.
var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|U\+[0-9A-F]+ ?`)

func (v *values) assign(layer Layer) diag.List {
	data, _ := thawed(v.Value).(map[string]any)
	if err := layer.assignTo(data); err != nil {
		if v.HasUnknown() && strings.Contains(err.Error(), "*tree.Value") {
			v.isOpen = true // the path may lead through what is unknown
			return nil
		}
		cause := quoted.ReplaceAllString(err.Error(), "…")
		if strings.Contains(cause, "interface conversion") {
			cause = "the path leads through a value of another type"
		}
		return diag.List{failure(layer.Value.Pos(), "Helm cannot set "+tree.Quote(layer.Path)+": "+cause)}
	}
	v.Value = v.frozen(data, v.Value, layer)
	return nil
}

func (l Layer) assignTo(data map[string]any) error {
	if l.Value.Kind() != tree.String || l.As == SetFile {
		return strvals.ParseIntoFile(l.Path+"=-", data, func([]rune) (any, error) {
			if l.Value == nil {
				return nil, nil
			}
			return l.Value, nil
		})
	}
	parsers := [...]func(string, map[string]any) error{
		Set: strvals.ParseInto, SetString: strvals.ParseIntoString, SetJSON: strvals.ParseJSON, SetLiteral: strvals.ParseLiteralInto}
	return parsers[l.As](l.Path+"="+l.Value.Text(), data)
}

// thawed returns maps and lists that Helm's parser can change. Their scalars stay as they are, with their places.
func thawed(value *tree.Value) any {
	switch value.Kind() {
	case tree.Object:
		fields := make(map[string]any, value.Len())
		for _, field := range value.Fields() {
			fields[field.Key] = thawed(field.Value)
		}
		return fields
	case tree.List:
		items := make([]any, value.Len())
		for i, item := range value.Items() {
			items[i] = thawed(item)
		}
		return items
	}
	return value
}

// frozen undoes thawed, which was given old. What is new stands where the layer's value does.
func (v *values) frozen(data any, old *tree.Value, layer Layer) *tree.Value {
	pos := layer.Value.Pos()
	switch data := data.(type) {
	case *tree.Value:
		return data
	case []any:
		items := make([]*tree.Value, len(data))
		for i, item := range data {
			items[i] = v.frozen(item, at(old, diag.Path{diag.Index(i)}), layer)
		}
		if old.Kind() == tree.List && slices.Equal(items, old.Items()) {
			return old
		}
		return tree.NewList(items, pos)
	case map[string]any:
		if old.Kind() != tree.Object {
			old = tree.NewObject(nil, pos)
		}
		object := old.MapFields(func(field tree.Field) *tree.Value {
			if inner, isKept := data[field.Key]; isKept {
				return v.frozen(inner, field.Value, layer)
			}
			return nil
		})
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if old.Get(key) != nil {
				continue
			}
			field := tree.Field{Key: key, Pos: cmp.Or(layer.PathPos, pos), Value: v.frozen(data[key], nil, layer)}
			object = object.WithFields(append(slices.Clone(object.Fields()), field))
			if layer.Value.IsSensitive() && strings.Contains(layer.Value.Text(), key) && !strings.Contains(layer.Path, key) {
				object = object.WithSensitiveKeys()
			}
		}
		return object
	}
	scalar, _ := tree.FromGo(data) // which the parser has made of text
	scalar = scalar.At(pos)
	if layer.Value.IsSensitive() {
		scalar = scalar.AsSensitive()
	}
	if _, isInteger := data.(int64); isInteger {
		v.integers[scalar] = true
	}
	return scalar
}
