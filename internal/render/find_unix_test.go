//go:build unix

package render_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/testkit/testfiles"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

func TestAPipeIsReadOnlyIfItIsNamedAndADanglingLinkFails(t *testing.T) {
	testfiles.InRepository(t, map[string]string{".hidden.yaml": "", "notes.txt": ""})
	require.NoError(t, syscall.Mkfifo("pipe.yaml", 0o600))
	require.NoError(t, os.Symlink("absent", "link.yaml"))
	search := render.Search{Workspace: workspace.Open(workspace.Options{}), Wants: yamljson.HasManifestExtension}

	files, err := render.Find([]string{"."}, search)
	require.NoError(t, err)
	require.Len(t, files.Sorted(), 2)
	_, err = files.Sorted()[0].Read(new(yamljson.Buffer))
	require.ErrorContains(t, err, "link to a file that does not exist")
	assert.Equal(t, "is not a regular file", files.Sorted()[1].Ignored)

	go func() { assert.NoError(t, os.WriteFile("pipe.yaml", []byte("a: 1"), 0o600)) }()
	files, err = render.Find([]string{"pipe.yaml"}, search)
	require.NoError(t, err)
	text, err := files.Sorted()[0].Read(new(yamljson.Buffer))
	require.NoError(t, err)
	assert.Equal(t, "a: 1", string(text))
}
