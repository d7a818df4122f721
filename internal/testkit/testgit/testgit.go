// Package testgit makes git repositories for tests, whatever the user's own git settings are.
package testgit

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// Commit commits all that is in a folder, and makes it a repository first if it is none.
// It skips the test if git is not installed.
func Commit(t *testing.T, folder string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	for _, args := range [][]string{{"init"}, {"add", "--all"}, {"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message", "test"}} {
		git := exec.Command("git", args...)
		git.Dir, git.Env = folder, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		output, err := git.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}
