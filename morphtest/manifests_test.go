package morphtest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/morphtest"
	"github.com/morphcheck/morphcheck/openapi"
)

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func writeFile(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func manifests(t *testing.T, update, pattern string) *recorder {
	registry, err := openapi.Load(openapi.Path("../testdata/crds"), openapi.Kubernetes("1.34"))
	require.NoError(t, err)
	setUpdate(t, update)
	r := &recorder{TB: t}
	morphtest.Manifests(r, registry, pattern)
	return r
}

// releasedCopy returns a folder with the files that commit 2e20bb0 wrote, which are never updated.
func releasedCopy(t *testing.T) string {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/released")))
	return folder
}

func TestFormat1PassesAndFailsAsBefore(t *testing.T) {
	folder := releasedCopy(t)
	assert.Empty(t, manifests(t, "false", folder+"/*").failures)

	input := filepath.Join(folder, "mixed.yaml")
	writeFile(t, input, "# moves each line\n"+readFile(t, input))
	assert.Contains(t, manifests(t, "false", input).failures, "-error[syntax] 22:9\n+error[syntax] 23:9\n")
}

func TestUpdatingWritesFormat2WithNoSecret(t *testing.T) {
	input := filepath.Join(releasedCopy(t), "secrets.yaml")
	require.Contains(t, readFile(t, input+".golden"), "sesame")
	require.Empty(t, manifests(t, "true", input).failures)
	golden := readFile(t, input+".golden")
	assert.True(t, strings.HasPrefix(golden, "# morphtest format 2\n"))
	assert.NotRegexp(t, "sesame|c2VzYW1l", golden)

	writeFile(t, input+".golden", "")
	assert.NotRegexp(t, "sesame|c2VzYW1l", manifests(t, "false", input).failures)
}

func TestFormat2(t *testing.T) {
	const text = `apiVersion: shapes.example.com/v1
kind: Signer
metadata: {name: main}
spec: {solvers: [{dns: {webhook: {data: null}}}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, dta: {}}
`
	input := filepath.Join(t.TempDir(), "a.yaml")
	writeFile(t, input, text)
	require.Empty(t, manifests(t, "true", input).failures)
	assert.Equal(t, `# morphtest format 2

# shapes.example.com/v1 Signer main
{
  apiVersion = "shapes.example.com/v1"
  kind = "Signer"
  metadata = {
    name = "main"
  }
  spec = {
    solvers = [
      {
        dns = {
          webhook = {
            data = null /* any */
          }
        }
      },
    ]
  }
}

# v1 ConfigMap a
error[unknown-field] dta
`, readFile(t, input+".golden"))

	writeFile(t, input, "# a comment changes nothing\n"+text)
	assert.Empty(t, manifests(t, "false", input).failures)
	writeFile(t, input, strings.Replace(text, "dta", "dat", 1))
	assert.Contains(t, manifests(t, "false", input).failures, `a.yaml:6:56: dat: unknown field; did you mean "data"?`)
}

func TestAMissingSchemaIsNotWritten(t *testing.T) {
	input := filepath.Join(t.TempDir(), "a.yaml")
	writeFile(t, input, "{apiVersion: other.example.com/v1, kind: Thing}")
	assert.Contains(t, manifests(t, "true", input).failures, `no schema for "Thing"`)
	assert.NoFileExists(t, input+".golden")
}

func TestPatterns(t *testing.T) {
	folder := t.TempDir()
	inputs := []string{"a.yaml", "folder.yaml/b.yaml", "deep/er/{c}.yaml"}
	for _, name := range append(inputs, "deep/gone.yaml.golden") {
		writeFile(t, filepath.Join(folder, name), "{apiVersion: v1, kind: Namespace, metadata: {name: a}}")
	}
	for _, pattern := range []string{"/**/*.yaml", "/**"} {
		r := manifests(t, "true", folder+pattern)
		assert.Empty(t, r.failures)
		assert.Equal(t, 1, strings.Count(r.logged, "has no input"))
		assert.Contains(t, r.logged, "gone.yaml.golden")
	}
	for _, name := range inputs {
		assert.FileExists(t, filepath.Join(folder, name+".golden"))
	}
	assert.Empty(t, manifests(t, "false", folder+"/*").failures)
	assert.Empty(t, manifests(t, "false", folder+"/deep/er/{c}.yaml").failures)
	assert.Contains(t, manifests(t, "false", folder+"/deep/*").failures, "no manifest matches")
	assert.Contains(t, manifests(t, "false", folder+"/[").failures, "cannot use the pattern")
}
