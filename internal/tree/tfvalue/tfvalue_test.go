package tfvalue_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func TestATreeGoesToTerraformAndBackUnchanged(t *testing.T) {
	written, found := yamljson.ParseJSON("", []byte(`{"a": [1, "1", true, null, {}], "b": {"c": 9007199254740993, "d": 0.1}}`))
	require.Empty(t, found)
	read, found := tfvalue.Read(tfvalue.Build(written, (*kinds.Node)(nil)))
	require.Empty(t, found)
	assert.True(t, tree.Equal(written, read), read.ToGo())
	assert.True(t, read.IsFromTerraform())
}

func TestWhatJSONCannotHoldIsUnknownWithADiagnostic(t *testing.T) {
	read, found := tfvalue.Read(tfvalue.ObjectOf(map[string]tftypes.Value{
		"later": tftypes.NewValue(tftypes.String, tftypes.UnknownValue),
		"sizes": tfvalue.TupleOf([]tftypes.Value{tftypes.NewValue(tftypes.Number, big.NewFloat(math.Inf(1)))}),
	}))
	require.Len(t, found, 1)
	assert.Equal(t, "sizes[0]", found[0].Path.String())
	assert.True(t, read.Get("later").IsUnknown())
	assert.True(t, read.Get("sizes").Items()[0].IsUnknown())
}
