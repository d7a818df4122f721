package files_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/testkit/testtf"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const archive = `
-- root/a.yaml --
a: 1
-- root/deep/b.yaml --
b: ${b}
-- above.yaml --
`

func TestReadText(t *testing.T) {
	store, dir := testtf.Store(t, archive)
	folder, budget := store.Folder(filepath.Join(dir, "root")), limits.NewBudget()
	text := folder.ReadText(budget, "a.yaml", true, tree.Pos{})
	assert.Equal(t, "a: 1\n", text.Text())
	assert.Same(t, text, folder.ReadText(budget, "deep/../a.yaml", true, tree.Pos{}))
	assert.Equal(t, "a: 1\n", store.Text(filepath.Join("root", "a.yaml")))

	assert.Equal(t, diag.Error, folder.ReadText(budget, "absent", true, tree.Pos{}).Cause().Severity)
	assert.Equal(t, diag.Warning, folder.ReadText(budget, "absent", false, tree.Pos{}).Cause().Severity)
	assert.Contains(t, folder.ReadText(budget, "deep", true, tree.Pos{}).Cause().Message, "not a regular file")
	assert.False(t, folder.ReadText(budget, "~/.ssh/id", true, tree.Pos{}).Cause().IsReported())
	assert.Equal(t, filepath.Join(dir, "above.yaml"), folder.FromAbove("above.yaml"))
}

func TestPatterns(t *testing.T) {
	store, dir := testtf.Store(t, archive)
	folder := store.Folder(filepath.Join(dir, "root"))
	names, ok := folder.Glob(limits.NewBudget(), ".", "**/*.yaml")
	assert.True(t, ok)
	assert.Equal(t, []string{"a.yaml", "deep/b.yaml"}, names)

	folder.NoteTemplates(limits.NewBudget(), "**/*.yaml")
	assert.Equal(t, map[string]files.Use{folder.Absolute("deep/b.yaml"): files.AsTemplate}, store.Uses())
}
