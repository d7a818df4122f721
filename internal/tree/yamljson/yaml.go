package yamljson

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A dialect gives YAML's scalars their meaning, on which readers disagree.
type dialect struct {
	scalar func(node *yaml.Node, pos tree.Pos) (*tree.Value, error)
	key    func(node *yaml.Node, value *tree.Value) string
	merges func(key *yaml.Node) bool
	// keysAreText is set if a key such as null or 1.10 is read as it was written.
	keysAreText bool
}

// parseYAML uses yaml/v3 because it has the grammar of kubectl's yaml/v2. The
// stricter v4 refuses [-] and "it\'s", and takes tabs and escapes that kubectl refuses.
func parseYAML(state *parseState, text string, start tree.Pos) *tree.Value {
	return parseIn(kubectl, state, text, start)
}

func parseIn(meaning dialect, state *parseState, text string, start tree.Pos) *tree.Value {
	walker := yamlWalker{parseState: state, dialect: meaning, start: start}
	if len(text) > largeDocument {
		if !walker.isWithinLimit(text) {
			return nil
		}
		parsingLargeDocument.Lock()
		defer parsingLargeDocument.Unlock()
	}
	text = walker.upToDocumentEnd(text)
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document yaml.Node
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		walker.checkTabs(text)
		return nil
	case err != nil:
		return walker.syntaxError(err, text)
	}
	walker.checkTabs(text)
	value := walker.value(document.Content[0], tree.Pos{})
	if value.IsNull() {
		value = nil
	}
	if err := decoder.Decode(&document); !errors.Is(err, io.EOF) {
		pos := walker.pos(document.Line, document.Column)
		if err != nil {
			fault := locate(err, text)
			pos = walker.pos(fault.line, fault.column)
		}
		walker.warnOfDroppedText(pos)
	}
	return value
}

// upToDocumentEnd cuts a text after the line "...", past which kubectl reads nothing.
func (w *yamlWalker) upToDocumentEnd(text string) string {
	if !strings.Contains(text, "\n...") {
		return text
	}
	offset, end, number := 0, 0, 0
	for line := range strings.Lines(text) {
		offset, number = offset+len(line), number+1
		isMarker := strings.HasPrefix(line, "...") && strings.IndexAny(line[3:], " \t\n") == 0
		if isMarker {
			if line = line[3:]; end == 0 && number > 1 {
				end = offset - len(line)
			}
		}
		if content := strings.TrimSpace(line); end > 0 && content != "" && content[0] != '#' {
			w.warnOfDroppedText(w.pos(number, 1))
			break
		}
	}
	return text[:cmp.Or(end, len(text))]
}

func (w *yamlWalker) warnOfDroppedText(pos tree.Pos) {
	w.warn(diag.CodeSyntax, pos, "the document has ended, so kubectl drops the text from here on",
		`start each document with a line "---", and line up its top-level keys`)
}

type yamlWalker struct {
	*parseState
	dialect
	start   tree.Pos
	anchors map[*yaml.Node]*anchor
	size    expansion
}

func (w *yamlWalker) isWithinLimit(text string) bool {
	fault := Document{Text: []byte(text), Start: w.start}.refusedPast(maxLibraryValues, "one document that is not plain block YAML")
	if fault == nil {
		return true
	}
	// Endless nesting is the better cause to name, and shows at the start.
	if err := yaml.Unmarshal([]byte(text[:largeDocument]), new(yaml.Node)); err != nil && faultOf(err).isTooDeep() {
		w.failTooDeep(w.start)
	}
	w.fault = cmp.Or(w.fault, fault)
	return false
}

func (w *yamlWalker) pos(line, column int) tree.Pos {
	pos := tree.Pos{File: w.start.File, Line: w.start.Line + int32(max(line, 1)) - 1, Column: int32(max(column, 1))}
	if line <= 1 {
		pos.Column += w.start.Column - 1
	}
	return pos
}

// value converts a node. A collection or a null stands at keyPos, if it has a key.
func (w *yamlWalker) value(node *yaml.Node, keyPos tree.Pos) *tree.Value {
	pos := w.pos(node.Line, node.Column)
	if keyPos.Line > 0 && (node.Kind != yaml.ScalarNode || node.Value == "" && node.Style == 0) {
		pos = keyPos
	}
	switch {
	case w.fault != nil:
		return tree.NewNull(pos)
	case len(w.path) > tree.MaxDepth:
		return w.failTooDeep(pos)
	case node.Kind == yaml.AliasNode:
		return w.alias(node, pos)
	case node.Anchor != "":
		return w.anchored(node, pos)
	}
	return w.content(node, pos)
}

func (w *yamlWalker) content(node *yaml.Node, pos tree.Pos) *tree.Value {
	w.size.count(len(node.Value), len(w.path))
	switch node.Kind {
	case yaml.MappingNode:
		return w.mapping(node, pos)
	case yaml.SequenceNode:
		items := make([]*tree.Value, len(node.Content))
		for i, child := range node.Content {
			items[i] = w.child(diag.Index(i), child, tree.Pos{})
		}
		return tree.NewList(items, pos)
	default:
		value, err := w.scalar(node, pos)
		if err != nil {
			return w.fail(pos, err.Error(), "put it in quotes, with no tag, if it is text")
		}
		return value
	}
}

func (w *yamlWalker) child(step diag.Step, node *yaml.Node, keyPos tree.Pos) *tree.Value {
	w.path = append(w.path, step)
	value := w.value(node, keyPos)
	w.path = w.path[:len(w.path)-1]
	return value
}

func (w *yamlWalker) mapping(node *yaml.Node, pos tree.Pos) *tree.Value {
	object := objectBuilder{fields: make([]tree.Field, 0, len(node.Content)/2)}
	for i := 0; i+1 < len(node.Content) && w.fault == nil; i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		keyPos := w.pos(keyNode.Line, keyNode.Column)
		if keyNode.Value == "<<" && keyNode.Kind == yaml.ScalarNode && w.merges(keyNode) {
			w.merge(&object, w.value(valueNode, keyPos))
			continue
		}
		key := w.keyText(keyNode, keyPos)
		object.set(w.parseState, tree.Field{Key: key, Pos: keyPos, Value: w.child(diag.Key(key), valueNode, keyPos)})
	}
	return tree.NewObject(object.fields, pos)
}

func (w *yamlWalker) keyText(node *yaml.Node, pos tree.Pos) string {
	if node.Kind == yaml.ScalarNode && node.Anchor == "" && node.Style&yaml.TaggedStyle == 0 && (w.keysAreText || isSurelyText(node.Value)) {
		w.size.count(len(node.Value), len(w.path))
		return node.Value
	}
	switch value := w.value(node, pos); value.Kind() {
	case tree.Null:
		w.fail(pos, "a key cannot be null", "put it in quotes")
	case tree.List, tree.Object:
		w.fail(pos, "a key cannot be a list or an object",
			`if this is a "{{ }}" template, render it first; if it is text, put it in quotes`)
	default:
		return w.key(node, value)
	}
	return ""
}

func (w *yamlWalker) merge(object *objectBuilder, source *tree.Value) {
	sources := []*tree.Value{source}
	if source.Kind() == tree.List {
		sources = source.Items()
	}
	for _, part := range slices.Backward(sources) { // the first in a list wins
		if part.Kind() != tree.Object {
			w.fail(source.Pos(), `"<<" takes an object or a list of objects`, "")
		}
		object.merge(w.parseState, part)
	}
}
