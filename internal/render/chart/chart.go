// Package chart renders Helm charts, with no helm program, no kubeconfig and no connection.
//
// A [Loader] reads a [Chart], and [Chart.Render] gives the objects of one [Release], each placed at
// the lines of its template. What a chart draws at random, and what hangs on an unknown value, is
// unknown in them. The package reports what Helm itself would refuse, and judges no object: for a
// finding of the caller's, [Object.Blame] names the value behind it.
package chart

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	gotemplate "text/template"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/render/chart/reads"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// File is the file that makes a folder a chart.
const File = "Chart.yaml"

// Isolate makes renders run in child processes of this program, which can be ended whatever a
// template does. In such a child it does not return, so call it first in main.
func Isolate() { engine.Isolate() }

// Expander runs Go templates that belong to no chart, within the limits of a render.
type Expander = engine.Expander

// NewExpander returns an Expander whose templates may also call the extra functions.
func NewExpander(ctx context.Context, extra gotemplate.FuncMap, failOnMissingKey bool) *Expander {
	return engine.NewExpander(ctx, extra, failOnMissingKey)
}

// Chart is a chart with its subcharts. It is safe for concurrent use.
type Chart struct {
	// path is what was loaded. Root is nil if found has an error.
	path  string
	root  *part
	found diag.List

	// parts and templates are indexed by their numbers. No template has the number 0.
	parts     []*part
	templates []*template
	missing   []Dependency
	read      []string
	// texts has the files that are in the repository, by the names that positions give them.
	texts map[string][]byte
	lines *source.Lines

	// The keys of the values that the chart declares, and those that its templates read.
	declaredKeys, readKeys func() *reads.Key
}

// part is one chart of the tree of subcharts.
type part struct {
	*engine.Chart
	subcharts []*part
	// folder is "" if the chart is pulled or packed. Its findings then stand at origin, unless the release has a Fallback.
	folder string
	origin tree.Pos
	files  map[string][]byte
	// metadata is Chart.yaml, and values is values.yaml.
	metadata, values *tree.Value
	// defaults is values over those of the subcharts.
	defaults func() *tree.Value
}

// template is a file of templates/.
type template struct {
	*engine.Template
	part *part
	// file is nil if the template is not in the repository.
	file       *string
	lineStarts func() []int32
}

// Dependency is a subchart that a Chart.yaml names, and that its charts/ lacks.
type Dependency struct {
	// Version is the one in Chart.lock, or else the range in Chart.yaml.
	Name, Version, Repository string
	// Pos has no file if the Chart.yaml is not in the repository.
	Pos tree.Pos
}

// Missing returns the dependencies that keep the chart from being rendered.
func (c *Chart) Missing() []Dependency { return slices.Clone(c.missing) }

// Read returns the files and folders that were read.
func (c *Chart) Read() []string { return slices.Clone(c.read) }

// Name returns the name in Chart.yaml, or "" if the chart could not be loaded.
func (c *Chart) Name() string {
	if c.root == nil {
		return ""
	}
	return c.root.Metadata.Name
}

// Version returns the version in Chart.yaml, or "" if the chart could not be loaded.
func (c *Chart) Version() string {
	if c.root == nil {
		return ""
	}
	return c.root.Metadata.Version
}

// IsLibrary reports whether the chart only serves other charts, and cannot be installed.
func (c *Chart) IsLibrary() bool { return c.root != nil && c.root.Metadata.Type == "library" }

// File returns a file of the chart by its path with slashes, such as "values-prod.yaml".
func (c *Chart) File(name string) ([]byte, bool) {
	if c.root == nil {
		return nil, false
	}
	text, found := c.root.files[name]
	return text, found
}

// Folder returns that of a chart which is neither pulled nor packed, and else "".
func (c *Chart) Folder() string {
	if c.root == nil {
		return ""
	}
	return c.root.folder
}

// Subcharts returns each by the key under which its values stand. Only their files and folders may be asked for.
func (c *Chart) Subcharts() map[string]*Chart {
	subcharts := map[string]*Chart{}
	for i := 0; c.root != nil && i < len(c.root.subcharts); i++ {
		for _, key := range c.root.keysOf(c.root.subcharts[i]) {
			subcharts[key] = &Chart{root: c.root.subcharts[i]}
		}
	}
	return subcharts
}

// Mentions reports whether a file of the chart or of a subchart has a text.
func (c *Chart) Mentions(text string) bool {
	for _, p := range c.parts {
		for name, content := range p.files {
			if !strings.HasPrefix(name, "charts/") && bytes.Contains(content, []byte(text)) {
				return true
			}
		}
	}
	return false
}

// Lines returns the lines of the chart's files that are in the repository. Ask [Result.Hides] before showing one.
func (c *Chart) Lines() *source.Lines { return c.lines }

// keysOf returns the key under which a subchart's values stand, once for each alias.
func (p *part) keysOf(subchart *part) (keys []string) {
	for _, dependency := range p.Metadata.Dependencies {
		if dependency.Name != subchart.Metadata.Name {
			continue
		}
		if key := dependency.Alias; key != "" {
			keys = append(keys, key)
		} else {
			keys = append(keys, dependency.Name)
		}
	}
	if keys == nil {
		return []string{subchart.Metadata.Name}
	}
	return keys
}

// over returns values laid over the defaults of the subcharts.
func (p *part) over(values *tree.Value) *tree.Value {
	var layers []*tree.Value
	for _, subchart := range p.subcharts {
		for _, key := range p.keysOf(subchart) {
			layers = append(layers, tree.NewObject([]tree.Field{{Key: key, Value: subchart.defaults()}}, tree.Pos{}))
		}
	}
	return Merge(append(layers, values)...)
}

func newChart(path string) *Chart {
	c := &Chart{path: path, templates: []*template{nil}, texts: map[string][]byte{}}
	c.lines = source.NewLines(func(file string) []byte { return c.texts[file] })
	c.declaredKeys, c.readKeys = sync.OnceValue(c.findDeclaredKeys), sync.OnceValue(c.findReadKeys)
	return c
}

func failure(pos tree.Pos, message string) diag.Diagnostic {
	return diag.Diagnostic{Severity: diag.Error, Code: diag.CodeHelm, Position: pos.Position(), Message: message}
}

// isPlaced reports whether a position is in a file that the user can edit.
func isPlaced(pos tree.Pos) bool { return pos.File != nil && *pos.File != "" }

// firstPlaced returns the first position that is placed.
func firstPlaced(positions ...tree.Pos) tree.Pos {
	if i := slices.IndexFunc(positions, isPlaced); i >= 0 {
		return positions[i]
	}
	return tree.Pos{}
}

func startOf(file string) tree.Pos { return tree.Pos{File: &file, Line: 1, Column: 1} }
