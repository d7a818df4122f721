package render

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

const (
	reasonExcluded  = "is excluded"
	reasonIrregular = "is not a regular file"
)

// Search says where and for what Find looks.
type Search struct {
	Workspace *workspace.Workspace
	Stdin     io.Reader
	Exclude   []workspace.Glob
	// Wants reports whether a file that is found in a folder is read, by its name.
	Wants func(name string) bool
	// AllowAbsent passes over a path that does not exist, as in an older revision.
	AllowAbsent bool
}

// Find returns the files that some paths name or hold. A path is a file, a
// folder, a pipe, "-" for standard input, or a pattern that no shell has expanded.
func Find(paths []string, search Search) (*Files, error) {
	files := newFiles(search.Workspace, search.Exclude)
	for _, given := range paths {
		if err := files.expand(given, search); err != nil {
			return nil, err
		}
	}
	for _, file := range files.all {
		if file.Path != "" {
			files.covered[file.Path] = file
			files.Workspace.NameAs(file.Path, file.Name, file.Named)
		}
	}
	return files, nil
}

func newFiles(held *workspace.Workspace, exclude []workspace.Glob) *Files {
	return &Files{FS: held.FS, Workspace: held, byPath: map[string]*File{}, covered: map[string]*File{}, exclude: exclude}
}

// Repository returns the files of the run anew, none of them claimed yet. With others,
// it adds those of its repository that are wanted, as if the user had given the root too.
func (f *Files) Repository(withOthers bool, wants func(path string) bool) *Files {
	whole := newFiles(f.Workspace, f.exclude)
	whole.given = append(slices.Clone(f.given), f.Workspace.Root)
	for _, file := range f.all {
		if file.Path == "" || f.covered[file.Path] != nil {
			added := whole.add(&File{Name: file.Name, Absolute: file.Absolute, Path: file.Path, Relative: file.Relative, Named: file.Named, Read: file.Read})
			if file.Ignored == reasonExcluded || file.Ignored == reasonIrregular {
				added.Ignored = file.Ignored
			}
		}
	}
	if !withOthers {
		return whole
	}
	for _, path := range f.Workspace.Listing() {
		if whole.At(path) == nil && wants(path) && !whole.Excludes(path) && f.FS.IsFile(path) && f.Workspace.Confine(filepath.Dir(path), f.Workspace.Resolve(path)) == nil {
			whole.add(whole.onPath(f.Workspace.Name(path), path, f.Workspace.Relative(path)))
		}
	}
	return whole
}

// Unreadable is the error for a file that cannot be read.
func Unreadable(name string, err error) error {
	return fmt.Errorf("cannot read %s: %w", name, source.Cause(err))
}

func (f *Files) expand(given string, search Search) error {
	if given == "-" {
		if f.At(StdinName) == nil {
			text, err := new(yamljson.Buffer).Read(search.Stdin)
			f.add(held(StdinName, text, err))
		}
		return nil
	}
	info, err := f.FS.Stat(given)
	if err != nil {
		return f.expandPattern(given, search, err)
	}
	absolute, err := filepath.Abs(given)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(f.exclude, func(glob workspace.Glob) bool { return glob.CoversAbove(absolute) }):
		f.add(&File{Name: given, Absolute: absolute, Path: f.Workspace.Canonical(absolute), Ignored: reasonExcluded})
	case info.IsDir():
		f.given = append(f.given, f.Workspace.Resolve(absolute))
		return f.walk(given, absolute, search.Wants)
	case info.Mode().IsRegular():
		file := f.onPath(given, absolute, filepath.Base(given))
		file.Named, f.given = true, append(f.given, file.Path)
		f.add(file)
	default:
		text, err := f.FS.ReadText(given, new(yamljson.Buffer))
		f.add(held(given, text, err))
	}
	return nil
}

// held is a file whose text can be read only once.
func held(name string, text []byte, err error) *File {
	return &File{Name: name, Named: true, Read: func(*yamljson.Buffer) ([]byte, error) { return text, err }}
}

// expandPattern serves Windows, whose shells leave patterns to the program.
func (f *Files) expandPattern(given string, search Search, notFound error) error {
	folder, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(given)))
	matches, _ := doublestar.Glob(f.FS.Sub(folder), pattern, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
	if len(matches) == 0 || slices.Contains(matches, pattern) {
		if search.AllowAbsent && errors.Is(notFound, fs.ErrNotExist) {
			return nil
		}
		return Unreadable(given, notFound)
	}
	for _, match := range matches {
		if err := f.expand(filepath.Join(folder, match), search); err != nil {
			return err
		}
	}
	return nil
}

func (f *Files) walk(root, absoluteRoot string, wants func(string) bool) error {
	return fs.WalkDir(f.FS.Sub(root), ".", func(relative string, entry fs.DirEntry, err error) error {
		if relative == "." {
			if err != nil {
				return Unreadable(root, err)
			}
			return nil
		}
		if !entry.IsDir() && !wants(entry.Name()) {
			return nil
		}
		file := f.onPath(filepath.Join(root, relative), filepath.Join(absoluteRoot, relative), relative)
		switch {
		case strings.HasPrefix(entry.Name(), "."), entry.IsDir() && f.Workspace.IsPulled(file.Path) && !f.Workspace.IsPulled(f.Workspace.Resolve(absoluteRoot)):
		case slices.ContainsFunc(f.exclude, func(glob workspace.Glob) bool { return glob.Covers(file.Absolute) || glob.Matches(relative) }):
			file.Ignored = reasonExcluded
			f.add(file)
		case err != nil:
			file.Read = func(*yamljson.Buffer) ([]byte, error) { return nil, err }
			f.add(file)
		case entry.IsDir():
			return nil
		default:
			f.addEntry(file, entry)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

var errDanglingLink = errors.New("it is a link to a file that does not exist")

// addEntry sets aside what is no regular file, since reading a named pipe could hang.
func (f *Files) addEntry(file *File, entry fs.DirEntry) {
	if !entry.Type().IsRegular() {
		switch info, err := f.FS.Stat(file.Name); {
		case errors.Is(err, fs.ErrNotExist):
			file.Read = func(*yamljson.Buffer) ([]byte, error) { return nil, errDanglingLink }
		case err == nil && !info.Mode().IsRegular():
			file.Ignored = reasonIrregular
		case err == nil:
			if err := f.Workspace.Confine(filepath.Dir(file.Path), f.Workspace.Resolve(file.Path)); err != nil {
				file.Read = func(*yamljson.Buffer) ([]byte, error) {
					return nil, fmt.Errorf("it is a link to a file that is not read: %w", err)
				}
			}
		}
	}
	f.add(file)
}
