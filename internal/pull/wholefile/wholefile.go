// Package wholefile writes a file whole or not at all, and only below a root.
package wholefile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Write makes the folders above a file, and then puts the file in place in one
// step. If the name is that of a link, it replaces the link.
func Write(root *os.Root, name string, data []byte) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	// A dot-name, so that a check passes over what a crash leaves behind.
	temporary := filepath.Join(filepath.Dir(name), "."+rand.Text()+".tmp")
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer root.Remove(temporary) //nolint:errcheck // it is gone once it has been renamed
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return root.Rename(temporary, name)
}
