package reads

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

const (
	// mostSteps bounds the work on one chart. Past it, what would have been followed is taken whole.
	mostSteps = 2_000_000
	// deepestCall ends a template that calls itself on a part of its argument.
	deepestCall = 12
)

// Templates are those of a chart and its subcharts, which share their definitions.
type Templates struct {
	files   map[int32][]*parse.Tree
	defined map[string][]*parse.Tree
	// walked has each call that has been followed.
	walked map[call]bool
	steps  int
}

type call struct {
	tree     *parse.Tree
	values   *Key
	argument string
}

// NewTemplates returns no templates.
func NewTemplates() *Templates {
	return &Templates{files: map[int32][]*parse.Tree{}, defined: map[string][]*parse.Tree{}, walked: map[call]bool{}}
}

// Parse adds a file under a number. One that cannot be parsed is left out: it fails any render that it takes part in.
func (t *Templates) Parse(number int32, text []byte) {
	file, trees := parse.New(""), map[string]*parse.Tree{}
	file.Mode = parse.SkipFuncCheck
	if _, err := file.Parse(string(text), "", "", trees); err != nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		t.files[number] = append(t.files[number], trees[name])
		t.defined[name] = append(t.defined[name], trees[name])
	}
}

// Read makes known what a file, and each template that it defines, may read of a chart's values.
func (t *Templates) Read(number int32, values *Key) {
	for _, tree := range t.files[number] {
		t.walk(tree, values, operand{}, 0)
	}
}

func (t *Templates) walk(tree *parse.Tree, values *Key, argument operand, depth int) {
	this := call{tree, values, argument.String()}
	switch {
	case t.walked[this]:
	case depth > deepestCall || depth > 0 && t.steps > mostSteps:
		argument.takeWhole()
	default:
		t.walked[this] = true
		w := walker{t, values, depth, map[string]operand{"$": argument}}
		w.list(tree.Root, argument)
	}
}

// operand is what an expression may give: any of some keys, a dict that holds keys, or a literal string.
type operand struct {
	keys    []*Key
	entries map[string]operand
	literal *string
	// isSubcharts is set for .Subcharts, and subchart for one of its entries.
	isSubcharts bool
	subchart    *Key
}

func (o operand) String() string {
	var text strings.Builder
	for _, k := range o.keys {
		fmt.Fprintf(&text, "%p", k)
	}
	for _, name := range slices.Sorted(maps.Keys(o.entries)) {
		if inner := o.entries[name].String(); inner != "" {
			text.WriteString(name + "{" + inner + "}")
		}
	}
	if o.subchart != nil {
		fmt.Fprintf(&text, "chart%p", o.subchart)
	}
	return text.String()
}

func (o operand) takeWhole() {
	for _, k := range o.keys {
		k.TakeWhole()
	}
	for _, entry := range o.entries {
		entry.takeWhole()
	}
}

// mostKeys keeps an operand that is built from itself from doubling.
const mostKeys = 32

// either returns what may be any of some operands. A dict among several is not followed.
func either(operands ...operand) (union operand) {
	for _, o := range operands {
		for _, k := range o.keys {
			if len(union.keys) == mostKeys {
				k.TakeWhole()
			} else if !slices.Contains(union.keys, k) {
				union.keys = append(union.keys, k)
			}
		}
		if union.entries == nil {
			union.entries = o.entries
		} else {
			operand{entries: o.entries}.takeWhole()
		}
	}
	return union
}

// anyEntry returns what a key that is computed, or a loop, may pick.
func (o operand) anyEntry() operand {
	picks := slices.Collect(maps.Values(o.entries))
	for _, k := range o.keys {
		picks = append(picks, operand{keys: []*Key{k.anyName()}})
	}
	return either(picks...)
}

// walker goes through every branch of one template.
type walker struct {
	*Templates
	values    *Key
	depth     int
	variables map[string]operand
}

// field takes any ".Values" for the chart's, however the template came by its context.
func (w *walker) field(o operand, names ...string) operand {
	for _, name := range names {
		var picks []operand
		switch entry, has := o.entries[name]; {
		case o.isSubcharts:
			o = operand{subchart: w.values.Name(name)}
			continue
		case name == "Subcharts":
			o = operand{isSubcharts: true}
			continue
		case has && len(o.keys) == 0 && name != "Values":
			o = entry
			continue
		case name == "Values" && o.subchart != nil:
			picks = append(picks, operand{keys: []*Key{o.subchart}})
		case name == "Values" && len(entry.keys) == 0:
			picks = append(picks, entry, operand{keys: []*Key{w.values}})
		default:
			picks = append(picks, entry)
		}
		for _, k := range o.keys {
			if name == "AsMap" {
				picks = append(picks, operand{keys: []*Key{k}})
			} else {
				picks = append(picks, operand{keys: []*Key{k.Name(name)}})
			}
		}
		o = either(picks...)
	}
	return o
}

func (w *walker) list(list *parse.ListNode, dot operand) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if result := w.pipe(node.Pipe, dot); len(node.Pipe.Decl) == 0 {
				result.takeWhole()
			}
		case *parse.IfNode:
			w.pipe(node.Pipe, dot)
			w.list(node.List, dot)
			w.list(node.ElseList, dot)
		case *parse.WithNode:
			w.list(node.List, w.pipe(node.Pipe, dot))
			w.list(node.ElseList, dot)
		case *parse.RangeNode:
			item := w.commands(node.Pipe, dot).anyEntry()
			if declared := node.Pipe.Decl; len(declared) > 0 {
				w.assign(declared[len(declared)-1], item)
			}
			w.list(node.List, item)
			w.list(node.ElseList, dot)
		case *parse.TemplateNode:
			w.include(operand{literal: &node.Name}, w.pipe(node.Pipe, dot))
		}
	}
}

// assign adds to what a variable may hold. Scopes are not kept apart, which can only make more keys known.
func (w *walker) assign(variable *parse.VariableNode, value operand) {
	if name := variable.Ident[0]; name != "$_" {
		if old, isSet := w.variables[name]; isSet {
			value = either(old, value)
		}
		w.variables[name] = value
	}
}

func (w *walker) pipe(pipe *parse.PipeNode, dot operand) operand {
	if pipe == nil {
		return operand{}
	}
	result := w.commands(pipe, dot)
	for _, variable := range pipe.Decl {
		w.assign(variable, result)
	}
	return result
}

func (w *walker) commands(pipe *parse.PipeNode, dot operand) (result operand) {
	for i, command := range pipe.Cmds {
		var arguments []operand
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, w.operand(argument, dot))
		}
		if i > 0 {
			arguments = append(arguments, result)
		}
		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			result = w.call(function.Ident, arguments)
		} else {
			result = w.operand(command.Args[0], dot)
			either(arguments...).takeWhole() // those of a method
		}
	}
	return result
}

func (w *walker) operand(node parse.Node, dot operand) operand {
	w.steps++
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.StringNode:
		w.values.ReadText(node.Text)
		return operand{literal: &node.Text}
	case *parse.FieldNode:
		return w.field(dot, node.Ident...)
	case *parse.VariableNode:
		return w.field(w.variables[node.Ident[0]], node.Ident[1:]...)
	case *parse.ChainNode:
		return w.field(w.operand(node.Node, dot), node.Field...)
	case *parse.PipeNode:
		return w.pipe(node, dot)
	}
	return operand{}
}

func (w *walker) include(name, argument operand) {
	if name.literal == nil || w.defined[*name.literal] == nil {
		argument.takeWhole()
		return
	}
	for _, tree := range w.defined[*name.literal] {
		w.walk(tree, w.values, argument, w.depth+1)
	}
}
