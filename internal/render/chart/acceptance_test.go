//go:build acceptance

package chart

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

const storeChart = "testdata/store"

func TestObjectsAreThoseOfHelmTemplate(t *testing.T) {
	program, err := exec.Command("../../../scripts/with-tool", "kubernetes-helm=4.2", "--", "sh", "-c", "command -v helm").Output()
	require.NoError(t, err)
	helm := func(args ...string) ([]byte, error) {
		command := exec.Command(strings.TrimSpace(string(program)), args...)
		command.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(t.TempDir(), "none"))
		return command.Output()
	}
	compare := func(t *testing.T, path string, release Release, args ...string) {
		release.Action, release.IncludeCRDs = Template, true
		result := renderChart(t, new(Loader).Load(path), release)
		output, err := helm(append([]string{"template", "release-name", path, "--kube-version=1.34.0", "--include-crds"}, args...)...)
		require.Equal(t, strings.Contains(t.Name(), "refused"), err != nil, "helm: %v", err)
		require.Equal(t, err != nil, result.Found.HasErrors(), result.Found)
		assertSameObjects(t, output, result.Objects)
	}

	files, err := filepath.Glob("testdata/values/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			compare(t, storeChart, with(t, string(text)), "--values", file)
		})
	}
	t.Run("assignments", func(t *testing.T) {
		compare(t, storeChart, Release{IsUpgrade: true, Values: []Layer{
			assigned(SetJSON, "resources", `{"claims": [1e6]}`), assigned(Set, "bytes", "3000000,labels.tier=null,env.LIST={1,b}"),
			assigned(SetString, `labels.example\.com/on`, "true"), assigned(SetLiteral, "env.TEXT", `a,b=\c`),
		}}, "--is-upgrade", `--set-json=resources={"claims": [1e6]}`, "--set=bytes=3000000,labels.tier=null,env.LIST={1,b}",
			`--set-string=labels.example\.com/on=true`, `--set-literal=env.TEXT=a,b=\c`)
	})
	t.Run("archive", func(t *testing.T) {
		folder := t.TempDir()
		_, err := helm("package", storeChart, "--destination", folder)
		require.NoError(t, err)
		compare(t, filepath.Join(folder, "store-1.4.0.tgz"), Release{})
	})
}

func assertSameObjects(t *testing.T, output []byte, objects []*Object) {
	theirs := map[string]*tree.Value{}
	for document := range yamljson.Split("helm", output) {
		if value, found := document.Parse(); assert.Empty(t, found) && !value.IsNull() {
			theirs[value.Get("kind").Text()+"/"+nameOf(value)] = value
		}
	}
	assert.Len(t, objects, len(theirs))
	for _, o := range objects {
		id := o.Value.Get("kind").Text() + "/" + o.Name
		want := theirs[id]
		require.NotNil(t, want, id)
		for path, part := range partsOf(o.Value) {
			if part.Value.IsUnknown() {
				assert.Equal(t, "Secret/login data.password", id+" "+path.String(), "nothing else is random")
				want = replaced(want, slices.Clone(path), part.Value)
			}
		}
		assert.Equal(t, want.ToGo(), o.Value.ToGo(), id)
	}
}
