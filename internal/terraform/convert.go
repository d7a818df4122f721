package terraform

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// toCty returns the value for the libraries, with holes for what is unknown.
func (v *value) toCty() cty.Value {
	switch v.kind {
	case tree.Null:
		if v.ty == cty.NilType {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		return cty.NullVal(v.ty)
	case tree.Unknown:
		return cty.StringVal(hole)
	case tree.String:
		return cty.StringVal(v.text)
	case tree.List:
		items := make([]cty.Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.toCty()
		}
		return sequence(items, v.ty)
	case tree.Object:
		fields := make(map[string]cty.Value, len(v.fields))
		for _, f := range v.fields {
			fields[f.key] = f.value.toCty()
		}
		switch {
		case v.ty == cty.NilType || !alike(slices.Collect(maps.Values(fields))):
			return cty.ObjectVal(fields)
		case len(fields) == 0:
			return cty.MapValEmpty(v.ty.ElementType())
		}
		return cty.MapVal(fields)
	}
	return v.scalar
}

// sequence builds a list or a set if ty is one and the items allow it, and else a tuple.
func sequence(items []cty.Value, ty cty.Type) cty.Value {
	switch {
	case ty == cty.NilType || !alike(items):
		return cty.TupleVal(items)
	case ty.IsSetType() && len(items) == 0:
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetVal(items)
	case len(items) == 0:
		return cty.ListValEmpty(ty.ElementType())
	}
	return cty.ListVal(items)
}

func alike(values []cty.Value) bool {
	return !slices.ContainsFunc(values, func(v cty.Value) bool { return !v.Type().Equals(values[0].Type()) })
}

// fromCty places a library's result at pos, and lets text build its strings.
func fromCty(v cty.Value, pos tree.Pos, text func(string, tree.Pos) *value) *value {
	var built *value
	switch ty := v.Type(); {
	case !v.IsKnown():
		return newUnknown(pos, nil)
	case v.IsNull():
		return newNull(pos).typed(ty)
	case ty == cty.String:
		return text(v.AsString(), pos)
	case ty == cty.Number:
		return newNumber(v, pos)
	case ty == cty.Bool:
		return newBool(v.True(), pos)
	case ty.IsObjectType() || ty.IsMapType():
		var fields []field
		for each := v.ElementIterator(); each.Next(); {
			key, element := each.Element()
			fields = append(fields, field{key: text(key.AsString(), pos).asKey(), pos: pos, value: fromCty(element, pos, text)})
		}
		built = newObject(fields, pos)
	default:
		var items []*value
		for each := v.ElementIterator(); each.Next(); {
			_, element := each.Element()
			items = append(items, fromCty(element, pos, text))
		}
		built = newList(items, pos)
	}
	if v.Type().IsCollectionType() {
		built.ty = v.Type()
	}
	return built
}

// asKey returns a string as an object's key. A path would show a sensitive one.
func (v *value) asKey() string {
	if v.kind != tree.String || v.has(sensitive) {
		return hole
	}
	return v.text
}

func (v *value) toTree() *tree.Value {
	if v.asTree != nil {
		return v.asTree
	}
	var built *tree.Value
	switch {
	case v.isNull():
		built = tree.NewNull(v.pos)
	case v.kind == tree.Bool:
		built = tree.NewBool(v.isTrue(), v.pos)
	case v.kind == tree.Number:
		built = tree.NewBigFloat(v.scalar.AsBigFloat(), v.pos)
	case v.isText():
		built = tree.NewString(v.text, v.pos)
	case v.kind == tree.List && (!v.open || slices.ContainsFunc(v.items, func(item *value) bool { return !item.optional })):
		items := make([]*tree.Value, len(v.items))
		for i, item := range v.items {
			items[i] = item.toTree()
		}
		built = tree.NewList(items, v.pos)
	case v.kind == tree.Object:
		built = v.objectToTree()
	case v.optional:
		built = tree.NewUnknown(v.pos).AsOpen()
	}
	if built == nil {
		built = tree.NewUnknown(v.pos)
	}
	if v.has(sensitive) && !v.isCollection() {
		built = built.AsSensitive()
	}
	v.asTree = built
	return built
}

func (v *value) objectToTree() *tree.Value {
	fields := make([]tree.Field, 0, len(v.fields))
	for _, f := range v.fields {
		if !hasHoles(f.key) && !f.value.optional && (!f.overridable || !f.value.isEmpty()) {
			fields = append(fields, tree.Field{Key: f.key, Pos: f.pos, Value: f.value.toTree()})
		}
	}
	if v.open {
		return tree.NewObject(fields, v.pos).AsOpen()
	}
	return tree.NewObject(fields, v.pos)
}

// identity is the same for equal values that are wholly known.
func (v *value) identity() string { return string(v.toTree().AppendIdentity(nil)) }

// convert gives a value a type as Terraform does, keeping its positions and
// what is known of it. Defaults are those of optional attributes, and may be nil.
func (r *run) convert(v *value, ty cty.Type, defaults *typeexpr.Defaults) *value {
	switch {
	case ty == cty.DynamicPseudoType || v.optional && len(v.alts) == 0:
		return v
	case len(v.alts) == 0:
		return r.convertBranch(v, ty, defaults)
	}
	return r.across([]*value{v}, func(args []*value) *value { return r.convertBranch(args[0].withoutAlts(), ty, defaults) })
}

func (r *run) convertBranch(v *value, ty cty.Type, defaults *typeexpr.Defaults) *value {
	switch {
	case v.isUnknown():
		return v.declaredAs(cty.DynamicPseudoType) // try may be waiting for the conversion to fail
	case v.kind == tree.String && ty == cty.String || v.kind == tree.Number && ty == cty.Number:
		return v
	case v.isNull():
		return v.typed(ty.WithoutOptionalAttributesDeep())
	case ty.IsPrimitiveType() && !v.isCollection():
		if v.has(vague) {
			return unknownFrom(v.pos, v)
		}
		if converted, err := convert.Convert(v.toCty(), ty); err == nil {
			return fromCty(converted, v.pos, newString).derivedFrom(v)
		}
	case v.kind == tree.Object && ty.IsObjectType():
		return r.convertObject(v, ty, defaults)
	case v.kind == tree.Object && ty.IsMapType(), v.kind == tree.List && (ty.IsListType() || ty.IsSetType()):
		return r.convertCollection(v, ty, childDefaults(defaults, ""))
	case v.kind == tree.List && ty.IsTupleType() && ty.Length() == len(v.items):
		items := make([]*value, len(v.items))
		for i, item := range v.items {
			items[i] = r.convert(item, ty.TupleElementType(i), childDefaults(defaults, strconv.Itoa(i)))
		}
		return newList(items, v.pos)
	}
	if v.open {
		return unknownFrom(v.pos, v)
	}
	return r.fail(v.pos, "the value is not of the type %s", ty.FriendlyNameForConstraint())
}

func childDefaults(defaults *typeexpr.Defaults, key string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[key]
}

func (r *run) convertObject(v *value, ty cty.Type, defaults *typeexpr.Defaults) *value {
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
		f := field{key: name, pos: v.pos, value: newNull(v.pos)}
		switch given := v.field(name); {
		case given != nil && !given.value.optional:
			f.pos, f.value = given.pos, given.current()
		case v.open:
			f.value = unknownFrom(v.pos, v)
		case !ty.AttributeOptional(name):
			f.value = r.fail(v.pos, "the object lacks the attribute %q", name)
		}
		if f.value.isNull() && defaults != nil {
			if fallback, found := defaults.DefaultValues[name]; found {
				f.value = r.byDefault(fromCty(fallback, v.pos, newString))
			}
		}
		f.value = r.convert(f.value, ty.AttributeType(name), childDefaults(defaults, name))
		fields = append(fields, f)
	}
	return newObject(fields, v.pos)
}

func (r *run) convertCollection(v *value, ty cty.Type, defaults *typeexpr.Defaults) *value {
	r.spend(len(v.items) + len(v.fields))
	v = v.mapParts(func(part *value) *value { return r.convert(part, ty.ElementType(), defaults) })
	if ty.ElementType().HasDynamicTypes() {
		elements := slices.Clone(v.items)
		for _, f := range v.fields {
			elements = append(elements, f.value)
		}
		v = v.mapParts(r.unifier(elements))
	}
	if ty.IsSetType() {
		v = newList(inSetOrder(distinct(v.items)), v.pos)
	}
	v.ty = ty.WithoutOptionalAttributesDeep()
	return v
}

// maxUnified bounds the values whose types are unified, which is quadratic in go-cty.
const maxUnified = 1000 * nodeSize

// unifier returns the conversion that gives values one type. All that shows in
// a manifest is that numbers and booleans among strings become strings.
func (r *run) unifier(values []*value) func(*value) *value {
	unchanged := func(v *value) *value { return v }
	whole := newList(values, tree.Pos{})
	if !whole.has(holdsText|vague) || !whole.has(holdsScalar) {
		return unchanged
	}
	r.spend(libraryCost * whole.size / nodeSize)
	if slices.ContainsFunc(values, func(v *value) bool { return v.isUnknown() && v.ty != cty.Number && v.ty != cty.Bool }) {
		return func(v *value) *value { return waver(v, nil) }
	}
	var types []cty.Type
	seen, size := map[string]bool{}, 0
	for _, v := range values {
		if v.isUnknown() || v.isNull() {
			continue
		}
		ty := v.toCty().Type()
		if name := ty.GoString(); !seen[name] {
			seen[name], types, size = true, append(types, ty), size+len(name)
		}
	}
	if len(types) < 2 || size > maxUnified {
		return unchanged
	}
	unified, _ := convert.UnifyUnsafe(types)
	if unified == cty.NilType {
		return unchanged
	}
	return func(v *value) *value {
		if whole.has(vague) && v.isCollection() { // its unknown parts were taken for strings
			defer r.forgetFailures(r.failures)
			return waver(v, r.convert(v, unified, nil))
		}
		return r.convert(v, unified, nil)
	}
}

// waver marks the numbers and booleans that a conversion has not left as they
// are, or all of them if its result is nil.
func waver(v, converted *value) *value {
	if converted != nil && (v.kind != converted.kind || len(v.items) != len(converted.items) || len(v.fields) != len(converted.fields)) {
		converted = nil
	}
	switch {
	case !v.has(holdsScalar) || converted != nil && !v.isCollection():
		return v
	case !v.isCollection():
		v = v.clone()
		v.traits |= wavering
		return v
	}
	i := -1
	return v.mapParts(func(part *value) *value {
		switch i++; {
		case converted == nil:
			return waver(part, nil)
		case v.kind == tree.List:
			return waver(part, converted.items[i])
		}
		return waver(part, converted.fields[i].value)
	})
}

func distinct(items []*value) []*value {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item *value) bool {
		if item.has(vague) {
			return false
		}
		identity := item.identity()
		repeated := seen[identity]
		seen[identity] = true
		return repeated
	})
}

// inSetOrder sorts distinct items as Terraform iterates over a set.
func inSetOrder(items []*value) []*value {
	if !slices.ContainsFunc(items, func(item *value) bool { return item.kind != tree.String }) {
		slices.SortStableFunc(items, func(a, b *value) int { return strings.Compare(a.text, b.text) })
		return items
	}
	if anyVague(items...) {
		return items
	}
	rank := map[string]int{}
	for each := newList(items, tree.Pos{}).typed(cty.Set(cty.DynamicPseudoType)).toCty().ElementIterator(); each.Next(); {
		_, element := each.Element()
		rank[fromCty(element, tree.Pos{}, newString).identity()] = len(rank)
	}
	ranks := make(map[*value]int, len(items))
	for _, item := range items {
		ranks[item] = rank[item.identity()]
	}
	slices.SortStableFunc(items, func(a, b *value) int { return ranks[a] - ranks[b] })
	return items
}
