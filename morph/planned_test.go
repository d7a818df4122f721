package morph_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testgen"
	"github.com/morphcheck/morphcheck/internal/testkit/testplan"
	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/schema"
)

// assertAt compares scalars by their paths. "?" is an unknown, and "" no such place.
func assertAt(t *testing.T, value tftypes.Value, want map[string]string) {
	t.Helper()
	read, _ := tfvalue.Read(value)
	got := map[string]string{}
	for path := range want {
		pattern, err := fieldpath.Parse(path)
		require.NoError(t, err)
		var texts []string
		for _, part := range pattern.Find(read) {
			if part.IsUnknown() {
				texts = append(texts, "?")
			} else {
				texts = append(texts, part.Literal())
			}
		}
		got[path] = strings.Join(texts, " ")
	}
	assert.Equal(t, want, got)
}

func planned(t *testing.T, config string, s *schema.Schema, options ...morph.Option) tftypes.Value {
	t.Helper()
	value, found := morph.Planned(configured(t, config), s, options...)
	require.Empty(t, found)
	return throughTerraform(t, value)
}

const (
	webService = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}, {port: 81, targetPort: web}]}}"
	liveWeb    = `{apiVersion: v1, kind: Service, metadata: {name: web, uid: u, resourceVersion: "1"}, spec: {clusterIP: 10.0.0.1, type: ClusterIP,
  ports: [{port: 81, protocol: TCP, targetPort: web}, {port: 80, protocol: TCP, targetPort: 80}]}}`
)

func TestPlannedReachesIntoTuplesAndAppliedPairsTheirItems(t *testing.T) {
	service := lookup(t, "v1", "Service")
	plan := planned(t, webService, service)
	assertAt(t, plan, map[string]string{"metadata.name": "web", "metadata.uid": "?", "status": "?", "spec.type": "?",
		"spec.ports[*].port": "80 81", "spec.ports[*].targetPort": "? web", "spec.ports[*].protocol": "? ?"})
	assertAt(t, morph.Applied(plan, data(t, liveWeb), service), map[string]string{"metadata.uid": "u", "status": "null",
		"spec.ports[*].port": "80 81", "spec.ports[*].targetPort": "80 web", "spec.ports[*].protocol": "TCP TCP"})
}

func TestAnUpdateKeepsWhatDidNotChange(t *testing.T) {
	service := lookup(t, "v1", "Service")
	object := throughTerraform(t, morph.Applied(planned(t, webService, service), parse(t, liveWeb), service))
	prior := morph.Prior(configured(t, webService), object)
	assert.True(t, object.Equal(planned(t, webService, service, prior, morph.ComputedFields("spec.clusterIP"))))

	edited := strings.Replace(webService, "{port: 80}, ", "{port: 82}, ", 1)
	assertAt(t, planned(t, edited, service, prior), map[string]string{"metadata.uid": "u", "metadata.resourceVersion": "?",
		"spec.clusterIP": "10.0.0.1", "spec.ports[*].targetPort": "? web", "spec.ports[*].protocol": "? TCP"})
	assertAt(t, planned(t, edited, service, prior, morph.ComputedFields("spec.clusterIP", "spec.ports[*].targetPort")),
		map[string]string{"spec.clusterIP": "?", "spec.ports[*].targetPort": "? ?"})

	imported := morph.Prior(map[string]any(nil), object)
	assertAt(t, planned(t, webService, service, imported), map[string]string{"spec.clusterIP": "10.0.0.1", "metadata.resourceVersion": "?"})
	assertAt(t, planned(t, webService, service, morph.Prior(tftypes.Value{}, tftypes.Value{})), map[string]string{"spec.clusterIP": "?"})
}

func TestOnlyAChangeToAConfiguredFieldIsDrift(t *testing.T) {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: "
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, "
	for _, c := range []struct {
		config, live, computed string
		drifted                map[string]string
	}{
		{config: pod + "{overhead: {cpu: 1000m}, hostname: '', hostPID: false}}", live: pod + "{overhead: {cpu: '1', memory: 1Gi}}}"},
		{config: pod + "{dnsPolicy: ''}, status: {phase: Running}}", live: pod + "{dnsPolicy: ClusterFirst}, status: {phase: Pending}}"},
		{config: pod + "{hostname: a}}", live: pod + "{hostname: b}}", computed: "spec.hostname"},
		{config: pod + "{hostname: a}}", live: pod + "{hostname: b}}", drifted: map[string]string{"spec.hostname": "a"}},
		{config: pod + "{hostPID: false}}", live: pod + "{hostPID: true}}", drifted: map[string]string{"spec.hostPID": "false"}},
		{config: pod + "{nodeSelector: {a: b}}}", live: pod + "{nodeSelector: {a: b, c: d}}}", drifted: map[string]string{"spec.nodeSelector.*": "b"}},
		{config: pod + "{nodeSelector: {a: b}}}", live: pod + "{nodeSelector: {a: b, c: d}}}", computed: "spec.nodeSelector"},
		{config: pod + "{containers: [{name: a, env: [{name: b, valueFrom: {fieldRef: {fieldPath: c}}}]}]}}",
			live: pod + "{containers: [{name: a, env: [{name: b, valueFrom: {fieldRef: {fieldPath: c, apiVersion: v1}}}]}]}}"},
		{config: pod + "{tolerations: [{key: a}]}}", live: pod + "{tolerations: [{key: a, tolerationSeconds: 300}]}}"},
		{config: pod + "{containers: [{name: a, env: [{name: a}, {name: b}]}]}}", live: pod + "{containers: [{name: a, env: [{name: b}, {name: a}]}]}}",
			drifted: map[string]string{"spec.containers[0].env[*].name": "a b"}},
		{config: secret + "stringData: {a: b}}", live: secret + "data: {a: Yg==, other: Yg==}}"},
		{config: secret + "stringData: {a: b}}", live: secret + "data: {a: Yw==}}", computed: "stringData"},
		{config: secret + "stringData: {a: b}}", live: secret + "data: {a: Yw==}}", drifted: map[string]string{"stringData.a": "b", "data": "?"}},
	} {
		s := lookup(t, "v1", parse(t, c.config).Kind())
		applied := morph.Applied(planned(t, c.config, s), data(t, c.live), s)
		object := throughTerraform(t, morph.Refreshed(applied, data(t, c.live), s))
		plan := planned(t, c.config, s, morph.Prior(parse(t, c.config), object), morph.ComputedFields(strings.Fields(c.computed)...))
		assert.Equal(t, c.drifted == nil, plan.Equal(object), "%+v", c)
		if c.drifted != nil {
			assertAt(t, plan, c.drifted)
		}
	}
}

func TestAWriteLeavesAComputedFieldToOthers(t *testing.T) {
	deployment := lookup(t, "apps/v1", "Deployment")
	object := morph.FromResponse(data(t, "spec: {replicas: 9, minReadySeconds: 9}"), deployment)
	options := []morph.Option{morph.Prior(data(t, "spec: {replicas: 1, minReadySeconds: 1}"), object), morph.ComputedFields("spec.replicas")}
	for config, want := range map[string]string{
		"spec: {replicas: 1, minReadySeconds: 1}": `{"spec": {"replicas": 9, "minReadySeconds": 1}}`,
		"spec: {replicas: 2}":                     `{"spec": {"replicas": 2}}`,
	} {
		assert.JSONEq(t, want, payloadJSON(t, data(t, config), deployment, options...))
	}
}

func TestPlannedReportsMistakes(t *testing.T) {
	service := lookup(t, "v1", "Service")
	value, found := morph.Planned(parse(t, "spec: {ports: [{port: x}], kind: a}"), service, morph.ComputedFields("spec.["))
	require.Len(t, found, 3)
	assertAt(t, value, map[string]string{"spec.ports[0].port": "?"})

	value, found = morph.Planned(map[string]any{}, nil)
	assert.ErrorContains(t, found.Err(), "the schema is nil")
	assertAt(t, morph.Applied(value, data(t, "a: [1]"), nil), map[string]string{"a[0]": "1"})
}

func TestAppliedTakesAPlanOfAnyType(t *testing.T) {
	unknown := func(t tftypes.Type) tftypes.Value { return tftypes.NewValue(t, tftypes.UnknownValue) }
	dynamic := tftypes.DynamicPseudoType
	plan := object(map[string]tftypes.Value{
		"port":  unknown(tftypes.String),
		"wrong": unknown(tftypes.Bool),
		"list":  tftypes.NewValue(tftypes.List{ElementType: dynamic}, []tftypes.Value{unknown(dynamic), unknown(dynamic)}),
		"map":   tftypes.NewValue(tftypes.Map{ElementType: dynamic}, map[string]tftypes.Value{"a": unknown(dynamic), "b": unknown(dynamic)}),
		"set":   unknown(tftypes.Set{ElementType: tftypes.String}),
	})
	response := data(t, "{port: 80, wrong: [], list: [1, a], map: {a: 1, b: c}, set: [a, a]}")
	assertAt(t, throughTerraform(t, morph.Applied(plan, response, nil)),
		map[string]string{"port": "80", "wrong": "null", "list[*]": "1 a", "map.*": "1 c", "set[*]": "a"})
	assertAt(t, morph.Applied(tftypes.Value{}, response, nil), map[string]string{"port": "80"})
	assert.True(t, morph.Applied(plan, plan, nil).IsFullyKnown())
}

// Whatever is unknown at first, and whatever the server answers, the plan made
// during apply and then the result keep what the first plan knew.
func TestAppliedKeepsWhatPlannedKnew(t *testing.T) {
	generated(t, func(t *testing.T, g *testgen.Generator, s *schema.Schema, spec any) {
		var prior morph.Option
		for step := range 3 {
			config := morph.FromResponse(testgen.Resource("example.com", "Thing", spec), nil)
			first, found := morph.Planned(withUnknowns(t, g, config), s, prior)
			require.Empty(t, found)
			second, found := morph.Planned(config, s, prior)
			require.Empty(t, found)
			require.NoError(t, testplan.Kept(first, second))
			require.True(t, second.Type().UsableAs(s.Type()))
			if step == 0 {
				payload, _ := morph.Payload(second, s, morph.OmitUnknowns())
				require.Equal(t, spec, payload["spec"], "what is configured is known")
			}

			response := testgen.Resource("example.com", "Thing", g.Spoil(spec))
			applied := morph.Applied(throughTerraform(t, second), response, s)
			require.True(t, applied.IsFullyKnown())
			require.NoError(t, testplan.Kept(second, applied))
			require.Equal(t, tftext.Value(applied), tftext.Value(morph.Applied(applied, map[string]any{}, s)))

			prior = morph.Prior(config, throughTerraform(t, morph.Refreshed(applied, response, s)))
			edited, _ := morph.Payload(morph.FromResponse(testgen.Resource("example.com", "Thing", g.Spoil(spec)), s), s)
			if _, found := morph.ToSchema(edited, s); len(found) == 0 && edited["spec"] != nil {
				spec = edited["spec"]
			}
		}
	})
}

func TestThePlanAfterAnApplyIsEmpty(t *testing.T) {
	generated(t, func(t *testing.T, _ *testgen.Generator, s *schema.Schema, spec any) {
		config := testgen.Resource("example.com", "Thing", spec)
		plan, _ := morph.Planned(config, s)
		stored, _ := morph.Defaults(config, s)
		object := throughTerraform(t, morph.Refreshed(morph.Applied(plan, stored, s), stored, s))
		again, found := morph.Planned(config, s, morph.Prior(config, object))
		require.Empty(t, found)
		require.Equal(t, tftext.Value(object), tftext.Value(again))
	})
}
