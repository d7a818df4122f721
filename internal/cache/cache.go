// Package cache finds the charts and sources that have been pulled. It is the
// offline half of pulling: it opens no connection, and writes nothing.
//
// A team may commit the folder, so its layout is stored data:
//
//	v1/records/NAME-KEY.json  what one [Want] resolved to: a [Record]
//	v1/content/NAME           a chart's archive, a file or a folder, which never changes
package cache

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/morphcheck/morphcheck/internal/source"
)

const (
	layoutVersion  = "v1"
	maxRecordSize  = 1 << 20
	maxContentSize = 256 << 20
	maxLabel       = 40
)

// ErrNotPulled is the error for a thing that the cache lacks.
var ErrNotPulled = errors.New("it is not pulled")

// Record is the stored answer to one Want.
type Record struct {
	// Source is the Want in words, for whoever reviews a committed cache.
	Source string `json:"source"`
	// Version is the chart's version, or the tag or branch, that the Want resolved to.
	Version string `json:"version,omitempty"`
	// Digest is the commit, the digest of the OCI manifest, or else that of the file.
	Digest string `json:"digest"`
	// Content is a name in the content folder.
	Content string `json:"content"`
	// Checksum is the digest of content that is a file, such as "sha256:9f86...".
	Checksum string `json:"checksum,omitempty"`
}

// Entry is a thing that has been pulled.
type Entry struct {
	Record
	// Path is absolute and free of links. It leads to a folder, a file or a chart's archive.
	Path     string
	IsFolder bool
}

// Cache is one cache folder, which need not exist. It is safe for concurrent use.
type Cache struct {
	files  source.FS
	folder string

	mutex  sync.Mutex
	wanted map[Want]bool
	// verified has the path and checksum of each file that matches it.
	verified sync.Map
}

// DefaultFolder returns the user's own cache folder.
func DefaultFolder() (string, error) {
	folder, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(folder, "morphcheck"), nil
}

// Open returns the cache in a folder. With "" for the folder, nothing is pulled.
func Open(files source.FS, folder string) *Cache {
	return &Cache{files: files, folder: folder, wanted: map[Want]bool{}}
}

// Folder returns the folder that the cache was opened with.
func (c *Cache) Folder() string { return c.folder }

// RecordPath returns where the record of a Want is stored.
func (c *Cache) RecordPath(want Want) string {
	return filepath.Join(c.folder, layoutVersion, "records", want.Label()+"-"+want.key()+".json")
}

// ContentPath returns where the content of a record is stored.
func (c *Cache) ContentPath(name string) string {
	return filepath.Join(c.folder, layoutVersion, "content", name)
}

// Lookup returns what was pulled for a Want, or [ErrNotPulled]. Any other error
// says how the cache is damaged; a pull mends that too.
func (c *Cache) Lookup(want Want) (Entry, error) {
	c.mutex.Lock()
	c.wanted[want] = true
	c.mutex.Unlock()
	if c.folder == "" {
		return Entry{}, ErrNotPulled
	}
	entry, err := c.read(want)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Entry{}, ErrNotPulled
	case err != nil:
		return Entry{}, fmt.Errorf("the cache's record %s is damaged: %w", c.RecordPath(want), source.Cause(err))
	}
	return entry, nil
}

func (c *Cache) read(want Want) (entry Entry, err error) {
	text, err := c.files.ReadFile(c.RecordPath(want), maxRecordSize)
	if err != nil {
		return entry, err
	}
	if json.Unmarshal(text, &entry.Record) != nil {
		return entry, errors.New("it is no record in JSON")
	}
	root, err := c.files.Resolve(c.folder)
	if err != nil {
		return entry, err
	}
	if entry.Path, err = c.files.Resolve(c.ContentPath(entry.Content)); err != nil {
		return entry, err
	}
	// A pull request can edit a committed cache, so neither a name nor a link may lead elsewhere.
	if filepath.Dir(entry.Path) != filepath.Join(root, layoutVersion, "content") {
		return entry, errors.New("its content is outside the cache")
	}
	if entry.IsFolder = c.files.IsDir(entry.Path); entry.Checksum != "" && !c.matches(entry) {
		return entry, errors.New("its content does not match its checksum")
	}
	return entry, nil
}

// matches reads each file once, however many releases name it.
func (c *Cache) matches(entry Entry) bool {
	key := [2]string{entry.Path, entry.Checksum}
	if _, isVerified := c.verified.Load(key); isVerified {
		return true
	}
	if !HasChecksum(c.files, entry.Path, entry.Checksum) {
		return false
	}
	c.verified.Store(key, true)
	return true
}

// HasChecksum reports whether a file has a digest.
func HasChecksum(files source.FS, path, checksum string) bool {
	data, err := files.ReadFile(path, maxContentSize)
	wanted := digest.Digest(checksum)
	return err == nil && wanted.Validate() == nil && wanted.Algorithm().FromBytes(data) == wanted
}

// Wanted returns all that has been looked up, found or not, in a fixed order.
func (c *Cache) Wanted() []Want {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.SortedFunc(maps.Keys(c.wanted), func(a, b Want) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.key(), b.key()))
	})
}

// Label returns a short name for the thing, which is safe in a file's name on any system.
func (w Want) Label() string {
	name := strings.TrimSuffix(path.Base(cmp.Or(w.Chart, ShownURL(w.Address()))), ".git")
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return cmp.Or(strings.Trim(name[:min(len(name), maxLabel)], "-"), string(w.Kind))
}
