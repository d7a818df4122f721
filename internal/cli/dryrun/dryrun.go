// Package dryrun prints objects as the server would store them, with their secrets hidden.
package dryrun

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Formats are the names that NewWriter takes.
var Formats = []string{"yaml", "json"}

// deepestBlock is the depth from which YAML is written in flow style, so that indentation does not outgrow the data.
const deepestBlock = 100

// Writer writes YAML documents, or the items of one List in JSON. It ignores write errors, as a report does.
type Writer struct {
	out io.Writer
	// list is nil for YAML.
	list      *report.JSONList
	separator string
}

// NewWriter returns the writer of a format.
func NewWriter(format string, out io.Writer) (*Writer, error) {
	switch format {
	case "yaml":
		return &Writer{out: out}, nil
	case "json":
		return &Writer{list: report.NewJSONList(out, `{"apiVersion":"v1","kind":"List","items":[`)}, nil
	}
	return nil, fmt.Errorf("no output format %q for this command: choose yaml or json", format)
}

// Write writes one object. Its schema may be nil. In YAML, a comment above it gives its origin, if it has one.
func (w *Writer) Write(object *tree.Value, schema *kinds.Node, origin string) error {
	object = source.Censor(object, schema).Rewrite(func(part *tree.Value) *tree.Value {
		switch kind := part.Kind(); {
		case kind == tree.Unknown:
			return tree.NewString("(unknown)", tree.Pos{})
		case part.IsSensitive() && kind != tree.List && kind != tree.Object:
			return tree.NewString("(hidden)", tree.Pos{})
		}
		return part
	})
	if w.list != nil {
		w.list.Add(object.ToExactGo())
		return nil
	}
	var text bytes.Buffer
	if origin != "" {
		fmt.Fprintln(&text, "#", report.Printable(origin))
	}
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(nodeOf(object, 0)); err != nil {
		return err
	}
	err := encoder.Close()
	fmt.Fprintf(w.out, "%s%s", w.separator, report.EscapeHidden(text.Bytes()))
	w.separator = "---\n"
	return err
}

// Close ends the output.
func (w *Writer) Close() {
	if w.list != nil {
		w.list.End("]}")
	}
}

func nodeOf(value *tree.Value, depth int) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	switch value.Kind() {
	case tree.Object:
		for _, field := range value.SortedFields() {
			node.Content = append(node.Content, textNode(field.Key), nodeOf(field.Value, depth+1))
		}
	case tree.List:
		node.Kind = yaml.SequenceNode
		for _, item := range value.Items() {
			node.Content = append(node.Content, nodeOf(item, depth+1))
		}
	case tree.String:
		return textNode(value.Text())
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(report.Compact(value.ToExactGo()))}
	}
	if depth >= deepestBlock {
		node.Style = yaml.FlowStyle
	}
	return node
}

// textNode also quotes what only YAML 1.1 would read as no string, and what needs an escape.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	oneLine := strings.ReplaceAll(text, "\n", "")
	if slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "=", "<<"}, strings.ToLower(text)) ||
		strings.Contains(text, ":") && strings.Trim(text, "0123456789:._+-") == "" ||
		strings.TrimLeft(text, " \n") != text || report.Printable(oneLine) != oneLine || report.HoldsCommand(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
