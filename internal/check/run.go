// Package check is the whole job of a check. Data flows one way through it: a workspace
// gives files, deployers and renderers make units of them, each unit goes to a cluster,
// the judge answers for that cluster's server, and the results are reported.
//
// [Prepare] does all up to the clusters. [Run.Each] then judges the resources on all
// cores, and hands over the results in order. The public package check is its face.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/terraform"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// mostFindings bounds the time and the output that one file can take.
const mostFindings = 200_000

// Run is a prepared check.
type Run struct {
	options Options
	filters filters
	kubectl client.Client
	pipes   terraform.Pipes
	// releases are by the version that the config file gives a cluster, where "" is that of the run.
	releases map[string]*cluster.Release
	clusters map[string]*cluster.Cluster

	side *side
	base *base
	// revision is the one that is checked, or else that of the base. It may be nil.
	revision *workspace.Revision
	// trials is the budget of what is judged only to try a fix.
	trials *celeval.FileBudget
}

// Prepare finds the files below paths, and what they go into. An error means that the
// check cannot run. All work stops when ctx ends. The caller must close the run.
func Prepare(ctx context.Context, paths []string, options Options) (*Run, error) {
	if options.Cache = options.OpenCache(); options.Memo == nil {
		options.Memo = new(workspace.Memo)
	}
	r := &Run{options: options, pipes: terraform.Pipes{}, trials: new(celeval.FileBudget)}
	if err := r.prepare(ctx, paths); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Run) prepare(ctx context.Context, paths []string) (err error) {
	if r.filters, err = newFilters(r.options); err != nil {
		return err
	}
	if r.kubectl, err = kubectlFor(r.options.Apply); err != nil {
		return err
	}
	if r.releases, err = loadReleases(paths, r.options); err != nil {
		return err
	}
	if r.base, err = r.readBase(ctx, paths); err != nil {
		return err
	}
	how := reading{paths: paths, options: r.options, isInstalled: r.base.isInstalled}
	if r.options.IsUpgrade {
		how.isInstalled = always
	}
	if r.options.Revision != "" {
		if r.revision, err = workspace.OpenRevision(r.options.Revision, paths); err != nil {
			return err
		}
		how.options.FS = r.withCache(r.revision.FS)
	} else if r.options.CacheFolder == "" {
		how.options.FS = r.withCache(r.options.FS)
	}
	if r.side, err = r.read(ctx, how); err != nil {
		return err
	}
	return r.makeClusters()
}

// withCache reads the cache from the disk, whatever stands in for the repository.
func (r *Run) withCache(files source.FS) source.FS {
	if folder := r.options.Cache.Folder(); folder != "" && !files.IsDisk() {
		return files.ExceptFor(folder)
	}
	return files
}

// Close ends git, if the run has started it. It fails if git could not give a file.
func (r *Run) Close() error {
	revision := r.revision
	r.revision = nil
	return revision.Close()
}

// Registry returns the schemas that flags give, and the built-in ones.
func (r *Run) Registry() *kinds.Registry { return r.releases[""].Registry }

// Problems returns what is wrong with the schema sources that could not be used.
func (r *Run) Problems() diag.List { return r.Registry().Problems() }

// judged is a batch with the result of each of its resources.
type judged struct {
	member    *cluster.Member
	resources []render.Resource
	// entries are what each resource adds to the index of references, if there is one.
	entries []entry
	// items has the index of each result's resource.
	items   []int
	results []Result
}

// Each passes every result to emit, in the order of files. A file that cannot be
// read is an invalid result, and an error too. It leaves out the warnings of package crosscheck, which [Run.Report] has.
func (r *Run) Each(emit func(Result)) (Summary, error) {
	counts := r.newTally()
	err := r.each(func(result Result) {
		counts.count(&result)
		emit(result)
	}, nil)
	return counts.summary(), err
}

// progress is what has been seen of the member whose results are being handed over.
type progress struct {
	objects  firstLines
	findings int
	batches  int
	hasAny   bool
}

// each judges all resources. Cross may be nil.
func (r *Run) each(pass func(Result), cross *crossing) error {
	var unreadable []error
	var refused atomic.Pointer[cluster.Member] // the one that is past a limit
	var budgets sync.Map
	budgetOf := func(member *cluster.Member) *celeval.FileBudget {
		budget, _ := budgets.LoadOrStore(member, new(celeval.FileBudget))
		return budget.(*celeval.FileBudget)
	}
	seen, passAside := progress{objects: firstLines{}}, r.setAside(pass)
	schedule(r.side.ctx, r.checked(), func(member *cluster.Member, read render.Batch) judged {
		if refused.Load() == member {
			return judged{member: member}
		}
		return r.judgeBatch(member, read(), budgetOf(member).Meter(), cross)
	}, func(batch judged) {
		passAside(batch.member.File.Name)
		cross.index(batch, seen.batches)
		seen.batches++
		for i := 0; i < len(batch.results) && refused.Load() != batch.member; i++ {
			result := batch.results[i]
			if err := budgetOf(batch.member).Spend(result.cost); err != nil {
				refused.Store(batch.member)
				pass(failed(batch.member, diag.CodeCEL, result.File, result.Line, err.Error()+", so the rest of it is not checked; split the file"))
				break
			}
			if resource := &batch.resources[batch.items[i]]; resource.WarnIfRepeated {
				r.report(&result, origin{batch.member, resource}, seen.objects.repeated(&result))
			}
			pass(result)
			if seen.findings += len(result.Diagnostics); seen.findings > mostFindings {
				refused.Store(batch.member)
				pass(failed(batch.member, diag.CodeSyntax, result.File, result.Line, fmt.Sprintf("the file has more than the limit of %d findings, so the rest of it is not checked", mostFindings)))
			}
		}
		seen.hasAny = seen.hasAny || len(batch.results) > 0
	}, func(member *cluster.Member, err error) {
		if passAside(member.File.Name); err != nil {
			unreadable = append(unreadable, render.Unreadable(member.File.Name, err))
			pass(failed(member, diag.CodeSyntax, member.File.Name, 1, "cannot read the file: "+source.Cause(err).Error()))
		} else if !seen.hasAny && member.File.IsClaimed {
			pass(Result{File: member.File.Name, Status: Ignored, Reason: "holds no Kubernetes resource"})
		}
		budgets.Delete(member)
		clear(seen.objects)
		seen = progress{objects: seen.objects}
	})
	passAside("")
	return cmp.Or(r.side.ctx.Err(), errors.Join(unreadable...))
}

// checked returns the members of the cluster that --cluster names, or all.
func (r *Run) checked() []*cluster.Member {
	if r.options.Only == "" {
		return r.side.members
	}
	return slices.DeleteFunc(slices.Clone(r.side.members), func(member *cluster.Member) bool { return member.Cluster != r.options.Only })
}

// setAside returns a function that passes on a result for each file that is set aside and sorts before a name, or for all with "".
func (r *Run) setAside(pass func(Result)) func(before string) {
	files := r.side.files.Sorted()
	return func(before string) {
		for ; len(files) > 0 && (before == "" || strings.Compare(filepath.ToSlash(files[0].Name), filepath.ToSlash(before)) < 0); files = files[1:] {
			if files[0].Ignored != "" {
				pass(Result{File: files[0].Name, Status: Ignored, Reason: files[0].Ignored})
			}
		}
	}
}

func failed(member *cluster.Member, code diag.Code, file string, line int, message string) Result {
	found := diag.Diagnostic{Severity: diag.Error, Code: code, Position: diag.Position{File: file, Line: line, Column: 1}, Message: message}
	return Result{File: file, Line: line, Cluster: member.Cluster, Status: Invalid, Diagnostics: []Diagnostic{{Diagnostic: found}}}
}

func (r *Run) judgeBatch(member *cluster.Member, resources []render.Resource, meter *celeval.Meter, cross *crossing) judged {
	size := min(len(resources), mostFindings)
	batch := judged{member, resources, cross.read(member, resources), make([]int, 0, size), make([]Result, 0, size)}
	for i, findings := 0, 0; i < len(resources) && findings <= mostFindings; i++ {
		from := origin{member, &resources[i]}
		if from.IsImplied || !r.side.covers(member, from.Resource) {
			continue
		}
		var verdict render.Verdict
		cost := meter.Measure(r.side.ctx, func(ctx context.Context) { verdict = r.decide(ctx, from) })
		if more := cross.warnings(from, verdict); len(more) > 0 {
			verdict.Diagnostics = slices.Concat(verdict.Diagnostics, more)
		}
		if result, isShown := r.result(from, verdict); isShown {
			result.cost, findings = cost, findings+len(result.Diagnostics)
			batch.items, batch.results = append(batch.items, i), append(batch.results, result)
		}
	}
	return batch
}
