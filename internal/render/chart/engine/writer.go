package engine

import (
	"bytes"
	"strings"
)

// writer takes a template's output, and notes the origin of each line. Go writes each node in one call.
type writer struct {
	run  *run
	text []byte
	// lines has an entry for each line up to the last that has a word.
	lines []Origin
	line  int
	// isAfterDashes is set if the line has only "---" so far, which Helm cuts off.
	isAfterDashes bool

	// at is the node that prints next, and outer the call of "template" that led there, if any.
	at, outer Place
	isText    bool
	calls     int
	// included is the output of the current action's last include.
	included *writer
}

func (w *writer) Write(text []byte) (int, error) {
	if sort, at, isMark := readMark(text); isMark {
		return len(text), w.pass(sort, at)
	}
	if len(w.text)+len(text) > largestValue {
		return 0, w.run.stop(errValueSize, w.at)
	}
	if err := w.run.spend(len(text)); err != nil {
		return 0, w.run.stop(err, w.at)
	}
	w.text = append(w.text, text...)
	w.noteLines(text)
	return len(text), nil
}

func (w *writer) pass(sort byte, at Place) error {
	w.at, w.isText, w.included = at, sort == beforeText, nil
	switch sort {
	case beforeCall:
		if w.calls++; w.calls == 1 {
			w.outer = at
		}
		w.run.depth++
	case afterCall:
		w.calls--
		w.run.depth--
	}
	if err := w.run.step(); err != nil {
		return w.run.stop(err, at)
	}
	return nil
}

func (w *writer) noteLines(text []byte) {
	origin := Origin{Inner: w.at, Outer: w.at, IsText: w.isText, IsFixed: w.isText}
	if w.calls > 0 {
		origin.Outer = w.outer
	}
	included := w.includedOrigins(text)
	offset := w.at.Offset
	for line := range bytes.Lines(text) {
		if indent := indentOf(line); indent < len(line) {
			if w.isText {
				if origin.Inner.Offset = offset + int32(indent); w.calls == 0 {
					origin.Outer = origin.Inner
				}
			} else if len(included) > 0 {
				origin.Inner, origin.IsText, origin.IsFixed = included[0].Inner, included[0].IsText, included[0].IsFixed
				included = included[1:]
			}
			w.noteWord(origin)
			w.isAfterDashes = string(line) == "---"
		}
		if offset += int32(len(line)); line[len(line)-1] == '\n' {
			w.line++
		}
	}
}

func (w *writer) noteWord(origin Origin) {
	if w.line < len(w.lines) && w.isAfterDashes {
		w.lines[w.line] = origin
		return
	}
	if w.line < len(w.lines) {
		w.lines[w.line].IsFixed = w.lines[w.line].IsFixed && origin.IsFixed
		return
	}
	for len(w.lines) < w.line {
		w.lines = append(w.lines, Origin{})
	}
	w.lines = append(w.lines, origin)
}

// includedOrigins returns the origins of the lines with words, if text is what was just included, but for its indentation.
func (w *writer) includedOrigins(text []byte) []Origin {
	if w.included == nil {
		return nil
	}
	var origins []Origin
	number := 0
	for line := range bytes.Lines(w.included.text) {
		if words := bytes.TrimSpace(line); indentOf(line) < len(line) {
			rest, isSame := bytes.CutPrefix(text[indentOf(text):], words)
			if !isSame {
				return nil
			}
			text, origins = rest, append(origins, w.included.lines[number])
		}
		number++
	}
	if indentOf(text) < len(text) {
		return nil
	}
	return origins
}

func indentOf(text []byte) int {
	for i, char := range text {
		if char != ' ' && char != '\n' && char != '\t' && char != '\r' {
			return i
		}
	}
	return len(text)
}

// noValue is what Go prints for a key that is absent. Helm prints nothing.
const noValue = "<no value>"

func withoutNoValue(text string) string { return strings.ReplaceAll(text, noValue, "") }
