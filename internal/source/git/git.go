// Package git reads a revision of a repository as a file system, by running the
// git program. Nothing is checked out, and neither the index nor the working
// tree is touched. Mount a [Revision] over its Root with source.Mount, and every
// reader sees the files as they were.
package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Revision is the files of one commit. It is safe for concurrent use.
type Revision struct {
	// Root is the top folder of the working tree.
	Root string
	// Notes tell what of the revision cannot be read, a sentence each.
	Notes []string

	entries map[string]*entry
	stores  []*store
}

// Open reads the list of files that a revision has, in the repository that holds folder.
func Open(folder, revision string) (*Revision, error) {
	top, err := repository{folder: folder}.output("", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	r := &Revision{Root: filepath.FromSlash(strings.TrimSuffix(top, "\n")), entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
	whole := repository{folder: r.Root}
	commit, err := whole.output("", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git knows no commit %q in %s; fetch it first, since a clone made for CI often has only one commit", revision, r.Root)
	}
	return r, r.list(whole, ".", strings.TrimSpace(commit))
}

// list adds the files of a commit, of the repository or of the submodule that was at a folder.
func (r *Revision) list(from repository, folder, commit string) error {
	objects, err := newStore(from, commit)
	if err != nil {
		return err
	}
	listing, err := from.records("", "ls-tree", "-r", "-t", "-z", "--full-tree", commit)
	if err != nil && len(objects.missing) > 0 {
		return objects.lacks("some folders")
	} else if err != nil {
		return err
	}
	r.stores = append(r.stores, objects)
	for _, record := range listing {
		head, inside, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head) // mode, type and object
		name := path.Join(folder, inside)
		parent := r.entries[path.Dir(name)]
		if len(fields) != 3 || parent == nil || r.entries[name] != nil || objects.isLeftOut(inside, fields[2]) {
			continue
		}
		added := &entry{name: path.Base(name), path: inside, object: fields[2], store: objects}
		r.entries[name], parent.children = added, append(parent.children, added)
		switch fields[1] {
		case "tree":
			added.mode = fs.ModeDir
		case "commit":
			added.mode = fs.ModeDir
			if err := r.listSubmodule(added, name); err != nil {
				return fmt.Errorf("submodule %s: %w", name, err)
			}
		default:
			if fields[0] == "120000" {
				added.mode = fs.ModeSymlink
			}
			objects.files = append(objects.files, added)
		}
	}
	return objects.measure()
}

// listSubmodule also finds a submodule that has since been moved or removed.
func (r *Revision) listSubmodule(link *entry, name string) error {
	parent := link.store
	if inPlace, found := parent.submoduleAt(link.path); found && inPlace.has(link.object) {
		return r.list(inPlace, name, link.object)
	}
	for _, other := range parent.submodules() {
		if other.has(link.object) && !parent.isEmptySubmodule(link.path) {
			return r.list(other, name, link.object)
		}
	}
	if inPlace, found := parent.submoduleAt(link.path); found {
		return fmt.Errorf("git knows no commit %s; get it with: git -C %q fetch origin %[1]s", link.object, inPlace.folder)
	}
	if !parent.isEmptySubmodule(link.path) {
		r.Notes = append(r.Notes, fmt.Sprintf("this clone lacks the base's submodule %s, so what moved out of it is judged as new", name))
	}
	return nil
}

// submoduleAt returns the submodule that is checked out at a path.
func (s *store) submoduleAt(path string) (repository, bool) {
	folder := filepath.Join(s.folder, filepath.FromSlash(path))
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return repository{folder: folder, gitDir: filepath.Join(folder, ".git")}, err == nil
}

// isEmptySubmodule tells one that is not checked out, and so is empty on both sides.
func (s *store) isEmptySubmodule(path string) bool {
	_, checkedOut := s.submoduleAt(path)
	return !checkedOut && s.index()[path].isSubmodule
}

// findSubmodules returns those that are checked out, and then those of the commit that git still keeps.
func (s *store) findSubmodules() []repository {
	var found []repository
	for path, staged := range s.index() {
		if staged.isSubmodule {
			if submodule, checkedOut := s.submoduleAt(path); checkedOut {
				found = append(found, submodule)
			}
		}
	}
	kept, _ := s.output("", "rev-parse", "--absolute-git-dir")
	keys, _ := s.records("", "config", "-z", "--blob", s.commit+":.gitmodules", "--name-only", "--get-regexp", `^submodule\..*\.path$`)
	for _, key := range keys {
		if name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path"); filepath.IsLocal(name) {
			gitDir := filepath.Join(strings.TrimSuffix(kept, "\n"), "modules", name)
			found = append(found, repository{folder: gitDir, gitDir: gitDir})
		}
	}
	return found
}

// Close ends the git processes. It fails if one of them could not give a file,
// which a reader that passes over unreadable files would have hidden.
func (r *Revision) Close() error {
	var failures []error
	for _, objects := range r.stores {
		failures = append(failures, objects.close())
	}
	return errors.Join(failures...)
}
