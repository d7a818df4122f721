//go:build acceptance

package morphcheck

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// actionlint reads only workflows, so the action's steps are given to it as one.
func TestActionAndWorkflowsPassActionlint(t *testing.T) {
	text, err := os.ReadFile("action.yml")
	require.NoError(t, err)
	var action struct {
		Inputs map[string]map[string]any
		Runs   struct{ Steps []any }
	}
	require.NoError(t, yaml.Unmarshal(text, &action))
	for _, input := range action.Inputs {
		input["type"] = "string"
	}
	type object = map[string]any
	text, err = yaml.Marshal(object{"on": object{"workflow_call": object{"inputs": action.Inputs}},
		"jobs": object{"action": object{"runs-on": "ubuntu-latest", "steps": action.Runs.Steps}}})
	require.NoError(t, err)
	asWorkflow := filepath.Join(t.TempDir(), "action.yml")
	require.NoError(t, os.WriteFile(asWorkflow, text, 0o600))
	workflows, err := filepath.Glob(".github/workflows/*.yml")
	require.NoError(t, err)
	output, err := exec.Command("scripts/with-tool", append([]string{"actionlint=1.7.12", "shellcheck", "--", "actionlint", asWorkflow}, workflows...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}
