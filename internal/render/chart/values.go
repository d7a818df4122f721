package chart

import (
	"iter"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Layer is a file of values, or an assignment like one of --set.
type Layer struct {
	// Value is a map, or null. If it is unknown, the layer may set any value. With a Path, a
	// string is read as As says, and anything else is assigned as it is.
	Value *tree.Value
	// Path is as in --set: "ingress.hosts[0].name".
	Path string
	As   Syntax
	// PathPos is where Path is written. If it is zero, the keys of Path stand where Value does.
	PathPos tree.Pos
}

// ParseValues reads a file of values, whose documents are merged. The value is nil if there is an
// error. Pass "" as the name of a file that is not in the repository.
func ParseValues(name string, text []byte) (*tree.Value, diag.List) {
	text, err := yamljson.Text(text)
	if err != nil {
		return nil, diag.List{failure(startOf(name), err.Error())}
	}
	var documents []*tree.Value
	var all diag.List
	for document := range yamljson.Split(name, text) {
		value, found := document.Parse()
		if !value.IsNull() && value.Kind() != tree.Object {
			found = append(found, failure(value.Pos(), notAMap))
		}
		documents, all = append(documents, value), append(all, found...)
	}
	if all.HasErrors() {
		return nil, all
	}
	return Merge(documents...), all
}

const notAMap = "must be a map of keys and values"

// Merge lays each map over those before it, as Helm does with files of values: maps merge, and all else is replaced.
func Merge(layers ...*tree.Value) *tree.Value {
	merged := tree.NewObject(nil, tree.Pos{})
	for _, layer := range layers {
		if layer.Kind() == tree.Object {
			merged = mergePair(merged, layer)
		}
	}
	return merged
}

func mergePair(lower, upper *tree.Value) *tree.Value {
	if lower.Kind() != tree.Object || upper.Kind() != tree.Object || lower.Len() == 0 && !lower.IsOpen() {
		return upper
	}
	fields := make([]tree.Field, 0, lower.Len()+upper.Len())
	for _, field := range lower.Fields() {
		if upper.Get(field.Key) == nil {
			fields = append(fields, field)
		}
	}
	for _, field := range upper.Fields() {
		field.Value = mergePair(lower.Get(field.Key), field.Value)
		fields = append(fields, field)
	}
	merged := upper.WithFields(fields)
	if lower.IsOpen() {
		merged = merged.AsOpen()
	}
	if lower.HasSensitiveKeys() {
		merged = merged.WithSensitiveKeys()
	}
	return merged
}

// values are the layers of a release, merged.
type values struct {
	*tree.Value
	// integers come from assignments. Every other number is a float to Helm, and 1000000 prints as 1e+06.
	integers map[*tree.Value]bool
	// doubted are the parts that a later, unknown layer may replace.
	doubted map[*tree.Value]bool
	// isOpen is set if more values may be set than are known.
	isOpen bool
}

func mergeLayers(layers []Layer) (*values, diag.List) {
	v := &values{Value: Merge(), integers: map[*tree.Value]bool{}, doubted: map[*tree.Value]bool{}}
	var found diag.List
	for _, layer := range layers {
		switch {
		case layer.Path != "":
			found = append(found, v.assign(layer)...)
		case layer.Value.IsUnknown():
			v.isOpen = true
			for _, part := range partsOf(v.Value) {
				v.doubted[part.Value] = true
			}
		case layer.Value.Kind() == tree.Object:
			v.Value = mergePair(v.Value, layer.Value)
		case !layer.Value.IsNull():
			found = append(found, failure(layer.Value.Pos(), "the values "+notAMap))
		}
	}
	return v, found
}

// partsOf yields each field and item within a value, outer ones first. An item has no Key. The path is good until the next.
func partsOf(value *tree.Value) iter.Seq2[diag.Path, tree.Field] {
	return func(yield func(diag.Path, tree.Field) bool) {
		var walk func(diag.Path, *tree.Value) bool
		walk = func(path diag.Path, value *tree.Value) bool {
			for _, field := range value.Fields() {
				if inner := append(path, diag.Key(field.Key)); !yield(inner, field) || !walk(inner, field.Value) {
					return false
				}
			}
			for i, item := range value.Items() {
				if inner := append(path, diag.Index(i)); !yield(inner, tree.Field{Pos: item.Pos(), Value: item}) || !walk(inner, item) {
					return false
				}
			}
			return true
		}
		walk(make(diag.Path, 0, 16), value)
	}
}

// follow returns the last value on a path, and the number of steps that led to it.
func follow(value *tree.Value, path diag.Path) (*tree.Value, int) {
	for n, step := range path {
		var next *tree.Value
		if key, isKey := step.Key(); isKey {
			next = value.Get(key)
		} else if i, _ := step.Index(); i < len(value.Items()) {
			next = value.Items()[i]
		}
		if next == nil {
			return value, n
		}
		value = next
	}
	return value, len(path)
}

// at returns the value at a path, or nil.
func at(value *tree.Value, path diag.Path) *tree.Value {
	if value, steps := follow(value, path); steps == len(path) {
		return value
	}
	return nil
}

// replaced returns a value with another at a path, which must lead through it or through absent maps. Nil removes a key.
func replaced(value *tree.Value, path diag.Path, other *tree.Value) *tree.Value {
	if len(path) == 0 {
		return other
	}
	if i, isIndex := path[0].Index(); isIndex {
		items := slices.Clone(value.Items())
		items[i] = replaced(items[i], path[1:], other)
		return tree.NewList(items, value.Pos())
	}
	key, _ := path[0].Key()
	if value.Kind() != tree.Object {
		value = Merge()
	}
	if inner := replaced(value.Get(key), path[1:], other); inner != nil {
		return value.With(key, inner)
	}
	return value.Without(key)
}

// altered returns a scalar of the same kind, in which each letter and digit differs.
func altered(value *tree.Value) *tree.Value {
	switch value.Kind() {
	case tree.Bool:
		return tree.NewBool(!value.IsTrue(), value.Pos())
	case tree.Number:
		return tree.NewFloat(value.Float()+1, value.Pos())
	}
	text := strings.Map(func(char rune) rune {
		for _, span := range [...][2]rune{{'a', 'z'}, {'A', 'Z'}, {'1', '9'}} {
			if char == span[1] {
				return span[0]
			} else if char >= span[0] && char < span[1] {
				return char + 1
			}
		}
		return char
	}, value.Text())
	if text == value.Text() {
		text += "1"
	}
	return tree.NewString(text, value.Pos())
}

func isScalar(value *tree.Value) bool {
	return value.Kind() != tree.Object && value.Kind() != tree.List
}
