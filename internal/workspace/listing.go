package workspace

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// NearbyFolders bounds a search where no git repository says where a project ends.
const NearbyFolders = 2000

// Listing returns the paths of the repository's files, sorted. It is empty if
// the root is a guess, or a folder that many projects share.
func (w *Workspace) Listing() []string { return w.listing() }

func (w *Workspace) list() []string {
	switch {
	case w.IsGit:
		return w.Below(w.Root, -1)
	case w.IsGuessed || w.IsShared(w.Root):
		return nil
	}
	return w.Below(w.Root, NearbyFolders)
}

// Below lists the files below a folder, sorted. It goes breadth first into at most limit folders, if
// that is not negative. It leaves out dot-names, node_modules, the cache and other repositories.
func (w *Workspace) Below(top string, limit int) []string {
	var found []string
	for queue := []string{top}; len(queue) > 0 && limit != 0; queue, limit = queue[1:], limit-1 {
		folder := queue[0]
		listing, _ := w.FS.ReadDir(folder) // a check reports those of its own folders that cannot be read
		if folder != top && slices.ContainsFunc(listing, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) && !w.isSubmodule(folder) {
			continue
		}
		for _, entry := range listing {
			switch path := filepath.Join(folder, entry.Name()); {
			case strings.HasPrefix(entry.Name(), "."):
			case !entry.IsDir():
				found = append(found, path)
			case entry.Name() != "node_modules" && path != w.cacheFolder:
				queue = append(queue, path)
			}
		}
	}
	slices.Sort(found)
	return found
}

// Nearness says how near two folders are. More is nearer: first by the folders that
// their paths share, and then by how few the second has beyond those.
func Nearness(from, to string) int {
	const perSharedFolder = 1 << 16
	a, b := strings.Split(from, string(filepath.Separator)), strings.Split(to, string(filepath.Separator))
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return shared*perSharedFolder - (len(b) - shared)
}

// NearestOf returns those of some things whose nearness is the greatest.
func NearestOf[T any](things []T, nearness func(T) int) []T {
	var nearest []T
	best := 0
	for _, thing := range things {
		switch this := nearness(thing); {
		case nearest == nil || this > best:
			nearest, best = []T{thing}, this
		case this == best:
			nearest = append(nearest, thing)
		}
	}
	return nearest
}
