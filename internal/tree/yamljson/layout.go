package yamljson

import (
	"bytes"
	"regexp"
	"sync"
)

// These read YAML by its lines alone, for text that may not parse.

// scalarOpening matches a line that ends in a block scalar's header, or in an open
// quote. Its groups are the dashes of the lists around it, and its key.
var scalarOpening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?: *- )* *)((?:"[^"]*"|'[^']*'|[^#\s"'](?:[^:]|:\S)*) *: +)?(?:[&!]\S* +)*` +
		`(?:[|>][-+1-9]*(?:\s+#.*)?|"(?:[^"\\]|\\.?)*|'(?:[^']|'')*)\s*$`)
})

// Indent returns the number of spaces that a line starts with.
func Indent(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

// OpensScalar reports whether a line's value is text that goes on below it, in the
// lines whose Indent is more than holder.
func OpensScalar(line []byte) (holder int, opens bool) {
	if !bytes.ContainsAny(line, `|>"'`) {
		return 0, false
	}
	switch opening := scalarOpening().FindSubmatch(line); {
	case opening == nil:
		return 0, false
	case opening[2] != nil:
		return len(opening[1]), true
	case bytes.Contains(opening[1], []byte("-")):
		return bytes.LastIndexByte(opening[1], '-'), true
	}
	return max(Indent(line)-1, 0), true // the header has a line of its own, below its key
}
