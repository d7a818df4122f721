package yamljson

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// startsPlain reports whether a scalar with no quotes may start here.
func (q *quick) startsPlain() bool {
	switch q.peek() {
	case 0, '?', ':', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`':
		return false
	}
	return !q.isIndicator('-')
}

var mayEndWords = [256]bool{':': true, '#': true, ',': true, '?': true, '[': true, ']': true, '{': true, '}': true}

// words moves over the plain text of this line, up to ": " or a comment.
func (q *quick) words(inFlow bool) string {
	line, length := q.rest(), 0
scan:
	for ; length < len(line); length++ {
		if !mayEndWords[line[length]] {
			continue
		}
		switch line[length] {
		case ':':
			if length+1 == len(line) || line[length+1] == ' ' {
				break scan
			}
		case '#':
			if length > 0 && line[length-1] == ' ' {
				break scan
			}
		case ',', '?', '[', ']', '{', '}':
			if inFlow {
				break scan
			}
		}
	}
	q.at += length
	for length > 0 && line[length-1] == ' ' {
		length--
	}
	return line[:length]
}

// key moves over a key and its colon. If there is none, it stays on the line.
func (q *quick) key() (key string, isKey bool) {
	start, plain := q.at, q.startsPlain()
	if plain {
		key = q.words(false)
	} else if quote := q.peek(); quote == '"' || quote == '\'' {
		length := strings.IndexByte(q.rest()[1:], quote)
		if length < 0 || quote == '"' && strings.Contains(q.rest()[:1+length], `\`) {
			return "", false
		}
		key = q.rest()[1 : 1+length]
		q.at += length + len(`""`)
	}
	if q.at == start || !q.isIndicator(':') {
		return "", false
	}
	q.at++
	if q.at-start > quickColumn || key == "<<" || plain && !isSurelyText(key) && q.resolved(key, tree.Pos{}).Kind() != tree.String {
		q.giveUp()
	}
	return key, !q.gaveUp
}

func (q *quick) resolved(text string, pos tree.Pos) *tree.Value {
	value, err := plainScalar(text, pos)
	if err != nil {
		return q.giveUp()
	}
	return value
}

// nextText moves to the next line that is not blank, and counts the blank ones.
func (q *quick) nextText() (blanks int, onLine bool) {
	for onLine = q.nextLine(); onLine && q.at == q.lineEnd; onLine = q.nextLine() {
		blanks++
	}
	return blanks, onLine
}

// fold writes what a line break stands for: a space, or the blank lines after it.
func fold(text *strings.Builder, blanks int) {
	if blanks == 0 {
		text.WriteByte(' ')
	}
	breaks(text, blanks)
}

func breaks(text *strings.Builder, count int) {
	for range count {
		text.WriteByte('\n')
	}
}

func (q *quick) plain(outer int, pos tree.Pos) *tree.Value {
	if !q.startsPlain() {
		return q.giveUp()
	}
	var folded strings.Builder
	for {
		text := q.words(false)
		stop := q.peek()
		if stop == ':' {
			return q.giveUp()
		}
		blanks, onLine := q.nextText()
		if stop == '#' || !onLine || q.at-q.lineStart <= outer || q.peek() == '#' {
			if q.settle(onLine); folded.Len() > 0 {
				folded.WriteString(text)
				text = folded.String()
			}
			return q.resolved(text, pos)
		}
		folded.WriteString(text)
		fold(&folded, blanks)
	}
}

func (q *quick) flowScalar(pos tree.Pos) *tree.Value {
	if q.startsPlain() {
		return q.resolved(q.words(true), pos)
	}
	if quote := q.peek(); quote == '"' || quote == '\'' {
		if value := q.quoted(pos); q.line == pos.Line {
			return value
		}
	}
	return q.giveUp()
}

func (q *quick) quoted(pos tree.Pos) *tree.Value {
	quote, special := q.peek(), "'"
	if quote == '"' {
		special = `"\`
	}
	var text strings.Builder
	for q.at++; ; {
		line := q.rest()
		length := strings.IndexAny(line, special)
		switch {
		case length < 0 || line[length:] == `\`:
			blanks, onLine := q.nextText()
			if !onLine || q.at == q.lineStart {
				return q.giveUp()
			}
			if length < 0 {
				text.WriteString(strings.TrimRight(line, " "))
				fold(&text, blanks)
			} else {
				text.WriteString(line[:length])
				breaks(&text, blanks)
			}
		case line[length] == '\\' || strings.HasPrefix(line[length:], "''"):
			meaning := strings.IndexByte(`'"\ ntr`, line[length+1])
			if meaning < 0 {
				return q.giveUp()
			}
			text.WriteString(line[:length])
			text.WriteByte("'\"\\ \n\t\r"[meaning])
			q.at += length + 2
		default:
			if q.at += length + 1; text.Len() == 0 {
				return tree.NewString(line[:length], pos)
			}
			text.WriteString(line[:length])
			return tree.NewString(text.String(), pos)
		}
	}
}

// blockScalar reads a "|" or a ">" whose first line gives its indentation.
func (q *quick) blockScalar(outer int, pos tree.Pos) *tree.Value {
	folds := q.peek() == '>'
	q.at++
	chomp := q.peek()
	if chomp == '-' || chomp == '+' {
		q.at++
	}
	if !q.atLineEnd() || !q.nextLine() || q.at == q.lineEnd || q.at-q.lineStart <= outer {
		return q.giveUp()
	}
	var text strings.Builder
	indent, onLine := q.at-q.lineStart, true
	pending, lastFolds := 0, false // line breaks not written yet
	for ; onLine && (q.at == q.lineEnd || q.at-q.lineStart >= indent); onLine = q.nextLine() {
		if q.lineEnd-q.lineStart > indent {
			line := q.text[q.lineStart+indent : q.lineEnd]
			thisFolds := folds && line[0] != ' '
			if lastFolds && thisFolds {
				fold(&text, pending-1)
			} else {
				breaks(&text, pending)
			}
			text.WriteString(line)
			pending, lastFolds = 0, thisFolds
		}
		if q.lineEnd < len(q.text) {
			pending++
		}
	}
	switch chomp {
	case '+':
		breaks(&text, pending)
	case '-':
	default:
		breaks(&text, min(pending, 1))
	}
	q.settle(onLine)
	return tree.NewString(text.String(), pos)
}
