package cli

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/testkit/testcorpus"
)

func schemaFlags(folders ...string) []string {
	flags := []string{"-k", "1.34"}
	for _, folder := range folders {
		flags = append(flags, "--crd", folder)
	}
	return flags
}

func agreeWithTheServer(t *testing.T, folder string) {
	rows, args := testcorpus.Rows(t, folder), schemaFlags(testcorpus.CRDs(folder)...)
	for _, row := range rows {
		args = append(args, filepath.Join(folder, row.File))
	}
	valid, found := map[string]int{}, map[string][]jsonDiagnostic{}
	for _, result := range results(t, "", args...) {
		found[result.File] = append(found[result.File], result.Diagnostics...)
		if result.Status == "valid" {
			valid[result.File]++
		}
	}
	for _, row := range rows {
		name := filepath.Join(folder, row.File)
		has := func(severity string, placed bool) bool {
			return slices.ContainsFunc(found[name], func(d jsonDiagnostic) bool {
				return d.Severity == severity && (!placed || (row.Path == "" || d.Path == row.Path) && (row.Line == 0 || d.Line == row.Line))
			})
		}
		switch {
		case row.Verdict == "valid":
			assert.True(t, valid[name] == max(row.Resources, 1) && !has("error", false), "%s: %v", name, found[name])
		case row.Verdict == "invalid":
			assert.True(t, has("error", true), "%s: %s; we: %v", name, row.Server, found[name])
		case strings.HasPrefix(row.Server, "only "): // the other "either" rows are quirks of kubectl's reader
			assert.True(t, has("warning", true) && !has("error", false), "%s: %s; we: %v", name, row.Server, found[name])
		}
	}
}

func TestAwkwardInputsGetTheServersVerdict(t *testing.T) {
	agreeWithTheServer(t, "../../testdata/inputs")
}

func TestTheCorpusGetsTheServersVerdict(t *testing.T) {
	for _, project := range testcorpus.Projects(t) {
		agreeWithTheServer(t, project)
	}
}

func validRealFiles(t *testing.T, project string) (files []string) {
	for _, row := range testcorpus.Rows(t, project) {
		if row.Verdict == "valid" && row.Edit == "" {
			files = append(files, filepath.Join(project, row.File))
		}
	}
	return files
}

func TestValueDependsOnNoOtherCRDAndNoOrder(t *testing.T) {
	projects := testcorpus.Projects(t)
	all, err := filepath.Glob(filepath.Join(projects[0], "../*/crds/*"))
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 1))
	for _, project := range projects {
		value := append([]string{"value"}, validRealFiles(t, project)...)
		alone := run("", slices.Concat(value, schemaFlags(testcorpus.CRDs(project)...))...)
		require.Equal(t, exitOK, alone.code, alone.stderr)
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		assert.True(t, alone.stdout == run("", slices.Concat(value, schemaFlags(all...))...).stdout, project)
	}
}

func TestTheCorpusGoesThroughHCL(t *testing.T) {
	for _, project := range testcorpus.Projects(t) {
		flags := schemaFlags(testcorpus.CRDs(project)...)
		files := validRealFiles(t, project)
		out := run("", slices.Concat([]string{"hcl"}, flags, files)...)
		nameless := strings.Count(out.stderr, "Terraform needs a name")
		require.Equal(t, nameless, strings.Count(out.stderr, "error["), out.stderr)
		assert.True(t, out.stdout == string(hclwrite.Format([]byte(out.stdout))), project)

		module := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(module, "main.tf"), []byte(out.stdout), 0o600))
		if tofu, err := exec.LookPath("tofu"); err == nil {
			text, err := exec.Command(tofu, "fmt", "-check", module).CombinedOutput()
			assert.NoError(t, err, "%s", text)
		}
		checked := results(t, "", append(flags, module)...)
		assert.Len(t, checked, len(files)-nameless, project)
		for _, result := range checked {
			// Examples that share a name collide once they are in one module.
			collides := slices.ContainsFunc(result.Diagnostics, func(d jsonDiagnostic) bool { return d.Code == "duplicate-resource" })
			mistaken := slices.ContainsFunc(result.Diagnostics, func(d jsonDiagnostic) bool { return d.Severity == "error" && d.Code != "duplicate-resource" })
			assert.True(t, result.Status == "valid" || collides && !mistaken, "%s: %v", project, result.Diagnostics)
		}
	}
}

func TestTheCorpusDoesNotDifferFromItself(t *testing.T) {
	for _, project := range testcorpus.Projects(t) {
		folder := filepath.Join(project, "real")
		out := run("", append(schemaFlags(testcorpus.CRDs(project)...), "diff", folder, folder)...)
		assert.Equal(t, outcome{}, out, project)
	}
}

// endsInNewline is false for a file whose mutants may lack the newline that kubectl gives its last block scalar.
func endsInNewline(t *testing.T, file string) bool {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	return strings.HasSuffix(string(text), "\n")
}

func TestAValidMutantDiffersFromItsOriginAtItsEdit(t *testing.T) {
	lastStep := regexp.MustCompile(`(\["[^"]*"\]|\[\d+\]|\.?[\w-]+)$`)
	for _, project := range testcorpus.Projects(t) {
		sides := t.TempDir()
		edits := map[string]string{}
		for _, row := range testcorpus.Rows(t, project) {
			if row.Verdict == "valid" && row.Edit != "" && endsInNewline(t, filepath.Join(project, row.Origin)) {
				_, edits[filepath.Base(row.File)], _ = strings.Cut(row.Edit, " at ")
				for side, source := range map[string]string{"old": row.Origin, "new": row.File} {
					text, err := os.ReadFile(filepath.Join(project, source))
					require.NoError(t, err)
					require.NoError(t, os.MkdirAll(filepath.Join(sides, side), 0o700))
					require.NoError(t, os.WriteFile(filepath.Join(sides, side, filepath.Base(row.File)), text, 0o600))
				}
			}
		}
		out := run("", append(schemaFlags(testcorpus.CRDs(project)...), "diff", "-o", "json", filepath.Join(sides, "old"), filepath.Join(sides, "new"))...)
		var report struct {
			Resources []struct {
				Old, New struct{ File string }
				Fields   []struct{ Path string }
			}
		}
		require.NoError(t, json.Unmarshal([]byte(out.stdout), &report), out.stderr)
		for _, resource := range report.Resources {
			name := filepath.Base(resource.New.File)
			for _, field := range resource.Fields {
				// An edit to a list's key shows as its item, and a default may follow from a sibling.
				parent := lastStep.ReplaceAllString(edits[name], "")
				near := strings.HasPrefix(field.Path, parent) || strings.HasPrefix(edits[name], field.Path)
				if label, isLabel := strings.CutPrefix(edits[name], "spec.template.metadata.labels"); isLabel && strings.HasPrefix(name, "replicationcontroller") {
					near = near || field.Path == "metadata.labels"+label || field.Path == "spec.selector"+label // their defaults
				}
				assert.True(t, near || name != filepath.Base(resource.Old.File), "%s %s: edited %s, shown %s", project, name, edits[name], field.Path)
			}
		}
	}
}
