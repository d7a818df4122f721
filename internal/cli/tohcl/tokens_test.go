package tohcl

import (
	"math/rand/v2"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/tree"
)

func TestAnyTextStaysText(t *testing.T) {
	pieces := []string{"$", "$", "%", "{", "{", "}", "~", "\n", "\n", "\r", "\t", " ", `"`, `\`, "EOT", "EOT2", "<<", "for", "null", "é", "\x00", "#", "-1", "\u00a0"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 4000 {
		var text string
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		if random.IntN(2) == 0 {
			text += "\n"
		}
		value, _ := tree.FromGo(map[string]any{text: text, "~list": []any{text, -1.5e-9}})
		file := hclwrite.NewEmptyFile()
		file.Body().SetAttributeRaw("a", tokens(nil, value, true))
		source := file.Bytes()
		require.Equal(t, string(source), string(hclwrite.Format(source)))

		parsed, problems := hclsyntax.ParseConfig(source, "", hcl.InitialPos)
		require.Empty(t, problems, "%s", source)
		got, problems := parsed.Body.(*hclsyntax.Body).Attributes["a"].Expr.Value(nil)
		require.Empty(t, problems, "%s", source)
		want := cty.ObjectVal(map[string]cty.Value{
			text: cty.StringVal(text), "~list": cty.TupleVal([]cty.Value{cty.StringVal(text), cty.MustParseNumberVal("-1.5e-9")})})
		require.True(t, want.RawEquals(got), "%q as\n%s", text, source)
	}
}

func TestBlockNamesAreValidAndUnique(t *testing.T) {
	writer, err := NewWriter(DefaultResourceType, "default")
	require.NoError(t, err)
	var names []string
	for _, id := range [][2]string{{"Role", "a:b"}, {"Role", "a-b-2"}, {"Role", "A.b"}, {"Role", "a_b"}, {"3D", "é"}} {
		resource, _ := tree.FromGo(map[string]any{"kind": id[0], "metadata": map[string]any{"name": id[1]}})
		names = append(names, writer.name(resource))
	}
	assert.Equal(t, []string{"role_a_b", "role_a_b_2", "role_a_b_3", "role_a_b_4", "_3d"}, names)
}
