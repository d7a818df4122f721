package validate_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	celopenapi "k8s.io/apiserver/pkg/cel/openapi"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/testkit/testgen"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/validate"
)

func upstreamSchema(t *testing.T, spec testgen.Object) *apiextensions.JSONSchemaProps {
	t.Helper()
	var crd v1.CustomResourceDefinition
	require.NoError(t, json.Unmarshal(testgen.CRD("example.com", "Thing", spec), &crd))
	var props apiextensions.JSONSchemaProps
	require.NoError(t, v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil))
	return &props
}

func TestConstraintsAgreeWithUpstream(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range uint64(600) {
		g := testgen.New(seed)
		g.Constrained = true
		spec := g.Schema(2)
		theirs, _, err := validation.NewSchemaValidator(upstreamSchema(t, spec))
		require.NoError(t, err)
		s := thing(t, spec, "")
		for range 8 {
			input := testgen.Resource("example.com", "Thing", g.Value(spec))
			resource, _ := manifest.FromMap(input)
			want, got := validation.ValidateCustomResource(nil, input, theirs), validate.New().Validate(resource, s)
			require.Equal(t, len(want) > 0, got.HasErrors(), "seed %d: %v in %v\nupstream: %v\nwe: %v", seed, input["spec"], spec, want, got)
			verdicts[got.HasErrors()]++
		}
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 1000)
}

const ruled = `
type: object
x-kubernetes-validations:
  - {rule: "self.low <= self.high", messageExpression: "'%d is above %d'.format([self.low, self.high])", fieldPath: .low}
  - {rule: "has(self.name) != has(self.port)", message: one of the two, reason: FieldValueForbidden}
  - {rule: "!has(self.__namespace__) || self.__namespace__.size() > 2", messageExpression: "self.name", message: fallback}
  - {rule: "self == oldSelf", message: never on create}
  - {rule: "oldSelf.hasValue() || has(self.tags)", optionalOldSelf: true, message: starts with tags}
  - {rule: "!has(self.tags) || !('a.b/c' in self.tags)", fieldPath: ".tags['a.b/c']", message: reserved}
properties:
  low: {type: integer}
  high: {type: integer}
  name: {type: string, x-kubernetes-validations: [{rule: "isIP(self) || self.matches('^[a-z]+$')"}]}
  namespace: {type: string}
  ratio: {type: number, x-kubernetes-validations: [{rule: "self < 1.0"}]}
  port: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: "type(self) == string ? self != '' : self > 0"}]}
  tags: {type: object, additionalProperties: {type: string, x-kubernetes-validations: [{rule: "quantity(self).isInteger()"}]}}
  free: {x-kubernetes-preserve-unknown-fields: true}
  rows:
    type: array
    x-kubernetes-validations: [{rule: "self.all(a, self.exists_one(b, a == b))"}]
    items:
      type: object
      allOf: [{x-kubernetes-validations: [{rule: "self.x__dash__y"}]}]
      properties: {x-y: {type: boolean}}
`

func TestCELAgreesWithUpstream(t *testing.T) {
	spec := object(t, ruled)
	root, err := structural.NewStructural(upstreamSchema(t, spec))
	require.NoError(t, err)
	theirs, ours, s := cel.NewValidator(root, true, celconfig.PerCallLimit), validate.New(), thing(t, spec, "")
	plain := strings.NewReplacer(`["`, ".", `"]`, "", "[", ".", "]", "")
	g, failures := testgen.New(1), 0
	for range 500 {
		input := testgen.Resource("example.com", "Thing", g.Value(spec))
		resource, _ := manifest.FromMap(input)
		var want, got []string
		problems, _ := theirs.Validate(t.Context(), nil, root, input, nil, celconfig.RuntimeCELCostBudget)
		for _, problem := range problems {
			detail, _, _ := strings.Cut(problem.Detail, " evaluating rule: ")
			want = append(want, plain.Replace(problem.Field)+": "+strings.ReplaceAll(detail, "\n", " "))
		}
		for _, found := range ours.Validate(resource, s) {
			got = append(got, plain.Replace(found.Path.String())+": "+strings.TrimPrefix(found.Message, "the rule cannot be evaluated: "))
		}
		require.ElementsMatch(t, want, got, "%v", input["spec"])
		failures += len(got)
	}
	assert.Greater(t, failures, 1000)
}

// editOne replaces one part of a value by the same part of another.
func editOne(g *testgen.Generator, value, other any) any {
	object, isObject := value.(testgen.Object)
	others, _ := other.(testgen.Object)
	if !isObject || len(others) == 0 || g.IntN(6) == 0 {
		return other
	}
	keys := slices.Sorted(maps.Keys(others))
	key, edited := keys[g.IntN(len(keys))], maps.Clone(object)
	edited[key] = editOne(g, object[key], others[key])
	return edited
}

// hasEmptyObject finds what server-side apply may change before upstream's validators see it.
func hasEmptyObject(value any) bool { return strings.Contains(fmt.Sprint(value), "map[]") }

func TestRatchetingAgreesWithUpstream(t *testing.T) {
	ratcheted := 0
	for seed := range uint64(500) {
		g := testgen.New(seed)
		g.Constrained = true
		spec := g.Struct(2, 4)
		props := upstreamSchema(t, spec)
		theirs, openAPI, err := validation.NewSchemaValidator(props)
		require.NoError(t, err)
		s := thing(t, spec, "")
		for range 8 {
			before := g.Value(spec)
			old, input := testgen.Resource("example.com", "Thing", before), testgen.Resource("example.com", "Thing", editOne(g, before, g.Value(spec)))
			if hasEmptyObject(input) {
				continue
			}
			correlated := common.NewCorrelatedObject(input, old, &celopenapi.Schema{Schema: openAPI})
			want := validation.ValidateCustomResourceUpdate(nil, input, old, theirs, validation.WithRatcheting(correlated))
			resource, _ := manifest.FromMap(input)
			base, _ := manifest.FromMap(old)
			got := validate.New().ValidateUpdate(resource, base, s)
			require.Equal(t, len(want) > 0, got.HasErrors(), "seed %d: %v to %v in %v\nupstream: %v\nwe: %v", seed, before, input["spec"], spec, want, got)
			if len(want) == 0 && len(got) > 0 {
				ratcheted++
			}
		}
	}
	assert.Greater(t, ratcheted, 200)
}

func TestTransitionRulesAgreeWithUpstream(t *testing.T) {
	spec := object(t, ruled)
	root, err := structural.NewStructural(upstreamSchema(t, spec))
	require.NoError(t, err)
	theirs, ours, s := cel.NewValidator(root, true, celconfig.PerCallLimit), validate.New(), thing(t, spec, "")
	g, verdicts := testgen.New(2), map[bool]int{}
	for i := range 1200 {
		before := g.Value(spec)
		after := before
		if i%3 > 0 {
			after = editOne(g, before, g.Value(spec))
		}
		old, input := testgen.Resource("example.com", "Thing", before), testgen.Resource("example.com", "Thing", after)
		if hasEmptyObject(input) {
			continue
		}
		correlated := common.NewCorrelatedObject(input, old, &model.Structural{Structural: root})
		want, _ := theirs.Validate(t.Context(), nil, root, input, old, celconfig.RuntimeCELCostBudget, cel.WithRatcheting(correlated))
		resource, _ := manifest.FromMap(input)
		base, _ := manifest.FromMap(old)
		got := slices.DeleteFunc(ours.ValidateUpdate(resource, base, s), func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
		require.Len(t, got, len(want), "%v to %v\nupstream: %v", before, after, want)
		verdicts[len(want) > 0]++
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 10)
}
