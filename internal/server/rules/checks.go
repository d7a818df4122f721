package rules

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	cause "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds/exclusive"
	"github.com/morphcheck/morphcheck/internal/suggest"
)

func oneOf(choices ...string) check { return func(c cursor) { c.among(choices...) } }

func each(checks ...check) check { return func(c cursor) { c.each(checks...) } }

func keys(check check) check { return each(func(c cursor) { check(c.key()) }) }

// with needs a field of a definition that other places take without it.
func with(field string, checks ...check) check { return func(c cursor) { c.need(field, checks...) } }

// within is with for an optional field.
func within(field string, checks ...check) check { return func(c cursor) { c.may(field, checks...) } }

func forbidden(condition string) check { return func(c cursor) { c.forbid(condition) } }

// orEmpty lets through an empty text in a field that tells it from an absent one.
func orEmpty(check check) check {
	return func(c cursor) {
		if c.text() != "" {
			check(c)
		}
	}
}

// notNull spares a null item a report for each field that it lacks.
func notNull(c cursor) {
	if c.value.IsNull() {
		c.must("an object").WithHelp("give it a value, or remove the item")
	}
}

func notEmpty(c cursor) {
	if c.text() == "" {
		c.errorf("must not be empty")
	}
}

func between(low, high int64) check { return func(c cursor) { c.between(low, high) } }

func atLeast(low int64) check { return between(low, math.MaxInt64) }

func nonNegative(c cursor) { c.between(0, math.MaxInt64) }
func positive(c cursor)    { c.between(1, math.MaxInt64) }
func portNumber(c cursor)  { c.between(1, math.MaxUint16) }
func unixID(c cursor)      { c.between(0, math.MaxInt32) }

func (c cursor) between(low, high int64) {
	switch n := c.int(); {
	case n >= low && n <= high:
	case high == math.MaxInt64:
		c.must(fmt.Sprint("at least ", low))
	default:
		c.must(fmt.Sprintf("between %d and %d", low, high))
	}
}

func nonNegativeAmount(c cursor) { c.expect(c.quantity().Sign() >= 0, "at least 0") }
func positiveAmount(c cursor)    { c.expect(c.quantity().Sign() > 0, "more than 0") }

func maxLength(limit int) check {
	return func(c cursor) {
		if len(c.text()) > limit {
			c.must(fmt.Sprintf("at most %d bytes long", limit)).As(cause.ErrorTypeTooLong)
		}
	}
}

func maxItems(limit int) check {
	return func(c cursor) {
		if c.value.Len() > limit {
			c.errorf("has %d items, but must have at most %d", c.value.Len(), limit).As(cause.ErrorTypeTooMany)
		}
	}
}

// percent returns the number in a text such as "25%".
func percent(text string) (int64, bool) {
	digits, found := strings.CutSuffix(text, "%")
	if !found || digits == "" || strings.Trim(digits, "0123456789") != "" {
		return 0, false
	}
	n, _ := strconv.ParseInt(digits, 10, 64) // too many digits give the largest number
	return n, true
}

func countOrPercent(c cursor) {
	if !c.isText() {
		nonNegative(c)
	} else if _, ok := percent(c.text()); !ok {
		c.must(`a number without quotes, or a percentage such as "25%"`)
	}
}

func upTo100Percent(c cursor) {
	n, _ := percent(c.text())
	c.expect(n <= 100, "at most 100%")
}

// isZero reports whether a count or percentage is set, and is none.
func (c cursor) isZero() bool {
	n, _ := percent(c.text())
	return c.isSet() && n == 0 && c.int() == 0
}

// textSet finds the repeats among texts, which may come from several lists.
type textSet struct {
	few   [32]string // spares most lists a map
	count int
	more  map[string]bool
}

// repeats adds a text, and reports whether it was there already.
func (s *textSet) repeats(text string) bool {
	switch {
	case s.has(text):
		return true
	case s.count < len(s.few):
		s.few[s.count] = text
		s.count++
	case s.more == nil:
		s.more = map[string]bool{text: true}
	default:
		s.more[text] = true
	}
	return false
}

func (s *textSet) has(text string) bool {
	return slices.Contains(s.few[:s.count], text) || s.more[text]
}

func (s *textSet) all() iter.Seq[string] {
	return slices.Values(slices.AppendSeq(slices.Clone(s.few[:s.count]), maps.Keys(s.more)))
}

// distinct reports each item of a list that repeats an earlier one, or its
// field. What is unset or unknown repeats nothing.
func (s *textSet) distinct(list cursor, field ...string) {
	length := len(list.trail)
	for i := range list.value.Items() {
		if item := list.item(i).get(field...); item.knownSet() && !list.item(i).isDroppedVolume() && s.repeats(item.value.Literal()) {
			item.errorf("is %s again, but must be unique", item.show()).As(cause.ErrorTypeDuplicate)
		}
		list.trail = list.trail[:length]
	}
}

// collect adds a field of each item of a list.
func (s *textSet) collect(list cursor, field ...string) {
	for _, item := range list.items() {
		s.repeats(item.get(field...).text())
	}
}

// maxSuggested bounds the work of a suggestion, which each wrong reference repeats.
const maxSuggested = 200

// refer reports a text that is none of the collected names.
func (s *textSet) refer(c cursor, expected string) {
	if s.has(c.text()) {
		return
	}
	if finding := c.must(expected).As(cause.ErrorTypeNotFound); len(s.more) < maxSuggested && !c.value.IsSensitive() {
		finding.Suggest(suggest.Closest(c.text(), s.all()))
	}
}

// unique is a list whose items, or a field of them, must differ.
func unique(field ...string) check {
	return func(list cursor) {
		if list.value.Len() > 1 {
			new(textSet).distinct(list, field...)
		}
	}
}

// uniqueBy is a list whose items must differ in what identify returns, unless that is "".
func uniqueBy(what string, identify func(cursor) string) check {
	return func(list cursor) {
		if list.value.Len() > 1 {
			new(textSet).distinctBy(list, what, identify)
		}
	}
}

func (s *textSet) distinctBy(list cursor, what string, identify func(cursor) string) {
	length, readUnknown := len(list.trail), list.readUnknown
	for i := range list.value.Items() {
		item := list.item(i)
		if identity := identify(item); !list.readUnknown && identity != "" && s.repeats(identity) {
			item.errorf("has the same %s as an earlier item", what).As(cause.ErrorTypeDuplicate)
		}
		list.trail, list.readUnknown = list.trail[:length], readUnknown
	}
}

func atMostOne(fields ...string) check { return func(c cursor) { c.choice(fields) } }

func exactlyOne(fields ...string) check {
	return func(c cursor) {
		if c.choice(fields) == "" {
			atLeastOneOf(c, fields...)
		}
	}
}

func atLeastOneOf(c cursor, fields ...string) {
	if !slices.ContainsFunc(fields, func(field string) bool { return c.get(field).isSet() }) {
		c.report(diag.CodeRequired, "needs one of %s", either(fields))
	}
}

// choice returns the first of the fields that is set, and reports the others.
func (c cursor) choice(fields []string) string {
	var first string
	for _, field := range c.value.Fields() {
		if !slices.Contains(fields, field.Key) {
			continue
		}
		switch member := c.field(field.Key, field.Value); {
		case !member.knownSet():
		case first == "":
			first = field.Key
		default:
			member.forbid("together with " + strconv.Quote(first))
		}
	}
	return first
}

// union is an object whose discriminator says which member it has. The pairs
// are a value of the discriminator, then that value's member.
func union(discriminator string, pairs ...string) check {
	return func(c cursor) {
		chosen := c.get(discriminator)
		for i := 0; i < len(pairs); i += 2 {
			if member := c.get(pairs[i+1]); chosen.text() == pairs[i] && !member.knownSet() {
				member.missing("when " + discriminator + " is " + chosen.show())
				return
			}
		}
		for i := 0; i < len(pairs); i += 2 {
			if member := c.get(pairs[i+1]); chosen.text() != pairs[i] && member.knownSet() {
				member.forbid("unless " + discriminator + " is " + strconv.Quote(pairs[i]))
			}
		}
	}
}

// loneWildcard is a list in which "*" leaves no room for more.
func loneWildcard(list cursor) {
	if list.len() > 1 && list.has("*") {
		list.errorf(`has "*", so it must have no other item`)
	}
}

// modesOf is the union that package exclusive has for a definition, whose fields share one selector.
func modesOf(definition string) check {
	var pairs []string
	modes := exclusive.Modes(definition)
	for _, mode := range modes {
		pairs = append(pairs, mode.Value, mode.Field)
	}
	return union(modes[0].Selector, pairs...)
}
