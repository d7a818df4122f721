package files

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
)

// stepsPerEntry is what it costs to look at one file.
const stepsPerEntry = 8

// Glob returns the sorted files that match a pattern, relative to dir. It fails
// if that means looking at more than limits.GlobEntries files.
func (f *Folder) Glob(budget *limits.Budget, dir, pattern string) (names []string, ok bool) {
	base, rest := doublestar.SplitPattern(path.Clean(filepath.ToSlash(pattern)))
	start := filepath.Join(f.Absolute(dir), filepath.FromSlash(base))
	if dir == "" {
		start = f.Absolute(base)
	}
	folder := &countingFS{FS: f.Store.FS.Sub(start)}
	matches, _ := doublestar.Glob(folder, rest, doublestar.WithNoFollow()) // a bad pattern matches nothing
	for _, match := range matches {
		if info, err := folder.Stat(match); err == nil && info.Mode().IsRegular() {
			names = append(names, path.Join(base, match))
		}
	}
	slices.Sort(names)
	budget.Spend(stepsPerEntry * (min(folder.entries, limits.GlobEntries) + 1))
	return names, folder.entries <= limits.GlobEntries
}

// countingFS stops a pattern from walking the whole disk.
type countingFS struct {
	fs.FS
	entries int
}

func (c *countingFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(c.FS, name) }

func (c *countingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := c.Stat(name); err != nil || !info.IsDir() || c.entries > limits.GlobEntries {
		return nil, fs.ErrInvalid
	}
	entries, err := fs.ReadDir(c.FS, name)
	c.entries += len(entries)
	return entries, err
}
