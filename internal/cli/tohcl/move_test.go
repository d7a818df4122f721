package tohcl_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cli/tohcl"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
)

func evaluate(t *testing.T) []*manifests.Resource {
	store, err := files.NewStore(source.FS{}, nil, false)
	require.NoError(t, err)
	dir, err := filepath.Abs(".")
	require.NoError(t, err)
	loader := terraform.NewLoader(store)
	roots := loader.Load([]string{dir})
	require.Empty(t, loader.Broken())
	return roots[0].Resources
}

// storedObjects returns what a server would store for each instance in the working directory.
func storedObjects(t *testing.T) (objects []any) {
	catalog, err := load.New("")
	require.NoError(t, err)
	for _, r := range evaluate(t) {
		require.NotNil(t, r.Stored(), r.Address)
		handle, err := catalog.Registry().For(r.Stored())
		require.NoError(t, err)
		stored, found := new(server.Server).DryRun(t.Context(), server.Request{Object: r.Stored(), Kind: handle.Kind(), Client: r.Client})
		require.NoError(t, found.Err(), r.Address)
		objects = append(objects, stored.ToGo())
	}
	return objects
}

// moveAll returns the blocks for all of the working directory.
func moveAll(t *testing.T) (code string, found diag.List) {
	mover, err := tohcl.NewMover(source.FS{}, []string{"."})
	require.NoError(t, err)
	for _, r := range evaluate(t) {
		require.True(t, tohcl.IsTyped(r.Address), r.Address)
		blocks, problems := mover.Move(r.File, r.Address)
		code, found = code+string(blocks), append(found, problems...)
	}
	return code, found
}

// In each archive, the files named old.* are moved, and want.txt has lines that the new code must have.
func TestMovedBlocksSendTheSameObjects(t *testing.T) {
	names, err := filepath.Glob("testdata/move-*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			require.NoError(t, err)
			t.Chdir(t.TempDir())
			for _, file := range archive.Files {
				write(t, file.Name, string(file.Data))
			}
			before := storedObjects(t)
			code, found := moveAll(t)
			require.Empty(t, found)
			old, err := filepath.Glob("old.*")
			require.NoError(t, err)
			require.NoError(t, os.Remove(old[0]))
			write(t, "new.tf", code)
			assert.Equal(t, before, storedObjects(t), code)

			want, err := os.ReadFile("want.txt")
			require.NoError(t, err)
			for line := range strings.Lines(string(want)) {
				assert.Contains(t, strings.Join(strings.Fields(code), " "), strings.TrimSpace(line))
			}
		})
	}
}

func TestMovesEveryKindThatTheProviderIsTestedWith(t *testing.T) {
	module, dir := os.DirFS("../../terraform/testdata/typed/stored"), t.TempDir()
	require.NoError(t, os.CopyFS(dir, module))
	t.Chdir(dir)
	before := storedObjects(t)
	code, found := moveAll(t)
	require.Empty(t, found)
	t.Chdir(t.TempDir())
	write(t, "new.tf", code+"locals {\n namespace = \"shop\"\n labels = { app = \"web\" }\n}\n")
	assert.Equal(t, before, storedObjects(t))
}

func TestMoveSaysWhatItCannotCarryOver(t *testing.T) {
	const name = "metadata { name = \"a\" }\n"
	for want, block := range map[string]string{
		"error: cannot use generate_name":  `"kubernetes_config_map" "a" {` + "\nmetadata { generate_name = \"a\" }\n}",
		"error: nothing to move":           `"kubernetes_labels" "a" {` + "\n" + name + "}",
		"error: its API is removed":        `"kubernetes_ingress" "a" {` + "\n" + name + "}",
		"error: no field is known for zip": `"kubernetes_config_map" "a" {` + "\n" + name + "zip = true\n}",
		"error: depends on a value":        `"kubernetes_service" "a" {` + "\n" + name + "spec {\ntype = var.a\nload_balancer_class = \"a\"\n}\n}",
		"error: has no one place":          `"kubernetes_pod" "a" {` + "\n" + name + "spec {\nos {}\ndynamic \"os\" {\nfor_each = []\ncontent {}\n}\n}\n}",
		"warning: may reorder":             `"kubernetes_role" "a" {` + "\n" + name + "rule { verbs = var.a }\n}",
		"warning: ignore_changes":          `"kubernetes_config_map" "a" {` + "\n" + name + "lifecycle { ignore_changes = [data] }\n}",
		"warning: replace_triggered_by":    `"kubernetes_config_map" "a" {` + "\n" + name + "lifecycle { replace_triggered_by = [random_id.a] }\n}",
		"warning: is moved too":            `"kubernetes_config_map" "a" {` + "\n" + name + "data = { a = kubernetes_config_map.a.id }\n}",
	} {
		t.Run(want, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, "main.tf", "resource "+block)
			code, found := moveAll(t)
			require.Len(t, found, 1)
			severity, message, _ := strings.Cut(want, ": ")
			assert.EqualValues(t, severity, found[0].Severity)
			assert.Contains(t, found[0].Message, message)
			assert.Equal(t, severity == "error", code == "")
		})
	}
}
