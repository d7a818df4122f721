package fix

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/diag"
)

// An encoding is one of those that kubectl reads. The order is nil for UTF-8.
type encoding struct {
	mark  string
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

func encodingOf(data []byte) encoding {
	for _, known := range [...]encoding{{"\xef\xbb\xbf", nil}, {"\xff\xfe", binary.LittleEndian}, {"\xfe\xff", binary.BigEndian}} {
		if bytes.HasPrefix(data, []byte(known.mark)) {
			return known
		}
	}
	return encoding{}
}

// first returns the character that data starts with, and its size.
func (e encoding) first(data []byte) (rune, int) {
	switch {
	case e.order == nil:
		return utf8.DecodeRune(data)
	case len(data) < 2:
		return utf8.RuneError, len(data)
	case len(data) >= 4:
		if pair := utf16.DecodeRune(rune(e.order.Uint16(data)), rune(e.order.Uint16(data[2:]))); pair != utf8.RuneError {
			return pair, 4
		}
	}
	return rune(e.order.Uint16(data)), 2
}

func (e encoding) append(data []byte, text string) []byte {
	if e.order == nil {
		return append(data, text...)
	}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = e.order.AppendUint16(data, unit)
	}
	return data
}

func comparePlaces(a, b diag.Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

// apply returns a file with edits made, in its own encoding. It copies every other byte, so
// even one that is no character stays. An edit that overlaps an earlier one is left out.
func apply(data []byte, edits []diag.Edit) []byte {
	code := encodingOf(data)
	offset, at := len(code.mark), diag.Position{Line: 1, Column: 1}
	seek := func(place diag.Position) int {
		for offset < len(data) && comparePlaces(at, place) < 0 {
			character, size := code.first(data[offset:])
			if offset, at.Column = offset+size, at.Column+1; character == '\n' {
				at.Line, at.Column = at.Line+1, 1
			}
		}
		return offset
	}
	var edited []byte
	copied := 0
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), func(a, b diag.Edit) int { return comparePlaces(a.Start, b.Start) }) {
		if start := seek(edit.Start); comparePlaces(at, edit.Start) == 0 {
			edited = code.append(append(edited, data[copied:start]...), edit.Text)
			copied = seek(edit.End)
		}
	}
	return append(edited, data[copied:]...)
}

var errChanged = errors.New("it has changed since it was read")

// replace puts new content in a file's place, whole or not at all, unless the file no longer has the old.
func replace(path string, old, content []byte) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	// A dot-name, so that a check passes over what a crash leaves behind.
	file, err := os.CreateTemp(filepath.Dir(path), ".morphcheck-fix-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it is gone once it has been renamed
	_, err = file.Write(content)
	keepOwner(file, info)
	if err := errors.Join(err, file.Chmod(info.Mode()), file.Sync(), file.Close()); err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errChanged
	}
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, old) {
		return cmp.Or(err, errChanged)
	}
	return os.Rename(file.Name(), path)
}
