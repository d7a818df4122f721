package client_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func TestWithWriteOnly(t *testing.T) {
	for _, test := range []struct{ manifest, writeOnly, want string }{
		{`{"a": {"b": 1}}`, `{"a": {"b": null, "c": 2}, "d": null}`, `{"a": {"b": 1, "c": 2}}`},
		{`{"a": [1, 2]}`, `{"a": [3]}`, `{"a": [3]}`},
		{`[{"name": "a"}, {"name": "b"}]`, `[{"name": "b", "x": 1}, {"name": "c"}]`, `[{"name": "a"}, {"name": "b", "x": 1}, {"name": "c"}]`},
		{`[{"a": 1}, {"a": 2}]`, `[{}, {"x": 1}]`, `[{"a": 1}, {"a": 2, "x": 1}]`},
	} {
		manifest, _ := yamljson.ParseJSON("", []byte(test.manifest))
		writeOnly, _ := yamljson.ParseJSON("", []byte(test.writeOnly))
		merged := client.WithWriteOnly(manifest, writeOnly, nil)
		text, err := json.Marshal(merged.ToGo())
		require.NoError(t, err)
		assert.JSONEq(t, test.want, string(text))
		assert.True(t, merged.IsSensitive())
	}
}
