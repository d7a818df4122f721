package fix

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/morphcheck/morphcheck/diag"
)

func edit(line, from, to int, text string) diag.Edit {
	return diag.Edit{Start: diag.Position{Line: line, Column: from}, End: diag.Position{Line: line, Column: to}, Text: text}
}

func TestEditsKeepTheEncoding(t *testing.T) {
	edits := []diag.Edit{edit(2, 7, 7, `"`), edit(1, 1, 4, "data"), edit(2, 9, 9, `"`), edit(1, 2, 3, "overlaps"), edit(9, 1, 1, "past the end")}
	const before, after = "dta:\r\n  🛒é: no", "data:\r\n  🛒é: \"no\""
	for name, encode := range map[string]func(string) (string, error){
		"UTF-8":        func(text string) (string, error) { return text, nil },
		"no character": func(text string) (string, error) { return strings.ReplaceAll(text, "é", "\xe9"), nil },
		"with a mark":  unicode.UTF8BOM.NewEncoder().String,
		"UTF-16LE":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		"UTF-16BE":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		text, err := encode(before)
		require.NoError(t, err)
		want, err := encode(after)
		require.NoError(t, err)
		assert.Equal(t, want, string(apply([]byte(text), edits)), name)
	}
}

func TestAFileThatHasChangedIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	require.NoError(t, os.WriteFile(path, []byte("edited meanwhile"), 0o600))
	require.ErrorIs(t, replace(path, []byte("as read"), []byte("fixed")), errChanged)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "edited meanwhile", string(text))
	left, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, left, 1)
}
