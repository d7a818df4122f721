package celrules_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celrules"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// thing returns a kind whose spec has the rules.
func thing(t *testing.T, release, rules string) *kinds.Kind {
	t.Helper()
	registry := in.Registry(t, release, in.CRD(`{type: object, x-kubernetes-validations: [`+rules+`], properties: {
		size: {type: integer}, word: {type: string}, sizes: {type: array, items: {type: integer}}}}`))
	return in.Kind(t, registry, in.Value(t, in.Object("example.com/v1 Thing", "")))
}

type update struct{ value, old *tree.Value }

func (u update) IsUnchanged() bool { return u.old != nil && tree.Equal(u.value, u.old) }

func check(ctx context.Context, cache *celrules.Cache, kind *kinds.Kind, spec, old *tree.Value) diag.List {
	found, node := findings.New(spec), kind.Root.Field("spec")
	cache.Run(ctx, found, kind).Check(celrules.Subject{Value: spec, Old: old, Node: node, Declared: node, Update: update{spec, old}})
	return found.Diagnostics()
}

func summary(found diag.List) string {
	var lines []string
	for _, d := range found {
		lines = append(lines, fmt.Sprintf("%s %s: %s", d.Severity, d.Path, d.Message))
	}
	return strings.Join(lines, "\n")
}

func TestRules(t *testing.T) {
	const small, grows = `rule: "self.size < 3"`, `rule: "self.size >= oldSelf.size", message: shrinks`
	const startsSmall = `rule: "oldSelf.hasValue() || self.size < 3", optionalOldSelf: true, message: starts large`
	for name, row := range map[string]struct{ rule, spec, old, want string }{
		"holds":                     {small, "size: 1", "", ""},
		"has no message":            {small, "size: 3", "", "failed rule: self.size < 3"},
		"has a message and a path":  {small + ", message: ' too large ', fieldPath: .size", "size: 3", "", "error size: too large"},
		"computes its message":      {small + `, message: a, messageExpression: "self.word + '!'"`, "size: 3, word: b", "", ": b!"},
		"cannot compute it":         {small + `, message: a, messageExpression: "self.word"`, "size: 3", "", ": a"},
		"reads an absent field":     {small, "word: a", "", "cannot be evaluated: no such key: size"},
		"reads an unknown value":    {small, "size: UNKNOWN", "", ""},
		"fails beside an unknown":   {small, "size: 3, word: UNKNOWN", "", "failed rule"},
		"does not compile":          {`rule: "self.sise < 3"`, "size: 1", "", "does not compile"},
		"is no condition":           {`rule: "self.size"`, "size: 1", "", "must evaluate to a boolean"},
		"compares on a create":      {grows, "size: 1", "", ""},
		"compares on an update":     {grows, "size: 1", "size: 2", "shrinks"},
		"compares with an unknown":  {grows, "size: 1", "size: UNKNOWN", ""},
		"may lack oldSelf":          {startsSmall, "size: 3", "", "starts large"},
		"may lack oldSelf, but has": {startsSmall, "size: 3", "size: 1", ""},
	} {
		var old *tree.Value
		if row.old != "" {
			old = in.Value(t, "{"+row.old+"}")
		}
		got := summary(check(t.Context(), new(celrules.Cache), thing(t, "1.34", "{"+row.rule+"}"), in.Value(t, "{"+row.spec+"}"), old))
		assert.Contains(t, got, row.want, name)
		assert.Equal(t, row.want == "", got == "", "%s: %s", name, got)
	}
}

func TestAnUnchangedValueMayBreakARuleButNoTransitionRule(t *testing.T) {
	spec := in.Value(t, "{size: 3}")
	for rule, want := range map[string]diag.Severity{"self.size < 3": diag.Warning, "self.size > oldSelf.size": diag.Error} {
		found := check(t.Context(), new(celrules.Cache), thing(t, "1.34", `{rule: "`+rule+`"}`), spec, spec)
		require.Len(t, found, 1, rule)
		assert.Equal(t, want, found[0].Severity, rule)
	}
}

func TestASecretIsInNoMessage(t *testing.T) {
	kind := thing(t, "1.34", `{rule: "self.word == ''", messageExpression: self.word}, {rule: "{'a': true}[self.word]"}`)
	spec := in.Value(t, "{word: sesame}")
	assert.Equal(t, 2, strings.Count(summary(check(t.Context(), new(celrules.Cache), kind, spec, nil)), "sesame"))

	found := check(t.Context(), new(celrules.Cache), kind, spec.AsSensitive(), nil)
	assert.Len(t, found, 2)
	assert.NotContains(t, summary(found), "sesame")
}

func TestNoRuleRunsAfterOneThatCostsTooMuch(t *testing.T) {
	kind := thing(t, "1.34", `{rule: "self.word.contains(self.word)"}, {rule: "false"}`)
	found := check(t.Context(), new(celrules.Cache), kind, in.Value(t, "{word: "+strings.Repeat("a", 11_000)+"}"), nil)
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Message, "cost more")
}

func TestOneCacheServesSeveralReleases(t *testing.T) {
	var cache celrules.Cache
	kind, spec := *thing(t, "1.37", `{rule: "self.sizes.includes(1)"}`), in.Value(t, "{sizes: [1]}")
	assert.Empty(t, check(t.Context(), &cache, &kind, spec, nil))
	kind.Minor = 36
	assert.Contains(t, summary(check(t.Context(), &cache, &kind, spec, nil)), "does not compile")
}
