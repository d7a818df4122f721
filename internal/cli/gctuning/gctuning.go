// Package gctuning trades a fixed amount of memory for speed, unless GOGC is set.
// Nearly all that a run allocates is a document's parse, and is garbage at once. A high
// GC percent would do the same, but would multiply the memory of a large input.
//
// Both programs import it for its effect. With few imports of its own it starts before
// the large libraries, whose start-up would otherwise cause a collection.
package gctuning

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// garbageRoom is how much garbage may gather between collections, at the least.
	garbageRoom = 96 << 20
	// runtimeRoom is for a share of what the runtime holds beside the heap.
	runtimeRoom = 20 << 20
	// leastPercent is the share of a large live heap that may gather on top of it.
	leastPercent = 40
	// softLimit keeps garbage from taking the largest allowed input past 2 GiB.
	softLimit = 1750 << 20
	// smallestHeap is the size that Go takes for the live heap until it is larger.
	smallestHeap = 4 << 20
)

var setsLimit = os.Getenv("GOMEMLIMIT") == ""

func init() {
	if setsLimit {
		debug.SetMemoryLimit(softLimit)
	}
	if os.Getenv("GOGC") == "" {
		allowGarbage(smallestHeap)
	}
}

// allowGarbage sets the GC percent for a live heap, and again after each collection.
func allowGarbage(live uint64) {
	debug.SetGCPercent(max(leastPercent, int(100*garbageRoom/max(live, smallestHeap))))
	// The cleanup below may run long after a collection, and until then the percent is that of a far smaller heap.
	if setsLimit {
		debug.SetMemoryLimit(int64(min(softLimit, live+max(garbageRoom, live/2)+runtimeRoom)))
	}
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		allowGarbage(sample[0].Value.Uint64())
	}, struct{}{})
}
