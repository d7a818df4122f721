package git

import (
	"bytes"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Git may store a file with other line ends than the working tree has. Its own
// conversion would also run filters, which are programs, so this one does without.

var lf, crlf = []byte("\n"), []byte("\r\n")

// A conversion is set for a file whose line ends git does not count as a change.
type conversion struct {
	// auto is set if git leaves alone a file that is binary, or stored with CRLF.
	auto bool
	// toCRLF is set if a checkout writes CRLF.
	toCRLF bool
}

func (s *store) findConversions() map[string]conversion {
	autoCRLF, native := s.setting("--type=bool-or-str", "core.autocrlf"), s.setting("core.eol")
	isOn := autoCRLF == "true" || autoCRLF == "input"
	byDefault := autoCRLF == "true" || !isOn && (native == "crlf" || native != "lf" && runtime.GOOS == "windows")
	var paths strings.Builder
	for _, file := range s.files {
		paths.WriteString(file.path + "\x00")
	}
	records, _ := s.records(paths.String(), "check-attr", "-z", "--stdin", "text", "eol") // without them, no file is converted
	conversions := map[string]conversion{}
	for ; len(records) >= 6; records = records[6:] { // a path, a name and a value, twice
		text, eol := records[2], records[5]
		hasEOL := eol == "lf" || eol == "crlf"
		if text == "set" || text == "auto" || text == "unspecified" && (isOn || hasEOL) {
			conversions[records[0]] = conversion{auto: text == "auto" || text != "set" && !hasEOL, toCRLF: eol == "crlf" || !hasEOL && byDefault}
		}
	}
	return conversions
}

// working returns what the working tree has in the file's place, and whether the file is to get CRLF.
func (e *entry) working() (content []byte, getsCRLF bool) {
	if !e.mode.IsRegular() || e.size == 0 || e.size > yamljson.MaxFileSize {
		return nil, false
	}
	converted, isConverted := e.store.conversions()[e.path]
	if !isConverted {
		return nil, false
	}
	content, err := source.FS{}.ReadFile(filepath.Join(e.store.folder, filepath.FromSlash(e.path)), yamljson.MaxFileSize)
	if err != nil {
		return nil, converted.toCRLF
	}
	return content, bytes.Contains(content, crlf)
}

// content returns a file with the line ends that it has, or would have, in the working tree.
func (e *entry) content() ([]byte, error) {
	stored, err := e.store.read(e.object)
	working, getsCRLF := e.working()
	switch {
	case err != nil || !getsCRLF || e.store.conversions()[e.path].auto && bytes.ContainsAny(stored, "\r\x00"):
		return stored, err
	case bytes.Equal(bytes.ReplaceAll(working, crlf, lf), stored): // which holds for mixed line ends too
		return working, nil
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(stored, crlf, lf), lf, crlf), nil
}

// Size is that of the content.
func (e *entry) Size() int64 {
	e.measured.Do(func() {
		e.convertedSize = e.size
		if _, getsCRLF := e.working(); getsCRLF {
			if content, err := e.content(); err == nil { // the store keeps the error
				e.convertedSize = int64(len(content))
			}
		}
	})
	return e.convertedSize
}
