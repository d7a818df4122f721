package funcs

import (
	"encoding/base64"
	"hash"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/morphcheck/morphcheck/internal/terraform/codec"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func toBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func base64decode(c *call, texts []string) *partial.Value {
	decoded, err := base64.StdEncoding.DecodeString(texts[0])
	if err != nil || !utf8.Valid(decoded) {
		return c.refuse()
	}
	return partial.String(string(decoded), c.pos)
}

func digest(newHash func() hash.Hash, encode func([]byte) string) func(string) string {
	return func(text string) string {
		h := newHash()
		h.Write([]byte(text))
		return encode(h.Sum(nil))
	}
}

// onKnownText is textual for a function whose result a hole could change anywhere.
func (c *call) onKnownText(f function.Function) *partial.Value {
	if partial.AnyUnknown(c.args...) {
		return c.unknown()
	}
	return c.textual(f)
}

// mayMake spends on so many results before the library makes them.
func (c *call) mayMake(results int) bool { return c.budget.Spend(limits.LibraryCost * results) }

// matches counts up to as many matches of a pattern as the budget could pay for.
func (c *call) matches(pattern *regexp.Regexp, text string) int {
	if !c.budget.SpendBytes(len(text) * (1 + len(pattern.String())/8)) {
		return limits.Steps
	}
	return len(pattern.FindAllStringIndex(text, limits.Steps))
}

func (c *call) regexall() *partial.Value {
	if pattern, err := regexp.Compile(c.args[0].Text()); err == nil && !c.mayMake(c.matches(pattern, c.args[1].Text())*(pattern.NumSubexp()+1)) {
		return partial.OverBudget(c.budget, c.pos)
	}
	return c.onKnownText(stdlib.RegexAllFunc)
}

func (c *call) csvdecode() *partial.Value {
	if text := c.args[0].Text(); !c.mayMake(strings.Count(text, ",") + strings.Count(text, "\n")) {
		return partial.OverBudget(c.budget, c.pos)
	}
	return c.library(stdlib.CSVDecodeFunc)
}

// format refuses a width, or a number of repeats, that would fill the memory.
func (c *call) format(f function.Function) *partial.Value {
	layout, all := c.args[0], partial.List(c.args[1:], c.pos)
	size, rows := len(layout.Text()), 1
	_, verbs, _ := strings.Cut(layout.Text(), "%")
	for verb := range strings.SplitSeq(verbs, "%") {
		flags := verb[:len(verb)-len(strings.TrimLeft(verb, "+-# .[]0123456789"))]
		for digits := range strings.FieldsFuncSeq(flags, func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.Atoi(digits)
			size += min(width, limits.ValueSize)
		}
		if strings.Contains(flags, "[") {
			size += all.Size()
		}
	}
	if c.name == "formatlist" {
		for _, arg := range c.args {
			if rows = max(rows, len(arg.Items())); arg.Kind() == tree.String {
				size += arg.Size()
			}
		}
	}
	switch {
	case size > limits.ValueSize/rows:
		return partial.TooLarge(c.pos)
	case layout.HasUnknown():
		return c.unknown()
	}
	v := c.textual(f)
	if v.IsUnknown() && all.HasUnknown() && !v.Cause().IsReported() && layout.HasManifest() { // a hole is no number
		return codec.IdentityOnly(layout, partial.Because(c.pos, "format is given a value that is not known"), c.pos)
	}
	return v
}

func (c *call) indent() *partial.Value {
	spaces, known := types.Integer(c.budget, c.args[0])
	switch {
	case !known || spaces < 0:
		return c.refuse()
	case spaces > limits.ValueSize/(strings.Count(c.args[1].Text(), "\n")+1):
		return partial.TooLarge(c.pos)
	}
	return c.textual(stdlib.IndentFunc)
}

func (c *call) split() *partial.Value {
	separator, text := c.args[0], c.args[1]
	switch {
	case separator.HasUnknown() || text.HasUnknown() && !text.IsMultiline():
		return c.unknown()
	case !c.mayMake(strings.Count(text.Text(), separator.Text())):
		return partial.OverBudget(c.budget, c.pos)
	}
	return c.textual(stdlib.SplitFunc)
}

// replace takes a search between slashes for a regular expression.
func (c *call) replace() *partial.Value {
	text, search, replacement := c.args[0], c.args[1], c.args[2]
	if text.IsReformatted() {
		text = codec.Reformat(c.budget, text, c.pos)
	}
	switch {
	case text.IsUnknown():
		return partial.UnknownFrom(c.pos, text, search, replacement)
	case search.HasUnknown():
		return codec.IdentityOnly(text, partial.Because(c.pos, "replace searches for text that is not known"), c.pos)
	}
	f, growth := stdlib.ReplaceFunc, strings.Count(text.Text(), search.Text())*len(replacement.Text())
	if written := search.Text(); len(written) > 1 && strings.HasPrefix(written, "/") && strings.HasSuffix(written, "/") {
		f, search = stdlib.RegexReplaceFunc, search.Slice(1, len(written)-1)
		pattern, err := regexp.Compile(search.Text())
		if err != nil {
			return c.refuse()
		}
		matches := c.matches(pattern, text.Text())
		if !c.budget.Spend(matches) {
			return partial.OverBudget(c.budget, c.pos)
		}
		growth = matches*len(replacement.Text()) + strings.Count(replacement.Text(), "$")*len(text.Text())
	}
	if growth > limits.ValueSize {
		return partial.TooLarge(c.pos)
	}
	c.args = []*partial.Value{text, search, replacement}
	v := c.textual(f)
	if text.HasUnknown() && !v.HasUnknown() { // the pattern has eaten the holes
		return c.unknown()
	}
	return v
}

func (c *call) join() *partial.Value {
	separator := c.convert(c.args[0], cty.String)
	if !separator.IsText() {
		return c.refuse()
	}
	c.args = c.args[1:]
	v := Join(c.budget, c.concat(), separator, c.pos)
	if v.HasUnknown() && !v.IsMultiline() && !separator.IsMultiline() && len(v.Branches()) == 0 {
		return partial.UnknownFrom(c.pos, v)
	}
	return v
}

// Join is the function join, and gives the result of a for directive.
func Join(budget *limits.Budget, list, separator *partial.Value, pos tree.Pos) *partial.Value {
	if list.Kind() != tree.List {
		return partial.UnknownFrom(pos, list)
	}
	var parts []*partial.Value
	for i, item := range list.Items() {
		if i > 0 && separator.Text() != "" {
			parts = append(parts, separator)
		}
		part := Interpolate(budget, item, item.Pos())
		if item.IsOptional() {
			part = part.Repeated()
		}
		parts = append(parts, part)
	}
	return Concatenate(budget, parts, pos).FailingWith(list)
}

// Interpolate returns the text that a value contributes to a template.
func Interpolate(budget *limits.Budget, v *partial.Value, pos tree.Pos) *partial.Value {
	if v.IsNull() {
		v = partial.Failf(pos, "null cannot be put into a string")
	}
	return types.Convert(budget, v, cty.String).Interpolated(pos).ComputedFrom(v)
}

// Concatenate joins the parts of a template, on each of their branches too.
func Concatenate(budget *limits.Budget, parts []*partial.Value, pos tree.Pos) *partial.Value {
	return partial.Across(budget, parts, func(parts []*partial.Value) *partial.Value {
		size, spans := 0, 0
		for _, part := range parts {
			size, spans = size+len(part.Text()), spans+max(len(part.Spans()), 1)
		}
		if size <= limits.ValueSize && (!budget.SpendBytes(size) || !budget.Spend(spans)) {
			return partial.OverBudget(budget, pos)
		}
		return partial.Concat(parts, pos)
	})
}
