package admission

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// An expression can turn a secret into any text: a key that it looks up, or a key or a
// value that it writes. So where it could read one, only the policy's own words are shown.

// isSensitive reports whether a result or an error may quote a secret.
func (e *evaluation) isSensitive() bool {
	return e.view.object.IsSensitive() || e.view.oldObject.IsSensitive() || e.params.IsSensitive()
}

// isPublic reports whether a text that the evaluation has made can be shown.
func (e *evaluation) isPublic(made string) bool {
	return !e.isSensitive() || strings.Contains(e.policy.source, made)
}

// lastRead returns the path that was read last, up to a key that may be a secret.
func (e *evaluation) lastRead(node *kinds.Node) diag.Path {
	path, value := e.reader.LastRead(), e.view.object
	for i, step := range path {
		key, isKey := step.Key()
		if !isKey {
			index, _ := step.Index()
			value, node = value.Items()[index], node.Item()
			continue
		}
		if value.Get(key) == nil && node.Property(key) == nil && !e.isPublic(key) {
			return path[:i]
		}
		value, node = value.Get(key), node.Field(key)
	}
	return path
}

// adopt returns a patched value with the positions and the secrecy of the parts that it
// shares with the value before. A new text is secret unless isPublic clears it.
func adopt(patched, before *tree.Value, node *kinds.Node, isPublic func(string) bool) (_ *tree.Value, err error) {
	if patched == before || before != nil && tree.Equal(patched, before) || patched.IsUnknown() && before.IsUnknown() {
		return before, nil
	}
	below := func(part, before *tree.Value, node *kinds.Node) *tree.Value {
		adopted, failure := adopt(part, before, node, isPublic)
		if failure != nil {
			adopted, err = unknown, failure
		}
		return adopted
	}
	switch patched.Kind() {
	case tree.List:
		earlier := map[string]*tree.Value{}
		for _, item := range slices.Backward(before.Items()) {
			earlier[identity(item, node)] = item
		}
		items := make([]*tree.Value, patched.Len())
		for i, item := range patched.Items() {
			items[i] = below(item, earlier[identity(item, node)], node.Item())
		}
		return tree.NewList(items, before.Pos()), err
	case tree.Object:
		var fields []tree.Field
		for _, field := range before.Fields() {
			if kept := patched.Get(field.Key); kept != nil {
				field.Value = below(kept, field.Value, node.Field(field.Key))
				fields = append(fields, field)
			}
		}
		for _, field := range patched.Fields() {
			if before.Get(field.Key) != nil {
				continue
			}
			if node.Property(field.Key) == nil && !isPublic(field.Key) && !isPublic(pointerEscapes.Replace(field.Key)) {
				return nil, errSecretKey
			}
			fields = append(fields, tree.Field{Key: field.Key, Value: below(field.Value, nil, node.Field(field.Key))})
		}
		if before.Kind() != tree.Object {
			before = nil
		}
		return before.WithFields(fields), err
	}
	if !isPublic(patched.Literal()) {
		return patched.AsSensitive(), nil
	}
	return patched, nil
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func identity(item *tree.Value, list *kinds.Node) string {
	text, _ := list.ItemIdentity(item)
	return text
}
