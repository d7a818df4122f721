package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/source/git"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// revision is the disk with a repository as --base-ref has it.
type revision struct {
	source.FS
	git *git.Revision
}

// openRevision opens the repository that holds all the paths.
func openRevision(name string, paths []string) (*revision, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })
	if len(paths) == 0 {
		return nil, errors.New("--base-ref: git has no older version of standard input; use --base")
	}
	folder := workspace.Folder(paths[0])
	if _, inside := workspace.Relative(workspace.Root("."), folder); inside && workspace.Root(".") != "" {
		folder = "." // the revision is this repository's, even for a path in a submodule
	}
	opened, err := git.Open(folder, name)
	if err != nil {
		return nil, fmt.Errorf("--base-ref: %w", err)
	}
	for _, path := range paths {
		if _, inside := workspace.Relative(opened.Root, path); !inside {
			return nil, fmt.Errorf("--base-ref: %s is not in the repository %s", path, opened.Root)
		}
	}
	files, err := source.Mount(opened, opened.Root)
	return &revision{files, opened}, err
}

// close ends git, and adds its failure to an error.
func (r *revision) close(err *error) {
	if failure := r.git.Close(); failure != nil {
		*err = errors.Join(*err, fmt.Errorf("--base-ref: %w", failure))
	}
}
