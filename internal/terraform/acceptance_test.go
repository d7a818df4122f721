//go:build acceptance

package terraform

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func TestEvaluationEqualsARealPlan(t *testing.T) {
	plugins := t.TempDir()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/expressions")))
	settings := filepath.Join(plugins, "cli.rc")
	require.NoError(t, os.WriteFile(settings,
		fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    \"example.com/test/morph\" = %q\n  }\n}\n", plugins), 0o600))
	execute := func(dir, program string, args ...string) []byte {
		var complaints bytes.Buffer
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir, command.Stderr = dir, &complaints
		command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+settings)
		output, err := command.Output()
		require.NoError(t, err, "%s %v: %s", program, args, &complaints)
		return output
	}
	execute(".", "go", "build", "-o", plugins, "../../cmd/terraform-provider-morph")
	execute(dir, "tofu", "get", "-no-color")
	execute(dir, "tofu", "plan", "-no-color", "-input=false", "-var-file=given.tfvars", "-out=plan")
	plan, found := yamljson.ParseJSON("plan.json", execute(dir, "tofu", "show", "-json", "plan"))
	require.Empty(t, found)

	store, err := files.NewStore(source.FS{}, nil, false)
	require.NoError(t, err)
	given, err := os.ReadFile(filepath.Join(dir, "given.tfvars"))
	require.NoError(t, err)
	loader := NewLoader(store)
	require.NoError(t, loader.AddVariables(filepath.Join(dir, "given.tfvars"), given))
	want, got := manifestsByAddress(t, Planned(plan).Resources), manifestsByAddress(t, loader.Load([]string{dir})[0].Resources)
	require.Len(t, want, 27)
	require.Len(t, got, len(want))
	for address, manifest := range want {
		assert.Equal(t, manifest.ToExactGo(), got[address].ToExactGo(), address)
		for _, field := range manifest.Get("spec").Fields() {
			assert.Equal(t, field.Value.IsSensitive(), got[address].Dig("spec", field.Key).IsSensitive(), "%s: %s", address, field.Key)
		}
	}
	assert.True(t, want["morph_manifest.secret"].Dig("spec", "hidden").IsSensitive())
	assert.True(t, want["morph_manifest.counted[0]"].Dig("spec", "later").IsUnknown())
}

func manifestsByAddress(t *testing.T, resources []*manifests.Resource) map[string]*tree.Value {
	byAddress := map[string]*tree.Value{}
	for _, resource := range resources {
		require.Empty(t, resource.Diagnostics, resource.Address)
		require.Len(t, resource.Values, 1, resource.Address)
		byAddress[resource.Address] = resource.Values[0]
	}
	return byAddress
}
