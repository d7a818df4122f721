package yamljson

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A value takes over a hundred bytes of memory, and can be written in two. So the
// values of a text are bounded before it is parsed, by counting what can start one.
const (
	maxFileValues     = 10_000_000
	maxDocumentValues = 2_500_000
	// maxLibraryValues is for YAML that the quick reader leaves to the library, which
	// needs four times the memory.
	maxLibraryValues = 1_000_000
)

// maxResources bounds the documents of a file, and the items of a List. Each costs a result, however small it is.
const maxResources = 250_000

var (
	jsonStarts = [...]string{",", "[", "{"}
	yamlStarts = [...]string{"\n", "- ", "? ", "\u0085", "\u2028", "\u2029"}
)

// values returns at least the number of items and fields in a document.
func (d Document) values() int {
	count := 0
	for _, start := range jsonStarts {
		count += bytes.Count(d.Text, []byte(start))
	}
	if d.IsJSON {
		return count
	}
	for _, start := range yamlStarts {
		count += bytes.Count(d.Text, []byte(start))
	}
	return count + bytes.Count(d.Text, []byte("\r")) - bytes.Count(d.Text, []byte("\r\n"))
}

// refusedPast returns the error for a document with more values than a limit, or nil.
func (d Document) refusedPast(limit int, what string) *diag.Diagnostic {
	if len(d.Text) <= limit || d.values() <= limit {
		return nil
	}
	return tooManyValues(d.Start, limit, what)
}

func tooManyValues(pos tree.Pos, limit int, what string) *diag.Diagnostic {
	return syntaxError(pos, fmt.Sprintf("has more than the limit of %d values (lines, commas and brackets) for %s", limit, what),
		"split it into smaller parts")
}

func tooManyResources(pos tree.Pos, what string) *diag.Diagnostic {
	return syntaxError(pos, fmt.Sprintf("has more than the limit of %d %s", maxResources, what), "split it into smaller parts")
}

// withinFileLimits ends a file's documents with an error once they are too many, or hold too many values.
func withinFileLimits(yield func(Document) bool) func(Document) bool {
	values, documents := 0, 0
	return func(document Document) bool {
		switch values, documents = values+document.values(), documents+1; {
		case values > maxFileValues:
			document.fault = tooManyValues(document.Start, maxFileValues, "one file")
		case documents > maxResources:
			document.fault = tooManyResources(document.Start, "documents for one file")
		default:
			return yield(document)
		}
		yield(document)
		return false
	}
}

// largeDocument is the size from which the library parses one document at a time,
// so that memory does not grow with the number of cores.
const largeDocument = 1 << 20

var parsingLargeDocument sync.Mutex
