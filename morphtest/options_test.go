package morphtest_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/morphtest"
	"github.com/morphcheck/morphcheck/openapi"
	"github.com/morphcheck/morphcheck/validate"
)

// withOptions writes the golden file of an input, and returns it with the test's failures.
func withOptions(t *testing.T, options morphtest.Options, base, input string) (golden, failures string) {
	registry, err := openapi.Load(openapi.Kubernetes("1.34"))
	require.NoError(t, err)
	folder := t.TempDir()
	if base != "" {
		options.Base = filepath.Join(folder, "before", "*.yaml")
		writeFile(t, filepath.Join(folder, "before", "all.yaml"), base)
	}
	path := filepath.Join(folder, "after.yaml")
	writeFile(t, path, input)
	writeFile(t, path+".golden", "")
	setUpdate(t, "true")
	r := &recorder{TB: t}
	options.Manifests(r, registry, path)
	return readFile(t, path+".golden"), r.failures
}

func sealed(metadata, value string) string {
	return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {" + metadata + "}, immutable: true, data: {a: " + value + "}}\n"
}

func TestAnUpdateFromABase(t *testing.T) {
	golden, failures := withOptions(t, morphtest.Options{}, sealed("name: a, namespace: default", "a")+sealed("name: B", "a"),
		sealed("name: a", "b")+sealed("name: B", "a")+sealed("name: a, namespace: other", "1"))
	assert.Empty(t, failures)
	assert.Equal(t, `# morphtest format 2

# v1 ConfigMap a
# an update
error[immutable] data.a

# v1 ConfigMap B
# judged as new
error[value] metadata.name

# v1 ConfigMap a
error[type] data.a
`, golden)
}

func TestABaseThatCannotBeUsedFails(t *testing.T) {
	for base, want := range map[string]string{
		"# nothing": "holds a named object",
		"{":         "not valid",
		sealed("name: a", "a") + sealed("name: a", "b"): "has another",
	} {
		golden, failures := withOptions(t, morphtest.Options{}, base, sealed("name: a", "a"))
		assert.Contains(t, failures, want)
		assert.Empty(t, golden)
	}
}

func TestTheValidatorsOptionsCount(t *testing.T) {
	validator, err := validate.NewWith(validate.Options{Apply: "server"})
	require.NoError(t, err)
	golden, _ := withOptions(t, morphtest.Options{Validator: validator}, "", sealed("generateName: a-", "a"))
	assert.Contains(t, golden, "error[required] metadata.name")
}
