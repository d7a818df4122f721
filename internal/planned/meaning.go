package planned

import (
	"slices"
	"time"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// isRespelled reports whether live is a custom resource's value as a controller writes
// it back from a Go type: a quantity, a duration or a time. A schema seldom says so.
func isRespelled(want, live *tree.Value, node *kinds.Node, path diag.Path) bool {
	if node != nil && node.GoTyped || live.Text() == "" {
		return false
	}
	if duration, err := time.ParseDuration(want.Text()); err == nil && duration.String() == live.Text() {
		return true
	}
	if instant, err := time.Parse(time.RFC3339, want.Text()); err == nil {
		return instant.UTC().Format(time.RFC3339Nano) == live.Text()
	}
	quantity, parses := stored.Quantity(want)
	if !parses || quantity.String() != live.Text() {
		return false
	}
	// With no unit, "1.0" could as well be a version, and 80 a port.
	hasUnit := func(text string) bool { return text[len(text)-1] > '9' }
	return hasUnit(want.Literal()) || hasUnit(live.Text()) ||
		len(path) > 1 && slices.Contains([]diag.Step{diag.Key("limits"), diag.Key("requests")}, path[len(path)-2])
}

// OrderMatters reports whether the keyed list under a key means something else in
// another order: a variable can refer only to an earlier one, and the others run in turn.
func OrderMatters(key string, list *kinds.Node) bool {
	return list.IsKeyed() && (key == "env" || key == "initContainers" || list.Items != nil && list.Items.Definition == "io.k8s.api.admissionregistration.v1.MutatingWebhook")
}

// IsInOrder reports whether the items that have [Counterparts] have them in their own order.
func IsInOrder(partners []int) bool {
	return slices.IsSorted(slices.DeleteFunc(slices.Clone(partners), func(partner int) bool { return partner == diff.Unpaired }))
}

// without drops the values at some paths. A declared field becomes unknown, since a
// default may take its place.
func without(v *tree.Value, paths []diag.Path, node *kinds.Node) *tree.Value {
	if len(paths) == 0 {
		return v
	}
	below := func(step diag.Step, child *tree.Value, childNode *kinds.Node) *tree.Value {
		var rests []diag.Path
		for _, path := range paths {
			switch {
			case path[0] != step:
			case len(path) > 1:
				rests = append(rests, path[1:])
			case node.HasFixedFields():
				return unknown()
			default:
				return nil
			}
		}
		return without(child, rests, childNode)
	}
	if v.Kind() != tree.List {
		return v.MapFields(func(field tree.Field) *tree.Value {
			return below(diag.Key(field.Key), field.Value, node.Field(field.Key))
		})
	}
	var items []*tree.Value
	for i, item := range v.Items() {
		if kept := below(diag.Index(i), item, node.Item()); kept != nil {
			items = append(items, kept)
		}
	}
	return tree.NewList(items, v.Pos())
}
