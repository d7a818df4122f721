package plan_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/plan"
)

func summaryText(s plan.Summary) string {
	return fmt.Sprint(leaves(s.Namespace)[""], "/", leaves(s.Name)[""], " ", leaves(s.UID)[""], " ", leaves(s.Status))
}

func TestSummaryOfACreate(t *testing.T) {
	for text, want := range map[string]string{
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`:                      "default/a",
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: "?", namespace: b}}`:      "b/?",
		`{apiVersion: v1, kind: Namespace, metadata: {name: a, namespace: b}}`:        "/a",
		`{apiVersion: v1, kind: "?", metadata: {name: a, namespace: b}}`:              "?/a",
		`{apiVersion: new.example/v1, kind: Pool, metadata: {name: a, namespace: b}}`: "b/a",
		`{apiVersion: new.example/v1, kind: Pool, metadata: {name: a}}`:               "?/a",
	} {
		w := newWorld(t)
		assert.Equal(t, want+" ? map[:?]", summaryText(w.plan(w.parse(text)).Planned.Summary), text)
	}
}

func TestSummaryOfAnUpdate(t *testing.T) {
	w := newWorld(t)
	w.admit = func(v *tree.Value) *tree.Value { return w.with(w.with(v, "metadata.uid", "one"), "status.phase", "Up") }
	w.settings.ObjectFields = []string{}
	w.apply(w.crate(`{size: 1}`))
	assert.Equal(t, "default/a one map[phase:Up]", summaryText(w.plan(w.crate(`{size: 2}`)).Planned.Summary))
	assert.Equal(t, "default/a one map[:?]", summaryText(w.plan(tree.NewUnknown(tree.Pos{})).Planned.Summary))

	w.settings.SensitiveFields = []string{"status.phase"}
	assert.Equal(t, "default/a one map[]", summaryText(w.plan(w.crate(`{size: 1}`)).Planned.Summary))
	w.settings.Waits = true
	assert.Equal(t, "default/a one map[:?]", summaryText(w.plan(w.crate(`{size: 2}`)).Planned.Summary))

	w.state.Summary = plan.Summary{}
	assert.Equal(t, "default/a one map[]", summaryText(w.state.Summarize()))
}

// The kind is gone when Terraform plans again, since the apply has deleted its CRD.
func TestCreateHoldsThoughItsKindGoes(t *testing.T) {
	w := newWorld(t)
	w.planner = plan.Planner{Cluster: w.planner.Schemas.Lookup}
	first := w.plan(w.crate(`{size: 1}`)).Planned
	w.planner = plan.Planner{}
	second := w.plan(w.crate(`{size: 1}`)).Planned
	w.requireKept(first.Object, second.Object)
	assert.Equal(t, summaryText(first.Summary), summaryText(second.Summary))
}
