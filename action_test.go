package morphcheck

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/testkit/testremote"
)

// actionRun is what the scripts of action.yml did.
type actionRun struct {
	log string
	// failed names the steps that did.
	failed []string
	// values has inputs.NAME and steps.ID.outputs.NAME.
	values map[string]string
	// path and env are what later steps of the job would be given.
	path, env string
}

// runAction runs the action's scripts in a workspace as a runner does. It passes
// over the steps that use another action, and allows only those of the cache.
func runAction(t *testing.T, workspace string, inputs map[string]string, env ...string) actionRun {
	if runtime.GOOS != "linux" {
		t.Skip("it plays a Linux runner")
	}
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Name, ID, If, Uses, Run string
				Env                     map[string]string
			}
		}
	}
	read := func(name string) string {
		text, _ := os.ReadFile(name) // a step need not write its files
		return strings.TrimSpace(string(text))
	}
	require.NoError(t, yaml.Unmarshal([]byte(read("action.yml")), &action))
	source, err := os.Getwd()
	require.NoError(t, err)
	temp, run := t.TempDir(), actionRun{values: map[string]string{}}
	for name, input := range action.Inputs {
		run.values["inputs."+name] = input.Default
	}
	for name, value := range inputs {
		require.Contains(t, action.Inputs, name)
		run.values["inputs."+name] = value
	}
	expression := regexp.MustCompile(`\$\{\{ (\S+) \}\}`)
	for i, step := range action.Runs.Steps {
		require.NotContains(t, step.Run, "${{", "an input would become code")
		require.Regexp(t, `^(actions/cache/|$)`, step.Uses)
		if step.Run == "" || step.If == "inputs.pull == 'true'" && inputs["pull"] != "true" || len(run.failed) > 0 && !strings.Contains(step.If, "!cancelled()") {
			continue
		}
		outputs := filepath.Join(temp, fmt.Sprint("outputs", i))
		script := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", `PATH=${ADDED_PATH:+$ADDED_PATH:}$PATH; `+step.Run)
		script.Dir = workspace
		script.Env = append(append(os.Environ(), env...), "RUNNER_OS=Linux", "RUNNER_TEMP="+temp, "GITHUB_ACTION_PATH="+source, "ADDED_PATH="+run.path,
			"GITHUB_OUTPUT="+outputs, "GITHUB_PATH="+temp+"/path", "GITHUB_ENV="+temp+"/env")
		for name, value := range step.Env {
			script.Env = append(script.Env, name+"="+expression.ReplaceAllStringFunc(value, func(written string) string {
				require.Contains(t, run.values, strings.Trim(written, "${ }"))
				return run.values[strings.Trim(written, "${ }")]
			}))
		}
		log, err := script.CombinedOutput()
		if run.log += string(log); err != nil {
			run.failed = append(run.failed, step.Name)
		}
		for line := range strings.Lines(read(outputs)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			run.values["steps."+step.ID+".outputs."+name] = value
		}
		run.path, run.env = read(temp+"/path"), read(temp+"/env")
	}
	return run
}

// standInGo installs a morphcheck that prints its arguments, and whose pull fails.
const standInGo = `#!/bin/sh
if [ "$1" = env ]; then echo "$GOTOOLCHAIN"; exit; fi
echo "built with GOTOOLCHAIN=$GOTOOLCHAIN GOOS=$GOOS"
mkdir -p "$GOBIN" && cd "$GOBIN" && printf '#!/bin/sh\nprintf "<%%s>" "$@"; echo; [ "$1" != pull ]\n' > morphcheck && chmod +x morphcheck
`

// standIns returns a PATH that starts with some scripts.
func standIns(t *testing.T, scripts map[string]string) string {
	folder := t.TempDir()
	for name, text := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o700))
	}
	return "PATH=" + folder + ":" + os.Getenv("PATH")
}

func TestActionPassesInputsAsText(t *testing.T) {
	workspace := t.TempDir()
	testfiles.Write(t, map[string]string{filepath.Join(workspace, "a.yaml"): ""})
	env := []string{standIns(t, map[string]string{"go": standInGo}), "GOTOOLCHAIN=local", "GOOS=plan9", "XDG_CACHE_HOME=" + t.TempDir()}
	run := runAction(t, workspace, nil, env...)
	assert.Equal(t, "built with GOTOOLCHAIN=auto GOOS=\n<--output><github><--><.>\n", run.log)
	assert.Empty(t, run.failed)

	run = runAction(t, workspace, map[string]string{"paths": "my apps\n-x\n", "args": "--exclude *.yaml\n--admission", "base-ref": "$(false)",
		"pull": "true", "pull-args": "--refresh", "output": "sarif", "output-file": "my report"}, env...)
	assert.Contains(t, run.log, "<pull><--exclude><*.yaml><--admission><--refresh><--base-ref><$(false)><--><my apps><-x>\n")
	assert.Equal(t, []string{"Pull"}, run.failed)
	report, err := os.ReadFile(filepath.Join(workspace, "my report"))
	require.NoError(t, err)
	assert.Equal(t, "<--output><sarif><--exclude><*.yaml><--admission><--base-ref><$(false)><--><my apps><-x>\n", string(report))
}

func TestActionKeepsItsOwnGoToItself(t *testing.T) {
	release := filepath.Join(t.TempDir(), "go.tar.gz")
	testfiles.Write(t, map[string]string{release: string(testremote.Archive(t, map[string]string{"go/bin/go": standInGo}))})
	run := runAction(t, t.TempDir(), nil, standIns(t, map[string]string{
		"go":   "#!/bin/sh\necho\n", // before 1.21, Go prints nothing for a setting that it does not know
		"curl": "#!/bin/sh\necho \"$@\" >&2; cat " + release + "\n",
	}))
	assert.Empty(t, run.failed, run.log)
	assert.Regexp(t, `/go1\.\d+\.\d+\.linux-(amd64|arm64)\.tar\.gz\nbuilt with`, run.log)
	assert.Empty(t, run.env)
	added, err := os.ReadDir(run.path)
	require.NoError(t, err)
	require.Len(t, added, 1)
	assert.Equal(t, "morphcheck", added[0].Name())
}
