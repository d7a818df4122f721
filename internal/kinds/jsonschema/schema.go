// Package jsonschema reads the schemas of a REST API as JSON Schema means them,
// and checks values against them. It knows draft 2020-12, and the older forms that
// Swagger 2 and OpenAPI 3.0 use. Kubernetes' own schemas never come here, since its
// server reads several keywords otherwise.
//
// A [Compiler] makes each [Schema], and [Check] reports a value's mistakes. Unlike
// other validators it takes values that are partly unknown, and costs nothing at start-up.
package jsonschema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// Types is a set of JSON types.
type Types uint8

// The types. Number holds Integer.
const (
	Null Types = 1 << iota
	Boolean
	Integer
	fraction
	String
	Array
	Object

	Number  = Integer | fraction
	AnyType = Null | Boolean | Number | String | Array | Object
)

var typesByName = map[string]Types{"null": Null, "boolean": Boolean, "integer": Integer, "number": Number,
	"string": String, "file": String, "array": Array, "object": Object}

func typeOf(v *tree.Value) Types {
	if v.IsWhole() {
		return Integer
	}
	return [...]Types{tree.Null: Null, tree.Bool: Boolean, tree.Number: fraction, tree.String: String, tree.List: Array, tree.Object: Object}[v.Kind()]
}

// noun names the types in a message: "a string or an integer".
func (t Types) noun() string {
	var nouns []string
	for _, known := range []struct {
		types Types
		noun  string
	}{{Boolean, "a boolean"}, {Number, "a number"}, {Integer, "an integer"}, {String, "a string"}, {Array, "a list"}, {Object, "an object"}, {Null, "null"}} {
		if t&known.types == known.types {
			nouns, t = append(nouns, known.noun), t&^known.types
		}
	}
	return strings.Join(nouns, " or ")
}

// Schema is one compiled schema. Schemas are shared, may form cycles, and never
// change once they are compiled.
type Schema struct {
	// ID differs between the schemas of one Compiler.
	ID int
	// Source has the keywords that assert nothing, such as description.
	Source *tree.Value
	// Name is set on the target of a $ref.
	Name string
	// Foreign is what Document.Adopt gave for a schema that is not ours to read.
	// Such a schema has no keywords here.
	Foreign any
	// Recursive is set on a schema that holds itself, if it has or includes a name.
	Recursive bool
	// Never is set on the schema false.
	Never bool

	Types Types
	// Enums has the lists of enum and const. A value must be in each.
	Enums    [][]*tree.Value
	Required []string

	Properties            map[string]*Schema
	AdditionalProperties  *Schema
	UnevaluatedProperties *Schema
	Items                 *Schema
	PrefixItems           []*Schema

	address  string // the $ref that leads here
	nullable bool
	format   string
	// unenforced says why each keyword that we cannot enforce is not.
	unenforced []string

	minimum, maximum, above, below, multipleOf *tree.Value
	length, itemCount, keyCount, containsCount span
	pattern                                    *pattern
	uniqueItems                                bool
	contains, unevaluatedItems, propertyNames  *Schema
	patternProperties                          []patternProperty
	dependencies                               []dependency

	// allOf starts with the target of $ref.
	allOf                           []*Schema
	choices                         []*choice
	not, condition, then, otherwise *Schema

	// beside has each subschema that applies to the same value, and within each that applies to a part of it.
	beside, within []*Schema
}

// span bounds a count. A nil bound is absent.
type span struct{ least, most *tree.Value }

type pattern struct {
	text    string
	compile func() (*regexp.Regexp, error)
}

type patternProperty struct {
	*pattern
	schema *Schema
}

// dependency is what an object must also meet if it has a key.
type dependency struct {
	key      string
	required []string
	schema   *Schema
}

// Parts returns some schemas and all that they include for every value, outermost
// first: by $ref, by allOf, and as the branch beside null in "this or null".
func Parts(schemas ...*Schema) []*Schema {
	var parts []*Schema
	var add func(*Schema)
	add = func(s *Schema) {
		if s == nil || slices.Contains(parts, s) {
			return
		}
		parts = append(parts, s)
		for _, included := range s.allOf {
			add(included)
		}
		for _, choice := range s.choices {
			add(choice.besideNull())
		}
	}
	for _, s := range schemas {
		add(s)
	}
	return parts
}

// Alternatives returns what some parts include for certain values only: the
// branches of oneOf and anyOf, conditions and their outcomes, and subtypes.
func Alternatives(parts []*Schema) []*Schema {
	var found []*Schema
	for _, part := range parts {
		for _, choice := range part.choices {
			if !choice.isSettledBy(parts) {
				found = append(found, choice.branches...)
			}
		}
		found = append(found, part.condition, part.then, part.otherwise)
		for _, dependency := range part.dependencies {
			found = append(found, dependency.schema)
		}
	}
	return slices.DeleteFunc(found, func(s *Schema) bool { return s == nil || s.Never || s.takesOnlyNull() })
}

// Target returns the definition that a schema merely stands for, or the schema itself.
func (s *Schema) Target() *Schema {
	for len(s.allOf) == 1 && s.Name == "" && !slices.ContainsFunc(s.Source.Fields(), refines) {
		s = s.allOf[0]
	}
	return s
}

// refines reports whether a keyword beside a lone $ref or allOf may change which values fit.
func refines(field tree.Field) bool {
	switch key := field.Key; key {
	case "$ref", "allOf", "description", "summary", "title", "default", "readOnly", "writeOnly", "example", "examples",
		"deprecated", "externalDocs", "xml", "$comment":
		return false
	case "nullable", "x-nullable":
		return field.Value.IsTrue()
	default:
		return !strings.HasPrefix(key, "x-") || strings.HasPrefix(key, "x-kubernetes-") && !strings.HasPrefix(key, "x-kubernetes-patch")
	}
}

// Keyword returns a keyword's value in the first of some schemas that has it, or nil.
func Keyword(schemas []*Schema, name string) *tree.Value {
	for _, s := range schemas {
		if value := s.Source.Get(name); !value.IsNull() {
			return value
		}
	}
	return nil
}

// IsFlagged reports whether any declaration of a field sets a keyword such as
// readOnly. One's own "false" goes before the "true" of what it refers to.
func IsFlagged(declarations []*Schema, flag string) bool {
	return slices.ContainsFunc(declarations, func(s *Schema) bool {
		return s.Source.Get(flag).IsTrue() || s.Source.Get(flag) == nil &&
			slices.ContainsFunc(Parts(s), func(part *Schema) bool { return part.Source.Get(flag).IsTrue() })
	})
}

// Declarations returns the schemas that some parts give a field by its name.
func Declarations(parts []*Schema, name string) []*Schema {
	var found []*Schema
	for _, part := range parts {
		if s := part.Properties[name]; s != nil {
			found = append(found, s)
		}
	}
	return found
}

// HasPatternProperties reports whether the schema describes keys by a pattern.
func (s *Schema) HasPatternProperties() bool { return len(s.patternProperties) > 0 }

// IsConditional reports whether the schema has a part that a value need not meet, by "if" or by a dependency.
func (s *Schema) IsConditional() bool { return s.condition != nil || len(s.dependencies) > 0 }

// NamesNull reports whether the schema, or one of its branches, says in so many words that null is a value.
func (s *Schema) NamesNull() bool {
	return s.nullable ||
		slices.ContainsFunc(s.Enums, func(enum []*tree.Value) bool { return slices.ContainsFunc(enum, (*tree.Value).IsNull) }) ||
		slices.ContainsFunc(s.choices, func(c *choice) bool {
			return slices.ContainsFunc(c.branches, func(branch *Schema) bool { return branch.Target().nullable || branch.takesOnlyNull() })
		})
}

func (s *Schema) takesOnlyNull() bool {
	s = s.Target()
	return s.Types == Null || slices.ContainsFunc(s.Enums, func(enum []*tree.Value) bool { return len(enum) == 1 && enum[0].IsNull() })
}
