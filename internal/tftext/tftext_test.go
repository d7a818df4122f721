package tftext_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

func TestAValueIsWrittenAsTerraformsConsoleWritesIt(t *testing.T) {
	value := tfvalue.ObjectOf(map[string]tftypes.Value{
		"absent": tftypes.NewValue(tftypes.String, nil),
		"list":   tftypes.NewValue(tftypes.List{ElementType: tftypes.Number}, []tftypes.Value{tftypes.NewValue(tftypes.Number, 1)}),
		"text":   tftypes.NewValue(tftypes.String, "${a}"),
	})
	assert.Equal(t, `{
  absent = null /* string */
  list = tolist([
    1,
  ])
  text = "$${a}"
}
`, tftext.Value(value))
	assert.NotContains(t, tftext.ValueWithoutNulls(value), "absent")
}

func TestASensitiveValueKeepsOnlyItsType(t *testing.T) {
	hidden := tftext.Hidden(tree.NewString("hunter2", tree.Pos{}).AsSensitive())
	assert.Equal(t, tree.String, hidden.Kind())
	assert.NotContains(t, hidden.Text(), "hunter2")
}
