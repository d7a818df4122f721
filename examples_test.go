package morphcheck

import (
	"os"
	"testing"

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
