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

// chartEntry gathers the arguments that kustomize gives to helm template for one entry of helmCharts.
type chartEntry struct {
	Release
	charts *Charts
	// folder is the kustomization's.
	folder string
	entry  *tree.Value
}

// OfKustomization returns the unit of an entry of helmCharts.
func (c *Charts) OfKustomization(folder string, entry, globals *tree.Value) *render.Unit {
	e := &chartEntry{charts: c, folder: folder, entry: entry}
	e.Release = Release{RunsTests: !entry.Get("skipTests").IsTrue(), asksNoCluster: true, Release: chart.Release{
		Name: entry.Get("releaseName"), Namespace: entry.Get("namespace"), Action: chart.Template, Fallback: cmp.Or(entry.Get("name"), entry).Pos(),
		IncludeCRDs: entry.Get("includeCRDs").IsTrue(), KubernetesVersion: entry.Get("kubeVersion").Text(), APIVersions: entry.Get("apiVersions").Strings()}}
	e.findChart(cmp.Or(globals.Get("chartHome").Text(), "charts"))
	e.addValues()
	return c.Unit(e.Release).Then(func(resources []render.Resource) (kept []render.Resource) {
		for _, resource := range resources {
			if resource.Recreate != render.Always || !entry.Get("skipHooks").IsTrue() {
				resource.Delivery = render.Delivery{} // whoever applies the kustomization sends it
				kept = append(kept, resource)
			}
		}
		return kept
	})
}

func (e *chartEntry) refuse(at *tree.Value, message string) {
	e.Errors = append(e.Errors, render.Failure(diag.CodeKustomize, at.Pos(), message).Found...)
}

// findChart prefers a chart that lies where kustomize would download it to.
func (e *chartEntry) findChart(home string) {
	held := e.charts.workspace
	name, version, repository := e.entry.Get("name").Text(), e.entry.Get("version").Text(), e.entry.Get("repo").Text()
	if home = filepath.Join(e.folder, home); version != "" && repository != "" {
		home = filepath.Join(home, name+"-"+version)
	}
	path := held.Resolve(filepath.Join(home, name))
	switch err := held.Confine(e.folder, path); {
	case err != nil:
		e.refuse(e.entry, "the chart is not read, since "+err.Error())
	case held.FS.IsDir(path):
		e.Path = path
	case IsURL(repository):
		e.Want = cache.Want{Kind: cache.Chart, URL: repository, Chart: name, Version: version}
	default:
		e.refuse(e.entry, "the chart "+tree.Quote(name)+" is not in "+held.Name(home)+", and the entry has no repo")
	}
}

func (e *chartEntry) addValues() {
	file, inline := e.entry.Get("valuesFile"), e.entry.Get("valuesInline")
	switch merge := e.entry.Get("valuesMerge").Text(); {
	case inline.Len() == 0:
		e.addFile(file)
	case merge == "replace":
		e.add(inline)
	case merge != "merge":
		e.addFile(file)
		e.add(inline)
	case file != nil:
		e.add(inline)
		e.addFile(file)
	default: // the file is the chart's own values.yaml, so the inline values only fill its gaps
		text, _ := e.charts.File(e.Release, "values.yaml")
		defaults, _ := chart.ParseValues("", text) // a render reports their errors
		e.add(inline)
		e.add(cmp.Or(defaults, tree.NewObject(nil, tree.Pos{})))
	}
	for _, more := range e.entry.Get("additionalValuesFiles").Items() {
		e.addFile(more)
	}
}

func (e *chartEntry) add(values *tree.Value) { e.Values = append(e.Values, chart.Layer{Value: values}) }

func (e *chartEntry) addFile(written *tree.Value) {
	held := e.charts.workspace
	switch path := held.Canonical(filepath.Join(e.folder, written.Text())); {
	case written == nil:
	case IsURL(written.Text()):
		e.add(e.charts.RemoteValues(&e.Release, written))
	case held.Confine(e.folder, held.Resolve(path)) != nil || !held.FS.IsFile(path):
		e.refuse(written, tree.Quote(written.Text())+" is no file of the repository")
	default:
		values, errors := ValuesFile(held, path)
		e.Reads, e.Errors = append(e.Reads, path), append(e.Errors, errors...)
		e.add(values)
	}
}
