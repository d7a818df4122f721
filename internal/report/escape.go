package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// GitHub Actions takes a line of any step's output as a workflow command if it starts
// with "::name", or has "##[name]" anywhere.
const (
	commandStart    = "::"
	oldCommandStart = "##["
)

// Printable escapes what a terminal or a CI runner would act on, and what a terminal would not show.
func Printable(text string) string {
	if startsCommand(text) {
		text = strings.Replace(text, ":", `\u003a`, 1)
	}
	text = strings.ReplaceAll(text, oldCommandStart, `##\u005b`)
	if !strings.ContainsFunc(text, isHidden) {
		return strings.ToValidUTF8(text, "\uFFFD")
	}
	var escaped strings.Builder
	for _, r := range text {
		if isHidden(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// startsCommand reports whether a line that starts with text could be a workflow command.
func startsCommand(text string) bool {
	name, found := strings.CutPrefix(strings.TrimSpace(text), commandStart)
	return found && strings.IndexFunc(name, unicode.IsLetter) == 0
}

// HoldsCommand reports whether text that is printed as it is could be a workflow command on any of its lines.
func HoldsCommand(text string) bool {
	for line := range strings.Lines(text) {
		if startsCommand(line) || strings.Contains(line, oldCommandStart) {
			return true
		}
	}
	return false
}

func isHidden(r rune) bool { return !unicode.IsGraphic(r) && r != '\u200d' } // the joiner is part of many emoji

// Note is Printable for a note, whose later lines are the indented rows of a table.
func Note(note string) string {
	lines := strings.Split(note, "\n  ")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n  ")
}

// EscapeHidden writes as \uXXXX what a terminal or a CI runner would act on, and what
// an encoder of JSON or YAML has left as it is in a quoted string.
func EscapeHidden(text []byte) []byte {
	return replaceHidden(text, func(escaped []byte, r rune) []byte {
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		return escaped
	})
}

// replaceHidden leaves line ends and tabs alone, since an encoder writes those itself.
func replaceHidden(text []byte, escape func([]byte, rune) []byte) []byte {
	if bytes.Contains(text, []byte(oldCommandStart)) {
		text = bytes.ReplaceAll(text, []byte(oldCommandStart), escape([]byte("##"), '['))
	}
	needsEscape := func(r rune) bool { return r >= 0x7f && isHidden(r) }
	if !bytes.ContainsFunc(text, needsEscape) {
		return text
	}
	var escaped []byte
	for _, r := range string(text) {
		if needsEscape(r) {
			escaped = escape(escaped, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}
