package kinds

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// structure is what decides a node's type, gathered from a schema and its
// branches. An OpenAPI document may declare a type or a property in a branch alone.
type structure struct {
	typed         *tree.Value // the schema that says which type it is
	items, values *tree.Value
	properties    map[string]*tree.Value
	seen          map[string]bool
	bases         []*Node // finished nodes among the allOf branches, or nil
	nullable      bool    // the schema that says the type allows null
	isTuple       bool    // items does not describe every item
}

func (r *build) structureOf(source *tree.Value) structure {
	var s structure
	r.gather(&s, source)
	return s
}

func (r *build) gather(s *structure, source *tree.Value) {
	if ref := source.Get("$ref"); ref != nil {
		if s.seen[ref.Text()] {
			return
		}
		if s.seen == nil {
			s.seen = map[string]bool{}
		}
		s.seen[ref.Text()] = true
		if definition, found := r.resolve(ref); found {
			r.gather(s, definition.Source)
			s.bases = append(s.bases, definition.Node)
		}
	}
	source = r.withoutNullBranch(source)
	s.nullable = s.nullable || s.typed == nil && isNullable(source)
	s.isTuple = s.isTuple || source.Get("prefixItems") != nil
	if s.typed == nil && (source.Get("type") != nil || source.Get("format") != nil || source.Get("x-kubernetes-int-or-string").IsTrue()) {
		s.typed = source
	}
	if s.items == nil {
		s.items = source.Get("items")
	}
	if s.values == nil {
		s.values = source.Get("additionalProperties")
	}
	if source.Get("patternProperties").Len() > 0 { // which keys they allow is not checked
		s.values = tree.NewObject([]tree.Field{{Key: "x-kubernetes-preserve-unknown-fields", Value: tree.NewBool(true, tree.Pos{})}}, source.Pos())
	}
	s.declare(r.keyword(source, "properties", tree.Object).Fields())
	for _, branch := range source.Get("allOf").Items() {
		r.gather(s, branch)
	}
	if r.Resolve != nil { // a CRD declares everything outside its branches too
		r.gatherAlternatives(s, slices.Concat(source.Get("oneOf").Items(), source.Get("anyOf").Items()))
	}
}

func (s *structure) declare(fields []tree.Field) {
	for _, field := range fields {
		if s.properties == nil {
			s.properties = make(map[string]*tree.Value, len(fields))
		}
		if s.properties[field.Key] == nil {
			s.properties[field.Key] = field.Value
		}
	}
}

// gatherAlternatives joins the properties of oneOf and anyOf branches. One on
// which they disagree is free-form, and is judged by the branches alone.
func (r *build) gatherAlternatives(s *structure, branches []*tree.Value) {
	if len(branches) == 0 {
		return
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	joined := map[string]*tree.Value{}
	for _, branch := range branches {
		alternative := structure{seen: s.seen}
		r.gather(&alternative, branch)
		for name, source := range alternative.properties {
			if other := joined[name]; other != nil && !tree.Equal(other, source) {
				source = tree.NewObject(nil, source.Pos())
			}
			joined[name] = source
		}
	}
	for name, source := range joined {
		s.declare([]tree.Field{{Key: name, Value: source}})
	}
}

func (r *build) shape(s structure, definition string) Shape {
	format := s.typed.Get("format").Text()
	switch {
	case s.typed.Get("x-kubernetes-int-or-string").IsTrue() || format == "int-or-string" && r.Resolve != nil:
		return IntOrString
	case format == "quantity" && r.goTyped || strings.HasSuffix(definition, ".resource.Quantity"):
		return Quantity
	}
	name := s.typed.Get("type")
	if name.Kind() == tree.List { // OpenAPI 3.1
		names := slices.DeleteFunc(slices.Clone(name.Items()), func(v *tree.Value) bool { return v.Text() == "null" })
		if len(names) != 1 {
			return Any
		}
		name = names[0]
	}
	switch name.Literal() {
	case "", "null":
		for _, base := range s.bases {
			if base != nil {
				return base.Shape
			}
		}
		return Any
	case "boolean":
		return Bool
	case "integer":
		return Integer
	case "number":
		return Number
	case "string":
		return String
	case "array":
		return List
	case "object":
		return Object
	}
	r.path = append(r.path, diag.Key("type"))
	r.fail(name, "is %s, but must be one of array, boolean, integer, number, object and string", name.Describe())
	r.path = r.path[:len(r.path)-1]
	return Any
}
