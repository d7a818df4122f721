package workspace

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob is a pattern of --exclude. One with no slash matches a name at any depth.
type Glob struct {
	pattern string
	// base is the absolute folder that the pattern starts from.
	base string
	// anchored is set if it never starts from a folder that is being checked.
	anchored bool
}

// NewGlob returns a pattern relative to the folder base. Unless it is anchored,
// it also applies from each folder that is checked.
func NewGlob(pattern, base string, anchored bool) (Glob, error) {
	cleaned := path.Clean(filepath.ToSlash(pattern))
	if !doublestar.ValidatePattern(cleaned) {
		return Glob{}, fmt.Errorf("--exclude %q is not a valid pattern", pattern)
	}
	if !strings.Contains(strings.TrimSuffix(filepath.ToSlash(pattern), "/"), "/") {
		cleaned = "**/" + cleaned
	}
	base, err := filepath.Abs(base)
	return Glob{cleaned, base, anchored}, err
}

// Matches reports whether the pattern takes a path from a folder that is being checked.
func (g Glob) Matches(relative string) bool {
	return !g.anchored && doublestar.MatchUnvalidated(g.pattern, relative)
}

// Covers reports whether the pattern takes an absolute path itself.
func (g Glob) Covers(absolute string) bool {
	if filepath.IsAbs(g.pattern) {
		return doublestar.MatchUnvalidated(g.pattern, filepath.ToSlash(absolute))
	}
	relative, err := filepath.Rel(g.base, absolute)
	return err == nil && relative != "." && doublestar.MatchUnvalidated(g.pattern, filepath.ToSlash(relative))
}

// CoversAbove also tries the folders between the base and a path, which no walk has passed.
func (g Glob) CoversAbove(absolute string) bool {
	for !g.Covers(absolute) {
		absolute = filepath.Dir(absolute)
		if relative, err := filepath.Rel(g.base, absolute); err != nil || relative == "." || !filepath.IsLocal(relative) {
			return false
		}
	}
	return true
}
