package check

import (
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/internal/render"
)

// jobsPerWorker bounds the work in flight, so that memory follows the largest file and not the run.
// It is large enough for the others to go on while one job waits for a CRD to load.
const jobsPerWorker = 24

type job[T any] struct {
	file  *render.File
	batch render.Batch
	done  chan T
	// err is set on the job that ends a file, which has no batch, if the file cannot be read.
	err error
}

// schedule calls work on each batch of all files, on
// all cores. It then passes each outcome to take, and the end of each file to
// finish, in order and on the caller's goroutine.
func schedule[T any](files *render.Files, work func(*render.File, render.Batch) T, take func(T), finish func(*render.File, error)) {
	workers := runtime.GOMAXPROCS(0) + 1 // two may be waiting for the same CRD
	ordered, pending := make(chan job[T], jobsPerWorker*workers), make(chan job[T], jobsPerWorker*workers)
	var group errgroup.Group
	for range workers { // they last, since a new goroutine would grow its stack for each batch
		group.Go(func() error {
			for next := range pending {
				next.done <- work(next.file, next.batch)
			}
			return nil
		})
	}
	group.Go(func() error {
		defer close(ordered)
		defer close(pending)
		for _, file := range files.Sorted() {
			end := job[T]{file: file}
			if file.Ignored == "" {
				end.err = file.Owner.Split(file, func(batch render.Batch) {
					next := job[T]{file: file, batch: batch, done: make(chan T, 1)}
					ordered <- next
					pending <- next
				})
			}
			ordered <- end
		}
		return nil
	})
	for next := range ordered {
		if next.batch == nil {
			finish(next.file, next.err)
		} else {
			take(<-next.done)
		}
	}
	_ = group.Wait() // errors travel with the jobs
}

// eachResource reads all files, and passes their resources to visit in order, unjudged.
func eachResource(files *render.Files, visit func(*render.File, *render.Resource)) error {
	type batch struct {
		file      *render.File
		resources []render.Resource
	}
	var unreadable []error
	schedule(files, func(file *render.File, read render.Batch) batch { return batch{file, read()} }, func(read batch) {
		for i := range read.resources {
			visit(read.file, &read.resources[i])
		}
	}, func(file *render.File, err error) {
		if err != nil {
			unreadable = append(unreadable, render.Unreadable(file.Name, err))
		}
	})
	return errors.Join(unreadable...)
}
