package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/plan"
)

// choices has a few values for each field of a Crate's spec; "" is none.
func choices() [][]string {
	return [][]string{
		{"size", "", "null", "1", `"1"`, "2"},
		{"lid", "", "null", "tin", "cork"},
		{"notes", "", "{}", "{a: b}", "{a: null}", "{a: c, d: null}", "{d: e}"},
		{"tags", "", "[]", "[a]", "[a, b]", "[b, a]"},
		{"extra", "", "{}", "{a: 1}", "{a: null}", "{a: [1, {b: c}], d: {e: 1}}", "{a: [1, {b: 2}], d: {}}"},
		{"jars", "", "[]", "[{name: a}]", "[{name: a, port: 1}, {name: b, grams: null}]", "[{name: b, grams: 1}, {name: a, port: web}]"},
		{"rules", "", "[]", "[{path: a}]", "[{path: a}, {path: b, weight: 2}]", "[{path: a}, {path: c, weight: 2}]", "[{path: b}, {}]"},
	}
}

// edited changes some fields of the spec.
func edited(t *rapid.T, w *world, v *tree.Value, most int) *tree.Value {
	for _, field := range rapid.SliceOfN(rapid.SampledFrom(choices()), 0, most).Draw(t, "fields") {
		v = w.with(v, "spec."+field[0], rapid.SampledFrom(field[1:]).Draw(t, field[0]))
	}
	return v
}

// Whatever is unknown at first, and whatever the server and others do, the plan
// made during apply and then the result keep what the first plan knew.
func TestPlansHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		if rapid.Bool().Draw(t, "schema from the cluster") {
			w.planner = plan.Planner{Cluster: w.planner.Schemas.Lookup}
		}
		w.settings.ComputedFields = rapid.SliceOfN(rapid.SampledFrom([]string{
			"spec.size", "spec.notes.a", "spec.extra.a", "spec.jars[*].port", "spec.rules[0].weight", "metadata.labels"}), 0, 1).Draw(t, "computed")
		w.settings.SensitiveFields = rapid.SliceOfN(rapid.SampledFrom([]string{"spec.notes.a", "spec.extra.a", "spec.jars[*].port"}), 0, 1).Draw(t, "sensitive")
		w.settings.ObjectFields = rapid.SampledFrom([][]string{nil, nil, {"spec.notes", "spec.jars[*].grams", "spec.rules[0].path"}}).Draw(t, "selected")
		w.settings.Waits = rapid.Bool().Draw(t, "waits")
		w.admit = func(v *tree.Value) *tree.Value { return edited(t, w, v, 1) }
		written := edited(t, w, w.crate(`{}`), 8)
		if rapid.Bool().Draw(t, "imported") {
			w.state, _ = plan.Import("apiVersion=example.com/v1,kind=Crate,name=a")
			w.live = edited(t, w, written, 2)
			w.refresh()
		}
		for range 4 {
			masked := written.With("spec", written.Get("spec").Rewrite(func(part *tree.Value) *tree.Value {
				if rapid.IntRange(0, 7).Draw(t, "unknown") == 7 {
					return tree.NewUnknown(tree.Pos{})
				}
				return part
			}))
			if w.state.Object.Type() != nil && rapid.IntRange(0, 3).Draw(t, "wholly unknown") == 3 {
				masked = tree.NewUnknown(tree.Pos{})
				assert.Subset(t, leaves(w.plan(masked).Planned.Object), map[string]string{"kind": "Crate", "metadata.name": "a", "metadata.namespace": "default"})
			}
			w.requireKept(w.plan(masked).Planned.Object, w.plan(written).Planned.Object)
			w.apply(written)
			w.live = edited(t, w, w.live, 1)
			w.refresh()
			written = edited(t, w, written, 2)
		}
	})
}
