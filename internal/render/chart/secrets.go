package chart

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// shortestSecret keeps a value such as "1" from being found in every text.
const shortestSecret = 4

// spellings returns the forms in which a template may print a value.
func spellings(value *tree.Value) []string {
	text := strings.TrimSpace(value.Literal())
	if value.Kind() != tree.String && value.Kind() != tree.Number || len(text) < shortestSecret {
		return nil
	}
	escaped := strconv.Quote(text)
	forms := []string{text, escaped[1 : len(escaped)-1], base64.StdEncoding.EncodeToString([]byte(value.Literal())),
		strings.ToUpper(text), strings.ToLower(text)}
	for line := range strings.Lines(text) { // which may be printed with another indentation
		if line = strings.TrimSpace(line); line != text && len(line) >= shortestSecret {
			forms = append(forms, line)
		}
	}
	if value.Kind() == tree.Number {
		forms = append(forms, strconv.FormatFloat(value.Float(), 'g', -1, 64))
	}
	return forms
}

// withoutValues returns a failure's message with the path of each value in place of its text, since
// any value may be meant for a Secret. The position is that of the value, if the failure is about one.
func (r *Result) withoutValues(cause *engine.Failure) (message string, pos tree.Pos) {
	if message = cause.Message; cause.Cause == engine.Overrun {
		return message, pos
	}
	type replacement struct{ text, path string }
	var replacements []replacement
	var named []tree.Pos
	for _, values := range [...]*tree.Value{r.values.Value, r.defaults} {
		for path, part := range partsOf(values) {
			if cause.Text != "" && part.Value.Text() == cause.Text {
				return r.describe(path) + " fails as a template" + withoutText(message), part.Value.Pos()
			}
			for _, text := range spellings(part.Value) {
				if strings.Contains(message, text) && (part.Value.IsSensitive() || !r.chart.spellsOut(text)) {
					replacements = append(replacements, replacement{text, "<" + r.describe(path) + ">"})
					if values == r.values.Value {
						named = append(named, part.Value.Pos())
					}
				}
			}
		}
	}
	if cause.Text != "" {
		return "the text given to tpl fails" + withoutText(message), pos
	}
	slices.SortStableFunc(replacements, func(a, b replacement) int { return cmp.Compare(len(b.text), len(a.text)) })
	var pairs []string
	for _, each := range replacements {
		pairs = append(pairs, each.text, each.path)
	}
	if named = slices.Compact(named); len(named) == 1 {
		pos = named[0]
	}
	return strings.NewReplacer(pairs...).Replace(message), pos
}

// withoutText keeps Go's own words of an error within tpl, which also quotes pieces of the text.
func withoutText(message string) string {
	for _, words := range [...]string{"nil pointer evaluating", "unclosed action", "unexpected EOF", "bad character", "not defined",
		"undefined variable", "unterminated", "missing value", "can't evaluate field", "wrong type for value", "wrong number of args",
		"no template is named", "unexpected"} {
		if strings.Contains(message, words) {
			return ": " + strings.NewReplacer("not defined", "a function is not defined", "nil pointer evaluating", "it reads a field of nil",
				"no template is named", "it includes a template that is not defined").Replace(words)
		}
	}
	return ""
}

// spellsOut reports whether a template has a text itself, so that it is no secret of the user's.
func (c *Chart) spellsOut(text string) bool {
	return slices.ContainsFunc(c.templates[1:], func(t *template) bool { return bytes.Contains(t.Text, []byte(text)) })
}

// showsSecret reports whether a failure's message is another with other sensitive values, as when a template prints a piece of one.
func showsSecret(failed, secretsAltered *rendering) bool {
	if secretsAltered.Failure == nil || !slices.Equal(failed.Failure.Places, secretsAltered.Failure.Places) {
		return failed.Failure.Cause == engine.Refused && failed.unreadable == nil
	}
	return failed.Failure.Message != secretsAltered.Failure.Message
}

// concealed marks each part of a document that hangs on a sensitive value. Other is its counterpart with other secrets, or nil.
func (r *Result) concealed(d, other *document) *tree.Value {
	if other != nil {
		return concealDifferences(d.value, other.value)
	}
	// With nothing to compare, only what a template spells out is surely safe, and what names the object unless it holds a secret.
	var secrets []string
	for _, part := range partsOf(r.values.Value) {
		if part.Value.IsSensitive() {
			secrets = append(secrets, spellings(part.Value)...)
		}
	}
	holdsSecret := func(text string) bool {
		return slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) })
	}
	naming := []*tree.Value{d.value.Get("apiVersion"), d.value.Get("kind"), d.value.Dig("metadata", "name"), d.value.Dig("metadata", "namespace")}
	return d.value.Rewrite(func(part *tree.Value) *tree.Value {
		switch {
		case slices.ContainsFunc(part.Fields(), func(field tree.Field) bool { return holdsSecret(field.Key) }):
			return part.WithSensitiveKeys()
		case !isScalar(part):
			return part
		case holdsSecret(part.Literal()):
			return part.AsSensitive()
		case slices.Contains(naming, part), d.isFixed(part):
			return part
		}
		return part.AsSensitive()
	})
}

// isFixed reports whether a scalar is spelt out in its template. One of several lines may have an action on any.
func (d *document) isFixed(scalar *tree.Value) bool {
	if !d.origin(scalar.Pos().Line).IsFixed {
		return false
	}
	return bytes.Contains(d.lineAt(scalar.Pos().Line), []byte(scalar.Text()))
}

func concealDifferences(a, b *tree.Value) *tree.Value {
	switch {
	case a.Kind() == tree.Object && b.Kind() == tree.Object:
		keysDiffer := false
		a = a.MapFields(func(field tree.Field) *tree.Value {
			keysDiffer = keysDiffer || b.Get(field.Key) == nil
			return concealDifferences(field.Value, b.Get(field.Key))
		})
		if keysDiffer {
			return a.WithSensitiveKeys()
		}
		return a
	case a.Kind() == tree.List && b.Kind() == tree.List && a.Len() == b.Len():
		return a.MapItems(func(i int, item *tree.Value) *tree.Value { return concealDifferences(item, b.Items()[i]) })
	case b != nil && tree.Equal(a, b):
		return a
	}
	return a.AsSensitive()
}
