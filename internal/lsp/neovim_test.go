//go:build acceptance

package lsp_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

// Neovim is set up with the lines of the manual.
func TestInNeovim(t *testing.T) {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	programs := t.TempDir()
	output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs, filepath.Join(root, "cmd", "morphcheck")).CombinedOutput()
	require.NoError(t, err, "%s", output)
	manual, err := os.ReadFile(filepath.Join(root, "docs", "editors.md"))
	require.NoError(t, err)
	setUp := regexp.MustCompile("(?s)```lua\n(.*?)```").FindSubmatch(manual)
	require.NotNil(t, setUp)

	const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop}\nspec:\n"
	testfiles.InRepository(t, files{
		"init.lua": string(setUp[1]), "crds/widget.yaml": widgetCRD, "widget.yaml": widget + "size: 5\n",
		"base/kustomization.yaml": "resources: [shop.yaml]\n",
		"base/shop.yaml":          deployment + "  selector: {matchLabels: {a: b}}\n  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}\n",
		"live/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]\n", "live/patch.yaml": deployment + "  replicas: 2\n",
	})
	command := []string{"nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l", filepath.Join(root, "internal", "lsp", "testdata", "neovim.lua")}
	if _, err := exec.LookPath("nvim"); err != nil {
		command = append([]string{filepath.Join(root, "scripts", "with-tool"), "nvim", "--"}, command...)
	}
	neovim := exec.Command(command[0], command[1:]...)
	neovim.Env = append(os.Environ(), "PATH="+programs+string(filepath.ListSeparator)+os.Getenv("PATH"), "XDG_STATE_HOME="+t.TempDir())
	output, err = neovim.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "all steps passed")
}
