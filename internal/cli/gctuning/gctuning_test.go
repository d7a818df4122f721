package gctuning

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheRoomForGarbageIsFixedUntilTheHeapIsLarge(t *testing.T) {
	for live, want := range map[uint64]int{0: 100 * garbageRoom / smallestHeap, garbageRoom: 100, 100 * garbageRoom: leastPercent} {
		allowGarbage(live)
		assert.Equal(t, want, debug.SetGCPercent(100), live)
	}
}
