package partial

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Span says where a string's text, from an offset up to the next span, was written.
type Span struct {
	Offset int
	Pos    tree.Pos
	// Source is the value that was put there, if it was written elsewhere.
	Source    *Value
	Sensitive bool
	// verbatim text has the same columns as its source. Other text is all at Pos.
	verbatim bool
}

// FileText returns the content of a file as a string that knows its lines.
func FileText(name, text string) *Value {
	return TextAt(text, tree.Pos{File: &name, Line: 1, Column: 1})
}

// TextAt is FileText for a part of a file.
func TextAt(text string, start tree.Pos) *Value {
	v := String(text, start)
	v.spans = make([]Span, 0, strings.Count(v.text, "\n")+1)
	offset, pos := 0, v.pos
	for line := range strings.Lines(v.text) {
		v.spans = append(v.spans, Span{Offset: offset, Pos: pos, verbatim: true})
		offset += len(line)
		pos.Line, pos.Column = pos.Line+1, 1
	}
	return v
}

// Spans returns where the parts of a string were written, in order. A string with none is all at Pos.
func (v *Value) Spans() []Span { return v.spans }

// Placed returns a string that owns spans, and is as sensitive and as unknown as
// the value that it was written from.
func (v *Value) Placed(spans []Span, from *Value) *Value {
	v = v.clone()
	v.spans, v.cause = spans, from.cause
	v.traits |= from.traits & holdsSensitive
	return v
}

// exactColumns is how far into a span characters are counted instead of bytes.
const exactColumns = 1024

// SpanAt returns the span that covers an offset, cut to start there.
func (v *Value) SpanAt(offset int) Span {
	i := sort.Search(len(v.spans), func(i int) bool { return v.spans[i].Offset > offset }) - 1
	if i < 0 {
		return Span{Offset: offset, Pos: v.pos, Source: v.source, Sensitive: v.flags&sensitiveText != 0}
	}
	found := v.spans[i]
	switch passed := v.text[found.Offset:min(offset, len(v.text))]; {
	case !found.verbatim:
	case len(passed) > exactColumns:
		found.Pos.Column += int32(len(passed))
	default:
		found.Pos.Column += int32(utf8.RuneCountInString(passed))
	}
	found.Offset = offset
	return found
}

// AppendSpans adds the spans of text[from:to], moved to start at offset.
func (v *Value) AppendSpans(spans []Span, from, to, offset int) []Span {
	first := sort.Search(len(v.spans), func(i int) bool { return v.spans[i].Offset >= from })
	start := len(spans)
	if first == len(v.spans) || v.spans[first].Offset > from {
		spans = append(spans, v.SpanAt(from))
	}
	for i := first; i < len(v.spans) && v.spans[i].Offset < to; i++ {
		spans = append(spans, v.spans[i])
	}
	for i := start; i < len(spans); i++ {
		spans[i].Offset += offset - from
	}
	return spans
}

// Slice returns a part of a string.
func (v *Value) Slice(from, to int) *Value {
	part := StringWithHoles(v.text[from:to], v.SpanAt(from).Pos)
	part.spans, part.source = v.AppendSpans(nil, from, to, 0), v.source
	part.traits |= v.traits & holdsSensitive
	if part.HasUnknown() {
		part.cause = v.cause
	}
	return part
}

// SourcesIn returns the values that text[from:to] was computed from, or nil if it was only written.
func (v *Value) SourcesIn(from, to int) *Value {
	var sources []*Value
	if v.source != nil {
		sources = append(sources, v.source)
	}
	first := max(sort.Search(len(v.spans), func(i int) bool { return v.spans[i].Offset > from })-1, 0)
	for i := first; i < len(v.spans) && v.spans[i].Offset < to; i++ {
		if source := v.spans[i].Source; source != nil {
			sources = append(sources, source)
		}
	}
	return oneSource(sources)
}

// Trimmed returns a string without the white space around it.
func (v *Value) Trimmed() *Value {
	start := len(v.text) - len(strings.TrimLeft(v.text, " \t\r\n"))
	return v.Slice(start, start+len(strings.TrimRight(v.text[start:], " \t\r\n")))
}

// IsMultiline reports whether a string has a line break.
func (v *Value) IsMultiline() bool { return strings.Contains(v.text, "\n") }

// Concat joins strings, and keeps where each came from.
func Concat(parts []*Value, pos tree.Pos) *Value {
	size := 0
	for _, part := range parts {
		if size += len(part.text); size > limits.ValueSize {
			return TooLarge(pos)
		}
	}
	var (
		text  strings.Builder
		spans []Span
	)
	text.Grow(size)
	for _, part := range parts {
		if part.text != "" {
			spans = part.AppendSpans(spans, 0, len(part.text), text.Len())
			text.WriteString(part.text)
		}
	}
	joined := StringWithHoles(text.String(), pos)
	joined.spans = spans
	var sources []*Value
	for _, part := range parts {
		joined.traits |= part.traits & (holdsSensitive | failed | mayFail)
		joined.cause = MoreSevere(joined.cause, part.cause)
		if part.source != nil && len(part.spans) > 0 { // otherwise its span has it
			sources = append(sources, part.source)
		}
	}
	joined.source = oneSource(sources)
	return joined
}

// Interpolated returns the text that a string or an unknown contributes to a
// template. A word stands where it is interpolated, and a document where it was written.
func (v *Value) Interpolated(pos tree.Pos) *Value {
	text := v.text
	switch {
	case v.IsUnknown():
		text = Hole
		for _, branch := range v.branches {
			if branch.IsMultiline() {
				text = Gap
			}
		}
	case text == Gap || v.IsMultiline() && !v.IsSensitive() || len(v.spans) > 1 && strings.ContainsAny(text, "\n{["):
		return v
	}
	part := StringWithHoles(text, pos)
	part.traits |= v.traits & (failed | mayFail)
	part.symbol = v.symbol
	if part.cause = v.cause; !v.IsUnknown() {
		part.source = v
		if v.IsSensitive() {
			part.traits, part.flags = part.traits|holdsSensitive, sensitiveText
		}
	}
	for _, branch := range v.branches {
		part.branches = append(part.branches, branch.Interpolated(pos))
	}
	return part
}

// WithNewline returns a string with a line break after it.
func (v *Value) WithNewline() *Value {
	v = v.clone()
	v.text, v.symbol = v.text+"\n", nil
	return v
}

// Repeated returns interpolated text after each branch of which more of its like may come.
func (v *Value) Repeated() *Value {
	repeated := v.clone()
	repeated.branches = nil
	for _, branch := range v.branches {
		repeated.branches = append(repeated.branches, Concat([]*Value{branch, v}, v.pos))
	}
	return repeated
}
