package yamljson

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// maxAliasText bounds the text that a document's aliases stand for.
const maxAliasText = 64 << 20

// expansion measures a document as it would be with its aliases written out.
// An alias shares its anchor's tree, so nothing is expanded to find out.
type expansion struct {
	nodes, text, depth    int
	aliasNodes, aliasText int
}

func (e *expansion) count(text, depth int) {
	e.nodes++
	e.text += text
	e.depth = max(e.depth, depth)
}

// tooManyAliases is kubectl's rule: aliases may make up 99% of a document of up
// to 400,000 nodes, falling evenly to 10% at 4,000,000.
func (e *expansion) tooManyAliases() bool {
	const low, high = 400_000, 4_000_000
	allowed := 0.99 - 0.89*float64(min(max(e.nodes, low), high)-low)/(high-low)
	return e.aliasNodes > 100 && e.nodes > 1000 && float64(e.aliasNodes) > allowed*float64(e.nodes)
}

type anchor struct {
	value               *tree.Value // nil while it is being read
	nodes, text, height int
}

func (w *yamlWalker) anchored(node *yaml.Node, pos tree.Pos) *tree.Value {
	if w.anchors == nil {
		w.anchors = map[*yaml.Node]*anchor{}
	}
	entry, before := &anchor{}, w.size
	w.anchors[node] = entry
	w.size.depth = 0
	value := w.content(node, pos)
	*entry = anchor{value, w.size.nodes - before.nodes, w.size.text - before.text, w.size.depth - len(w.path)}
	w.size.depth = max(w.size.depth, before.depth)
	return value
}

func (w *yamlWalker) alias(node *yaml.Node, pos tree.Pos) *tree.Value {
	here := w.pos(node.Line, node.Column)
	entry := w.anchors[node.Alias]
	if entry == nil || entry.value == nil {
		return w.fail(here, "the alias is inside its own anchor, so the value would contain itself", "")
	}
	w.size.count(entry.text, len(w.path)+entry.height)
	w.size.nodes += entry.nodes
	w.size.aliasNodes += entry.nodes
	w.size.aliasText += entry.text
	switch {
	case w.size.depth > tree.MaxDepth:
		return w.failTooDeep(here)
	case w.size.tooManyAliases():
		return w.fail(here, fmt.Sprintf("excessive aliasing: aliases expand to %d of the document's %d nodes, past kubectl's limit",
			w.size.aliasNodes, w.size.nodes), "")
	case w.size.aliasText > maxAliasText:
		return w.fail(here, fmt.Sprintf("excessive aliasing: aliases expand to more than the limit of %d MiB", maxAliasText>>20), "")
	}
	return entry.value.At(pos)
}
