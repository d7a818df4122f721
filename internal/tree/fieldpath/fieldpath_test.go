package fieldpath_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
)

var (
	portName = diag.Path{diag.Key("spec"), diag.Key("ports"), diag.Index(1), diag.Key("name")}
	gpu      = diag.Path{diag.Key("limits"), diag.Key("example.com/gpu")}
	odd      = diag.Path{diag.Key("data"), diag.Key(`it's "so"`)}
)

func TestCovers(t *testing.T) {
	for _, row := range []struct {
		text    string
		path    diag.Path
		covers  bool
		lenient bool // Parse refuses the spelling
	}{
		{"spec", portName, true, false},
		{"spe", portName, false, false},
		{"spec.ports[1].name", portName, true, false},
		{"spec.ports[0]", portName, false, false},
		{"spec.ports.1", portName, true, false},
		{"spec.ports[*].name", portName, true, false},
		{"spec.*.*.name", portName, true, false},
		{`spec["*"]`, portName, false, false},
		{`["spec"]["ports"]`, portName, true, false},
		{"spec.ports[1].name.more", portName, false, false},
		{`limits["example.com/gpu"]`, gpu, true, false},
		{`limits['example.com/gpu']`, gpu, true, false},
		{"limits[`example.com/gpu`]", gpu, true, false},
		{"limits.example.com/gpu", gpu, true, false},
		{"limits.example", gpu, false, false},
		{`limits["example"]["com/gpu"]`, gpu, false, false},
		{`data['it\'s "so"']`, odd, true, false},
		{`data["it's \"so\""]`, odd, true, false},
		{".spec.ports", portName, true, true},
		{"spec.ports[].name", portName, true, true},
		{"limits[example.com/gpu]", gpu, true, true},
		{`data.it's "so"`, odd, true, true},
	} {
		pattern, err := fieldpath.ParseLenient(row.text)
		require.NoError(t, err)
		assert.Equal(t, row.covers, pattern.Covers(row.path), row.text)
		_, err = fieldpath.Parse(row.text)
		assert.Equal(t, row.lenient, err != nil, row.text)
	}
}

func TestMalformedPathsAreRefused(t *testing.T) {
	for _, text := range []string{"", ".", "a.", "a..b", "a[", `a["b"`, `a["b]`, "a['b]", "a[0]b"} {
		_, err := fieldpath.ParseLenient(text)
		assert.ErrorContains(t, err, "is not a path", text)
	}
}

func TestFindAndReplace(t *testing.T) {
	port := func(name string) *tree.Value {
		return tree.NewObject([]tree.Field{{Key: "name", Value: tree.NewString(name, tree.Pos{})}}, tree.Pos{})
	}
	spec := tree.NewObject([]tree.Field{{Key: "ports", Value: tree.NewList([]*tree.Value{port("a"), port("b")}, tree.Pos{})}}, tree.Pos{})
	patterns := fieldpath.MustParse("ports[*].name", "ports[0].name", "ports[0]")
	names := func(v *tree.Value) []string { return tree.NewList(patterns[0].Find(v), tree.Pos{}).Strings() }
	drop := func(*tree.Value) *tree.Value { return nil }

	assert.Equal(t, []string{"a", "b"}, names(spec))
	assert.Equal(t, []string{"b"}, names(patterns[1].Replace(spec, drop)))
	assert.Same(t, spec, patterns[2].Replace(spec, drop))
	assert.Equal(t, "ports[0].name", patterns[0].Example().String())
}

// A path that a diagnostic prints can be pasted wherever a pattern is taken.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"a.b[0]", `a["b.c"][*]`, `.a['b\'']`, "a[]", "a[b"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lenient, err := fieldpath.ParseLenient(text)
		if strict, strictErr := fieldpath.Parse(text); strictErr == nil {
			require.Equal(t, strict, lenient)
		}
		if err != nil {
			return
		}
		path := lenient.Example()
		printed, err := fieldpath.Parse(path.String())
		require.NoError(t, err)
		assert.True(t, printed.Covers(path))
		assert.Equal(t, path, printed.Example())
	})
}
