package cache

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// kustomizeHost matches the start of a remote resource, up to the repository's path.
var kustomizeHost = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(ssh://([a-z][a-z0-9-]*@)?github\.com[/:]|(https?|ssh)://[^/]+/|[a-z][a-z0-9-]*@[^/:]+[/:]|github\.com[/:])`)
})

// KustomizeResource parses a remote entry of a kustomization's resources, bases
// or components. If the cache holds a folder for the Want, the entry is the
// slash-separated subpath in it. ok is false for a local path, a file:// URL, and
// what kustomize cannot parse.
//
// Any other remote entry, such as a patch, is Want{Kind: File, URL: address}.
func KustomizeResource(address string) (want Want, subpath string, ok bool) {
	repository, subpath, isGit := KustomizeRepository(address)
	lower, _, _ := strings.Cut(strings.ToLower(address), "?")
	scheme, rest, _ := strings.Cut(lower, "://")
	switch {
	case scheme != "https" && scheme != "http":
		return repository, subpath, isGit
	case !isGit || slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(rest)):
		return Want{Kind: File, URL: address}, "", true
	case strings.Contains(rest, "//") || strings.Contains(rest, "/_git/") || strings.Contains(rest+"/", ".git/"):
		return repository, subpath, true
	}
	return Want{Kind: FileOrGit, URL: address}, subpath, true
}

// KustomizeRepository parses an address as kustomize does once it takes it for a git repository.
func KustomizeRepository(address string) (want Want, subpath string, ok bool) {
	if len(address) > len("git::") && strings.EqualFold(address[:len("git::")], "git::") {
		address = address[len("git::"):]
	}
	address, rawQuery, _ := strings.Cut(address, "?")
	host := kustomizeHost().FindString(address)
	repository, subpath := splitRepository(address[len(host):])
	subpath = path.Clean(strings.TrimLeft(subpath, "/"))
	if host == "" || repository == "" || strings.HasPrefix(subpath+"/", "../") {
		return Want{}, "", false
	}
	switch lower := strings.ToLower(host); {
	case strings.HasPrefix(lower, "github.com") && !strings.Contains(lower, "@"):
		host = "https://github.com/"
	case strings.HasPrefix(lower, "ssh://") && strings.HasSuffix(lower, "github.com:"), !strings.Contains(lower, "://"):
		// These are scp's form, which git takes only with a colon and no scheme.
		host = strings.TrimPrefix(host[:len(host)-1], "ssh://") + ":"
	}
	query, _ := url.ParseQuery(rawQuery) // kustomize, too, ignores a query that is malformed
	submodules, err := strconv.ParseBool(query.Get("submodules"))
	return Want{Kind: Git, URL: host + repository, Ref: cmp.Or(query.Get("ref"), query.Get("version")), Submodules: submodules || err != nil}, subpath, true
}

// splitRepository parts the path of a repository from the path in it. With no
// marker between them, the repository is the first two segments.
func splitRepository(both string) (repository, subpath string) {
	if project, rest, found := strings.Cut(both, "_git/"); found {
		name, subpath, _ := strings.Cut(rest, "/")
		return project + "_git/" + name, subpath
	}
	if repository, subpath, found := strings.Cut(both, "//"); found {
		return repository, subpath
	}
	if repository, subpath, found := strings.Cut(both, ".git"); found {
		return repository + ".git", subpath
	}
	segments := strings.Split(both, "/")
	if len(segments) < 2 {
		return "", ""
	}
	return path.Join(segments[:2]...), strings.Join(segments[2:], "/")
}
