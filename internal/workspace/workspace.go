// Package workspace is the repository that a check reads: its root, its file system,
// its config file, and its cache of charts and sources.
//
// Every renderer reads through one [Workspace]. So a file has one name in all results,
// is read once, and can never lead into .git or out of the repository. An older revision
// or an editor's unsaved text is the same Workspace on another file system.
package workspace

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// largestFile is far more than a renderer can use in the time that a check may take.
const largestFile = 64 << 20

// Options say where a workspace is.
type Options struct {
	FS source.FS
	// Paths are those that the user gave. The first that exists chooses the repository.
	Paths []string
	// ConfigFolder is the folder of the config file, if there is one.
	ConfigFolder string
	// Remotes returns the URLs of the git remotes of a work tree. It may be nil.
	Remotes func(root string) []string
	// Cache and Memo may be nil.
	Cache *cache.Cache
	Memo  *Memo
}

// Workspace is one repository at one time. Its paths are canonical: absolute, with the
// links among their folders followed. It is safe for concurrent use.
type Workspace struct {
	FS source.FS
	// Root is git's work tree, else the config file's folder or the working directory,
	// if that holds the paths. It is where a deployer's paths start.
	Root string
	// IsGit is set if Root is a work tree. IsGuessed is set if nothing says where the
	// repository starts, so that Root is only the folder of the first path.
	IsGit, IsGuessed bool
	Cache            *cache.Cache
	Memo             *Memo
	// Remotes returns the URLs by which git knows the repository.
	Remotes func() []string

	working, cacheFolder string
	showsAbsolute        bool
	// parent is the workspace that the files were copied from, and origins has the path of each there.
	parent  *Workspace
	origins map[string]string

	resolved, boundaries, contents, texts, secrets sync.Map
	// names has the paths that the user's own spelling names, and given those that the user gave.
	names, given sync.Map
	listing      func() []string
	lines        *source.Lines
}

// Open returns the workspace that holds some paths.
func Open(options Options) *Workspace {
	w := &Workspace{FS: options.FS, Cache: options.Cache, Memo: options.Memo}
	if w.Cache == nil {
		w.Cache = cache.Open(options.FS, "")
	} else if w.Cache.Folder() != "" {
		w.cacheFolder = w.Resolve(w.Cache.Folder())
	}
	if w.Memo == nil {
		w.Memo = new(Memo)
	}
	w.working, w.showsAbsolute = w.Resolve("."), slices.ContainsFunc(options.Paths, filepath.IsAbs)
	w.findRoot(options)
	w.Remotes = sync.OnceValue(func() []string {
		if !w.IsGit || options.Remotes == nil {
			return nil
		}
		return options.Remotes(w.Root)
	})
	w.listing, w.lines = sync.OnceValue(w.list), source.NewGuardedLines(w.textNamed, w.isSecretLine)
	return w
}

// With returns the workspace with a new text in one file that it has. It reads each file anew, and adds nothing to the memo of w.
func (w *Workspace) With(path string, text []byte) *Workspace {
	revised := &Workspace{FS: w.FS.WithFiles(map[string][]byte{path: text}), Root: w.Root, IsGit: w.IsGit, IsGuessed: w.IsGuessed,
		Cache: w.Cache, Memo: &Memo{below: w.Memo}, Remotes: w.Remotes,
		working: w.working, cacheFolder: w.cacheFolder, showsAbsolute: w.showsAbsolute, listing: w.listing}
	for path, name := range w.names.Range {
		_, isGiven := w.given.Load(path)
		revised.NameAs(path.(string), name.(string), isGiven)
	}
	revised.lines = source.NewGuardedLines(revised.textNamed, revised.isSecretLine)
	return revised
}

func (w *Workspace) findRoot(options Options) {
	start := w.working
	if i := slices.IndexFunc(options.Paths, func(path string) bool { return w.FS.IsDir(path) || w.FS.IsFile(path) }); i >= 0 {
		if start = w.Resolve(options.Paths[i]); !w.FS.IsDir(start) {
			start = w.Resolve(filepath.Dir(options.Paths[i]))
		}
	}
	switch repository := w.repositoryOf(start); {
	case repository != "":
		w.Root, w.IsGit = repository, true
	case options.ConfigFolder != "" && source.IsWithin(start, w.Resolve(options.ConfigFolder)):
		w.Root = w.Resolve(options.ConfigFolder)
	case source.IsWithin(start, w.working) && (start == w.working || !w.IsShared(w.working)):
		w.Root = w.working
	default:
		w.Root, w.IsGuessed = start, true
	}
}

// repositoryOf returns the work tree that holds a folder, or "". A submodule belongs to the repository around it.
func (w *Workspace) repositoryOf(folder string) string {
	return remember(&w.boundaries, folder, func() string {
		parent := filepath.Dir(folder)
		switch {
		case w.FS.IsRepository(folder) && !w.isSubmodule(folder):
			return folder
		case parent == folder:
			return ""
		}
		return w.repositoryOf(parent)
	})
}

func (w *Workspace) isSubmodule(folder string) bool {
	const longestLink = 1 << 20
	text, _ := w.FS.ReadFile(filepath.Join(folder, ".git"), longestLink) // a folder of that name is no link
	return strings.Contains(string(text), ".git/modules/") && !strings.Contains(string(text), "/worktrees/")
}

// IsShared reports whether a folder is the home, the temporary or the top one, which hold many projects.
func (w *Workspace) IsShared(folder string) bool {
	home, _ := os.UserHomeDir() // with none, there is none to keep out of
	return folder == filepath.Dir(folder) || folder == w.Resolve(os.TempDir()) || home != "" && folder == w.Resolve(home)
}

// Resolve returns a path with every link followed, as far as it exists.
func (w *Workspace) Resolve(path string) string {
	return remember(&w.resolved, path, func() string {
		resolved, err := w.FS.Resolve(path)
		if err == nil {
			return resolved
		}
		if absolute, _ := filepath.Abs(path); absolute != filepath.Dir(absolute) {
			return w.Canonical(absolute)
		}
		return path
	})
}

// Canonical is Resolve, but leaves a link to a file as it is, since people know the file by that name.
func (w *Workspace) Canonical(path string) string {
	return filepath.Join(w.Resolve(filepath.Dir(path)), filepath.Base(path))
}

// NameAs makes results show a path as the user spelt it. A file that the user gave is read wherever it leads.
func (w *Workspace) NameAs(path, name string, isGiven bool) {
	if w.names.Store(path, name); isGiven {
		w.given.Store(path, true)
	}
}

// Give makes a file that a flag names readable under that name. It may be a pipe, or one
// that git ignores and an older revision therefore lacks, so the disk is tried too.
func (w *Workspace) Give(path, name string) error {
	w.NameAs(path, name, true)
	if w.FS.IsFile(path) {
		return nil
	}
	read := Remember(w.Memo, givenKey{name}, func() (c content) {
		c.data, c.err = source.FS{}.ReadText(name, new(yamljson.Buffer))
		return c
	})
	w.contents.Store(path, read)
	return read.err
}

// givenKey is that of a file in the memo which can be read only once.
type givenKey struct{ name string }

type content struct {
	data []byte
	err  error
}

// Name returns a path as results show it.
func (w *Workspace) Name(path string) string {
	if origin := w.Origin(path); origin != path {
		return w.parent.Name(origin)
	}
	if name, found := w.names.Load(path); found {
		return name.(string)
	}
	if relative, err := filepath.Rel(w.working, path); err == nil && !w.showsAbsolute {
		return relative
	}
	return path
}

// Relative returns a path from the root, with slashes.
func (w *Workspace) Relative(path string) string {
	relative, err := filepath.Rel(w.Root, path)
	if err != nil {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(relative)
}

// IsPulled reports whether a path lies in the cache, so that the user does not edit it.
func (w *Workspace) IsPulled(path string) bool { return source.IsWithin(path, w.cacheFolder) }

// PulledName returns the name of a file of the cache as it is in its source.
func (w *Workspace) PulledName(name string) string {
	below, _ := filepath.Rel(w.pulledRoot(w.Canonical(name)), w.Canonical(name)) // both are absolute
	if below == "." {
		return "file"
	}
	return filepath.ToSlash(below)
}

// pulledRoot returns the source, chart or file of the cache that holds a path.
func (w *Workspace) pulledRoot(path string) string {
	content := w.Resolve(filepath.Dir(w.Cache.ContentPath("-")))
	for source.IsWithin(filepath.Dir(path), content) && filepath.Dir(path) != content {
		path = filepath.Dir(path)
	}
	return path
}

// The reasons for which Confine refuses a path.
var (
	ErrOutside = errors.New("it is outside the repository")
	ErrInGit   = errors.New("it is inside .git")
)

// Confine refuses a resolved path that a file in a folder leads to. Otherwise a pull request could
// make a diff show any file of the machine that checks it. A pulled source is a repository of its own.
func (w *Workspace) Confine(folder, target string) error {
	boundary := w.repositoryOf(folder)
	if w.IsPulled(folder) {
		boundary = w.pulledRoot(folder)
	}
	if boundary != "" && !source.IsWithin(target, boundary) {
		return ErrOutside
	}
	for name := range strings.SplitSeq(strings.TrimPrefix(target, boundary), string(filepath.Separator)) {
		if strings.EqualFold(name, ".git") {
			return ErrInGit
		}
	}
	return nil
}

// Read returns the bytes of a file, which the caller must not change. It reads each file once.
func (w *Workspace) Read(path string) ([]byte, error) {
	read := remember(&w.contents, path, func() (c content) {
		if _, isGiven := w.given.Load(path); !isGiven {
			c.err = w.Confine(filepath.Dir(path), w.Resolve(path))
		}
		if c.err == nil {
			c.data, c.err = w.FS.ReadFile(path, largestFile)
		}
		return c
	})
	return read.data, read.err
}

// Text is Read, with the bytes turned into UTF-8.
func (w *Workspace) Text(path string) ([]byte, error) {
	read := remember(&w.texts, path, func() (c content) {
		data, err := w.Read(path)
		if c.err = err; err == nil {
			c.data, c.err = yamljson.Text(data)
		}
		if bytes.Equal(c.data, data) {
			c.data = data // so that it takes no more memory
		}
		return c
	})
	return read.data, read.err
}

func remember[T any](known *sync.Map, key string, compute func() T) T {
	found, isKnown := known.Load(key)
	if !isKnown {
		found, _ = known.LoadOrStore(key, compute())
	}
	return found.(T)
}
