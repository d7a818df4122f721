package pull

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/source"
)

// Limits of one source, with its submodules.
const (
	maxUnpackedSize = 1 << 30
	maxEntries      = 200_000
	maxNameLength   = 1024
)

var errTooLarge = fmt.Errorf("it unpacks to more than the limit of %d MiB or %d files", maxUnpackedSize>>20, maxEntries)

// unpacker writes tar archives that are not trusted into one folder.
type unpacker struct {
	root *os.Root
	// size and entries count what has been met so far.
	size    int64
	entries int
	// links are made last, so that nothing is written through one.
	links []link
}

type link struct{ name, target string }

func unpackInto(parent *os.Root, folder string, fill func(*unpacker) error) error {
	root, err := parent.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // each file is closed by itself
	u := &unpacker{root: root}
	if err := fill(u); err != nil {
		return err
	}
	// Git cannot commit an empty folder, and a clone would lack it.
	if listing, _ := fs.ReadDir(root.FS(), "."); len(listing) == 0 {
		return errors.New("it holds no files")
	}
	return u.makeLinks()
}

// addArchive unpacks a tar archive, which may be compressed with gzip.
func (u *unpacker) addArchive(data []byte) error {
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		return u.add(unzipped, ".")
	}
	return u.add(bytes.NewReader(data), ".")
}

// add unpacks a tar stream below a folder.
func (u *unpacker) add(stream io.Reader, folder string) error {
	// Headers that belong to no entry count too.
	limited := &io.LimitedReader{R: stream, N: 2 * maxUnpackedSize}
	archive := tar.NewReader(limited)
	for {
		header, err := archive.Next()
		switch {
		case limited.N <= 0:
			return errTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("it is no sound tar archive: %w", err)
		}
		if u.entries++; header.Size > maxUnpackedSize-u.size || u.entries > maxEntries {
			return errTooLarge
		}
		u.size += max(header.Size, 0)
		name := path.Join(folder, header.Name)
		if !filepath.IsLocal(header.Name) || !filepath.IsLocal(name) || len(name) > maxNameLength {
			return fmt.Errorf("its entry %.100q is no path inside its folder", header.Name)
		}
		if isGitSetting(name) {
			continue
		}
		if err := u.addEntry(name, header, archive); err != nil {
			return fmt.Errorf("cannot unpack %q: %s", name, source.Cause(err).Error())
		}
	}
}

// isGitSetting reports whether a file would change how git treats a committed cache.
func isGitSetting(name string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(name), "/"), func(segment string) bool {
		return slices.Contains([]string{".git", ".gitignore", ".gitattributes", ".gitmodules"}, segment)
	})
}

// addEntry passes over pipes and devices.
func (u *unpacker) addEntry(name string, header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeDir {
		return u.root.MkdirAll(name, 0o755)
	}
	if err := u.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeSymlink:
		u.links = append(u.links, link{name, header.Linkname})
	case tar.TypeLink:
		return u.root.Link(header.Linkname, name)
	case tar.TypeReg, tar.TypeGNUSparse:
		file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	}
	return nil
}

// makeLinks keeps only the links that lead to something inside the folder. One
// link can change where another leads, so all are made before any is tried.
func (u *unpacker) makeLinks() error {
	var made []string
	for _, link := range u.links {
		if u.root.Symlink(link.target, link.name) == nil { // Windows lets few users make one
			made = append(made, link.name)
		}
	}
	for _, name := range made {
		if _, err := u.root.Stat(name); err != nil {
			if err := u.root.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}
