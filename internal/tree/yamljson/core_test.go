package yamljson_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func TestYAML12(t *testing.T) {
	for text, want := range map[string]string{
		`[y, NO, on, True, ~, "true", 2030-01-31]`:         `["y","NO","on",true,null,"true","2030-01-31"]`,
		`[010, 0o10, 0x1F, 1_000, 0b1, 1e3, .5, -, 1.2.3]`: `[10,8,31,"1_000","0b1",1000,0.5,"-","1.2.3"]`,
		`[18446744073709551615, .inf, !!str 1]`:            `[18446744073709551615,null,"1"]`,
		`{n: 1, null: 2, 1.10: 3, 200: 4, <<: {a: 5}}`:     `{"1.10":3,"200":4,"a":5,"n":1,"null":2}`,
	} {
		value, found := yamljson.Document{Text: []byte(text)}.AsYAML12().Parse()
		require.Empty(t, found)
		got, err := json.Marshal(value.ToExactGo())
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}
