package schemas

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/pull/wholefile"
	"github.com/morphcheck/morphcheck/internal/source"
)

const (
	// recordName is the file that says where each schema came from.
	recordName    = "sources.json"
	recordVersion = 1
	lockName      = ".lock"
	lockInterval  = 20 * time.Millisecond
)

type record struct {
	Version int               `json:"version"`
	Files   map[string]origin `json:"files"`
}

type origin struct {
	From   string `json:"from"`
	SHA256 string `json:"sha256"`
}

// pulledFolder is the folder of pulled schemas, while this process holds its lock.
type pulledFolder struct {
	Target
	root   *os.Root
	record record
	// crds are those that the folder held when it was opened.
	crds []*kinds.Entry
}

// saveAll saves each schema that was found, or sets the error of its outcome.
func saveAll(ctx context.Context, target Target, outcomes []Outcome) error {
	name := target.Folder
	root, err := openInside(target.Repository, name)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, source.Cause(err))
	}
	defer root.Close() //nolint:errcheck // each file is closed by itself
	unlock, err := lock(ctx, filepath.Join(name, lockName))
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", name, source.Cause(err))
	}
	defer unlock()
	folder := pulledFolder{Target: target, root: root}
	if folder.record, err = readRecord(filepath.Join(name, recordName)); err != nil {
		return err
	}
	catalog, err := load.New("")
	if err != nil {
		return err
	}
	if err := catalog.AddPulled(source.FS{}, name); err != nil {
		return err
	}
	folder.crds = catalog.Entries
	for i := range outcomes {
		if outcome := &outcomes[i]; outcome.Err == nil {
			outcome.Err = folder.save(*outcome, outcomes)
		}
	}
	text, _ := json.MarshalIndent(folder.record, "", "  ") // plain data always encodes
	return wholefile.Write(root, recordName, append(text, '\n'))
}

// openInside makes and opens a folder, unless a link that was checked out leads it out of the repository's files.
func openInside(repository, name string) (*os.Root, error) {
	var disk source.FS
	existing := name
	for !disk.IsDir(existing) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
	}
	top, topErr := disk.Resolve(repository)
	resolved, err := disk.Resolve(existing)
	if err = cmp.Or(topErr, err); err != nil {
		return nil, err
	}
	inside, err := filepath.Rel(top, resolved)
	if err != nil || !filepath.IsLocal(inside) || slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(inside)), "/"), ".git") {
		return nil, errors.New("a link leads it out of the repository")
	}
	if err := os.MkdirAll(name, 0o755); err != nil {
		return nil, err
	}
	return os.OpenRoot(name)
}

// lock waits until no other pull writes the folder. The lock's file is removed
// afterwards, since people commit the folder.
func lock(ctx context.Context, name string) (unlock func(), err error) {
	for {
		if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
			return nil, errors.New(lockName + " is not a regular file")
		}
		file := flock.New(name)
		if _, err := file.TryLockContext(ctx, lockInterval); err != nil {
			return nil, err
		}
		// The last holder may have removed the file that this one waited for.
		held, heldErr := file.Stat()
		if current, err := os.Lstat(name); heldErr == nil && err == nil && os.SameFile(held, current) {
			return func() { _, _ = os.Remove(name), file.Unlock() }, nil
		}
		if err := file.Unlock(); err != nil {
			return nil, err
		}
	}
}

func (f *pulledFolder) save(outcome Outcome, all []Outcome) error {
	group, _ := kinds.SplitAPIVersion(outcome.APIVersion)
	name, kind := filepath.FromSlash(outcome.Path), outcome.Kind.Kind
	for _, crd := range f.crds {
		// A CRD outranks a JSON schema, and two CRDs of one kind conflict.
		if crd.Group == group && strings.EqualFold(crd.Kind, kind) && filepath.Clean(crd.Origin.File) != filepath.Join(f.Folder, name) {
			return NotFound(fmt.Sprintf("a check would still use the CRD in %s; refresh that with --from, or delete it", crd.Origin.File))
		}
	}
	if outcome.unserved != nil && !f.holds(group, kind) {
		return nil // there is nothing stale to replace, and nothing to gain
	}
	if !outcome.isCRD {
		if spelling := f.spelling(outcome, all); spelling != kind {
			return NotFound("its schema is saved for the kind " + spelling + "; if that is the wrong spelling, mend it and pass --refresh")
		}
	}
	if info, err := f.root.Lstat(group); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return fmt.Errorf("cannot write %s: its folder is a link", filepath.Join(f.Folder, name))
	}
	if err := wholefile.Write(f.root, name, outcome.text); err != nil {
		return fmt.Errorf("cannot write %s: %w", filepath.Join(f.Folder, name), source.Cause(err))
	}
	f.record.Files[outcome.Path] = origin{outcome.From, fmt.Sprintf("%x", sha256.Sum256(outcome.text))}
	return nil
}

// holds reports whether any version of a kind has been pulled.
func (f *pulledFolder) holds(group, kind string) bool {
	stem := path.Join(group, strings.ToLower(kind))
	versions, _ := fs.Glob(f.root.FS(), stem+"_*.json") // a well-formed name makes a well-formed pattern
	_, err := f.root.Stat(filepath.FromSlash(stem) + ".json")
	return err == nil || len(versions) > 0
}

// spelling chooses among kinds that differ only in their capitals, and so share a
// JSON schema that fits each. The one that was pulled before stays, unless a
// refresh no longer finds it in use. Otherwise Widget goes before widget and WidGet.
func (f *pulledFolder) spelling(outcome Outcome, all []Outcome) string {
	var spellings []string
	for _, other := range all {
		if other.Path == outcome.Path {
			spellings = append(spellings, other.Kind.Kind)
		}
	}
	var before outline
	text, _ := source.FS{}.ReadFile(filepath.Join(f.Folder, filepath.FromSlash(outcome.Path)), web.MaxSize) // no file, no spelling
	if json.Unmarshal(text, &before) == nil && len(before.Subjects) == 1 {
		if kind := before.Subjects[0].Kind; slices.Contains(spellings, kind) || !f.Refresh {
			return kind
		}
	}
	return slices.MinFunc(spellings, func(a, b string) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(b, a)) })
}

func readRecord(name string) (record, error) {
	origins := record{Version: recordVersion}
	text, err := source.FS{}.ReadFile(name, web.MaxSize)
	if err == nil {
		err = json.Unmarshal(text, &origins)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return origins, fmt.Errorf("cannot read %s: %w", name, source.Cause(err))
	case origins.Version != recordVersion:
		return origins, fmt.Errorf("%s has format %d, but this morphcheck writes format %d", name, origins.Version, recordVersion)
	case origins.Files == nil:
		origins.Files = map[string]origin{}
	}
	return origins, nil
}
