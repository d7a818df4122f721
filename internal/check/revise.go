package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/crosscheck/reference"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
)

// Revised returns the run as it would be if one of its files had a new text. It renders anew only what deployers
// make of that file, so the context of r must still be live. It returns nil if that is not sure to give what
// [Prepare] would. All other files are taken to be unchanged. The new run needs no Close.
func (r *Run) Revised(ctx context.Context, path string, text []byte) *Run {
	old := r.side
	if r.base != nil || r.options.Admission || r.options.PodSecurity != "" || old.isWhole { // any object may then bear on any other
		return nil
	}
	held := old.workspace.With(path, text)
	repository := old.repository.Revised(ctx, held, path)
	if repository == nil || slices.ContainsFunc(old.members, func(member *cluster.Member) bool { return member.Deployer == nil }) {
		return nil
	}
	renewed := old.plan.Refollow(repository, path)
	if len(renewed) == 0 {
		return nil
	}
	s := &side{ctx: ctx, options: old.options, pipes: old.pipes, workspace: held, files: old.files, repository: repository, plan: old.plan,
		usesVariables: old.usesVariables, revises: &revised{old, path}}
	for _, member := range old.members {
		own := *member
		if unit := renewed[member.Unit]; unit != nil {
			own.Unit = unit
		}
		s.members = append(s.members, &own)
	}
	run := *r
	run.side, run.trials = s, new(celeval.FileBudget)
	return &run
}

// revised is what a side differs from by one file. The earlier one searches the rest of the repository for it.
type revised struct {
	earlier *side
	path    string
}

// others leaves out the members that have the file's earlier text.
func (r *revised) others(members []*cluster.Member) []*cluster.Member {
	return slices.DeleteFunc(slices.Clone(members), func(member *cluster.Member) bool { return slices.Contains(member.Reads, r.path) })
}

// A leadSearch is kept, since most edits change no name that an object refers to.
type leadSearch struct {
	leads   string
	members []*cluster.Member
}

func (r *revised) leadingTo(leads []reference.Lead) []*cluster.Member {
	last, key := r.earlier.lastLeads.Load(), fmt.Sprintf("%q", leads)
	if last == nil || last.leads != key {
		last = &leadSearch{key, r.earlier.leadingTo(leads)}
		r.earlier.lastLeads.Store(last)
	}
	return r.others(last.members)
}
