// Package testcorpus reads folders of manifests that have a real API server's
// verdicts recorded beside them, in verdicts.jsonl.
package testcorpus

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// Row is the verdict on one file: "valid", "invalid" or "either".
type Row struct {
	File, Verdict, Server, Path, Edit, Origin string
	Line, Resources                           int
}

// Rows returns the verdicts of a folder.
func Rows(t testing.TB, folder string) []Row {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, "verdicts.jsonl"))
	require.NoError(t, err)
	var rows []Row
	for line := range bytes.Lines(text) {
		var row Row
		require.NoError(t, json.Unmarshal(line, &row))
		rows = append(rows, row)
	}
	return rows
}

// Projects returns the folders of a corpus of public projects, which is not part
// of this repository. It skips the test unless that lies beside it, in shared/corpus.
func Projects(t testing.TB) []string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	found, _ := filepath.Glob(filepath.Join(here, "../../../../../shared/corpus/*/verdicts.jsonl"))
	if len(found) == 0 {
		t.Skip("there is no corpus beside the repository")
	}
	for i := range found {
		found[i] = filepath.Dir(found[i])
	}
	return found
}

// CRDs returns a project's folder of CRDs, if it has one.
func CRDs(project string) []string {
	folders, _ := filepath.Glob(filepath.Join(project, "crds"))
	return folders
}
