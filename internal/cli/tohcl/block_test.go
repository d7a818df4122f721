package tohcl_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/cli/tohcl"
	"github.com/morphcheck/morphcheck/internal/source"
)

func results(t *testing.T, path string) (all []check.Result) {
	run, err := check.Prepare(t.Context(), []string{path}, check.Options{})
	require.NoError(t, err)
	_, err = run.Each(func(result check.Result) { all = append(all, result) })
	require.NoError(t, err)
	return all
}

func write(t *testing.T, name, text string) {
	require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
}

const exported = `
apiVersion: v1
kind: Secret
metadata: {name: a, uid: "1"}
stringData: {a: b}
---
apiVersion: v1
kind: Namespace
metadata: {name: a, namespace: a}
status: {phase: Active}
`

func TestEachTypeOfBlockPassesItsOwnProvidersRules(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.yaml", exported)
	for _, resourceType := range []string{"kubernetes_manifest", "morph_manifest", "kubectl_manifest"} {
		writer, err := tohcl.NewWriter(resourceType, "shop")
		require.NoError(t, err)
		code := ""
		for _, result := range results(t, "a.yaml") {
			block, problems := writer.Block(result.Value, result.Schema.Kind())
			require.Empty(t, problems)
			code += string(block)
		}
		write(t, "main.tf", code)
		checked := results(t, "main.tf")
		require.Len(t, checked, 2)
		for _, result := range checked {
			assert.Equal(t, check.Valid, result.Status, code)
			assert.Empty(t, result.Diagnostics, code)
		}
		assert.Equal(t, "shop", checked[0].Namespace)
	}
}

func TestStagesReadTheFilesThemselves(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.yaml", exported)
	write(t, "${b}.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}")
	code, err := tohcl.Stages(source.FS{}, []string{"a.yaml", "${b}.yaml"}, "shop")
	require.NoError(t, err)
	write(t, "main.tf", string(code))
	var addresses []string
	for _, result := range results(t, ".") {
		if result.Status == check.Valid {
			addresses = append(addresses, result.Address)
		}
	}
	assert.Equal(t, []string{`morph_manifest.cluster["Namespace/a"]`, `morph_manifest.secrets["Secret/shop/a"]`,
		`morph_manifest.namespaced["ServiceAccount/shop/a"]`}, addresses)

	_, err = tohcl.Stages(source.FS{}, []string{"a.yaml", "a.yaml"}, "shop")
	assert.ErrorContains(t, err, "both have the key")
	_, err = tohcl.Stages(source.FS{}, []string{"<stdin>"}, "shop")
	assert.ErrorContains(t, err, "save it to a file first")
}
