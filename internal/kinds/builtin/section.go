package builtin

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
)

// A section is one gzip member of a release's file, with lines of the form
// "key<tab>JSON". A file has three: the metadata definitions, which every
// custom resource needs; the lists of kinds; and all other definitions.
//
// The files are compiled in and the tests read all of each, so damage is no
// run-time condition: it would read as an empty section.
type section struct {
	entries   map[string][]byte
	following []byte // the later members, still compressed
}

func inflate(data []byte) section {
	source := bytes.NewReader(data)
	member, err := gzip.NewReader(source)
	if err != nil {
		return section{}
	}
	member.Multistream(false)
	text, err := io.ReadAll(member)
	if err != nil {
		return section{}
	}
	entries := make(map[string][]byte, bytes.Count(text, []byte("\n")))
	for line := range bytes.Lines(text) {
		key, value, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte("\t"))
		entries[string(key)] = value
	}
	return section{entries: entries, following: data[len(data)-source.Len():]}
}

func decode[T any](s section, key string) []T {
	var rows []T
	if err := json.Unmarshal(s.entries[key], &rows); err != nil {
		return nil
	}
	return rows
}
