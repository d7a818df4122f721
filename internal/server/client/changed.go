package client

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// warnOfChangedValues reports the values that the server would not hand back as they were sent.
func (c Client) warnOfChangedValues(found *findings.Collector, request *tree.Value, kind *kinds.Kind) {
	var walk func(v *tree.Value, node *kinds.Node)
	below := func(step diag.Step, v *tree.Value, node *kinds.Node) {
		found.Push(step)
		walk(v, node)
		found.Pop()
	}
	walk = func(v *tree.Value, node *kinds.Node) {
		if node == nil {
			return
		}
		for _, field := range v.Fields() {
			below(diag.Key(field.Key), field.Value, node.Field(field.Key))
		}
		for i, item := range v.Items() {
			below(diag.Index(i), item, node.Items)
		}
		if node.Shape != kinds.Quantity || v.IsNull() {
			return
		}
		if respelled := stored.Respelled(v, node); respelled.Literal() != v.Literal() && (c.IsComputed == nil || !c.IsComputed(found.Path())) {
			found.Warnf(diag.CodeTerraform, "the server respells %s as %s, and %s then fails with an inconsistent result", v.Show(), respelled.Show(), c.Name).
				WithHelp("write it as the server does, or list the field in computed_fields")
		}
	}
	walk(request, kind.Root)
}
