// Package baseline records the findings that a repository has today, so that a
// check fails only on new ones. A finding is known by its resource, code, path and
// severity and by what built and deploys it, never by its line. Its file only chooses among resources of one name, and tells
// whether a run could have met it.
package baseline

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// formatVersion is what is written. Version 1 had no entry with a scope.
const formatVersion = 2

// staleShown is the number of stale entries that get a note each.
const staleShown = 50

// Baseline is the findings of one file.
type Baseline struct {
	name    string
	entries []entry
}

type entry struct {
	// File starts at the baseline's folder.
	File string `json:"file"`
	// Resource is like "apps/Deployment shop/web". It is empty for input that is no resource.
	Resource string    `json:"resource,omitempty"`
	Code     diag.Code `json:"code"`
	Path     string    `json:"path,omitempty"`
	scope
}

// scope narrows what an entry excuses. The zero scope, which has no severity, matches any.
type scope struct {
	Severity diag.Severity `json:"severity,omitempty"`
	// Root starts at the baseline's folder.
	Root     string `json:"root,omitempty"`
	Cluster  string `json:"cluster,omitempty"`
	Deployer string `json:"deployer,omitempty"`
}

// New returns an empty baseline that is saved as name.
func New(name string) *Baseline { return &Baseline{name: name} }

// Read opens a baseline.
func Read(files source.FS, name string) (*Baseline, error) {
	text, err := files.ReadText(name, new(yamljson.Buffer))
	if err != nil {
		return nil, fmt.Errorf("cannot read the baseline %s: %w", name, source.Cause(err))
	}
	var file struct {
		Version  int
		Findings json.RawMessage
	}
	b := New(name)
	if err := json.Unmarshal(text, &file); err != nil || file.Version == 0 {
		return nil, fmt.Errorf("%s is no baseline; make one with --write-baseline", name)
	}
	if file.Version < 1 || file.Version > formatVersion {
		return nil, fmt.Errorf("%s is a baseline of format %d, but this morphcheck reads formats up to %d", name, file.Version, formatVersion)
	}
	if err := json.Unmarshal(file.Findings, &b.entries); err != nil {
		return nil, fmt.Errorf("%s: the findings of the baseline cannot be read: %w", name, err)
	}
	return b, nil
}

// Write saves the baseline, an entry a line, so that its changes are easy to review.
func (b *Baseline) Write() error {
	lines := make([]string, len(b.entries))
	for i, e := range b.entries {
		lines[i] = "\n    " + string(report.Compact(e))
	}
	slices.Sort(lines)
	text := fmt.Sprintf("{\n  \"version\": %d,\n  \"findings\": [%s\n  ]\n}\n", formatVersion, strings.Join(lines, ","))
	if err := workspace.WriteFile(b.name, []byte(text)); err != nil {
		return fmt.Errorf("cannot write the baseline %s: %w", b.name, source.Cause(err))
	}
	return nil
}

// finding is a diagnostic of a run.
type finding struct {
	entry
	result, index int
}

func (b *Baseline) findings(results []check.Result) []finding {
	var all []finding
	files := workspace.NewPaths(filepath.Dir(b.name))
	for i := range results {
		result := &results[i]
		for j, found := range result.Diagnostics {
			file, _ := files.Relative(result.File)
			within := scope{found.Severity, rootOf(result, files), result.Cluster, result.Deployer}
			all = append(all, finding{entry{file, resourceOf(result), found.Code, found.Path.String(), within}, i, j})
		}
	}
	return all
}

func rootOf(result *check.Result, files workspace.Paths) string {
	if result.Root == "" {
		return ""
	}
	root, _ := files.Relative(result.Root)
	return root
}

func resourceOf(result *check.Result) string {
	if result.Name == "" {
		return strings.TrimSpace(result.Kind + " " + result.Address)
	}
	group, _ := kinds.SplitAPIVersion(result.APIVersion)
	return strings.TrimPrefix(group+"/"+result.Kind, "/") + " " + strings.TrimPrefix(result.Namespace+"/"+result.StableName(), "/")
}

// Record makes the findings of a run the baseline, and takes them out of the results.
func (b *Baseline) Record(results []check.Result) []string {
	b.entries = nil
	for _, found := range b.findings(results) {
		b.entries = append(b.entries, found.entry)
	}
	for i := range results {
		results[i].Baseline(func(int) bool { return true })
	}
	return nil
}

// Apply takes the known findings out of the results of a check of some paths, and
// returns a note for each entry that is stale. An entry excuses one finding.
func (b *Baseline) Apply(results []check.Result, paths []string) []string {
	known := map[[2]int]bool{}
	match := func(findings []finding, entries []entry, key func(entry) entry) (newFindings []finding, unused []entry) {
		waiting := map[entry][]entry{}
		for _, e := range entries {
			waiting[key(e)] = append(waiting[key(e)], e)
		}
		for _, found := range findings {
			k := key(found.entry)
			if len(waiting[k]) == 0 {
				k.scope = scope{}
			}
			if len(waiting[k]) > 0 {
				waiting[k], known[[2]int{found.result, found.index}] = waiting[k][1:], true
			} else {
				newFindings = append(newFindings, found)
			}
		}
		for _, left := range waiting {
			unused = append(unused, left...)
		}
		slices.SortFunc(unused, func(a, b entry) int { return strings.Compare(a.String(), b.String()) })
		return newFindings, unused
	}
	findings, unused := match(b.findings(results), b.entries, func(e entry) entry { return e })
	unused = slices.DeleteFunc(unused, b.isOutOfSight(results, paths))
	_, stale := match(findings, unused, entry.onceMoved)
	for i := range results {
		results[i].Baseline(func(j int) bool { return known[[2]int{i, j}] })
	}
	var notes []string
	for _, e := range stale[:min(len(stale), staleShown)] {
		notes = append(notes, "stale in the baseline, since it is found no more: "+e.String())
	}
	if len(stale) > 0 {
		notes = append(notes, fmt.Sprintf("stale entries: %d; drop them with --write-baseline %s", len(stale), b.name))
	}
	return notes
}

// onceMoved is what stays of an entry when its resource moves to another file, or its item within a list.
func (e entry) onceMoved() entry {
	if strings.Contains(e.Resource, " ") {
		e.File = ""
	}
	var path diag.Path
	if path.UnmarshalText([]byte(e.Path)) == nil {
		e.Path = check.WithoutIndexes(path)
	}
	return e
}

// isOutOfSight tells the entries whose file, root or cluster exists, but that the run did not cover.
func (b *Baseline) isOutOfSight(results []check.Result, paths []string) func(entry) bool {
	files, covered, clusters := workspace.NewPaths(filepath.Dir(b.name)), map[string]bool{"": true}, map[string]bool{"": true}
	for i := range results {
		result := &results[i]
		file, _ := files.Relative(result.File)
		covered[file] = covered[file] || result.Status != check.Ignored
		covered[rootOf(result, files)], clusters[result.Cluster] = true, true
	}
	onDisk := func(relative string) string { return filepath.Join(filepath.Dir(b.name), filepath.FromSlash(relative)) }
	isGone := func(relative string) bool {
		_, err := os.Stat(onDisk(relative))
		return !covered[relative] && errors.Is(err, fs.ErrNotExist)
	}
	isChecked := func(relative string) bool {
		return covered[relative] || slices.ContainsFunc(paths, func(path string) bool {
			_, inside := workspace.Relative(path, onDisk(relative))
			return inside
		})
	}
	return func(e entry) bool {
		if isGone(e.Root) {
			return false
		}
		return !isChecked(e.Root) || !isGone(e.File) && (!isChecked(e.File) || !clusters[e.Cluster])
	}
}

func (e entry) String() string {
	text := fmt.Sprintf("%s: %s: %s", e.File, cmp.Or(e.Resource, "a document"), strings.TrimSpace(string(e.Code)+" "+e.Path))
	if e.Root != "" {
		text += ", in the root " + e.Root
	}
	if e.Cluster != "" {
		text += ", in the cluster " + e.Cluster
	}
	return text
}
