// Package fix makes the edits that findings carry. [Plan] tries them in memory and checks
// again, and keeps only those that mend their finding and bring no new error. [Changes.Write]
// then replaces each file whole. Package span decides which findings have an edit at all.
package fix

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// mostRounds ends a series of fixes of which each brings the next to light.
const mostRounds = 100

// A Check gives every result, with its value and with no fault merged, for the disk with some files replaced.
type Check func(ctx context.Context, overlay map[string][]byte, emit func(check.Result)) error

// Changes are the fixes that were kept, not yet written.
type Changes struct {
	check   Check
	mayEdit func(file string) bool
	// read has the files as the disk had them, by their real paths. A nil text is a file that is not to be edited.
	read  map[string][]byte
	paths map[string]string
	now   *state
	// isMade indexes the fixes of the last state, once it is asked for.
	isMade map[fixID]bool
}

// Plan finds the fixes. MayEdit is asked about the real path of each file that has one.
func Plan(ctx context.Context, run Check, mayEdit func(file string) bool) (*Changes, error) {
	c := &Changes{check: run, mayEdit: mayEdit, read: map[string][]byte{}, paths: map[string]string{}}
	var err error
	if c.now, err = c.observe(ctx, &state{}); err != nil {
		return nil, err
	}
	// A fix that was refused may do once another is made.
	for range mostRounds {
		before := c.now
		if err := c.keepSound(ctx, slices.SortedFunc(maps.Keys(c.now.fixes), compareIDs)); err != nil {
			return nil, err
		}
		if c.now == before {
			break
		}
	}
	return c, nil
}

// keepSound keeps all of some fixes, or else halves them until it has found those that do harm.
func (c *Changes) keepSound(ctx context.Context, ids []fixID) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id fixID) bool { return c.now.fixes[id] == nil })
	if len(ids) == 0 {
		return nil
	}
	tried, err := c.try(ctx, ids)
	if err != nil {
		return err
	}
	effective := slices.DeleteFunc(slices.Clone(ids), func(id fixID) bool { return tried.stillHas(id, c.now) })
	switch {
	case len(effective) < len(ids):
		return c.keepSound(ctx, effective)
	case !tried.isWorseThan(c.now):
		c.now = tried
		return nil
	case len(ids) == 1:
		return nil
	}
	return cmp.Or(c.keepSound(ctx, ids[:len(ids)/2]), c.keepSound(ctx, ids[len(ids)/2:]))
}

// try makes some fixes, and then those that they bring to light.
func (c *Changes) try(ctx context.Context, ids []fixID) (tried *state, err error) {
	tried = &state{texts: c.now.texts, fixes: c.now.fixes, digests: c.now.digests, made: c.now.made}
	seen := maps.Clone(c.now.fixes)
	for round := 0; len(ids) > 0 && round < mostRounds; round++ {
		if tried, err = c.observe(ctx, tried.with(ids)); err != nil {
			return nil, err
		}
		ids = nil
		for id, found := range tried.fixes {
			if seen[id] == nil {
				seen[id], ids = found, append(ids, id)
			}
		}
		slices.SortFunc(ids, compareIDs)
	}
	return tried, nil
}

// realPath returns the file that a finding's name leads to, or "" if there is none.
func (c *Changes) realPath(name string) string {
	path, known := c.paths[name]
	if !known {
		path, _ = source.FS{}.Resolve(name)
		c.paths[name] = path
	}
	return path
}

// text reads a file once, and returns nil if it is not to be edited.
func (c *Changes) text(path string) []byte {
	text, known := c.read[path]
	if !known && path != "" && !isKeptByATool(path) && c.mayEdit(path) {
		text, _ = source.FS{}.ReadFile(path, yamljson.MaxFileSize) // its finding stays, and so is reported
	}
	c.read[path] = text
	return text
}

// isKeptByATool tells the folders that git, Terraform and morphcheck fill, and fill again.
func isKeptByATool(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), func(folder string) bool {
		return folder == ".git" || folder == ".terraform" || folder == ".terragrunt-cache" || folder == ".morphcheck"
	})
}

// Makes reports whether the edits of a finding are among those that were kept.
func (c *Changes) Makes(found diag.Diagnostic) bool {
	if c.isMade == nil {
		c.isMade = map[fixID]bool{}
		for _, made := range c.now.made {
			c.isMade[made.id] = true
		}
	}
	return len(found.Path) > 0 && c.isMade[c.idOf(found)]
}

// idOf takes a finding that has a path.
func (c *Changes) idOf(found diag.Diagnostic) fixID {
	return fixID{c.realPath(found.Position.File), found.Position.Line, found.Code, found.Path[len(found.Path)-1]}
}

// Write replaces the files that have fixes, and returns the findings that it has mended, in
// order. A file that has changed since it was read stays as it is, and has an error.
func (c *Changes) Write() (fixed diag.List, failures []error) {
	byFile := map[string]diag.List{}
	for _, made := range c.now.made {
		byFile[made.id.file] = append(byFile[made.id.file], made.findings...)
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		if err := replace(path, c.read[path], c.now.texts[path]); err != nil {
			failures = append(failures, fmt.Errorf("%s is not fixed: %w", byFile[path][0].Position.File, source.Cause(err)))
			continue
		}
		slices.SortStableFunc(byFile[path], func(a, b diag.Diagnostic) int { return comparePlaces(a.Position, b.Position) })
		fixed = append(fixed, byFile[path]...)
	}
	return fixed, failures
}
