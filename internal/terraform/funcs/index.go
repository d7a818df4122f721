package funcs

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Index returns an element or an attribute.
func Index(budget *limits.Budget, collection, key *partial.Value, pos tree.Pos) *partial.Value {
	if len(collection.Branches())+len(key.Branches()) == 0 {
		return pick(budget, collection, key, pos).FailingWith(collection, key)
	}
	return partial.Across(budget, []*partial.Value{collection, key}, func(args []*partial.Value) *partial.Value {
		return pick(budget, args[0], args[1], pos)
	}).FailingWith(collection, key)
}

func pick(budget *limits.Budget, collection, key *partial.Value, pos tree.Pos) *partial.Value {
	switch {
	case collection.IsUnknown():
		step := key
		if key.Kind() == tree.Number {
			step = partial.String(key.ToTree().Literal(), pos)
		}
		return collection.UnknownPart(key.Text(), pos).WithSymbol(partial.JoinSymbols("index", collection, step)).AsFallible()
	case !collection.IsCollection():
		return partial.Failf(pos, "%s has no attributes and no elements", collection.Noun())
	case key.HasUnknown():
		return anyManifest(budget, collection, partial.UnknownFrom(pos, key)).AsFallible()
	case collection.Kind() == tree.Object:
		if key = types.Convert(budget, key, cty.String); key.IsText() {
			if f := collection.Field(key.Text()); f != nil && !f.Value.IsOptional() {
				return f.Current()
			}
		}
	case !collection.IsOpen():
		if i, whole := types.Integer(budget, key); whole && i >= 0 && i < collection.Len() {
			return collection.Items()[i]
		}
	}
	if collection.IsOpen() {
		return partial.UnknownFrom(pos, collection).AsFallible()
	}
	return partial.Failf(pos, "%s has no such attribute or element", collection.Noun())
}

// anyManifest takes the manifests that an unknown key may pick for its branches.
func anyManifest(budget *limits.Budget, collection, picked *partial.Value) *partial.Value {
	if !collection.HasManifest() && !collection.HasBranches() || !budget.MayBranch() {
		return picked
	}
	budget.Spend(collection.Len())
	var manifests []*partial.Value
	for _, entry := range collection.Entries() {
		if entry.Value.HasManifest() && len(manifests) < limits.Branches {
			manifests = append(manifests, entry.Value)
		}
	}
	return picked.WithBranches(manifests...)
}

func (c *call) element() *partial.Value {
	list := c.args[0]
	i, whole := types.Integer(c.budget, c.args[1])
	if n := len(list.Items()); whole && n > 0 && !list.IsOpen() {
		return list.Items()[(i%n+n)%n]
	}
	if list.Kind() == tree.List && (list.IsOpen() || c.args[1].IsUnknown()) {
		return anyManifest(c.budget, list, c.unknown())
	}
	return c.refuse()
}

func (c *call) lookup() *partial.Value {
	object, key := c.args[0], c.convert(c.args[1], cty.String)
	if object.Kind() != tree.Object || key.IsNull() {
		return c.refuse()
	}
	if len(c.args) == 3 && key.IsText() && !object.IsOpen() && object.Field(key.Text()) == nil {
		if object.Type() != cty.NilType { // a map's default takes the type of its elements
			return c.convert(c.args[2], object.Type().ElementType())
		}
		return c.args[2]
	}
	return pick(c.budget, object, key, c.pos)
}

// search returns the index of the second argument in the first, or -1.
func (c *call) search() int {
	list, wanted := c.args[0], c.args[1]
	if wanted.HasUnknown() || !c.budget.SpendBytes(list.Len()) {
		return -1
	}
	for i, item := range list.Items() {
		if item.Size() == wanted.Size() && !item.HasUnknown() && tree.Equal(item.ToTree(), wanted.ToTree()) {
			return i
		}
	}
	return -1
}

func (c *call) contains() *partial.Value {
	found := c.search() >= 0
	if !found && (c.args[0].Kind() != tree.List || partial.AnyUnknown(c.args...)) {
		return c.refuse()
	}
	return partial.Bool(found, c.pos)
}

func (c *call) index() *partial.Value {
	i := c.search()
	if i < 0 || partial.AnyUnknown(c.args...) {
		return c.refuse()
	}
	return partial.Int(i, c.pos)
}
