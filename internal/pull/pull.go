// Package pull fetches charts and sources into the cache that a check reads.
// With the packages below it, it is the only code of the command that opens a
// connection.
//
// [All] renders the user's paths, fetches what they lack, and repeats that until
// nothing new is named. What names a source may come from a pull request, and
// what a server sends may come from anyone, so neither is trusted.
package pull

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/source"
)

const (
	downloads = 8
	// maxRounds ends a chain of sources in which each names a new one.
	maxRounds = 32
)

// Options says where a pull reads and writes.
type Options struct {
	// Folder is the cache's.
	Folder string
	Client *web.Client
	// Refresh also resolves again what is pinned and cached.
	Refresh bool
	// Progress, if set, is told how many things are done, by one goroutine at a time.
	Progress func(done, total int)
}

// Outcome is what became of one Want.
type Outcome struct {
	Want cache.Want
	// Record is what the Want resolves to, unless Err is set.
	Record cache.Record
	// Changed says that the cache did not have this record before.
	Changed bool
	// Err is [fs.ErrNotExist] if the source could be read, but does not have the thing.
	// After any error, the cache keeps what it had.
	Err error
}

// notFound is an error that says what a source lacks.
type notFound string

func (n notFound) Error() string      { return string(n) }
func (notFound) Is(target error) bool { return target == fs.ErrNotExist }

type puller struct {
	Options
	store    *store
	indexes  sync.Map // a repository's URL to a function that returns its index
	registry *registries
	// done and total count things for Progress.
	done, total int
}

// All fetches all that render looks up in the cache that it is given. It calls render
// again for as long as the cache changes, and returns the outcomes for what the last call named.
func All(ctx context.Context, options Options, render func(*cache.Cache) error) ([]Outcome, error) {
	p := &puller{Options: options, store: newStore(options.Folder), registry: newRegistries(options.Client)}
	defer p.store.close()
	known := map[string]Outcome{}
	for range maxRounds {
		lookups := cache.Open(source.FS{}, options.Folder)
		if err := render(lookups); err != nil {
			return nil, err
		}
		// Two spellings of one thing share a record.
		var records []string
		var fresh []cache.Want
		for _, want := range lookups.Wanted() {
			if record := lookups.RecordPath(want); !slices.Contains(records, record) {
				records = append(records, record)
				if _, tried := known[record]; !tried {
					fresh = append(fresh, want)
				}
			}
		}
		changed := false
		for _, outcome := range p.pullEach(ctx, fresh) {
			known[lookups.RecordPath(outcome.Want)], changed = outcome, changed || outcome.Changed
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !changed {
			outcomes := make([]Outcome, len(records))
			for i, record := range records {
				outcomes[i] = known[record]
			}
			return outcomes, nil
		}
	}
	return nil, fmt.Errorf("sources name other sources more than %d levels deep", maxRounds-1)
}

func (p *puller) pullEach(ctx context.Context, wants []cache.Want) []Outcome {
	var mutex sync.Mutex
	advance := func(done, total int) {
		mutex.Lock()
		defer mutex.Unlock()
		if p.done, p.total = p.done+done, p.total+total; p.Progress != nil {
			p.Progress(p.done, p.total)
		}
	}
	advance(0, len(wants))
	outcomes := make([]Outcome, len(wants))
	var group errgroup.Group
	group.SetLimit(downloads)
	for i, want := range wants {
		group.Go(func() error {
			outcomes[i] = p.pull(ctx, want)
			advance(1, 0)
			return nil
		})
	}
	_ = group.Wait() // errors are in the outcomes
	return outcomes
}

func (p *puller) pull(ctx context.Context, want cache.Want) Outcome {
	before, err := p.store.Lookup(want)
	if err == nil && !p.Refresh && isPinned(want, before) {
		return Outcome{Want: want, Record: before.Record}
	}
	record, fetchErr := p.fetch(ctx, want)
	if fetchErr != nil {
		return Outcome{Want: want, Err: web.Redact(fetchErr)}
	}
	record.Source = want.String()
	if err == nil && record == before.Record {
		return Outcome{Want: want, Record: record}
	}
	err = p.store.saveRecord(want, record)
	return Outcome{Want: want, Record: record, Changed: err == nil, Err: err}
}

// fetch stores the content that a Want resolves to now.
func (p *puller) fetch(ctx context.Context, want cache.Want) (cache.Record, error) {
	switch {
	case want.Kind == cache.Git:
		return p.fetchGit(ctx, want)
	case want.Kind == cache.File || want.Kind == cache.FileOrGit:
		return p.fetchFile(ctx, want)
	case want.IsOCI():
		return p.fetchOCI(ctx, want)
	case want.Kind == cache.Chart:
		return p.fetchFromIndex(ctx, want)
	}
	return cache.Record{}, errors.New("the URL of an artifact must start with oci://")
}
