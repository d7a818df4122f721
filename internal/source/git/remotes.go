package git

import "strings"

// Remotes returns the URLs of a work tree's remotes. It returns none if git cannot tell.
func Remotes(root string) (urls []string) {
	records, _ := repository{folder: root}.records("", "config", "--local", "--includes", "-z", "--get-regexp", `^remote\..*\.(push)?url$`)
	for _, record := range records {
		if _, url, isSet := strings.Cut(record, "\n"); isSet {
			urls = append(urls, url)
		}
	}
	return urls
}
