package rules

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

func judgeUpdate(t testing.TB, release string, old, resource *tree.Value) diag.List {
	t.Helper()
	kind := kindOf(t, release, resource.Get("apiVersion").Text(), resource.Get("kind").Text())
	c := findings.New(resource)
	request, base := conform.Resource(c, resource, kind, conform.Options{}), stored.NewBase(old, nil, kind)
	CheckUpdate(c, Update{Written: request, WithNulls: resource, Object: base.Updated(stored.Apply{Request: request}, kind), Old: base.Object}, kind, features.Gates{})
	return c.Diagnostics()
}

// Each row has a stored object, a replacement of text in it, and the start of the one diagnostic; or none.
func TestUpdates(t *testing.T) {
	claim := func(status string) string {
		return object("v1 PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}, status: {"+status+"}")
	}
	const size = "spec.resources.requests.storage: changes"
	suspended := func(status string) string {
		return object("batch/v1 Job", "spec: {suspend: true, "+jobTemplate+"}, status: {"+status+"}")
	}
	const placed = "nodeSelector: {a: b}, restartPolicy"
	for _, row := range []struct{ old, from, to, want string }{
		{workload("Deployment", ""), "app: a", "app: b",
			`spec.selector.matchLabels.app: changes from "a" to "b", but spec.selector is immutable: the object must be replaced`},
		{workload("StatefulSet", "replicas: 1"), "replicas: 1", "podManagementPolicy: OrderedReady", ""},
		{workload("StatefulSet", "replicas: 1"), "replicas: 1", "serviceName: a", `spec.serviceName: changes from (not set) to "a"`},
		{container("resources: {limits: {cpu: 1}}"), "cpu: 1", "cpu: 1000m", ""},
		{object("v1 Secret", "immutable: true, stringData: {a: old}"), "old", "new", "stringData.a: changes from (hidden) to (hidden)"},

		{claim(""), "5Gi", "6Gi", ""},
		{claim(""), "5Gi", "4Gi", size},
		{claim("phase: Pending"), "5Gi", "6Gi", size},
		{claim("phase: Bound, capacity: {storage: 3Gi}"), "5Gi", "4Gi", ""},
		{claim("phase: Bound, capacity: {storage: 3Gi}"), "5Gi", "3Gi", size},
		{suspended(""), "restartPolicy", placed, ""},
		{suspended(`startTime: "2030-01-31T12:00:00Z"`), "restartPolicy", placed, "spec.template.spec.nodeSelector.a: changes"},

		// What an older release has stored may stay.
		{cronJob(`schedule: "TZ=UTC 0 1 * * *"`), "0 1", "0 2", "warning: spec.schedule: names a time zone"},
		{cronJob(`schedule: "TZ=UTC 0 1 * * *"`), " 0 1 * * *", "", "spec.schedule: is"},
		{cronJob(`schedule: "0 1 * * *"`), "0 1", "TZ=UTC 0 1", "spec.schedule: is"},
		{cronJob(`schedule: "0 1 * * *", timeZone: Mars/Olympus`), "0 1", "0 2", ""},
		{cronJob(`schedule: "0 1 * * *", timeZone: Mars/Olympus`), "Olympus", "Tharsis", "spec.timeZone: is"},
		{strings.Replace(workload("StatefulSet", "replicas: 1"), ", image: a", "", 1), "replicas: 1", "replicas: 2", ""},
		{workload("StatefulSet", ""), ", image: a", "", "spec.template.spec.containers[0].image: required"},
		{withSpec("networking.k8s.io/v1 Ingress", "tls: [{secretName: A}], rules: [{host: a}]"), "secretName: A", "secretName: B", ""},
		{withSpec("networking.k8s.io/v1 Ingress", "tls: [{secretName: a}], rules: [{host: a}]"), "secretName: a", "secretName: B", "spec.tls[0].secretName: is"},
	} {
		manifest := strings.ReplaceAll(row.old, row.from, row.to)
		got := outcome(judgeUpdate(t, "1.34", parse(t, row.old)[0], parse(t, manifest)[0]))
		matches := strings.HasPrefix(got, row.want) && (got == "") == (row.want == "") && !strings.Contains(got, "\n")
		assert.True(t, matches, "%s\nwant: %s\n got: %s", manifest, row.want, got)
	}
}

func TestAnUnknownValueIsNoChange(t *testing.T) {
	for _, old := range samples(t) {
		unchanged := judgeUpdate(t, newest(), old, old)
		if unchanged.HasErrors() { // a Pod whose selectors the server has added to
			assert.Equal(t, "Pod", old.Get("kind").Text(), "%v", unchanged)
			continue
		}
		hide := func(part *tree.Value) []*tree.Value { return []*tree.Value{tree.NewUnknown(part.Pos())} }
		for _, variant := range variants(old.Without("apiVersion", "kind"), hide) {
			variant = variant.With("apiVersion", old.Get("apiVersion")).With("kind", old.Get("kind"))
			assert.NoError(t, judgeUpdate(t, newest(), old, variant).Err())
			assert.NoError(t, judgeUpdate(t, newest(), variant, old).Err(), "in the base")
		}
	}
}

func TestAJobMayLoseItsGeneratedNameFrom137(t *testing.T) {
	job := func(spec, labels string) *tree.Value {
		return parse(t, withSpec("batch/v1 Job", "suspend: true, "+spec+"template: {metadata: {labels: {"+labels+"}}, "+
			"spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}"))[0]
	}
	const selector = "selector: {matchLabels: {a: b}}, "
	for _, sides := range [][2]*tree.Value{
		{job("", "a: b"), job("", "a: b, job-name: other")},
		{job(selector+"manualSelector: true, ", "a: b"), job(selector+"manualSelector: false, ", "a: b")},
	} {
		assert.Error(t, judgeUpdate(t, "1.36", sides[0], sides[1]).Err())
		assert.NoError(t, judgeUpdate(t, "1.37", sides[0], sides[1]).Err())
	}
}

func TestAJobKeepsItsGeneratedSelector(t *testing.T) {
	old := object("batch/v1 Job", "spec: {template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}, suspend: true}")
	for _, row := range []struct{ from, to, want string }{
		{"suspend:", "selector: null, suspend:", "spec.selector: is empty"},
		{"a: b", "a: b, batch.kubernetes.io/controller-uid: x", `controller-uid"]: changes`},
		{"a: b", "a: b, batch.kubernetes.io/job-name: x", `job-name"]: changes`},
	} {
		assert.Contains(t, outcome(judgeUpdate(t, "1.34", parse(t, old)[0], parse(t, strings.Replace(old, row.from, row.to, 1))[0])), row.want)
	}
}

func TestAReplicationControllersNewTemplateGetsWarningsFrom138(t *testing.T) {
	controller := func(image, selector string) *tree.Value {
		return parse(t, withSpec("v1 ReplicationController",
			"template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {"+selector+"}, containers: [{name: a, image: "+image+"}]}}"))[0]
	}
	const deprecated = "beta.kubernetes.io/os: linux"
	assert.Empty(t, judgeUpdate(t, "1.37", controller("a", ""), controller("a", deprecated)))
	assert.Len(t, judgeUpdate(t, "1.37", controller("a", deprecated), controller("b", deprecated)), 1)
	assert.Len(t, judgeUpdate(t, "1.38", controller("a", ""), controller("a", deprecated)), 1)
}
