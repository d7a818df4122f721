package planned

import (
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Overlay holds new values by path, to set them all in one walk.
type Overlay struct {
	below map[diag.Step]*Overlay
	isSet bool
	value *tree.Value
}

// Set puts a value at a path. A nil value removes a field.
func (o *Overlay) Set(path diag.Path, value *tree.Value) {
	for _, step := range path {
		if o.below == nil {
			o.below = map[diag.Step]*Overlay{}
		}
		if o.below[step] == nil {
			o.below[step] = &Overlay{}
		}
		o = o.below[step]
	}
	o.isSet, o.value = true, value
}

// Touches reports whether anything is set at, above or below a path.
func (o *Overlay) Touches(path diag.Path) bool {
	for _, step := range path {
		if o = o.below[step]; o == nil || o.isSet {
			break
		}
	}
	return o != nil
}

// Over returns v with the values that were set at its paths. It adds the last key of
// a path to an object that lacks it.
func (o *Overlay) Over(v *tree.Value) *tree.Value {
	switch {
	case o == nil:
		return v
	case o.isSet:
		return o.value
	}
	var added []tree.Field
	for step, below := range o.below {
		if key, isKey := step.Key(); isKey && below.value != nil && v.Kind() == tree.Object && v.Get(key) == nil {
			added = append(added, tree.Field{Key: key, Value: below.value})
		}
	}
	v = mapChildren(v, func(step diag.Step, child *tree.Value) *tree.Value { return o.below[step].Over(child) })
	if added == nil {
		return v
	}
	return v.WithFields(slices.Concat(v.Fields(), tree.NewObject(added, tree.Pos{}).SortedFields()))
}

// mapChildren drops a field for which change returns nil, but keeps such an item.
func mapChildren(v *tree.Value, change func(diag.Step, *tree.Value) *tree.Value) *tree.Value {
	v = v.MapFields(func(field tree.Field) *tree.Value { return change(diag.Key(field.Key), field.Value) })
	return v.MapItems(func(i int, item *tree.Value) *tree.Value {
		if changed := change(diag.Index(i), item); changed != nil {
			return changed
		}
		return item
	})
}
