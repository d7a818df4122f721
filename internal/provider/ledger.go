package provider

import (
	"sync"
	"time"

	"github.com/morphcheck/morphcheck/internal/object"
)

// ledger lets the resources of one apply know of each other's writes and deletes. When an
// object changes its address, Terraform runs its create and its delete in any order.
type ledger struct {
	mutex sync.Mutex
	// claimed and condemned hold the objects that are written to, and that are being deleted.
	claimed, condemned map[object.ID]bool
	// made holds the objects that this apply has created, as keys.
	made       sync.Map
	deleting   int
	lastDelete time.Time
}

// claim keeps an object from any later delete. It fails while one is under way.
func (l *ledger) claim(id object.ID) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.condemned[id] {
		return false
	}
	if l.claimed == nil {
		l.claimed = map[object.ID]bool{}
	}
	l.claimed[id] = true
	return true
}

func (l *ledger) isClaimed(id object.ID) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.claimed[id]
}

func (l *ledger) noteMade(id object.ID) { l.made.Store(id, true) }

func (l *ledger) hasMade(id object.ID) bool {
	_, made := l.made.Load(id)
	return made
}

// condemn keeps an object from being claimed until done is called. It fails if it is claimed.
func (l *ledger) condemn(id object.ID) (done func(), ok bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.claimed[id] {
		return nil, false
	}
	if l.condemned == nil {
		l.condemned = map[object.ID]bool{}
	}
	l.condemned[id] = true
	return func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		delete(l.condemned, id)
	}, true
}

// busy notes a delete, which lasts until the result is called.
func (l *ledger) busy() func() {
	count := func(change int) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.deleting, l.lastDelete = l.deleting+change, time.Now()
	}
	count(1)
	return func() { count(-1) }
}

// quietFor returns how long no delete has run, counted from start at the earliest.
func (l *ledger) quietFor(start time.Time) time.Duration {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.deleting > 0 {
		return 0
	}
	return min(time.Since(start), time.Since(l.lastDelete))
}
