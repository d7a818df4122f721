package morphcheck

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testcases"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
)

// inCopyOfExamples makes a repository with only the examples the working directory, whatever remote this checkout has.
func inCopyOfExamples(t *testing.T) {
	checkout, err := os.Getwd()
	require.NoError(t, err)
	testfiles.InRepository(t, nil)
	require.NoError(t, os.CopyFS("examples", os.DirFS(checkout+"/examples")))
}

func TestTheGitOpsExamplesAreJudgedWholeWithNoOtherProgram(t *testing.T) {
	inCopyOfExamples(t)
	t.Setenv("PATH", "")
	for _, run := range []testcases.Run{
		{Args: "--fail-on-skipped examples/flux", Judged: []string{"Deployment/shop/shop", "Service/shop/cache"}},
		{Args: "--fail-on-skipped examples/argo", Judged: []string{"ResourceQuota/games/games-quota", "Service/site/site"}},
	} {
		run.Verdict = "clean"
		run.Check(t)
	}
}

func TestAMistakeInAnyFileOfTheGitOpsExamplesFailsThere(t *testing.T) {
	inCopyOfExamples(t)
	names, err := doublestar.FilepathGlob("examples/{flux,argo}/**/*.yaml")
	require.NoError(t, err)
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		mistakes := []string{string(text) + "\tbroken: [\n"}
		if misspelt := strings.Replace(string(text), "metadata:\n", "metadata:\n  lables: {}\n", 1); strings.HasPrefix(misspelt, "apiVersion") && misspelt != string(text) {
			mistakes = append(mistakes, misspelt)
		}
		for _, mistake := range mistakes {
			testfiles.Write(t, map[string]string{name: mistake})
			for _, path := range []string{"examples/flux examples/argo", name} {
				testcases.Run{Args: path, Verdict: "invalid", File: filepath.ToSlash(name)}.Check(t)
			}
		}
		testfiles.Write(t, map[string]string{name: string(text)})
	}
}
