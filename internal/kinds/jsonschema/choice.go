package jsonschema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

type choiceKind uint8

const (
	anyOf choiceKind = iota
	oneOf
	// subtypes are the definitions that include one with a discriminator. A value need fit none.
	subtypes
)

// choice is a set of branches, of which the value decides which apply.
type choice struct {
	kind     choiceKind
	branches []*Schema
	discriminator
}

// discriminator names the field whose value, the tag, picks a branch.
type discriminator struct {
	field   string
	mapping *tree.Value
}

func readDiscriminator(source *tree.Value) discriminator {
	if source.Kind() == tree.String { // Swagger 2
		return discriminator{field: source.Text()}
	}
	return discriminator{source.Get("propertyName").Text(), source.Get("mapping")}
}

// tags returns the values that pick a branch: those that the mapping gives it, or else
// the branch's own enum for the field, or else its name.
func (d discriminator) tags(branch *Schema) []*tree.Value {
	var tags []*tree.Value
	branch = branch.Target()
	for _, entry := range d.mapping.Fields() {
		if target := entry.Value.Text(); target != "" && (target == branch.address || target == branch.Name) {
			tags = append(tags, tree.NewString(entry.Key, tree.Pos{}))
		}
	}
	if tags != nil {
		return tags
	}
	for _, part := range Parts(Declarations(Parts(branch), d.field)...) {
		for _, enum := range part.Enums {
			if tags == nil || len(enum) < len(tags) {
				tags = enum
			}
		}
	}
	if name := tree.NewString(branch.Name, tree.Pos{}); branch.Name != "" && (tags == nil || contains(tags, name)) {
		return []*tree.Value{name}
	}
	return tags
}

// tagged returns the branches that a value's tag picks.
func (c *choice) tagged(v *tree.Value) []*Schema {
	tag := v.Get(c.field)
	if c.field == "" || tag == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.branches), func(branch *Schema) bool {
		return !slices.ContainsFunc(c.tags(branch), func(known *tree.Value) bool { return known.Literal() == tag.Literal() })
	})
}

// besideNull returns the other branch of "this or null", or nil.
func (c *choice) besideNull() *Schema {
	if c.kind == subtypes || !slices.ContainsFunc(c.branches, (*Schema).takesOnlyNull) {
		return nil
	}
	if others := slices.DeleteFunc(slices.Clone(c.branches), (*Schema).takesOnlyNull); len(others) == 1 {
		return others[0]
	}
	return nil
}

// isSettledBy reports whether a branch is among some parts, as when a subtype includes its type.
func (c *choice) isSettledBy(parts []*Schema) bool {
	return c.besideNull() != nil ||
		c.kind != anyOf && slices.ContainsFunc(c.branches, func(branch *Schema) bool { return slices.Contains(parts, branch.Target()) })
}

// attempt is a branch and how a value did in it.
type attempt struct {
	branch *Schema
	result
}

// attempts tries the branches that a value may be meant for.
func (e *evaluator) attempts(v *tree.Value, c *choice) (tried []attempt, counts [fails + 1]int) {
	branches := c.tagged(v)
	if len(branches) == 0 && c.kind != subtypes {
		branches = c.branches
	}
	for _, branch := range branches {
		outcome := e.try(v, branch)
		tried = append(tried, attempt{branch, outcome})
		counts[outcome.verdict]++
	}
	return tried, counts
}

func (e *evaluator) choose(r *result, v *tree.Value, c *choice) {
	tried, counts := e.attempts(v, c)
	switch {
	case len(tried) == 0:
	case c.kind == oneOf && counts[fits] > 1 && !v.IsNull(): // OpenAPI 3.0 cannot say "or null" but in each branch
		e.refuseSeveral(r, v, tried, counts[fits])
	case counts[fails] < len(tried):
		for _, one := range tried {
			if one.verdict != fails {
				r.join(result{evaluated: one.evaluated})
			}
		}
		if counts[fits] == 0 || c.kind == oneOf && counts[unsure] > 0 {
			r.doubt()
		}
		return
	default:
		e.refuseAll(r, v, c, tried)
	}
	if r.verdict == fails {
		r.markAll(v)
	}
}

func (e *evaluator) refuseSeveral(r *result, v *tree.Value, tried []attempt, count int) {
	e.refuse(r, diag.CodeValue, func() string {
		if present := slices.DeleteFunc(namesAlone(tried), func(name string) bool { return v.Get(name) == nil }); len(present) > 1 {
			return "has " + quoteAll(present, " and ") + ", but only one of them is allowed"
		}
		return fmt.Sprintf("is %s that fits %d of the schema's %d alternatives, but must fit exactly one", v.Describe(), count, len(tried))
	})
}

// refuseAll names the field at fault, if it can tell which branch was meant.
func (e *evaluator) refuseAll(r *result, v *tree.Value, c *choice, tried []attempt) {
	if meant := meantBranch(v, tried); meant != nil {
		if r.join(meant.result); !e.trying {
			e.evaluate(v, meant.branch)
		}
		return
	}
	if c.field != "" && v.Kind() == tree.Object && !v.Get(c.field).IsUnknown() && len(c.tagged(v)) == 0 {
		var tags []*tree.Value
		for _, branch := range c.branches {
			tags = append(tags, c.tags(branch)...)
		}
		if tag := v.Get(c.field); tag == nil {
			e.refuse(r, diag.CodeRequired, func() string { return "required field is missing" }, diag.Key(c.field))
			return
		} else if len(tags) > 0 {
			e.enum(r, tag, tags, diag.Key(c.field))
			return
		}
	}
	howMany := [...]string{anyOf: "at least one", oneOf: "exactly one", subtypes: "one"}[c.kind]
	finding := e.refuse(r, diag.CodeValue, func() string {
		if names := namesAlone(tried); len(names) > 1 {
			return "must have " + howMany + " of " + quoteAll(names, ", ")
		}
		return fmt.Sprintf("is %s that fits 0 of the schema's %d alternatives, but must fit %s", v.Describe(), len(tried), howMany)
	})
	if !e.trying && len(namesAlone(tried)) <= 1 {
		const shown = 4
		var reasons []string
		for _, one := range tried[:min(len(tried), shown)] {
			reasons = append(reasons, one.cause.String())
		}
		finding.WithHelp("fix one of these: " + strings.Join(reasons, "; or "))
	}
}

// namesAlone returns the fields of a choice in which each branch only requires one.
func namesAlone(tried []attempt) []string {
	var names []string
	for _, one := range tried {
		if len(one.branch.Required) != 1 || one.branch.Source.Without("title", "description").Len() > 1 {
			return nil
		}
		names = append(names, one.branch.Required[0])
	}
	return names
}

// meantBranch returns the only branch that the value's type leaves, or else its fields with an enum.
func meantBranch(v *tree.Value, tried []attempt) *attempt {
	for _, rulesOut := range []func(*Schema, *tree.Value) bool{(*Schema).refusesType, (*Schema).refusesTag} {
		if len(tried) > 1 {
			tried = slices.DeleteFunc(slices.Clone(tried), func(one attempt) bool {
				return slices.ContainsFunc(Parts(one.branch), func(part *Schema) bool { return rulesOut(part, v) })
			})
		}
	}
	if len(tried) != 1 {
		return nil
	}
	return &tried[0]
}

func (s *Schema) refusesType(v *tree.Value) bool {
	return s.Never || s.Types&typeOf(v) == 0 || s.takesOnlyNull() && !v.IsNull()
}

func (s *Schema) refusesTag(v *tree.Value) bool {
	return slices.ContainsFunc(v.Fields(), func(field tree.Field) bool {
		property := s.Properties[field.Key]
		return property != nil && !field.Value.HasUnknown() && !field.Value.IsNull() &&
			slices.ContainsFunc(property.Target().Enums, func(enum []*tree.Value) bool { return !contains(enum, field.Value) })
	})
}

// Chosen returns the [Alternatives] of some schemas that apply to a value, and theirs in
// turn. It leaves out a choice that hangs on an unknown, or that the value leaves open.
func Chosen(schemas []*Schema, v *tree.Value) []*Schema {
	e := newEvaluator(findings.New(v), schemas)
	var chosen []*Schema
	parts := Parts(schemas...)
	for i := 0; i < len(parts); i++ {
		for _, branch := range e.chosenIn(v, parts[i]) {
			if branch != nil && !slices.Contains(parts, branch) {
				chosen, parts = append(chosen, branch), Parts(append(parts, branch)...)
			}
		}
	}
	return chosen
}

func (e *evaluator) chosenIn(v *tree.Value, s *Schema) []*Schema {
	var chosen []*Schema
	for _, c := range s.choices {
		tried, counts := e.attempts(v, c)
		best := fits
		for best < fails && counts[best] == 0 {
			best++
		}
		tried = slices.DeleteFunc(tried, func(one attempt) bool { return one.verdict != best })
		if c.kind == anyOf && best == fits {
			for _, one := range tried {
				chosen = append(chosen, one.branch)
			}
		} else if meant := meantBranch(v, tried); meant != nil {
			chosen = append(chosen, meant.branch)
		}
	}
	if s.condition != nil {
		chosen = append(chosen, [...]*Schema{fits: s.then, fails: s.otherwise}[e.try(v, s.condition).verdict])
	}
	for _, needs := range s.dependencies {
		if trigger := v.Get(needs.key); trigger != nil && !trigger.IsUnknown() {
			chosen = append(chosen, needs.schema)
		}
	}
	return chosen
}
