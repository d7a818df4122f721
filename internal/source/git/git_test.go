package git_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/source/git"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testgit"
)

func TestARevisionReadsAsItWasCommitted(t *testing.T) {
	t.Chdir(t.TempDir())
	old := []byte("old\n")
	require.NoError(t, os.CopyFS(".", fstest.MapFS{"apps/é b.yaml": {Data: old}, "apps/empty": {}, "apps.yaml": {Data: old}, "module/a": {Data: old}}))
	require.NoError(t, os.Symlink("apps", "link"))
	testgit.Commit(t, "module")
	testgit.Commit(t, ".")
	for _, name := range []string{"apps/é b.yaml", "apps/new", "module/a"} {
		require.NoError(t, os.WriteFile(name, []byte("new\n"), 0o600))
	}
	testgit.Commit(t, "module")
	testgit.Commit(t, ".")

	revision, err := git.Open("apps", "HEAD~1")
	require.NoError(t, err)
	files, err := source.Mount(revision, revision.Root)
	require.NoError(t, err)
	for name, want := range map[string]string{"apps/é b.yaml": "old\n", "link/é b.yaml": "old\n", "module/a": "old\n", "apps/empty": ""} {
		got, err := files.ReadFile(name, 100)
		require.NoError(t, err)
		assert.Equal(t, want, string(got), name)
	}
	names, err := fs.Glob(revision, "*")
	require.NoError(t, err)
	assert.Equal(t, []string{"apps", "apps.yaml", "link", "module"}, names)
	_, err = files.Stat("apps/new")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, revision.Close())

	for _, name := range []string{"absent", "--all", "", "HEAD:apps"} {
		_, err = git.Open(".", name)
		assert.ErrorContains(t, err, "git knows no commit", name)
	}
}

func TestAnObjectThatGitLacksIsAnError(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a", nil, 0o600))
	testgit.Commit(t, ".")
	revision, err := git.Open(".", "HEAD")
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(".git/objects/e6")) // the empty file's
	_, err = fs.ReadFile(revision, "a")
	require.ErrorContains(t, err, "git cannot give the object")
	require.ErrorContains(t, revision.Close(), "git cannot give the object")
}

func run(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.Command("git", append([]string{"-c", "protocol.file.allow=always", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func inEmptyFolder(t *testing.T) string {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	folder := t.TempDir()
	t.Chdir(folder)
	return folder
}

// readAt returns a file of a revision, with the first error of any step.
func readAt(t *testing.T, name, file string) (string, error) {
	revision, err := git.Open(".", name)
	if err != nil {
		return "", err
	}
	files, err := source.Mount(revision, revision.Root)
	require.NoError(t, err)
	text, err := files.ReadFile(file, 100)
	if failure := revision.Close(); failure != nil {
		return "", failure
	}
	return string(text), err
}

func TestLineEndsThatGitConvertsAreNoChange(t *testing.T) {
	for name, c := range map[string]struct{ autoCRLF, attributes, stored, working, want string }{
		"autocrlf":         {"true", "", "a\nb\n", "a\r\nb\r\n", "a\r\nb\r\n"},
		"input":            {"input", "", "a\nb\n", "a\r\nb\r\n", "a\r\nb\r\n"},
		"not checked out":  {"true", "", "a\nb\n", "a\nb\n", "a\nb\n"},
		"mixed":            {"true", "", "a\nb\n", "a\r\nb\n", "a\r\nb\n"},
		"edited":           {"true", "", "a\nb\n", "a\r\nc\r\n", "a\r\nb\r\n"},
		"moved away":       {"true", "", "a\n", "", "a\r\n"},
		"attribute":        {"false", "f eol=crlf", "a\n", "a\r\n", "a\r\n"},
		"a real change":    {"false", "", "a\n", "a\r\n", "a\n"},
		"marked as binary": {"true", "f -text", "a\n", "a\r\n", "a\n"},
		"binary":           {"true", "", "\x00\n", "\x00\r\n", "\x00\n"},
	} {
		t.Run(name, func(t *testing.T) {
			inEmptyFolder(t)
			testfiles.Write(t, map[string]string{"f": c.stored, ".gitattributes": c.attributes})
			testgit.Commit(t, ".")
			run(t, "config", "core.autocrlf", c.autoCRLF)
			if testfiles.Write(t, map[string]string{"f": c.working}); c.working == "" {
				require.NoError(t, os.Remove("f"))
			}
			got, err := readAt(t, "HEAD", "f")
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}

func TestAPartialCloneIsReadAsFarAsItGoes(t *testing.T) {
	for _, filter := range []string{"blob:none", "tree:0"} {
		folder := inEmptyFolder(t)
		testfiles.Write(t, map[string]string{"origin/same": "same", "origin/changed": "old", "origin/far/file": "far"})
		testgit.Commit(t, "origin")
		testfiles.Write(t, map[string]string{"origin/changed": "new"})
		testgit.Commit(t, "origin")
		run(t, "-C", "origin", "config", "uploadpack.allowFilter", "true")
		run(t, "clone", "--sparse", "--filter="+filter, "--origin", "up", "file://"+filepath.ToSlash(filepath.Join(folder, "origin")), "clone")
		t.Chdir("clone")

		if filter == "blob:none" {
			got, err := readAt(t, "HEAD~1", "same")
			require.NoError(t, err)
			assert.Equal(t, "same", got)
			_, err = readAt(t, "HEAD~1", "far/file")
			require.ErrorIs(t, err, fs.ErrNotExist, "as in the sparse working tree")
		}
		_, err := readAt(t, "HEAD~1", "changed")
		require.ErrorContains(t, err, "get it with: git fetch")
		_, command, _ := strings.Cut(err.Error(), "get it with: git ")
		run(t, strings.Fields(command)...)
		got, err := readAt(t, "HEAD~1", "changed")
		require.NoError(t, err)
		assert.Equal(t, "old", got)
	}
}

func TestASubmoduleIsFoundAfterItHasMovedOrGone(t *testing.T) {
	folder := inEmptyFolder(t)
	testfiles.Write(t, map[string]string{"origin/a": "old", "top/b": ""})
	testgit.Commit(t, "origin")
	testgit.Commit(t, "top")
	t.Chdir("top")
	run(t, "submodule", "add", filepath.Join(folder, "origin"), "first")
	testgit.Commit(t, ".")
	for _, change := range []string{"mv first second", "rm -f second"} {
		run(t, strings.Fields(change)...)
		got, err := readAt(t, "HEAD", "first/a")
		require.NoError(t, err, change)
		assert.Equal(t, "old", got, change)
	}

	require.NoError(t, os.RemoveAll(".git/modules"))
	revision, err := git.Open(".", "HEAD")
	require.NoError(t, err)
	require.Len(t, revision.Notes, 1)
	assert.Contains(t, revision.Notes[0], "as new")
}
