// Package compat holds the guards of the two promises to users: what a released commit
// exported keeps working, and what they stored with it still opens. Each folder of testdata
// that is named after a commit was written by that commit, and is never updated.
// The scripts api and importers guard the Go API and other people's modules.
package compat

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/cli"
)

func released(t *testing.T, name string) string {
	text, err := os.ReadFile("../" + name)
	require.NoError(t, err)
	return string(text)
}

func run(args ...string) (code int, stdout string) {
	var out, problems bytes.Buffer
	return cli.Run(args, strings.NewReader(""), &out, &problems), out.String()
}

// assertKeeps allows what the manual allows: more keys, and reworded text.
func assertKeeps(t *testing.T, path string, old, now any) {
	switch old := old.(type) {
	case map[string]any:
		require.IsType(t, old, now, path)
		for key, value := range old {
			if got := now.(map[string]any)[key]; key == "message" || key == "help" || key == "reason" {
				assert.IsType(t, "", got, path+"."+key)
			} else {
				assertKeeps(t, path+"."+key, value, got)
			}
		}
	case []any:
		require.IsType(t, old, now, path)
		require.Len(t, now, len(old), path)
		for i, item := range old {
			assertKeeps(t, path+"[]", item, now.([]any)[i])
		}
	default:
		assert.Equal(t, old, now, path)
	}
}

func assertKeepsJSON(t *testing.T, sample string, args ...string) {
	code, stdout := run(args...)
	assert.Equal(t, 1, code, sample)
	var old, now any
	require.NoError(t, json.Unmarshal([]byte(released(t, sample)), &old))
	require.NoError(t, json.Unmarshal([]byte(stdout), &now), stdout)
	assertKeeps(t, sample, old, now)
}

func TestTheFirstConfigFileGivesTheSameOutput(t *testing.T) {
	t.Chdir("testdata/2e20bb0/project")
	assertKeepsJSON(t, "check.json")
	assertKeepsJSON(t, "diff.json", "diff", "-o", "json", ".diff/old.yaml", ".diff/new.yaml")
	_, blocks := run("hcl", ".diff/old.yaml")
	assert.Equal(t, released(t, "hcl.tf"), blocks)
}

func TestABaselineAndPulledSchemasGiveTheSameOutput(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/f0d598b")))
	require.NoError(t, os.Mkdir(folder+"/project/.git", 0o700))
	t.Chdir(folder + "/project")
	assertKeepsJSON(t, "check.json")
}

func TestEveryReleasedFlagStays(t *testing.T) {
	for _, commit := range []string{"2e20bb0", "f0d598b"} {
		t.Run(commit, func(t *testing.T) {
			t.Chdir("testdata/" + commit + "/project")
			for line := range strings.Lines(released(t, "flags.txt")) {
				words := strings.Fields(line)
				command, flag := words[:len(words)-1], words[len(words)-1]
				_, help := run(append(command, "--help")...)
				assert.Regexp(t, "(?m)^ +(-\\w, )?"+flag+"[ ,]", help, line)
			}
		})
	}
}
