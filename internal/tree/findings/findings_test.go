package findings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func collector(t *testing.T) *findings.Collector {
	value, found := yamljson.ParseJSON("a.json", []byte("{\"a\": 1,\n \"b\": [2,\n 3]}"))
	require.Empty(t, found)
	return findings.New(value)
}

func TestFindingsComeInSourceOrderWithTheirPlaces(t *testing.T) {
	c := collector(t)
	c.Push(diag.Key("b"))
	c.Errorf(diag.CodeValue, "item").Below(diag.Index(1))
	c.Errorf(diag.CodeUnknownField, "key").AtKey().Suggest("c")
	c.Pop()
	c.Errorf(diag.CodeValue, "old").Below(diag.Key("a")).Ratcheted()
	var got []string
	for _, d := range c.Diagnostics() {
		got = append(got, d.Position.String()+" "+d.Path.String()+" "+string(d.Severity))
	}
	assert.Equal(t, []string{"a.json:1:7 a warning", "a.json:2:2 b error", "a.json:3:2 b[1] error"}, got)
}

func TestTheOperationDecidesHowGraveAOneSidedFindingIs(t *testing.T) {
	for operation, want := range map[findings.Operation]map[string]diag.Severity{
		findings.CreateOrApply: {"a": diag.Warning, "b": diag.Warning},
		findings.Apply:         {"a": diag.Error, "b": diag.Warning},
		findings.Create:        {"b": diag.Error},
	} {
		c := collector(t)
		c.Operation = operation
		c.ApplyRefusesf(diag.CodeValue, "apply").Below(diag.Key("a"))
		c.CreateRefusesf(diag.CodeValue, "create").Below(diag.Key("b"))
		got := map[string]diag.Severity{}
		for _, d := range c.Diagnostics() {
			got[d.Path.String()] = d.Severity
		}
		assert.Equal(t, want, got, operation)
	}
}
