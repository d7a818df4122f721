package check

import (
	"bytes"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// ignoreMark starts a comment like "# morphcheck:ignore CODE[,CODE] reason".
const ignoreMark = "morphcheck:ignore"

// comments finds the ignore comments that cover a resource's diagnostics: on the
// line of the finding, of a field that holds it or of the resource, or just above one of those.
type comments struct {
	resource *render.Resource
	value    *tree.Value
	// codes remembers what is ignored at each line, since many findings share one.
	codes map[diag.Position][]string
}

func newComments(resource *render.Resource, value *tree.Value) comments {
	return comments{resource, value, map[diag.Position][]string{}}
}

func (c comments) ignores(found diag.Diagnostic) bool {
	if c.resource.Lines == nil {
		return false
	}
	covers := func(place diag.Position) bool { return slices.Contains(c.at(place), string(found.Code)) }
	if covers(found.Position) || covers(c.resource.Pos.Position()) || covers(c.value.Pos().Position()) {
		return true
	}
	value := c.value
	for _, step := range found.Path {
		if covers(value.Locate(diag.Path{step}, true).Position()) {
			return true
		}
		if key, isKey := step.Key(); isKey {
			value = value.Get(key)
		} else if index, _ := step.Index(); index < len(value.Items()) {
			value = value.Items()[index]
		} else {
			break
		}
	}
	return false
}

// at returns the codes that are ignored on a line, and in the comments directly above it.
func (c comments) at(place diag.Position) []string {
	place.Column = 0
	codes, known := c.codes[place]
	if known {
		return codes
	}
	line, _ := c.resource.Lines.Line(place.File, place.Line)
	codes = ignoredCodes(line)
	start := c.resource.Pos.Position()
	startsResource, separators := place.File == start.File && place.Line == start.Line, 0
	for above := place.Line - 1; ; above-- {
		line, exists := c.resource.Lines.Line(place.File, above)
		text := bytes.TrimLeft(line, " \t")
		switch {
		case !exists:
		case isComment(text) && (separators == 0 || len(text) == len(line)):
			codes = append(codes, ignoredCodes(text)...)
			continue
		case startsResource && separators == 0 && len(text) == 0:
			continue
		case startsResource && separators == 0 && bytes.HasPrefix(line, []byte("---")):
			codes, separators = append(codes, ignoredCodes(line)...), 1
			continue
		}
		break
	}
	c.codes[place] = codes
	return codes
}

func isComment(text []byte) bool {
	return bytes.HasPrefix(text, []byte("#")) || bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("/*"))
}

// ignoredCodes returns the codes that a line's comment names.
func ignoredCodes(line []byte) []string {
	at := bytes.LastIndex(line, []byte(ignoreMark))
	if at < 0 {
		return nil
	}
	before, words := bytes.TrimRight(line[:at], " \t"), strings.Fields(string(line[at:]))
	for _, opener := range [...]string{"#", "//", "/*"} {
		code, found := bytes.CutSuffix(before, []byte(opener))
		if found && !endsInString(code) && words[0] == ignoreMark && len(words) > 1 {
			listed := words[1]
			for i := 2; i < len(words) && strings.HasSuffix(listed, ","); i++ {
				listed += words[i]
			}
			return strings.Split(strings.TrimSuffix(listed, ":"), ",")
		}
	}
	return nil
}

// endsInString reports whether the start of a line leaves a quoted string open.
func endsInString(text []byte) bool {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'') && (i == 0 || strings.IndexByte(" \t[{(,:='", text[i-1]) >= 0):
			quote = c
		}
	}
	return quote != 0
}
