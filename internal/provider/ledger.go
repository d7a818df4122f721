package provider

import (
	"sync"
	"time"
)

// ledger lets the resources of one apply know of each other's writes and deletes. When an
// object changes its address, Terraform runs its create and its delete in any order.
type ledger struct {
	mutex sync.Mutex
	// claimed and condemned hold the keys of objects that are written to, and that are being deleted.
	claimed, condemned map[string]bool
	deleting           int
	lastDelete         time.Time
}

// claim keeps an object from any later delete. It fails while one is under way.
func (l *ledger) claim(key string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.condemned[key] {
		return false
	}
	if l.claimed == nil {
		l.claimed = map[string]bool{}
	}
	l.claimed[key] = true
	return true
}

// condemn keeps an object from being claimed until done is called. It fails if it is claimed.
func (l *ledger) condemn(key string) (done func(), ok bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.claimed[key] {
		return nil, false
	}
	if l.condemned == nil {
		l.condemned = map[string]bool{}
	}
	l.condemned[key] = true
	return func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		delete(l.condemned, key)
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
