package rules

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// report records an error, unless it rests on something unknown or the place
// already has one. The result can be refined either way.
func (c cursor) report(code diag.Code, format string, args ...any) *findings.Finding {
	if c.readUnknown || c.unknown || c.isWaived() {
		return &findings.Finding{}
	}
	path := c.path()
	text := path.String()
	if c.reported[text] && !c.isKey {
		return &findings.Finding{}
	}
	if c.reported == nil {
		c.reported, c.reportedSteps = map[string]bool{}, map[diag.Step]bool{}
	}
	// An object that only lacks a field stays readable, so that one run names all that it lacks.
	lacksField := code == diag.CodeRequired && c.value.Kind() == tree.Object && c.node.Element() == nil
	if c.reported[text] = true; len(path) > 0 && !lacksField {
		c.reportedSteps[path[len(path)-1]] = true
	}
	c.errors++
	path = c.pathInManifest(path)
	finding := c.collector.Errorf(code, format, args...).Below(path...)
	if c.isKept(path) {
		finding.WithHelp("the manifest does not set this, but the server keeps it from the stored object")
	}
	if c.isKey {
		finding.AtKey()
	}
	return finding
}

// warnf records one of the server's warnings, unless it rests on something unknown.
func (c cursor) warnf(format string, args ...any) *findings.Finding {
	if c.readUnknown || c.unknown {
		return &findings.Finding{}
	}
	finding := c.collector.Warnf(diag.CodeServerWarning, format, args...).Below(c.pathInManifest(c.path())...)
	if c.isKey {
		finding.AtKey()
	}
	return finding
}

func (c cursor) errorf(format string, args ...any) *findings.Finding {
	return c.report(diag.CodeValue, format, args...)
}

// must reports what the value should have been.
func (c cursor) must(expected string) *findings.Finding {
	switch n, _ := c.value.Int(); {
	case c.isKey:
		return c.errorf("the key must be %s", expected)
	case c.value == nil:
		return c.report(diag.CodeRequired, "required field is missing: it must be %s", expected)
	case n != c.wrapped(c.value):
		return c.errorf("is %s, which wraps around at 32 bits, but must be %s", c.show(), expected)
	case len(c.value.Text()) > longText && !c.value.IsSensitive():
		return c.errorf("is %s (%d bytes), but must be %s", c.show(), len(c.value.Text()), expected)
	}
	return c.errorf("is %s, but must be %s", c.show(), expected)
}

// longText is the size from which a message gives a text's length, since that is then the likely fault.
const longText = 60

func (c cursor) expect(ok bool, expected string) {
	if !ok {
		c.must(expected)
	}
}

func (c cursor) show() string { return c.value.Show() }

// missing reports a field that is not set. The condition may be empty.
func (c cursor) missing(condition string) *findings.Finding {
	message := "required field is missing"
	if c.value != nil {
		message = "required field is empty"
		if c.value.Kind() == tree.Number {
			message = "required field is 0"
		}
	}
	if condition != "" {
		message += " (needed " + condition + ")"
	}
	return c.report(diag.CodeRequired, "%s", message)
}

// require reports the value if it is not set.
func (c cursor) require(condition string) {
	if !c.knownSet() {
		c.missing(condition)
	}
}

// forbid reports the value if it is set.
func (c cursor) forbid(condition string) {
	if c.knownSet() {
		c.errorf("must not be set %s", condition).AtKey().As(field.ErrorTypeForbidden)
	}
}

// forbidEvenEmpty is forbid where the server also tells an empty list from none.
func (c cursor) forbidEvenEmpty(condition string) {
	if c.knownSet() || c.value.Kind() == tree.List {
		c.errorf("must not be set %s", condition).AtKey().As(field.ErrorTypeForbidden)
	}
}

// among reports a text that is none of the choices.
func (c cursor) among(choices ...string) {
	text := c.text()
	if slices.Contains(choices, text) {
		return
	}
	named := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return choice == "" })
	finding := c.must(either(named)).As(field.ErrorTypeNotSupported)
	if !c.value.IsSensitive() {
		finding.Suggest(suggest.Closest(text, slices.Values(named)))
	}
}

// either writes `"a", "b" or "c"`.
func either(choices []string) string {
	quoted := make([]string, len(choices))
	for i, choice := range choices {
		quoted[i] = strconv.Quote(choice)
	}
	last := len(quoted) - 1
	if last < 1 {
		return strings.Join(quoted, "")
	}
	return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
}
