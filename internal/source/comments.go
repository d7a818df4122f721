package source

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// ignoreMark starts a comment like "# morphcheck:ignore CODE[,CODE] reason".
const ignoreMark = "morphcheck:ignore"

// Ignores reports whether a comment drops a code at a position. After other text, a
// comment covers its own line. On a line of its own, it covers the field, the item, the
// block or the document below it. Text inside a scalar covers nothing outside of that.
func (l *Lines) Ignores(position diag.Position, code diag.Code) bool {
	return slices.Contains(l.ignoredAt(position).here, string(code))
}

// IgnoresBelow is Ignores without the comment that ends the position's own line.
func (l *Lines) IgnoresBelow(position diag.Position, code diag.Code) bool {
	return slices.Contains(l.ignoredAt(position).fromAbove, string(code))
}

func (l *Lines) ignoredAt(position diag.Position) lineCodes {
	if l == nil {
		return lineCodes{}
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.text(position.File).ignored()[position.Line]
}

// ignoredCodes has the codes that are dropped on each line.
type ignoredCodes map[int]lineCodes

type lineCodes struct{ here, fromAbove []string }

// A cover is the reach of a comment: the lines that are indented further than the one below it.
type cover struct {
	codes []string // with those of the covers around it
	// indent is -1 for a document.
	indent int
	// isKey is set if a list may follow at the same indentation.
	isKey bool
}

// A passage is a file, or a scalar in it that may hold YAML in turn, as an inline patch does.
type passage struct {
	isHCL bool
	// A scalar's lines are indented further than holder, and a heredoc's come before its marker.
	holder int
	marker string

	outer  []string
	covers []cover
	// pending are the codes of the comments above the next line. started is set
	// after a document's first line, and apart if the comments stand clear of that.
	pending        []string
	pendingIndent  int
	started, apart bool
}

var (
	heredocOpening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<<-?([\w-]+)$`) })
	resourceStart  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?(apiVersion|kind|metadata)["']? *:`) })
)

func readComments(file string, text []byte, number int) ignoredCodes {
	if !bytes.Contains(text, []byte(ignoreMark)) {
		return nil
	}
	ignored := ignoredCodes{}
	open := []*passage{{holder: -1, isHCL: slices.Contains([]string{".tf", ".tofu", ".tfvars", ".hcl"}, filepath.Ext(file))}}
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, " \t\r\n")
		if ended := slices.IndexFunc(open, func(p *passage) bool { return p.endsAt(line) }); ended >= 0 {
			isMarker := open[ended].marker != ""
			if open = open[:ended]; isMarker {
				line = nil // it is no content, whatever its indentation
			}
		}
		inner := open[len(open)-1]
		codes, opened := inner.read(line)
		if len(codes) > 0 {
			ignored[number] = lineCodes{codes, inner.covering()}
		}
		if number++; opened != nil && len(open) < deepestPassage {
			opened.outer = inner.covering()
			open = append(open, opened)
		}
	}
	return ignored
}

// deepestPassage is far more scalars than anyone nests.
const deepestPassage = 20

func (p *passage) endsAt(line []byte) bool {
	if p.marker != "" {
		return string(bytes.TrimSpace(line)) == p.marker
	}
	return len(line) > 0 && yamljson.Indent(line) <= p.holder
}

func (p *passage) covering() []string {
	if len(p.covers) == 0 {
		return p.outer
	}
	return p.covers[len(p.covers)-1].codes
}

// read returns the codes that are dropped on a line, and the scalar that it opens, if any.
func (p *passage) read(line []byte) (codes []string, opened *passage) {
	text := bytes.TrimLeft(line, " \t")
	indent := len(line) - len(text)
	before, named := p.comment(line)
	switch {
	case len(text) == 0 && (p.started || p.isHCL):
		p.pending = nil
	case len(text) == 0:
		p.apart = len(p.pending) > 0
	case p.isComment(text):
		if len(bytes.TrimSpace(before)) == 0 { // else it ends a line that was commented out
			p.pending, p.pendingIndent = union(p.pending, named), indent
		}
	case !p.isHCL && bytes.HasPrefix(text, []byte("---")):
		if p.started && p.pendingIndent > indent { // the comments are the last document's
			p.pending = nil
		}
		p.covers, p.pending, p.started, p.apart = nil, union(p.pending, named), false, false
		p.apart = len(p.pending) > 0
		return union(p.outer, p.pending), nil
	case !p.isHCL && bytes.HasPrefix(text, []byte("{{")): // a template's action, whose indentation means nothing
		codes = union(p.covering(), union(p.pending, named))
		if p.started {
			p.pending = nil
		}
		return codes, nil
	default:
		p.enter(text, indent)
		return union(p.covering(), named), p.opens(line)
	}
	return p.covering(), nil
}

// enter ends the covers that a line of content is not in, and starts that of the comments above it.
func (p *passage) enter(text []byte, indent int) {
	isItem := text[0] == '-' && (len(text) == 1 || text[1] == ' ')
	closes := strings.IndexByte("}])", text[0]) >= 0
	if ended := slices.IndexFunc(p.covers, func(c cover) bool {
		return indent < c.indent || indent == c.indent && !closes && (!isItem || !c.isKey)
	}); ended >= 0 {
		p.covers = p.covers[:ended]
	}
	if len(p.pending) > 0 {
		if !p.started && !p.isHCL && (p.apart || resourceStart().Match(text)) {
			indent = -1
		}
		p.covers = append(p.covers, cover{union(p.covering(), p.pending), indent, !isItem})
	}
	p.pending, p.started = nil, true
}

func (p *passage) opens(line []byte) *passage {
	if !p.isHCL {
		if holder, opens := yamljson.OpensScalar(line); opens {
			return &passage{holder: holder}
		}
	} else if opening := heredocOpening().FindSubmatch(line); opening != nil {
		return &passage{marker: string(opening[1])}
	}
	return nil
}

func (p *passage) openers() []string {
	if p.isHCL {
		return []string{"#", "//", "/*"}
	}
	return []string{"#"}
}

func (p *passage) isComment(text []byte) bool {
	return slices.ContainsFunc(p.openers(), func(opener string) bool { return bytes.HasPrefix(text, []byte(opener)) })
}

// comment returns the codes that a line's comment names, and the text before it.
func (p *passage) comment(line []byte) (before []byte, codes []string) {
	at := bytes.LastIndex(line, []byte(ignoreMark))
	if at < 0 {
		return nil, nil
	}
	words := strings.Fields(string(line[at:]))
	for _, opener := range p.openers() {
		before, found := bytes.CutSuffix(bytes.TrimRight(line[:at], " \t"), []byte(opener))
		before = bytes.TrimRight(before, "#")
		inWord := !p.isHCL && len(before) > 0 && len(bytes.TrimRight(before, " \t")) == len(before)
		if found && !inWord && !endsInString(before) && words[0] == ignoreMark && len(words) > 1 {
			last := 1
			for last+1 < len(words) && strings.HasSuffix(words[last], ",") {
				last++
			}
			return before, strings.Split(strings.TrimSuffix(strings.Join(words[1:last+1], ""), ":"), ",")
		}
	}
	return nil, nil
}

// mostCodes is far more than there are, and keeps the cost of a line small.
const mostCodes = 100

func union(codes, more []string) []string {
	for _, code := range more {
		if len(codes) < mostCodes && !slices.Contains(codes, code) {
			codes = append(slices.Clip(codes), code)
		}
	}
	return codes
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
