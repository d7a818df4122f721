package rules

import (
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// run is the state of the check of one resource.
type run struct {
	collector *findings.Collector
	kind      *kinds.Kind
	gates     features.Gates
	tables    *tables
	resource  *tree.Value
	// written and old are those of an Update, and nil for a create.
	written, old *tree.Value
	// compared is the resource as it is compared with old.
	compared *tree.Value

	// trail holds the way to each live cursor, so that none carries a path.
	trail []trailStep
	// readUnknown is set once the running check has read an unknown value.
	readUnknown bool

	errors int
	// reported holds the paths that have an error. They read as unknown.
	reported map[string]bool
	// reportedSteps holds their last steps, which spares most reads a path.
	reportedSteps map[diag.Step]bool

	waivers waivers
	// claimTemplates holds the names of a StatefulSet's, once they are needed.
	claimTemplates *textSet
}

type trailStep struct {
	step diag.Step
	from int32
}

var idleRuns = sync.Pool{New: func() any { return new(run) }}

// start returns the root of a new run, which finish must end.
func start(c *findings.Collector, resource *tree.Value, kind *kinds.Kind, gates features.Gates) cursor {
	r, _ := idleRuns.Get().(*run)
	r.collector, r.kind, r.gates, r.resource = c, kind, gates, resource
	r.tables = allTables()
	return r.root()
}

func (r *run) finish() {
	*r = run{trail: r.trail[:0]}
	idleRuns.Put(r)
}

func (r *run) root() cursor { return cursor{run: r, value: r.resource, node: r.kind.Root} }

// since reports whether the release is 1.minor or later.
func (r *run) since(minor int) bool { return r.kind.Minor >= minor }

func (r *run) enabled(gate features.Gate) bool { return r.gates.Enabled(gate, r.kind.Minor) }

func (r *run) isCreate() bool { return r.old == nil }

// changes is true for a create, and for an update that changes the field under the keys.
func (r *run) changes(keys ...string) bool {
	return r.isCreate() || r.rootChange().at(keys...).differs()
}

// isPod tells a Pod from a template of one.
func (r *run) isPod() bool { return r.kind.Kind == "Pod" }
