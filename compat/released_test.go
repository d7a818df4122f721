// Package compat holds the guards of the two promises to users: what commit
// 2e20bb0 exported keeps working, and what they stored with it still opens. The
// files in testdata/released were written by that commit, and are never updated.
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

func TestTheReleasedConfigFileGivesTheReleasedJSON(t *testing.T) {
	t.Chdir("testdata/released/project")
	for sample, args := range map[string][]string{"check.json": nil, "diff.json": {"diff", "-o", "json", ".diff/old.yaml", ".diff/new.yaml"}} {
		code, stdout := run(args...)
		assert.Equal(t, 1, code, sample)
		var old, now any
		require.NoError(t, json.Unmarshal([]byte(released(t, sample)), &old))
		require.NoError(t, json.Unmarshal([]byte(stdout), &now), stdout)
		assertKeeps(t, sample, old, now)
	}
	_, blocks := run("hcl", ".diff/old.yaml")
	assert.Equal(t, released(t, "hcl.tf"), blocks)
}

func TestEveryReleasedFlagStays(t *testing.T) {
	t.Chdir("testdata/released/project")
	for line := range strings.Lines(released(t, "flags.txt")) {
		words := strings.Fields(line)
		command, flag := words[:len(words)-1], words[len(words)-1]
		_, help := run(append(command, "--help")...)
		assert.Regexp(t, "(?m)^ +(-\\w, )?"+flag+"[ ,]", help, line)
	}
}
