// Package reads works out which keys of its values a Helm chart knows, without rendering it:
// those that its values.yaml or schema declares, and those that a template may read on any
// branch. Where it cannot follow a value, it takes all within that value to be read.
package reads

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

const globalKey = "global"

// Key is a key of the values that a chart knows.
type Key struct {
	below map[string]*Key
	// other stands for a key whose name a template computes, or that a schema leaves free.
	other *Key
	// isWhole is set if any key within it may be used.
	isWhole bool
	// defaultKeys are those of its default.
	defaultKeys []string
}

// NewRoot returns the values of a chart that knows only "global".
func NewRoot() *Key { return &Key{below: map[string]*Key{globalKey: {}}} }

// Subchart returns the values of a subchart, which shares the globals.
func (k *Key) Subchart(name string) *Key {
	subchart := k.Name(name)
	globals := k.Name(globalKey)
	globals.absorb(subchart.Name(globalKey))
	subchart.below[globalKey] = globals
	return subchart
}

func (k *Key) absorb(from *Key) {
	if k == from {
		return
	}
	k.isWhole = k.isWhole || from.isWhole || from.other != nil
	k.defaultKeys = append(k.defaultKeys, from.defaultKeys...)
	for name, inner := range from.below {
		k.Name(name).absorb(inner)
	}
}

// Name makes a path below the key known, and returns its last key.
func (k *Key) Name(path ...string) *Key {
	for _, name := range path {
		if k.below[name] == nil {
			if k.below == nil {
				k.below = map[string]*Key{}
			}
			k.below[name] = &Key{}
		}
		k = k.below[name]
	}
	return k
}

func (k *Key) anyName() *Key {
	if k.other == nil {
		k.other = &Key{}
	}
	return k.other
}

// TakeWhole makes all within the key known.
func (k *Key) TakeWhole() { k.isWhole = true }

// Declare makes the keys of a default known.
func (k *Key) Declare(preset *tree.Value) {
	for _, field := range preset.Fields() {
		k.defaultKeys = append(k.defaultKeys, field.Key)
		k.Name(field.Key).Declare(field.Value)
	}
}

// DeclareSchema makes the properties of a values.schema.json known.
func (k *Key) DeclareSchema(text []byte) {
	var root any
	if json.Unmarshal(text, &root) == nil { // a render reports one that is not valid
		(&schemaWalk{root: root}).declare(k, root)
	}
}

// schemaWalk follows the references within one schema.
type schemaWalk struct {
	root  any
	open  []string
	steps int
}

func (w *schemaWalk) declare(k *Key, schema any) {
	if w.steps++; w.steps > mostSteps {
		k.TakeWhole()
		return
	}
	forms, _ := schema.([]any)
	for _, form := range forms {
		w.declare(k, form)
	}
	keywords, _ := schema.(map[string]any)
	for keyword, value := range keywords {
		inner, _ := value.(map[string]any)
		switch keyword {
		case "properties":
			for name, property := range inner {
				w.declare(k.Name(name), property)
			}
		case "patternProperties":
			for _, property := range inner {
				w.declare(k.anyName(), property)
			}
		case "additionalProperties":
			if len(inner) > 0 {
				w.declare(k.anyName(), inner)
			}
		case "allOf", "anyOf", "oneOf", "if", "then", "else":
			w.declare(k, value)
		case "$ref":
			reference, _ := value.(string)
			w.follow(k, reference)
		}
	}
}

func (w *schemaWalk) follow(k *Key, reference string) {
	pointer, isLocal := strings.CutPrefix(reference, "#/")
	if !isLocal || slices.Contains(w.open, pointer) {
		k.TakeWhole()
		return
	}
	target := w.root
	for name := range strings.SplitSeq(pointer, "/") {
		inner, _ := target.(map[string]any)
		target = inner[name]
	}
	w.open = append(w.open, pointer)
	w.declare(k, target)
	w.open = w.open[:len(w.open)-1]
}

// valuesPath matches .Values.a.b, and .Values "a" "b" as index takes them.
var valuesPath = regexp.MustCompile(`\.Values((?:\.\w+)*)((?: +"[^"]*")*)`)

// ReadText takes whole each value that a text names, since tpl may be given it.
func (k *Key) ReadText(text string) {
	if !strings.Contains(text, ".Values") || !strings.Contains(text, "{{") {
		return
	}
	for _, match := range valuesPath.FindAllStringSubmatch(text, -1) {
		path := strings.Split(match[1], ".")[1:]
		if len(path) == 0 {
			path = strings.FieldsFunc(match[2], func(char rune) bool { return char == '"' || char == ' ' })
			path = path[:min(len(path), 1)]
		}
		k.Name(path...).TakeWhole()
	}
}

// ReadStrings is ReadText for each string and key within a value.
func (k *Key) ReadStrings(value *tree.Value) {
	k.ReadText(value.Text())
	for _, item := range value.Items() {
		k.ReadStrings(item)
	}
	for _, field := range value.Fields() {
		k.ReadText(field.Key)
		k.ReadStrings(field.Value)
	}
}

// Keys are what several sources know of one key. There are none if it is not known.
type Keys []*Key

// Below returns what they know of a key within it.
func (keys Keys) Below(name string) (below Keys) {
	for _, k := range keys {
		for _, inner := range [...]*Key{k.below[name], k.other} {
			if inner != nil {
				below = append(below, inner)
			}
		}
	}
	return below
}

// Has reports whether a key within it is known by its name.
func (keys Keys) Has(name string) bool {
	return slices.ContainsFunc(keys, func(k *Key) bool { return k.below[name] != nil })
}

// IsTakenWhole reports whether any key within it may be used.
func (keys Keys) IsTakenWhole() bool {
	return slices.ContainsFunc(keys, func(k *Key) bool { return k.isWhole })
}

// DefaultKeys returns the keys of its default.
func (keys Keys) DefaultKeys() (names []string) {
	for _, k := range keys {
		names = append(names, k.defaultKeys...)
	}
	return names
}

// Names yields the keys that are known within it.
func (keys Keys) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, k := range keys {
			for name := range k.below {
				if !yield(name) {
					return
				}
			}
		}
	}
}
