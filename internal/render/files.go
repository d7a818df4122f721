package render

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// StdinName stands for standard input in results.
const StdinName = "<stdin>"

// File is one file of a run.
type File struct {
	// Name is the path as results show it, and Absolute is empty for a pipe.
	Name, Absolute string
	// Path is Absolute as the workspace has it, with the links among its folders followed.
	Path string
	// Relative is its path from the folder that the user gave, with slashes.
	Relative string
	// Named is set if the user gave the file itself, not a folder above it.
	Named bool
	// Read returns its text, which may live in the buffer.
	Read func(*yamljson.Buffer) ([]byte, error)

	// IsClaimed is set once a renderer has made a unit of it.
	IsClaimed bool
	// Ignored says why it is set aside, as in "is excluded".
	Ignored string
}

// IsUnclaimed reports whether no renderer has taken the file or set it aside.
func (f *File) IsUnclaimed() bool { return !f.IsClaimed && f.Ignored == "" }

// Files are the files of a run.
type Files struct {
	FS        source.FS
	Workspace *workspace.Workspace

	all     []*File
	byPath  map[string]*File
	exclude []workspace.Glob
	notes   []string
	// given has the paths that the user gave, and covered those of the files that they hold.
	given   []string
	covered map[string]*File
}

// Sorted returns the files by name.
func (f *Files) Sorted() []*File {
	slices.SortStableFunc(f.all, func(a, b *File) int { return strings.Compare(filepath.ToSlash(a.Name), filepath.ToSlash(b.Name)) })
	return f.all
}

// Unclaimed yields, by name, the files that no renderer has taken or set aside yet.
func (f *Files) Unclaimed() iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for _, file := range f.Sorted() {
			if file.IsUnclaimed() && !yield(file) {
				return
			}
		}
	}
}

// At returns the file with an absolute path, or nil if it is not part of the run.
func (f *Files) At(absolute string) *File { return f.byPath[absolute] }

// Given returns the files and folders that the user gave, by their paths in the workspace.
func (f *Files) Given() []string { return f.given }

// Covers reports whether the paths that the user gave hold a file that is not excluded.
func (f *Files) Covers(path string) bool {
	if file := f.covered[path]; file != nil {
		return file.Ignored != reasonExcluded
	}
	return slices.ContainsFunc(f.given, func(given string) bool { return source.IsWithin(path, given) }) && !f.Workspace.IsPulled(path) && !f.Excludes(path)
}

// SetAside keeps a file of the run from being checked by itself.
func (f *Files) SetAside(path, reason string) {
	if file := f.At(path); file != nil && file.IsUnclaimed() {
		file.Ignored = reason
	}
}

// Add makes a file that another one refers to part of the run, though the paths do not cover it.
// It returns nil if that is excluded.
func (f *Files) Add(name, absolute string) *File {
	if file := f.At(absolute); file != nil {
		return file
	}
	if f.Excludes(absolute) {
		return nil
	}
	return f.add(f.onPath(name, absolute, filepath.ToSlash(name)))
}

// Excludes reports whether --exclude covers a path.
func (f *Files) Excludes(absolute string) bool {
	if len(f.exclude) == 0 {
		return false
	}
	for path := absolute; path != filepath.Dir(path); path = filepath.Dir(path) {
		if file := f.At(path); file != nil && file.Ignored == reasonExcluded {
			return true
		}
	}
	return slices.ContainsFunc(f.exclude, func(glob workspace.Glob) bool { return glob.CoversAbove(absolute) })
}

// Note adds a sentence to the summary of the run, once.
func (f *Files) Note(sentence string) {
	if !slices.Contains(f.notes, sentence) {
		f.notes = append(f.notes, sentence)
	}
}

// Notes returns what the renderers have noted.
func (f *Files) Notes() []string { return slices.Clone(f.notes) }

func (f *Files) onPath(name, absolute, relative string) *File {
	return &File{Name: name, Absolute: absolute, Path: f.Workspace.Canonical(absolute), Relative: relative,
		Read: func(buffer *yamljson.Buffer) ([]byte, error) { return f.FS.ReadText(name, buffer) }}
}

// add keeps each file once, under the first of its names.
func (f *Files) add(file *File) *File {
	key := file.Absolute
	if key == "" {
		key = file.Name
	}
	earlier := cmp.Or(f.byPath[key], f.byPath[file.Path])
	if file.Path != "" {
		defer func() { f.byPath[key], f.byPath[file.Path] = cmp.Or(earlier, file), cmp.Or(earlier, file) }()
	}
	if earlier == nil {
		f.all, f.byPath[key] = append(f.all, file), file
		return file
	}
	named := earlier.Named || file.Named
	if filepath.ToSlash(file.Name) < filepath.ToSlash(earlier.Name) {
		*earlier = *file
	}
	earlier.Named = named
	return earlier
}

// SomeOf joins the first few of a list for a note, and counts the rest.
func SomeOf(items []string) string {
	const listed = 5
	if len(items) <= listed {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:listed], ", "), len(items)-listed)
}
