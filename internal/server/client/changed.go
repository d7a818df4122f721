package client

import (
	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// changedValues finds the values that the server would not hand back as they were sent.
type changedValues struct {
	*findings.Collector
	client Client
}

func (c Client) warnOfChangedValues(found *findings.Collector, request *tree.Value, kind *kinds.Kind) {
	w := changedValues{found, c}
	if kind.Is("", "Secret") && request.Get("stringData").Len() > 0 {
		w.Push(diag.Key("stringData"))
		w.warn("moves stringData into data", "write it under data with base64encode")
		w.Pop()
		request = request.Without("stringData")
	}
	w.value(request, kind.Root)
}

func (w changedValues) value(v *tree.Value, node *kinds.Node) {
	if node == nil {
		return
	}
	for _, field := range v.Fields() {
		w.Push(diag.Key(field.Key))
		if value := field.Value; !value.IsNull() && !node.Field(field.Key).HasFixedFields() && stored.IsDropped(value, node, field.Key) {
			w.warn("drops "+spelling(value)+" here", "leave the field out, or make it null")
		} else {
			w.value(value, node.Field(field.Key))
		}
		w.Pop()
	}
	for i, item := range v.Items() {
		w.Push(diag.Index(i))
		w.value(item, node.Items)
		w.Pop()
	}
	if node.Shape != kinds.Quantity || v.IsNull() {
		return
	}
	if respelled := stored.Respelled(v, node); respelled.Literal() != v.Literal() {
		w.warn("respells "+v.Show()+" as "+respelled.Show(), "write it as the server does")
	}
}

func spelling(empty *tree.Value) string {
	switch empty.Kind() {
	case tree.List:
		return "[]"
	case tree.Object:
		return "{}"
	default:
		return empty.Show()
	}
}

func (w changedValues) warn(what, fix string) {
	if w.client.IsComputed == nil || !w.client.IsComputed(w.Path()) {
		w.Warnf(diag.CodeTerraform, "the server %s, and %s then fails with an inconsistent result", what, w.client.Name).
			WithHelp(fix + ", or list the field in computed_fields")
	}
}
