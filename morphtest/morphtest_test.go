package morphtest_test

import (
	"flag"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/morphtest"
)

type recorder struct {
	testing.TB
	failures, logged string
}

func (r *recorder) Errorf(format string, args ...any) { r.failures += fmt.Sprintf(format, args...) }

func (r *recorder) Logf(format string, args ...any) { r.logged += fmt.Sprintf(format, args...) }

func setUpdate(t *testing.T, value string) {
	t.Setenv("MORPHTEST_UPDATE", "")
	before := flag.Lookup("update").Value.String()
	require.NoError(t, flag.Set("update", value))
	t.Cleanup(func() { require.NoError(t, flag.Set("update", before)) })
}

func TestGolden(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "a.golden")
	failures := func(got string) string {
		r := &recorder{TB: t}
		morphtest.Golden(r, path, got)
		return r.failures
	}
	setUpdate(t, "false")
	assert.Contains(t, failures("a\nb\n"), "does not exist; run the test with -update")
	setUpdate(t, "true")
	assert.Empty(t, failures("a\nb\n"))
	setUpdate(t, "false")
	assert.Empty(t, failures("a\nb\n"))
	assert.Contains(t, failures("a\nc\n"), " a\n-b\n+c\n")

	require.NoError(t, os.WriteFile(path, []byte("\uFEFFa\r\nb\r\n"), 0o600))
	assert.Empty(t, failures("a\nb\n"))
}

func TestValueInFormat1(t *testing.T) {
	text := func(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }
	items := []tftypes.Value{
		text("é \"${a}\" %{b}\\\n\x1b"),
		tftypes.NewValue(tftypes.Number, new(big.Float).SetInt64(1<<53+1)),
		tftypes.NewValue(tftypes.Set{ElementType: tftypes.String}, []tftypes.Value{text("b"), text("a")}),
		tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, map[string]tftypes.Value{"a.b": text(""), "c": tftypes.NewValue(tftypes.String, nil)}),
		tftypes.NewValue(tftypes.List{ElementType: tftypes.Bool}, tftypes.UnknownValue),
		tftypes.NewValue(tftypes.DynamicPseudoType, nil),
	}
	var tuple tftypes.Tuple
	for _, item := range items {
		tuple.ElementTypes = append(tuple.ElementTypes, item.Type())
	}
	setUpdate(t, "false") // users have stored format 1, so this file is never updated
	morphtest.Value(t, "testdata/value1.golden", tftypes.NewValue(tuple, items))
}

func TestValueInFormat2(t *testing.T) {
	null, path := tftypes.NewValue(tftypes.String, nil), filepath.Join(t.TempDir(), "a.golden")
	labels := tftypes.Map{ElementType: tftypes.String}
	value := tftypes.NewValue(tftypes.Object{AttributeTypes: map[string]tftypes.Type{"name": tftypes.String, "labels": labels}},
		map[string]tftypes.Value{"name": null, "labels": tftypes.NewValue(labels, map[string]tftypes.Value{"a": null})})
	setUpdate(t, "true")
	morphtest.Value(t, path, value)
	assert.Equal(t, "# morphtest format 2\n{\n  labels = tomap({\n    a = null /* string */\n  })\n}\n", readFile(t, path))
	setUpdate(t, "false")
	morphtest.Value(t, path, value)

	writeFile(t, path, "# morphtest format 3\n")
	r := &recorder{TB: t}
	morphtest.Value(r, path, value)
	assert.Contains(t, r.failures, "only a newer release")
}
