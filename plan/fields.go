package plan

import (
	"iter"
	"slices"

	managed "sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// part is a value in an object. Its path holds in that object alone. Its name is the one
// that managedFields gives it, with keys in place of indexes, and holds in any.
type part struct {
	path  diag.Path
	name  managed.Path
	value *tree.Value
	node  *kinds.Node
}

// child returns the part one step down. The result shares no slice with p.
func (p part) child(step diag.Step) part {
	below := part{path: append(slices.Clip(p.path), step)}
	below.value, below.node = planned.At(p.value, p.node, diag.Path{step})
	key, isKey := step.Key()
	element := managed.FieldNameElement(key)
	if !isKey {
		element = itemName(below.value, p.node)
	}
	below.name = append(slices.Clip(p.name), element)
	return below
}

func (p part) isItem() bool { return p.name[len(p.name)-1].FieldName == nil }

func itemName(item *tree.Value, list *kinds.Node) managed.PathElement {
	of := func(v *tree.Value) value.Value {
		return value.NewValueInterface(v.WithUnknownsAs(tree.NewNull(tree.Pos{})).ToGo())
	}
	if !list.IsKeyed() {
		return managed.ValueElement(of(item))
	}
	var key value.FieldList
	for _, name := range list.ListKeys {
		if v := list.KeyOf(item, name); v != nil {
			key = append(key, value.Field{Name: name, Value: of(v)})
		}
	}
	key.Sort()
	return managed.PathElement{Key: &key}
}

func stepsOf(v *tree.Value) []diag.Step {
	steps := make([]diag.Step, 0, v.Len())
	for _, field := range v.Fields() {
		steps = append(steps, diag.Key(field.Key))
	}
	for i := range v.Items() {
		steps = append(steps, diag.Index(i))
	}
	return steps
}

// partsOf yields each part of an object that can have an owner, parents first.
func partsOf(object *tree.Value, root *kinds.Node) iter.Seq[part] {
	return func(yield func(part) bool) {
		var walk func(parent part) bool
		walk = func(parent part) bool {
			return planned.IsAtomic(parent.value, parent.node) || !slices.ContainsFunc(stepsOf(parent.value), func(step diag.Step) bool {
				child := parent.child(step)
				return !yield(child) || !walk(child)
			})
		}
		walk(part{value: object, node: root})
	}
}

// leavesOf yields the parts that hold no others, less those that name the object.
func leavesOf(object *tree.Value, root *kinds.Node) iter.Seq[part] {
	return func(yield func(part) bool) {
		for p := range partsOf(object, root) {
			if planned.IsAtomic(p.value, p.node) && !isIdentity(p.path) && !yield(p) {
				return
			}
		}
	}
}

// fieldsOf returns the names of all parts of an object.
func fieldsOf(object *tree.Value, root *kinds.Node) *managed.Set {
	set := managed.NewSet()
	for p := range partsOf(object, root) {
		set.Insert(p.name)
	}
	return set
}

// nameOf returns the name of the part that a path leads to or into.
func nameOf(object *tree.Value, root *kinds.Node, path diag.Path) managed.Path {
	p := part{value: object, node: root}
	for _, step := range path {
		if planned.IsAtomic(p.value, p.node) {
			break
		}
		p = p.child(step)
	}
	return p.name
}

// locate finds a part by its name.
func locate(object *tree.Value, root *kinds.Node, name managed.Path) (part, bool) {
	p := part{value: object, node: root}
	for _, element := range name {
		if element.FieldName != nil {
			p = p.child(diag.Key(*element.FieldName))
		} else if i := slices.IndexFunc(p.value.Items(), func(item *tree.Value) bool { return itemName(item, p.node).Equals(element) }); i >= 0 {
			p = p.child(diag.Index(i))
		} else {
			return part{}, false
		}
	}
	return p, p.value != nil
}

// lacks reports whether an object has no such part, whatever its unknowns turn out to be.
func lacks(object *tree.Value, root *kinds.Node, name managed.Path) bool {
	p := part{value: object, node: root}
	for i, element := range name {
		below, exists := locate(p.value, p.node, name[i:i+1])
		if !exists {
			return !p.value.IsUnknown() && (element.FieldName != nil || !slices.ContainsFunc(p.value.Items(), func(item *tree.Value) bool {
				return item.IsUnknown() || p.node.IsKeyed() && only(item, p.node.ListKeys...).HasUnknown()
			}))
		}
		p = below
	}
	return false
}

// pathOf returns the path of a name, for a message. It ends at a list that lacks the item.
func pathOf(object *tree.Value, root *kinds.Node, name managed.Path) diag.Path {
	var path diag.Path
	p := part{value: object, node: root}
	for i, element := range name {
		if p, _ = locate(p.value, p.node, name[i:i+1]); element.FieldName == nil && p.value == nil {
			break
		}
		path = append(path, p.path...)
	}
	return path
}

// only returns an object with no other fields than these.
func only(object *tree.Value, keys ...string) *tree.Value {
	return object.MapFields(func(field tree.Field) *tree.Value {
		if slices.Contains(keys, field.Key) {
			return field.Value
		}
		return nil
	})
}

// overlaps reports whether a set has a name, or any below it.
func overlaps(set *managed.Set, name managed.Path) bool {
	if set.Has(name) {
		return true
	}
	for _, element := range name {
		set = set.WithPrefix(element)
	}
	return !set.Empty()
}
