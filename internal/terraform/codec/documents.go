package codec

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Documents splits a stream of YAML into strings, and drops the documents that are empty.
func Documents(budget *limits.Budget, text *partial.Value, pos tree.Pos) *partial.Value {
	switch {
	case text.Kind() != tree.String:
		return partial.UnknownFrom(pos, text)
	case !budget.SpendBytes(len(text.Text())) || !budget.Spend(strings.Count(text.Text(), "\n")):
		return partial.OverBudget(budget, pos)
	}
	var items []*partial.Value
	start, offset, open := 0, 0, false
	cut := func(end, next int) {
		lines := slices.DeleteFunc(text.LinesIn(start, end), func(l partial.Line) bool { return l.Text()[0] == '#' })
		if slices.ContainsFunc(lines, func(l partial.Line) bool { return partial.WithoutHoles(l.Text()) != "" }) {
			items = append(items, text.Slice(start, end).Trimmed())
		} else {
			open = open || len(lines) > 0
		}
		start = next
	}
	for line := range strings.Lines(text.Text()) {
		content := line
		for strings.HasPrefix(content, partial.Gap) {
			content = content[len(partial.Gap):]
		}
		if strings.HasPrefix(content, "---") {
			cut(offset+len(line)-len(content), offset+len(line))
		}
		offset += len(line)
	}
	cut(offset, offset)
	switch {
	case open && len(items) == 0:
		return partial.UnknownFrom(pos, text)
	case open:
		items = append(items, partial.Optional(pos, text.Cause()))
	}
	return partial.List(items, pos)
}

// DecodeAll reads each document of a stream as kubectl does.
func DecodeAll(budget *limits.Budget, text *partial.Value, pos tree.Pos) *partial.Value {
	return Documents(budget, text, pos).MapParts(func(document *partial.Value) *partial.Value {
		if document.IsOptional() {
			return document
		}
		v, _ := Decode(budget, document, Kubectl, pos)
		return v
	})
}
