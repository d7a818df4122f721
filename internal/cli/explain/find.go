// Package explain finds a field by what a person types, and describes it.
package explain

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Field is a kind, or a field of one.
type Field struct {
	kinds.Property
	Kind     *kinds.Kind
	Path     diag.Path // from the kind's name on
	Required bool
}

// Find resolves KIND[.FIELD]. A list's items are reached with [0], [*] or by
// simply naming one of their fields, and a map's values by any key.
func Find(registry *kinds.Registry, text string) (Field, error) {
	head, _, _ := strings.Cut(text, "[")
	start := strings.LastIndexByte(head, '/') + 1 // an apiVersion has dots too
	end := len(head)
	if dot := strings.IndexByte(head[start:], '.'); dot >= 0 {
		end = start + dot
	}
	handle, err := registry.Find(text[:end])
	if err != nil {
		return Field{}, err
	}
	steps, err := parsePath(text[end:])
	field := Field{Kind: handle.Kind(), Path: diag.Path{diag.Key(handle.Kind().Kind)}, Property: wholeOf(handle.Node())}
	for _, step := range steps {
		if field, err = field.child(step); err != nil {
			break
		}
	}
	return field, err
}

func wholeOf(node *kinds.Node) kinds.Property {
	return kinds.Property{Node: node, Default: node.Default, Description: node.Description}
}

func parsePath(text string) (diag.Path, error) {
	var path diag.Path
	for text != "" {
		end := strings.IndexAny(text[1:]+".", ".[") + 1
		switch quoted, err := strconv.QuotedPrefix(text[1:]); {
		case text[0] == '.' && end > 1:
			path, text = append(path, diag.Key(text[1:end])), text[end:]
		case text[0] == '[' && err == nil && strings.HasPrefix(text[1+len(quoted):], "]"):
			key, _ := strconv.Unquote(quoted)
			path, text = append(path, diag.Key(key)), text[len(quoted)+len("[]"):]
		case text[0] == '[' && strings.TrimLeft(text[1:end], "0123456789*") == "]":
			path, text = append(path, diag.Index(0)), text[end:]
		default:
			return nil, fmt.Errorf(`cannot read the field path at %s; write it like spec.ports[0].name or labels["a/b"]`, tree.Quote(text))
		}
	}
	return path, nil
}

func (f Field) child(step diag.Step) (Field, error) {
	key, isKey := step.Key()
	child := Field{Kind: f.Kind, Path: append(slices.Clip(f.Path), step)}
	holder := membersOf(f.Node)
	switch property := holder.Property(key); {
	case isKey && property != nil:
		child.Property, child.Required = *property, slices.Contains(holder.Required, key)
	case !isKey && f.Node.Element() != nil || isKey && f.Node.Values != nil:
		child.Property = wholeOf(f.Node.Element())
	case !isKey:
		return f, diag.Diagnostic{Path: f.Path, Message: "has no items"}
	default:
		return f, diag.Diagnostic{Path: f.Path, Message: "has no field " + tree.Quote(key), Suggestion: suggest.Closest(key, holder.PropertyNames())}
	}
	return child, nil
}

// membersOf looks through lists and maps to the node that has the fields.
func membersOf(node *kinds.Node) *kinds.Node {
	for seen := map[*kinds.Node]bool{}; len(node.Properties) == 0 && node.Element() != nil && !seen[node]; node = node.Element() {
		seen[node] = true
	}
	return node
}

// Children yields the names of the fields below this one.
func (f Field) Children() iter.Seq[string] { return membersOf(f.Node).PropertyNames() }
