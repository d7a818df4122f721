// Package testcases runs the command on small repositories, and compares its answers with the right ones.
//
// A case is a txtar archive. Its comment says what is right, and who says so. Its file
// "want.yaml" lists runs of the command, each a [Run]. The files below ".base/" are
// committed first, under the tag "base", and all others are the work tree. A file
// ".origin" holds the URL of the repository's remote.
package testcases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/tools/txtar"

	"github.com/morphcheck/morphcheck/internal/cli"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testgit"
)

// Run is one call of the command, with what it must answer.
type Run struct {
	// Args are split at spaces.
	Args string
	// Verdict is "invalid", "warned", "valid" (warnings or not) or "clean" (none). Without
	// one, the output is not read as JSON, and Exit is the exit code.
	Verdict string
	Exit    int
	// File, Lines and Code say where the error or the warning stands. Any one of the lines will do.
	File, Code string
	Lines      []int
	// Errors is their exact number, if it is given, and Skipped the least number of skipped results.
	Errors  *int
	Skipped int
	// Judged must be valid, and no result may be one of Absent. Both are like "Kind/name" or "Kind/namespace/name".
	Judged, Absent []string
	// Says and Hides are texts that the output has or lacks, in any letter case.
	Says, Hides []string
}

// All runs each case of the folder testdata/cases as a subtest.
func All(t *testing.T) {
	names, err := filepath.Glob("testdata/cases/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			for _, run := range LayOut(t, name) {
				run.Check(t)
			}
		})
	}
}

// LayOut makes the repository of a case the working directory, and returns its runs.
func LayOut(t *testing.T, name string) (runs []Run) {
	archive, err := txtar.ParseFile(name)
	require.NoError(t, err)
	t.Log(string(archive.Comment))
	base, head := map[string]string{}, map[string]string{}
	for _, file := range archive.Files {
		if path, isBase := strings.CutPrefix(file.Name, ".base/"); isBase {
			base[path] = string(file.Data)
		} else if file.Name == "want.yaml" {
			decoder := yaml.NewDecoder(bytes.NewReader(file.Data))
			decoder.KnownFields(true)
			require.NoError(t, decoder.Decode(&runs))
		} else {
			head[file.Name] = string(file.Data)
		}
	}
	require.NotEmpty(t, runs)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	testfiles.InRepository(t, base)
	if len(base) > 0 {
		testgit.Commit(t, ".")
		require.NoError(t, exec.Command("git", "tag", "base").Run())
		require.NoError(t, exec.Command("git", "rm", "-rq", ".").Run())
	}
	if origin, hasOrigin := head[".origin"]; hasOrigin {
		require.NoError(t, exec.Command("git", "init").Run())
		require.NoError(t, exec.Command("git", "remote", "add", "origin", strings.TrimSpace(origin)).Run())
	}
	testfiles.Write(t, head)
	return runs
}

// Result is a part of the command's JSON.
type Result struct {
	File, Kind, Namespace, Name, Cluster, Deployer, Status string
	Diagnostics                                            []Finding
}

// Finding is one of a result's diagnostics.
type Finding struct {
	Severity, Code, File, Message string
	Line                          int
}

// Command runs the command in this process, and returns its exit code and its two streams.
func Command(args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = cli.Run(args, strings.NewReader(""), &out, &errs)
	return code, out.String(), errs.String()
}

// Results returns those of a check that has run.
func Results(t *testing.T, args ...string) []Result {
	t.Helper()
	_, stdout, stderr := Command(append(args, "-o", "json")...)
	return decode(t, stdout, stderr)
}

func decode(t *testing.T, stdout, stderr string) []Result {
	t.Helper()
	var report struct{ Results []Result }
	require.NoError(t, json.Unmarshal([]byte(stdout), &report), stderr)
	return report.Results
}

// Check makes the run in the working directory.
func (r Run) Check(t *testing.T) {
	t.Helper()
	args := strings.Fields(r.Args)
	if r.Verdict != "" {
		args = append(args, "-o", "json")
	}
	if r.Verdict == "invalid" {
		r.Exit = 1
	}
	code, stdout, stderr := Command(args...)
	require.Equal(t, r.Exit, code, "%s\n%s%s", r.Args, stdout, stderr)
	output := strings.ToLower(strings.ReplaceAll(stdout+stderr, string(os.PathSeparator), "/"))
	for _, text := range r.Says {
		assert.Contains(t, output, strings.ToLower(text), r.Args)
	}
	for _, text := range r.Hides {
		assert.NotContains(t, output, strings.ToLower(text), r.Args)
	}
	if r.Verdict != "" {
		results := decode(t, stdout, stderr)
		r.checkFindings(t, results)
		r.checkStatuses(t, results)
	}
}

func (r Run) checkFindings(t *testing.T, results []Result) {
	t.Helper()
	found := map[string][]Finding{}
	for _, result := range results {
		for _, finding := range result.Diagnostics {
			found[finding.Severity] = append(found[finding.Severity], finding)
		}
	}
	isInPlace := func(f Finding) bool {
		return (r.File == "" || r.File == filepath.ToSlash(f.File)) && (r.Code == "" || r.Code == f.Code) && (r.Lines == nil || slices.Contains(r.Lines, f.Line))
	}
	switch r.Verdict {
	case "invalid":
		assert.True(t, slices.ContainsFunc(found["error"], isInPlace), "%s: no error at %s:%v in %+v", r.Args, r.File, r.Lines, found)
	case "warned":
		assert.True(t, slices.ContainsFunc(found["warning"], isInPlace), "%s: no warning at %s:%v in %+v", r.Args, r.File, r.Lines, found)
	case "clean":
		assert.Empty(t, found, r.Args)
	default:
		require.Equal(t, "valid", r.Verdict)
	}
	if r.Errors != nil {
		assert.Len(t, found["error"], *r.Errors, r.Args)
	}
}

func (r Run) checkStatuses(t *testing.T, results []Result) {
	t.Helper()
	var all, valid []string
	skipped := 0
	for _, result := range results {
		names := []string{result.Kind + "/" + result.Name, fmt.Sprintf("%s/%s/%s", result.Kind, result.Namespace, result.Name)}
		all = append(all, names...)
		switch result.Status {
		case "valid":
			valid = append(valid, names...)
		case "skipped":
			skipped++
		}
	}
	assert.Subset(t, valid, r.Judged, r.Args)
	for _, name := range r.Absent {
		assert.NotContains(t, all, name, r.Args)
	}
	assert.GreaterOrEqual(t, skipped, r.Skipped, r.Args)
}
