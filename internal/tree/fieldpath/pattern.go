// Package fieldpath reads the paths that users write to name fields, such as
// spec.ports[*].name or metadata.labels["example.com/tier"], and matches them
// against concrete paths and values. --ignore, explain, computed_fields, wait
// and a CEL rule's fieldPath all use it, so a path means the same in each.
//
// An index may also be written as a key (ports.0), and a key with dots may be
// written without quotes (labels.example.com/tier).
package fieldpath

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Pattern names a set of paths. The empty Pattern names the whole value.
type Pattern []Selector

// Selector is one step of a Pattern.
type Selector struct {
	// Text is a key, or an index in digits.
	Text string
	// Every is set for *, which stands for any key or index.
	Every bool

	form form
}

// form is how a selector was written.
type form uint8

const (
	quoted form = iota
	dotted
	indexed
)

// Keys returns the pattern for exactly these keys.
func Keys(keys ...string) Pattern {
	pattern := make(Pattern, len(keys))
	for i, key := range keys {
		pattern[i].Text = key
	}
	return pattern
}

// Next takes one step along a non-empty pattern. It returns what must match
// below the step, and false if the pattern leads elsewhere.
func (p Pattern) Next(step diag.Step) (Pattern, bool) {
	text, isKey := step.Key()
	if index, _ := step.Index(); !isKey {
		text = strconv.Itoa(index)
	}
	if p[0].Every || p[0].Text == text {
		return p[1:], true
	}
	// A key with dots that was written without quotes spans several selectors.
	for part := range strings.SplitSeq(text, ".") {
		if len(p) == 0 || p[0].form != dotted || p[0].Text != part {
			return nil, false
		}
		p = p[1:]
	}
	return p, true
}

// Covers reports whether a path is at or below one that the pattern names.
func (p Pattern) Covers(path diag.Path) bool {
	for ; len(p) > 0; path = path[1:] {
		if len(path) == 0 {
			return false
		}
		var matches bool
		if p, matches = p.Next(path[0]); !matches {
			return false
		}
	}
	return true
}

// Find returns the values that the pattern names, in source order.
func (p Pattern) Find(v *tree.Value) []*tree.Value {
	var found []*tree.Value
	p.Replace(v, func(part *tree.Value) *tree.Value {
		found = append(found, part)
		return part
	})
	return found
}

// Replace returns v with each value that the pattern names passed through
// change. A field for which change returns nil is dropped. An item is kept, so
// that the paths of the others hold.
func (p Pattern) Replace(v *tree.Value, change func(*tree.Value) *tree.Value) *tree.Value {
	if len(p) == 0 {
		return change(v)
	}
	below := func(step diag.Step, child *tree.Value) *tree.Value {
		if rest, matches := p.Next(step); matches {
			return rest.Replace(child, change)
		}
		return child
	}
	v = v.MapFields(func(field tree.Field) *tree.Value { return below(diag.Key(field.Key), field.Value) })
	return v.MapItems(func(i int, item *tree.Value) *tree.Value {
		if changed := below(diag.Index(i), item); changed != nil {
			return changed
		}
		return item
	})
}

// Example returns one path that the pattern names: [*] becomes [0], and what
// is not in plain brackets becomes a key.
func (p Pattern) Example() diag.Path {
	var path diag.Path
	for _, selector := range p {
		step := diag.Key(selector.Text)
		if selector.form == indexed {
			index, _ := strconv.Atoi(selector.Text) // 0 for *
			step = diag.Index(index)
		}
		path = append(path, step)
	}
	return path
}

// AnyCovers reports whether one of the patterns covers a path.
func AnyCovers(patterns []Pattern, path diag.Path) bool {
	return slices.ContainsFunc(patterns, func(pattern Pattern) bool { return pattern.Covers(path) })
}
