package report_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/source"
)

func written(t *testing.T, format string, options report.Options, summary check.Summary, results ...check.Result) string {
	var out strings.Builder
	options.FromRoot = func(path string) string { return path }
	reporter, err := report.New(format, &out, options)
	require.NoError(t, err)
	for _, result := range results {
		reporter.Result(result)
	}
	reporter.Finish(summary)
	return out.String()
}

func misspelt(name string) check.Result {
	start, end := diag.Position{File: name + ".yaml", Line: 4, Column: 1}, diag.Position{File: name + ".yaml", Line: 4, Column: 4}
	return check.Result{File: start.File, Line: 1, Kind: "ConfigMap", Name: name, Status: check.Invalid, Diagnostics: []check.Diagnostic{{
		Diagnostic: diag.Diagnostic{Severity: diag.Error, Code: diag.CodeUnknownField, Path: diag.Path{diag.Key("dta")}, Message: "unknown field",
			Position: start, End: end, Exact: true, Edits: []diag.Edit{{Start: start, End: end, Text: "data"}}},
		Excerpt: &source.Excerpt{From: "dta: {}"},
	}}}
}

func TestEachFormatNamesTheClusterAndTheDeployer(t *testing.T) {
	result := misspelt("a")
	result.Cluster, result.Deployer, result.Diagnostics[0].Clusters = "prod", "Kustomization flux-system/apps", 2
	for _, format := range report.Formats() {
		want := "(ConfigMap a, by Kustomization flux-system/apps, in 2 clusters, such as prod)"
		if format == "json" {
			want = `"cluster":"prod","deployer":"Kustomization flux-system/apps"`
			assert.Contains(t, written(t, format, report.Options{}, check.Summary{}, result), `"clusters":2`)
		}
		assert.Contains(t, written(t, format, report.Options{}, check.Summary{}, result), want)
	}
}

func TestTheSummaryNamesEachCauseOfASkip(t *testing.T) {
	summary := check.Summary{Skipped: 3, SkipCauses: []check.CauseCount{{Cause: "no schema", Count: 2}, {Cause: "not pulled", Count: 1}}}
	assert.Equal(t, "skipped: 2 no schema, 1 not pulled\n0 valid, 0 invalid, 3 skipped\n", written(t, "text", report.Options{}, summary))
	assert.Contains(t, written(t, "json", report.Options{}, summary), `"skipCauses":[{"cause":"no schema","count":2},{"cause":"not pulled","count":1}]`)
}

func TestJSONAndSARIFCarryTheEndAndTheEdits(t *testing.T) {
	result := misspelt("a")
	var read struct {
		Results []struct{ Diagnostics diag.List }
	}
	require.NoError(t, json.Unmarshal([]byte(written(t, "json", report.Options{}, check.Summary{}, result)), &read))
	assert.Equal(t, diag.List{result.Diagnostics[0].Diagnostic}, read.Results[0].Diagnostics)

	const region = `{"endColumn":4,"endLine":4,"startColumn":1,"startLine":4}`
	sarif := written(t, "sarif", report.Options{}, check.Summary{}, result)
	assert.Contains(t, sarif, `"region":`+region)
	assert.Contains(t, sarif, `"artifactChanges":[{"artifactLocation":{"uri":"a.yaml"},"replacements":[{"deletedRegion":`+region+`,"insertedContent":{"text":"data"}}]}]`)
}

func TestNoFormatCarriesAWorkflowCommand(t *testing.T) {
	const text = "::notice::a ##[notice]b\n  ::notice::c\n::notice::d"
	result := misspelt(text)
	found := &result.Diagnostics[0]
	found.Message, found.Help, found.Path, found.Excerpt = text, text, nil, &source.Excerpt{Before: "##", From: "[notice]"}
	summary := check.Summary{Notes: []string{text}, SkipCauses: []check.CauseCount{{Cause: text}}}
	for _, format := range report.Formats() {
		out := written(t, format, report.Options{}, summary, result)
		assert.NotContains(t, out, "##[", format)
		assert.NotRegexp(t, `(?m)^\s*::notice`, out, format)
	}
	assert.True(t, report.HoldsCommand("a\n  ::notice::b"))
	assert.False(t, report.HoldsCommand("::1 a::b"))

	var asJSON struct{ Results []struct{ Name string } }
	require.NoError(t, json.Unmarshal([]byte(written(t, "json", report.Options{}, summary, result)), &asJSON))
	assert.Equal(t, text, asJSON.Results[0].Name)
	var asXML struct {
		Failure string `xml:"testsuite>testcase>failure"`
	}
	require.NoError(t, xml.Unmarshal([]byte(written(t, "junit", report.Options{}, summary, result)), &asXML))
	assert.Contains(t, asXML.Failure, text)
}

func TestAMistakeOfManyResourcesIsShownOnce(t *testing.T) {
	var results []check.Result
	for i := range 7 {
		results = append(results, misspelt(fmt.Sprint("m", i)))
	}
	results[1].Diagnostics[0].Message = "another mistake"
	folded := report.Options{FoldRepeats: true}
	assert.Equal(t, `error[unknown-field]: dta: unknown field
 --> m0.yaml:4:1 (ConfigMap m0)
  |
4 | dta: {}
  | ^^^
  = 6 resources have this mistake, also at:
    m2.yaml:4:1 (ConfigMap m2)
    m3.yaml:4:1 (ConfigMap m3)
    m4.yaml:4:1 (ConfigMap m4)
    and 2 more, which --verbose shows

error[unknown-field]: dta: another mistake
 --> m1.yaml:4:1 (ConfigMap m1)
  |
4 | dta: {}
  | ^^^

0 valid, 7 invalid, 0 skipped
`, written(t, "text", folded, check.Summary{Invalid: 7}, results...))

	assert.Equal(t, written(t, "text", report.Options{}, check.Summary{}, results[:3]...), written(t, "text", folded, check.Summary{}, results[:3]...), "two are not many")
	folded.Verbose = true
	for _, format := range report.Formats() {
		assert.Contains(t, written(t, format, folded, check.Summary{}, results...), "m6.yaml", format)
	}
}
