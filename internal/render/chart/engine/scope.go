package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	helmengine "helm.sh/helm/v4/pkg/engine"
)

// helmVersion is the Helm that Flux and Argo CD run.
const helmVersion = "v4.2.0"

// scope is an enabled chart, with what its templates see as ".".
type scope struct {
	chart *Chart
	path  string
	// keys lead from the root of the values to this chart's.
	keys []string
	dot  map[string]any
}

// scopesOf returns the charts that the values enable, each before its subcharts.
func scopesOf(chart *Chart, job Job) ([]scope, error) {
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
	capabilities, err := job.capabilities()
	if err != nil {
		return nil, err
	}
	dot, err := dotOf(root, common.Values{"Values": common.Values(values), "Capabilities": capabilities, "Release": job.release()})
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

func (j Job) capabilities() (*common.Capabilities, error) {
	version, err := common.ParseKubeVersion(j.KubernetesVersion)
	if err != nil {
		return nil, fmt.Errorf("the version of Kubernetes: %w", err)
	}
	if strings.Count(version.Version, ".") == 1 {
		version.Version += ".0"
	}
	capabilities := &common.Capabilities{KubeVersion: *version, APIVersions: j.APIVersions}
	if j.APIVersions == nil {
		capabilities.APIVersions = common.DefaultVersionSet
	}
	capabilities.HelmVersion.Version = helmVersion
	return capabilities, nil
}

// nulls says what becomes of the keys whose value is null.
type nulls bool

const (
	keepNulls nulls = true
	dropNulls nulls = false
)

// coalesce adds the defaults of a chart and its subcharts to values. The module's own function
// is not used, since Helm 4.2 treats null otherwise: a null default is no key at all, and the
// user's null stays unless it removes a default.
func coalesce(chart *helmchart.Chart, values map[string]any) error {
	for key, preset := range chart.Values {
		value, isGiven := values[key]
		switch {
		case !isGiven && preset != nil:
			values[key] = copyValue(preset, dropNulls)
		case isGiven && value == nil:
			delete(values, key)
		case isMap(value) && isMap(preset):
			// A subchart's nulls wait for its own defaults.
			isSubchart := slices.ContainsFunc(chart.Dependencies(), func(subchart *helmchart.Chart) bool { return subchart.Name() == key })
			fill(asMap(value), copyMap(asMap(preset), nulls(isSubchart)), nulls(isSubchart))
		}
	}
	for _, subchart := range chart.Dependencies() {
		if _, isGiven := values[subchart.Name()]; !isGiven {
			values[subchart.Name()] = map[string]any{}
		}
		inner := asMap(values[subchart.Name()])
		if inner == nil {
			return fmt.Errorf("the values of the subchart %s must be a map", subchart.Name())
		}
		passGlobals(values, inner)
		if err := coalesce(subchart, inner); err != nil {
			return err
		}
	}
	return nil
}

// fill moves into values each of the presets that it lacks.
func fill(values, presets map[string]any, mode nulls) {
	for key, preset := range presets {
		value, isGiven := values[key]
		switch {
		case !isGiven:
			values[key] = preset
		case value == nil && preset != nil && mode == dropNulls:
			delete(values, key)
		case isMap(value) && isMap(preset):
			fill(asMap(value), asMap(preset), mode)
		}
	}
}

// passGlobals lays a chart's globals over those of a subchart. Where only one is a map, the subchart's stays.
func passGlobals(outer, inner map[string]any) {
	for _, values := range [...]map[string]any{outer, inner} {
		if globals, isGiven := values[common.GlobalKey]; isGiven && !isMap(globals) {
			return
		}
	}
	globals := asMap(inner[common.GlobalKey])
	if globals == nil {
		globals = map[string]any{}
		inner[common.GlobalKey] = globals
	}
	for key, value := range asMap(outer[common.GlobalKey]) {
		if own, isGiven := globals[key]; isGiven && isMap(own) != isMap(value) {
			continue
		}
		if isMap(value) {
			value = maps.Clone(asMap(value))
			fill(asMap(value), asMap(globals[key]), keepNulls)
		}
		globals[key] = value
	}
}

func asMap(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

func isMap(value any) bool { return asMap(value) != nil }

// copyMap returns a deep copy, since templates change their values.
func copyMap(fields map[string]any, mode nulls) map[string]any {
	copied := make(map[string]any, len(fields))
	for key, value := range fields {
		if value != nil || mode == keepNulls {
			copied[key] = copyValue(value, mode)
		}
	}
	return copied
}

func copyValue(value any, mode nulls) any {
	switch value := value.(type) {
	case map[string]any:
		return copyMap(value, mode)
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = copyValue(item, keepNulls)
		}
		return copied
	}
	return value
}
