package yamljson

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the size of the largest file or pipe that is read.
const MaxFileSize = 256 << 20

// ErrTooLarge is the error for more than MaxFileSize bytes.
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB for one file", MaxFileSize>>20)

// readSize is the most that is asked of the system at once.
const readSize = 64 << 10

// Text returns a file's bytes as UTF-8 with no byte order mark.
func Text(data []byte) ([]byte, error) { return new(Buffer).Read(bytes.NewReader(data)) }

// Buffer reads one file after another into the same memory. The zero Buffer is
// ready; each text is good until the next call.
type Buffer struct{ text bytes.Buffer }

var idleReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, readSize) }}

// NewBuffer returns a buffer that need not grow for files up to a size.
func NewBuffer(size int) *Buffer { return &Buffer{text: *bytes.NewBuffer(make([]byte, 0, size))} }

// Read returns all of r as Text would.
func (b *Buffer) Read(r io.Reader) ([]byte, error) {
	size := sizeOf(r)
	if size > MaxFileSize {
		return nil, ErrTooLarge
	}
	if b.text.Reset(); b.text.Cap() < int(size)+bytes.MinRead {
		b.text = NewBuffer(int(size) + bytes.MinRead).text
	}
	source, _ := idleReaders.Get().(*bufio.Reader)
	defer idleReaders.Put(source)
	limited := &io.LimitedReader{R: r, N: MaxFileSize + 1}
	source.Reset(limited)
	if _, err := b.text.ReadFrom(transform.NewReader(source, unicode.BOMOverride(transform.Nop))); err != nil {
		return nil, err
	}
	if limited.N == 0 {
		return nil, ErrTooLarge
	}
	return b.text.Bytes(), nil
}

// sizeOf returns how much there is to read, or a guess for a pipe.
func sizeOf(r io.Reader) int64 {
	switch r := r.(type) {
	case *bytes.Reader:
		return r.Size()
	case fs.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return readSize
}
