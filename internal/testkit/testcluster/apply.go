package testcluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Apply sends an object by kubectl's server-side apply. It returns the server's answer
// and its warnings, or its refusal.
func (c *Cluster) Apply(t testing.TB, object *tree.Value, flags ...string) (answer *tree.Value, warnings string, err error) {
	t.Helper()
	text, err := json.Marshal(object.ToGo())
	require.NoError(t, err)
	arguments := []string{"--kubeconfig", c.Kubeconfig, "--cache-dir", c.Kubeconfig + ".cache", "apply", "--server-side", "--show-managed-fields", "-o", "json", "-f", "-"}
	command := exec.CommandContext(t.Context(), "kubectl", append(arguments, flags...)...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = bytes.NewReader(text), &stderr
	output, err := command.Output()
	if err != nil {
		return nil, "", errors.Join(err, errors.New(stderr.String()))
	}
	answer, found := yamljson.ParseJSON("answer", output)
	return answer, stderr.String(), found.Err()
}
