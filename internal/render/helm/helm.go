// Package helm is the input for Helm charts. Their templates are no YAML, so they
// are set aside, unless the run may start the helm program. Each chart is then
// rendered once, and the positions of its output lead back to the templates.
package helm

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
)

// ChartFile is the file that makes a folder a chart.
const ChartFile = "Chart.yaml"

// Input renders charts, or sets their templates aside.
type Input struct {
	// Render is set if helm may run, with the files of Values, for a KubernetesVersion like "1.34".
	Render            bool
	Values            []string
	KubernetesVersion string

	charts map[*render.File]*chart
}

// Claim renders the charts among the files, and sets aside what goes into them.
func (in *Input) Claim(files *render.Files, schemas *load.Catalog) error {
	finder := chartFinder{files.FS, map[string]string{}}
	if in.Render {
		if err := in.render(files, finder, schemas); err != nil {
			return fmt.Errorf("--helm: %w", err)
		}
	}
	for file := range files.Unclaimed() {
		if !file.Named && finder.chartAbove(filepath.Dir(file.Absolute), "templates") != "" {
			file.Ignored = "is a template of a Helm chart, which is not rendered"
			files.Note("Helm templates are not rendered; pass --helm to run helm on each chart")
		}
	}
	return nil
}

func (in *Input) render(files *render.Files, finder chartFinder, schemas *load.Catalog) error {
	if _, err := exec.LookPath("helm"); err != nil {
		return errors.New("the helm program is not on the PATH")
	}
	values, err := readValues(in.Values)
	if err != nil {
		return err
	}
	in.charts = map[*render.File]*chart{}
	for file := range files.Unclaimed() {
		folder := finder.outermost(file.Absolute)
		if folder == "" {
			continue
		}
		own := files.Add(source.Shown(filepath.Join(folder, ChartFile), file.Name), filepath.Join(folder, ChartFile))
		if own != nil && own.IsUnclaimed() {
			own.Owner, own.IsBuilt, in.charts[own] = in, true, &chart{fs: files.FS, name: filepath.Dir(own.Name)}
		}
		if file != own {
			file.Ignored = "goes into the Helm chart in " + source.Shown(folder, file.Name)
		}
	}
	var renders errgroup.Group
	renders.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range in.charts {
		renders.Go(func() error { return c.render(values, in.KubernetesVersion) })
	}
	if err := renders.Wait(); err != nil {
		return err
	}
	var notRendered []string
	for _, file := range files.Sorted() {
		if c := in.charts[file]; c != nil {
			for _, resource := range c.resources {
				schemas.AddValue(resource.Value)
			}
			if c.notRendered != "" {
				notRendered = append(notRendered, c.name)
			}
		}
	}
	if len(notRendered) > 0 {
		files.Note("not rendered; --verbose says why: " + render.SomeOf(notRendered))
	}
	return nil
}

// Split submits what a chart has rendered.
func (in *Input) Split(file *render.File, submit func(render.Batch)) error {
	submit(func() []render.Resource { return in.charts[file].resources })
	return nil
}

// chartFinder remembers which chart a folder belongs to.
type chartFinder struct {
	files   source.FS
	answers map[string]string
}

// chartAbove returns the nearest chart whose subfolder of a name is, or holds, a folder.
func (c chartFinder) chartAbove(folder, subfolder string) string {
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
func (c chartFinder) outermost(path string) string {
	chart, folder := "", filepath.Dir(path)
	if name := filepath.Base(path); name == ChartFile || strings.HasPrefix(name, "values") && c.files.IsFile(filepath.Join(folder, ChartFile)) {
		chart = folder
	}
	for _, subfolder := range [...]string{"templates", "crds", "charts"} {
		if above := c.chartAbove(folder, subfolder); above != "" && (chart == "" || len(above) < len(chart)) {
			chart = above
		}
	}
	for chart != "" && c.chartAbove(chart, "charts") != "" {
		chart = c.chartAbove(chart, "charts")
	}
	return chart
}
