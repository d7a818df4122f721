package terraform

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func (r *release) skip(reason string) {
	skipped := r.skipped(reason)
	r.unrendered = &skipped
}

// findChart follows the provider: a repository that is no URL starts the chart's name, and a name that is no path is "alias/chart".
func (r *release) findChart(written *manifests.Release) {
	name, repository, version := strings.TrimSpace(written.Chart.Text()), written.Repository.Text(), strings.TrimSpace(written.Version.Text())
	if version == "" && written.TakesPrereleases {
		version = ">0.0.0-0"
	}
	isRemote := helm.IsURL(repository) || helm.IsURL(name)
	switch {
	case name == "" || written.Repository.IsUnknown() || isRemote && written.Version.IsUnknown():
		r.skip(cmp.Or(r.resource.Reason, "the block names no chart"))
	case written.Chart.IsSensitive() || written.Repository.IsSensitive():
		r.skip("not rendered, since the address of its chart is sensitive")
	case strings.HasPrefix(name, "http") && helm.IsURL(name): // an archive
		r.settings.Want = cache.Want{Kind: cache.File, URL: name}
	case helm.IsURL(name):
		r.settings.Want = cache.Want{Kind: cache.Chart, URL: name, Version: version}
	case isRemote:
		r.settings.Want = cache.Want{Kind: cache.Chart, URL: repository, Chart: name, Version: version}
	case strings.Contains(repository+name, "://"):
		r.skip("not rendered, since only a plugin of Helm can fetch its chart")
	case repository != "" && !strings.Contains(name, "/"):
		r.findLocalChart(repository+"/"+name, version, written.Chart.Pos())
	default:
		r.findLocalChart(name, version, written.Chart.Pos())
	}
}

func (r *release) findLocalChart(name, version string, pos tree.Pos) {
	held := r.workspace
	for _, dir := range r.workingDirs() {
		path := filepath.FromSlash(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if _, err := held.FS.Stat(path); err != nil {
			continue
		}
		if r.settings.Path = held.Canonical(path); held.Confine(held.Canonical(dir), held.Resolve(path)) != nil {
			r.skip("not rendered, since its chart is outside the repository")
		} else if entries, err := held.FS.ReadDir(path); err == nil && len(entries) == 0 {
			r.skip("not rendered, since the folder of its chart is empty, as a submodule is that is not checked out")
		}
		return
	}
	if alias, chartName, _ := strings.Cut(name, "/"); alias != "" && alias[0] != '.' && chartName != "" && !strings.Contains(chartName, "/") {
		r.settings.Want = cache.Want{Kind: cache.Chart, URL: "@" + alias, Chart: chartName, Version: version}
		if r.resource.Release.Version.IsUnknown() {
			r.skip(r.resource.Reason)
		}
		return
	}
	r.skip("not rendered, since its chart is not there")
	missing := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeHelm, Position: pos.Position(), Message: "the chart " + tree.Quote(name) + " does not exist"}
	dependsOnPlace := filepath.IsAbs(name) || !r.root.IsAnchored
	if dependsOnPlace || r.resource.Uncertain || r.withoutPlaceholders() != nil && !tree.Equal(r.withoutPlaceholders().Chart, r.resource.Release.Chart) {
		missing.Severity = diag.Warning // it may be there where Terraform is run, or with other variables
	}
	r.unrendered.Found = diag.List{missing}
}

// workingDirs returns the folders in which a chart's path may start. A module that is made to be
// called may be run from any folder above it, and a plan does not say where it was made.
func (r *release) workingDirs() []string {
	dirs := []string{r.root.Unit, r.root.Dir}
	if r.root.Dir == "" {
		dirs = []string{filepath.Dir(r.workspace.Canonical(r.resource.Pos.Position().File)), r.workspace.Canonical(".")}
	}
	for dir := r.root.Dir; !r.root.IsAnchored && dir != filepath.Dir(dir); {
		if dir = filepath.Dir(dir); !source.IsWithin(r.workspace.Canonical(dir), r.workspace.Root) {
			break
		}
		dirs = append(dirs, dir)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}
