package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/diag"
)

const byteOrderMark = "\ufeff"

// An encoding says how many of the client's units a character takes.
type encoding func(rune) int

var encodings = map[string]encoding{"utf-8": utf8.RuneLen, "utf-16": utf16.RuneLen, "utf-32": func(rune) int { return 1 }}

// text converts between the client's positions and characters. A check counts no byte order mark.
type text struct {
	lines []string
	units encoding
}

func newText(content string, units encoding) text { return text{strings.Split(content, "\n"), units} }

func (t text) line(number int) string {
	if number < 0 || number >= len(t.lines) {
		return ""
	}
	return strings.TrimSuffix(t.lines[number], "\r")
}

// position takes a line and a number of characters, both from 0.
func (t text) position(line, characters int) position {
	at := position{Line: min(max(line, 0), len(t.lines)-1)}
	for offset, character := range t.line(at.Line) {
		isMark := at.Line == 0 && offset == 0 && string(character) == byteOrderMark
		if !isMark {
			if characters--; characters < 0 {
				break
			}
		}
		at.Character += t.units(character)
	}
	return at
}

// before returns the part of a line that comes before a position.
func (t text) before(at position) string {
	line := t.line(at.Line)
	for offset, character := range line {
		if at.Character -= t.units(character); at.Character < 0 {
			return line[:offset]
		}
	}
	return line
}

// characters undoes position.
func (t text) characters(at position) int {
	return utf8.RuneCountInString(strings.TrimPrefix(t.before(at), byteOrderMark))
}

// offset returns the number of bytes before a position.
func (t text) offset(at position) int {
	offset := 0
	for _, line := range t.lines[:min(max(at.Line, 0), len(t.lines))] {
		offset += len(line) + len("\n")
	}
	if at.Line >= len(t.lines) {
		return offset - len("\n")
	}
	return offset + len(t.before(at))
}

// between marks the rest of the line if the end is not known.
func (t text) between(start, end diag.Position) textRange {
	if end.Line == 0 {
		end = diag.Position{Line: start.Line, Column: len(t.line(max(start.Line-1, 0))) + 1}
	}
	return textRange{t.position(start.Line-1, start.Column-1), t.position(end.Line-1, end.Column-1)}
}

// pathOf returns the file that a URI names, or "" for a buffer that has none.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
		return ""
	}
	path := filepath.FromSlash(parsed.Path)
	if len(path) > 1 && filepath.VolumeName(path[1:]) != "" { // "/C:/..."
		path = strings.ToUpper(path[1:2]) + path[2:]
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return realPath(path)
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// realPath gives a file one name, through whichever links it is reached. It need not exist.
func realPath(name string) string {
	path, err := filepath.Abs(name)
	if err != nil {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(realPath(folder), filepath.Base(path))
	}
	return path
}
