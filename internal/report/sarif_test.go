package report_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/report"
)

type sarifMessage struct{ Text string }

type sarifRun struct {
	Tool struct {
		Driver struct {
			Rules []struct {
				ID                                      string
				ShortDescription, FullDescription, Help sarifMessage
			}
		}
	}
	Results     []struct{ Level string }
	Invocations []struct {
		ToolExecutionNotifications []struct{ Message sarifMessage }
	}
}

func onlyRun(t *testing.T, text string) sarifRun {
	var log struct{ Runs []sarifRun }
	require.NoError(t, json.Unmarshal([]byte(text), &log))
	require.Len(t, log.Runs, 1)
	return log.Runs[0]
}

// The limits in this file are those of "SARIF support for code scanning" in GitHub's documentation.
func TestEachSARIFRuleHasWhatGitHubRequires(t *testing.T) {
	run := onlyRun(t, written(t, "sarif", report.Options{}, check.Summary{}))
	assert.NotNil(t, run.Results, "an empty list closes the alerts of earlier runs")
	assert.Empty(t, run.Invocations)
	require.Len(t, run.Tool.Driver.Rules, len(check.Codes()))
	seen := map[string]bool{}
	for _, rule := range run.Tool.Driver.Rules {
		assert.False(t, seen[rule.ID], rule.ID)
		seen[rule.ID] = true
		for _, message := range []sarifMessage{rule.ShortDescription, rule.FullDescription, rule.Help} {
			assert.NotEmpty(t, message.Text, rule.ID)
			assert.LessOrEqual(t, len(message.Text), 1024, rule.ID)
		}
	}
}

func TestSARIFKeepsErrorsWhenThereAreMoreFindingsThanGitHubTakes(t *testing.T) {
	const limit, errors = 25_000, 3
	results := make([]check.Result, limit+errors+1)
	for i := range results {
		if results[i] = misspelt(fmt.Sprint("m", i)); i <= limit {
			results[i].Diagnostics[0].Severity = diag.Warning
		}
	}
	text := written(t, "sarif", report.Options{}, check.Summary{}, results...)
	run := onlyRun(t, text)
	require.Len(t, run.Results, limit)
	assert.Equal(t, []string{"warning", "error"}, []string{run.Results[limit-errors-1].Level, run.Results[limit-errors].Level})
	require.Len(t, run.Invocations, 1)
	assert.Contains(t, run.Invocations[0].ToolExecutionNotifications[0].Message.Text, "4 findings are left out")

	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err := writer.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	assert.Less(t, zipped.Len(), 10_000_000)
}
