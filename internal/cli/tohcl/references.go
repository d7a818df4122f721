package tohcl

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/typed"
)

// An edit replaces a range of bytes.
type edit struct {
	start, end int
	text       string
}

func editOf(steps hcl.Traversal, text string) edit {
	return edit{steps.SourceRange().Start.Byte, steps.SourceRange().End.Byte, text}
}

// edits returns, in order, what must change in an expression.
func (w *moveWriter) edits(written hclsyntax.Expression) []edit {
	// after holds the steps that follow a computed key, by the reference before that key.
	after := map[hclsyntax.Expression]hcl.Traversal{}
	var edits []edit
	_ = hclsyntax.VisitAll(written, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.RelativeTraversalExpr:
			if index, isIndex := node.Source.(*hclsyntax.IndexExpr); isIndex {
				after[index.Collection] = node.Traversal
			}
		case *hclsyntax.ScopeTraversalExpr:
			edits = append(edits, w.reference(node.Traversal, after[node])...)
		}
		return nil
	})
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	return edits
}

// renamed returns the new name of a block that is moved, and any other as it is.
func (w *moveWriter) renamed(name string) string {
	if other := w.others[name]; other != nil && len(other.errors) == 0 {
		return other.address()
	}
	return name
}

func (w *moveWriter) reference(traversal, afterKey hcl.Traversal) []edit {
	root := traversal.RootName()
	if slices.Contains(w.iterators, root) {
		if len(traversal) == 1 {
			return []edit{editOf(traversal, "({ key = "+root+"_key, value = "+root+"_value })")}
		}
		return []edit{editOf(traversal[:2], root+"_"+config.StepName(traversal[1]))}
	}
	name, steps := config.SplitReference(traversal)
	if w.renamed(name) == name {
		return nil
	}
	edits := []edit{editOf(traversal[:len(traversal)-len(steps)], w.renamed(name))}
	if len(steps) == 0 {
		steps = afterKey
	} else if _, isKey := steps[0].(hcl.TraverseIndex); isKey {
		steps = steps[1:]
	}
	if path, used := w.others[name].fieldOf(steps); used > 0 {
		return append(edits, editOf(steps[:used], path))
	}
	if !w.inDependsOn {
		w.warn(w.parser.Pos(traversal.SourceRange()), name+" is moved too, and what is read of it here is not rewritten", "read its manifest or its object")
	}
	return edits
}

// fieldOf returns what stands for the first steps into the old block: a path
// into the new one's manifest if that has the field, and else into its object.
func (mv *move) fieldOf(steps hcl.Traversal) (path string, used int) {
	if len(steps) == 1 && config.StepName(steps[0]) == "id" && !mv.typ.IsNamespaced() {
		return ".manifest.metadata.name", 1
	}
	block, written := mv.typ.Schema(), mv.Object
	for used < len(steps) {
		a, _ := block.Attribute(config.StepName(steps[used]))
		field, isList := a.Field()
		if field == "" {
			return "", 0
		}
		path, written, used = path+"."+field, written.Get(field), used+1
		if a.Form != typed.Nested {
			if written == nil {
				return ".object" + path, used
			}
			return ".manifest" + path, used
		}
		block = a.Body
		if used == len(steps) {
			break
		}
		if index, isIndex := steps[used].(hcl.TraverseIndex); isIndex && index.Key.Type() == cty.Number {
			if used++; isList {
				path, written = path+"["+index.Key.AsBigFloat().String()+"]", itemOf(written, index)
			}
		}
	}
	return "", 0
}

func itemOf(list *tree.Value, index hcl.TraverseIndex) *tree.Value {
	if i, _ := index.Key.AsBigFloat().Int64(); i >= 0 && i < int64(len(list.Items())) {
		return list.Items()[i]
	}
	return nil
}
