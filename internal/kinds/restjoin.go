package kinds

import (
	"cmp"
	"maps"
	"slices"

	"github.com/morphcheck/morphcheck/internal/kinds/jsonschema"
	"github.com/morphcheck/morphcheck/internal/tree"
)

type schemas = []*jsonschema.Schema

// joined is all that speaks of one value of a REST API.
type joined struct {
	// parts always apply, and optional ones for some values.
	parts, optional schemas
	// branches are the outermost of the optional ones, at each level of choice.
	branches schemas
}

func join(always, sometimes schemas) joined {
	all := joined{parts: jsonschema.Parts(always...)}
	seen := map[*jsonschema.Schema]bool{}
	for _, part := range all.parts {
		seen[part] = true
	}
	all.branches = slices.Concat(sometimes, jsonschema.Alternatives(all.parts))
	for i := 0; i < len(all.branches); i++ {
		parts := jsonschema.Parts(all.branches[i])
		fresh := slices.DeleteFunc(slices.Clone(parts), func(part *jsonschema.Schema) bool { return seen[part] })
		for _, part := range fresh {
			seen[part] = true
		}
		if all.optional = append(all.optional, fresh...); len(fresh) > 0 {
			for _, next := range jsonschema.Alternatives(parts) {
				if !seen[next] && !slices.Contains(all.branches, next) {
					all.branches = append(all.branches, next)
				}
			}
		}
	}
	return all
}

func (j *joiner) fill(node *Node, sometimes schemas) {
	all := join(node.Schemas, sometimes)
	if len(all.branches) > 0 {
		node.brancher = j.RESTBuilder
	}
	if len(node.Schemas) == 1 {
		node.Definition = node.Schemas[0].Name
	}
	node.Cyclic = slices.ContainsFunc(slices.Concat(node.Schemas, sometimes), func(s *jsonschema.Schema) bool { return s.Recursive })
	annotate(node, all.parts)
	node.Nullable = isNullableAmong(node.Schemas, slices.Concat(all.parts, all.optional))
	node.Shape, node.shapeIsImplied = shapeOfParts(all.parts)
	if node.Shape == Any || node.Shape == List {
		node.Items = j.items(all)
	}
	if node.Shape == Any || node.Shape == Object {
		node.Values = j.values(all)
		j.properties(node, all)
	}
	for _, part := range all.parts {
		if base, isForeign := part.Foreign.(*Node); isForeign {
			node.include(base)
		}
	}
	if node.Shape == Any || node.Shape == Object && node.Values == nil && (len(node.Properties) == 0 || all.hasOpenBranch()) {
		node.PreserveUnknown = true
	}
	if node.Shape == Object && node.Values == nil && !node.PreserveUnknown {
		for _, name := range node.Required { // or no value could be valid
			node.declare(Property{Name: name, Node: freeForm(false)})
		}
	}
	node.index()
}

func annotate(node *Node, parts schemas) {
	keyword := func(name string) *tree.Value { return jsonschema.Keyword(parts, name) }
	node.Format, node.Description, node.Default = keyword("format").Text(), keyword("description").Text(), defaultAmong(parts)
	node.PreserveUnknown = keyword("x-kubernetes-preserve-unknown-fields").IsTrue()
	node.ListType, node.ListKeys = keyword("x-kubernetes-list-type").Text(), keyword("x-kubernetes-list-map-keys").Strings()
	node.MapType = keyword("x-kubernetes-map-type").Text()
	for _, part := range parts {
		node.Required = append(node.Required, part.Required...)
		for _, enum := range part.Enums {
			if node.Enum == nil {
				node.Enum = slices.Clone(enum)
			}
			node.Enum = slices.DeleteFunc(node.Enum, func(allowed *tree.Value) bool {
				return !slices.ContainsFunc(enum, func(other *tree.Value) bool { return tree.EqualExactly(allowed, other) })
			})
		}
	}
}

func defaultAmong(parts schemas) *tree.Value {
	if value := jsonschema.Keyword(parts, "default"); value != nil {
		return value.Unplaced()
	}
	return nil
}

// isNullableAmong does not count a schema that merely says nothing of null, or a
// request would hold a null for each such field that is not set.
func isNullableAmong(always, parts schemas) bool {
	return slices.ContainsFunc(parts, (*jsonschema.Schema).NamesNull) && jsonschema.Allow(always, tree.NewNull(tree.Pos{}))
}

var shapesByTypes = map[jsonschema.Types]Shape{jsonschema.Boolean: Bool, jsonschema.Integer: Integer, jsonschema.Number: Number,
	jsonschema.String: String, jsonschema.Array: List, jsonschema.Object: Object}

func shapeOfParts(parts schemas) (shape Shape, isImplied bool) {
	types := jsonschema.AnyType
	for _, part := range parts {
		types &= part.Types
		switch base, isForeign := part.Foreign.(*Node); {
		case isForeign:
			return base.Shape, false
		case part.Source.Get("x-kubernetes-int-or-string").IsTrue() || part.Source.Get("format").Text() == "int-or-string":
			return IntOrString, false
		case part.Properties != nil || part.AdditionalProperties != nil:
			shape = Object
		case part.Items != nil || part.Source.Get("items") != nil:
			shape = cmp.Or(shape, List)
		}
	}
	if types == jsonschema.AnyType {
		return shape, true
	}
	return shapesByTypes[types&^jsonschema.Null], false
}

func itemsOf(s *jsonschema.Schema) *jsonschema.Schema  { return s.Items }
func valuesOf(s *jsonschema.Schema) *jsonschema.Schema { return s.AdditionalProperties }

func subschemas(parts schemas, of func(*jsonschema.Schema) *jsonschema.Schema) schemas {
	var found schemas
	for _, part := range parts {
		if s := of(part); s != nil {
			found = append(found, s)
		}
	}
	return found
}

func allowsSome(s *jsonschema.Schema) bool { return s != nil && !s.Never }

// takesOtherKeys reports whether a schema says that an object has keys beyond its properties.
func takesOtherKeys(s *jsonschema.Schema) bool {
	return s.HasPatternProperties() || allowsSome(s.AdditionalProperties) || allowsSome(s.UnevaluatedProperties) || s.Foreign != nil
}

func hasProperties(s *jsonschema.Schema) bool { return len(s.Properties) > 0 }

// hasOpenBranch reports whether some branch takes fields that no schema names.
func (all joined) hasOpenBranch() bool {
	if slices.ContainsFunc(all.optional, takesOtherKeys) {
		return true
	}
	if slices.ContainsFunc(all.parts, hasProperties) {
		return false
	}
	return slices.ContainsFunc(all.parts, (*jsonschema.Schema).IsConditional) || slices.ContainsFunc(all.branches, func(branch *jsonschema.Schema) bool {
		parts := jsonschema.Parts(branch)
		return slices.ContainsFunc(parts, func(s *jsonschema.Schema) bool { return s.Types&^jsonschema.Null == jsonschema.Object }) &&
			len(jsonschema.Alternatives(parts)) == 0 &&
			!slices.ContainsFunc(parts, func(s *jsonschema.Schema) bool { return hasProperties(s) || s.AdditionalProperties != nil })
	})
}

func freeForm(nullable bool) *Node {
	return &Node{Plain: true, PreserveUnknown: true, Nullable: nullable}
}

// items returns the node of every item, or nil if they are free-form or a tuple.
func (j *joiner) items(all joined) *Node {
	items := subschemas(all.parts, itemsOf)
	if items == nil || slices.ContainsFunc(all.parts, func(s *jsonschema.Schema) bool { return s.PrefixItems != nil }) {
		return nil
	}
	return j.member(items, subschemas(all.optional, itemsOf))
}

// values returns the node of the keys that are no properties, or nil if there are none.
func (j *joiner) values(all joined) *Node {
	values := subschemas(all.parts, valuesOf)
	switch {
	case slices.ContainsFunc(all.parts, (*jsonschema.Schema).HasPatternProperties):
		return freeForm(false)
	case slices.ContainsFunc(values, func(s *jsonschema.Schema) bool { return s.Never }):
		return nil
	case values != nil:
		return j.member(values, subschemas(all.optional, valuesOf))
	case slices.ContainsFunc(all.parts, func(s *jsonschema.Schema) bool { return allowsSome(s.UnevaluatedProperties) }):
		return freeForm(false)
	}
	return nil
}

// member returns the node of a field or an item. Branches add to one that has a structure,
// and leave a free-form one as it is.
func (j *joiner) member(always, sometimes schemas) *Node {
	if sometimes != nil && !slices.ContainsFunc(jsonschema.Parts(always...), func(s *jsonschema.Schema) bool {
		return hasProperties(s) || s.Items != nil || s.AdditionalProperties != nil
	}) {
		sometimes = nil
	}
	return j.node(always, sometimes)
}

func (j *joiner) properties(node *Node, all joined) {
	names := map[string]bool{}
	for _, part := range slices.Concat(all.parts, all.optional) {
		for name := range part.Properties {
			names[name] = true
		}
	}
	isOpen := node.Values != nil || all.hasOpenBranch()
	for _, name := range slices.Sorted(maps.Keys(names)) {
		always, sometimes := jsonschema.Declarations(all.parts, name), jsonschema.Declarations(all.optional, name)
		property := Property{Name: name}
		if always == nil {
			j.declareInBranches(&property, sometimes, isOpen)
		} else {
			parts := jsonschema.Parts(always...)
			property.Node, property.Default = j.member(always, sometimes), defaultAmong(parts)
			property.Description = jsonschema.Keyword(parts, "description").Text()
			property.ReadOnly, property.WriteOnly = jsonschema.IsFlagged(always, "readOnly"), jsonschema.IsFlagged(always, "writeOnly")
		}
		node.Properties = append(node.Properties, property)
	}
}

// declareInBranches fills in a property that only branches declare. It has no default, and
// is free-form if they disagree, or if another branch takes any value under its name.
func (j *joiner) declareInBranches(property *Property, declarations schemas, isOpen bool) {
	property.Description = jsonschema.Keyword(jsonschema.Parts(declarations...), "description").Text()
	property.ReadOnly, property.WriteOnly = true, true
	agree, nullable := !isOpen, false
	for _, s := range declarations {
		property.ReadOnly = property.ReadOnly && jsonschema.IsFlagged(schemas{s}, "readOnly")
		property.WriteOnly = property.WriteOnly && jsonschema.IsFlagged(schemas{s}, "writeOnly")
		agree = agree && tree.EqualExactly(s.Source, declarations[0].Source)
		nullable = nullable || isNullableAmong(schemas{s}, jsonschema.Parts(s))
	}
	if property.Node = freeForm(nullable); agree {
		property.Node = j.node(declarations[:1], nil)
	}
}

// include joins in a schema of Kubernetes' own.
func (n *Node) include(base *Node) {
	for _, property := range base.Properties {
		n.declare(property)
	}
	n.Items, n.Values, n.PreserveUnknown = cmp.Or(n.Items, base.Items), cmp.Or(n.Values, base.Values), n.PreserveUnknown || base.PreserveUnknown
	n.Constraints = cmp.Or(n.Constraints, &Constraints{})
	n.Constraints.AllOf = append(n.Constraints.AllOf, base)
}
