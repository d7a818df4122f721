//go:build unix

package fix

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters to root, as in a container. Anyone else may not give a file away.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, known := old.Sys().(*syscall.Stat_t); known {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
