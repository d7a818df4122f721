package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Formats returns what a text must be if it is not in a format, and otherwise "".
type Formats func(format, text string) string

// Check reports each way in which the body of a request fails some schemas. A
// read-only field is not required there. A keyword that cannot be enforced is a
// warning, and what hangs on an unknown value passes.
func Check(c *findings.Collector, v *tree.Value, schemas []*Schema, formats Formats) {
	e := newEvaluator(c, schemas)
	e.formats = formats
	for _, s := range schemas {
		e.evaluate(v, s)
	}
}

// Allow reports whether a value may fit all of some schemas.
func Allow(schemas []*Schema, v *tree.Value) bool {
	e := newEvaluator(findings.New(v), schemas)
	return !slices.ContainsFunc(schemas, func(s *Schema) bool { return e.try(v, s).verdict == fails })
}

type verdict uint8

const (
	fits verdict = iota
	// unsure hangs on an unknown value, or on a keyword that is not enforced.
	unsure
	fails
)

// result is the outcome of one schema on one value.
type result struct {
	verdict verdict
	// evaluated marks the fields or items that some keyword has dealt with. Nil marks none.
	evaluated []bool
	cause     *cause
}

// cause is the first reason for a failure: a message, or a step towards it.
type cause struct {
	message func() string
	step    diag.Step
	below   *cause
}

func (c *cause) String() string {
	var path diag.Path
	for ; c.below != nil; c = c.below {
		path = append(path, c.step)
	}
	return diag.Diagnostic{Path: tree.ReportedPath(path), Message: c.message()}.Error()
}

func (r *result) doubt() { r.verdict = max(r.verdict, unsure) }

// join takes in the outcome of a subschema on the same value.
func (r *result) join(other result) {
	if r.verdict = max(r.verdict, other.verdict); r.cause == nil {
		r.cause = other.cause
	}
	for i, done := range other.evaluated {
		if done {
			r.mark(i, len(other.evaluated))
		}
	}
}

func (r *result) mark(i, among int) {
	if r.evaluated == nil {
		r.evaluated = make([]bool, among)
	}
	r.evaluated[i] = true
}

// markAll keeps the unevaluated keywords from repeating a mistake, or from judging what we could not.
func (r *result) markAll(v *tree.Value) { r.evaluated = slices.Repeat([]bool{true}, v.Len()) }

type evaluator struct {
	*findings.Collector
	formats Formats
	// trying is set while a branch is tried, whose mistakes are not reported.
	trying bool
	place  *place
	// known has the outcomes of named schemas, so that nested choices cost no more than their sum.
	known       map[evaluation]result
	suggestions suggest.Budget
}

type evaluation struct {
	value  *tree.Value
	schema *Schema
	trying bool
}

func newEvaluator(c *findings.Collector, schemas []*Schema) *evaluator {
	return &evaluator{Collector: c, place: &place{schemas: slices.Clone(schemas)}, known: map[evaluation]result{}}
}

// refuse records a mistake, at the current path or a step below it. The message is built only if it is needed.
func (e *evaluator) refuse(r *result, code diag.Code, message func() string, steps ...diag.Step) *findings.Finding {
	why := &cause{message: message}
	for _, step := range steps {
		why = &cause{step: step, below: why}
	}
	if r.join(result{verdict: fails, cause: why}); e.trying {
		return &findings.Finding{}
	}
	return e.Errorf(code, "%s", message()).Below(steps...)
}

func (e *evaluator) must(r *result, v *tree.Value, format string, args ...any) *findings.Finding {
	return e.refuse(r, diag.CodeValue, func() string { return "is " + v.Show() + ", but must " + fmt.Sprintf(format, args...) })
}

func (e *evaluator) cannotEnforce(r *result, why string) {
	r.doubt()
	e.Warnf(diag.CodeMissingSchema, "is not wholly checked: the schema's %s", why)
}

// try evaluates a branch without reporting its mistakes.
func (e *evaluator) try(v *tree.Value, s *Schema) result {
	outer := e.trying
	e.trying = true
	r := e.evaluate(v, s)
	e.trying = outer
	return r
}

func (e *evaluator) evaluate(v *tree.Value, s *Schema) result {
	if s.Name == "" {
		return e.keywords(v, s)
	}
	key := evaluation{v, s, e.trying}
	r, found := e.known[key]
	if !found {
		e.known[key] = result{} // a subtype includes the type that chose it
		r = e.keywords(v, s)
		e.known[key] = r
	}
	return r
}

func (e *evaluator) keywords(v *tree.Value, s *Schema) (r result) {
	switch {
	case v.IsUnknown() || s.Foreign != nil:
		r.doubt()
		r.markAll(v)
		return r
	case s.Never:
		e.refuse(&r, diag.CodeValue, func() string { return "is not allowed here" })
		return r
	case v.IsNull() && s.nullable:
		return r
	case s.Types&typeOf(v) == 0:
		e.refuse(&r, diag.CodeType, func() string { return "is " + v.Describe() + ", but must be " + s.Types.noun() })
		return r
	}
	for _, why := range s.unenforced {
		e.cannotEnforce(&r, why)
		r.markAll(v)
	}
	for _, enum := range s.Enums {
		e.enum(&r, v, enum)
	}
	switch v.Kind() {
	case tree.String:
		e.text(&r, v, s)
	case tree.Number:
		e.number(&r, v, s)
	case tree.List:
		e.list(&r, v, s)
	case tree.Object:
		e.place.add(s)
		e.object(&r, v, s)
	}
	if !e.isDecided(&r) {
		e.applicators(&r, v, s)
		e.unevaluated(&r, v, s)
	}
	return r
}

// isDecided reports whether a branch that is being tried needs no further look.
func (e *evaluator) isDecided(r *result) bool { return e.trying && r.verdict == fails }

func (e *evaluator) applicators(r *result, v *tree.Value, s *Schema) {
	for _, included := range s.allOf {
		r.join(e.evaluate(v, included))
	}
	for _, choice := range s.choices {
		e.choose(r, v, choice)
	}
	if s.not != nil {
		switch e.try(v, s.not).verdict {
		case fits:
			e.refuse(r, diag.CodeValue, func() string { return forbidden(v, s.not) })
		case unsure:
			r.doubt()
		}
	}
	if s.condition == nil {
		return
	}
	outcome := s.otherwise
	switch condition := e.try(v, s.condition); condition.verdict {
	case unsure:
		r.doubt()
		r.markAll(v)
		return
	case fits:
		r.join(condition)
		outcome = s.then
	}
	if outcome != nil {
		r.join(e.evaluate(v, outcome))
	}
}

func forbidden(v *tree.Value, not *Schema) string {
	if len(not.Required) > 0 && not.Source.Len() == 1 && v.Kind() == tree.Object {
		return "must not have " + quoteAll(not.Required, " together with ")
	}
	return "is " + v.Describe() + `, which the schema rules out with "not"`
}

func quoteAll(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = tree.Quote(name)
	}
	return strings.Join(quoted, separator)
}
