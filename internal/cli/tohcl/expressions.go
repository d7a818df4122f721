package tohcl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/syntax"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A moveWriter writes the manifest of one move, with the old block's expressions in place of its unknowns.
type moveWriter struct {
	*move
	// others are the moves of its module, by the names of their old blocks.
	others map[string]*move
	parser *syntax.Parser
	// iterators are those of the dynamic blocks around what is being written.
	iterators   []string
	inDependsOn bool
	found       diag.List
}

func (w *moveWriter) errorf(pos tree.Pos, format string, args ...any) {
	w.found = append(w.found, diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform, Position: pos.Position(),
		Message: fmt.Sprintf(format, args...), Help: "write it as plain values and blocks, or move the resource by hand"})
}

func (w *moveWriter) warn(pos tree.Pos, message, help string) {
	w.found = append(w.found, diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeTerraform, Position: pos.Position(), Message: message, Help: help})
}

// value is tokens for a value with unknowns and dynamic blocks.
func (w *moveWriter) value(v *tree.Value, endsLine bool) string {
	if w.pending[v.Pos()].Reorders {
		w.warn(v.Pos(), "the old provider sends this set in an order of its own, so the new block may reorder it", "see that the plan shows no change")
	}
	switch {
	case v.IsUnknown():
		return w.expression(v.Pos())
	case w.isDynamic(v):
		return "one(" + w.loop(v) + ")"
	case v.Kind() == tree.Object && v.Len() > 0:
		return w.object(v)
	case v.Kind() == tree.List && (v.HasUnknown() || slices.ContainsFunc(v.Items(), func(item *tree.Value) bool { return item.Kind() == tree.Object })):
		return w.list(v)
	}
	return string(tokens(nil, v, endsLine).Bytes())
}

func (w *moveWriter) object(v *tree.Value) string {
	var text strings.Builder
	text.WriteString("{\n")
	for _, f := range v.Fields() {
		key := f.Key
		if !isBare(key) {
			key = string(quoted(key).Bytes())
		}
		if w.typ.Kind == "Secret" && v.Get("kind") != nil && (key == "data" || key == "stringData") { // as the old provider hid them
			fmt.Fprintf(&text, "%s = sensitive(%s)\n", key, w.value(f.Value, false))
		} else {
			fmt.Fprintf(&text, "%s = %s\n", key, strings.TrimSuffix(w.value(f.Value, true), "\n"))
		}
	}
	return text.String() + "}"
}

func (w *moveWriter) list(v *tree.Value) string {
	var lists []string
	for items := v.Items(); len(items) > 0; {
		if w.isDynamic(items[0]) {
			lists, items = append(lists, w.loop(items[0])), items[1:]
			continue
		}
		plain := "[\n"
		for ; len(items) > 0 && !w.isDynamic(items[0]); items = items[1:] {
			plain += w.value(items[0], false) + ",\n"
		}
		lists = append(lists, plain+"]")
	}
	if len(lists) == 1 {
		return lists[0]
	}
	return "concat(\n" + strings.Join(lists, ",\n") + ",\n)"
}

func (w *moveWriter) isDynamic(v *tree.Value) bool {
	_, found := w.dynamic[v.Pos()]
	return found && v.Kind() == tree.Object
}

// loop writes a dynamic block as a for expression, and takes it off those that are yet to be written.
func (w *moveWriter) loop(content *tree.Value) string {
	block := w.dynamic[content.Pos()]
	delete(w.dynamic, content.Pos())
	collection := w.operand(block.ForEach)
	w.iterators = append(w.iterators, block.Iterator)
	defer func() { w.iterators = w.iterators[:len(w.iterators)-1] }()
	return fmt.Sprintf("[for %s_key, %[1]s_value in %s : %s]", block.Iterator, collection, w.value(content, false))
}

// expression writes the one behind an unknown, within what the old provider did with its value.
func (w *moveWriter) expression(pos tree.Pos) string {
	written, pending := w.expressions[pos], w.pending[pos]
	if written == nil || pending.Renames {
		w.errorf(pos, "which fields the old provider sends here depends on a value that is computed")
		return "null"
	}
	text := w.source(written)
	converted := text
	switch {
	case pending.Octal:
		converted = "try(parseint(" + text + ", 8), null)"
	case pending.Base64:
		converted = "try(base64encode(" + text + "), null)"
	case pending.Digits:
		converted = "try(tonumber(" + text + "), " + text + ")"
	}
	switch {
	case pending.Default != nil && pending.Default.Literal() != "" && !pending.Octal:
		return "coalesce(" + converted + ", " + w.value(pending.Default, false) + ")"
	case pending.Unset != nil && converted == text:
		return fmt.Sprintf("%s == %s ? null : %[1]s", w.operand(written), w.value(pending.Unset, false))
	case pending.Unset != nil:
		return fmt.Sprintf("%s == %s ? null : %s", w.operand(written), w.value(pending.Unset, false), converted)
	}
	return converted
}

// operand is source for an expression beside an operator.
func (w *moveWriter) operand(written hclsyntax.Expression) string {
	switch written.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return "(" + w.source(written) + ")"
	}
	return w.source(written)
}

// source returns an expression as it is written, with its references to iterators and to other moved blocks mended.
func (w *moveWriter) source(written hclsyntax.Expression) string {
	if wrapped, isWrapped := written.(*hclsyntax.TemplateWrapExpr); isWrapped {
		return w.operand(wrapped.Wrapped)
	}
	where := written.Range()
	text, isNative := w.parser.Source(where), config.IsSource(where.Filename) && !strings.HasSuffix(where.Filename, ".json")
	switch written := written.(type) {
	case *hclsyntax.TemplateExpr:
		if !isNative {
			return w.template(written)
		}
	case *hclsyntax.TupleConsExpr:
		if !isNative && w.inDependsOn { // JSON has each reference as a string
			var names []string
			for _, item := range written.Exprs {
				name, _ := config.SplitAddress(item)
				names = append(names, w.renamed(name))
			}
			return "[" + strings.Join(names, ", ") + "]"
		}
	}
	edits := w.edits(written)
	for _, e := range slices.Backward(edits) {
		if e.start >= where.Start.Byte && e.end <= where.End.Byte {
			text = text[:e.start-where.Start.Byte] + e.text + text[e.end-where.Start.Byte:]
		}
	}
	if strings.HasPrefix(text, "<<") {
		return strings.TrimRight(text, "\r\n") + "\n"
	}
	return text
}

// template writes a string of JSON in the native syntax.
func (w *moveWriter) template(written *hclsyntax.TemplateExpr) string {
	var text strings.Builder
	for _, part := range written.Parts {
		switch part := part.(type) {
		case *hclsyntax.ConditionalExpr, *hclsyntax.TemplateJoinExpr:
			if strings.HasPrefix(w.parser.Source(part.Range()), "%{") {
				w.errorf(w.parser.Pos(part.Range()), "a directive in a string of JSON is not rewritten")
			}
		case *hclsyntax.LiteralValueExpr:
			if syntax.IsText(part) {
				literal := quoted(part.Val.AsString()).Bytes()
				text.Write(literal[1 : len(literal)-1])
				continue
			}
		}
		text.WriteString("${" + w.source(part) + "}")
	}
	return `"` + text.String() + `"`
}
