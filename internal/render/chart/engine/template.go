package engine

import (
	"encoding/binary"
	"strconv"
	"sync"
	"text/template/parse"
)

// Template is a file of a chart's templates/.
type Template struct {
	// Number is above 0, and tells it from the other templates below one root.
	Number int32
	Name   string
	Text   []byte

	parse sync.Once
	trees map[string]*parse.Tree
	err   error
}

// parsed returns the file's own tree, under parseName, and those that it defines.
func (t *Template) parsed() (map[string]*parse.Tree, error) {
	t.parse.Do(func() { t.trees, t.err = parseMarked(t.Number, string(t.Text), functionNames()) })
	return t.trees, t.err
}

// parseName is what Go's errors call a template. It is not Helm's name, which differs with each alias.
func parseName(number int32) string { return "#" + strconv.Itoa(int(number)) }

func parseMarked(number int32, text string, functions map[string]any) (map[string]*parse.Tree, error) {
	trees, err := parse.Parse(parseName(number), text, "", "", functions)
	for _, tree := range trees {
		if !parse.IsEmptyTree(tree.Root) { // an empty definition must not replace another
			addMarks(tree.Root, number)
		}
	}
	return trees, err
}

// A mark is a text node that tells the writer what comes next. It is not printed.
const (
	markPrefix = "\xff\x00\xfemark"
	markLength = len(markPrefix) + 1 + 4 + 4
)

// The sorts of mark.
const (
	beforeText byte = iota
	beforeAction
	beforeRound // of a loop
	beforeCall
	afterCall
)

func newMark(sort byte, number int32, at parse.Pos) parse.Node {
	text := append(append(make([]byte, 0, markLength), markPrefix...), sort)
	text = binary.LittleEndian.AppendUint32(text, uint32(number))
	text = binary.LittleEndian.AppendUint32(text, uint32(at))
	return &parse.TextNode{NodeType: parse.NodeText, Pos: at, Text: text}
}

func readMark(text []byte) (sort byte, at Place, isMark bool) {
	if len(text) != markLength || string(text[:len(markPrefix)]) != markPrefix {
		return 0, Place{}, false
	}
	text = text[len(markPrefix):]
	return text[0], Place{Template: int32(binary.LittleEndian.Uint32(text[1:])), Offset: int32(binary.LittleEndian.Uint32(text[5:]))}, true
}

func addMarks(list *parse.ListNode, number int32) {
	if list == nil {
		return
	}
	marked := make([]parse.Node, 0, 2*len(list.Nodes))
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			marked = append(marked, newMark(beforeText, number, node.Pos))
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				marked = append(marked, newMark(beforeAction, number, node.Pos))
				guardPrinting(node.Pipe)
			}
		case *parse.TemplateNode:
			marked = append(marked, newMark(beforeCall, number, node.Pos), node, newMark(afterCall, number, node.Pos))
			continue
		case *parse.IfNode:
			addMarks(node.List, number)
			addMarks(node.ElseList, number)
		case *parse.WithNode:
			addMarks(node.List, number)
			addMarks(node.ElseList, number)
		case *parse.RangeNode:
			addMarks(node.List, number)
			addMarks(node.ElseList, number)
			node.List.Nodes = append([]parse.Node{newMark(beforeRound, number, node.Pos)}, node.List.Nodes...)
		}
		marked = append(marked, node)
	}
	list.Nodes = marked
}

// guardPrinting passes what an action prints through printable, unless it is surely a string.
func guardPrinting(pipe *parse.PipeNode) {
	last := pipe.Cmds[len(pipe.Cmds)-1]
	if function, isCall := last.Args[0].(*parse.IdentifierNode); isCall && functionNames()[function.Ident] == givesString {
		return
	}
	guard := parse.NewIdentifier(printable).SetPos(last.Pos)
	pipe.Cmds = append(pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Pos: last.Pos, Args: []parse.Node{guard}})
}
