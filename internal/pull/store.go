package pull

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/pull/wholefile"
	"github.com/morphcheck/morphcheck/internal/source"
)

// abandonedAfter is the age at which unfinished content can belong to no running pull.
const abandonedAfter = 24 * time.Hour

// gitSettings make git commit all of a cache, byte for byte, whatever the repository's own settings are.
var gitSettings = map[string]string{".gitignore": "!*\n/content/.*\n/records/.*\n", ".gitattributes": "* -text\n"}

// store writes the cache. Content is renamed into place whole and never changes,
// and its record comes last. So pulls need no lock, and one can stop at any moment.
type store struct {
	*cache.Cache
	// open makes the folder on the first write. No link in a committed cache leads a write out of it.
	open   func() (*os.Root, error)
	opened *os.Root
}

func newStore(folder string) *store {
	s := &store{Cache: cache.Open(source.FS{}, folder)}
	s.open = sync.OnceValues(func() (_ *os.Root, err error) {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return nil, err
		}
		if s.opened, err = os.OpenRoot(folder); err != nil {
			return nil, err
		}
		return s.opened, s.prepare()
	})
	return s
}

func (s *store) prepare() error {
	content := s.inside(s.ContentPath(""))
	for name, text := range gitSettings {
		name = filepath.Join(filepath.Dir(content), name)
		if _, err := s.opened.Lstat(name); err != nil {
			if err := wholefile.Write(s.opened, name, []byte(text)); err != nil {
				return err
			}
		}
	}
	unfinished, _ := fs.Glob(s.opened.FS(), filepath.ToSlash(content)+"/.*.tmp") // the pattern is well formed
	for _, name := range unfinished {
		if info, err := s.opened.Lstat(name); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = s.opened.RemoveAll(name) // it only takes up space
		}
	}
	return s.opened.MkdirAll(content, 0o755)
}

func (s *store) close() {
	if s.opened != nil {
		_ = s.opened.Close() // each file is closed by itself
	}
}

// inside turns a path that the cache gives into one from its folder.
func (s *store) inside(path string) string {
	relative, _ := filepath.Rel(s.Folder(), path) // the path starts with the folder
	return relative
}

// contentName is the same for all Wants that resolve to one thing, which identity tells from any other.
func contentName(want cache.Want, identity, extension string) string {
	return fmt.Sprintf("%s-%.10x%s", want.Label(), sha256.Sum256([]byte(identity)), extension)
}

// has reports whether the content of a record is there, and undamaged if it is a file.
func (s *store) has(record cache.Record) bool {
	path := s.ContentPath(record.Content)
	info, err := os.Lstat(path)
	if err != nil || record.Checksum == "" {
		return err == nil && info.IsDir()
	}
	return info.Mode().IsRegular() && cache.HasChecksum(source.FS{}, path, record.Checksum)
}

func (s *store) saveRecord(want cache.Want, record cache.Record) error {
	text, _ := json.MarshalIndent(record, "", "  ") // plain data always encodes
	return s.write(s.RecordPath(want), append(text, '\n'))
}

func (s *store) saveFile(record cache.Record, data []byte) error {
	if s.has(record) {
		return nil
	}
	return s.write(s.ContentPath(record.Content), data)
}

func (s *store) write(path string, data []byte) error {
	root, err := s.open()
	if err == nil {
		err = wholefile.Write(root, s.inside(path), data)
	}
	return s.writeError(err)
}

// saveFolder stores the folder that fill unpacks archives into.
func (s *store) saveFolder(name string, fill func(*unpacker) error) error {
	root, err := s.open()
	if err != nil {
		return s.writeError(err)
	}
	unfinished, final := s.inside(s.ContentPath("."+rand.Text()+".tmp")), s.inside(s.ContentPath(name))
	if err := root.Mkdir(unfinished, 0o755); err != nil {
		return s.writeError(err)
	}
	defer root.RemoveAll(unfinished) //nolint:errcheck // it is gone once it has been renamed
	if err := unpackInto(root, unfinished, fill); err != nil {
		return err
	}
	if info, err := root.Lstat(final); err == nil && !info.IsDir() {
		_ = root.Remove(final) // if this fails, so does the rename
	}
	if err := root.Rename(unfinished, final); err != nil && !s.has(cache.Record{Content: name}) { // or another pull was first
		return s.writeError(err)
	}
	return nil
}

func (s *store) writeError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the cache %s: %s", s.Folder(), source.Cause(err).Error())
}
