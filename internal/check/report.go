package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cluster"
)

// A Review sees all results of a run before any is reported, and may drop their
// diagnostics with [Result.Baseline]. It returns notes for the summary.
type Review func(results []Result) []string

// Report is Each for people: it adds the warnings of package crosscheck, sorts results by file and
// position, and gives once a fault that several roots or clusters share. They may lack their values. Review may be nil.
func (r *Run) Report(review Review, emit func(Result)) (Summary, error) {
	counts := r.newTally()
	if review == nil && !slices.ContainsFunc(r.side.members, mayShareFaults) {
		err := r.eachCrossed(func(result Result) {
			counts.count(&result)
			emit(result)
		})
		return counts.summary(), err
	}
	var results []Result
	err := r.eachCrossed(func(result Result) {
		result.Value, result.Written, result.Old = nil, nil, nil // so that memory does not follow the run
		results = append(results, result)
	})
	slices.SortStableFunc(results, func(a, b Result) int {
		return cmp.Or(strings.Compare(filepath.ToSlash(a.File), filepath.ToSlash(b.File)), a.Line-b.Line)
	})
	if review != nil {
		counts.Notes = append(counts.Notes, review(results)...)
	}
	for _, result := range withoutRepeats(results) {
		counts.count(&result)
		emit(result)
	}
	return counts.summary(), err
}

func (r *Run) eachCrossed(pass func(Result)) error {
	if r.options.RenderOnly || r.options.TypesOnly {
		return r.each(pass, nil)
	}
	cross := r.newCrossing(pass)
	err := r.each(cross.add, cross)
	cross.finish()
	return cmp.Or(err, r.side.ctx.Err())
}

func mayShareFaults(member *cluster.Member) bool { return member.IsBuilt || member.Cluster != "" }

// Baseline takes away the diagnostics for which isKnown is true, given their indexes.
func (result *Result) Baseline(isKnown func(int) bool) {
	var kept []Diagnostic
	for i, found := range result.Diagnostics {
		if isKnown(i) {
			result.Baselined++
		} else {
			kept = append(kept, found)
		}
	}
	if result.Diagnostics = kept; result.Status == Invalid && !result.hasErrors() {
		result.Status, result.Reason = Valid, "its errors are in the baseline"
		if result.Schema == nil {
			result.Status = Skipped
		}
	}
}

// A fault is the same in each root that builds one source, whatever name and indexes it has there.
type fault struct {
	file          string
	line          int
	position      diag.Position
	severity      diag.Severity
	code          diag.Code
	path, message string
}

// withoutRepeats leaves each fault with the first root and cluster that has it, and drops a result that has no other.
func withoutRepeats(results []Result) []Result {
	type sharing struct {
		first *Diagnostic
		owner int
		// roots has each root or deployer that has the fault, and clusters each cluster.
		roots, clusters map[string]bool
	}
	faults := map[fault]sharing{}
	var kept []Result
	for i, result := range results {
		if root := result.Root + "\x00" + result.Deployer; (root != "\x00" || result.Cluster != "") && len(result.Diagnostics) > 0 {
			own := make([]Diagnostic, 0, len(result.Diagnostics))
			for _, found := range result.Diagnostics {
				key := fault{result.File, result.Line, found.Position, found.Severity, found.Code, WithoutIndexes(found.Path), found.Message}
				if result.Name != "" {
					key.message = strings.ReplaceAll(key.message, result.Name, "")
				}
				if earlier, seen := faults[key]; seen && earlier.owner != i {
					if earlier.roots[root] = true; len(earlier.roots) > 1 {
						earlier.first.Roots = len(earlier.roots)
					}
					if earlier.clusters[result.Cluster] = true; len(earlier.clusters) > 1 {
						earlier.first.Clusters = len(earlier.clusters)
					}
					continue
				}
				own = append(own, found)
				faults[key] = sharing{&own[len(own)-1], i, map[string]bool{root: true}, map[string]bool{result.Cluster: true}}
			}
			if result.Diagnostics = own; result.Status == Invalid && !result.hasErrors() {
				if len(own) == 0 {
					continue
				}
				result.Status, result.Reason = Skipped, "its errors are shown with another root or cluster"
			}
		}
		kept = append(kept, result)
	}
	return kept
}

// WithoutIndexes returns a path's keys, which stay the same when an item moves in its list.
func WithoutIndexes(path diag.Path) string {
	return slices.DeleteFunc(slices.Clone(path), func(step diag.Step) bool {
		_, isIndex := step.Index()
		return isIndex
	}).String()
}
