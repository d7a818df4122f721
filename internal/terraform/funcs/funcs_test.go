package funcs

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func called(t *testing.T, name, args string) *partial.Value {
	return Call(limits.NewBudget(), nil, name, testtf.Value(t, args).Items(), tree.Pos{})
}

func TestFunctions(t *testing.T) {
	for _, test := range [][3]string{
		{"merge", `[{a: 1}, "?", {b: 2}]`, "{a: 1, b: 2, ?: ...}"},
		{"concat", `[[1], "?"]`, "[1, ...]"},
		{"flatten", `[[[1], "?"]]`, "[1, ...]"},
		{"length", `[["?", "?"]]`, "2"},
		{"contains", `[["?", a], a]`, "true"},
		{"contains", `[["?", b], a]`, "?"},
		{"anytrue", `[["?", true]]`, "true"},
		{"lookup", `[{a: "?"}, b, 1]`, "1"},
		{"reverse", `[["?", "unknown:0", {a: 1}, ""]]`, "['', {a: 1}, 'unknown:0', ?]"},
		{"compact", `[[a, "", null]]`, "['a']"},
		{"indent", `[2, "a?\n\uF8FF"]`, "'a?\n  \uF8FF'"},
		{"upper", `["a?"]`, "?"},
		{"replace", `["a: ?\nb", "/(?s).*/", x]`, "?"},
		{"cidrhost", `[10.1.0.0/16, -1]`, "'10.1.255.255'"},
		{"cidrhost", `[10.1.0.0/30, 4]`, "failed"},
		{"cidrsubnet", `["fd00::/48", 16, 258]`, "'fd00:0:0:102::/64'"},
		{"cidrsubnet", `[10.0.0.0/8, 2, 4]`, "failed"},
		{"cidrnetmask", `[10.0.0.0/12]`, "'255.240.0.0'"},
		{"lower", `[]`, "failed"},
		{"uuid", `[]`, "?"},
	} {
		assert.Equal(t, test[2], testtf.Show(called(t, test[0], test[1])), test[0]+test[1])
	}
}

func TestStages(t *testing.T) {
	stages := called(t, "provider::morph::stages", `[[
		{apiVersion: v1, kind: Namespace, metadata: {name: a}},
		{apiVersion: v1, kind: Service, metadata: {name: a}},
		{apiVersion: v1, kind: Secret, metadata: {name: "?"}}], shop]`)
	assert.Equal(t, "{name: 'a'}", testtf.Show(stages.Dig("cluster", "Namespace/a", "metadata")))
	assert.Equal(t, "{name: 'a', namespace: 'shop'}", testtf.Show(stages.Dig("namespaced", "Service/shop/a", "metadata")))
	assert.Equal(t, "{?: {apiVersion: 'v1', kind: 'Secret', metadata: {name: ?, namespace: 'shop'}}}", testtf.Show(stages.Dig("secrets")))

	twice := called(t, "provider::morph::stages", `[[&a {apiVersion: v1, kind: Service, metadata: {name: a}}, *a], "?"]`)
	assert.True(t, twice.Cause().IsReported())
}

func TestResultsAreAsSensitiveAsTheirArguments(t *testing.T) {
	for name, args := range map[string]string{
		"keys": "[{a: 1}]", "upper": "[a]", "split": "[b, abc]", "reverse": "[[1]]", "base64encode": "[a]", "transpose": "[{a: [b]}]", "yamlencode": "[{}]",
	} {
		marked := testtf.Value(t, args).AsSensitive().Items()
		assert.True(t, Call(limits.NewBudget(), nil, name, marked, tree.Pos{}).IsSensitive(), name)
	}
}
