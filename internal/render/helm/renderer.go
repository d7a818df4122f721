package helm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Renderer takes the charts that nothing deploys: it renders them, or else sets their templates aside.
type Renderer struct {
	Charts *Charts
	// Render is set if they are rendered, each with the files of Values.
	Render bool
	Values []string
	// IsClientSide is set if Helm does not use server-side apply.
	IsClientSide bool
	// IsDeployed reports whether a deployer uses a file. It may be nil.
	IsDeployed func(path string) bool
}

// Claim makes units of the charts among the files, and sets aside what goes into them.
func (r *Renderer) Claim(files *render.Files) (units []*render.Unit, _ error) {
	held := files.Workspace
	finder, values := NewFinder(held.FS), make([]string, len(r.Values))
	for i, name := range r.Values {
		if !r.Render {
			break
		}
		values[i] = held.Canonical(name)
		if err := held.Give(values[i], name); err != nil {
			return nil, fmt.Errorf("--helm: %w", render.Unreadable(name, err))
		}
		files.SetAside(values[i], "is a file of --values")
	}
	for file := range files.Unclaimed() {
		folder := finder.outermost(file.Path)
		switch own := filepath.Join(folder, ChartFile); {
		case folder == "":
		case r.IsDeployed != nil && r.IsDeployed(own):
			file.Ignored = "belongs to the Helm chart in " + held.Name(folder) + ", which is judged as it is deployed"
		case r.Render:
			if chartFile := files.Add(held.Name(own), own); chartFile != nil && chartFile.IsUnclaimed() {
				chartFile.IsClaimed, units = true, append(units, r.Units(folder, values)...)
			}
			files.SetAside(file.Path, "goes into the Helm chart in "+held.Name(folder))
		case !file.Named && finder.IsTemplate(file.Path):
			file.Ignored = "is a template of a Helm chart, which is not rendered"
			files.Note("the templates of a chart that nothing deploys are not rendered; pass --helm to render them")
		}
	}
	return units, nil
}

// Units returns a release of the chart in a folder for each of its ci/*-values.yaml, or
// else one. The files of values come after that. A library chart has none.
func (r *Renderer) Units(folder string, values []string) (units []*render.Unit) {
	held := r.Charts.workspace
	if r.Charts.load(folder).IsLibrary() {
		return nil
	}
	for _, variant := range variants(held, folder, len(values) > 0) {
		release := Release{Path: folder, RunsTests: true, isUndeployed: true, Reads: slices.Concat(variant, values),
			Release: chart.Release{IncludeCRDs: true, Fallback: render.Start(held.Name(filepath.Join(folder, ChartFile)))}}
		if r.IsClientSide {
			release.Action, release.Client = chart.InstallClientSide, &ClientSide
		}
		for _, path := range release.Reads {
			layer, errors := ValuesFile(held, path)
			release.Values, release.Errors = append(release.Values, chart.Layer{Value: layer}), append(release.Errors, errors...)
		}
		unit := r.Charts.Unit(release)
		if len(variant) > 0 {
			root := held.Name(variant[0])
			unit = unit.Then(func(resources []render.Resource) []render.Resource {
				for i := range resources {
					resources[i].Root = root
				}
				return resources
			})
		}
		units = append(units, unit)
	}
	return units
}

// variants returns the files of values that each release starts with. Values that the user gives take their place.
func variants(held *workspace.Workspace, folder string, hasValues bool) (found [][]string) {
	listing, _ := held.FS.ReadDir(filepath.Join(folder, "ci")) // most charts have none
	for _, entry := range listing {
		if strings.HasSuffix(entry.Name(), "-values.yaml") && !hasValues {
			found = append(found, []string{filepath.Join(folder, "ci", entry.Name())})
		}
	}
	if found == nil {
		return [][]string{nil}
	}
	return found
}

// NewFinder returns a Finder that knows no folder yet.
func NewFinder(files source.FS) Finder { return Finder{files, map[string]string{}} }

// IsTemplate reports whether a file is in the templates of a chart, and so is no YAML.
func (c Finder) IsTemplate(path string) bool {
	return c.chartAbove(filepath.Dir(path), "templates") != ""
}

// IsInChart reports whether a file goes into a chart.
func (c Finder) IsInChart(path string) bool { return c.outermost(path) != "" }

// Finder remembers which chart a folder belongs to.
type Finder struct {
	files   source.FS
	answers map[string]string
}

// chartAbove returns the nearest chart whose subfolder of a name is, or holds, a folder.
func (c Finder) chartAbove(folder, subfolder string) string {
	key := folder + "\x00" + subfolder
	answer, known := c.answers[key]
	if parent := filepath.Dir(folder); !known && parent != folder {
		if answer = parent; filepath.Base(folder) != subfolder || !c.files.IsFile(filepath.Join(parent, ChartFile)) {
			answer = c.chartAbove(parent, subfolder)
		}
		c.answers[key] = answer
	}
	return answer
}

// outermost returns the chart that a file goes into, as a part of it or of one of its subcharts.
func (c Finder) outermost(path string) string {
	if path == "" {
		return ""
	}
	chart, folder := "", filepath.Dir(path)
	if name := filepath.Base(path); name == ChartFile || strings.HasPrefix(name, "values") && c.files.IsFile(filepath.Join(folder, ChartFile)) {
		chart = folder
	}
	for _, subfolder := range [...]string{"templates", "crds", "charts", "ci"} {
		if above := c.chartAbove(folder, subfolder); above != "" && (chart == "" || len(above) < len(chart)) {
			chart = above
		}
	}
	for chart != "" && c.chartAbove(chart, "charts") != "" {
		chart = c.chartAbove(chart, "charts")
	}
	return chart
}
