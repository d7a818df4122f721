package jsonschema

import (
	"regexp"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// keywords reads the keywords of one schema. The forms of different drafts never
// clash, and documents mix them, so each is read whatever the document's version.
type keywords struct {
	*compilation
	s *Schema
}

// get returns a keyword's value, which is nil if it is absent or of the wrong kind.
func (k keywords) get(name string, want Types) *tree.Value {
	value := k.s.Source.Get(name)
	if value.IsNull() {
		return nil
	}
	if typeOf(value)&want == 0 {
		k.fail(value, diag.Path{diag.Key(name)}, "is %s, but must be %s", value.Describe(), want.noun())
		return nil
	}
	return value
}

// sub compiles a subschema, and records it among the schema's edges.
func (k keywords) sub(edges *[]*Schema, source *tree.Value, steps ...diag.Step) *Schema {
	s := k.inline(source, steps...)
	if s != nil {
		*edges = append(*edges, s)
	}
	return s
}

func (k keywords) one(edges *[]*Schema, name string) *Schema {
	return k.sub(edges, k.get(name, Object|Boolean), diag.Key(name))
}

func (k keywords) many(edges *[]*Schema, name string) []*Schema {
	var schemas []*Schema
	for i, source := range k.get(name, Array).Items() {
		schemas = append(schemas, k.sub(edges, source, diag.Key(name), diag.Index(i)))
	}
	return schemas
}

func (k keywords) span(least, most string) span {
	return span{k.get(least, Number), k.get(most, Number)}
}

func (k keywords) types() {
	s, written := k.s, k.get("type", String|Array)
	names := written.Items()
	if written.Kind() == tree.String {
		names = []*tree.Value{written}
	}
	if len(names) > 0 {
		s.Types = 0
	}
	for _, name := range names {
		if typesByName[name.Literal()] == 0 {
			k.fail(name, diag.Path{diag.Key("type")}, "is %s, but must be one of array, boolean, integer, number, object and string", name.Describe())
		}
		s.Types |= typesByName[name.Literal()]
	}
	s.nullable = len(names) > 0 && s.Types&Null != 0 || k.get("nullable", Boolean).IsTrue() || s.Source.Get("x-nullable").IsTrue()
	if s.format = k.get("format", String).Text(); s.format == "int-or-string" || s.Source.Get("x-kubernetes-int-or-string").IsTrue() {
		s.Types = Integer | String
	}
}

func (k keywords) scalars() {
	s := k.s
	if enum := k.get("enum", Array); enum != nil {
		s.Enums = append(s.Enums, enum.Items())
	}
	if constant := s.Source.Get("const"); constant != nil {
		s.Enums = append(s.Enums, []*tree.Value{constant})
	}
	s.minimum, s.above = k.bound("minimum", "exclusiveMinimum")
	s.maximum, s.below = k.bound("maximum", "exclusiveMaximum")
	if s.multipleOf = k.get("multipleOf", Number); s.multipleOf != nil && s.multipleOf.Float() <= 0 {
		s.unenforced, s.multipleOf = append(s.unenforced, "multipleOf is "+s.multipleOf.Show()), nil
	}
	s.length = k.span("minLength", "maxLength")
	if text := k.get("pattern", String); text != nil {
		s.pattern = newPattern(text.Text())
	}
}

// bound reads an exclusive limit as a number of its own or, before OpenAPI 3.1, as a flag.
func (k keywords) bound(name, exclusiveName string) (inclusive, exclusive *tree.Value) {
	inclusive, exclusive = k.get(name, Number), k.get(exclusiveName, Number|Boolean)
	switch {
	case exclusive.IsTrue():
		return nil, inclusive
	case exclusive.Kind() == tree.Bool:
		return inclusive, nil
	}
	return inclusive, exclusive
}

func newPattern(text string) *pattern {
	return &pattern{text, sync.OnceValues(func() (*regexp.Regexp, error) {
		// ECMAScript writes \u00e9 where Go writes \x{00e9}.
		return regexp.Compile(escapes().ReplaceAllStringFunc(text, func(escape string) string {
			if len(escape) == len(`\u0000`) {
				return `\x{` + escape[len(`\u`):] + `}`
			}
			return escape
		}))
	})}
}

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(u[0-9a-fA-F]{4}|.)`) })

func (k keywords) lists() {
	s := k.s
	if s.Source.Get("items").Kind() == tree.List { // a tuple before draft 2020-12
		s.PrefixItems, s.Items = k.many(&s.within, "items"), k.one(&s.within, "additionalItems")
	} else {
		s.PrefixItems, s.Items = k.many(&s.within, "prefixItems"), k.one(&s.within, "items")
	}
	s.contains, s.unevaluatedItems = k.one(&s.within, "contains"), k.one(&s.within, "unevaluatedItems")
	s.itemCount, s.containsCount = k.span("minItems", "maxItems"), k.span("minContains", "maxContains")
	s.uniqueItems = k.get("uniqueItems", Boolean).IsTrue()
}

func (k keywords) objects() {
	s := k.s
	if properties := k.get("properties", Object); properties != nil {
		s.Properties = make(map[string]*Schema, properties.Len())
		for _, field := range properties.Fields() {
			s.Properties[field.Key] = k.sub(&s.within, field.Value, diag.Key("properties"), diag.Key(field.Key))
		}
	}
	for _, field := range k.get("patternProperties", Object).Fields() {
		s.patternProperties = append(s.patternProperties,
			patternProperty{newPattern(field.Key), k.sub(&s.within, field.Value, diag.Key("patternProperties"), diag.Key(field.Key))})
	}
	s.AdditionalProperties, s.UnevaluatedProperties = k.one(&s.within, "additionalProperties"), k.one(&s.within, "unevaluatedProperties")
	s.propertyNames = k.one(&s.within, "propertyNames")
	s.Required, s.keyCount = k.get("required", Array).Strings(), k.span("minProperties", "maxProperties")
	for _, name := range []string{"dependentRequired", "dependentSchemas", "dependencies"} {
		for _, field := range k.get(name, Object).Fields() {
			needs := dependency{key: field.Key, required: field.Value.Strings()}
			if field.Value.Kind() != tree.List {
				needs.schema = k.sub(&s.beside, field.Value, diag.Key(name), diag.Key(field.Key))
			}
			s.dependencies = append(s.dependencies, needs)
		}
	}
}

func (k keywords) applicators() {
	s := k.s
	if ref := k.get("$ref", String); ref != nil {
		s.allOf = []*Schema{k.reference(ref)}
		s.beside = append(s.beside, s.allOf...)
	}
	s.allOf = append(s.allOf, k.many(&s.beside, "allOf")...)
	for _, name := range []string{"$dynamicRef", "$recursiveRef"} {
		if s.Source.Get(name) != nil {
			s.unenforced = append(s.unenforced, name+" is not supported")
		}
	}
	s.not = k.one(&s.beside, "not")
	if s.condition = k.one(&s.beside, "if"); s.condition != nil {
		s.then, s.otherwise = k.one(&s.beside, "then"), k.one(&s.beside, "else")
	}

	tag := readDiscriminator(k.get("discriminator", Object|String))
	for kind, name := range [...]string{anyOf: "anyOf", oneOf: "oneOf"} {
		if branches := k.many(&s.beside, name); len(branches) > 0 {
			s.choices = append(s.choices, &choice{choiceKind(kind), branches, tag})
		}
	}
	if tag.field == "" || len(s.choices) > 0 || s.address == "" {
		return
	}
	family := &choice{kind: subtypes, discriminator: tag}
	for _, ref := range k.Subtypes(s.address) {
		family.branches = append(family.branches, k.reference(tree.NewString(ref, s.Source.Pos())))
	}
	s.choices, s.beside = append(s.choices, family), slices.Concat(s.beside, family.branches)
}
