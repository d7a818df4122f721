package workspace

import (
	"sync"
	"sync/atomic"
)

// Memo keeps what is costly to compute, such as a build, under a key that covers all of its
// inputs. Clusters, the two sides of a change and an editor's successive checks share one.
// The zero Memo is empty, and it is safe for concurrent use.
type Memo struct {
	entries sync.Map
	// below, if set, is asked first, but gets nothing new.
	below *Memo
}

type memoEntry struct {
	once   sync.Once
	value  any
	isUsed atomic.Bool
}

// Remember returns what compute gave for a key. Each caller has its own type of key.
func Remember[T any](memo *Memo, key any, compute func() T) T {
	return RememberUnless(memo, key, func() (T, bool) { return compute(), false })
}

// RememberUnless is Remember for work that may be cut short, which compute then reports. That is not kept.
func RememberUnless[T any](memo *Memo, key any, compute func() (value T, isLost bool)) T {
	if memo.below != nil {
		if _, isBelow := memo.below.entries.Load(key); isBelow {
			memo = memo.below
		}
	}
	found, isKnown := memo.entries.Load(key)
	if !isKnown {
		found, _ = memo.entries.LoadOrStore(key, new(memoEntry))
	}
	entry := found.(*memoEntry)
	entry.isUsed.Store(true)
	entry.once.Do(func() {
		var isLost bool
		if entry.value, isLost = compute(); isLost {
			memo.entries.Delete(key)
		}
	})
	return entry.value.(T)
}

// Sweep drops what has not been asked for since the last sweep.
func (m *Memo) Sweep() {
	for key, entry := range m.entries.Range {
		if !entry.(*memoEntry).isUsed.Swap(false) {
			m.entries.Delete(key)
		}
	}
}
