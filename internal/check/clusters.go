package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/admission"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// loadReleases returns the release of the run under "", and each other one that the config file names.
func loadReleases(paths []string, options Options) (map[string]*cluster.Release, error) {
	releases := map[string]*cluster.Release{}
	for _, configured := range append([]workspace.Cluster{{}}, options.Clusters...) {
		version, own := configured.KubernetesVersion, options
		if releases[version] != nil {
			continue
		} else if version != "" {
			own.KubernetesVersion = version
		}
		catalog, err := loadSchemas(paths, own)
		if err != nil && version != "" {
			return nil, fmt.Errorf("the cluster %q of the config file: %w", configured.Name, err)
		} else if err != nil {
			return nil, err
		}
		releases[version] = cluster.NewRelease(catalog)
	}
	return releases, nil
}

// makeClusters gives each cluster of the plan its settings. Those that are alike share a server, and so its compiled rules.
func (r *Run) makeClusters() error {
	var policies *admission.Options
	if r.options.Admission || r.options.PodSecurity != "" {
		policies = &admission.Options{Policies: r.options.Admission, PodSecurity: r.options.PodSecurity, Cache: new(admission.Cache)}
		if _, err := admission.New(*policies); err != nil {
			return fmt.Errorf("--pod-security: %w", err)
		}
	}
	r.clusters = map[string]*cluster.Cluster{}
	servers := map[[2]string]*server.Server{}
	var names []string
	for _, planned := range r.side.plan.Clusters {
		var configured workspace.Cluster
		if i := slices.IndexFunc(r.options.Clusters, func(c workspace.Cluster) bool { return c.Name == planned.Site }); i >= 0 {
			configured = r.options.Clusters[i]
		}
		release, gates := r.releases[configured.KubernetesVersion], slices.Concat(r.options.FeatureGates, configured.FeatureGates)
		key := [2]string{configured.KubernetesVersion, strings.Join(gates, ",")}
		if servers[key] == nil {
			var err error
			if servers[key], err = release.NewServer(gates); err != nil {
				return err
			}
		}
		r.clusters[planned.Name] = cluster.New(cluster.Options{Name: planned.Name, Release: release, Server: servers[key],
			Search: r.side.search, Prepare: r.side.prepare, Base: r.base.objects(), Admission: policies})
		if planned.Name != "" {
			names = append(names, planned.Name)
		}
	}
	if r.options.Only == "" || slices.Contains(names, r.options.Only) || r.options.AllowAbsent {
		return nil
	}
	if len(names) == 0 {
		return fmt.Errorf("--cluster %q: the repository has no named cluster", r.options.Only)
	}
	return diag.Diagnostic{Suggestion: suggest.Closest(r.options.Only, slices.Values(names)),
		Message: fmt.Sprintf("--cluster %q: the clusters are %s", r.options.Only, strings.Join(names, ", "))}
}
