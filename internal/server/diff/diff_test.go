package diff_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/openapi"
)

const crate = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.example.com}
spec:
  group: example.com
  names: {kind: Crate, plural: crates}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size: {x-kubernetes-int-or-string: true, pattern: '^[0-9.]+(([KMGTPE]i)|[numkMGTPE])?$'}
          port: {x-kubernetes-int-or-string: true}
          open: {type: boolean}
          tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
          extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

func nodes(t testing.TB) map[string]*kinds.Node {
	registry, err := openapi.Load(openapi.Bytes("crate.yaml", []byte(crate)))
	require.NoError(t, err)
	root := func(apiVersion, kind string) *kinds.Node {
		s, err := registry.Lookup(apiVersion, kind)
		require.NoError(t, err)
		return (*kinds.Handle)(s).Node()
	}
	pod := root("v1", "Pod")
	return map[string]*kinds.Node{"crate": root("example.com/v1", "Crate"), "meta": pod.Field("metadata"),
		"pod": pod.Field("spec"), "container": pod.Field("spec").Field("containers").Item(), "free": nil}
}

func parse(t testing.TB, text string) *tree.Value {
	values, found := manifest.Parse("test.yaml", []byte(text))
	require.NoError(t, found.Err())
	return (*tree.Value)(values[0])
}

func describe(changes []diff.Change) []string {
	show := func(v *tree.Value) string {
		if v == nil {
			return "-"
		}
		text, _ := json.Marshal(v.ToGo())
		return string(text)
	}
	var lines []string
	for _, change := range changes {
		lines = append(lines, fmt.Sprintf("%s %s %s", change.Path, show(change.Old), show(change.New)))
	}
	return lines
}

func TestCompare(t *testing.T) {
	nodes := nodes(t)
	for _, test := range []struct {
		name, node, before, after string
		want                      []string
	}{
		{"key order", "free", `{a: 1, b: 2}`, `{b: 2, a: 1.0}`, nil},
		{"fields by name", "free", `{c: 1, b: 2}`, `{b: 3, a: 1}`, []string{"a - 1", "b 2 3", "c 1 -"}},
		{"declared null", "crate", `{open: null}`, `{port: null}`, nil},
		{"declared null to value", "crate", `{open: null}`, `{open: true}`, []string{"open - true"}},
		{"free-form null", "crate", `{extra: {a: null}}`, `{extra: {}}`, []string{"extra.a null -"}},
		{"custom zero values", "crate", `{open: false, tags: []}`, `{port: null}`, []string{"open false -", "tags [] -"}},
		{"built-in zero values", "container", `{name: a, tty: false, workingDir: "", args: [], resources: {limits: {}}}`, `{name: a}`, nil},
		{"zero to value", "container", `{tty: false}`, `{tty: true}`, []string{"tty false true"}},
		{"pointers", "pod", `{enableServiceLinks: false, affinity: {}}`, `{hostPID: false}`, []string{"affinity {} -", "enableServiceLinks false -"}},
		{"empty map entry", "meta", `{labels: {a: ""}}`, `{labels: {}}`, []string{`labels.a "" -`}},
		{"quantities", "container", `{resources: {limits: {cpu: 0.5, memory: 1Gi, a: 1000m, b: 0m}}}`,
			`{resources: {limits: {cpu: 500m, memory: 1073741824, a: "1", b: 0}}}`, nil},
		{"other quantity", "container", `{resources: {limits: {memory: 1Gi}}}`, `{resources: {limits: {memory: 1G}}}`,
			[]string{`resources.limits.memory "1Gi" "1G"`}},
		{"custom quantity", "crate", `{size: 1024Mi, port: 80}`, `{size: 1Gi, port: "80"}`, []string{`port 80 "80"`}},
		{"timestamps", "meta", `{deletionTimestamp: "2030-01-01T01:00:00+01:00"}`, `{deletionTimestamp: "2030-01-01T00:00:00Z"}`, nil},
		{"keyed list", "container", `{env: [{name: a, value: "1"}, {name: b}, {name: c}]}`, `{env: [{name: d}, {name: c}, {name: a, value: "2"}]}`,
			[]string{`env[1] {"name":"b"} -`, `env[0] - {"name":"d"}`, `env[2].value "1" "2"`}},
		{"default key", "container", `{ports: [{containerPort: 1}]}`, `{ports: [{containerPort: 1, protocol: TCP}]}`, []string{`ports[0].protocol - "TCP"`}},
		{"repeated keys", "container", `{env: [{name: a, value: p}, {name: a, value: q}]}`, `{env: [{name: a, value: p}, {name: a, value: r}]}`,
			[]string{`env[1].value "q" "r"`}},
		{"set", "crate", `{tags: [a, b, c]}`, `{tags: [c, d, a]}`, []string{`tags[1] "b" -`, `tags[1] - "d"`}},
		{"inserts", "free", `{l: [a, b, c, a]}`, `{l: [z, a, b, w, c, a]}`, []string{`l[0] - "z"`, `l[3] - "w"`}},
		{"order of a plain list", "free", `{l: [a, b]}`, `{l: [b, a]}`, []string{`l[1] "b" -`, `l[0] - "b"`}},
		{"insert beside an edit", "free", `{l: [{name: a, v: 1}]}`, `{l: [{name: z}, {name: a, v: 2}]}`, []string{`l[0] - {"name":"z"}`, "l[1].v 1 2"}},
		{"nested items lose fields", "free", `{l: [{m: [{a: 0, b: 0}]}, {m: [{a: 1}]}]}`, `{l: [{m: [{a: 0}]}, {}]}`,
			[]string{"l[0].m[0].b 0 -", `l[1].m [{"a":1}] -`}},
		{"misfits", "container", `{env: {a: 1}, ports: [1, null], tty: ""}`, `{env: [a], ports: [1]}`,
			[]string{`env {"a":1} ["a"]`, "ports[1] null -", `tty "" -`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			assert.Equal(t, test.want, describe(diff.Compare(parse(t, test.before), parse(t, test.after), nodes[test.node])))
		})
	}
}

func TestValuesStaySensitive(t *testing.T) {
	changes := diff.Compare(source.Conceal(parse(t, `{kind: Secret, data: {a: b}}`)), source.Conceal(parse(t, `{kind: Secret, data: {a: c}}`)), nil)
	require.Len(t, changes, 1)
	assert.True(t, changes[0].Old.IsSensitive() && changes[0].New.IsSensitive())
}

func anyValue(t *rapid.T, depth int) any {
	switch rapid.IntRange(0, min(depth, 2)).Draw(t, "shape") {
	case 1:
		return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) any { return anyValue(t, depth-1) }), 0, 5).Draw(t, "list")
	case 2:
		keys := rapid.SampledFrom([]string{"name", "env", "ports", "args", "resources", "limits"})
		return rapid.MapOfN(keys, rapid.Custom(func(t *rapid.T) any { return anyValue(t, depth-1) }), 0, 3).Draw(t, "object")
	}
	return rapid.SampledFrom([]any{nil, "", "a", 0, 1, false}).Draw(t, "scalar")
}

func TestAnyTrees(t *testing.T) {
	container := nodes(t)["container"]
	rapid.Check(t, func(t *rapid.T) {
		a, _ := tree.FromGo(anyValue(t, 4))
		b, _ := tree.FromGo(anyValue(t, 4))
		assert.Equal(t, tree.Equal(a, b), len(diff.Compare(a, b, nil)) == 0)
		assert.Empty(t, diff.Compare(a, a.Unplaced(), container))
		assert.Equal(t, len(diff.Compare(a, b, container)) == 0, len(diff.Compare(b, a, container)) == 0)

		paired := slices.DeleteFunc(diff.Pair(a.Items(), b.Items(), nil), func(i int) bool { return i == diff.Unpaired })
		assert.IsIncreasing(t, paired)
	})
}

func BenchmarkReorderKeyedItems(b *testing.B) {
	container := nodes(b)["container"]
	for _, size := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			env := make([]any, size)
			for i := range env {
				env[i] = map[string]any{"name": fmt.Sprint("V", i), "value": "x"}
			}
			before, _ := tree.FromGo(map[string]any{"env": env})
			slices.Reverse(env)
			after, _ := tree.FromGo(map[string]any{"env": env})
			b.ReportAllocs()
			for b.Loop() {
				require.Empty(b, diff.Compare(before, after, container))
			}
		})
	}
}
