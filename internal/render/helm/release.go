// Package helm renders releases of Helm charts. [Charts] finds a release's chart, in the
// repository or in the cache, and makes a unit of it for whichever deployer asks. A
// [Renderer] takes the charts that nothing deploys. Package chart runs the templates.
package helm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// ChartFile is the file that makes a folder a chart.
const ChartFile = "Chart.yaml"

// The ways in which Helm sends an object. Neither keeps a copy of it in an annotation.
var (
	ServerSide = client.Client{Name: "Helm", Operation: findings.Apply}
	ClientSide = client.Client{Name: "Helm", Operation: findings.Create}
)

// Cluster is what a chart sees of the cluster.
type Cluster struct {
	// KubernetesVersion is like "1.34".
	KubernetesVersion string
	// APIVersions returns each "apps/v1" and "apps/v1/Deployment" that is built in.
	APIVersions func() []string
	// WithCustomAPIs returns those, and the custom ones that it serves. It may be nil.
	WithCustomAPIs func() []string
	// OnRelease, if set, is told of each release whose chart is at hand, from any goroutine.
	OnRelease func(Installed)
}

// Installed is a release with its chart. Its Reads have the chart's own files too.
type Installed struct {
	Release
	Chart func() *chart.Chart
}

// Charts renders the charts of a workspace for one kind of cluster. It is safe for concurrent use.
type Charts struct {
	ctx       context.Context
	workspace *workspace.Workspace
	cluster   Cluster
	// loaded maps a path to a func() loadedChart.
	loaded sync.Map
}

// NewCharts returns the charts of a workspace. Rendering stops when ctx ends.
func NewCharts(ctx context.Context, held *workspace.Workspace, cluster Cluster) *Charts {
	return &Charts{ctx: ctx, workspace: held, cluster: cluster}
}

// Release is one chart with its settings.
type Release struct {
	// Release has the name, the namespace and the values, which may hold stand-ins. Its
	// Fallback is the line that names the chart. Charts fills in what the cluster serves.
	chart.Release
	// Path is the chart's folder or archive. If it is empty, Want names the chart.
	Path string
	Want cache.Want
	// About is the object that asks for the release, if there is one.
	About *tree.Value
	// Reads are the paths of the files that the values come from.
	Reads []string
	// Client is nil if the objects are sent as --apply says.
	Client *client.Client
	// RunsTests keeps the hooks of helm test, which an install does not send.
	RunsTests bool
	// Errors are those of reading its values. With any, it is not rendered.
	Errors diag.List

	// asksNoCluster is set if Helm is not told of the cluster's custom APIs.
	asksNoCluster bool
	// isUndeployed is set if only --helm asks for the release.
	isUndeployed bool
	// unpulled has a skipped result for each remote file of values that the cache lacks.
	unpulled []render.Resource
}

type loadedChart struct {
	*chart.Chart
	// digest stands for all its files.
	digest string
	reads  []string
}

// pulledKey is that of a pulled chart in the memo. What the cache holds never changes.
type pulledKey struct{ path string }

func (c *Charts) load(path string) loadedChart {
	load, _ := c.loaded.LoadOrStore(path, sync.OnceValue(func() loadedChart {
		if c.workspace.IsPulled(path) {
			return workspace.Remember(c.workspace.Memo, pulledKey{path}, func() loadedChart {
				return loadedChart{Chart: c.loader(path).LoadPulled(path), digest: path}
			})
		}
		var loaded loadedChart
		if c.workspace.IsAssembled() {
			loaded.Chart = c.loader(path).LoadPulled(path) // the user has no file of these names
		} else {
			loaded.Chart = c.loader(path).Load(c.workspace.Name(path))
		}
		digest := sha256.New()
		for _, name := range loaded.Read() {
			read, text := c.workspace.Canonical(name), []byte(nil)
			if !c.workspace.IsPulled(read) {
				text, _ = c.workspace.Read(read) // the chart reports a file that it cannot read
				loaded.reads = append(loaded.reads, read)
			}
			fmt.Fprintf(digest, "%q %d %s", name, len(text), text)
		}
		loaded.digest = fmt.Sprintf("%s %x", path, digest.Sum(nil))
		return loaded
	}))
	return load.(func() loadedChart)()
}

func (c *Charts) loader(path string) *chart.Loader {
	var mutex sync.Mutex
	folders := []string{path}
	if !c.workspace.FS.IsDir(path) && !c.workspace.IsPulled(path) {
		folders[0] = filepath.Dir(path)
	}
	return &chart.Loader{FS: c.workspace.FS,
		Allow: func(resolved string) (err error) {
			mutex.Lock()
			defer mutex.Unlock()
			for _, folder := range slices.Backward(folders) {
				if err = c.workspace.Confine(folder, resolved); err == nil {
					break
				}
			}
			return err
		},
		Pulled: func(dependency chart.Dependency) (string, bool) {
			want, isRemote := wantOf(dependency)
			if !isRemote {
				return "", false
			}
			entry, err := c.workspace.Cache.Lookup(want)
			if err == nil {
				mutex.Lock()
				defer mutex.Unlock()
				folders = append(folders, entry.Path)
			}
			return entry.Path, err == nil
		}}
}

// wantOf reports false for a dependency that is not remote.
func wantOf(dependency chart.Dependency) (cache.Want, bool) {
	return cache.Want{Kind: cache.Chart, URL: dependency.Repository, Chart: dependency.Name, Version: dependency.Version},
		dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://")
}

// File returns a file of a release's chart, such as a second file of values. It
// reports false if the chart has none; of a chart that is not pulled, it returns nil.
func (c *Charts) File(release Release, name string) (text []byte, exists bool) {
	path, err := c.pathOf(release)
	if err != nil {
		return nil, true
	}
	return c.load(path).File(name)
}

func (c *Charts) pathOf(release Release) (string, error) {
	if release.Path != "" {
		return release.Path, nil
	}
	if render.HasStandIn(fmt.Sprint(release.Want.URL, release.Want.Chart, release.Want.Ref, release.Want.Version)) {
		return "", errUnknownChart
	}
	entry, err := c.workspace.Cache.Lookup(release.Want)
	return entry.Path, err
}

// Unit returns the unit of a release. If its chart is not pulled, that has one skipped result.
func (c *Charts) Unit(release Release) *render.Unit {
	if len(release.Errors) > 0 {
		return c.refused(release)
	}
	at := release.Fallback.Position().File
	file := &render.File{Name: at, Path: c.workspace.Canonical(at)}
	path, err := c.pathOf(release)
	if err != nil {
		skipped := release.skipped(render.NotPulled, render.NotPulledReason(release.Want, err))
		if err == errUnknownChart { //nolint:errorlint // it is never wrapped
			skipped = release.skipped(render.Unknown, "not rendered, since "+err.Error())
		}
		return render.Built(c.workspace, file, filepath.Dir(file.Path), release.Reads, func() []render.Resource { return []render.Resource{skipped} })
	}
	if !c.workspace.IsPulled(path) {
		release.Reads = slices.Concat(release.Reads, c.load(path).reads)
	}
	if c.cluster.OnRelease != nil {
		c.cluster.OnRelease(Installed{release, func() *chart.Chart { return c.load(path).Chart }})
	}
	var unit *render.Unit
	unit = render.Built(c.workspace, file, filepath.Dir(file.Path), release.Reads, func() []render.Resource {
		resources := c.render(c.load(path), release)
		for i := range resources {
			resources[i].Sources = unit.Reads
		}
		return resources
	})
	inFiles := unit.Mentions
	unit.Mentions = func(word string) bool { return inFiles(word) || c.load(path).Mentions(word) }
	return unit
}

func (r Release) skipped(skip render.Skip, reason string) render.Resource {
	resource := render.Resource{Pos: r.Fallback, About: r.About, Sources: r.Reads, Skip: skip, Reason: reason}
	if !render.HasStandIn(r.Namespace.Text()) {
		resource.Reach = r.Namespace.Text()
	}
	return resource
}

// renderKey is that of a rendering in the memo.
type renderKey struct {
	chart, settings string
	values          [sha256.Size]byte
}

type rendering struct {
	*chart.Result
	unused func() diag.List
	err    error
}

func (c *Charts) render(loaded loadedChart, release Release) []render.Resource {
	settings := release.Release
	if settings.KubernetesVersion == "" {
		settings.KubernetesVersion = c.cluster.KubernetesVersion
	}
	served := c.cluster.WithCustomAPIs
	if served == nil || release.asksNoCluster {
		served = c.cluster.APIVersions
	}
	settings.APIVersions = slices.Concat(served(), settings.APIVersions)
	settings.Values = slices.Clone(settings.Values)
	inputs := []**tree.Value{&settings.Name, &settings.Namespace, &settings.Defaults}
	key := renderKey{chart: loaded.digest, settings: fmt.Sprint(settings.KubernetesVersion, settings.APIVersions, settings.IsUpgrade,
		settings.SkipSchema, settings.IncludeCRDs, settings.Action, settings.Fallback.Position())}
	for i, layer := range settings.Values {
		inputs = append(inputs, &settings.Values[i].Value)
		key.settings += fmt.Sprintf(" %q %v %v", layer.Path, layer.As, layer.PathPos.Position())
	}
	values := make([]*tree.Value, len(inputs))
	for i, input := range inputs {
		*input = render.WithoutStandIns(*input)
		values[i] = *input
	}
	key.values = render.Fingerprint(values...)
	done := workspace.RememberUnless(c.workspace.Memo, key, func() (done rendering, isLost bool) {
		done.Result, done.err = loaded.Render(c.ctx, settings)
		done.unused = sync.OnceValue(func() diag.List { return done.Unused(context.WithoutCancel(c.ctx)) })
		return done, done.err != nil
	})
	if done.err != nil {
		failure := render.Failure(diag.CodeHelm, release.Fallback, "the chart cannot be rendered: "+done.err.Error())
		failure.About = release.About
		return []render.Resource{failure}
	}
	return c.resources(loaded, release, done)
}
