package engine

import (
	"slices"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmengine "helm.sh/helm/v4/pkg/engine"
)

// scope is an enabled chart, with what its templates see as ".".
type scope struct {
	chart *Chart
	path  string
	// keys lead from the root of the values to this chart's.
	keys []string
	dot  map[string]any
}

// scopesOf returns the charts that the values enable, each before its subcharts.
func scopesOf(chart *Chart, job Job, cluster *capabilities) ([]scope, error) {
	originals := map[*common.File]*Chart{}
	root := chart.forHelm(originals)
	if job.Defaults != nil {
		root.Values = job.Defaults
	}
	values := copyMap(job.Values, keepNulls)
	if err := chartutil.ProcessDependencies(root, values); err != nil {
		return nil, err
	}
	if err := coalesce(root, values); err != nil {
		return nil, err
	}
	dot, err := dotOf(root, common.Values{"Values": common.Values(values), "Capabilities": cluster, "Release": job.release()})
	if err != nil {
		return nil, err
	}
	var scopes []scope
	var add func(*helmchart.Chart, []string, map[string]any)
	add = func(enabled *helmchart.Chart, keys []string, dot map[string]any) {
		scopes = append(scopes, scope{originals[enabled.Raw[0]], enabled.ChartFullPath(), keys, dot})
		dots, _ := dot["Subcharts"].(map[string]any)
		for _, subchart := range enabled.Dependencies() {
			inner, _ := dots[subchart.Name()].(map[string]any)
			add(subchart, append(slices.Clip(keys), subchart.Name()), inner)
		}
	}
	add(root, nil, dot)
	return scopes, nil
}

// forHelm returns a copy without templates, which Helm may change. Helm copies it again for
// each alias, so its one raw file serves to find the original.
func (c *Chart) forHelm(originals map[*common.File]*Chart) *helmchart.Chart {
	metadata := *c.Metadata
	metadata.Dependencies = nil
	for _, dependency := range c.Metadata.Dependencies {
		metadata.Dependencies = append(metadata.Dependencies, new(*dependency))
	}
	copied := &helmchart.Chart{Metadata: &metadata, Values: c.Values, Files: c.Files, Raw: []*common.File{{}}}
	originals[copied.Raw[0]] = c
	for _, subchart := range c.Subcharts {
		copied.AddDependency(subchart.forHelm(originals))
	}
	return copied
}

// dotOf has Helm's engine build what a template sees, with its own .Chart, .Files and .Subcharts.
func dotOf(root *helmchart.Chart, top common.Values) (dot common.Values, err error) {
	root.Templates = []*common.File{{Name: "templates/dot", Data: []byte("{{ keep . }}")}}
	keep := func(seen common.Values) string { dot = seen; return "" }
	_, err = helmengine.Engine{CustomTemplateFuncs: template.FuncMap{"keep": keep}}.Render(root, top)
	return dot, err
}

func (j Job) release() map[string]any {
	revision := 1
	if !j.IsOffline {
		revision = [...]int{2, 3}[j.Draw]
		if !j.IsUpgrade && j.Draw == 0 {
			revision = 1
		}
	}
	return map[string]any{"Name": j.Name, "Namespace": j.Namespace, "IsUpgrade": j.IsUpgrade, "IsInstall": !j.IsUpgrade,
		"Revision": revision, "Service": "Helm"}
}
