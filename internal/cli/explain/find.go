// Package explain finds a field by what a person types, and describes it.
package explain

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

// Field is a kind, or a field of one.
type Field struct {
	kinds.Property
	Kind     *kinds.Kind
	Path     diag.Path // from the kind's name on
	Required bool
	// inKind is the path below the kind, with an index for each list that Path passes over.
	inKind diag.Path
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
	var pattern fieldpath.Pattern
	if end < len(text) {
		if pattern, err = fieldpath.ParseLenient(text[end:]); err != nil {
			return Field{}, fmt.Errorf("cannot read the field path: %w", err)
		}
	}
	field := Field{Kind: handle.Kind(), Path: diag.Path{diag.Key(handle.Kind().Kind)}, Property: wholeOf(handle.Node())}
	for _, step := range pattern.Example() {
		if field, err = field.child(step); err != nil {
			break
		}
	}
	return field, err
}

func wholeOf(node *kinds.Node) kinds.Property {
	return kinds.Property{Node: node, Default: node.Default, Description: node.Description}
}

func (f Field) child(step diag.Step) (Field, error) {
	key, isKey := step.Key()
	child := Field{Kind: f.Kind, Path: append(slices.Clip(f.Path), step)}
	holder := membersOf(f.Node)
	child.inKind = slices.Clip(f.inKind)
	for node := f.Node; isKey && holder.Property(key) != nil && node != holder; node = node.Element() {
		if node.Shape == kinds.List {
			child.inKind = append(child.inKind, diag.Index(0))
		} else {
			child.inKind = append(child.inKind, diag.Key("key"))
		}
	}
	child.inKind = append(child.inKind, step)
	switch property := holder.Property(key); {
	case isKey && property != nil:
		child.Property, child.Required = *property, slices.Contains(holder.Required, key)
		child.Default = cmp.Or(stored.DefaultOf(holder, key), property.Default)
		if holder.GoTyped { // there the schema's list is both too strict and too lax
			child.Required = rules.Required(f.Kind, child.inKind)
		}
		// Go writes these out for want of omitempty; they say nothing.
		if holder.GoTyped && (child.Required || stored.Omitted(child.Default, holder, key) || child.Default.Kind() == tree.Object && child.Default.Len() == 0) {
			child.Default = nil
		}
	case !isKey && f.Node.Element() != nil || isKey && f.Node.Values != nil:
		child.Property = wholeOf(f.Node.Element())
	case !isKey:
		return f, diag.Diagnostic{Path: f.Path, Message: "has no items"}
	default:
		return f, diag.Diagnostic{Path: f.Path, Message: "has no field " + tree.Quote(key), Suggestion: suggest.Closest(key, holder.PropertyNames())}
	}
	return child, nil
}

// immutability says whether an update may change the field, and is empty if it may.
func (f Field) immutability() string {
	if limit, found := rules.Immutable(f.Kind, f.inKind); found {
		return strings.TrimSpace("yes " + limit)
	}
	return ""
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
