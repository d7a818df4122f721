package kube

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// watchSeconds is short because some proxies pass on a watch's events only when it ends.
// The next one starts where it stopped, so none is missed.
const watchSeconds = "4"

// Observer is told each form that an object takes, and nil when it does not exist. It says
// what it still waits for.
type Observer func(live map[string]any) (pending string, err error)

// Follow shows an observer the object, which was last seen as from, until nothing is pending.
// It watches, so that the last form of an object that is deleted at once is seen too. Where it
// cannot, it polls. It outlasts the faults that may pass, until ctx ends.
func (o *Object) Follow(ctx context.Context, from map[string]any, observe Observer) error {
	f := follower{Object: o, observe: observe}
	f.see(from)
	return Poll(ctx, func() (string, error) {
		if f.isWaiting() {
			f.step(ctx)
		}
		return f.pending, f.err
	})
}

type follower struct {
	*Object
	observe Observer
	pending string
	err     error
	// version is where the next watch starts. With none, it starts with the present object.
	version string
}

func (f *follower) isWaiting() bool { return f.pending != "" && f.err == nil }

func (f *follower) see(live map[string]any) {
	f.version = Metadata(live).GetResourceVersion()
	f.pending, f.err = f.observe(live)
}

// step watches once, and reads the object if the watch could not tell of it.
func (f *follower) step(ctx context.Context) {
	_, failure := f.client.once(ctx, f.watch)
	if !f.isWaiting() || failure == nil && f.version != "" {
		return
	}
	live, err := f.Get(ctx)
	if err != nil {
		if !Retryable(err) || ctx.Err() != nil {
			f.err = err
		}
		return
	}
	resume := "" // the object's own version may be too old to watch from
	if Retryable(failure) {
		if resume = f.version; live == nil && resume != "" {
			_ = f.client.retry(ctx, f.watch) // only the watch still knows how it ended
		}
	}
	if f.isWaiting() {
		f.see(live)
		f.version = resume
	}
}

var errWatchFailed = errors.New("the watch failed")

func (f *follower) watch(a *attempt) error {
	stream, err := f.Resource.request(a, http.MethodGet, f.ID.Namespace).Param("watch", "true").Param("resourceVersion", f.version).
		Param("fieldSelector", fields.OneTermEqualSelector("metadata.name", f.ID.Name).String()).Param("timeoutSeconds", watchSeconds).Stream(a.ctx)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }() // nothing was written to it
	for events := json.NewDecoder(stream); f.isWaiting(); {
		var event struct {
			Type   watch.EventType
			Object json.RawMessage
		}
		if err := events.Decode(&event); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		live, err := decodeObject(event.Object, nil)
		if err != nil || event.Type == watch.Error {
			return errWatchFailed
		}
		if f.see(live); event.Type == watch.Deleted && f.isWaiting() {
			f.see(nil)
		}
	}
	return nil
}
