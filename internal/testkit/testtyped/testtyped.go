// Package testtyped runs OpenTofu with hashicorp/kubernetes, for acceptance tests.
// OpenTofu comes from PATH, and the provider from scripts/with-tool.
package testtyped

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Version is that of the provider which package typed follows.
const Version = "3.1.0"

// A Module is a folder in which OpenTofu runs.
type Module struct {
	Dir string

	t   testing.TB
	env []string
}

// New returns a module that configures the provider, and nothing else. Without a kubeconfig it reaches no cluster.
func New(t testing.TB, kubeconfig string) *Module {
	t.Helper()
	m := &Module{Dir: t.TempDir(), t: t}
	settings := filepath.Join(t.TempDir(), "cli.rc")
	require.NoError(t, os.WriteFile(settings,
		fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    \"hashicorp/kubernetes\" = %q\n  }\n}\n", ProviderFolder(t)), 0o600))
	m.env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+settings)
	m.Write("provider.tf", fmt.Sprintf("provider \"kubernetes\" {\n  config_path = %q\n}\n", kubeconfig))
	return m
}

// ProviderFolder installs the provider on first use, and returns the folder of its program.
func ProviderFolder(t testing.TB) string {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	script := filepath.Join(filepath.Dir(here), "..", "..", "..", "scripts", "with-tool")
	command := exec.CommandContext(t.Context(), script, "terraform-provider-kubernetes="+Version, "--", "printenv", "PATH")
	command.Stderr = os.Stderr
	path, err := command.Output()
	require.NoError(t, err)
	prefix := filepath.Dir(filepath.SplitList(strings.TrimSpace(string(path)))[0])
	folders, err := filepath.Glob(filepath.Join(prefix, "plugins", "*", "hashicorp", "kubernetes", Version, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, folders, "no provider under %s", prefix)
	return folders[0]
}

// Write puts a file in the module.
func (m *Module) Write(name, text string) {
	m.t.Helper()
	require.NoError(m.t, os.WriteFile(filepath.Join(m.Dir, name), []byte(text), 0o600))
}

// Run returns what OpenTofu prints. An error holds its complaints.
func (m *Module) Run(args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(m.t.Context(), "tofu", args...)
	command.Dir, command.Env, command.Stderr = m.Dir, m.env, &complaints
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("tofu %v: %w: %s", args, err, &complaints)
	}
	return output, err
}

// MustRun is Run for a command that must succeed.
func (m *Module) MustRun(args ...string) []byte {
	m.t.Helper()
	output, err := m.Run(args...)
	require.NoError(m.t, err)
	return output
}
