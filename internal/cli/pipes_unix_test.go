//go:build unix

package cli

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPipeThatNobodyNamedIsNotOpened(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": goodMap, "app/kustomization.yaml": "resources: [pipe.yaml]\n"})
	require.NoError(t, syscall.Mkfifo("app/pipe.yaml", 0o600))
	assert.Contains(t, run("", ".").stdout, `"pipe.yaml" is not a regular file`)

	require.NoError(t, syscall.Mkfifo(".morphcheck.yaml", 0o600))
	assert.Equal(t, outcome{exitCannotRun, "", "morphcheck: cannot read the config file .morphcheck.yaml: it is not a regular file\n"}, run("", "a.yaml"))
	go func() { assert.NoError(t, os.WriteFile(".morphcheck.yaml", []byte("skip: ConfigMap"), 0o600)) }()
	assert.Contains(t, run("", "a.yaml", "--config", ".morphcheck.yaml").stdout, "1 skipped")
}

func TestJUnitListsAFileThatCannotBeRead(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": goodMap})
	require.NoError(t, os.Symlink("absent", "b.yaml"))
	out := run("", "-o", "junit", ".")
	assert.Equal(t, exitCannotRun, out.code)
	assert.Contains(t, out.stdout, `<testsuite name="b.yaml" tests="1" failures="1"`)
}
