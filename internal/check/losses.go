package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/crosscheck/dataloss"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
)

// eachLoss passes on a result for each object of the base that the change makes a deployer delete, with its data.
func (r *Run) eachLoss(pass func(Result)) {
	if r.base == nil || r.filters.ignores(diag.Diagnostic{Code: diag.CodeDataLoss}) {
		return
	}
	suspects := slices.DeleteFunc(slices.Clone(r.base.Objects), func(held *cluster.Held) bool { return !r.mayLose(held) })
	if len(suspects) == 0 {
		return
	}
	// What the checked paths still send is safe. Only the rest is worth a look at the whole repository.
	change := dataloss.Change{IsElsewhere: r.base.IsGiven, After: r.side.sending(slices.DeleteFunc(slices.Clone(r.side.members), isUndeployed))}
	if suspects = slices.DeleteFunc(suspects, change.After.StillSends); len(suspects) == 0 {
		return
	}
	change.After, change.Before = r.side.sending(r.side.search()), r.side.sending(r.base.given)
	if older := r.base.older; older != nil {
		change.Before = older.sending(slices.Concat(r.base.given, slices.DeleteFunc(slices.Clone(older.search()), isUndeployed)))
	}
	for _, held := range suspects {
		if loss := change.Loss(held); loss != nil {
			if result := r.lossResult(held, loss); len(result.Diagnostics) > 0 {
				pass(result)
			}
		}
	}
}

func isUndeployed(member *cluster.Member) bool { return member.Deployer == nil && member.Fate == nil }

// mayLose reports whether an object of the base holds data, and the check is asked about it.
func (r *Run) mayLose(held *cluster.Held) bool {
	if isUndeployed(held.Member) || !dataloss.HoldsData(held.Value) || r.options.Only != "" && held.Member.Cluster != r.options.Only {
		return false
	}
	if r.filters.skips(held.Value.Get("apiVersion").Text(), held.Value.Get("kind").Text()) || held.Lines.Ignores(held.Pos.Position(), diag.CodeDataLoss) {
		return false
	}
	return r.base.IsGiven(held.Member) || r.base.older.covers(held.Member, &render.Resource{Sources: held.Sources})
}

// sending returns what some members send.
func (s *side) sending(members []*cluster.Member) *dataloss.Side {
	sent := dataloss.NewSide(members)
	_ = eachResource(s.ctx, members, func(member *cluster.Member, resource *render.Resource) { // an unreadable file fails when it is judged
		value := resource.Value
		if value != nil {
			value = resource.Complete(s.prepare(member, value), kinds.Namespaced)
		}
		sent.Add(member, resource, value)
	})
	return sent
}

// lossResult has the name of what is lost, so that a baseline tells one loss from the next.
func (r *Run) lossResult(held *cluster.Held, loss *dataloss.Loss) Result {
	stood := held.Pos.Position()
	if inCache := (&render.Resource{Anchor: held.Anchor}); r.isPulled(inCache, stood) {
		stood = held.Anchor.Position()
	}
	if loss.At == nil {
		loss.Position = stood
		loss.Message += " (it stood here in the base)"
	} else if stood.File != "" {
		loss.Message += fmt.Sprintf(" (it stood at %s:%d)", stood.File, stood.Line)
	}
	at := *cmp.Or(loss.At, new(render.Resource))
	at.Relocate, at.Spell = nil, nil // they know only of today's fields
	result := Result{APIVersion: shown(held.Value, "apiVersion"), Kind: shown(held.Value, "kind"), Name: shown(held.Value, "metadata", "name"),
		Address: held.Address, Cluster: held.Member.Cluster, Deployer: held.Member.Deployer.String(), Status: Valid, Reason: "is deleted by this change"}
	if result.Kind == "PersistentVolumeClaim" || result.Kind == "StatefulSet" {
		result.Namespace = shown(held.Value, "metadata", "namespace")
	}
	if r.report(&result, origin{Resource: &at}, diag.List{loss.Diagnostic}); len(result.Diagnostics) > 0 {
		result.File, result.Line = result.Diagnostics[0].Position.File, result.Diagnostics[0].Position.Line
	}
	return result
}
