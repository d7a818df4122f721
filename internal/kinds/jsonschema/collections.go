package jsonschema

import (
	"cmp"
	"math"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// place is a value with the schemas that it has met. One branch of an allOf may
// require a field that another, perhaps of an outer object, makes read-only.
type place struct {
	outer   *place
	step    diag.Step
	schemas []*Schema
	// inherits is set once schemas has all that the outer place declares for this one.
	inherits bool
}

func (p *place) add(s *Schema) {
	if !slices.Contains(p.schemas, s) {
		p.schemas = append(p.schemas, s)
	}
}

func (p *place) parts() []*Schema {
	if p.outer != nil && !p.inherits {
		p.inherits = true
		key, isKey := p.step.Key()
		for _, part := range p.outer.parts() {
			if isKey {
				p.add(cmp.Or(part.Properties[key], part.AdditionalProperties))
			} else {
				p.add(part.Items)
			}
		}
	}
	return Parts(p.schemas...)
}

// member evaluates the field or item at an index of v.
func (e *evaluator) member(r *result, v *tree.Value, i int, s *Schema) {
	if s == nil || e.isDecided(r) {
		return
	}
	r.mark(i, v.Len())
	var value *tree.Value
	step := diag.Index(i)
	if v.Kind() == tree.List {
		value = v.Items()[i]
	} else if step, value = diag.Key(v.Fields()[i].Key), v.Fields()[i].Value; value.IsUnknown() {
		r.doubt() // it may turn out to be null, and so absent
		return
	}
	outcome := e.below(step, func() result { return e.evaluate(value, s) })
	if outcome.cause != nil {
		outcome.cause = &cause{step: step, below: outcome.cause}
	}
	r.join(result{verdict: outcome.verdict, cause: outcome.cause})
}

func (e *evaluator) below(step diag.Step, evaluate func() result) result {
	e.Push(step)
	e.place = &place{outer: e.place, step: step}
	r := evaluate()
	e.place = e.place.outer
	e.Pop()
	return r
}

// undeclared evaluates a field that only additionalProperties or unevaluatedProperties speaks of.
func (e *evaluator) undeclared(r *result, v *tree.Value, i int, s *Schema) {
	if field := v.Fields()[i]; s != nil && s.Never && !field.Value.IsUnknown() {
		r.mark(i, v.Len())
		e.refuse(r, diag.CodeUnknownField, func() string { return "unknown field" }, diag.Key(field.Key)).AtKey()
		return
	}
	e.member(r, v, i, s)
}

func (e *evaluator) list(r *result, v *tree.Value, s *Schema) {
	e.count(r, v.Len(), v.Len(), s.itemCount, "item")
	for i := range v.Items() {
		if i < len(s.PrefixItems) {
			e.member(r, v, i, s.PrefixItems[i])
		} else {
			e.member(r, v, i, s.Items)
		}
	}
	if s.uniqueItems {
		e.unique(r, v)
	}
	if s.contains == nil {
		return
	}
	var counts [fails + 1]int
	for i, item := range v.Items() {
		outcome := e.below(diag.Index(i), func() result { return e.try(item, s.contains) })
		if counts[outcome.verdict]++; outcome.verdict != fails {
			r.mark(i, v.Len())
		}
	}
	limits := span{cmp.Or(s.containsCount.least, tree.NewInt(1, tree.Pos{})), s.containsCount.most}
	e.count(r, counts[fits], counts[fits]+counts[unsure], limits, "matching item")
}

func (e *evaluator) unique(r *result, list *tree.Value) {
	seen := map[string][]*tree.Value{}
	for i, item := range list.Items() {
		switch identity := string(item.AppendIdentity(nil)); {
		case item.HasUnknown():
			r.doubt()
		case contains(seen[identity], item):
			e.refuse(r, diag.CodeValue, func() string { return "repeats an earlier item" }, diag.Index(i))
		default:
			seen[identity] = append(seen[identity], item)
		}
	}
}

func (e *evaluator) object(r *result, v *tree.Value, s *Schema) {
	least, most := 0, v.Len()
	if v.IsOpen() {
		most = math.MaxInt
		r.doubt()
	}
	for i, field := range v.Fields() {
		if !field.Value.IsUnknown() {
			least++
		}
		e.field(r, v, i, s)
	}
	e.count(r, least, most, s.keyCount, "key")
	e.required(r, v, s.Required, "")
	for _, needs := range s.dependencies {
		switch trigger := v.Get(needs.key); {
		case trigger == nil:
		case trigger.IsUnknown():
			r.doubt()
			r.markAll(v)
		case needs.schema != nil:
			r.join(e.evaluate(v, needs.schema))
		default:
			e.required(r, v, needs.required, ", since "+tree.Quote(needs.key)+" is set")
		}
	}
}

func (e *evaluator) field(r *result, v *tree.Value, i int, s *Schema) {
	key := v.Fields()[i].Key
	declared := s.Properties[key] != nil
	e.member(r, v, i, s.Properties[key])
	for _, property := range s.patternProperties {
		switch e.match(r, property.pattern, key) {
		case fits:
			declared = true
			e.member(r, v, i, property.schema)
		case unsure:
			declared = true
			r.mark(i, v.Len())
		}
	}
	if !declared {
		e.undeclared(r, v, i, s.AdditionalProperties)
	}
	if s.propertyNames == nil {
		return
	}
	name := tree.NewString(key, tree.Pos{})
	if v.HasSensitiveKeys() {
		name = name.AsSensitive()
	}
	switch outcome := e.try(name, s.propertyNames); outcome.verdict {
	case fails:
		e.refuse(r, diag.CodeValue, func() string { return "the key " + outcome.cause.String() }, diag.Key(key)).AtKey()
	case unsure:
		r.doubt()
	}
}

func (e *evaluator) required(r *result, object *tree.Value, names []string, reason string) {
	for _, name := range names {
		switch value := object.Get(name); {
		case e.isDecided(r):
			return
		case value.IsUnknown() || value == nil && object.IsOpen():
			r.doubt()
		case value == nil && !IsFlagged(Declarations(e.place.parts(), name), "readOnly"):
			e.refuse(r, diag.CodeRequired, func() string { return "required field is missing" + reason }, diag.Key(name))
		}
	}
}

func (e *evaluator) unevaluated(r *result, v *tree.Value, s *Schema) {
	for i := range v.Len() {
		switch {
		case r.evaluated != nil && r.evaluated[i]:
		case v.Kind() == tree.List:
			e.member(r, v, i, s.unevaluatedItems)
		default:
			e.undeclared(r, v, i, s.UnevaluatedProperties)
		}
	}
}
