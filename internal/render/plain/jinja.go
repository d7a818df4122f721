package plain

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

var jinjaStatement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^ {0,8}\{%-? *(if|for|set|macro|include)\b.*%\}\s*$`)
})

// isJinjaTemplate tells a template of Ansible's, or of another tool that keeps the extension
// of its output. A statement inside a scalar is only data, such as a file in a ConfigMap.
func isJinjaTemplate(text []byte) bool {
	if !bytes.Contains(text, []byte("{%")) {
		return false
	}
	holder, inScalar := 0, false
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) == 0 || inScalar && yamljson.Indent(line) > holder {
			continue
		}
		if jinjaStatement().Match(line) {
			return true
		}
		holder, inScalar = yamljson.OpensScalar(line)
	}
	return false
}
