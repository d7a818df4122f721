//go:build acceptance

package differential

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

var (
	puts     = flag.Int("puts", 1000, "how many PUTs to try")
	statuses = flag.Int("statuses", 300, "how many updates of a custom resource's status to try")
	details  = flag.Bool("details", false, "log each reason, cause and stored object that differs")
)

// comparePuts holds the verdicts to the server's, and counts how often the rest of a reply is the same too.
func comparePuts(t *testing.T, count int, next func() func() (Put, error)) {
	score := putTally{limits: map[string]int{}}
	for score.asked < count {
		var group errgroup.Group
		group.SetLimit(4)
		for range count - score.asked {
			ask := next()
			group.Go(func() error {
				put, err := ask()
				if err == nil {
					score.add(t, put)
				} else if errors.Is(err, ErrNotStored) {
					return nil
				}
				return err
			})
		}
		require.NoError(t, group.Wait())
	}
	t.Logf("seed %d: %d of %d agree; known limits: %v", *seed, score.accepted+score.refused, score.asked, score.limits)
	t.Logf("of %d accepted, %d are stored alike; of %d refused, %d have the same reason; of %d invalid, %d share a type of cause, and %d its field too",
		score.accepted, score.sameObject, score.refused, score.sameReason, score.invalid, score.sameType, score.sameCause)
	assert.GreaterOrEqual(t, score.sameObject*100, score.accepted*95, "stored objects")
	assert.GreaterOrEqual(t, score.sameReason*100, score.refused*95, "reasons")
}

type putTally struct {
	sync.Mutex
	asked, accepted, refused, invalid           int
	sameObject, sameReason, sameType, sameCause int
	limits                                      map[string]int
}

func (s *putTally) add(t *testing.T, put Put) {
	s.Lock()
	defer s.Unlock()
	s.asked++
	switch theirs, ours := put.Theirs.Err, put.Ours.Err; {
	case apierrors.IsConflict(theirs) && strings.Contains(theirs.Error(), "has been modified") &&
		tree.Equal(put.Object.Dig("metadata", "resourceVersion"), put.Old.Dig("metadata", "resourceVersion")):
		s.asked-- // one of the server's own controllers wrote to the object meanwhile
	case theirs == nil && ours == nil:
		s.accepted++
		s.compareObjects(t, put)
	case theirs == nil:
		t.Errorf("%s: wrongly refused: %v", put.History, ours)
	case ours != nil:
		s.refused++
		s.compareErrors(t, put)
	case knownLimit(Answer{Create: theirs.Error()}) != "":
		s.limits[knownLimit(Answer{Create: theirs.Error()})]++
	default:
		t.Errorf("%s: wrongly accepted: %s", put.History, tree.Shorten(theirs.Error(), 600))
	}
}

func note(t *testing.T, put Put, format string, args ...any) {
	if *details {
		t.Logf("%s: %s", tree.Shorten(fmt.Sprintf(format, args...), 600), put.History)
	}
}

func (s *putTally) compareObjects(t *testing.T, put Put) {
	plain := func(object *tree.Value) *tree.Value {
		if put.Kind.Builtin { // the server prints a null for some absent fields, which no client can tell from them
			object = conform.Lenient(object, put.Kind.Root)
		}
		return stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value { return metadata.Without("managedFields") })
	}
	if theirs, ours := plain(put.Theirs.Object), plain(put.Ours.Object); tree.Equal(theirs, ours) {
		s.sameObject++
	} else {
		var paths []string
		for _, change := range diff.Compare(theirs, ours, nil) {
			paths = append(paths, fmt.Sprintf("%s is %s, not %s;", change.Path, Encode(change.Old), Encode(change.New)))
		}
		note(t, put, "OBJECT %s %v", put.Kind.Kind, paths)
	}
}

func (s *putTally) compareErrors(t *testing.T, put Put) {
	if theirs, ours := apierrors.ReasonForError(put.Theirs.Err), apierrors.ReasonForError(put.Ours.Err); theirs != ours {
		note(t, put, "REASON %s, not %s: %v", theirs, ours, put.Theirs.Err)
		return
	}
	s.sameReason++
	theirs, ours := causesOf(put.Theirs.Err), causesOf(put.Ours.Err)
	if !apierrors.IsInvalid(put.Theirs.Err) {
		return
	}
	s.invalid++
	if slices.ContainsFunc(ours, func(cause metav1.StatusCause) bool { return apierrors.HasStatusCause(put.Theirs.Err, cause.Type) }) {
		s.sameType++
	}
	if slices.ContainsFunc(ours, func(cause metav1.StatusCause) bool { return slices.Contains(theirs, cause) }) {
		s.sameCause++
	} else {
		note(t, put, "CAUSE %s %v, not %v", put.Kind.Kind, theirs, ours)
	}
}

// causesOf leaves out the messages, whose wording is our own.
func causesOf(err error) (causes []metav1.StatusCause) {
	if status := new(apierrors.StatusError); errors.As(err, &status) && status.ErrStatus.Details != nil {
		for _, cause := range status.ErrStatus.Details.Causes {
			causes = append(causes, metav1.StatusCause{Type: cause.Type, Field: cause.Field})
		}
	}
	return causes
}
