package source

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
)

// WithFiles returns the file system with some files replaced or added, as an editor's
// unsaved text is. The keys are paths, and the caller must not change the texts.
func (f FS) WithFiles(texts map[string][]byte) FS {
	overlay := map[string][]byte{}
	maps.Copy(overlay, f.overlay)
	for name, text := range texts {
		overlay[f.target(name)] = text
	}
	f.overlay = overlay
	return f
}

// target is canonical, but follows a link to a file too, so that the overlay is seen through it.
func (f FS) target(name string) string {
	if resolved, err := f.resolveStored(name); err == nil {
		return resolved
	}
	return f.canonical(name)
}

// canonical follows the links among the folders of a path, as far as they exist.
func (f FS) canonical(name string) string {
	absolute, _ := filepath.Abs(name) // with no working directory, nothing can be read anyway
	parent := filepath.Dir(absolute)
	if parent == absolute {
		return absolute
	}
	f.overlay = nil
	resolved, err := f.Resolve(parent)
	if err != nil {
		resolved = f.canonical(parent)
	}
	return filepath.Join(resolved, filepath.Base(absolute))
}

// overlaid returns what the overlay has at or below a path, as a file system in which
// that path is "file". It returns nil if the overlay has nothing there.
func (f FS) overlaid(name string) fs.FS {
	if len(f.overlay) == 0 {
		return nil
	}
	path, found := f.target(name), fstest.MapFS{}
	for other, text := range f.overlay {
		if below, isWithin := strings.CutPrefix(other, path); isWithin && (below == "" || below[0] == filepath.Separator) {
			found["file"+filepath.ToSlash(below)] = &fstest.MapFile{Data: text, Mode: 0o644}
		}
	}
	if len(found) == 0 {
		return nil
	}
	return found
}

// withOverlaid adds to a folder's listing the entries that only the overlay has.
func withOverlaid(listing []fs.DirEntry, overlaid fs.FS) []fs.DirEntry {
	added, _ := fs.ReadDir(overlaid, "file") // it fails only for a file, which lists nothing
	listing = slices.Concat(listing, added)
	slices.SortStableFunc(listing, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(listing, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
}
