//go:build unix

package terraform_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
)

func TestOnlyAPipeThatAFlagNamesIsRead(t *testing.T) {
	options := inModule(t, "-- main.tf --\nvariable \"name\" {}\n"+configMap("", "var.name", `{ a = file("data") }`))
	for _, name := range []string{"terraform.tfvars", "data", "given"} {
		require.NoError(t, syscall.Mkfifo(name, 0o600))
	}
	written := make(chan error, 1)
	go func() { written <- os.WriteFile("given", []byte(`name = "piped"`), 0o600) }()
	options.VarFiles, options.Base = []string{"given"}, []string{"."}

	results := terraformResults(t, options, ".")
	require.NoError(t, <-written)
	require.Len(t, results, 2)
	assert.Equal(t, "piped", results[0].Name)
	assert.NotNil(t, results[0].Old, "the base has the variable too")
	for _, result := range results {
		require.Len(t, result.Diagnostics, 1)
		assert.Equal(t, diag.Warning, result.Diagnostics[0].Severity)
		assert.Contains(t, result.Diagnostics[0].Message, "not a regular file")
	}
}

func TestADanglingLinkToCodeIsAnError(t *testing.T) {
	inModule(t, "-- main.tf --\nmodule \"a\" { source = \"./.m\" }\n-- .m/main.tf --\n")
	require.NoError(t, os.Symlink("gone.tf", ".m/link.tf"))
	results := terraformResults(t, check.Options{}, ".")
	require.Len(t, results, 1)
	assert.Equal(t, check.Invalid, results[0].Status)
}
