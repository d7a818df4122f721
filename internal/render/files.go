package render

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// StdinName stands for standard input in results.
const StdinName = "<stdin>"

// File is one file of a run.
type File struct {
	// Name is the path as results show it, and Absolute is empty for a pipe.
	Name, Absolute string
	// Relative is its path from the folder that the user gave, with slashes.
	Relative string
	// Named is set if the user gave the file itself, not a folder above it.
	Named bool
	// Read returns its text, which may live in the buffer.
	Read func(*yamljson.Buffer) ([]byte, error)

	// Owner is the input that has claimed it.
	Owner Input
	// IsBuilt is set if its resources are made from other files, which their positions name.
	IsBuilt bool
	// Ignored says why it is set aside, as in "is excluded".
	Ignored string
}

// IsUnclaimed reports whether no input has taken the file or set it aside.
func (f *File) IsUnclaimed() bool { return f.Owner == nil && f.Ignored == "" }

// Files are the files of a run.
type Files struct {
	FS source.FS
	// SetLater, if not nil, finds a patch that may give a resource a field after it has left these files.
	SetLater func(resource *tree.Value, field diag.Path) (diag.Position, bool)

	all     []*File
	byPath  map[string]*File
	exclude []Glob
	notes   []string
	// folders has each folder that was given, and that of each file that was.
	folders       []string
	showsAbsolute bool
}

// Sorted returns the files by name.
func (f *Files) Sorted() []*File {
	slices.SortStableFunc(f.all, func(a, b *File) int { return strings.Compare(filepath.ToSlash(a.Name), filepath.ToSlash(b.Name)) })
	return f.all
}

// Unclaimed yields, by name, the files that no input has taken or set aside yet.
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

// Folders returns the folders that the user gave, and those of the files that the user gave, as absolute paths.
func (f *Files) Folders() []string { return slices.Compact(slices.Sorted(slices.Values(f.folders))) }

// ShowsAbsolute reports whether the user gave an absolute path, so that other files are shown by theirs too.
func (f *Files) ShowsAbsolute() bool { return f.showsAbsolute }

// IsPipe reports whether a path that the user gave could be read only once.
func (f *Files) IsPipe(given string) bool { return f.At(given) != nil && f.At(given).Absolute == "" }

// Add makes a file that another one refers to part of the run. It returns nil if that is excluded.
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
	return slices.ContainsFunc(f.exclude, func(glob Glob) bool { return glob.coversNamed(absolute) })
}

// Note adds a sentence to the summary of the run, once.
func (f *Files) Note(sentence string) {
	if !slices.Contains(f.notes, sentence) {
		f.notes = append(f.notes, sentence)
	}
}

// Notes returns what the inputs have noted.
func (f *Files) Notes() []string { return slices.Clone(f.notes) }

func (f *Files) onPath(name, absolute, relative string) *File {
	return &File{Name: name, Absolute: absolute, Relative: relative,
		Read: func(buffer *yamljson.Buffer) ([]byte, error) { return f.FS.ReadText(name, buffer) }}
}

// add keeps each file once, under the first of its names.
func (f *Files) add(file *File) *File {
	key := file.Absolute
	if key == "" {
		key = file.Name
	}
	earlier := f.byPath[key]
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
