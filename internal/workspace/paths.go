package workspace

import (
	"errors"
	"os"
	"path/filepath"
)

// Nearest looks for name in a folder and in each one above it, up to the root of
// its repository. The result starts with folder, and is "" if there is none.
func Nearest(folder, name string) string {
	absolute, err := Resolve(folder)
	for ; err == nil; absolute, folder = filepath.Dir(absolute), filepath.Join(folder, "..") {
		if found := filepath.Join(absolute, name); exists(found) {
			// Above a link, ".." means one thing to the system and another to filepath.Join.
			if resolved, _ := Resolve(folder); resolved != absolute {
				return found
			}
			return filepath.Join(folder, name)
		}
		if exists(filepath.Join(absolute, ".git")) || absolute == filepath.Dir(absolute) {
			break
		}
	}
	return ""
}

// Root returns the top folder of the repository that holds a folder, or "".
func Root(folder string) string {
	if marker := Nearest(folder, ".git"); marker != "" {
		return filepath.Dir(marker)
	}
	return ""
}

// Folder returns the nearest folder that exists at or above a path.
func Folder(path string) string {
	for {
		if info, err := os.Stat(path); err == nil && info.IsDir() || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}

// Resolve returns the absolute form of a path, with the links among its folders followed.
// A link to a file stays, since that is the name that people know it by. The path need not exist.
func Resolve(path string) (string, error) {
	folder := Folder(path)
	below, err := filepath.Rel(folder, path)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(folder) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		folder = here + string(filepath.Separator) + folder // Join would take ".." before the links
	}
	folder, err = filepath.EvalSymlinks(folder)
	return filepath.Join(folder, below), err
}

// Relative returns a path as seen from a folder, with forward slashes, and
// whether it is inside that folder.
func Relative(folder, path string) (relative string, inside bool) {
	from, folderErr := Resolve(folder)
	to, pathErr := Resolve(path)
	relative, err := filepath.Rel(from, to)
	if errors.Join(folderErr, pathErr, err) != nil {
		return filepath.ToSlash(path), false
	}
	return filepath.ToSlash(relative), filepath.IsLocal(relative)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// WriteFile writes a file whole or not at all, and makes the folders above it.
func WriteFile(name string, data []byte) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	// A dot-name, so that a check passes over what a crash leaves behind.
	file, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // it is gone once it has been renamed
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(0o644), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}

// Paths is [Relative] from one folder, for the many results that share a file.
type Paths struct {
	folder string
	known  map[string]relativePath
}

type relativePath struct {
	path   string
	inside bool
}

// NewPaths returns the paths as seen from a folder.
func NewPaths(folder string) Paths { return Paths{folder, map[string]relativePath{}} }

// Relative leaves alone the name of what is no file on the disk, such as standard input.
func (p Paths) Relative(path string) (relative string, inside bool) {
	found, known := p.known[path]
	if !known {
		if found.path = path; exists(path) {
			found.path, found.inside = Relative(p.folder, path)
		}
		p.known[path] = found
	}
	return found.path, found.inside
}

// FromRoot returns a function that spells a path from the root of its repository,
// as a code host does. The working directory's comes first, since it may hold submodules.
func FromRoot() func(path string) string {
	byRoot, roots := map[string]Paths{}, map[string]string{}
	return func(path string) string {
		for _, folder := range [...]string{".", filepath.Dir(path)} {
			root, known := roots[folder]
			if !known {
				root = Root(folder)
				roots[folder] = root
			}
			if _, made := byRoot[root]; !made {
				byRoot[root] = NewPaths(root)
			}
			if root != "" {
				if relative, inside := byRoot[root].Relative(path); inside {
					return relative
				}
			}
		}
		return filepath.ToSlash(filepath.Clean(path))
	}
}
