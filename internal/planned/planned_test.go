package planned_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/planned"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/testkit/testplan"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
)

func podKind(t *testing.T) *kinds.Kind {
	registry, err := openapi.Load()
	require.NoError(t, err)
	s, err := registry.Lookup("v1", "Pod")
	require.NoError(t, err)
	return (*kinds.Handle)(s).Kind()
}

// parse reads YAML, in which the string "?" is an unknown.
func parse(t *testing.T, text string) *tree.Value {
	values, found := manifest.Parse("test.yaml", []byte(text))
	require.NoError(t, found.Err())
	return (*tree.Value)(values[0]).Rewrite(func(part *tree.Value) *tree.Value {
		if part.Text() == "?" {
			return tree.NewUnknown(tree.Pos{})
		}
		return part
	})
}

func pod(t *testing.T, container string) *tree.Value {
	return parse(t, `{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: default}, spec: {containers: [{name: main, `+container+`}]}}`)
}

// inContainer returns a field of the first container: "?" if it is unknown, and "null" if it is not there.
func inContainer(t *testing.T, object tftypes.Value, path string) string {
	v, found := tfvalue.Read(object)
	require.NoError(t, found.Err())
	for _, step := range fieldpath.MustParse("spec.containers[0]." + path)[0].Example() {
		if !v.IsUnknown() {
			v, _ = planned.At(v, nil, diag.Path{step})
		}
	}
	if v.IsUnknown() {
		return "?"
	}
	return v.Literal()
}

func editOf(kind *kinds.Kind, written *tree.Value) planned.Edit {
	return planned.Edit{Client: client.MorphManifest, Root: kind.Root, Kind: kind, Manifest: written, Request: written}
}

func TestCreatedThenApplied(t *testing.T) {
	kind := podKind(t)
	edit := editOf(kind, pod(t, `image: one, workingDir: /a, resources: {limits: {cpu: 1000m}}`))
	edit.Computed = fieldpath.MustParse("spec.containers[*].workingDir")
	created := edit.Created()
	applied := planned.Applied(created, pod(t, `image: mirror/one, workingDir: /b, imagePullPolicy: Always, resources: {limits: {cpu: "1"}}`), kind.Root)
	require.NoError(t, testplan.Kept(created, applied))
	for path, want := range map[string]string{"image": "one one", "workingDir": "? /b", "imagePullPolicy": "? Always", "resources.limits.cpu": "1000m 1000m"} {
		assert.Equal(t, want, inContainer(t, created, path)+" "+inContainer(t, applied, path), path)
	}

	edit.SchemaMayChange = true
	assert.Equal(t, "?", inContainer(t, edit.Created(), "image"))
}

func TestUpdated(t *testing.T) {
	kind := podKind(t)
	before := pod(t, `image: one, workingDir: /a, args: [a, b], env: [{name: A, value: a}], ports: [{containerPort: 1}]`)
	for name, test := range map[string]struct {
		container string
		want      map[string]string
	}{
		"a value": {`image: two, workingDir: /a, args: [a, b], env: [{name: A, value: b}], ports: [{containerPort: 1}]`,
			map[string]string{"image": "two", "env[0].value": "b", "imagePullPolicy": "Always", "ports[0].protocol": "TCP"}},
		"a dropped field": {`image: one, args: [a, c], env: [{name: A, value: a}], ports: [{containerPort: 1}]`,
			map[string]string{"workingDir": "?", "args[1]": "c", "image": "one"}},
		"a new item": {`image: "?", workingDir: /a, args: [a, b], env: [{name: A, value: a}], ports: [{containerPort: 2}, {containerPort: 1}]`,
			map[string]string{"image": "?", "ports[0].protocol": "?", "workingDir": "/a"}},
	} {
		for _, schemaMayChange := range []bool{false, true} {
			edit := editOf(kind, pod(t, test.container))
			edit.SchemaMayChange, edit.PriorManifest, edit.PriorRequest = schemaMayChange, before, before
			edit.PriorObject = planned.Refreshed(nil, stored.Defaults(before, kind.Root), kind.Root)
			for path, want := range test.want {
				assert.Equal(t, want, inContainer(t, edit.Updated(), path), "%s: %s, from the cluster: %t", name, path, schemaMayChange)
			}
		}
	}
}

func TestUpdatedSetsDriftBackAndDropsRemovals(t *testing.T) {
	kind, written := podKind(t), pod(t, `image: one`)
	container := fieldpath.MustParse("spec.containers[0].image", "spec.containers[0].env[0]")
	edit := editOf(kind, written)
	edit.PriorManifest, edit.PriorRequest = written, written
	edit.PriorObject = planned.Refreshed(nil, pod(t, `image: two, env: [{name: A}, {name: B}]`), kind.Root)
	edit.Drift, edit.Removed = []diag.Path{container[0].Example()}, []diag.Path{container[1].Example()}
	assert.Equal(t, "one B", inContainer(t, edit.Updated(), "image")+" "+inContainer(t, edit.Updated(), "env[0].name"))
}

func TestRefreshedKeepsTheFormOfWhatIsEqualInMeaning(t *testing.T) {
	refreshed := planned.Refreshed(pod(t, `tty: false, resources: {limits: {cpu: 1000m, memory: 1Gi}}`),
		pod(t, `resources: {limits: {cpu: "1", memory: 2Gi}}`), podKind(t).Root)
	for path, want := range map[string]string{"tty": "false", "resources.limits.cpu": "1000m", "resources.limits.memory": "2Gi"} {
		assert.Equal(t, want, inContainer(t, refreshed, path), path)
	}
}

func TestDepartures(t *testing.T) {
	const field = "spec.containers[0]."
	root := podKind(t).Root
	for _, test := range []struct{ request, live, want string }{
		{`image: one`, `image: two`, field + "image"},
		{`image: one`, `tty: true`, field + "image"},
		{`tty: false, resources: {limits: {cpu: 1000m}}`, `resources: {limits: {cpu: "1", memory: 1Gi}}`, ""},
		{`ports: [{containerPort: 1}]`, `ports: [{containerPort: 2}, {containerPort: 1, protocol: TCP}]`, ""},
		{`env: [{name: A}, {name: B}]`, `env: [{name: B}, {name: A}]`, field + "env"},
		{`envFrom: [{configMapRef: {name: a}}]`, `envFrom: [{configMapRef: {name: a}, prefix: X}]`, field + "envFrom[0].prefix"},
	} {
		var paths string
		for _, d := range planned.Departures(pod(t, test.request), pod(t, test.live), root) {
			paths += d.Path.String()
		}
		assert.Equal(t, test.want, paths, test.live)
	}
	// A controller writes a custom resource's values back from its Go types.
	assert.Empty(t, planned.Departures(parse(t, `{a: 1h, b: 1000m, c: "2027-01-01T01:00:00+01:00"}`), parse(t, `{a: 1h0m0s, b: "1", c: "2027-01-01T00:00:00Z"}`), nil))
	assert.Len(t, planned.Departures(parse(t, `{version: "1.0"}`), parse(t, `{version: "1"}`), nil), 1)
}

func TestLeavingOthersValues(t *testing.T) {
	before := pod(t, `image: one, workingDir: /a, env: [{name: A}, {name: B}]`)
	request := planned.LeavingOthersValues(pod(t, `image: two, workingDir: /a, env: [{name: A}, {name: B}]`), before,
		pod(t, `image: theirs, workingDir: /theirs, env: [{name: B}, {name: A}]`), podKind(t).Root, func(planned.Departure) bool { return true })
	assert.Equal(t, fmt.Sprint(pod(t, `image: two, workingDir: /theirs, env: [{name: B}, {name: A}]`).ToGo()), fmt.Sprint(request.ToGo()))
}
