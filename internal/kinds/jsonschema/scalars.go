package jsonschema

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func contains(enum []*tree.Value, v *tree.Value) bool {
	return slices.ContainsFunc(enum, func(allowed *tree.Value) bool { return tree.EqualExactly(allowed, v) })
}

func (e *evaluator) enum(r *result, v *tree.Value, enum []*tree.Value, steps ...diag.Step) {
	if v.HasUnknown() {
		r.doubt()
		return
	}
	if contains(enum, v) {
		return
	}
	finding := e.refuse(r, diag.CodeValue, func() string {
		const shown = 12
		var choices []string
		for _, allowed := range enum[:min(len(enum), shown)] {
			choices = append(choices, allowed.Show())
		}
		switch more := len(enum) - shown; {
		case len(enum) == 0:
			return "is not allowed here"
		case slices.ContainsFunc(enum, func(allowed *tree.Value) bool { return allowed.Kind() == v.Kind() && allowed.Len()+v.Len() > 0 }):
			return "is " + v.Show() + ", but not one that the schema lists"
		case len(enum) == 1:
			return "is " + v.Show() + ", but must be " + choices[0]
		case more > 0:
			choices = append(choices, fmt.Sprintf("and %d more", more))
		}
		return "is " + v.Show() + ", but must be one of " + strings.Join(choices, ", ")
	}, steps...)
	if !e.trying && v.Text() != "" && !v.IsSensitive() && e.suggestions.Spend() {
		finding.Suggest(suggest.Closest(v.Text(), slices.Values(tree.NewList(enum, tree.Pos{}).Strings())))
	}
}

// count checks a number of things that is known to be from least to most.
func (e *evaluator) count(r *result, least, most int, limits span, unit string) {
	has := func(count int, limit string, bound *tree.Value) {
		e.refuse(r, diag.CodeValue, func() string {
			if count != 1 {
				unit += "s"
			}
			return fmt.Sprintf("has %d %s, but %s %s", count, unit, limit, bound.Show())
		})
	}
	switch {
	case limits.least != nil && float64(most) < limits.least.Float():
		has(most, "must have at least", limits.least)
	case limits.most != nil && float64(least) > limits.most.Float():
		has(least, "may have at most", limits.most)
	case limits.least != nil && float64(least) < limits.least.Float(), limits.most != nil && float64(most) > limits.most.Float():
		r.doubt()
	}
}

func (e *evaluator) text(r *result, v *tree.Value, s *Schema) {
	length := utf8.RuneCountInString(v.Text())
	e.count(r, length, length, s.length, "character")
	if s.pattern != nil && e.match(r, s.pattern, v.Text()) == fails {
		e.must(r, v, "match the pattern %s", tree.Shorten(s.pattern.text, 200))
	}
	if s.format != "" && e.formats != nil {
		if wanted := e.formats(s.format, v.Text()); wanted != "" {
			e.must(r, v, "be %s", wanted)
		}
	}
}

func (e *evaluator) match(r *result, p *pattern, text string) verdict {
	switch compiled, err := p.compile(); {
	case err != nil:
		e.cannotEnforce(r, "pattern "+tree.Shorten(p.text, 200)+" is beyond Go's regular expressions")
		return unsure
	case compiled.MatchString(text):
		return fits
	}
	return fails
}

// exact returns the decimal that was written, in which 19.99 is a multiple of 0.01.
func exact(number *tree.Value) *big.Rat {
	rational, _ := new(big.Rat).SetString(number.Literal()) // a literal is always a finite decimal
	return rational
}

func (e *evaluator) number(r *result, v *tree.Value, s *Schema) {
	value := exact(v)
	if s.minimum != nil && value.Cmp(exact(s.minimum)) < 0 {
		e.must(r, v, "be at least %s", s.minimum.Show())
	}
	if s.above != nil && value.Cmp(exact(s.above)) <= 0 {
		e.must(r, v, "be more than %s", s.above.Show())
	}
	if s.maximum != nil && value.Cmp(exact(s.maximum)) > 0 {
		e.must(r, v, "be at most %s", s.maximum.Show())
	}
	if s.below != nil && value.Cmp(exact(s.below)) >= 0 {
		e.must(r, v, "be less than %s", s.below.Show())
	}
	if s.multipleOf != nil && !new(big.Rat).Quo(value, exact(s.multipleOf)).IsInt() {
		e.must(r, v, "be a multiple of %s", s.multipleOf.Show())
	}
	if !fitsFormat(value, s.format) {
		e.must(r, v, "fit the format %s", s.format)
	}
}

var integerBits = map[string]int{"int8": 8, "int16": 16, "int32": 32, "int64": 64}

func fitsFormat(value *big.Rat, format string) bool {
	if format == "float" {
		rounded, _ := value.Float32()
		return !math.IsInf(float64(rounded), 0)
	}
	signed, isUnsigned := strings.CutPrefix(format, "u")
	switch bits, whole := integerBits[signed], value.Num(); {
	case bits == 0 || !value.IsInt():
		return true
	case isUnsigned:
		return whole.Sign() >= 0 && whole.BitLen() <= bits
	case whole.Sign() < 0:
		return new(big.Int).Not(whole).BitLen() < bits
	default:
		return whole.BitLen() < bits
	}
}
