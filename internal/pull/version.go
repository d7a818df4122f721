package pull

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/morphcheck/morphcheck/internal/cache"
)

var (
	// commitID matches a commit that is written in full, with SHA-1 or SHA-256.
	commitID      = lazyPattern(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	shortCommitID = lazyPattern(`^[0-9a-f]{7,64}$`)
	// versionInPath matches a segment such as v1.2.3, release-1.2.3 or a commit.
	versionInPath = lazyPattern(`[/@_-]v?\d+\.\d+\.\d+|/[0-9a-f]{40}/`)
)

// lazyPattern spares a check, which links this package, the time to compile it.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// isPinned reports whether a Want will keep resolving to its entry. A tag counts
// only if it is a version, since people move tags such as latest and stable.
func isPinned(want cache.Want, entry cache.Entry) bool {
	if want.Kind == cache.FileOrGit && entry.IsFolder {
		want, _, _ = cache.KustomizeRepository(want.URL)
	}
	switch {
	case want.Kind == cache.File || want.Kind == cache.FileOrGit:
		address, err := url.Parse(want.URL)
		return err == nil && versionInPath().MatchString(address.Path)
	case want.Ref == "":
		return want.Version != "" && strings.TrimLeft(want.Version, "=v") == strings.TrimPrefix(strings.TrimPrefix(entry.Version, tagPrefix), "v") &&
			strings.Count(want.Version, ".") >= 2
	case want.Kind != cache.Git:
		return strings.Contains(want.Ref, ":") || isVersion(want.Ref)
	}
	tag, isTag := strings.CutPrefix(entry.Version, tagPrefix)
	return entry.Version == "" || isTag && isVersion(tag) && strings.TrimPrefix(want.Ref, tagPrefix) == tag
}

func isVersion(text string) bool {
	_, err := semver.NewVersion(text)
	return err == nil
}

// choose returns the version that Helm and Flux would: the one that is spelled
// as wanted, or else the highest in that range. "" is any release.
func choose(wanted string, versions []string) (string, error) {
	if wanted != "" && slices.Contains(versions, wanted) {
		return wanted, nil
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", notFound(fmt.Sprintf("%q is neither a version that it has, nor a range", wanted))
	}
	var best, newest *semver.Version
	for _, text := range versions {
		version, err := semver.NewVersion(text)
		if err != nil {
			continue
		}
		if constraint.Check(version) && (best == nil || version.GreaterThan(best)) {
			best = version
		}
		if newest == nil || version.GreaterThan(newest) {
			newest = version
		}
	}
	switch {
	case best != nil:
		return best.Original(), nil
	case newest != nil:
		return "", notFound("no version fits; the newest is " + newest.Original())
	}
	return "", notFound("it has no version")
}
