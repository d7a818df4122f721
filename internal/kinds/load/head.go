package load

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Most CRD files hold one CRD, with its names at the top and then up to a megabyte
// of schemas. Copying all that into memory would be most of the time of a small run.

// chunkSize stays in the processor's cache, and holds the top of nearly any CRD.
const chunkSize = 64 << 10

const versionsKey = "\n  versions:"

// indexByHead indexes a file of one CRD from its top alone. It reports false for
// any other file, and for one that it cannot read: those are read whole.
func (c *Catalog) indexByHead(file File, space *workspace) (Index, bool) {
	head, found := file.head(space.chunk)
	if !found {
		return Index{}, false
	}
	text, err := space.buffer.Read(bytes.NewReader(head))
	documents := slices.Collect(yamljson.Split(file.Name, text))
	if err != nil || len(documents) == 0 {
		return Index{}, false
	}
	last := documents[len(documents)-1]
	crds := namedCRDs(last, beforeVersions(last.Text))
	if len(crds) != 1 || last.IsJSON || !isOnlyComments(text[:last.Offset]) {
		return Index{}, false
	}
	var index Index
	c.record(&index, file, last, crds, file.documents)
	return index, true
}

// head returns a file up to its CRD's versions, if no further document follows.
func (f File) head(chunk []byte) ([]byte, bool) {
	if f.open == nil {
		return nil, false
	}
	opened, err := f.open()
	if err != nil {
		return nil, false
	}
	defer opened.Close() //nolint:errcheck // only read
	length, err := io.ReadFull(opened, chunk)
	end := bytes.Index(chunk[:length], []byte(versionsKey))
	if end < 0 {
		return nil, false
	}
	head, rest := bytes.Clone(chunk[:end+len(versionsKey)]), chunk[end:length]
	for total := length; !hasSeparator(rest) && total <= yamljson.MaxFileSize; total += length {
		if err != nil {
			return head, errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		}
		// A separator may span two chunks. Moving the tail to the front instead would make each read unaligned, and twice as slow.
		tail := bytes.Clone(rest[len(rest)-len("---"):])
		length, err = io.ReadFull(opened, chunk)
		if rest = chunk[:length]; hasSeparator(append(tail, rest[:min(length, len("---"))]...)) {
			break
		}
	}
	return nil, false
}

// hasSeparator reports whether a line after the first starts with "---". It looks
// for the dashes, which are rarer than line ends.
func hasSeparator(text []byte) bool {
	for {
		found := bytes.Index(text[min(1, len(text)):], []byte("---"))
		if found < 0 || text[found] == '\n' {
			return found >= 0
		}
		text = text[found+len("---"):]
	}
}

func isOnlyComments(text []byte) bool {
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' && string(line) != "---" {
			return false
		}
	}
	return true
}
