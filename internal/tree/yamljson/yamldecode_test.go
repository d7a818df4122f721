package yamljson_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func TestYAMLDecodeAgreesWithTerraformsLibrary(t *testing.T) {
	texts := []string{
		"a: 1\n---\nb: 2\n", "a: 1\n---\n", "---\n", "--- {a: 1}", "%YAML 1.1\n---\na: 1", "\uFEFFa: 1\r\nb: 2\r\n", "a: 1\na: 2",
		"0644: a\ny: b\n1.50: c", "x: &x {a: 1}\nb: {a: 2, <<: *x}", "x: &x {a: 1}\nb: {\"<<\": *x}", "~: a", "a: [-]", "a: [", "a: *none", "a: &a [*a]",
	}
	for _, scalar := range []string{
		"0644", "0o644", "0x1F", "-0x1F", "1_000", "0b101", "1e3", "1.50", ".5", "+1", "-1", "089", "9007199254740993", "1.2.3", "100m", "22:22",
		"2031-05-04", "2031-05-04 10:20:30", "2031-05-04T10:20:30.123+05:30", "y", "No", "off", "~", "", "null", `"1"`, "'true'", "e\u0301",
		"--flag=1", "-n", "./a1", "...1", "1,2", "1 # c", "1\n  2", "!!str 12", "!!binary dGVh", `!!int "12"`, "!!float 1", "!Ref x", ".nan", "|\n  1\n",
	} {
		texts = append(texts, "key: "+scalar)
	}
	for _, text := range texts {
		t.Run(text, func(t *testing.T) {
			want, err := ctyyaml.YAMLDecodeFunc.Call([]cty.Value{cty.StringVal(text)})
			got, found := yamljson.YAMLDecode(text)
			require.Equal(t, err != nil, found.HasErrors(), "the library: %v, the reader: %v", err, found)
			if err == nil {
				wantJSON, err := ctyjson.SimpleJSONValue{Value: want}.MarshalJSON()
				require.NoError(t, err)
				gotJSON, err := json.Marshal(got.ToExactGo())
				require.NoError(t, err)
				assert.Equal(t, string(wantJSON), string(gotJSON))
			}
		})
	}
}

func TestYAMLDecodeDoesNotRefuseWhatTerraformReads(t *testing.T) {
	for _, text := range []string{"a: .inf", "a: 12e4567"} {
		got, found := yamljson.YAMLDecode(text)
		assert.Empty(t, found, text)
		assert.True(t, got.HasUnknown(), text)
	}
}
