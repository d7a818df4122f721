package workspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/source/git"
)

// Revision is the disk with a repository as one of its commits has it.
type Revision struct {
	source.FS
	git *git.Revision
}

// OpenRevision opens the repository that holds all the paths.
func OpenRevision(name string, paths []string) (*Revision, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })
	if len(paths) == 0 {
		return nil, errors.New("--base-ref: git has no older version of standard input; use --base")
	}
	folder := Folder(paths[0])
	if _, inside := Relative(Root("."), folder); inside && Root(".") != "" {
		folder = "." // the revision is this repository's, even for a path in a submodule
	}
	opened, err := git.Open(folder, name)
	if err != nil {
		return nil, fmt.Errorf("--base-ref: %w", err)
	}
	for _, path := range paths {
		if _, inside := Relative(opened.Root, path); !inside {
			return nil, errors.Join(fmt.Errorf("--base-ref: %s is not in the repository %s", path, opened.Root), opened.Close())
		}
	}
	files, err := source.Mount(opened, opened.Root)
	return &Revision{files, opened}, err
}

// Notes tell what of the revision cannot be read, a sentence each. It accepts nil.
func (r *Revision) Notes() []string {
	if r == nil {
		return nil
	}
	return r.git.Notes
}

// Close ends git, and says if it could not give a file. It accepts nil.
func (r *Revision) Close() error {
	if r == nil {
		return nil
	}
	if err := r.git.Close(); err != nil {
		return fmt.Errorf("--base-ref: %w", err)
	}
	return nil
}
