package chart

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func lineStarts(text []byte) []int32 {
	starts, offset := []int32{0}, int32(0)
	for line := range bytes.Lines(text) {
		if offset += int32(len(line)); line[len(line)-1] == '\n' {
			starts = append(starts, offset)
		}
	}
	return starts
}

// posOf returns where a byte of a template is. It has no file if the template is not in the repository.
func (c *Chart) posOf(place engine.Place) tree.Pos {
	t := c.templates[place.Template]
	if t == nil {
		return tree.Pos{}
	}
	starts, offset := t.lineStarts(), min(place.Offset, int32(len(t.Text)))
	line, _ := slices.BinarySearch(starts, offset+1)
	return tree.Pos{File: t.file, Line: int32(line), Column: 1 + int32(utf8.RuneCount(t.Text[starts[line-1]:offset]))}
}

// placer maps the positions of a document to those of the templates that printed it.
func (r *Result) placer(d *document) func(tree.Pos) tree.Pos {
	return func(rendered tree.Pos) tree.Pos {
		origin := d.origin(rendered.Line)
		inner, outer := r.chart.templates[origin.Inner.Template], r.chart.templates[origin.Outer.Template]
		switch {
		case outer == nil:
			return r.fallback(r.chart.root)
		case outer.file == nil:
			return r.fallback(outer.part)
		case inner == nil || inner.file == nil:
			return r.chart.posOf(origin.Outer)
		}
		pos := r.chart.posOf(origin.Inner)
		if origin.IsText {
			line := d.lineAt(rendered.Line)
			words := bytes.TrimLeft(line, " \t")
			pos.Column += sharedColumns(words, inner.Text[origin.Inner.Offset:], int(rendered.Column)-1-(len(line)-len(words)))
		}
		return pos
	}
}

// sharedColumns counts the characters, up to a number, with which two lines start alike. Past an action they part.
func sharedColumns(a, b []byte, most int) (columns int32) {
	for ; int(columns) < most && len(a) > 0 && a[0] != '\n'; columns++ {
		_, size := utf8.DecodeRune(a)
		if !bytes.HasPrefix(b, a[:size]) {
			break
		}
		a, b = a[size:], b[size:]
	}
	return columns
}

func posOf(position diag.Position) tree.Pos {
	return tree.Pos{File: &position.File, Line: int32(position.Line), Column: int32(position.Column)}
}

// moved returns a value with each of its positions mapped.
func moved(value *tree.Value, place func(tree.Pos) tree.Pos) *tree.Value {
	switch value.Kind() {
	case tree.Object:
		fields := make([]tree.Field, value.Len())
		for i, field := range value.Fields() {
			fields[i] = tree.Field{Key: field.Key, Pos: place(field.Pos), Value: moved(field.Value, place)}
		}
		value = value.WithFields(fields)
	case tree.List:
		value = value.MapItems(func(_ int, item *tree.Value) *tree.Value { return moved(item, place) })
	}
	if value == nil {
		return nil
	}
	return value.At(place(value.Pos()))
}

// namedLine is how the warning of a repeated key names the first.
var namedLine = regexp.MustCompile(` on line (\d+)`)

func movedFindings(found diag.List, place func(tree.Pos) tree.Pos) diag.List {
	found = slices.Clone(found)
	for i, finding := range found {
		found[i].Position = place(posOf(finding.Position)).Position()
		if match := namedLine.FindStringSubmatch(finding.Message); match != nil {
			line, _ := strconv.ParseInt(match[1], 10, 32)
			words := " on line " + strconv.Itoa(int(place(tree.Pos{Line: int32(line), Column: 1}).Line))
			switch first := place(tree.Pos{Line: int32(line), Column: 1}).Position(); {
			case first.File != found[i].Position.File:
				words += " of " + first.File
			case first.Line == found[i].Position.Line:
				words = ""
			}
			found[i].Message = namedLine.ReplaceAllLiteralString(finding.Message, words)
		}
	}
	return found
}
