package render

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InParallel calls work with each index below count, on all cores, until ctx ends.
func InParallel(ctx context.Context, count int, work func(int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 1) // one may be waiting for what another renders
	for i := 0; i < count && ctx.Err() == nil; i++ {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // no work fails
}
