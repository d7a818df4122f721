package morphcheck

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheProgramsOfTheGuideForAuthorsRun(t *testing.T) {
	guide, err := os.ReadFile("docs/guides/provider-or-controller.md")
	require.NoError(t, err)
	found := regexp.MustCompile("(?ms)^```(?:go|text)\r?\n(.*?)^```").FindAllSubmatch(guide, -1)
	require.Len(t, found, 3)
	test, program, printed := found[0][1], found[1][1], found[2][1]

	run := func(verb, name string, code []byte) string {
		file := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(file, code, 0o600))
		output, err := exec.CommandContext(t.Context(), "go", verb, "-ldflags=-s -w", file).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	assert.NotContains(t, run("test", "server_test.go", test), "no tests to run")
	assert.Equal(t, string(printed), run("run", "main.go", program))
}
