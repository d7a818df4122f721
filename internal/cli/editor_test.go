package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPipedTextIsJudgedAsTheFileThatItStandsFor(t *testing.T) {
	inFolder(t, map[string]string{"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": goodMap,
		"live/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]\n", "live/patch.yaml": goodMap})
	for _, name := range []string{"live/patch.yaml", "base/a.yaml", "live/kustomization.yaml", "new/a.yaml"} {
		saved, _ := os.ReadFile(name)
		for _, text := range []string{goodMap, badMap, "\ufeff" + strings.ReplaceAll(badMap, "\n", "\r\n"), "a: [", ""} {
			piped := run(text, "--stdin-filename", name, "-o", "json")
			untouched, _ := os.ReadFile(name)
			require.Equal(t, saved, untouched)

			require.NoError(t, os.MkdirAll("new", 0o700))
			require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
			assert.Equal(t, run("", name, "-o", "json"), piped, "%s with %q", name, text)
			require.NoError(t, os.WriteFile(name, saved, 0o600))
			require.NoError(t, os.RemoveAll("new"))
		}
	}
}

func TestWhatFixAndStdinFilenameRefuse(t *testing.T) {
	inFolder(t, map[string]string{"apps/a.yaml": badMap})
	for args, want := range map[string]string{
		"--fix":                               "cannot read standard input",
		"--fix apps -":                        "cannot read standard input",
		"--fix --stdin-filename apps/a.yaml":  "cannot read standard input",
		"--fix nowhere":                       "cannot read nowhere",
		"--stdin-filename apps":               "is a folder",
		"--stdin-filename b.yaml apps/a.yaml": "takes no other path",
	} {
		out := run(badMap, strings.Fields(args)...)
		assert.Equal(t, exitCannotRun, out.code, args)
		assert.Contains(t, out.stderr, want, args)
	}
	assert.Contains(t, run("", "apps").stdout, "dta: {}")
}

func TestFixKeepsJSONClean(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": badMap})
	out := run("", "--fix", "-o", "json", "a.yaml")
	assert.Equal(t, outcome{exitOK, run("", "-o", "json", "a.yaml").stdout, "fixed a.yaml:4:1: dta: change to \"data\"\n"}, out)
}

func TestOnlyPlainTextFoldsRepeats(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": badMap, "b.yaml": badMap, "c.yaml": badMap})
	for args, count := range map[string]int{".": 1, "-v .": 3, "-o github .": 3} {
		assert.Equal(t, count, strings.Count(run("", strings.Fields(args)...).stdout, "dta: unknown field"), args)
	}
}
