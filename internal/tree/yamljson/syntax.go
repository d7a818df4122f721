package yamljson

import (
	"errors"
	"strconv"
	"strings"

	kubectlyaml "go.yaml.in/yaml/v2"
	precise "go.yaml.in/yaml/v4"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// yamlFault is a syntax error, at a line and column of the document.
type yamlFault struct {
	line, column int
	message      string
}

func (f yamlFault) isTooDeep() bool { return strings.Contains(f.message, "max depth") }

// faultOf reads the library's error, which has its line only as text.
func faultOf(err error) yamlFault {
	fault := yamlFault{message: strings.TrimPrefix(err.Error(), "yaml: ")}
	if rest, placed := strings.CutPrefix(fault.message, "line "); placed {
		number, message, _ := strings.Cut(rest, ": ")
		fault.line, _ = strconv.Atoi(number)
		fault.message = message
	}
	return fault
}

// locate places an error of yaml/v3, which gives no column and often the line
// where the enclosing block starts. So yaml/v4 reads the text again, and is
// believed if it finds a fault at or after that line.
func locate(err error, text string) yamlFault {
	fault := faultOf(err)
	if strings.HasSuffix(fault.message, "<document start>") {
		fault.line++ // this one line number counts from 0
	}
	var load *precise.LoadError
	if !errors.As(precise.Load([]byte(text), new([]precise.Node), precise.WithAllDocuments()), &load) {
		return fault
	}
	mark := load.Mark
	if strings.Contains(load.Message, "expected ':'") || strings.Contains(load.Message, "end of stream") {
		mark = load.ContextMark // where the unfinished key or quote began
	}
	if load.Mark.Line >= fault.line {
		fault.line, fault.column = mark.Line, mark.Column
	}
	return fault
}

func (w *yamlWalker) syntaxError(err error, text string) *tree.Value {
	fault := locate(err, text)
	pos := w.pos(fault.line, fault.column)
	written := cursor{text: []byte(strings.TrimRight(text, " \r\n")), pos: w.start}
	switch unprintable := strings.IndexFunc(text, isUnprintable); {
	case fault.isTooDeep():
		return w.failTooDeep(pos)
	case strings.HasPrefix(fault.message, "unknown anchor"):
		return w.fail(pos, "the alias refers to no anchor above it in this document",
			`put the value in quotes if it is text that starts with "*"; an anchor ends at the next "---"`)
	case strings.HasPrefix(strings.TrimSpace(text), "%"):
		return w.fail(w.start, "kubectl does not read a YAML directive", "remove the line")
	case strings.HasPrefix(fault.message, "control characters") && unprintable >= 0:
		return w.fail(written.advance(unprintable), "YAML allows no control character", "remove it, or save the file as UTF-8")
	}
	if last := written.advance(max(len(written.text)-1, 0)); pos.Line > last.Line {
		pos = last // not the blank after the text, or the next document's first line
	}
	return w.fail(pos, "not valid YAML: "+fault.message, syntaxHelp(text, fault))
}

// checkTabs asks kubectl's own parser about a text in which yaml/v3 may have passed
// over a tab: it skips the blanks around comments, of any kind.
func (w *yamlWalker) checkTabs(text string) {
	if !strings.Contains(text, "#") || !hasTabBeforeCommentOrLineEnd(text) {
		return
	}
	if err := kubectlyaml.Unmarshal([]byte(text), &discard{}); err != nil {
		if fault := faultOf(err); fault.line > 0 || strings.HasPrefix(fault.message, "found character") {
			w.fail(w.pos(fault.line, 1), "not valid YAML: "+fault.message, "replace the tab with spaces, even if the line is blank or a comment")
		}
	}
}

func hasTabBeforeCommentOrLineEnd(text string) bool {
	for {
		_, rest, found := strings.Cut(text, "\t")
		if !found {
			return false
		}
		// A byte that is no ASCII may start one of YAML's other line breaks.
		if text = strings.TrimLeft(rest, " \t"); text == "" || text[0] == '#' || text[0] < ' ' || text[0] > '~' {
			return true
		}
	}
}

// UnmarshalYAML lets the parser check a document's syntax without decoding it.
func (*discard) UnmarshalYAML(func(any) error) error { return nil }

func isUnprintable(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r >= 0x7f && r < 0xa0 && r != 0x85 || r == 0xfffe || r == 0xffff
}

func syntaxHelp(text string, fault yamlFault) string {
	number := 0
	for line := range strings.Lines(text) {
		if number++; number < fault.line {
			continue
		}
		switch content := strings.TrimLeft(line, " "); {
		case strings.HasPrefix(content, "\t"):
			return "indent with spaces, not tabs"
		case strings.Contains(content, "{{"):
			return "render the template first, and check the output"
		case strings.Contains(content, "\u00a0"):
			return "the line has a no-break space; type a plain one"
		}
		break
	}
	switch {
	case strings.HasPrefix(fault.message, "did not find expected key"), strings.HasPrefix(fault.message, "did not find expected '-'"):
		return "line this up with its siblings"
	case strings.HasPrefix(fault.message, "mapping values are not allowed"):
		return `fix the indentation, or put the value in quotes if it has ": " in it`
	case strings.HasPrefix(fault.message, "found unknown escape"):
		return "double the backslash, or use single quotes"
	}
	return ""
}
