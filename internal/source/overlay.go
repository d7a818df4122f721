package source

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
)

// overlay is some files that come before those of a file system.
type overlay struct {
	// texts has them by their targets. Folders has the paths above them, and names each part of any of these paths.
	texts          map[string][]byte
	folders, names map[string]bool
}

// WithFiles returns the file system with some files replaced or added, as an editor's
// unsaved text is. The keys are paths, and the caller must not change the texts.
func (f FS) WithFiles(texts map[string][]byte) FS {
	if len(texts) == 0 {
		return f
	}
	all := &overlay{map[string][]byte{}, map[string]bool{}, map[string]bool{}}
	if f.overlay != nil {
		maps.Copy(all.texts, f.overlay.texts)
	}
	for name, text := range texts {
		all.texts[f.target(name)] = text
	}
	for path := range all.texts {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			all.folders[filepath.Dir(path)], all.names[filepath.Base(path)] = true, true
		}
	}
	f.overlay = all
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
	if !f.mayBeOverlaid(name) {
		return nil
	}
	path := f.target(name)
	if text, isFile := f.overlay.texts[path]; isFile {
		return fstest.MapFS{"file": {Data: text, Mode: 0o644}}
	} else if !f.overlay.folders[path] {
		return nil
	}
	found := fstest.MapFS{}
	for other, text := range f.overlay.texts {
		if IsWithin(other, path) {
			below, _ := filepath.Rel(path, other) // both are absolute
			found["file/"+filepath.ToSlash(below)] = &fstest.MapFile{Data: text, Mode: 0o644}
		}
	}
	return found
}

// mayBeOverlaid rules out most paths at far less cost than following their links.
func (f FS) mayBeOverlaid(name string) bool {
	if f.overlay == nil {
		return false
	}
	if last := filepath.Base(name); !f.IsDisk() || f.overlay.names[last] || strings.Trim(last, `./\`) == "" {
		return true
	}
	info, err := os.Lstat(filepath.Clean(name))
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// withOverlaid adds to a folder's listing the entries that only the overlay has.
func withOverlaid(listing []fs.DirEntry, overlaid fs.FS) []fs.DirEntry {
	added, _ := fs.ReadDir(overlaid, "file") // it fails only for a file, which lists nothing
	listing = slices.Concat(listing, added)
	slices.SortStableFunc(listing, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(listing, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
}
