package partial_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func TestNoTextForgesAHole(t *testing.T) {
	for _, text := range []string{partial.Hole, partial.Gap, "\uE000\uE001\uF8FF\uF8FE", "a" + partial.Hole[:1]} {
		assert.True(t, partial.String(text, tree.Pos{}).IsText(), "%q", text)
		assert.True(t, partial.FileText("a", text).IsText(), "%q", text)
	}
	halves := []*partial.Value{partial.String(partial.Hole[:1], tree.Pos{}), partial.String(partial.Hole[1:], tree.Pos{})}
	assert.True(t, partial.Concat(halves, tree.Pos{}).IsText())
}

func TestAMaskAvoidsTheCharactersOfItsValue(t *testing.T) {
	text := "\uF8FF \\uF8FD \\U0000F8FB " + partial.Hole
	mask, ok := partial.NewMask(partial.StringWithHoles(text, tree.Pos{}))
	require.True(t, ok)
	assert.Equal(t, text, mask.Restore(mask.Hide(text)))
	assert.False(t, partial.HasHoles(mask.Restore("\uF8FF\uF8FD\uF8FB")))
}

func TestASliceKnowsWhereItWasWritten(t *testing.T) {
	joined := partial.Concat([]*partial.Value{partial.FileText("a", "one\né two\n"), partial.FileText("b", "three")}, tree.Pos{})
	assert.Equal(t, "a:2:3", joined.Slice(7, 10).Pos().Position().String())
	assert.Equal(t, "b:1:2", joined.Slice(7, 16).SpanAt(5).Pos.Position().String())
}

func TestVariantsTakeOneBranchAtATime(t *testing.T) {
	either := func() *partial.Value {
		return partial.Unknown(tree.Pos{}, nil).WithBranches(testtf.Value(t, "1"), testtf.Value(t, "2"), testtf.Value(t, "null"))
	}
	var got []string
	for _, variant := range partial.List([]*partial.Value{either(), either()}, tree.Pos{}).Variants() {
		got = append(got, testtf.Show(variant))
	}
	assert.Equal(t, []string{"[?, ?]", "[1, ?]", "[2, ?]", "[?, 1]", "[?, 2]"}, got)
}

func TestAFailureRisesUntilANameHoldsIt(t *testing.T) {
	list := partial.List([]*partial.Value{partial.Failf(tree.Pos{}, "no")}, tree.Pos{})
	assert.True(t, list.HasFailed())
	assert.False(t, list.Bound().HasFailed())
	assert.False(t, list.Bound().Items()[0].HasFailed())
	assert.Equal(t, "no", list.Bound().Cause().Message)
}

func TestKeysAreSensitiveOnlyWhenAsked(t *testing.T) {
	v := testtf.Value(t, "{a: {b: c}}")
	assert.True(t, v.AsSensitive().ToTree().Get("a").HasSensitiveKeys())
	assert.True(t, v.AsSensitive().Entries()[0].Key.IsSensitive())
	assert.False(t, v.WithSensitiveValues().ToTree().Get("a").HasSensitiveKeys())
	assert.False(t, v.AsSensitive().AsNonsensitive().ToTree().IsSensitive())
}

func TestOriginsFollowWhatAValueWasComputedFrom(t *testing.T) {
	var lines []int32
	written := testtf.Value(t, "- a\n- b\n- c").Items()
	partial.NewOrigins(func(pos tree.Pos) { lines = append(lines, pos.Line) }).Trace(written[2].DerivedFrom(written[0]))
	assert.ElementsMatch(t, []int32{1, 3}, lines)
}
