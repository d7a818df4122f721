package check

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/crosscheck"
	"github.com/morphcheck/morphcheck/internal/crosscheck/dataloss"
	"github.com/morphcheck/morphcheck/internal/crosscheck/reference"
	"github.com/morphcheck/morphcheck/internal/render"
)

// crossing adds the warnings that hang on other objects. It indexes each resource as it is judged, and
// matches at the end. To keep the order, it holds back all results from the first that refers to anything.
type crossing struct {
	run     *Run
	pass    func(Result)
	catalog *catalog // nil if references are ignored
	waiting queue
	// referrers are the waiting results that have needs.
	referrers []referrer
}

// A referrer is an object that refers to others, with the way to read it again.
type referrer struct {
	*reference.Object
	member *cluster.Member
	// batch counts the member's batches, and item the resources of that.
	batch, item int
	// result is the place of its result in the queue.
	result int
}

func (r *Run) newCrossing(pass func(Result)) *crossing {
	c := &crossing{run: r, pass: pass, waiting: queue{shapes: map[shape]*Result{}}}
	if !r.filters.ignores(diag.Diagnostic{Code: diag.CodeReference}) {
		c.catalog = r.newCatalog(r.side)
		c.catalog.IsComplete = r.options.Complete
	}
	return c
}

// read returns what each resource of a batch adds to the index. It accepts nil, and is safe for concurrent use.
func (c *crossing) read(member *cluster.Member, resources []render.Resource) []entry {
	if c == nil || c.catalog == nil {
		return nil
	}
	entries := make([]entry, len(resources))
	for i := range resources {
		entries[i] = c.catalog.read(member, &resources[i])
	}
	return entries
}

// warnings returns those that need no other object. It accepts nil.
func (c *crossing) warnings(from origin, verdict render.Verdict) diag.List {
	if c == nil {
		return nil
	}
	return slices.Concat(crosscheck.Check(from.Resource, verdict), dataloss.Recreated(from.member, from.Resource, verdict))
}

// index adds the resources of a member's batch, and tells their results what they refer to. It accepts nil.
func (c *crossing) index(batch judged, number int) {
	if batch.entries == nil {
		return
	}
	for _, e := range batch.entries {
		c.catalog.add(e)
	}
	for i, item := range batch.items {
		object, result := batch.entries[item].object, &batch.results[i]
		if (object.HasNeeds() || object != nil && c.catalog.IsComplete) && result.Status != Ignored && !result.IsSkippedOnRequest() {
			result.referrer = &referrer{Object: object, member: batch.member, batch: number, item: item}
		}
	}
}

// add takes the next result.
func (c *crossing) add(result Result) {
	from := result.referrer
	if from == nil && len(c.waiting.items) == 0 {
		c.pass(result)
		return
	}
	if from != nil {
		from.result = len(c.waiting.items)
		c.referrers = append(c.referrers, *from)
	}
	c.waiting.add(result)
}

// finish matches the references, and passes on what has waited.
func (c *crossing) finish() {
	if c.run.side.ctx.Err() == nil && len(c.referrers) > 0 {
		c.report(c.match())
	}
	for i := range c.waiting.items {
		c.pass(c.waiting.at(i))
	}
	if c.run.side.ctx.Err() == nil {
		c.run.eachLoss(c.pass)
	}
}

// match returns the findings of each referrer. A check of a part reads the rest of the
// repository in two steps: what may be a target, and then all if a target seems to be absent.
func (c *crossing) match() [][]reference.Finding {
	c.catalog.Before = c.run.indexBase(c.catalog, c.referrers, c.catalog.follow(c.referrers))
	findings := make([][]reference.Finding, len(c.referrers))
	for hasGrown := true; hasGrown; {
		isAbsent := false
		for i, from := range c.referrers {
			findings[i] = c.catalog.Check(from.Object)
			isAbsent = isAbsent || slices.ContainsFunc(findings[i], func(found reference.Finding) bool { return found.IsAbsent })
		}
		hasGrown = isAbsent && c.catalog.addAll()
	}
	return findings
}

// report reads again the resources that have findings, for their lines and comments.
func (c *crossing) report(findings [][]reference.Finding) {
	type fileNamespace struct{ file, origin, root, namespace string }
	isTold := map[fileNamespace]bool{}
	var member *cluster.Member
	var batches []func() []render.Resource
	for i, from := range c.referrers {
		if len(findings[i]) == 0 {
			continue
		}
		result := c.waiting.edit(from.result)
		found := slices.DeleteFunc(findings[i], func(found reference.Finding) bool { // a Namespace is missed once in a file
			key := fileNamespace{result.File, result.Origin(), result.Root, found.Namespace}
			isRepeated := found.Namespace != "" && isTold[key]
			isTold[key] = true
			return isRepeated
		})
		if len(found) == 0 {
			continue
		}
		if member != from.member {
			member, batches = from.member, nil
			_ = member.Split(func(batch render.Batch) { batches = append(batches, sync.OnceValue(batch)) }) // it has been read before
		}
		if from.batch >= len(batches) || from.item >= len(batches[from.batch]()) {
			continue // the file has changed meanwhile
		}
		for earlier := from.batch - 1; earlier >= 0 && batches[earlier] != nil; earlier-- {
			batches[earlier] = nil
		}
		resource := &batches[from.batch]()[from.item]
		c.run.report(result, origin{member, resource}, from.Locate(c.catalog.valueOf(member, resource), found))
		slices.SortStableFunc(result.Diagnostics, func(a, b Diagnostic) int {
			return cmp.Or(strings.Compare(a.Position.File, b.Position.File), a.Position.Line-b.Position.Line, a.Position.Column-b.Position.Column)
		})
	}
}
