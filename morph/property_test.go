package morph_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/morphcheck/morphcheck/internal/testkit/testgen"
	"github.com/morphcheck/morphcheck/internal/testkit/testplan"
	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/morph"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/schema"
)

func generated(t *testing.T, property func(t *testing.T, g *testgen.Generator, s *schema.Schema, spec any)) {
	for seed := range uint64(300) {
		g := testgen.New(seed)
		spec := g.Schema(4)
		registry, err := openapi.Load(openapi.Bytes("crd", testgen.CRD("example.com", "Thing", spec)))
		require.NoError(t, err)
		s, err := registry.Lookup("example.com/v1", "Thing")
		require.NoError(t, err)
		typeBefore := s.Type().String()
		func() {
			defer func() {
				if t.Failed() {
					t.Log("seed", seed)
				}
			}()
			property(t, g, s, g.Value(spec))
		}()
		require.Equal(t, typeBefore, s.Type().String(), "seed %d: the shared type changed", seed)
	}
}

func TestAFittingValueComesBackFromTerraform(t *testing.T) {
	generated(t, func(t *testing.T, _ *testgen.Generator, s *schema.Schema, spec any) {
		input := testgen.Resource("example.com", "Thing", spec)
		value, found := morph.ToSchema(input, s)
		require.Empty(t, found)
		payload, found := morph.Payload(throughTerraform(t, value), s)
		require.Empty(t, found)
		require.Equal(t, input, payload)
		require.True(t, value.Equal(morph.FromResponse(payload, s)))

		stored, found := morph.ToType(value, throughTerraform(t, value).Type())
		require.Empty(t, found)
		require.Equal(t, tftext.Value(value), tftext.Value(stored))
	})
}

func TestMorphingTwiceChangesNothingAndInputIsNeverModified(t *testing.T) {
	generated(t, func(t *testing.T, g *testgen.Generator, s *schema.Schema, spec any) {
		input := testgen.Resource("example.com", "Thing", g.Spoil(spec))
		original := runtime.DeepCopyJSON(input)
		stable(t, input, s)
		require.Equal(t, original, input)

		config := withUnknowns(t, g, morph.FromResponse(input, nil))
		before := config.String()
		stable(t, config, s)
		_, _ = morph.ToType(config, morph.FromResponse(testgen.Resource("example.com", "Thing", spec), s).Type())
		require.Equal(t, before, config.String())
	})
}

// withUnknowns makes a tenth of the parts of a value unknown.
func withUnknowns(t *testing.T, g *testgen.Generator, value tftypes.Value) tftypes.Value {
	read, found := tfvalue.Read(value) // a tree has an order, so a seed picks the same parts each time
	require.Empty(t, found)
	return tfvalue.Build(read.Rewrite(func(part *tree.Value) *tree.Value {
		if g.IntN(10) == 0 {
			return tree.NewUnknown(tree.Pos{})
		}
		return part
	}), nil)
}

// stable holds for any input, right or wrong.
func stable[I morph.Input](t *testing.T, input I, s *schema.Schema) {
	t.Helper()
	converting := morph.ConvertPrimitives(true) // as the second pass, over a Terraform value, does
	once, _ := morph.ToSchema(input, s, converting)
	twice, _ := morph.ToSchema(once, s)
	require.Equal(t, tftext.Value(once), tftext.Value(twice))
	require.True(t, once.Type().UsableAs(s.Type()))
	throughTerraform(t, once)

	once, _ = morph.Defaults(input, s, converting)
	twice, _ = morph.Defaults(once, s)
	require.Equal(t, tftext.Value(once), tftext.Value(twice))

	plan, _ := morph.Planned(input, s, morph.Prior(input, once))
	require.NoError(t, testplan.Kept(plan, morph.Applied(plan, input, s)))

	once = morph.FromResponse(input, s)
	require.Equal(t, tftext.Value(once), tftext.Value(morph.FromResponse(once, s)))
	throughTerraform(t, once)
}

func FuzzMorph(f *testing.F) {
	schemas := []*schema.Schema{shape(f, "Signer"), shape(f, "Charter"), shape(f, "Orchard"), lookup(f, "v1", "Service")}
	f.Add("spec: {solvers: [{http: {port: 80}}, {dns: {webhook: {a: [1, null]}}}], ports: [{port: 1, targetPort: '2'}]}")
	f.Add("spec: {rules: [{conditions: [[1.5, {}]]}], plugins: {a: {weight: 1}}, rows: [{tree: a}], gates: [{name: a, latch: ~}]}")
	f.Fuzz(func(t *testing.T, text string) {
		resources, _ := manifest.Parse("f", []byte(text))
		for _, resource := range resources {
			for _, s := range schemas {
				stable(t, resource, s)
			}
		}
	})
}
