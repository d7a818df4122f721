package check

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/render"
)

// jobsPerWorker bounds the work in flight, so that memory follows the largest file and not the run.
// It is large enough for the others to go on while one job waits for a CRD to load.
const jobsPerWorker = 6

type job[T any] struct {
	member *cluster.Member
	batch  render.Batch
	done   chan T
	// err is set on the job that ends a member, which has no batch, if its file cannot be read.
	err error
}

// schedule calls work on each batch of some members, on all cores, until ctx ends. It then passes
// each outcome to take, and the end of each member to finish, in order and on the caller's goroutine.
func schedule[T any](ctx context.Context, members []*cluster.Member, work func(*cluster.Member, render.Batch) T, take func(T), finish func(*cluster.Member, error)) {
	workers := runtime.GOMAXPROCS(0) + 1 // two may be waiting for the same CRD
	ordered, pending := make(chan job[T], jobsPerWorker*workers), make(chan job[T], jobsPerWorker*workers)
	var group errgroup.Group
	for range workers { // they last, since a new goroutine would grow its stack for each batch
		group.Go(func() error {
			for next := range pending {
				if ctx.Err() == nil {
					next.done <- work(next.member, next.batch)
				}
				close(next.done)
			}
			return nil
		})
	}
	group.Go(func() error {
		defer close(ordered)
		defer close(pending)
		for i := 0; i < len(members) && ctx.Err() == nil; i++ {
			err := members[i].Split(func(batch render.Batch) {
				next := job[T]{member: members[i], batch: batch, done: make(chan T, 1)}
				ordered <- next
				pending <- next
			})
			ordered <- job[T]{member: members[i], err: err}
		}
		return nil
	})
	for next := range ordered {
		if next.batch == nil && ctx.Err() == nil {
			finish(next.member, next.err)
		} else if next.batch != nil {
			if outcome := <-next.done; ctx.Err() == nil {
				take(outcome)
			}
		}
	}
	_ = group.Wait() // errors travel with the jobs
}

// eachResource renders some members, and passes their resources to visit in order, unjudged.
func eachResource(ctx context.Context, members []*cluster.Member, visit func(*cluster.Member, *render.Resource)) error {
	type batch struct {
		member    *cluster.Member
		resources []render.Resource
	}
	var unreadable []error
	schedule(ctx, members, func(member *cluster.Member, read render.Batch) batch { return batch{member, read()} }, func(read batch) {
		for i := range read.resources {
			visit(read.member, &read.resources[i])
		}
	}, func(member *cluster.Member, err error) {
		if err != nil {
			unreadable = append(unreadable, render.Unreadable(member.File.Name, err))
		}
	})
	return errors.Join(unreadable...)
}
