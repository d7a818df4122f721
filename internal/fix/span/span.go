// Package span gives a finding its end, says whether its place is exact, and adds the
// edits of its one right fix. A position in a tree is only a start, and that of a rendered
// value may be a guess. So [Mark] reads the source there, and believes a place only if it
// spells the key or the scalar that the finding is about. Nothing here writes a file.
package span

import (
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Resource is what some findings are about. Any field may be nil.
type Resource struct {
	Value *tree.Value
	Lines *source.Lines
	// Judge returns the schema of Value, or of a changed one, and the findings on it. Without it there are no edits.
	Judge func(*tree.Value) (*kinds.Node, diag.List)

	// unknownFields has the places of the keys that the schema lacks.
	unknownFields map[diag.Position]bool
}

// Mark sets End, Exact and Edits on the findings of one resource.
func Mark(resource Resource, found []*diag.Diagnostic) {
	mayBeFixed := false
	for _, finding := range found {
		marked := resource.tokenOf(*finding)
		if marked.length > 0 {
			finding.End, finding.Exact = marked.end(), marked.role != nearby
		}
		if finding.Edits = resource.confirmed(*finding, marked); finding.Edits != nil {
			finding.Exact = true
		}
		mayBeFixed = mayBeFixed || finding.Exact && isOfFixableKind(*finding)
	}
	if mayBeFixed && resource.Judge != nil && resource.Value != nil {
		resource.addEdits(found)
	}
}

// confirmed fits to the source the edit that a renderer has proposed: only a text, which is a key's new name or a quote.
func (r Resource) confirmed(found diag.Diagnostic, marked token) []diag.Edit {
	if len(found.Edits) == 0 || marked.length == 0 || r.Lines.IsEncrypted(found.Position.File) {
		return nil
	}
	if name := found.Edits[0].Text; marked.role == theKey && name == found.Suggestion {
		return marked.replacedBy(name)
	}
	if kind := read(r.Lines.From(marked.start, marked.length)).Kind(); marked.isScalar && found.Suggestion == "" && (kind == tree.Bool || kind == tree.Number) {
		return marked.inQuotes()
	}
	return nil
}

// Describe says what the edits of one finding do.
func Describe(edits []diag.Edit) string {
	if len(edits) == 1 {
		return fmt.Sprintf("Change to %q", edits[0].Text)
	}
	return "Put it in quotes"
}

func keyOf(path diag.Path) string {
	if len(path) == 0 {
		return ""
	}
	key, _ := path[len(path)-1].Key()
	return key
}

// NodeAt returns the schema of the value at a path, or nil.
func NodeAt(node *kinds.Node, path diag.Path) *kinds.Node {
	for _, step := range path {
		if key, isKey := step.Key(); isKey {
			node = node.Field(key)
		} else {
			node = node.Item()
		}
	}
	return node
}
