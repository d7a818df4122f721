// Package testtf builds values and folders for the tests of the Terraform evaluator.
package testtf

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Store returns a store of the files in an archive. They are only in memory, in
// place of the working directory, which is returned too.
func Store(t testing.TB, archive string) (*files.Store, string) {
	t.Helper()
	t.Chdir(t.TempDir())
	memory, err := txtar.FS(txtar.Parse([]byte(archive)))
	require.NoError(t, err)
	fs, err := source.Mount(memory, ".")
	require.NoError(t, err)
	store, err := files.NewStore(fs, nil, false)
	require.NoError(t, err)
	dir, err := fs.Resolve(".")
	require.NoError(t, err)
	return store, dir
}

// Value reads YAML, in which a "?" is an unknown, or else a hole in a string.
func Value(t testing.TB, text string) *partial.Value {
	t.Helper()
	parsed, found := yamljson.YAMLDecode(text)
	require.Empty(t, found, text)
	return fromTree(parsed)
}

func fromTree(node *tree.Value) *partial.Value {
	switch {
	case node.Kind() == tree.List:
		var items []*partial.Value
		for _, item := range node.Items() {
			items = append(items, fromTree(item))
		}
		return partial.List(items, node.Pos())
	case node.Kind() == tree.Object:
		var fields []partial.Field
		for _, f := range node.Fields() {
			fields = append(fields, partial.Field{Key: f.Key, Pos: f.Pos, Value: fromTree(f.Value)})
		}
		return partial.Object(fields, node.Pos())
	case node.Text() == "?":
		return partial.Unknown(node.Pos(), nil)
	case node.Kind() == tree.String:
		return partial.StringWithHoles(strings.ReplaceAll(node.Text(), "?", partial.Hole), node.Pos())
	}
	return partial.FromScalar(node, node.Pos())
}

// Show writes a value on one line. "?" is an unknown or a hole, "..." stands for
// any number of elements, and "failed" for what Terraform refuses.
func Show(v *partial.Value) string {
	marks := strings.NewReplacer(partial.Hole, "?", partial.Gap, "?")
	var parts []string
	for _, item := range v.Items() {
		parts = append(parts, Show(item))
	}
	for _, f := range v.Fields() {
		parts = append(parts, marks.Replace(f.Key)+": "+Show(f.Value))
	}
	switch {
	case v.HasFailed():
		return "failed"
	case v.IsOptional():
		return "..."
	case v.IsUnknown():
		return "?"
	case v.Kind() == tree.List:
		return "[" + strings.Join(parts, ", ") + "]"
	case v.Kind() == tree.Object:
		return "{" + strings.Join(parts, ", ") + "}"
	case v.Kind() == tree.String:
		return "'" + marks.Replace(v.Text()) + "'"
	}
	return v.ToTree().Literal()
}
