// Package dataloss finds the claims, volumes, Namespaces and CRDs that a change makes a deployer delete.
//
// [Change.Loss] looks at an object of the base that its deployer may no longer send, and
// [Recreated] at one that is deleted to be made anew. A deployer reads the marks of the live
// object, so those are taken from the base, and its own settings from today.
package dataloss

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/deploy/argo"
	"github.com/morphcheck/morphcheck/internal/deploy/flux"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A holder is a kind that takes something along when it is deleted.
type holder struct {
	scope kinds.Scope
	takes string
}

var holders = map[object.ID]holder{
	{Kind: "PersistentVolumeClaim"}:                       {kinds.Namespaced, "its data"},
	{Kind: "PersistentVolume"}:                            {kinds.ClusterScoped, "its data, unless that is retained"},
	{Kind: "Namespace"}:                                   {kinds.ClusterScoped, "all that is in it"},
	{Group: "apiextensions.k8s.io", Kind: render.CRDKind}: {kinds.ClusterScoped, "every object of its kind"},
	{Group: "apps", Kind: "StatefulSet"}:                  {kinds.Namespaced, "its claims, by its persistentVolumeClaimRetentionPolicy"},
}

func holderOf(id object.ID) holder { return holders[object.ID{Group: id.Group, Kind: id.Kind}] }

// HoldsData reports whether data goes when an object is deleted.
func HoldsData(manifest *tree.Value) bool {
	id, mayHold := idOf(manifest)
	if spec := manifest.Get("spec"); id.Kind == "StatefulSet" {
		return mayHold && spec.Dig("persistentVolumeClaimRetentionPolicy", "whenDeleted").Text() == "Delete" && spec.Get("volumeClaimTemplates").Len() > 0
	}
	return mayHold
}

// describe is like "the PersistentVolumeClaim shop/uploads and its data".
func describe(manifest *tree.Value) string {
	id, _ := idOf(manifest)
	if manifest.Dig("metadata", "namespace").IsSensitive() || manifest.Dig("metadata", "namespace") == nil {
		id.Namespace = ""
	}
	name := id.String()
	if id.Name == "" || manifest.Dig("metadata", "name").IsSensitive() {
		name = id.Kind
	}
	return "the " + tree.Shorten(name, 400) + " and " + holderOf(id).takes
}

func warning(at tree.Pos, message, help string) diag.Diagnostic {
	return diag.Diagnostic{Severity: diag.Warning, Code: diag.CodeDataLoss, Position: at.Position(), Message: message, Help: help}
}

// Recreated warns if the deployer of a resource deletes an object that holds data, to create it again.
func Recreated(member *cluster.Member, resource *render.Resource, verdict render.Verdict) diag.List {
	if !verdict.IsReplaced || !HoldsData(verdict.Old) || verdict.Diagnostics.HasErrors() || deploy.IsHook(verdict.Value) {
		return nil
	}
	who, help := "its deployer", "undo the change, or turn off the setting that forces it (force, or Force=true)"
	if member.Deployer != nil {
		who = "the " + member.Deployer.String()
	} else if resource.By == render.Terraform || resource.Install != "" {
		if member.Fate == nil { // a plan says by itself what it replaces
			return nil
		}
		if _, isKept := member.Fate(resource.Address); isKept || !resource.IsPruned {
			return nil
		}
		who, help = "Terraform", "undo the change, or move the data to a new object first"
	}
	path := diag.Path{diag.Key("spec")}
	for _, field := range verdict.Value.Get("spec").Fields() {
		if !tree.Equal(field.Value, verdict.Old.Dig("spec", field.Key)) {
			path = append(path, diag.Key(field.Key))
			break
		}
	}
	found := warning(verdict.Value.Locate(path, false), "to create it anew, "+who+" will delete "+describe(verdict.Old), help)
	found.Path = path
	return diag.List{found}
}

// Change is a repository before and after.
type Change struct {
	Before, After *Side
	// IsElsewhere reports whether a member of the base lies in a folder of its own, as those of --base do.
	IsElsewhere func(*cluster.Member) bool
}

// Loss is an object that will be deleted.
type Loss struct {
	diag.Diagnostic
	// At is the deployer or the block at which the warning stands. If none is left it is nil, and the warning stands where the object stood.
	At *render.Resource
}

// Loss returns nil unless the change deletes an object of the base that holds data.
func (c Change) Loss(held *cluster.Held) *Loss {
	switch {
	case !HoldsData(held.Value) || held.By == render.AnyDeployer || deploy.IsHook(held.Value):
	case held.Member.Deployer != nil:
		return c.pruned(held)
	case held.Member.Fate != nil && held.IsPruned:
		return c.destroyed(held)
	}
	return nil
}

// destroyed is Loss for Terraform. Nobody runs a root module that is gone, so that destroys nothing.
func (c Change) destroyed(held *cluster.Held) *Loss {
	folder := held.Member.Folder
	if c.IsElsewhere(held.Member) {
		for relative, old := range c.Before.modules {
			if old == held.Member.Folder {
				folder = c.After.modules[relative]
			}
		}
	}
	fate := c.After.fates[folder]
	if fate == nil {
		return nil
	}
	address, isKept := fate(held.Address)
	id, _ := idOf(held.Value)
	out := c.After.outputs[owner{site: folder, address: address}]
	if isKept || out != nil && out.mayHave(id) {
		return nil
	}
	if out == nil {
		return &Loss{Diagnostic: warning(held.Pos, held.Address+" is gone, so Terraform will delete "+describe(held.Value), held.HowToKeep)}
	}
	return &Loss{warning(cmp.Or(out.block.Block, out.block.Pos), address+" no longer makes it, so Terraform will delete "+describe(held.Value), held.HowToKeep), out.block}
}

// pruned is Loss for Flux and Argo CD.
func (c Change) pruned(held *cluster.Held) *Loss {
	deployer := held.Member.Deployer
	site := c.siteAfter(held.Member)
	id, _ := idOf(held.Value)
	out := c.After.outputOf(site, deployer)
	isBootstrap := slices.ContainsFunc(deployer.Resource.Sources, func(path string) bool { return slices.Contains(held.Member.Reads, path) })
	if out != nil && out.mayHave(id) || !c.deletes(site, deployer, isBootstrap && held.By == render.Flux, held.Value, held.Delivery) {
		return nil
	}
	message := fmt.Sprintf("the %s will delete %s", deployer, describe(held.Value))
	if out == nil {
		message = fmt.Sprintf("removing the %s deletes %s", deployer, describe(held.Value))
	}
	for _, heir := range c.After.senders[sent{held.Member.Cluster, id}] {
		if slices.ContainsFunc(c.Before.senders[sent{held.Member.Cluster, id}], func(old *deploy.Object) bool { return old.ID == heir.ID }) {
			return nil // it had two owners, and belongs to whichever wrote it last
		} else if held.By != render.Helm {
			message += ", unless the " + heir.String() + " takes it over first"
			break
		}
	}
	help := "put it back; or, to keep it in the cluster, first " + cmp.Or(held.HowToKeep, "protect it") + " and deploy that"
	for ; deployer != nil; deployer = deployer.Parent() {
		if left := c.After.outputOf(site, deployer); left != nil && !left.deployer.Resource.IsImplied {
			return &Loss{warning(left.deployer.Value.Dig("metadata", "name").Pos(), message, help), left.deployer.Resource}
		}
	}
	return &Loss{Diagnostic: warning(held.Pos, message, help)}
}

// siteAfter follows a cluster whose folder is renamed, and a deployer that has moved out of a cluster that is gone.
func (c Change) siteAfter(member *cluster.Member) string {
	site, top := siteOf(member), member.Deployer.Top()
	if slices.Contains(c.After.sites[top.ID], site) {
		return site
	}
	var orphans []object.ID // which look like the start of a cluster, now that nothing deploys them
	for deployer := member.Deployer; deployer != top; deployer = deployer.Parent() {
		orphans = append(orphans, deployer.ID)
	}
	for _, id := range [...]object.ID{top.ID, member.Deployer.ID} {
		for _, other := range slices.Sorted(slices.Values(c.After.sites[id])) {
			start := c.After.outputs[owner{site: other, deployer: id}].deployer.Top().ID
			if !slices.Contains(c.Before.sites[id], other) && !slices.Contains(orphans, start) {
				return other
			}
		}
	}
	return site
}

// outputOf returns nil if a deployer of the base is gone. One that nothing deploys any more is gone, though its file may be left.
func (s *Side) outputOf(site string, old *deploy.Object) *output {
	out := s.outputs[owner{site: site, deployer: old.ID}]
	if out == nil || old.Parent() != nil && out.deployer.Parent() == nil {
		return nil
	}
	return out
}

// deletes reports whether a deployer of the base deletes an object that it no longer sends.
func (c Change) deletes(site string, deployer *deploy.Object, isBootstrap bool, live *tree.Value, was render.Delivery) bool {
	if out := c.After.outputOf(site, deployer); out != nil {
		return !out.isPartial && prunes(out.deployer, live, was)
	}
	if !was.GoesWithDeployer {
		return false
	}
	if parent := deployer.Parent(); parent != nil {
		return c.deletes(site, parent, deployer.Part.Starts != "", deployer.Value, deployer.Resource.Delivery)
	}
	// Whoever applied the first deployer is taken to delete it. But a bootstrap that loses its files only fails.
	return !isBootstrap && !slices.ContainsFunc(c.After.broken, func(member *cluster.Member) bool { return member.Mentions(deployer.ID.Name) })
}

func prunes(deployer *deploy.Object, live *tree.Value, was render.Delivery) bool {
	switch was.By {
	case render.Flux:
		return flux.Prunes(deployer, live)
	case render.ArgoCD:
		return argo.Prunes(deployer, live)
	}
	return was.IsPruned && !deployer.Spec().Get("suspend").IsTrue()
}
