package kustomize

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
)

// names are those that kustomize looks for in a folder.
var names = [...]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether a file has one of the names that kustomize looks for.
func IsKustomization(name string) bool { return slices.Contains(names[:], name) }

// Outside a repository nothing says where a project ends. Users of a base are
// then looked for this many folders up, and in at most this many folders.
const (
	levelsUp      = 2
	nearbyFolders = 2000
)

// project is the kustomizations that bear on a run, and the files that they list.
// Its paths are absolute, with the links among their folders followed, as kustomize has them.
type project struct {
	fs  source.FS
	run *render.Files

	kustomizations map[string]*kustomization // by folder; nil if it has none
	files          map[string]*file
	resolved       map[string]string
	// ofRun returns the files of the run by their paths here.
	ofRun   func() map[string]*render.File
	working func() string
	marks   atomic.Int64
	// lifted remembers the answers of liftsRestrictor.
	lifted map[string]bool
}

func newProject(run *render.Files) *project {
	p := &project{fs: run.FS, run: run, kustomizations: map[string]*kustomization{}, files: map[string]*file{},
		resolved: map[string]string{}, lifted: map[string]bool{}}
	p.working = sync.OnceValue(func() string { return p.resolve(".") })
	p.ofRun = sync.OnceValue(func() map[string]*render.File {
		byPath := map[string]*render.File{}
		for _, f := range run.Sorted() {
			if f.Absolute != "" {
				byPath[p.canonical(f.Absolute)] = f
			}
		}
		return byPath
	})
	return p
}

func (p *project) resolve(folder string) string {
	resolved, known := p.resolved[folder]
	if !known {
		var err error
		if resolved, err = p.fs.Resolve(folder); err != nil {
			resolved = folder
		}
		p.resolved[folder] = resolved
	}
	return resolved
}

func (p *project) canonical(path string) string {
	return filepath.Join(p.resolve(filepath.Dir(path)), filepath.Base(path))
}

// nameOf returns a path as results show it.
func (p *project) nameOf(path string) string {
	if f := p.ofRun()[path]; f != nil {
		return f.Name
	}
	if relative, err := filepath.Rel(p.working(), path); err == nil && !p.run.ShowsAbsolute() {
		return relative
	}
	return path
}

// inRun returns the kustomizations among the files that no input has taken yet.
func (p *project) inRun() []*kustomization {
	var found []*kustomization
	for f := range p.run.Unclaimed() {
		if IsKustomization(filepath.Base(f.Absolute)) {
			if k := p.kustomizationIn(p.resolve(filepath.Dir(f.Absolute))); k != nil && !slices.Contains(found, k) {
				found = append(found, k)
			}
		}
	}
	return found
}

// around returns the kustomizations that may use files of the run: those of its
// repository. It looks only if the run has a kustomization, or lies below one.
func (p *project) around(hasKustomization bool) []*kustomization {
	var found []*kustomization
	searched := map[string]bool{}
	for _, given := range p.run.Folders() {
		folder := p.resolve(given)
		if _, outermost := p.climb(folder); outermost != "" || hasKustomization {
			within := p.scopeOf(folder)
			for _, top := range within.folders {
				found = append(found, p.search(top, searched, within.limit)...)
			}
		}
	}
	return found
}

// climb returns the repository that holds a folder, and the highest folder on the way there with a kustomization.
func (p *project) climb(folder string) (repository, outermost string) {
	for ; ; folder = filepath.Dir(folder) {
		if len(p.namesIn(folder)) > 0 {
			outermost = folder
		}
		if p.fs.IsRepository(folder) {
			return folder, outermost
		}
		if folder == filepath.Dir(folder) {
			return "", outermost
		}
	}
}

// neighbourhood returns the folders to search where there is no repository, the nearest first.
func (p *project) neighbourhood(folder, outermost string) []string {
	home, _ := os.UserHomeDir() // with none, there is none to keep out of
	isShared := func(folder string) bool {
		return folder == filepath.Dir(folder) || folder == p.resolve(os.TempDir()) || home != "" && folder == p.resolve(home)
	}
	if outermost != "" {
		folder = outermost
	}
	var scopes []string
	for up := 0; !isShared(folder); up, folder = up+1, filepath.Dir(folder) {
		if up <= levelsUp || folder == p.working() {
			scopes = append(scopes, folder)
		}
	}
	return scopes
}

// search finds the kustomizations below a folder.
func (p *project) search(top string, searched map[string]bool, limit int) []*kustomization {
	var found []*kustomization
	p.walk(top, searched, limit, func(folder, name string) bool {
		if IsKustomization(name) {
			if k := p.kustomizationIn(folder); k != nil {
				found = append(found, k)
			}
		}
		return true
	})
	return found
}

// walk visits files breadth first, in at most limit folders if that is not negative, until visit returns false.
func (p *project) walk(top string, searched map[string]bool, limit int, visit func(folder, name string) bool) {
	for queue := []string{top}; len(queue) > 0 && limit != 0; queue = queue[1:] {
		folder := queue[0]
		if searched[folder] {
			continue
		}
		searched[folder], limit = true, limit-1
		listing, _ := p.fs.ReadDir(folder) // the run reports those of its own folders that cannot be read
		for _, entry := range listing {
			switch name := entry.Name(); {
			case !entry.IsDir():
				if !visit(folder, name) {
					return
				}
			case !strings.HasPrefix(name, ".") && name != "node_modules":
				queue = append(queue, filepath.Join(folder, name))
			}
		}
	}
}

func (p *project) namesIn(folder string) []string {
	var found []string
	for _, name := range names {
		if p.fs.IsFile(filepath.Join(folder, name)) {
			found = append(found, name)
		}
	}
	return found
}

// setAside keeps a file of the run from being checked by itself.
func (p *project) setAside(f *file, reason string) {
	for _, path := range [...]string{f.path, f.target} {
		if own := p.ofRun()[path]; own != nil && own.IsUnclaimed() {
			own.Ignored = reason
		}
	}
}

func isWithin(path, folder string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}
