package assist

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// cursorMark stands in the text for the cursor, so that an empty place is a word like any other.
const cursorMark = "\x00"

// A word is a key or a scalar, without its quotes.
type word struct {
	text string
	// column counts the characters before the word.
	column int
}

// An entry is a key with its value, an item of a list, or a document.
type entry struct {
	parent   *entry
	children []*entry
	isItem   bool
	// Key is empty for an item. hasColon is not set for a key that is still being typed.
	key, value word
	hasColon   bool
	indent     int
	// inFlow is set inside braces or brackets.
	inFlow bool
}

func (e *entry) add(child *entry) *entry {
	child.parent, e.children = e, append(e.children, child)
	return child
}

func (e *entry) child(key string) *entry {
	if e != nil {
		for _, child := range e.children {
			if child.hasColon && child.key.text == key {
				return child
			}
		}
	}
	return nil
}

// text returns the scalar of a key below the entry.
func (e *entry) text(key string) string {
	if child := e.child(key); child != nil {
		return child.value.text
	}
	return ""
}

// A cursor is the word that is being typed or pointed at.
type cursor struct {
	*entry
	onValue bool
	word    word
	// afterColon is set if a space is yet to come before the value.
	afterColon bool
}

// outline reads a document by indentation and brackets alone, and so never fails on half-typed text.
type outline struct {
	// open has the block entries that a later line may belong to, and flow the collections that are not closed.
	open   []*entry
	flow   []*flowCollection
	cursor *cursor
	// In text, lines that are indented further than textHolder are passed over.
	inText     bool
	textHolder int
}

type flowCollection struct {
	owner, current *entry
	isList         bool
}

var blockKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^("[^"]*"|'[^']*'|[^\s"'{\[#](?:[^:#]|:[^\s\x00])*?) *:(?:\s|$|\x00)`)
})

// cursorAt reads the document around a line and a number of characters, and returns nil in a comment or in text.
func cursorAt(text string, line, column int) *cursor {
	lines := strings.Split(strings.ReplaceAll(text, cursorMark, " "), "\n")
	if line < 0 || line >= len(lines) {
		return nil
	}
	first, end := line, line
	for first >= 0 && !strings.HasPrefix(lines[first], "---") {
		first--
	}
	for end < len(lines) && !strings.HasPrefix(lines[end], "---") {
		end++
	}
	characters := []rune(strings.TrimSuffix(lines[line], "\r"))
	column = min(max(column, 0), len(characters))
	lines[line] = string(characters[:column]) + cursorMark + string(characters[column:])
	o := outline{open: []*entry{{indent: -1}}}
	for _, line := range lines[min(first+1, end):end] {
		o.read(strings.TrimRight(line, " \t\r"))
	}
	return o.cursor
}

func (o *outline) read(line string) {
	indent := yamljson.Indent([]byte(line))
	rest := line[indent:]
	if rest == "" || rest[0] == '#' || strings.HasPrefix(rest, "{{") || o.inText && indent > o.textHolder {
		return
	}
	o.inText = false
	if len(o.flow) > 0 && (indent > o.flow[0].owner.indent || rest[0] == '}' || rest[0] == ']') {
		o.readFlow(line, indent)
		return
	}
	o.flow = nil
	for rest == "-" || strings.HasPrefix(rest, "- ") {
		o.push(&entry{isItem: true, indent: len(line) - len(rest)})
		rest = strings.TrimLeft(rest[1:], " ")
	}
	holder := o.open[len(o.open)-1]
	if key := blockKey().FindStringSubmatch(rest); key != nil {
		holder = o.push(&entry{hasColon: true, indent: len(line) - len(rest)})
		holder.key = o.word(line, len(line)-len(rest), key[1], holder, false)
		rest = strings.TrimLeft(rest[strings.LastIndexByte(key[0], ':')+1:], " \t")
	} else if rest != "" && !strings.ContainsAny(rest[:1], "{[#|>") {
		typed := o.push(&entry{indent: len(line) - len(rest)})
		typed.key = o.word(line, typed.indent, withoutComment(rest), typed, false)
		return
	}
	o.readValue(line, rest, holder)
}

func (o *outline) readValue(line, rest string, holder *entry) {
	if strings.HasPrefix(rest, "&") || strings.HasPrefix(rest, "!") { // an anchor or a tag
		_, rest, _ = strings.Cut(rest, " ")
	}
	switch textHolder, opensText := yamljson.OpensScalar([]byte(line)); {
	case rest == "" || rest[0] == '#' || strings.HasPrefix(rest, "{{"):
	case rest[0] == '{' || rest[0] == '[':
		o.flow = []*flowCollection{{owner: holder, isList: rest[0] == '['}}
		o.readFlow(line, len(line)-len(rest)+1)
	case opensText && strings.ContainsAny(rest[:1], "|>"):
		o.inText, o.textHolder = !holdsYAML(holder), textHolder
	default:
		holder.value = o.word(line, len(line)-len(rest), withoutComment(rest), holder, true)
	}
}

// holdsYAML tells the strings in which kustomize, Flux and Argo CD take a patch or values.
func holdsYAML(e *entry) bool {
	return e.key.text == "patch" || e.key.text == "values" || e.isItem && e.parent.key.text == "patchesStrategicMerge"
}

// push adds an entry below the last one that is indented less. A list may stand level with its key.
func (o *outline) push(added *entry) *entry {
	for {
		last := o.open[len(o.open)-1]
		if last.indent < added.indent && (last.hasColon || last.isItem || last.parent == nil) || last.indent == added.indent && added.isItem && last.hasColon {
			o.open = append(o.open, last.add(added))
			return added
		}
		o.open = o.open[:len(o.open)-1]
	}
}

var flowScalar = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|(?:[^,{}\[\]:]|:[^\s,{}\[\]\x00])+)`)
})

func (o *outline) readFlow(line string, at int) {
	for ; at < len(line) && len(o.flow) > 0; at++ {
		inner := o.flow[len(o.flow)-1]
		current := func() *entry {
			if inner.current == nil {
				inner.current = inner.owner.add(&entry{isItem: inner.isList, inFlow: true})
			}
			return inner.current
		}
		switch c := line[at]; c {
		case ' ', '\t':
		case '#':
			return
		case ',':
			inner.current = nil
		case ':':
			current().hasColon = true
		case '{', '[':
			o.flow = append(o.flow, &flowCollection{owner: current(), isList: c == '['})
		case '}', ']':
			o.flow = o.flow[:len(o.flow)-1]
		default:
			text := withoutComment(flowScalar().FindString(line[at:]))
			if e := current(); e.value.text != "" { // the comma is yet to be typed
				inner.current = nil
			}
			if e := current(); e.hasColon || e.isItem {
				e.value = o.word(line, at, text, e, true)
			} else {
				e.key = o.word(line, at, text, e, false)
			}
			at += max(len(text)-1, 0)
		}
	}
}

// word notes the cursor if it is in the text, which starts at an offset of a line.
func (o *outline) word(line string, offset int, text string, of *entry, isValue bool) word {
	hasCursor := strings.Contains(text, cursorMark)
	read := word{text: strings.ReplaceAll(text, cursorMark, "")}
	if hasCursor {
		read.column = utf8.RuneCountInString(line[:offset])
	}
	if slices.Contains([]string{`"`, "'"}, read.text[:min(len(read.text), 1)]) {
		read = word{strings.TrimSuffix(read.text[1:], read.text[:1]), read.column + 1}
	}
	if hasCursor && !strings.HasPrefix(text, cursorMark+" ") {
		o.cursor = &cursor{entry: of, onValue: isValue, word: read, afterColon: strings.HasSuffix(line[:offset], ":")}
	}
	return read
}

func withoutComment(text string) string {
	text, _, _ = strings.Cut(text, " #")
	text, _, _ = strings.Cut(text, cursorMark+"#")
	return strings.TrimRight(text, " \t")
}
