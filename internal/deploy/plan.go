package deploy

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/render"
)

// Interest says which parts a plan renders. It renders those that may hold further deployers too.
type Interest struct {
	// Covers reports whether the check is asked about a file.
	Covers func(path string) bool
	// Wants reports whether a part is of use even if it is not covered. It may be nil.
	Wants func(*Part) bool
	// FollowsReleases is set if a chart may be of interest though the file of its release is not.
	FollowsReleases bool
}

// Plan is what the deployers of a repository send, as far as it is of interest.
type Plan struct {
	// Clusters are in order: those of the config file, the others by name, and last the shared one.
	Clusters []*Cluster

	repository *Repository
	interest   Interest
	sites      []*site
	passes     []*pass
	// users has a deployer, or else a chart's folder, for each file that goes to a cluster through one.
	users map[string]string
}

// Plan follows the deployers of each cluster.
func (r *Repository) Plan(interest Interest) *Plan {
	plan := &Plan{repository: r, interest: interest, users: map[string]string{}}
	sites := r.sites()
	passes := make([]*pass, len(sites))
	for i, s := range sites[:len(sites)-1] {
		passes[i] = r.settle(s, interest, s.seeds)
	}
	// A path that is patched or generated may have reached what looked like an entry.
	for i, s := range sites {
		seeds := slices.DeleteFunc(slices.Clone(s.seeds), func(seed *Part) bool {
			return s.config == nil && slices.ContainsFunc(passes, func(other *pass) bool { return other != nil && other != passes[i] && other.used[seed.File.Path] })
		})
		if passes[i] == nil || len(seeds) < len(s.seeds) {
			passes[i] = r.settle(s, interest, seeds)
		}
		if s.folder == "" || passes[i].hasEntry() {
			plan.sites = append(plan.sites, s)
		} else {
			passes[i] = nil
		}
	}
	for _, p := range passes {
		if p != nil {
			plan.add(p)
		}
	}
	return plan
}

// FollowCharts adds what the deployers in the output of some charts send, as an app of apps has them.
func (plan *Plan) FollowCharts(units []*render.Unit) {
	for _, unit := range units {
		for _, s := range plan.repository.sitesOf(plan.sites, unit.File.Path) {
			seed := &Part{Unit: unit, IsInScope: true, isSeed: true}
			plan.add(plan.repository.settle(&site{name: s.name, config: s.config, isLeftOut: true}, plan.interest, []*Part{seed}))
		}
	}
}

func (plan *Plan) add(p *pass) {
	plan.passes = append(plan.passes, p)
	plan.cluster(p.site.name, p.site.name)
	for _, part := range p.parts {
		if part.isSeed {
			continue
		}
		for _, path := range part.Reads {
			if plan.users[path] == "" {
				plan.users[path] = part.user()
			}
		}
		if p.isRendered[part] {
			cluster := plan.cluster(p.clusterName(part.Destination), p.site.name)
			cluster.Parts = append(cluster.Parts, part)
		}
	}
}

func (p *Part) user() string {
	if p.Deployer == nil {
		return "the chart of " + p.File.Name
	}
	return "the " + p.Deployer.String()
}

func (plan *Plan) cluster(name, site string) *Cluster {
	i := slices.IndexFunc(plan.Clusters, func(cluster *Cluster) bool { return cluster.Name == name })
	if i < 0 {
		i, plan.Clusters = len(plan.Clusters), append(plan.Clusters, &Cluster{Name: name, Site: site})
	}
	return plan.Clusters[i]
}

// UserOf names what deploys a file, such as "the Kustomization flux-system/apps", or returns "".
func (plan *Plan) UserOf(path string) string { return plan.users[path] }

// ClustersOf returns the names of the clusters that a file belongs to which nothing deploys.
func (plan *Plan) ClustersOf(path string) (names []string) {
	for _, s := range plan.repository.sitesOf(plan.sites, path) {
		names = append(names, s.name)
	}
	return names
}

// IsLeftOut reports whether a file lies in a folder that a deployer is likely meant to reach, but does not.
func (plan *Plan) IsLeftOut(path string) bool {
	return path != "" && slices.ContainsFunc(plan.repository.sitesOf(plan.sites, path), func(s *site) bool { return s.isLeftOut })
}
