package plan

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// uniqueFields holds, by the definition of a keyed list's items, the fields beside the keys in which no two may agree.
var uniqueFields = map[string][]string{"ContainerPort": {"name", "hostPort"}, "ServicePort": {"name", "nodePort"}}

// siblingCollections holds the pairs of lists or maps that may not have a name in common.
var siblingCollections = map[string][2]string{"PodSpec": {"containers", "initContainers"}, "ConfigMap": {"data", "binaryData"}}

// exclusions returns the fields of an object that it cannot have beside those of a request.
func exclusions(request, object *tree.Value, root *kinds.Node) []removal {
	var s exclusionSearch
	s.value(request, object, root, nil)
	return s.found
}

type exclusionSearch struct{ found []removal }

func (s *exclusionSearch) add(certain bool, path diag.Path, below ...diag.Step) {
	removed := removal{slices.Concat(path, below), maybeExcluded}
	if certain {
		removed.cause = excluded
	}
	s.found = append(s.found, removed)
}

func (s *exclusionSearch) value(want, held *tree.Value, node *kinds.Node, path diag.Path) {
	switch {
	case node == nil || want.Kind() != held.Kind() || planned.IsAtomic(want, node):
	case want.Kind() == tree.List:
		s.list(want, held, node, path)
	default:
		s.object(want, held, node, path)
		for _, field := range want.Fields() {
			s.value(field.Value, held.Get(field.Key), node.Field(field.Key), append(path, diag.Key(field.Key)))
		}
	}
}

func (s *exclusionSearch) object(want, held *tree.Value, node *kinds.Node, path diag.Path) {
	isSet := func(v *tree.Value, key string) bool { return !stored.Omitted(v.Get(key), node, key) }
	choices := exclusive.Choices(node)
	chosen := slices.IndexFunc(choices, func(key string) bool { return isSet(want, key) })
	for _, key := range choices {
		if chosen >= 0 && want.Get(key) == nil && isSet(held, key) {
			s.add(!want.Get(choices[chosen]).IsUnknown(), path, diag.Key(key))
		}
	}
	for _, rule := range exclusive.Modes(exclusive.Definition(node)) {
		if mode := want.Get(rule.Selector); mode != nil && mode.Text() != rule.Value && want.Get(rule.Field) == nil && isSet(held, rule.Field) {
			s.add(!mode.IsUnknown(), path, diag.Key(rule.Field))
		}
	}
	if pair, exists := siblingCollections[exclusive.Definition(node)]; exists {
		s.siblings(want.Get(pair[0]), held.Get(pair[1]), append(path, diag.Key(pair[1])))
		s.siblings(want.Get(pair[1]), held.Get(pair[0]), append(path, diag.Key(pair[0])))
	}
}

// siblings finds the entries of one collection whose names a request has in the other.
func (s *exclusionSearch) siblings(want, held *tree.Value, path diag.Path) {
	unnamed := func(item *tree.Value) bool { return item.IsUnknown() || item.Get("name").IsUnknown() }
	if held.Len() > 0 && (want.IsUnknown() || slices.ContainsFunc(want.Items(), unnamed)) {
		s.add(false, path)
		return
	}
	for _, field := range held.Fields() {
		if want.Get(field.Key) != nil {
			s.add(true, path, diag.Key(field.Key))
		}
	}
	for i, item := range held.Items() {
		if slices.ContainsFunc(want.Items(), func(ours *tree.Value) bool { return tree.Equal(ours.Get("name"), item.Get("name")) }) {
			s.add(true, path, diag.Index(i))
		}
	}
}

func (s *exclusionSearch) list(want, held *tree.Value, node *kinds.Node, path diag.Path) {
	partners, unique := planned.Counterparts(held, want, node), uniqueFields[exclusive.Definition(node.Items)]
	if unique != nil && want.HasUnknown() && slices.Contains(partners, diff.Unpaired) {
		s.add(false, path)
		return
	}
	for i, item := range held.Items() {
		if partners[i] != diff.Unpaired {
			s.value(want.Items()[partners[i]], item, node.Items, append(path, diag.Index(i)))
		} else if unique != nil && slices.ContainsFunc(want.Items(), func(ours *tree.Value) bool { return portsClash(ours, item, unique, node) }) {
			s.add(true, path, diag.Index(i))
		}
	}
}

func portsClash(a, b *tree.Value, unique []string, list *kinds.Node) bool {
	if exclusive.Definition(list.Items) == "ServicePort" && (isBlank(a.Get("name")) || isBlank(b.Get("name"))) {
		return true // a Service's port may lack a name only if it is the only one
	}
	return slices.ContainsFunc(unique, func(key string) bool {
		return !stored.Omitted(a.Get(key), list.Items, key) && tree.Equal(a.Get(key), b.Get(key)) &&
			(key == "name" || tree.Equal(list.KeyOf(a, "protocol"), list.KeyOf(b, "protocol")))
	})
}
