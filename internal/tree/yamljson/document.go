// Package yamljson turns YAML and JSON files into value trees the way kubectl
// reads them. No message of it quotes the text, which may be a Secret's.
package yamljson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Document is one unparsed document of a file. Documents parse independently,
// so they can be spread over all cores.
type Document struct {
	Text []byte
	// Start is the place of the first byte, and Offset its index in the file's text.
	Start  tree.Pos
	Offset int
	IsJSON bool
	// fault is a mistake that splitting has already found.
	fault    *diag.Diagnostic
	isYAML12 bool
}

const separator = "---"

// Split cuts a file's text into documents: a JSON stream at each value, and
// YAML at each line that starts with "---".
func Split(name string, text []byte) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		at := cursor{text: text, pos: tree.Pos{File: &name, Line: 1, Column: 1}}
		if len(text) > 2*maxResources { // no document is shorter than "{}"
			yield = withinFileLimits(yield)
		}
		if startsLikeJSON(text) && !splitJSON(&at, yield) {
			return
		}
		splitYAML(&at, yield)
	}
}

func startsLikeJSON(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte("{"))
}

// splitJSON reports whether the rest is to be read as YAML, which kubectl does
// if the first or the second value is not JSON.
func splitJSON(at *cursor, yield func(Document) bool) bool {
	decoder := json.NewDecoder(bytes.NewReader(at.text))
	for count := 0; ; count++ {
		err := decoder.Decode(&discard{})
		switch {
		case errors.Is(err, io.EOF):
			return false
		case err != nil && count < 2:
			return true
		case err != nil:
			document := at.take(len(at.text))
			document.IsJSON = true
			yield(document)
			return false
		}
		document := at.take(int(decoder.InputOffset()))
		document.IsJSON = true
		if !yield(document) {
			return false
		}
	}
}

// discard lets a JSON decoder find the end of a value without building it.
type discard struct{}

func (*discard) UnmarshalJSON([]byte) error { return nil }

func splitYAML(at *cursor, yield func(Document) bool) {
	for at.offset < len(at.text) {
		var fault *diag.Diagnostic
		if bytes.HasPrefix(at.text[at.offset:], []byte(separator)) {
			start := at.pos
			line, _, _ := bytes.Cut(at.text[at.offset:], []byte("\n"))
			at.advance(min(at.offset+len(line)+1, len(at.text)))
			if rest := bytes.TrimSpace(line[len(separator):]); len(rest) > 0 && rest[0] != '#' {
				fault = syntaxError(start, `only a comment may follow "---" on its line`,
					`move the text to the next line, or indent the dashes if they belong to a value`)
			}
		}
		document := at.take(nextSeparator(at.text, at.offset))
		document.fault = fault
		if (len(document.Text) > 0 || fault != nil) && !yield(document) {
			return
		}
	}
}

// nextSeparator returns the start of the next line that begins with "---".
func nextSeparator(text []byte, from int) int {
	for {
		found := bytes.Index(text[from:], []byte(separator))
		if found < 0 {
			return len(text)
		}
		if from += found; from == 0 || text[from-1] == '\n' {
			return from
		}
		from += len(separator)
	}
}

// cursor moves forward through a text and keeps its line and column.
type cursor struct {
	text   []byte
	offset int
	pos    tree.Pos
}

func (c *cursor) advance(offset int) tree.Pos {
	passed := c.text[c.offset:offset]
	if lines := bytes.Count(passed, []byte("\n")); lines > 0 {
		c.pos.Line += int32(lines)
		c.pos.Column = 1
		passed = passed[bytes.LastIndexByte(passed, '\n')+1:]
	}
	c.pos.Column += int32(utf8.RuneCount(passed))
	c.offset = offset
	return c.pos
}

func (c *cursor) take(end int) Document {
	document := Document{Text: c.text[c.offset:end], Start: c.pos, Offset: c.offset}
	c.advance(end)
	return document
}

// Parse reads the document. The value is nil if the document is empty, or if
// the diagnostics hold an error; a warning's path starts at the document.
func (d Document) Parse() (*tree.Value, diag.List) {
	if fault := cmp.Or(d.fault, d.refusedPast(maxDocumentValues, "one document")); fault != nil {
		return nil, diag.List{*fault}
	}
	var state parseState
	if !utf8.Valid(d.Text) {
		d.Text = state.replaceInvalidUTF8(d)
	}
	if d.IsJSON {
		return state.result(parseJSON(&state, d.Text, d.Start))
	}
	text := asKubectlLines(d.Text)
	if d.isYAML12 {
		return state.result(parseIn(coreSchema, &state, text, d.Start))
	}
	value, isPlain := readQuickly(text, d.Start)
	if !isPlain {
		value = parseYAML(&state, text, d.Start)
	}
	return state.result(value)
}

// asKubectlLines ends each line in "\n", the last one too, as kubectl does before it parses.
func asKubectlLines(text []byte) string {
	lines := strings.ReplaceAll(string(text), "\r\n", "\n")
	if !strings.HasSuffix(lines, "\n") {
		lines += "\n"
	}
	return lines
}

// ParseJSON reads one JSON value of any kind, as Parse does a document.
func ParseJSON(name string, text []byte) (*tree.Value, diag.List) {
	document := Document{Text: text, Start: tree.Pos{File: &name, Line: 1, Column: 1}, IsJSON: true}
	state := parseState{fault: document.refusedPast(maxDocumentValues, "one document")}
	if state.fault != nil {
		return state.result(nil)
	}
	return state.result(parseJSON(&state, text, document.Start))
}

// parseState is what the YAML and the JSON reader share.
type parseState struct {
	path     diag.Path
	warnings diag.List
	fault    *diag.Diagnostic
}

func (s *parseState) result(value *tree.Value) (*tree.Value, diag.List) {
	if s.fault != nil {
		return nil, diag.List{*s.fault}
	}
	return value, s.warnings
}

func (s *parseState) replaceInvalidUTF8(d Document) []byte {
	at := cursor{text: d.Text, pos: d.Start}
	s.warn(diag.CodeSyntax, at.advance(bytes.IndexRune(d.Text, utf8.RuneError)),
		"this is not UTF-8, and is stored as the replacement character", "save the file as UTF-8")
	return bytes.ToValidUTF8(d.Text, []byte(string(utf8.RuneError)))
}

// fail keeps the first syntax error, and returns a value to unwind with.
func (s *parseState) fail(pos tree.Pos, message, help string) *tree.Value {
	if s.fault == nil {
		s.fault = syntaxError(pos, message, help)
	}
	return tree.NewNull(pos)
}

func (s *parseState) failTooDeep(pos tree.Pos) *tree.Value {
	return s.fail(pos, fmt.Sprintf("nesting is deeper than the limit of %d levels", tree.MaxDepth), "")
}

func (s *parseState) warn(code diag.Code, pos tree.Pos, message, help string, below ...diag.Step) {
	s.warnings = append(s.warnings, diag.Diagnostic{Severity: diag.Warning, Code: code, Position: pos.Position(),
		Path: tree.ReportedPath(s.path, below...), Message: message, Help: help})
}

func syntaxError(pos tree.Pos, message, help string) *diag.Diagnostic {
	return &diag.Diagnostic{Severity: diag.Error, Code: diag.CodeSyntax, Position: pos.Position(), Message: message, Help: help}
}
