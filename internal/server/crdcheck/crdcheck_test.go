package crdcheck

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/manifest"
)

// crd has one field, "a". The text "?" stands for an unknown value.
func crd(t *testing.T, field, more string) *tree.Value {
	t.Helper()
	resources, problems := manifest.Parse("crd.yaml", fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: cakes.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: cakes, kind: Cake}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {a: %s}}}}]
  %s
`, field, more))
	require.Empty(t, problems)
	return (*tree.Value)(resources[0]).Rewrite(func(part *tree.Value) *tree.Value {
		if part.Text() == "?" {
			return tree.NewUnknown(part.Pos())
		}
		return part
	})
}

// check returns the code and the end of the path of each finding.
func check(crd, stored *tree.Value, minor int) string {
	c := findings.New(crd)
	sharedMemo.Check(c, crd, stored, minor)
	var found []string
	for _, d := range c.Diagnostics() {
		found = append(found, fmt.Sprint(d.Code, " ", d.Path[len(d.Path)-1:]))
	}
	return strings.Join(found, ", ")
}

func listWith(rule string) string {
	return `{type: array, maxItems: 8, items: {type: integer}, x-kubernetes-validations: [` + rule + `]}`
}

func TestFunctionsFollowTheRelease(t *testing.T) {
	for _, row := range []struct {
		rule, field string
		first       int
	}{
		{`{rule: "self.all(i, n, n > i)"}`, "rule", 33},
		{`{rule: "isSemver('1.0.0')"}`, "rule", 34},
		{`{rule: "self.sort() == self"}`, "rule", 35},
		{`{rule: "true", messageExpression: "string(self.sort()[0])"}`, "messageExpression", 35},
		{`{rule: "self.sort() == oldSelf.orValue([])", optionalOldSelf: true}`, "rule", 35},
		{`{rule: "self.includes(1)"}`, "rule", 38},
		{`{rule: "self.all(n, url('https://a').getHost().matches('a'))"}`, "rule", 38},
		{"{rule: \"{'a-b': true}.`a-b`\"}", "rule", 37},
	} {
		resource := crd(t, listWith(row.rule), "")
		assert.Contains(t, check(resource, nil, row.first-1), "cel "+row.field, row.rule)
		assert.Empty(t, check(resource, nil, row.first), row.rule)
	}
}

func TestAStoredRuleMayUseANewerFunction(t *testing.T) {
	resource := crd(t, listWith(`{rule: "self.sort() == self"}`), "")
	assert.Empty(t, check(resource, resource, 34))
	assert.Equal(t, "cel rule", check(resource, crd(t, "{type: string}", ""), 34))
}

func TestARuleThatCompilesOnlyLaterIsStillJudged(t *testing.T) {
	for _, field := range []string{
		listWith(`{rule: "self.sort() == 1"}`),
		`{type: array, items: {type: array, items: {type: string}, x-kubernetes-validations: [{rule: "self.sort() == self"}]}}`,
		`{type: array, maxItems: 2, items: ` + listWith(`{rule: "self.sort() == oldSelf"}`) + `}`,
	} {
		assert.Equal(t, "cel rule", check(crd(t, field, ""), nil, 37), field)
	}
}

func TestUnknownFormats(t *testing.T) {
	resource := crd(t, "{type: object, properties: {b: {type: string, format: url}, c: {type: string, format: url}}}", "")
	assert.Equal(t, "server-warning format", check(resource, nil, 34))
	assert.Empty(t, check(resource, nil, 33))
	assert.Empty(t, check(resource, resource, 34))
	assert.Empty(t, check(crd(t, "{type: string, format: date-time}", ""), nil, 34))
	assert.Empty(t, check(crd(t, "{type: integer, format: int32}", ""), nil, 34))
}

func TestWarningsOfLaterReleases(t *testing.T) {
	for _, row := range []struct {
		field, want string
		first       int
	}{
		{"{type: integer, format: uint32}", "format", 36},
		{"{type: number, format: int32}", "format", 36},
		{"{type: boolean, format: bool}", "format", 36},
		{"{x-kubernetes-int-or-string: true, format: int-or-string}", "format", 36},
		{"{type: string, anyOf: [{format: date}, {format: url}]}", "format", 36},
		{"{type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}", "x-kubernetes-list-type", 37},
	} {
		resource := crd(t, row.field, "")
		assert.Empty(t, check(resource, nil, row.first-1), row.field)
		assert.Equal(t, "server-warning "+row.want, check(resource, nil, row.first), row.field)
		assert.Empty(t, check(resource, resource, row.first), row.field)
	}
}

func TestIncludesHasACost(t *testing.T) {
	const rule = `items: {type: string}, x-kubernetes-validations: [{rule: "self.all(a, self.includes(a))"}]}`
	assert.Equal(t, "cel rule", check(crd(t, "{type: array, "+rule, ""), nil, 38))
	assert.Empty(t, check(crd(t, "{type: array, maxItems: 4, "+rule, ""), nil, 38))
}

func TestLaterFunctionsCountInTheTotalCost(t *testing.T) {
	list := func(rules int) *tree.Value {
		return crd(t, "{type: array, maxItems: 3000, items: {type: integer}, x-kubernetes-validations: ["+
			strings.Repeat(`{rule: "self.all(n, self.includes(n))"}, `, rules)+"]}", "")
	}
	assert.Empty(t, check(list(11), nil, 38))
	assert.Equal(t, "value openAPIV3Schema", check(list(12), nil, 38))
}

func TestConversionWebhook(t *testing.T) {
	with := func(config string) *tree.Value {
		return crd(t, "{type: string}", "conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {"+config+"}}}")
	}
	assert.Equal(t, "required namespace", check(with("service: {name: a}"), nil, 34))
	assert.Equal(t, "required name", check(with("service: {namespace: a}"), nil, 34))
	assert.Empty(t, check(with(`service: {name: a, namespace: "?"}`), nil, 34))

	plain, placeholder := with("url: 'https://example.com'"), with("url: 'https://example.com', caBundle: Cg==")
	assert.Empty(t, check(placeholder, nil, 34))
	assert.Empty(t, check(placeholder, placeholder, 34))
	assert.Equal(t, "value caBundle", check(placeholder, plain, 34), "an established CRD takes no new bundle that is wrong")
}

func TestANameIsShortFrom137(t *testing.T) {
	const inName = `{type: object, x-kubernetes-validations: [{rule: "self.words.all(w, self.held.metadata.name.contains(w))"}], properties: {
		words: {type: array, maxItems: 100, items: {type: string, maxLength: 10}},
		held: {type: object, x-kubernetes-embedded-resource: true, properties: {%s}}}}`
	plain := crd(t, fmt.Sprintf(inName, "spec: {type: object}"), "")
	assert.Equal(t, "cel rule", check(plain, nil, 36))
	assert.Empty(t, check(plain, nil, 37))

	declared := crd(t, fmt.Sprintf(inName, `apiVersion: {type: string}, kind: {type: string},
		metadata: {type: object, properties: {name: {type: string}, generateName: {type: string}}}`), "")
	assert.Equal(t, "cel rule", check(declared, nil, 37))
}

// sharedMemo serves all tests, so that one fails if the key of a CRD leaves out what it changes.
var sharedMemo Memo
