package files

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

var (
	errNotText      = errors.New("it is not UTF-8")
	errTooManyLines = errors.New("it has too many lines")
)

// A Folder reads files as Terraform does when it is run in a root module.
type Folder struct {
	Store *Store
	// Dir is absolute.
	Dir string

	paid, searched map[string]bool
}

// Folder returns the view from a root module's folder.
func (s *Store) Folder(dir string) *Folder {
	return &Folder{Store: s, Dir: dir, paid: map[string]bool{}, searched: map[string]bool{}}
}

// Absolute resolves a path that the code has written.
func (f *Folder) Absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(f.Dir, filepath.FromSlash(name))
}

// InHome reports whether a path starts in a home folder, which is never read.
func InHome(name string) bool { return strings.HasPrefix(name, "~") }

// IsFile reports whether a path leads to a regular file.
func (f *Folder) IsFile(name string) bool { return f.Store.FS.IsFile(f.Absolute(name)) }

// ReadBytes returns a file's content, which need not be text.
func (f *Folder) ReadBytes(name string) ([]byte, error) {
	return f.Store.FS.ReadFile(f.Absolute(name), limits.ValueSize)
}

// ReadText returns a file as a string. If it is missing, that is an error where
// the path is certain, so does not depend on where Terraform is run, and else a warning.
func (f *Folder) ReadText(budget *limits.Budget, name string, certain bool, pos tree.Pos) *partial.Value {
	if InHome(name) {
		return partial.Unknown(pos, partial.Because(pos, "files in a home folder are not read"))
	}
	if budget.IsRootSpent() {
		return partial.OverBudget(budget, pos)
	}
	absolute := f.Absolute(name)
	text, err := f.Store.value(absolute, func() (string, error) { return f.readText(absolute) })
	switch {
	case errors.Is(err, errNotText):
		return partial.Failf(pos, "%s is not UTF-8", f.Store.Name(absolute))
	case errors.Is(err, errTooManyLines):
		return partial.TooLarge(pos)
	case err != nil:
		return f.unreadable(name, err, certain, pos)
	}
	if !f.paid[absolute] {
		f.paid[absolute] = true
		f.Store.Note(absolute, AsText)
		budget.KeepText(len(text.Text()), len(text.Spans()))
	}
	return text
}

func (f *Folder) readText(absolute string) (string, error) {
	data, err := f.ReadBytes(absolute)
	switch {
	case err != nil:
		return "", err
	case !utf8.Valid(data):
		return "", errNotText
	case bytes.Count(data, []byte("\n")) > limits.ValueSize/limits.NodeSize:
		return "", errTooManyLines
	}
	return cty.NormalizeString(string(data)), nil
}

func (f *Folder) unreadable(name string, err error, certain bool, pos tree.Pos) *partial.Value {
	absolute := f.Absolute(name)
	if !filepath.IsAbs(name) {
		name = f.Store.Name(absolute)
	}
	why := partial.Because(pos, "cannot read %s: %v", tree.Shorten(name, 300), source.Cause(err)).WithSeverity(diag.Warning)
	if why.MissingFile = true; certain && !f.inEmptyFolder(absolute) {
		why.Severity = diag.Error
	}
	return partial.Failure(pos, why)
}

// inEmptyFolder tells a path into a submodule that is not checked out.
func (f *Folder) inEmptyFolder(absolute string) bool {
	for dir := filepath.Dir(absolute); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if f.Store.FS.IsDir(dir) {
			entries, err := f.Store.FS.ReadDir(dir)
			return err == nil && len(entries) == 0
		}
	}
	return false
}

// FromAbove finds a file for a module that is run from a folder above its own,
// up to the working directory. It returns the name as it is if there is none.
func (f *Folder) FromAbove(name string) string {
	if InHome(name) || !filepath.IsLocal(name) || f.paid[f.Absolute(name)] {
		return name
	}
	for dir := f.Dir; ; dir = filepath.Dir(dir) {
		if relative, err := filepath.Rel(f.Store.workingDir, dir); err != nil || !filepath.IsLocal(relative) {
			return name
		}
		if f.Store.FS.IsFile(filepath.Join(dir, name)) {
			return filepath.Join(dir, name)
		}
		if dir == f.Store.workingDir {
			return name
		}
	}
}

// IsTemplate reports whether a text has an interpolation or a directive.
func IsTemplate(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "%{")
}

// NoteIfTemplate takes a file for one that is rendered, if there is anything to render in it.
func (f *Folder) NoteIfTemplate(budget *limits.Budget, name string) {
	if f.searched[name] {
		return
	}
	f.searched[name] = true
	if data, err := f.ReadBytes(name); err == nil && budget.SpendBytes(len(data)) && IsTemplate(string(data)) {
		f.Store.Note(f.Absolute(name), AsTemplate)
	}
}

// NoteTemplates is NoteIfTemplate for each file that a pattern matches.
func (f *Folder) NoteTemplates(budget *limits.Budget, pattern string) {
	if f.searched[pattern] {
		return
	}
	f.searched[pattern] = true
	names, _ := f.Glob(budget, "", pattern)
	for _, name := range names {
		f.NoteIfTemplate(budget, name)
	}
}
