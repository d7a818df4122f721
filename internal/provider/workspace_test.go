//go:build acceptance

package provider_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const address = "morphcheck/morph"

// buildProvider returns the folder of a freshly built provider.
func buildProvider(t *testing.T) string {
	plugins := t.TempDir()
	output, err := exec.Command("go", "build", "-o", plugins, "../../cmd/terraform-provider-morph").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return plugins
}

// workspace is a folder in which OpenTofu runs, or the program that MORPHCHECK_CLI names.
type workspace struct {
	*testing.T
	dir, kubeconfig string
	// settings is the provider block.
	settings map[string]any
	// hidden are texts that no message may hold.
	hidden []string
}

func newWorkspace(t *testing.T, plugins, kubeconfig, files string) *workspace {
	w := &workspace{T: t, dir: t.TempDir(), kubeconfig: kubeconfig, settings: map[string]any{}}
	if kubeconfig != "" {
		w.settings["config_path"] = kubeconfig
	}
	if files != "" {
		require.NoError(t, os.CopyFS(filepath.Join(w.dir, "files"), os.DirFS(files)))
		entries, err := os.ReadDir(filepath.Join(w.dir, "files"))
		require.NoError(t, err)
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) != ".tf" {
				require.NoError(t, os.Rename(filepath.Join(w.dir, "files", entry.Name()), filepath.Join(w.dir, entry.Name())))
			}
		}
	}
	w.write("cli.rc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", address, plugins))
	return w
}

func (w *workspace) write(name, content string) {
	require.NoError(w, os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600))
}

func (w *workspace) read(name string) string {
	content, err := os.ReadFile(filepath.Join(w.dir, name))
	require.NoError(w, err)
	return string(content)
}

// config returns a .tf file of the test's, with the resource renamed.
func (w *workspace) config(name string) string {
	return strings.ReplaceAll(w.read(filepath.Join("files", name)), "kubernetes_manifest", "morph_manifest")
}

func (w *workspace) configure(config string) {
	block, err := json.Marshal(map[string]any{
		"terraform": map[string]any{"required_providers": map[string]any{"morph": map[string]any{"source": address}}},
		"provider":  map[string]any{"morph": w.settings},
	})
	require.NoError(w, err)
	w.write("provider.tf.json", string(block))
	w.write("main.tf", config)
}

func (w *workspace) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(w.Context(), program, args...)
	command.Dir = w.dir
	command.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "KUBE") || strings.HasPrefix(variable, "TF_")
	}), "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+filepath.Join(w.dir, "cli.rc"),
		"KUBECONFIG="+w.kubeconfig, "KUBECACHEDIR="+filepath.Join(w.dir, ".kube"))
	return command
}

func (w *workspace) kubectl(args ...string) []byte {
	w.Helper()
	var stderr bytes.Buffer
	command := w.command("kubectl", append([]string{"--namespace=default"}, args...)...)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(w, err, "kubectl %v: %s", args, &stderr)
	return output
}

func (w *workspace) cli(args ...string) *exec.Cmd {
	return w.command(cmp.Or(os.Getenv("MORPHCHECK_CLI"), "tofu"), args...)
}

// outcome is what a plan, an apply or a destroy reported.
type outcome struct {
	status           int
	actions          []string
	errors, warnings string
}

func (w *workspace) try(verb string, args ...string) outcome {
	command := w.cli(append([]string{verb, "-json", "-input=false"}, args...)...)
	output, _ := command.CombinedOutput()
	require.NotNil(w, command.ProcessState, "%s did not start", command.Path)
	result := outcome{status: command.ProcessState.ExitCode()}
	for line := range bytes.Lines(output) {
		var event struct {
			Type       string
			Change     struct{ Action string }
			Diagnostic struct{ Severity, Summary, Detail string }
		}
		switch {
		case json.Unmarshal(line, &event) != nil:
			result.errors += string(line)
		case event.Type == "planned_change":
			result.actions = append(result.actions, event.Change.Action)
		case event.Diagnostic.Severity == "warning":
			result.warnings += event.Diagnostic.Summary + ": " + event.Diagnostic.Detail + "\n"
		case event.Diagnostic.Severity == "error":
			result.errors += event.Diagnostic.Summary + ": " + event.Diagnostic.Detail + "\n"
		}
	}
	require.NotContains(w, result.errors, "This is a bug")
	w.requireHidden(result.errors + result.warnings)
	return result
}

func (w *workspace) run(verb string, args ...string) outcome {
	w.Helper()
	result := w.try(verb, args...)
	require.Zero(w, result.status, "%s: %v %s", verb, result.actions, result.errors)
	return result
}

func (w *workspace) show(args ...string) string {
	output, err := w.cli(append([]string{"show"}, args...)...).Output()
	require.NoError(w, err)
	return string(output)
}
