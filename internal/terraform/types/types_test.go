package types

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
)

func TestConvert(t *testing.T) {
	optional := cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": cty.Number, "b": cty.String}, []string{"b"})
	for _, test := range []struct {
		value string
		ty    cty.Type
		want  string
	}{
		{`[1, true, "?"]`, cty.List(cty.String), `['1', 'true', ?]`},
		{`[b, a, b]`, cty.Set(cty.String), `['a', 'b']`},
		{`[10, 9, 9]`, cty.Set(cty.Number), `[9, 10]`},
		{`[1, a]`, cty.List(cty.DynamicPseudoType), `['1', 'a']`},
		{`{a: "1", dropped: 2}`, optional, `{a: 1, b: null}`},
		{`{b: x}`, optional, `failed`},
		{`x`, cty.Number, `failed`},
		{`1?`, cty.Number, `?`},
		{`[1]`, cty.Map(cty.Number), `failed`},
	} {
		assert.Equal(t, test.want, testtf.Show(Convert(limits.NewBudget(), testtf.Value(t, test.value), test.ty)), test.value)
	}
}

func TestANumberBesideAnUnknownMayBecomeText(t *testing.T) {
	values := testtf.Value(t, `[1, "?"]`).Items()
	assert.True(t, Unifier(limits.NewBudget(), values)(values[0]).HasPerhapsText())
	values[1] = values[1].DeclaredAs(cty.Number)
	assert.False(t, Unifier(limits.NewBudget(), values)(values[0]).HasPerhapsText())
}
