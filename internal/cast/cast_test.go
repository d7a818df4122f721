package cast_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cast"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

var text, number, dynamic = tftypes.String, tftypes.Number, tftypes.DynamicPseudoType

func object(a tftypes.Type) tftypes.Type {
	return tftypes.Object{AttributeTypes: map[string]tftypes.Type{"a": a}}
}

func tuple(elements ...tftypes.Type) tftypes.Type { return tftypes.Tuple{ElementTypes: elements} }

func TestAValueThatFits(t *testing.T) {
	for _, row := range []struct {
		value   string
		target  tftypes.Type
		options cast.Options
		want    string
	}{
		{`{}`, object(text), cast.Options{}, `{a: null}`},
		{`[1, x]`, tuple(number, text), cast.Options{}, `[1, x]`},
		{`[x, z, x]`, tftypes.Set{ElementType: text}, cast.Options{}, `[x, z]`},
		{`{k: "1"}`, tftypes.Map{ElementType: number}, cast.Options{Reading: conform.Options{Convert: true}}, `{k: 1}`},
		{`[{a: [1]}, null, {a: [2]}]`, tftypes.List{ElementType: dynamic}, cast.Options{}, `[{a: [1]}, null, {a: [2]}]`},
		{`{a: x, b: z}`, object(text), cast.Options{DropUndeclared: true}, `{a: x}`},
		{`{k: [[1, 2], []]}`, tftypes.Map{ElementType: tftypes.List{ElementType: tuple(number)}}, cast.Options{TuplesAsLists: true}, `{k: [[1, 2], []]}`},
	} {
		got, found := cast.To(testinput.Value(t, "v: "+row.value).Get("v"), nil, row.target, row.options)
		require.NoError(t, found.Err(), row.value)
		assert.True(t, row.options.TuplesAsLists || got.Type().Equal(row.target), row.value)
		back, _ := tfvalue.Read(got)
		assert.True(t, tree.Equal(testinput.Value(t, "v: "+row.want).Get("v"), back), "%s gave %s", row.value, got)
	}
}

func TestAMistakeHasItsPathAndLeavesTheValueUnknown(t *testing.T) {
	for _, row := range []struct {
		value  string
		target tftypes.Type
		want   string
	}{
		{`{a: "1"}`, object(number), `a: is the string "1", but must be a number`},
		{`{b: 1}`, object(number), `b: unknown field`},
		{`{a: [1]}`, object(tuple(number, number)), `a: has 1 item, but the target type is a tuple of 2`},
		{`[{a: 1}, {a: x}]`, tftypes.List{ElementType: object(dynamic)}, `[1]: differs in type from the elements before it`},
		{`{a: 1}`, object(nil), `a: the target type is nil`},
		{`[]`, tftypes.List{}, `the target's element type is nil`},
		{`[]`, &tftypes.List{ElementType: text}, `the target type is a pointer`},
	} {
		got, found := cast.To(testinput.Value(t, "v: "+row.value).Get("v"), nil, row.target, cast.Options{})
		assert.ErrorContains(t, found.Err(), row.want)
		assert.False(t, got.IsKnown(), row.value)
	}
}

func TestATerraformNumberComesBackToTheLastBit(t *testing.T) {
	huge, _ := new(big.Float).SetString("1" + strings.Repeat("0", 400))
	original := tfvalue.TupleOf([]tftypes.Value{tftypes.NewValue(number, huge), tfvalue.ObjectOf(map[string]tftypes.Value{"a": tftypes.NewValue(number, 0.1)})})
	value, unreadable := tfvalue.Read(original)
	got, found := cast.To(value, unreadable, tuple(number, dynamic), cast.Options{Original: original})
	require.Empty(t, found)
	var want, items []tftypes.Value
	require.NoError(t, original.As(&want))
	require.NoError(t, got.As(&items))
	assert.True(t, want[0].Equal(items[0]) && want[1].Equal(items[1]))
}
