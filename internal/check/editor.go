package check

import (
	"path/filepath"

	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
)

// KindsFor returns all the kinds that the cluster of a checked file knows, for an editor to offer.
func (r *Run) KindsFor(path string) *kinds.Registry {
	from := &cluster.Member{Unit: &render.Unit{File: &render.File{Name: path}, Folder: filepath.Dir(path)}}
	if members := r.checked(); len(members) > 0 {
		from = members[0]
	}
	if to := r.clusters[from.Cluster]; to != nil {
		return to.Kinds(from)
	}
	return r.Registry()
}

// Unmerged is [Run.Report] for an editor: the results come as they are found, and each root keeps the faults that it shares.
func (r *Run) Unmerged(emit func(Result)) error { return r.eachCrossed(emit) }
