package partial

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Line is the part of a string's line between its leading and trailing blanks.
type Line struct {
	of       *Value
	From, To int
}

// Text returns the line's content.
func (l Line) Text() string { return l.of.text[l.From:l.To] }

// Indent returns the number of blanks before the line's content.
func (l Line) Indent() int { return l.From - strings.LastIndexByte(l.of.text[:l.From], '\n') - 1 }

// Lines returns the lines of a string that are not blank.
func (v *Value) Lines() []Line { return v.LinesIn(0, len(v.text)) }

// LinesIn is Lines for text[from:to].
func (v *Value) LinesIn(from, to int) []Line {
	var found []Line
	for text := range strings.Lines(v.text[from:to]) {
		if content := strings.TrimSpace(text); content != "" {
			start := from + strings.Index(text, content)
			found = append(found, Line{v, start, start + len(content)})
		}
		from += len(text)
	}
	return found
}

// PlacedLike gives a string the places of the lines that it was made from, one
// for one. Lines past the last stay at its place.
func (v *Value) PlacedLike(sources []Line) *Value {
	v = v.clone()
	v.spans = nil
	for i, l := range v.Lines() {
		switch {
		case i < len(sources):
			source := sources[i]
			v.spans = source.of.AppendSpans(v.spans, source.From, min(source.To, source.From+l.To-l.From), l.From)
		case len(sources) > 0:
			last := sources[len(sources)-1]
			v.spans = append(v.spans, Span{Offset: l.From, Pos: last.of.SpanAt(last.From).Pos})
		}
	}
	return v
}

// A Tracer finds where the text that a library function returns was written.
type Tracer struct {
	sources []*Value
	cursor  int // in the first source, from which pieces come in order
}

// NewTracer returns a tracer for the results of a function of these strings.
func NewTracer(sources []*Value) *Tracer {
	slices.SortStableFunc(sources, func(a, b *Value) int { return len(b.text) - len(a.text) }) // the subject before a separator
	return &Tracer{sources: sources}
}

// Trace returns the next piece of the result, at the places of its text.
func (t *Tracer) Trace(text string, pos tree.Pos) *Value {
	if len(t.sources) == 0 || text == "" {
		return StringWithHoles(text, pos)
	}
	first := t.sources[0]
	if found := strings.Index(first.text[t.cursor:], text); found >= 0 {
		t.cursor += found + len(text)
		return first.Slice(t.cursor-len(text), t.cursor)
	}
	v := StringWithHoles(text, pos)
	var candidates []Line
	for _, source := range t.sources {
		candidates = append(candidates, source.Lines()...)
	}
	t.sources = nil // a second search for lines would make many pieces cost their number squared
	if lines := v.Lines(); len(lines) != len(candidates) {
		candidates = matching(lines, candidates)
	}
	return v.PlacedLike(candidates)
}

// matching picks for each line the next candidate with the same text. A line
// with none stands for itself.
func matching(lines, candidates []Line) []Line {
	places := map[string][]int{}
	for i, candidate := range candidates {
		places[candidate.Text()] = append(places[candidate.Text()], i)
	}
	next := 0
	for i, l := range lines {
		same := places[l.Text()]
		if len(same) == 0 {
			lines[i].of = String("", l.of.pos)
			continue
		}
		n, _ := slices.BinarySearch(same, next)
		next = same[n%len(same)] + 1
		lines[i] = candidates[next-1]
	}
	return lines
}
