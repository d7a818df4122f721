package plan_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/plan"
)

func TestDeletionOfACRD(t *testing.T) {
	w := newWorld(t)
	w.live = w.parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pools.example.com},
  spec: {group: example.com, names: {kind: Pool}, versions: [{name: v1, served: true}, {name: v2, served: true, storage: true}, {name: v3}]},
  status: {conditions: [{type: Established, status: "True"}]}}`)
	state := w.config(w.live)
	pool := func(metadata map[string]any) map[string]any { return map[string]any{"metadata": metadata} }
	going := []map[string]any{pool(map[string]any{"ownerReferences": []any{"one"}}), pool(map[string]any{"deletionTimestamp": "now"})}
	all := append(slices.Clone(going), pool(nil), pool(nil))

	deletion := plan.Delete(state, w.object())
	assert.Equal(t, plan.ID{APIVersion: "example.com/v2", Kind: "Pool"}, deletion.Contents)
	assert.NoError(t, deletion.Refusal(going, nil))
	assert.Regexp(t, "2 objects of the kind Pool.*force_destroy", deletion.Refusal(all, nil))
	assert.Regexp(t, "cannot be counted.*force_destroy.*forbidden", deletion.Refusal(nil, errors.New("forbidden")))
	assert.Regexp(t, "every Pool.*4 now, 2 of them.*force_destroy", textOf(plan.Delete(state, nil).Warnings(all, nil)))

	w.change("spec.versions", "[{name: v1, storage: true}]")
	assert.ErrorContains(t, plan.Delete(state, w.object()).Refusal(nil, nil), "serves no version")
	w.change("status", "")
	assert.False(t, plan.Delete(state, w.object()).IsGuarded(), "one that was never established has no objects")

	state.ForceDestroy = true
	assert.NoError(t, plan.Delete(state, nil).Refusal(all, nil))
	assert.Contains(t, textOf(plan.Delete(state, nil).Warnings(nil, errors.New("down"))), "every Pool")
}

func TestDeletionOfANamespace(t *testing.T) {
	w := newWorld(t)
	deletion := plan.Delete(w.config(w.parse(`{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`)), nil)
	assert.Equal(t, plan.ID{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: "shop"}, deletion.Contents)
	claims := []map[string]any{{"metadata": map[string]any{"name": "orders"}}, {"metadata": map[string]any{"name": "carts"}}}
	assert.Contains(t, textOf(deletion.Warnings(claims, nil)), "these claims: carts, orders")
	assert.Contains(t, textOf(deletion.Warnings(nil, errors.New("down"))), "cannot be listed")
	assert.False(t, deletion.IsGuarded())
	assert.Empty(t, plan.Delete(w.config(w.crate(`{}`)), nil).Warnings(nil, nil))
}
