package kinds

import (
	"regexp"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// keyword returns a keyword's value, which is nil if it is absent or of the wrong kind.
func (r *build) keyword(source *tree.Value, name string, kind tree.Kind) *tree.Value {
	value := source.Get(name)
	if value.IsNull() {
		return nil
	}
	if value.Kind() == kind {
		return value
	}
	want := [...]Shape{tree.Bool: Bool, tree.Number: Number, tree.String: String, tree.List: List, tree.Object: Object}[kind]
	r.path = append(r.path, diag.Key(name))
	r.fail(value, "is %s, but must be %s", value.Describe(), want.Noun())
	r.path = r.path[:len(r.path)-1]
	return nil
}

func defaultOf(source *tree.Value) *tree.Value {
	if value := source.Get("default"); !value.IsNull() {
		return value.Unplaced() // a mistake in it is shown where the manifest omits the field
	}
	return nil
}

func (r *build) annotations(node *Node, source *tree.Value) {
	node.Format = r.keyword(source, "format", tree.String).Text()
	node.Description = source.Get("description").Text()
	node.Nullable = r.keyword(source, "nullable", tree.Bool).IsTrue() || isNullable(source)
	node.PreserveUnknown = r.keyword(source, "x-kubernetes-preserve-unknown-fields", tree.Bool).IsTrue()
	node.ListType = r.keyword(source, "x-kubernetes-list-type", tree.String).Text()
	node.ListKeys = r.keyword(source, "x-kubernetes-list-map-keys", tree.List).Strings()
	node.MapType = r.keyword(source, "x-kubernetes-map-type", tree.String).Text()
	node.Default = defaultOf(source)
	node.Required = r.keyword(source, "required", tree.List).Strings()
	node.Enum = r.keyword(source, "enum", tree.List).Items()
	if constant := source.Get("const"); constant != nil {
		node.Enum = []*tree.Value{constant}
	}
	for _, rule := range r.keyword(source, "x-kubernetes-validations", tree.List).Items() {
		node.Rules = append(node.Rules, Rule{
			Rule: rule.Get("rule").Text(), Message: rule.Get("message").Text(),
			MessageExpression: rule.Get("messageExpression").Text(), FieldPath: rule.Get("fieldPath").Text(),
			Reason: rule.Get("reason").Text(), OptionalOldSelf: rule.Get("optionalOldSelf").IsTrue(),
		})
	}
}

func isConstraint(field tree.Field) bool {
	switch field.Key {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "minItems",
		"maxItems", "minProperties", "maxProperties", "uniqueItems", "pattern", "allOf", "anyOf", "oneOf", "not", "$ref":
		return true
	}
	return false
}

func (r *build) constraints(source *tree.Value) *Constraints {
	if !slices.ContainsFunc(source.Fields(), isConstraint) {
		return nil
	}
	c := &Constraints{
		MultipleOf: r.keyword(source, "multipleOf", tree.Number),
		MinLength:  r.count(source, "minLength"), MaxLength: r.count(source, "maxLength"),
		MinItems: r.count(source, "minItems"), MaxItems: r.count(source, "maxItems"),
		MinProperties: r.count(source, "minProperties"), MaxProperties: r.count(source, "maxProperties"),
		UniqueItems: r.keyword(source, "uniqueItems", tree.Bool).IsTrue(),
		Pattern:     r.keyword(source, "pattern", tree.String).Text(),
		AllOf:       r.branches(source, "allOf"), AnyOf: r.branches(source, "anyOf"), OneOf: r.branches(source, "oneOf"),
	}
	c.Minimum, c.ExclusiveMinimum = r.bound(source, "minimum", "exclusiveMinimum")
	c.Maximum, c.ExclusiveMaximum = r.bound(source, "maximum", "exclusiveMaximum")
	if c.Pattern != "" {
		c.Regexp = sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(c.Pattern) })
	}
	if not := r.keyword(source, "not", tree.Object); not != nil {
		c.Not = r.below(not, diag.Key("not"))
	}
	if ref := source.Get("$ref"); ref != nil { // a definition that is another's alias
		c.AllOf = append(c.AllOf, r.reference(ref))
	}
	return c
}

func (r *build) bound(source *tree.Value, name, exclusiveName string) (limit *tree.Value, exclusive bool) {
	if limit := source.Get(exclusiveName); limit.Kind() == tree.Number { // OpenAPI 3.1
		return limit, true
	}
	return r.keyword(source, name, tree.Number), r.keyword(source, exclusiveName, tree.Bool).IsTrue()
}

func (r *build) count(source *tree.Value, name string) *int64 {
	if n, whole := r.keyword(source, name, tree.Number).Int(); whole {
		return &n
	}
	return nil
}

func (r *build) branches(source *tree.Value, name string) []*Node {
	var nodes []*Node
	for i, branch := range r.keyword(source, name, tree.List).Items() {
		nodes = append(nodes, r.below(branch, diag.Key(name), diag.Index(i)))
	}
	return nodes
}
