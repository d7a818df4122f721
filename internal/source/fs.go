// Package source is where text comes from, and what of it may be shown.
//
// [FS] is the one way to a file: the disk, or a git revision or memory that is
// mounted over a folder of it. [Lines] cuts excerpts out of what was read. [Conceal],
// [Redact] and [LooksSecret] decide what is secret, for every command and for
// the library alike.
package source

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// maxLinks is the number of symbolic links that one path may lead through.
const maxLinks = 40

// ErrNotRegular is the error for a folder, a device or a named pipe where a file was looked for.
var ErrNotRegular = errors.New("it is not a regular file")

// FS reads files by the paths of this machine, absolute or from the working
// directory. The zero FS is the disk. It is safe for concurrent use.
type FS struct {
	mounted fs.FS
	// root is the absolute folder, free of links, that mounted stands in for.
	root string
	// onDisk is a folder below root that is read from the disk all the same.
	onDisk string
	// overlay comes before both. It may be nil.
	overlay *overlay
}

// Mount returns the disk with tree in place of one folder, which need not exist.
// If tree has symbolic links it must be an [fs.ReadLinkFS], but need not follow them.
func Mount(tree fs.FS, folder string) (FS, error) {
	root, err := filepath.Abs(folder)
	if err != nil {
		return FS{}, err
	}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	return FS{mounted: tree, root: root}, nil
}

// ExceptFor returns the file system with one folder read from the disk, as the cache
// is whichever revision is checked.
func (f FS) ExceptFor(folder string) FS {
	f.onDisk = FS{}.canonical(folder)
	return f
}

// IsDisk reports whether nothing is mounted.
func (f FS) IsDisk() bool { return f.mounted == nil }

// IsWithin reports whether a clean absolute path is a folder or lies below it.
func IsWithin(path, folder string) bool {
	below, found := strings.CutPrefix(path, folder)
	return found && folder != "" && (below == "" || below[0] == filepath.Separator || folder[len(folder)-1] == filepath.Separator)
}

// route follows the links in a path, and calls onDisk or onMounted with the result.
func route[T any](f FS, name string, onDisk func(string) (T, error), onMounted func(fs.FS, string) (T, error)) (result T, err error) {
	if f.IsDisk() {
		return onDisk(name)
	}
	if name, err = f.resolveStored(name); err != nil {
		return result, err
	}
	return routeResolved(f, name, onDisk, onMounted)
}

func routeResolved[T any](f FS, absolute string, onDisk func(string) (T, error), onMounted func(fs.FS, string) (T, error)) (T, error) {
	isOnDisk := IsWithin(absolute, f.onDisk) || absolute != f.root && IsWithin(f.onDisk, absolute) && !f.isMounted(absolute)
	if inside, err := filepath.Rel(f.root, absolute); err == nil && filepath.IsLocal(inside) && !isOnDisk {
		return onMounted(f.mounted, filepath.ToSlash(inside))
	}
	return onDisk(absolute)
}

func (f FS) isMounted(absolute string) bool {
	inside, _ := filepath.Rel(f.root, absolute) // what is no valid name there does not exist
	_, err := fs.Lstat(f.mounted, filepath.ToSlash(inside))
	return err == nil
}

// Resolve returns the absolute path of an existing file, with every link followed.
func (f FS) Resolve(name string) (string, error) {
	resolved, err := f.resolveStored(name)
	if err != nil && f.overlaid(name) != nil {
		return f.canonical(name), nil
	}
	return resolved, err
}

func (f FS) resolveStored(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if f.IsDisk() {
		return filepath.EvalSymlinks(absolute)
	}
	links := 0
	return f.resolve(absolute, &links)
}

func (f FS) resolve(absolute string, links *int) (string, error) {
	parent := filepath.Dir(absolute)
	if parent == absolute || strings.HasPrefix(f.root+string(filepath.Separator), absolute+string(filepath.Separator)) {
		return absolute, nil
	}
	parent, err := f.resolve(parent, links)
	if err != nil {
		return "", err
	}
	absolute = filepath.Join(parent, filepath.Base(absolute))
	info, err := routeResolved(f, absolute, os.Lstat, fs.Lstat)
	if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return absolute, err
	}
	if *links++; *links > maxLinks {
		return "", &fs.PathError{Op: "open", Path: absolute, Err: errors.New("too many levels of symbolic links")}
	}
	target, err := routeResolved(f, absolute, os.Readlink, fs.ReadLink)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return f.resolve(filepath.Clean(target), links)
}

// Stat describes the file that a path leads to.
func (f FS) Stat(name string) (fs.FileInfo, error) {
	info, err := route(f, name, os.Stat, fs.Stat)
	if err != nil || !info.IsDir() {
		if overlaid := f.overlaid(name); overlaid != nil {
			return fs.Stat(overlaid, "file")
		}
	}
	return info, err
}

// IsFile reports whether a path leads to a regular file.
func (f FS) IsFile(name string) bool {
	info, err := f.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether a path leads to a folder.
func (f FS) IsDir(name string) bool {
	info, err := f.Stat(name)
	return err == nil && info.IsDir()
}

// IsRepository reports whether a folder is the root of a git work tree.
func (f FS) IsRepository(folder string) bool {
	if folder == f.root {
		return true
	}
	_, err := f.Stat(filepath.Join(folder, ".git"))
	return err == nil
}

// ReadDir lists a folder, sorted by name.
func (f FS) ReadDir(name string) ([]fs.DirEntry, error) {
	listing, err := route(f, name, os.ReadDir, fs.ReadDir)
	if overlaid := f.overlaid(name); overlaid != nil {
		return withOverlaid(listing, overlaid), nil
	}
	return listing, err
}

// Open opens any file. That waits for the writer of a named pipe, so it is only
// for a path that the user gave.
func (f FS) Open(name string) (fs.File, error) {
	if overlaid := f.overlaid(name); overlaid != nil && f.IsFile(name) {
		return overlaid.Open("file")
	}
	return route(f, name, func(name string) (fs.File, error) { return os.Open(name) }, fs.FS.Open)
}

// ReadFile returns the bytes of a regular file of at most limit bytes. It never waits.
func (f FS) ReadFile(name string, limit int64) ([]byte, error) {
	info, err := f.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrNotRegular}
	case info.Size() > limit:
		return nil, &fs.PathError{Op: "read", Path: name, Err: fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)}
	}
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return io.ReadAll(io.LimitReader(file, info.Size()))
}

// ReadText returns a file as UTF-8, in the memory of buffer. Like Open, it reads pipes too.
func (f FS) ReadText(name string, buffer *yamljson.Buffer) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return buffer.Read(file)
}

// Sub returns a folder in the form that [fs.WalkDir] and glob libraries take.
func (f FS) Sub(folder string) fs.FS { return subFS{f, folder} }

type subFS struct {
	files  FS
	folder string
}

func (s subFS) path(name string) string { return filepath.Join(s.folder, filepath.FromSlash(name)) }

func (s subFS) Open(name string) (fs.File, error)          { return s.files.Open(s.path(name)) }
func (s subFS) Stat(name string) (fs.FileInfo, error)      { return s.files.Stat(s.path(name)) }
func (s subFS) ReadDir(name string) ([]fs.DirEntry, error) { return s.files.ReadDir(s.path(name)) }

// Cause returns an error of the file system without its path, for a message that names the file itself.
func Cause(err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		return pathError.Err
	}
	return err
}

// Shown returns the name under which to show a file that another led to: from the
// working directory, unless the other was given as an absolute path.
func Shown(absolute, other string) string {
	if working, err := filepath.Abs("."); err == nil && !filepath.IsAbs(other) {
		if relative, err := filepath.Rel(working, absolute); err == nil {
			return relative
		}
	}
	return absolute
}

// A Digest tells whether a text that is read again is still the same.
// It means nothing to another process.
type Digest uint64

var digestSeed = maphash.MakeSeed()

// DigestOf returns the digest of a text, at a small share of the cost of reading it.
func DigestOf(text []byte) Digest { return Digest(maphash.Bytes(digestSeed, text)) }
