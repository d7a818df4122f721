package helm

import (
	"cmp"
	"path/filepath"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// OfKustomization returns the unit of an entry of helmCharts, which kustomize gives to helm template.
func (c *Charts) OfKustomization(folder string, entry, globals *tree.Value) *render.Unit {
	release := Release{RunsTests: !entry.Get("skipTests").IsTrue(), Release: chart.Release{
		Name: entry.Get("releaseName"), Namespace: entry.Get("namespace"), Action: chart.Template, Fallback: cmp.Or(entry.Get("name"), entry).Pos(),
		IncludeCRDs: entry.Get("includeCRDs").IsTrue(), KubernetesVersion: entry.Get("kubeVersion").Text(), APIVersions: entry.Get("apiVersions").Strings()}}
	refuse := func(at *tree.Value, message string) {
		release.Errors = append(release.Errors, render.Failure(diag.CodeKustomize, at.Pos(), message).Found...)
	}
	name, version, repository := entry.Get("name").Text(), entry.Get("version").Text(), entry.Get("repo").Text()
	home := filepath.Join(folder, cmp.Or(globals.Get("chartHome").Text(), "charts"))
	if version != "" && repository != "" {
		home = filepath.Join(home, name+"-"+version)
	}
	switch path := c.workspace.Resolve(filepath.Join(home, name)); {
	case c.workspace.Confine(folder, path) != nil:
		refuse(entry, "the chart is not read, since "+c.workspace.Confine(folder, path).Error())
	case c.workspace.FS.IsDir(path):
		release.Path = path
	case IsURL(repository):
		release.Want = cache.Want{Kind: cache.Chart, URL: repository, Chart: name, Version: version}
	default:
		refuse(entry, "the chart "+tree.Quote(name)+" is not in "+c.workspace.Name(home)+", and the entry has no repo")
	}
	read := func(written *tree.Value) []chart.Layer {
		path := c.workspace.Canonical(filepath.Join(folder, written.Text()))
		switch {
		case written == nil:
			return nil
		case IsURL(written.Text()):
			return []chart.Layer{{Value: c.RemoteValues(written)}}
		case c.workspace.Confine(folder, c.workspace.Resolve(path)) != nil || !c.workspace.FS.IsFile(path):
			refuse(written, tree.Quote(written.Text())+" is no file of the repository")
			return nil
		}
		values, errors := ValuesFile(c.workspace, path)
		release.Reads, release.Errors = append(release.Reads, path), append(release.Errors, errors...)
		return []chart.Layer{{Value: values}}
	}
	release.Values = read(entry.Get("valuesFile"))
	if inline := entry.Get("valuesInline"); inline != nil {
		switch entry.Get("valuesMerge").Text() {
		case "merge":
			release.Values = append([]chart.Layer{{Value: inline}}, release.Values...)
		case "replace":
			release.Values = []chart.Layer{{Value: inline}}
		default:
			release.Values = append(release.Values, chart.Layer{Value: inline})
		}
	}
	for _, more := range entry.Get("additionalValuesFiles").Items() {
		release.Values = append(release.Values, read(more)...)
	}
	return c.Unit(release).Then(func(resources []render.Resource) (kept []render.Resource) {
		for _, resource := range resources {
			if resource.Recreate != render.Always || !entry.Get("skipHooks").IsTrue() {
				resource.Delivery = render.Delivery{} // whoever applies the kustomization sends it
				kept = append(kept, resource)
			}
		}
		return kept
	})
}

// RemoteValues returns the values at a URL. They are unknown until it is pulled.
func (c *Charts) RemoteValues(url *tree.Value) *tree.Value {
	if !render.HasStandIn(url.Text()) {
		if entry, err := c.workspace.Cache.Lookup(cache.Want{Kind: cache.File, URL: url.Text()}); err == nil {
			values, _ := ValuesFile(c.workspace, entry.Path) // with errors they are unknown
			return render.Moved(values, func(tree.Pos) tree.Pos { return url.Pos() })
		}
	}
	return tree.NewUnknown(url.Pos())
}
