package celcheck

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
)

func check(t *testing.T, release, text string, isStored bool) diag.List {
	t.Helper()
	resources, problems := manifest.Parse("test.yaml", []byte("---\n"+text))
	require.Empty(t, problems)
	registry, err := openapi.Load(openapi.Kubernetes(release))
	require.NoError(t, err)
	found, err := registry.For(resources[0])
	require.NoError(t, err)
	resource := (*tree.Value)(resources[0])
	var stored *tree.Value
	if isStored {
		stored = resource
	}
	c := findings.New(resource)
	Check(c, resource, stored, (*kinds.Handle)(found).Kind(), features.Gates{})
	return c.Diagnostics()
}

func class(selector string) string {
	return fmt.Sprintf("{apiVersion: resource.k8s.io/v1, kind: DeviceClass, spec: {selectors: [{cel: {expression: %q}}]}}", selector)
}

func admissionKind(kind, body string) string {
	return "{apiVersion: admissionregistration.k8s.io/v1, kind: " + kind + ", " + body + "}"
}

func mutation(field, expression string) string {
	return admissionKind("MutatingAdmissionPolicy", fmt.Sprintf("spec: {mutations: [{%s: {expression: %q}}]}", field, expression))
}

func policy(spec string) string {
	return admissionKind("ValidatingAdmissionPolicy", "spec: {"+spec+"}")
}

func TestExpressions(t *testing.T) {
	const selector = "spec.selectors[0].cel.expression: "
	everyPair := "device.attributes.all(a, device.attributes[a].all(b, device.capacity.all(c, device.capacity[c].all(d, b != d))))"
	for _, row := range []struct{ release, manifest, want string }{
		{"1.34", class(`device.attributes["example.com"].steel`), ""},
		{"1.34", class(`cel.bind(own, device.capacity["example.com"], own.dough.isGreaterThan(quantity("1")))`), ""},
		{"1.34", class(`device.attributes["example.com"].model.matches("^a")`), ""},
		{"1.34", class("device.drivr == 'a'"), selector + "compilation failed"},
		{"1.34", class("device.driver"), selector + "must evaluate to a bool"},
		{"1.34", class(everyPair), selector + "has an estimated cost"},
		{"1.35", class("device.allowMultipleAllocations"), selector + "compilation failed"},
		{"1.36", class("device.allowMultipleAllocations"), ""},
		{"1.34", `{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate,
			spec: {spec: {devices: {requests: [{firstAvailable: [{selectors: [{cel: {expression: "1 +"}}]}]}]}}}}`,
			"spec.spec.devices.requests[0].firstAvailable[0].selectors[0].cel.expression: compilation failed"},

		{"1.36", mutation("applyConfiguration", "Object{spec: Object.spec{replicas: 1}}"), ""},
		{"1.36", mutation("applyConfiguration", "true"), "spec.mutations[0].applyConfiguration.expression: must evaluate to Object"},
		{"1.36", mutation("jsonPatch", `[JSONPatch{op: "remove", path: "/a/" + jsonpatch.escapeKey("b/c")}]`), ""},
		{"1.36", mutation("jsonPatch", "Object{}"), "spec.mutations[0].jsonPatch.expression: must evaluate to list(JSONPatch)"},

		{"1.34", policy(`variables: [{name: a, expression: "1"}], validations: [{expression: variables.a == 1}]`), ""},
		{"1.34", policy(`variables: [{name: a, expression: "1 +"}], validations: [{expression: variables.a == 1}]`), "spec.variables[0].expression"},
		{"1.34", policy(`validations: [{expression: params.a}]`), "spec.validations[0].expression"},
		{"1.34", policy(`validations: [{expression: "true", messageExpression: "authorizer.path('/').check('get').reason()"}]`),
			"spec.validations[0].messageExpression"},
		{"1.34", policy(`validations: [{expression: "[1].sort() == [1]"}]`), "spec.validations[0].expression"},
		{"1.35", policy(`validations: [{expression: "[1].sort() == [1]"}]`), ""},
		{"1.34", admissionKind("MutatingWebhookConfiguration", `webhooks: [{matchConditions: [{expression: "1"}]}]`),
			"webhooks[0].matchConditions[0].expression: must evaluate to bool"},
	} {
		var lines []string
		for _, d := range check(t, row.release, row.manifest, false) {
			lines = append(lines, d.Path.String()+": "+d.Message)
		}
		got := strings.Join(lines, "\n")
		assert.True(t, strings.HasPrefix(got, row.want) && len(lines) == min(len(row.want), 1), "%s\nwant: %s\n got: %s", row.manifest, row.want, got)
	}
}

func TestAStoredExpressionMayUseANewerFunction(t *testing.T) {
	assert.Empty(t, check(t, "1.34", policy(`validations: [{expression: "[1].sort() == [1]"}]`), true))
}
