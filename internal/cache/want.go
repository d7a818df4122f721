package cache

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
)

// Kind says how a remote thing is fetched, and what the cache then holds. Its values are stored.
type Kind string

// The kinds of remote things.
const (
	// Chart is a Helm chart of an index or an OCI registry. The cache holds its archive.
	Chart Kind = "chart"
	// Artifact is a layer of an OCI artifact, as Flux and Argo CD deploy one. The cache holds a folder.
	Artifact Kind = "artifact"
	// Git is one commit of a git repository. The cache holds a folder.
	Git Kind = "git"
	// File is what a URL answers. The cache holds a file.
	File Kind = "file"
	// FileOrGit is a kustomize resource whose spelling fits both. As kustomize
	// does, a pull tries the file first. The cache holds what it found.
	FileOrGit Kind = "file-or-git"
)

// Want names one remote thing. With neither Ref nor Version it is the default
// one: the newest chart, the tag latest of an artifact, or a repository's HEAD.
type Want struct {
	Kind Kind
	// URL is as the user wrote it. It starts with oci:// for a registry. It may
	// hold credentials, so show a Want only through String.
	URL string
	// Chart is a chart's name in the index or registry at URL. It is empty if
	// URL names the chart itself, as that of Flux's OCIRepository does.
	Chart string
	// Ref is an OCI tag or digest, or a git revision: refs/heads/main, refs/tags/v1,
	// a commit, or a short name. Like Argo CD's targetRevision, a git revision
	// that names nothing else may be a range. Ref comes before Version.
	Ref string
	// Version is a semantic version or a range of them, for a chart or for tags.
	Version string
	// TagFilter is a regular expression for the OCI tags that Version may choose.
	TagFilter string
	// MediaType selects an artifact's layer. The default is the first.
	MediaType string
	// Submodules asks for a git repository's submodules too.
	Submodules bool
}

// Address returns the URL, joined with the chart's name if it is that of a registry.
func (w Want) Address() string {
	if w.Kind == File || w.Kind == FileOrGit {
		return w.URL
	}
	address := strings.TrimRight(w.URL, "/")
	if w.IsOCI() && w.Chart != "" {
		return address + "/" + w.Chart
	}
	return address
}

// IsOCI reports whether the thing is in an OCI registry.
func (w Want) IsOCI() bool { return strings.HasPrefix(w.URL, "oci://") }

// String names the thing for a person, without credentials.
func (w Want) String() string {
	address, revision := ShownURL(w.Address()), cmp.Or(w.Ref, w.Version)
	switch {
	case w.Kind == Chart && !w.IsOCI():
		return strings.TrimSpace("chart "+w.Chart+" "+revision) + " of " + address
	case w.Kind == Chart:
		address = "chart " + address
	}
	if revision != "" {
		return address + " at " + revision
	}
	return address
}

// key tells one thing from another in stored names. A new password keeps the key.
func (w Want) key() string {
	if w.IsOCI() {
		w.URL, w.Chart = w.Address(), ""
	}
	text := fmt.Appendf(nil, "%+q %t", []string{string(w.Kind), withoutUser(w.Address()), w.Chart, w.Ref, w.Version, w.TagFilter, w.MediaType}, w.Submodules)
	return fmt.Sprintf("%.10x", sha256.Sum256(text))
}

// ShownURL returns a URL without its user, password and query, any of which may be a credential.
func ShownURL(address string) string {
	address, _, _ = strings.Cut(withoutUser(address), "?")
	return address
}

func withoutUser(address string) string {
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if hasScheme {
		scheme += "://"
	} else {
		scheme, rest = "", address
	}
	end := strings.IndexAny(rest, "/?")
	if _, err := url.Parse(address); end < 0 || (hasScheme && err != nil) {
		end = len(rest) // a password with a slash in it makes no URL
	}
	return scheme + rest[strings.LastIndex(rest[:end], "@")+1:]
}
