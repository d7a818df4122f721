package kinds

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// This file reads the idioms of OpenAPI and JSON Schema that a CRD cannot use.

// referenceOf returns the $ref that a schema merely stands for. OpenAPI 3.0 wraps
// it in allOf, to put a description or a default beside it.
func referenceOf(source *tree.Value) *tree.Value {
	if ref := source.Get("$ref"); ref != nil {
		if slices.ContainsFunc(source.Fields(), refinesReference) {
			return nil
		}
		return ref
	}
	allOf := source.Get("allOf").Items()
	if len(allOf) != 1 {
		return nil
	}
	for _, field := range source.Fields() {
		switch key := field.Key; key {
		case "allOf", "description", "default", "title", "readOnly", "writeOnly", "x-kubernetes-map-type":
		default:
			if !strings.HasPrefix(key, "x-kubernetes-patch") {
				return nil
			}
		}
	}
	return referenceOf(allOf[0])
}

// refinesReference reports whether a keyword beside a $ref changes which values fit.
func refinesReference(field tree.Field) bool {
	switch field.Key {
	case "$ref":
		return false
	case "nullable", "x-nullable":
		return field.Value.IsTrue()
	case "properties", "required", "enum", "const":
		return true
	}
	return isConstraint(field)
}

var branchKeywords = []string{"allOf", "anyOf", "oneOf"}

// joinsReference reports whether a schema takes in the properties of a definition.
func joinsReference(source *tree.Value) bool {
	return source.Get("$ref") != nil || slices.ContainsFunc(branchKeywords, func(keyword string) bool {
		return slices.ContainsFunc(source.Get(keyword).Items(), joinsReference)
	})
}

func isNullable(source *tree.Value) bool {
	return source.Get("nullable").IsTrue() || source.Get("x-nullable").IsTrue() || slices.Contains(source.Get("type").Strings(), "null")
}

// withoutNullBranch rewrites "this or null" as "this, nullable".
func (r *build) withoutNullBranch(source *tree.Value) *tree.Value {
	for _, keyword := range []string{"anyOf", "oneOf"} {
		branches := source.Get(keyword).Items()
		if !slices.ContainsFunc(branches, r.takesOnlyNull) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(branches), r.takesOnlyNull)
		if len(others) == 1 {
			source, keyword, others = source.Without(keyword), "allOf", append(others, source.Get("allOf").Items()...)
		}
		source = source.With(keyword, tree.NewList(others, source.Pos())).With("nullable", tree.NewBool(true, source.Pos()))
	}
	return source
}

func (r *build) takesOnlyNull(branch *tree.Value) bool {
	if ref := branch.Get("$ref"); ref != nil && r.Resolve != nil {
		definition, _ := r.resolve(ref)
		branch = definition.Source
	}
	if name := branch.Get("type"); name.Text() == "null" || slices.Equal(name.Strings(), []string{"null"}) {
		return true
	}
	constant, enum := branch.Get("const"), branch.Get("enum").Items()
	return r.Resolve != nil && (constant != nil && constant.IsNull() || len(enum) == 1 && enum[0].IsNull())
}

// booleanSchema spells out the schemas true, which takes any value, and false, which takes none.
func booleanSchema(source *tree.Value) *tree.Value {
	anything := tree.NewObject(nil, source.Pos())
	if source.IsTrue() {
		return anything
	}
	return anything.With("not", anything)
}

// isFlagged reports whether a property, or the definition that it stands for,
// sets a keyword such as readOnly.
func (r *build) isFlagged(source *tree.Value, keyword string) bool {
	if r.Resolve == nil || r.goTyped {
		return false
	}
	if flag := source.Get(keyword); flag != nil {
		return flag.IsTrue()
	}
	if ref := source.Get("$ref"); ref != nil {
		definition, _ := r.resolve(ref)
		return definition.Source.Get(keyword).IsTrue()
	}
	return slices.ContainsFunc(r.withoutNullBranch(source).Get("allOf").Items(), func(branch *tree.Value) bool { return r.isFlagged(branch, keyword) })
}
