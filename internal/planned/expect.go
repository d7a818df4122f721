package planned

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// expect returns what the server will hold after an update from the request
// before to want. What did not change keeps its prior value, which may be nil.
//
// Terraform plans again once the unknowns in want are known, and that plan must
// agree with all that this one knew. So where an unknown could turn out to be the
// old value, and the answer would then have another shape, the answer is unknown.
func expect(want, before, prior *tree.Value, node *kinds.Node) *tree.Value {
	switch kind := want.Kind(); {
	case before != nil && !want.HasUnknown() && node.Equal(want, before):
		return prior
	case kind == tree.Object && prior.Kind() == kind:
		return expectObject(want, before, prior, node)
	case kind == tree.List && prior.Kind() == kind && node.IsKeyed():
		return expectKeyed(want, before, prior, node)
	case want.HasUnknown() && (before != nil || prior != nil):
		return unknown()
	case kind == tree.List && prior.Kind() == kind:
		return expectList(want, before, prior, node)
	}
	return opened(want, node)
}

func unchanged(want, before *tree.Value) bool {
	return before != nil && !want.HasUnknown() && tree.Equal(want, before)
}

func expectObject(want, before, prior *tree.Value, node *kinds.Node) *tree.Value {
	fixed := node.HasFixedFields()
	var fields []tree.Field
	for _, field := range want.Fields() {
		key, value := field.Key, field.Value
		mayBeAbsent := before.Get(key) != nil || value.IsUnknown() && !node.KeepsNull(key)
		if !fixed && value.HasUnknown() && prior.Get(key) == nil && mayBeAbsent {
			return unknown()
		}
		if field.Value = expect(value, before.Get(key), prior.Get(key), node.Field(key)); field.Value != nil {
			fields = append(fields, field)
		}
	}
	for _, field := range prior.Fields() {
		switch {
		case want.Get(field.Key) != nil:
		case before.Get(field.Key) == nil:
			fields = append(fields, field)
		case mayBeFilled(node, field.Key): // a default may take the place of what was removed
			fields = append(fields, tree.Field{Key: field.Key, Value: unknown()})
		}
	}
	object := tree.NewObject(fields, tree.Pos{})
	// A built-in "type" picks a mode, by which the server fills in and clears the fields around it.
	if mode := want.Get("type"); node != nil && node.GoTyped && (mode.IsUnknown() || !tree.Equal(mode, before.Get("type"))) && fixed {
		return reopened(object, want, node)
	}
	return object
}

func expectKeyed(want, before, prior *tree.Value, node *kinds.Node) *tree.Value {
	inBefore, inPrior := diff.Pair(before.Items(), want.Items(), node), diff.Pair(prior.Items(), want.Items(), node)
	items := make([]*tree.Value, want.Len())
	inPlace := want.Len() == before.Len()
	for i, item := range want.Items() {
		_, identified := node.ItemIdentity(item)
		dropped := inPrior[i] == diff.Unpaired && inBefore[i] != diff.Unpaired
		switch {
		case !identified || dropped && want.HasUnknown():
			return unknown()
		case inPrior[i] == diff.Unpaired:
			items[i], inPlace = opened(item, node.Items), false
		default:
			items[i] = expect(item, diff.Item(before, inBefore[i]), diff.Item(prior, inPrior[i]), node.Items)
			inPlace = inPlace && inBefore[i] == i
		}
	}
	others := slices.Clone(prior.Items())
	if inPlace {
		for i, partner := range inPrior {
			others[partner] = items[i]
		}
		return tree.NewList(others, tree.Pos{})
	}
	for _, partner := range append(inPrior, diff.Pair(prior.Items(), before.Items(), node)...) {
		if partner != diff.Unpaired {
			others[partner] = nil
		}
	}
	others = slices.DeleteFunc(others, func(item *tree.Value) bool { return item == nil })
	return tree.NewList(append(items, others...), tree.Pos{})
}

// expectList plans a list without keys, whose changed items the server builds anew.
func expectList(want, before, prior *tree.Value, node *kinds.Node) *tree.Value {
	inBefore, inPrior := diff.Pair(before.Items(), want.Items(), node), Counterparts(before, prior, node)
	return want.MapItems(func(i int, item *tree.Value) *tree.Value {
		if inBefore[i] == diff.Unpaired || inPrior[inBefore[i]] == diff.Unpaired {
			return opened(item, node.Item())
		}
		old := diff.Item(prior, inPrior[inBefore[i]])
		switch expected := expect(item, diff.Item(before, inBefore[i]), old, node.Item()); {
		case expected == old:
			return old
		case node != nil && node.Plain: // it may be another item altogether, so nothing in it is carried over
			return opened(item, node.Item())
		default:
			return withUnsetUnknown(expected, item, node.Item())
		}
	})
}

// opened returns a new value, in which the server may fill in any unset attribute.
func opened(want *tree.Value, node *kinds.Node) *tree.Value { return reopened(want, want, node) }

// reopened makes each attribute of v unknown that want does not set, at any depth.
func reopened(v, want *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil || v.Kind() != want.Kind() {
		return v
	}
	if v.Kind() == tree.List {
		items := slices.Clone(v.Items())
		for i, partner := range Counterparts(want, v, node) {
			if partner != diff.Unpaired {
				items[partner] = reopened(items[partner], want.Items()[i], node.Items)
			}
		}
		return tree.NewList(items, tree.Pos{})
	}
	return withUnsetUnknown(v.MapFields(func(field tree.Field) *tree.Value {
		return reopened(field.Value, want.Get(field.Key), node.Field(field.Key))
	}), want, node)
}

func withUnsetUnknown(v, want *tree.Value, node *kinds.Node) *tree.Value {
	if v.Kind() != tree.Object || node == nil || len(node.Properties) == 0 {
		return v
	}
	fields, unset := make([]tree.Field, 0, max(v.Len(), len(node.Properties))), unknown()
	for _, field := range v.Fields() {
		if want.Get(field.Key) != nil || !mayBeFilled(node, field.Key) {
			fields = append(fields, field)
		}
	}
	for _, property := range node.Properties {
		if want.Get(property.Name) == nil && mayBeFilled(node, property.Name) {
			fields = append(fields, tree.Field{Key: property.Name, Value: unset})
		}
	}
	return tree.NewObject(fields, tree.Pos{})
}

// mayBeFilled reports whether a field that is not set is planned as unknown. An
// object that takes its shape from the data gains only the fields that are likely:
// those with a default, or any that an API other than Kubernetes' declares.
func mayBeFilled(object *kinds.Node, key string) bool {
	property := object.Property(key)
	return property != nil && !property.WriteOnly && (object.HasFixedFields() || object.Plain || property.Default != nil)
}
