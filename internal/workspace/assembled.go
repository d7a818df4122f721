package workspace

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing/fstest"

	"github.com/morphcheck/morphcheck/internal/source"
)

// Copy is a file of an assembled workspace.
type Copy struct {
	// Origin is the path that it was copied from, where its findings stand.
	Origin string
	Data   []byte
}

// Assemble returns a workspace whose root holds just some files, as an artifact does that
// a deployer copies together. The keys are paths from that root, with slashes.
func (w *Workspace) Assemble(files map[string]Copy) *Workspace {
	digest, held := sha256.New(), fstest.MapFS{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(digest, "%q %q %x\n", name, files[name].Origin, sha256.Sum256(files[name].Data))
		held[name] = &fstest.MapFile{Data: files[name].Data}
	}
	root := filepath.Join(w.Root, fmt.Sprintf(".artifact-%.8x", digest.Sum(nil)))
	mounted, _ := source.Mount(held, root) // it fails only for a relative path
	assembled := Open(Options{FS: mounted, Paths: []string{root}, Cache: w.Cache, Memo: w.Memo})
	assembled.parent, assembled.origins, assembled.showsAbsolute = w, map[string]string{}, w.showsAbsolute
	for name, file := range files {
		assembled.origins[filepath.Join(root, filepath.FromSlash(name))] = file.Origin
	}
	return assembled
}

// IsAssembled reports whether the workspace was made by Assemble.
func (w *Workspace) IsAssembled() bool { return w.parent != nil }

// Origin returns the path that a file was copied from, or else the path itself.
func (w *Workspace) Origin(path string) string {
	if origin, found := w.origins[path]; found {
		return origin
	}
	return path
}
