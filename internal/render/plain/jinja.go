package plain

import (
	"bytes"
	"regexp"
	"sync"
)

var (
	jinjaStatement = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^ {0,8}\{%-? *(if|for|set|macro|include)\b.*%\}\s*$`)
	})
	// scalarOpening matches a line whose value goes on below it: a block scalar's header, or an
	// open quote. Its groups are the dashes of the lists around it, and its key.
	scalarOpening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((?: *- )* *)([^#\s].*?: +)?(?:[&!]\S* +)*(?:[|>][-+1-9]*(?:\s+#.*)?|"(?:[^"\\]|\\.?)*|'(?:[^']|'')*)\s*$`)
	})
)

// isJinjaTemplate tells a template of Ansible's, or of another tool that keeps the extension
// of its output. A statement inside a scalar is only data, such as a file in a ConfigMap.
func isJinjaTemplate(text []byte) bool {
	if !bytes.Contains(text, []byte("{%")) {
		return false
	}
	const outside = -1
	holder := outside // the column of the key or dash whose scalar is being passed
	for line := range bytes.Lines(text) {
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		if len(bytes.TrimSpace(line)) == 0 || holder != outside && indent > holder {
			continue
		}
		if jinjaStatement().Match(line) {
			return true
		}
		switch opening := scalarOpening().FindSubmatch(line); {
		case opening == nil:
			holder = outside
		case opening[2] == nil && bytes.Contains(opening[1], []byte("-")):
			holder = bytes.LastIndexByte(opening[1], '-')
		case opening[2] == nil: // the header has a line of its own, below its key
			holder = max(indent-1, 0)
		default:
			holder = len(opening[1])
		}
	}
	return false
}
