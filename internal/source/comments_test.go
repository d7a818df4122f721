package source_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
)

// In each text MARK is the comment's words, and the keys that start with "yes" are those that it covers.
func TestWhatACommentCovers(t *testing.T) {
	for file, texts := range map[string][]string{
		"a.yaml": {
			"no: 1\nyes: 1 # MARK\nno: 1\n",
			"no:\n- yes: 1 # MARK\n  no: 1\n",
			"yes: 1 # MARK\nno: 1\n",
			"yes: # MARK\n  no: 1\n",
			"no: 1\n# MARK\n# more\nyes:\n  yes: 1\n\n  yes: 1\nno: 1\n",
			"no: 1\n# MARK\nyes:\n- yes: 1\n- yes: 1\nno: 1\n",
			"no:\n# MARK\n- yes: 1\n  yes: 1\n- no: 1\n",
			"no:\n-\n  # MARK\n  yes: 1\n  no: 1\n",
			"no: 1\n# MARK\n\nno: 1\n",
			"no: 1\n# a: 1 # MARK\nno: 1\n",
			"# MARK\napiVersion: v1\nyes: 1\n---\nno: 1\n",
			"# MARK\n\nyes: 1\nyes: 1\n",
			"# MARK\nyes: 1\nno: 1\n",
			"no: 1\n---\n# MARK\nyes: 1\nno: 1\n",
			"no: 1\r\n--- # MARK\r\nyes: 1\r\nyes: 1\r\n",
			"no:\n  no: 1\n  # MARK\n---\nno: 1\n",
			"no: |\n  # MARK\nno: 1\n",
			"no: |\n  # MARK\n---\nno: 1\n",
			"no: \"a\n  # MARK b\"\nno: 1\n",
			"no: 'a # MARK b'\nno: a#MARK\nno: a // MARK\n",
			"no:\n- no: |\n    no: 1\n    # MARK\n    yes:\n      yes: 1\n    no: 1\n  no: 1\n",
			"no: 1\n# MARK\nyes: |\n  yes: 1\n  ---\n  yes: 1\nno: 1\n",
			"no: 1\n# MARK\nyes:\n{{- if a }}\n  yes: 1\n{{- end }}\nno: 1\n",
		},
		"a.tf": {
			"# MARK\nyes {\n  yes = <<EOT\nyes: 1\nEOT\n  yes = 1\n}\nno {\n}\n",
			"no {\n  yes = 1 // MARK\n  no = 1\n  /* MARK */\n  yes = 1\n}\n",
			"no = <<-EOT\n  # MARK\n  EOT\nno = 1\n",
		},
	} {
		for _, text := range texts {
			lines := source.NewLines(func(string) []byte {
				return []byte(strings.ReplaceAll(text, "MARK", "morphcheck:ignore value, type why"))
			})
			for i, line := range strings.Split(text, "\n") {
				place := diag.Position{File: file, Line: i + 1}
				if key := strings.TrimLeft(line, " -"); strings.HasPrefix(key, "yes") || strings.HasPrefix(key, "no") {
					assert.Equal(t, key[0] == 'y', lines.Ignores(place, diag.CodeType), "line %d of %q", place.Line, text)
				}
				assert.False(t, lines.Ignores(place, diag.CodeCEL))
			}
		}
	}
}
