package stored_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/morphcheck/morphcheck/internal/server/stored"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// The same type twice: as a CRD's schema, and in structured-merge-diff's notation.
const (
	pairSchema = `{type: object, properties: {a: {type: string}, b: {type: string}}}`
	specSchema = `{type: object, properties: {
		text: {type: string},
		block: {type: object, properties: {text: {type: string}, pair: ` + pairSchema + `}},
		atom: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: string}, b: {type: string}}},
		entries: {type: object, additionalProperties: ` + pairSchema + `},
		list: {type: array, items: {type: string}},
		set: {type: array, x-kubernetes-list-type: set, items: {type: string}},
		keyed: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name],
			items: {type: object, required: [name], properties: {name: {type: string}, pair: ` + pairSchema + `}}}}}`

	textType  = `{scalar: string}`
	pairType  = `{map: {fields: [{name: a, type: ` + textType + `}, {name: b, type: ` + textType + `}]}}`
	thingType = `types: [{name: thing, map: {fields: [{name: spec, type: {map: {fields: [
  {name: text, type: ` + textType + `},
  {name: block, type: {map: {fields: [{name: text, type: ` + textType + `}, {name: pair, type: ` + pairType + `}]}}},
  {name: atom, type: {map: {elementType: ` + textType + `, elementRelationship: atomic}}},
  {name: entries, type: {map: {elementType: ` + pairType + `}}},
  {name: list, type: {list: {elementType: ` + textType + `, elementRelationship: atomic}}},
  {name: set, type: {list: {elementType: ` + textType + `, elementRelationship: associative}}},
  {name: keyed, type: {list: {elementRelationship: associative, keys: [name],
    elementType: {map: {fields: [{name: name, type: ` + textType + `}, {name: pair, type: ` + pairType + `}]}}}}}]}}}]}}]`
)

// randomThing has no empty object or list. What the server makes of those is tested against a real one.
func randomThing(random *rand.Rand) map[string]any {
	text := func() any { return []string{"x", "y"}[random.IntN(2)] }
	some := func(fields ...any) map[string]any {
		object := map[string]any{}
		for len(object) == 0 {
			for i := 0; i < len(fields); i += 2 {
				if random.IntN(2) == 0 {
					object[fields[i].(string)] = fields[i+1]
				}
			}
		}
		return object
	}
	pair := func() any { return some("a", text(), "b", text()) }
	var names, keyed []any
	for _, i := range random.Perm(3)[:1+random.IntN(3)] {
		name := "klm"[i : i+1]
		names, keyed = append(names, name), append(keyed, map[string]any{"name": name, "pair": pair()})
	}
	return map[string]any{"spec": some("text", text(), "block", some("text", text(), "pair", pair()), "atom", pair(),
		"entries", some("k", pair(), "l", pair()), "list", names, "set", names, "keyed", keyed)}
}

type oneVersion struct{}

func (oneVersion) Convert(v *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return v, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }

// Each story applies a manifest, lets two other managers write, and applies another.
func TestTheMergeIsStructuredMergeDiffs(t *testing.T) {
	parser, err := typed.NewParser(thingType)
	require.NoError(t, err)
	kind := in.Kind(t, in.Registry(t, "1.34", in.CRD(specSchema)), in.Value(t, in.Object("example.com/v1 Thing", "")))
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	asTyped := func(object any) *typed.TypedValue {
		v, err := parser.Type("thing").FromUnstructured(object)
		require.NoError(t, err)
		return v
	}
	asTree := func(v *typed.TypedValue) *tree.Value {
		object, found := tree.FromGo(v.AsValue().Unstructured())
		require.Empty(t, found)
		return object
	}

	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		live, managers := asTyped(map[string]any{}), fieldpath.ManagedFields{}
		apply := func(manager string) *tree.Value {
			manifest := asTyped(randomThing(random))
			live, managers, err = updater.Apply(live, manifest, "v1", managers, manager, true)
			require.NoError(t, err)
			return asTree(manifest)
		}
		fieldsOf := func(manager string) *tree.Value {
			text, err := managers[manager].Set().ToJSON()
			require.NoError(t, err)
			set, _ := yamljson.ParseJSON("", text)
			return set
		}

		first := apply("ours")
		require.Equal(t, fieldsOf("ours").ToGo(), stored.AppliedFields(first, kind).ToGo(), "seed %d", seed)
		if seed%2 == 0 {
			apply("applier")
		}
		if seed%3 != 0 {
			edited, err := live.Merge(asTyped(randomThing(random)))
			require.NoError(t, err)
			live, managers, err = updater.Update(live, edited, "v1", managers, "updater")
			require.NoError(t, err)
		}
		var entries []any
		for manager := range managers {
			entries = append(entries, map[string]any{"manager": manager, "operation": "Apply", "fieldsV1": fieldsOf(manager).ToGo()})
		}
		metadata, _ := tree.FromGo(map[string]any{"managedFields": entries})
		export := asTree(live).With("metadata", metadata)

		second := apply("ours")
		got := stored.NewBase(export, stored.OwnershipFor("ours", export), kind).Updated(stored.Apply{Request: second, Written: second}, kind)
		require.Equal(t, asTree(live).Get("spec").ToGo(), got.Get("spec").ToGo(), "seed %d: %v\nafter %v", seed, second.ToGo(), export.ToGo())
	}
}
