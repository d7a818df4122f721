package celeval

import (
	"context"
	"fmt"
	"sync/atomic"
)

// FileLimit is what the expressions that run on one file's resources may cost together.
// The server limits each resource, but a file can hold any number of them.
const FileLimit = 50_000_000

// estimateDiscount divides what an untracked evaluation is charged to its file. Its
// estimate is a worst case, for sizes that were rounded up, and it runs faster.
const estimateDiscount = 16

// ErrFileCost is the error of each resource from the one that takes its file past FileLimit.
var ErrFileCost = fmt.Errorf("the CEL rules and policies that run on this file cost more than the limit of %d million for a file", FileLimit/1_000_000)

// Cost is in the units of Kubernetes' CEL limits.
type Cost int64

// FileBudget holds one file to FileLimit. The zero FileBudget is ready.
//
// Workers judge a file's batches at the same time, each through a Meter. The reader of
// their results then calls Spend in the order of the input. So the limit falls on the
// same resource in every run, whichever worker was first.
type FileBudget struct{ spent atomic.Int64 }

// Spend takes the cost of the file's next resource. If it returns ErrFileCost, that
// error takes the place of the resource's verdict.
func (b *FileBudget) Spend(cost Cost) error {
	if b.spent.Add(int64(cost)) > FileLimit {
		return ErrFileCost
	}
	return nil
}

// Meter measures the requests of one batch, in order. It serves one goroutine.
type Meter struct {
	file  *FileBudget
	total Cost
}

// Meter returns the meter of a batch. Spend must get none of the batch's costs until the batch is done.
func (b *FileBudget) Meter() *Meter { return &Meter{file: b} }

type meterKey struct{}

// Measure calls judge, and returns what the expressions that ran under its context have
// cost. It does not call judge for a resource on which Spend is sure to fail.
func (m *Meter) Measure(ctx context.Context, judge func(context.Context)) Cost {
	before := m.total
	if m.file.spent.Load()+int64(before) <= FileLimit {
		judge(context.WithValue(ctx, meterKey{}, m))
	}
	return m.total - before
}

func charge(ctx context.Context, cost uint64) {
	if meter, isMetered := ctx.Value(meterKey{}).(*Meter); isMetered {
		meter.total += Cost(min(cost, FileLimit+1)) //nolint:gosec // just bounded
	}
}
