package tree

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testgen"
)

func TestNumbersAreExact(t *testing.T) {
	for text, want := range map[string]any{
		"9007199254740993":           int64(9007199254740993),
		"9007199254740993.0":         int64(9007199254740993),
		"123456789012345e4":          int64(1234567890123450000),
		"-9223372036854775808":       int64(math.MinInt64),
		"1e3":                        int64(1000),
		"1e-99999999":                int64(0),
		"+.5":                        0.5,
		"0.1":                        0.1,
		"1e300":                      1e300,
		"9223372036854775809":        json.Number("9223372036854775809"),
		"0.123456789012345678901234": json.Number("0.123456789012345678901234"),
	} {
		assert.Equal(t, want, ParseNumber(text, Pos{}).ToExactGo(), text)
	}
	for _, text := range []string{"", "1e999", "Inf", "NaN", "0x10", "1_0", "1.2.3", " 1"} {
		assert.Nil(t, ParseNumber(text, Pos{}), text)
	}
}

func TestIdentityAgreesWithEqualAndSizeWithJSON(t *testing.T) {
	g := testgen.New(1)
	for range 3000 {
		data := g.Junk(2)
		a, _ := FromGo(data)
		b, _ := FromGo(g.Junk(2))
		require.Equal(t, Equal(a, b), string(a.AppendIdentity(nil)) == string(b.AppendIdentity(nil)))
		text, err := json.Marshal(data)
		require.NoError(t, err)
		require.Equal(t, len(text), a.JSONSize(), "%s", text)
	}
}

func TestFromGoRefusesWhatJSONCannotHold(t *testing.T) {
	value, found := FromGo(map[string]any{"a": []float64{1, math.NaN()}, "b": struct{}{}, "c": map[string]uint8{"d": 7}})
	assert.EqualError(t, found.Err(), "a[1]: is not a finite number\nb: is a Go struct {}, which is not JSON data")
	assert.Equal(t, "7", value.Dig("c", "d").Literal())

	loop := map[string]any{}
	loop["a"], loop["b"] = loop, loop
	_, found = FromGo(loop)
	assert.ErrorContains(t, found.Err(), "holds itself")
}

func TestShowHidesAndShortens(t *testing.T) {
	secret := NewList([]*Value{NewString("hunter2", Pos{}), NewInt(4711, Pos{})}, Pos{}).AsSensitive()
	assert.Equal(t, "(hidden)", secret.Items()[0].Show())
	assert.Equal(t, "a number", secret.Items()[1].Describe())
	assert.Equal(t, `"\x1b`+strings.Repeat("é", 59)+`..."`, NewString("\x1b"+strings.Repeat("é", 100), Pos{}).Show())
}
