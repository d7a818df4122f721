package yamljson

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// parseJSON leaves syntax and escapes to encoding/json, and walks the valid text
// only to add what that cannot give: positions and key order.
func parseJSON(state *parseState, text []byte, start tree.Pos) *tree.Value {
	walker := jsonWalker{parseState: state, at: cursor{text: text, pos: start}, text: text}
	if json.Valid(text) {
		return walker.value(tree.Pos{})
	}
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(text, &discard{}), &syntax) {
		return state.fail(start, "not valid JSON", "")
	}
	pos := walker.at.advance(max(int(syntax.Offset)-1, 0))
	message := syntax.Error()
	if strings.Contains(message, "exceeded max depth") {
		return state.failTooDeep(pos)
	}
	if quote := strings.Index(message, "' "); strings.HasPrefix(message, "invalid character") && quote > 0 {
		message = "invalid character " + strings.TrimLeft(message[quote:], "' ")
	}
	return state.fail(pos, "not valid JSON: "+message, "")
}

type jsonWalker struct {
	*parseState
	at   cursor
	text []byte
	next int
}

// skip moves to the next token that is not punctuation between values.
func (w *jsonWalker) skip() byte {
	for {
		switch c := w.text[w.next]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			w.next++
		default:
			return c
		}
	}
}

func (w *jsonWalker) value(keyPos tree.Pos) *tree.Value {
	first := w.skip()
	pos := w.at.advance(w.next)
	if keyPos.Line == 0 {
		keyPos = pos
	}
	switch first {
	case '{':
		return w.object(keyPos)
	case '[':
		return w.list(keyPos)
	case '"':
		return tree.NewString(w.string(), pos)
	}
	length := bytes.IndexAny(w.text[w.next:], " \t\r\n,]}")
	if length < 0 {
		length = len(w.text) - w.next
	}
	literal := w.text[w.next : w.next+length]
	w.next += length
	switch first {
	case 'n':
		return tree.NewNull(pos)
	case 't', 'f':
		return tree.NewBool(first == 't', pos)
	}
	if number := tree.ParseNumber(string(literal), pos); number != nil {
		return number
	}
	return w.fail(pos, "the number is too large", "")
}

func (w *jsonWalker) object(pos tree.Pos) *tree.Value {
	var object objectBuilder
	for w.next++; w.skip() != '}'; {
		keyPos := w.at.advance(w.next)
		key := w.string()
		w.path = append(w.path, diag.Key(key))
		value := w.value(keyPos)
		w.path = w.path[:len(w.path)-1]
		object.set(w.parseState, tree.Field{Key: key, Pos: keyPos, Value: value})
	}
	w.next++
	return tree.NewObject(object.fields, pos)
}

func (w *jsonWalker) list(pos tree.Pos) *tree.Value {
	var items []*tree.Value
	for w.next++; w.skip() != ']'; {
		w.path = append(w.path, diag.Index(len(items)))
		items = append(items, w.value(tree.Pos{}))
		w.path = w.path[:len(w.path)-1]
	}
	w.next++
	return tree.NewList(items, pos)
}

func (w *jsonWalker) string() string {
	start, escaped := w.next, false
	for w.next++; w.text[w.next] != '"'; w.next++ {
		if w.text[w.next] == '\\' {
			escaped = true
			w.next++
		}
	}
	w.next++
	if !escaped {
		return string(w.text[start+1 : w.next-1])
	}
	var text string
	_ = json.Unmarshal(w.text[start:w.next], &text) // the whole text is known to be valid
	return text
}
