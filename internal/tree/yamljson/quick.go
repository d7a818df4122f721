package yamljson

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// quick reads the plain block YAML that nearly all manifests and CRDs are written
// in, several times faster than the library. It never judges: at anything else,
// right or wrong, it gives up, and the library reads the document. Tests hold that
// what it does read equals the library's result, positions included.
//
// It gives up at anchors, tags, tabs, repeated keys, keys that are no strings,
// rare escapes, and flow collections of more than one line.
type quick struct {
	text    string
	file    *string
	isASCII bool
	gaveUp  bool
	depth   int

	line               int32
	lineStart, lineEnd int
	at                 int
	// indent is that of the line which content last moved to, or -1 at the end.
	indent int

	// The members of the open collections, which are copied out at their exact size.
	fields []tree.Field
	items  []*tree.Value
}

const (
	quickDepth = 200
	// quickColumn bounds a key, as YAML does, and the cost of counting characters.
	quickColumn = 1000
)

// readQuickly returns a document's value, nil if it is empty, and false if it gave up.
func readQuickly(text string, start tree.Pos) (*tree.Value, bool) {
	isASCII, ordinary := survey(text)
	if !ordinary || start.Column != 1 {
		return nil, false
	}
	q, _ := idleQuickReaders.Get().(*quick)
	defer q.release()
	*q = quick{text: text, file: start.File, isASCII: isASCII, line: start.Line - 1, lineEnd: -1, fields: q.fields, items: q.items}
	if q.content(); q.indent < 0 {
		return nil, !q.gaveUp
	}
	value := q.mapping(q.pos())
	return value, !q.gaveUp && q.indent < 0
}

var idleQuickReaders = sync.Pool{New: func() any { return new(quick) }}

// release keeps the two stacks for the next document, unless a large one has grown them.
func (q *quick) release() {
	const ordinary = 128
	if cap(q.fields) <= ordinary && cap(q.items) <= ordinary {
		clear(q.fields[:cap(q.fields)])
		clear(q.items[:cap(q.items)])
		*q = quick{fields: q.fields[:0], items: q.items[:0]}
		idleQuickReaders.Put(q)
	}
}

// isCommon is 1 for a newline and for printable ASCII.
var isCommon = func() (table [256]uint8) {
	for c := ' '; c < 0x7f; c++ {
		table[c] = 1
	}
	table['\n'] = 1
	return table
}()

// survey reports whether the only blanks are spaces and "\n", and all else is printable.
func survey(text string) (isASCII, ordinary bool) {
	isASCII = true
	for i := 0; i < len(text); i++ {
		for i+4 < len(text) && isCommon[text[i]]&isCommon[text[i+1]]&isCommon[text[i+2]]&isCommon[text[i+3]] != 0 {
			i += 4
		}
		if isCommon[text[i]] != 0 {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r < 0xa0 || r == '\u2028' || r == '\u2029' || r == '\uFEFF' || r >= utf8.RuneError && r <= 0xffff {
			return false, false
		}
		isASCII, i = false, i+size-1
	}
	return isASCII, true
}

// giveUp moves to the end, so that every loop stops, and returns a value to unwind with.
func (q *quick) giveUp() *tree.Value {
	q.gaveUp, q.indent = true, -1
	q.lineStart, q.lineEnd, q.at = len(q.text), len(q.text), len(q.text)
	return tree.NewNull(tree.Pos{})
}

func (q *quick) pos() tree.Pos {
	column := q.at - q.lineStart
	if !q.isASCII {
		if column > quickColumn {
			q.giveUp()
		}
		column = utf8.RuneCountInString(q.text[q.lineStart:q.at])
	}
	return tree.Pos{File: q.file, Line: q.line, Column: int32(column) + 1}
}

// rest returns what is left of the line.
func (q *quick) rest() string { return q.text[q.at:q.lineEnd] }

func (q *quick) skipSpaces() {
	for q.at < q.lineEnd && q.text[q.at] == ' ' {
		q.at++
	}
}

// nextLine moves past the indentation of the next line, and reports whether there is one.
func (q *quick) nextLine() bool {
	if q.lineEnd+1 >= len(q.text) {
		q.at = max(q.lineEnd, 0)
		return false
	}
	q.line++
	q.lineStart = q.lineEnd + 1
	q.at, q.lineEnd = q.lineStart, len(q.text)
	if length := strings.IndexByte(q.text[q.at:], '\n'); length >= 0 {
		q.lineEnd = q.at + length
	}
	q.skipSpaces()
	return true
}

// content moves to the next line that is neither blank nor a comment.
func (q *quick) content() { q.settle(q.nextLine()) }

// settle is content for a caller that has already moved to the next line.
func (q *quick) settle(onLine bool) {
	for onLine && (q.at == q.lineEnd || q.text[q.at] == '#') {
		onLine = q.nextLine()
	}
	if q.indent = -1; onLine {
		q.indent = q.at - q.lineStart
	}
	if q.indent == 0 && (strings.HasPrefix(q.rest(), "...") || strings.HasPrefix(q.rest(), separator)) {
		q.giveUp()
	}
}

// atLineEnd reports whether only blanks and a comment are left of the line.
func (q *quick) atLineEnd() bool {
	q.skipSpaces()
	return q.at == q.lineEnd || q.text[q.at] == '#' && q.text[q.at-1] == ' '
}

// isIndicator reports whether the line goes on with c and then a blank.
func (q *quick) isIndicator(c byte) bool {
	return q.at < q.lineEnd && q.text[q.at] == c && (q.at+1 == q.lineEnd || q.text[q.at+1] == ' ')
}

// node reads what starts here, inside a collection at the indentation outer. Each
// of these functions ends on the next line with content.
func (q *quick) node(outer int, keyPos tree.Pos) *tree.Value {
	if keyPos.Line == 0 {
		keyPos = q.pos()
	}
	if q.isIndicator('-') {
		return q.sequence(keyPos)
	}
	start := q.at
	_, isKey := q.key()
	if q.gaveUp {
		return q.giveUp()
	}
	if q.at = start; isKey {
		return q.mapping(keyPos)
	}
	return q.inline(outer, keyPos)
}

func (q *quick) mapping(pos tree.Pos) *tree.Value {
	column, first := q.at-q.lineStart, len(q.fields)
	if q.depth++; q.depth > quickDepth {
		return q.giveUp()
	}
	for q.indent = column; q.indent == column; {
		keyPos := q.pos()
		key, isKey := q.key()
		if !isKey {
			return q.giveUp()
		}
		value := q.fieldValue(column, keyPos)
		q.fields = append(q.fields, tree.Field{Key: key, Pos: keyPos, Value: value})
	}
	if q.depth--; q.indent > column {
		return q.giveUp()
	}
	return q.object(first, pos)
}

func (q *quick) fieldValue(column int, keyPos tree.Pos) *tree.Value {
	if !q.atLineEnd() {
		return q.inline(column, keyPos)
	}
	if q.content(); q.indent > column || q.indent == column && q.isIndicator('-') {
		return q.node(column, keyPos)
	}
	return tree.NewNull(keyPos)
}

func (q *quick) sequence(pos tree.Pos) *tree.Value {
	column, first := q.at-q.lineStart, len(q.items)
	if q.depth++; q.depth > quickDepth {
		return q.giveUp()
	}
	for q.indent = column; q.indent == column && q.isIndicator('-'); {
		if q.at++; q.atLineEnd() {
			if q.content(); q.indent <= column {
				return q.giveUp()
			}
		}
		item := q.node(column, tree.Pos{})
		q.items = append(q.items, item)
	}
	if q.depth--; q.indent > column {
		return q.giveUp()
	}
	return q.list(first, pos)
}

func (q *quick) object(first int, pos tree.Pos) *tree.Value {
	fields := make([]tree.Field, len(q.fields)-first)
	copy(fields, q.fields[first:])
	q.fields = q.fields[:first]
	object := tree.NewObject(fields, pos)
	if mayRepeatKey(fields) && slices.ContainsFunc(fields, func(field tree.Field) bool { return object.Get(field.Key) != field.Value }) {
		return q.giveUp()
	}
	return object
}

// mayRepeatKey rules out most small objects by their keys' lengths and last bytes.
func mayRepeatKey(fields []tree.Field) bool {
	var seen uint64
	for i := range fields {
		bit := uint64(1)
		if key := fields[i].Key; key != "" {
			bit <<= (uint(len(key))*7 + uint(key[len(key)-1])) % 64
		}
		if seen&bit != 0 {
			return true
		}
		seen |= bit
	}
	return false
}

func (q *quick) list(first int, pos tree.Pos) *tree.Value {
	items := make([]*tree.Value, len(q.items)-first)
	copy(items, q.items[first:])
	q.items = q.items[:first]
	return tree.NewList(items, pos)
}

// inline reads a value that is no block collection.
func (q *quick) inline(outer int, keyPos tree.Pos) *tree.Value {
	pos := q.pos()
	var value *tree.Value
	switch q.peek() {
	case '|', '>':
		return q.blockScalar(outer, pos)
	case '"', '\'':
		value = q.quoted(pos)
	case '[', '{':
		value = q.flow(keyPos)
	default:
		return q.plain(outer, pos)
	}
	if !q.atLineEnd() {
		return q.giveUp()
	}
	q.content()
	return value
}

// peek returns the next byte of the line, or 0.
func (q *quick) peek() byte {
	if q.at == q.lineEnd {
		return 0
	}
	return q.text[q.at]
}

// flow reads a value in flow style, which must end on its line.
func (q *quick) flow(keyPos tree.Pos) *tree.Value {
	pos, opening := q.pos(), q.peek()
	if opening != '[' && opening != '{' {
		return q.flowScalar(pos)
	}
	if keyPos.Line == 0 {
		keyPos = pos
	}
	if q.depth++; q.depth > quickDepth {
		return q.giveUp()
	}
	closing, firstField, firstItem := opening+2, len(q.fields), len(q.items) // "]" and "}" are two after their partners
	q.at++
	for q.skipSpaces(); q.peek() != closing; q.skipSpaces() {
		q.flowMember(opening == '{')
		if q.skipSpaces(); q.peek() == ',' {
			q.at++
		} else if q.peek() != closing {
			return q.giveUp()
		}
	}
	q.at++
	if q.depth--; opening == '{' {
		return q.object(firstField, keyPos)
	}
	return q.list(firstItem, keyPos)
}

func (q *quick) flowMember(hasKey bool) {
	if !hasKey {
		item := q.flow(tree.Pos{})
		q.items = append(q.items, item)
		return
	}
	start, pos := q.at, q.pos()
	key := q.flowScalar(pos)
	if key.Kind() != tree.String || key.Text() == "<<" || !q.isIndicator(':') || q.at-start > quickColumn {
		q.giveUp()
		return
	}
	q.at++
	q.skipSpaces()
	value := q.flow(pos)
	q.fields = append(q.fields, tree.Field{Key: key.Text(), Pos: pos, Value: value})
}
