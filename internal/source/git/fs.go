package git

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"
)

// entry is a file, a link or a folder of a revision.
type entry struct {
	// Path starts at the top of the entry's own repository.
	name, path string
	mode       fs.FileMode
	size       int64
	object     string
	store      *store
	children   []*entry

	measured      sync.Once
	convertedSize int64
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Mode() fs.FileMode  { return e.mode | 0o555 }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

func (r *Revision) find(operation, name string) (*entry, error) {
	if found := r.entries[name]; found != nil {
		return found, nil
	}
	return nil, &fs.PathError{Op: operation, Path: name, Err: fs.ErrNotExist}
}

// Lstat describes a file. Like every method here, it follows no link.
func (r *Revision) Lstat(name string) (fs.FileInfo, error) {
	found, err := r.find("stat", name)
	if err != nil {
		return nil, err
	}
	return found, nil
}

// ReadLink returns the target of a symbolic link.
func (r *Revision) ReadLink(name string) (string, error) {
	target, err := fs.ReadFile(r, name)
	return string(target), err
}

// ReadDir lists a folder, sorted by name.
func (r *Revision) ReadDir(name string) ([]fs.DirEntry, error) {
	folder, err := r.find("readdir", name)
	if err != nil {
		return nil, err
	}
	if !folder.IsDir() {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: errors.New("not a directory")}
	}
	listing := make([]fs.DirEntry, len(folder.children))
	for i, child := range folder.children {
		listing[i] = fs.FileInfoToDirEntry(child)
	}
	slices.SortFunc(listing, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return listing, nil
}

// Open opens a file. Its content is asked for at the first read, so that a
// reader can refuse it by its size.
func (r *Revision) Open(name string) (fs.File, error) {
	found, err := r.find("open", name)
	if err == nil && !found.IsDir() {
		err = found.store.require(found)
	}
	if err != nil {
		return nil, err
	}
	return &file{entry: found}, nil
}

type file struct {
	entry   *entry
	content *bytes.Reader
}

func (f *file) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *file) Close() error               { return nil }

func (f *file) Read(into []byte) (int, error) {
	if f.entry.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.entry.name, Err: errors.New("is a directory")}
	}
	if f.content == nil {
		content, err := f.entry.content()
		if err != nil {
			return 0, err
		}
		f.content = bytes.NewReader(content)
	}
	return f.content.Read(into)
}
