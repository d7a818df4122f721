//go:build acceptance

package differential

import (
	"errors"
	"flag"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/diag"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the mutations")
	creates   = flag.Int("creates", 1000, "how many new objects to try")
	updates   = flag.Int("updates", 1000, "how many updates to try")
	onlyKinds = flag.String("kinds", "", "mutate only these kinds, with commas between them")
	gates     = flag.String("feature-gates", "", "the server's flag of that name")
)

func TestMutantsGetTheServersVerdict(t *testing.T) {
	api := Start(t, "testdata", *gates)
	if *onlyKinds != "" {
		api.Samples = slices.DeleteFunc(api.Samples, func(s Request) bool { return !slices.Contains(strings.Split(*onlyKinds, ","), s.Kind.Kind) })
		require.NotEmpty(t, api.Samples)
	}
	next := api.Requests(*seed)
	t.Run("creates", func(t *testing.T) { compare(t, api, *creates, func() Request { return next(false) }) })
	t.Run("updates", func(t *testing.T) { compare(t, api, *updates, func() Request { return next(true) }) })

	offline, made := api.NewDryRun(t), *seed<<32
	t.Run("puts", func(t *testing.T) {
		comparePuts(t, *puts, func() func() (Put, error) {
			made++
			request, seed := next(true), made
			return func() (Put, error) { return api.AskPut(t.Context(), offline, request, seed) }
		})
	})
	t.Run("statuses", func(t *testing.T) {
		next := api.StatusRequests(t, *seed)
		comparePuts(t, *statuses, func() func() (Put, error) {
			request := next()
			return func() (Put, error) { return api.AskStatus(t.Context(), offline, request) }
		})
	})
}

func compare(t *testing.T, api *Server, count int, next func() Request) {
	score := tally{limits: map[string]int{}}
	for score.asked < count { // an update whose old object the server refuses does not count
		var group errgroup.Group
		group.SetLimit(4)
		for range count - score.asked {
			request := next()
			group.Go(func() error {
				answer, err := api.Ask(t.Context(), request)
				if err == nil {
					score.add(t, api, request, answer)
				} else if errors.Is(err, ErrNotStored) {
					return nil
				}
				return err
			})
		}
		require.NoError(t, group.Wait())
	}
	t.Logf("Kubernetes %s, seed %d: %d of %d agree; the server refuses %d, of which we call %d immutable, and warns of %d; known limits: %v",
		api.Release, *seed, score.agreed, score.asked, score.refused, score.immutable, score.warned, score.limits)
}

type tally struct {
	sync.Mutex
	asked, agreed, refused, immutable, warned int
	limits                                    map[string]int
}

// relaxedWithoutGate holds the kinds of which 1.37 takes more than 1.36 did, even while it emulates 1.36.
var relaxedWithoutGate = []string{"Job", "CustomResourceDefinition"}

// add judges an update twice: against the old manifest, and against the server's export of it.
func (s *tally) add(t *testing.T, api *Server, request Request, answer Answer) {
	found := api.Judge(request)
	fault, limit := Disagreement(answer, found), knownLimit(answer)
	if fault != "" && (!found.HasErrors() || slices.Contains(relaxedWithoutGate, request.Kind.Kind)) && api.isOfOwnRelease(request, answer) {
		t.Logf("%s: as in the program's own release: %s", request.History, fault) // check in upstream's source that the rule is a later one
		found, limit, answer.Export = nil, "a rule of the program's own release", nil
	}
	if request.Old = answer.Export; request.Old != nil && (fault == "" || !found.HasErrors() && needsExport(answer)) {
		found = api.Judge(request)
		if againstExport := Disagreement(answer, found); againstExport != "" {
			fault, request.History = againstExport, request.History+"; against the export"
		} else if fault != "" {
			found, limit = nil, "only an export shows it"
		}
	}
	s.Lock()
	defer s.Unlock()
	s.asked++
	if answer.IsRefused() {
		s.refused++
	}
	if slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return d.Code == diag.CodeImmutable }) {
		s.immutable++
	}
	if len(answer.Warnings) > 0 {
		s.warned++
	}
	switch {
	case fault == "":
		s.agreed++
	case limit != "" && !found.HasErrors(): // nothing excuses an error for what the server accepts
		s.limits[limit]++
	default:
		t.Errorf("%s: %s", request.History, fault)
	}
}

// needsExport reports a refusal that hangs on what no manifest shows: the address that a
// Service was given, or that a claim is not bound, as none is on this server.
func needsExport(answer Answer) bool {
	return strings.Contains(answer.Apply, "may not change once set") && strings.Contains(answer.Apply, "spec.clusterIPs[") ||
		strings.Contains(answer.Apply, "for bound claims")
}

// knownLimit names the limit, if any, that explains why a refusal cannot be foreseen.
func knownLimit(answer Answer) string {
	const settings, objects = "depends on the cluster's settings", "depends on other objects"
	for _, limit := range []struct{ message, reason string }{
		{"provided port is not in the valid range", settings},
		{"failed to allocate IP", settings},
		{"not configured on this cluster", settings},
		{"not configured for dual-stack", settings},
		{"already exists", objects},
		{"admin access to devices requires", objects},
		{"not found for device", objects}, // its Node
		// The ServiceAccount admission plugin, which is off here, fills the name in.
		{"must not be specified when serviceAccountName is not set", settings},
	} {
		if strings.Contains(answer.Create+answer.Apply, limit.message) {
			return limit.reason
		}
	}
	return ""
}
