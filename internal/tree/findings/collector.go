// Package findings gathers the diagnostics of one resource. A walk keeps only a
// path; the place in the file is looked up when something is wrong, so valid
// input pays for no text and no position.
package findings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// maxFindings bounds the memory for a resource in which every value is wrong.
const maxFindings = 100_000

// Collector holds the path of a walk and what the walk has found.
type Collector struct {
	// Operation decides how grave a finding is that holds for only one of them.
	Operation Operation

	root  *tree.Value
	path  diag.Path
	found []*Finding
}

// Finding is a diagnostic that can still be refined.
type Finding struct {
	content
	Cause Cause
	// root is the resource that the path leads into.
	root     *tree.Value
	atKey    bool
	oneSided bool
}

// content has a diagnostic's fields but not its methods: a Finding is no error to handle.
type content diag.Diagnostic

// New returns a collector for a resource as it was written.
func New(root *tree.Value) *Collector {
	c := &Collector{root: root, path: make(diag.Path, 0, 8)}
	if root.IsFromTerraform() {
		c.Operation = Apply
	}
	return c
}

// Push moves into a field or an item.
func (c *Collector) Push(step diag.Step) { c.path = append(c.path, step) }

// Pop undoes the last Push.
func (c *Collector) Pop() { c.path = c.path[:len(c.path)-1] }

// Path returns the current path, which is good until the next Push.
func (c *Collector) Path() diag.Path { return c.path }

// Len returns the number of findings so far.
func (c *Collector) Len() int { return len(c.found) }

// Since returns the findings after the first count.
func (c *Collector) Since(count int) []*Finding { return c.found[count:] }

// Follow makes later paths lead into a changed form of the resource, in which items may have moved.
func (c *Collector) Follow(changed *tree.Value) { c.root = changed }

// Errorf reports what both create and server-side apply refuse, at the current path.
func (c *Collector) Errorf(code diag.Code, format string, args ...any) *Finding {
	switch {
	case len(c.found) > maxFindings:
		return &Finding{}
	case len(c.found) == maxFindings:
		c.found = append(c.found, &Finding{root: c.root, content: content{Severity: diag.Error, Code: diag.CodeValue,
			Message: fmt.Sprintf("has more than the limit of %d findings for one resource; the rest are left out", maxFindings)}})
		return &Finding{}
	}
	finding := &Finding{root: c.root, content: content{
		Severity: diag.Error, Code: code, Path: tree.ReportedPath(c.path), Message: fmt.Sprintf(format, args...),
	}}
	c.found = append(c.found, finding)
	return finding
}

// Warnf reports what the server accepts but a user should know.
func (c *Collector) Warnf(code diag.Code, format string, args ...any) *Finding {
	finding := c.Errorf(code, format, args...)
	finding.Severity = diag.Warning
	return finding
}

// Below moves the finding further down from the path at which it was reported.
func (f *Finding) Below(steps ...diag.Step) *Finding {
	f.Path = tree.ReportedPath(f.Path, steps...)
	return f
}

// AtKey points the finding at the key instead of its value.
func (f *Finding) AtKey() *Finding {
	f.atKey = true
	return f
}

// Suggest names what was probably meant.
func (f *Finding) Suggest(name string) *Finding {
	f.Suggestion = name
	return f
}

// WithHelp says how to fix the mistake.
func (f *Finding) WithHelp(help string) *Finding {
	f.Help = help
	return f
}

// UnlessDefaulted makes an error a warning, for a schema from which the server
// stripped the defaults: one of them may satisfy the check.
func (f *Finding) UnlessDefaulted() *Finding {
	f.Severity = diag.Warning
	return f.WithHelp("OpenAPI v2 omits defaults, and one may satisfy this; load the CRD or OpenAPI v3 to be sure")
}

// Ratcheted makes an error a warning, for a value that an update leaves as it is
// stored: the server lets that stand, though it would refuse it in a new object.
func (f *Finding) Ratcheted() *Finding {
	f.Severity = diag.Warning
	f.Message += " (the server lets this stand until the value changes)"
	return f
}

// HasErrors reports whether any finding so far is an error.
func (c *Collector) HasErrors() bool {
	return slices.ContainsFunc(c.found, func(f *Finding) bool { return f.Severity == diag.Error })
}

// Diagnostics returns the findings in source order, each with its position. A
// one-sided finding gives way to an error at or below its path, which is the
// same mistake.
func (c *Collector) Diagnostics() diag.List {
	if len(c.found) == 0 {
		return nil
	}
	refused := c.pathsAboveErrors()
	list := make(diag.List, 0, len(c.found))
	for _, finding := range c.found {
		if !finding.oneSided || !refused[finding.Path.String()] {
			finding.Position = finding.root.Locate(finding.Path, finding.atKey).Position()
			list = append(list, diag.Diagnostic(finding.content))
		}
	}
	return Sorted(list)
}

func (c *Collector) pathsAboveErrors() map[string]bool {
	depths := map[int]bool{}
	for _, finding := range c.found {
		if finding.oneSided {
			depths[len(finding.Path)] = true
		}
	}
	paths := map[string]bool{}
	for _, finding := range c.found {
		for depth := range depths {
			if finding.Severity == diag.Error && !finding.oneSided && depth <= len(finding.Path) {
				paths[finding.Path[:depth].String()] = true
			}
		}
	}
	return paths
}

// Sorted orders a list in place by position, then by path, and drops repeats.
func Sorted(list diag.List) diag.List {
	slices.SortStableFunc(list, compare)
	return slices.CompactFunc(list, func(a, b diag.Diagnostic) bool { return compare(a, b) == 0 })
}

func compare(a, b diag.Diagnostic) int {
	return cmp.Or(
		cmp.Compare(a.Position.File, b.Position.File),
		cmp.Compare(a.Position.Line, b.Position.Line),
		cmp.Compare(a.Position.Column, b.Position.Column),
		slices.CompareFunc(a.Path, b.Path, compareSteps),
		cmp.Compare(a.Message, b.Message),
	)
}

func compareSteps(a, b diag.Step) int {
	aKey, _ := a.Key()
	bKey, _ := b.Key()
	aIndex, _ := a.Index()
	bIndex, _ := b.Index()
	return cmp.Or(cmp.Compare(aIndex, bIndex), cmp.Compare(aKey, bKey))
}
