package git

import (
	"path/filepath"
	"strings"
)

// Remotes returns the URLs of a work tree's remotes. It returns none if git cannot tell.
func Remotes(root string) (urls []string) {
	records, _ := repository{folder: root}.records("", "config", "--local", "--includes", "-z", "--get-regexp", `^remote\..*\.(push)?url$`)
	for _, record := range records {
		if _, url, isSet := strings.Cut(record, "\n"); isSet && !isFolder(url) {
			urls = append(urls, url)
		}
	}
	return urls
}

// isFolder reports whether a remote is on this machine, so that it says nothing of the URL by which deployers know the repository.
func isFolder(url string) bool {
	return strings.HasPrefix(url, "file://") || filepath.IsAbs(url) || !strings.Contains(url, ":")
}
