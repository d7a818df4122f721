package chart

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render/chart/engine"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const (
	valuesFile = "values.yaml"
	schemaFile = "values.schema.json"
)

// Loader reads each chart once. It is safe for concurrent use.
type Loader struct {
	FS source.FS
	// Allow, if set, may refuse the real path of a chart, of a link in it, or of a file:// dependency.
	Allow func(resolved string) error
	// Pulled, if set, returns the folder or archive of a dependency that has been pulled.
	Pulled func(Dependency) (path string, found bool)

	charts sync.Map
}

// Load reads the folder or archive of a chart in the repository. [Chart.Render] reports what is wrong with it.
func (l *Loader) Load(path string) *Chart { return l.once(path, false) }

// LoadPulled is Load for a chart that the user cannot edit, so that no finding stands in it.
func (l *Loader) LoadPulled(path string) *Chart { return l.once(path, true) }

func (l *Loader) once(path string, isPulled bool) *Chart {
	type key struct {
		path     string
		isPulled bool
	}
	path = filepath.Clean(path)
	load, _ := l.charts.LoadOrStore(key{path, isPulled}, sync.OnceValue(func() *Chart { return l.load(path, isPulled) }))
	return load.(func() *Chart)()
}

// loading is the state of reading one chart with its subcharts.
type loading struct {
	*Loader
	chart *Chart
	files int
	bytes int64
	// open has the real paths of the charts whose dependencies are being read.
	open []string
}

func (l *Loader) load(path string, isPulled bool) *Chart {
	state, origin := loading{Loader: l, chart: newChart(path)}, tree.Pos{}
	if !isPulled {
		if origin = startOf(path); l.FS.IsDir(path) {
			origin = startOf(filepath.Join(path, File))
		}
	}
	root, err := state.fromPath(path, isPulled, origin)
	if err != nil {
		found := failure(origin, "the chart cannot be loaded: "+err.Error())
		errors.As(err, &found) // which has a place of its own
		state.chart.found = diag.List{found}
		return state.chart
	}
	state.chart.root = root
	return state.chart
}

func (l *loading) fromPath(name string, isPulled bool, origin tree.Pos) (*part, error) {
	resolved, err := l.resolve(name)
	if err != nil {
		return nil, err
	}
	if slices.Contains(l.open, resolved) {
		return nil, errors.New("it depends on itself")
	}
	l.open = append(l.open, resolved)
	defer func() { l.open = l.open[:len(l.open)-1] }()

	var content files
	base, folder := "", ""
	if l.FS.IsDir(name) {
		if base = name; !isPulled {
			folder = name
		}
		content, err = l.readFolder(name, resolved)
	} else if packed, unread := l.readFile(name, archive.MaxDecompressedChartSize); unread != nil {
		err = unread
	} else {
		content, err = l.unpack(packed)
	}
	if err != nil {
		return nil, err
	}
	p, lock, err := l.fromFiles(content, folder, origin)
	if err != nil {
		return nil, err
	}
	return p, l.addDependencies(p, lock, base)
}

// fromFiles makes a chart of its files. Values and subcharts are kept from Helm's loader, which would lose their places.
func (l *loading) fromFiles(content files, folder string, origin tree.Pos) (*part, *helmchart.Lock, error) {
	if len(l.chart.parts) == mostCharts {
		return nil, nil, fmt.Errorf("the chart has more than the limit of %d subcharts", mostCharts)
	}
	p := &part{folder: folder, origin: origin, files: content, Chart: &engine.Chart{Number: len(l.chart.parts)}}
	p.defaults = sync.OnceValue(func() *tree.Value { return p.over(p.values) })
	l.chart.parts = append(l.chart.parts, p)
	var own []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(content)) {
		if folder != "" {
			l.chart.texts[p.pathOf(name)] = content[name]
		}
		if name != valuesFile && !strings.HasPrefix(name, "charts/") {
			own = append(own, &archive.BufferedFile{Name: name, Data: content[name]})
		}
	}
	var err error
	if p.metadata, err = p.parse(File); err != nil {
		return nil, nil, err
	}
	if p.values, err = p.parse(valuesFile); err != nil {
		return nil, nil, err
	}
	loaded, err := loader.LoadFiles(own)
	if err != nil {
		if _, isChart := content[File]; isChart && folder != "" {
			err = failure(startOf(p.pathOf(File)), "the chart cannot be loaded: "+err.Error())
		}
		return nil, nil, err
	}
	p.Metadata, p.Values, p.Schema, p.Files = loaded.Metadata, plainMap(p.values), loaded.Schema, loaded.Files
	for _, file := range loaded.Templates {
		l.addTemplate(p, file.Name, file.Data)
	}
	return p, loaded.Lock, l.addSubcharts(p)
}

// pathOf returns the name that positions give a file of the chart, or "" if it is not in the repository.
func (p *part) pathOf(name string) string {
	if p.folder == "" {
		return ""
	}
	return filepath.Join(p.folder, filepath.FromSlash(name))
}

func (p *part) parse(name string) (*tree.Value, error) {
	value, found := ParseValues(p.pathOf(name), p.files[name])
	i := slices.IndexFunc(found, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
	switch {
	case i < 0:
		return value, nil
	case p.folder == "":
		return nil, fmt.Errorf("%s:%d: %s", name, found[i].Position.Line, found[i].Message)
	}
	return nil, found[i]
}

func (l *loading) addTemplate(p *part, name string, text []byte) {
	t := &template{Template: &engine.Template{Number: int32(len(l.chart.templates)), Name: name, Text: text}, part: p}
	if p.folder != "" {
		t.file = new(p.pathOf(name))
	}
	t.lineStarts = sync.OnceValue(func() []int32 { return lineStarts(text) })
	l.chart.templates, p.Templates = append(l.chart.templates, t), append(p.Templates, t.Template)
}

// addSubcharts reads what is in charts/.
func (l *loading) addSubcharts(p *part) error {
	byEntry := map[string]files{}
	for name, text := range p.files {
		if below, isBelow := strings.CutPrefix(name, "charts/"); isBelow && strings.IndexAny(below, "_.") != 0 && path.Ext(name) != ".prov" {
			entry, inner, _ := strings.Cut(below, "/")
			if byEntry[entry] == nil {
				byEntry[entry] = files{}
			}
			byEntry[entry][inner] = text
		}
	}
	for _, entry := range slices.Sorted(maps.Keys(byEntry)) {
		var subchart *part
		var err error
		content, folder := byEntry[entry], p.pathOf("charts/"+entry)
		if packed, isFile := content[""]; isFile && path.Ext(entry) == ".tgz" {
			folder = ""
			content, err = l.unpack(packed)
		}
		if err == nil {
			subchart, _, err = l.fromFiles(content, folder, firstPlaced(p.metadata.Pos(), p.origin))
		}
		if err != nil {
			return fmt.Errorf("charts/%s: %w", entry, err)
		}
		p.add(subchart)
	}
	return nil
}

func (p *part) add(subchart *part) {
	p.subcharts, p.Subcharts = append(p.subcharts, subchart), append(p.Subcharts, subchart.Chart)
}

// addDependencies reads those that charts/ lacks, as helm dependency build would. Base is the chart's folder, if it has one.
func (l *loading) addDependencies(p *part, lock *helmchart.Lock, base string) error {
	vendored := p.subcharts
	for i, wanted := range p.Metadata.Dependencies {
		isNamed := func(subchart *part) bool { return subchart.Metadata.Name == wanted.Name }
		fits := func(subchart *part) bool {
			return isNamed(subchart) && chartutil.IsCompatibleRange(cmp.Or(wanted.Version, "*"), subchart.Metadata.Version)
		}
		if slices.ContainsFunc(vendored, isNamed) || slices.ContainsFunc(p.subcharts, fits) {
			continue
		}
		pos := firstPlaced(p.metadata.Locate(diag.Path{diag.Key("dependencies"), diag.Index(i)}, false), p.origin)
		subchart, err := l.fromDependency(Dependency{wanted.Name, lockedVersion(wanted, lock), wanted.Repository, pos}, base, p.folder == "")
		if placed := (diag.Diagnostic{}); errors.As(err, &placed) {
			return placed
		} else if err != nil {
			return failure(pos, "the dependency "+tree.Quote(wanted.Name)+" cannot be loaded: "+err.Error())
		}
		if subchart != nil {
			p.add(subchart)
		}
	}
	return nil
}

// fromDependency returns nil if the dependency has yet to be pulled.
func (l *loading) fromDependency(dependency Dependency, base string, isPulled bool) (*part, error) {
	if local, isLocal := strings.CutPrefix(dependency.Repository, "file://"); isLocal && base != "" {
		if local = filepath.FromSlash(local); !filepath.IsAbs(local) {
			local = filepath.Join(base, local)
		}
		return l.fromPath(local, isPulled, dependency.Pos)
	} else if isLocal || dependency.Repository == "" {
		return nil, errors.New("it is not in charts/, and has no repository to come from")
	}
	if l.Pulled != nil {
		if name, found := l.Pulled(dependency); found {
			return l.fromPath(name, true, dependency.Pos)
		}
	}
	l.chart.missing = append(l.chart.missing, dependency)
	return nil, nil
}

// lockedVersion passes over a lock that Chart.yaml has outgrown.
func lockedVersion(wanted *helmchart.Dependency, lock *helmchart.Lock) string {
	if lock != nil {
		for _, locked := range lock.Dependencies {
			if locked != nil && locked.Name == wanted.Name && chartutil.IsCompatibleRange(cmp.Or(wanted.Version, "*"), locked.Version) {
				return locked.Version
			}
		}
	}
	return wanted.Version
}
