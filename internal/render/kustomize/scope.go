package kustomize

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/workspace"
)

// levelsUp is how far above a base its users are looked for, where no git repository says where the project ends.
const levelsUp = 2

// largestScript is more than a script or a Makefile has.
const largestScript = 1 << 20

// outermost returns the highest folder at or above one, within its repository, that has a kustomization.
func (p *Project) outermost(folder string) (found string) {
	for ; ; folder = filepath.Dir(folder) {
		if len(p.namesIn(folder)) > 0 {
			found = folder
		}
		if p.workspace.FS.IsRepository(folder) || folder == filepath.Dir(folder) {
			return found
		}
	}
}

// around returns the files of the project that a folder belongs to.
func (p *Project) around(folder string) []string {
	if p.workspace.IsGit && strings.HasPrefix(folder, p.workspace.Root) {
		return p.workspace.Listing()
	}
	if outermost := p.outermost(folder); outermost != "" {
		folder = outermost
	}
	var found []string
	for up := 0; !p.workspace.IsShared(folder); up, folder = up+1, filepath.Dir(folder) {
		if up <= levelsUp || folder == p.workspace.Root {
			found = append(found, p.workspace.Below(folder, workspace.NearbyFolders)...)
		}
		if p.workspace.FS.IsRepository(folder) {
			break
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

// restrictorFlag matches kustomize's flag where no comment has begun.
var restrictorFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[^#\n]*--load[-_]restrictor[\s="',\\-]+LoadRestrictionsNone`)
})

// loadsAnyFile reports whether the project of a folder is built with files from outside a
// kustomization's own folder allowed: by Flux, or with kustomize's flag, in a script or in
// Argo CD's settings. What a document says of the flag builds nothing.
func (p *Project) loadsAnyFile(folder string) bool {
	if p.options.UsesFlux != nil && p.options.UsesFlux() {
		return true
	}
	if p.workspace.IsGit {
		folder = p.workspace.Root
	}
	answer, _ := p.isFlagged.LoadOrStore(folder, sync.OnceValue(func() bool {
		return slices.ContainsFunc(slices.Concat(p.around(folder), p.ciFiles()), func(path string) bool {
			if slices.Contains([]string{".md", ".mdx", ".rst", ".adoc", ".txt", ".html"}, strings.ToLower(filepath.Ext(path))) {
				return false
			}
			text, _ := p.workspace.FS.ReadFile(path, largestScript) // what cannot be read shows nothing
			return bytes.Contains(text, []byte("LoadRestrictionsNone")) && restrictorFlag().Match(text)
		})
	}))
	return answer.(func() bool)()
}

// ciFiles returns the files at or below the dot-names of the root, where CI systems keep their steps.
func (p *Project) ciFiles() []string {
	var found []string
	listing, _ := p.workspace.FS.ReadDir(p.workspace.Root) // a root that cannot be read has none
	for _, entry := range listing {
		if name := entry.Name(); p.workspace.IsGit && strings.HasPrefix(name, ".") && name != ".git" {
			path := filepath.Join(p.workspace.Root, name)
			found = append(append(found, path), p.workspace.Below(path, workspace.NearbyFolders)...)
		}
	}
	return found
}
