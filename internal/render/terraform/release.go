package terraform

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A release is one instance of a helm_release.
type release struct {
	*Input
	instance
	charts   *helm.Charts
	settings helm.Release
	// unrendered stands for the release if its chart cannot be found. It is nil otherwise.
	unrendered *render.Resource
}

func (in *Input) newRelease(each instance) *release {
	r := &release{Input: in, instance: each, charts: in.Charts(in.folderOf(each.root))}
	written := each.resource.Release
	if written == nil {
		r.skip(each.resource.Reason)
		return r
	}
	r.settings = settingsOf(written, each.resource.Pos)
	r.findChart(written)
	return r
}

// settingsOf returns a release but for its chart. Both providers run Helm 3, which creates and patches.
func settingsOf(written *manifests.Release, pos tree.Pos) helm.Release {
	settings := helm.Release{Client: &helm.ClientSide, Release: chart.Release{Name: written.Name, Namespace: written.Namespace,
		Action: chart.InstallClientSide, IncludeCRDs: !written.SkipsCRDs, Fallback: pos}}
	if written.Name.IsNull() {
		settings.Name = tree.NewUnknown(pos)
	}
	if written.Namespace.Text() == "" && !written.Namespace.IsUnknown() {
		settings.Namespace = tree.NewString(object.DefaultNamespace, pos)
	}
	metadata := tree.NewObject(nil, pos).With("name", settings.Name).With("namespace", settings.Namespace)
	settings.About = tree.NewObject(nil, pos).With("metadata", metadata)
	for _, values := range written.Values {
		layer := chart.Layer{Value: values.Value, Path: values.Path}
		if values.IsString {
			layer.As = chart.SetString
		}
		settings.Values = append(settings.Values, layer)
	}
	return settings
}

func (r *release) skip(reason string) {
	r.unrendered = &render.Resource{Pos: r.resource.Pos, About: r.settings.About, Skip: render.Unknown, Reason: reason,
		Reach: r.settings.Namespace.Text()}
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
		if r.settings.Want = (cache.Want{Kind: cache.Chart, URL: "@" + alias, Chart: chartName, Version: version}); r.resource.Release.Version.IsUnknown() {
			r.skip(r.resource.Reason)
		}
		return
	}
	r.skip("not rendered, since its chart is not there")
	missing := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeHelm, Position: pos.Position(), Message: "the chart " + tree.Quote(name) + " does not exist"}
	if filepath.IsAbs(name) || r.resource.Uncertain || !r.root.IsAnchored || r.baseline() != nil && !tree.Equal(r.baseline().Chart, r.resource.Release.Chart) {
		missing.Severity = diag.Warning // the path depends on where Terraform is run, or on a default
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
	for dir := r.root.Dir; !r.root.IsAnchored && dir != filepath.Dir(dir) && source.IsWithin(r.workspace.Canonical(filepath.Dir(dir)), r.workspace.Root); {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

// unit returns the objects of the release, after what evaluating its block has found.
func (r *release) unit(file *render.File) *render.Unit {
	rendered := render.Built(r.workspace, file, "", nil, func() []render.Resource { return []render.Resource{*r.unrendered} })
	if r.unrendered == nil {
		rendered = r.charts.Unit(r.settings)
	}
	unit := rendered.Then(r.adopt)
	unit.File, unit.Folder, unit.CRDs, unit.Fate = file, r.folderOf(r.root), rendered.CRDs, r.root.Fate
	return unit
}

func (r *release) adopt(rendered []render.Resource) (resources []render.Resource) {
	written := r.resource.Release
	found := slices.Clone(r.resource.Diagnostics)
	if duplicate := r.root.Duplicate(r.resource, kinds.Namespaced); duplicate != nil {
		found = append(found, *duplicate)
	}
	if len(found) > 0 {
		resources = append(resources, render.Resource{Pos: r.resource.Pos, About: r.settings.About, Found: found, Lines: r.lines()})
	}
	if written != nil && written.CreatesNamespace && !r.resource.Absent {
		resources = append(resources, impliedNamespace(r.settings.Namespace))
	}
	excuse := r.excuser()
	for _, resource := range rendered {
		if resource.Recreate == render.Always && written.SkipsHooks {
			continue
		}
		isObject := resource.Value != nil
		resource = resource.Relocating(func(found diag.Diagnostic) (diag.Diagnostic, bool) {
			if r.isIgnored(found) {
				return found, false
			}
			return excuse(r.withHelp(found), isObject), true
		})
		resources = append(resources, r.withLines(r.ifItExists(resource)))
	}
	for i := range resources {
		resources[i].Address, resources[i].Root = r.resource.Address, r.unitName(r.root)
	}
	return resources
}

func impliedNamespace(name *tree.Value) render.Resource {
	pos := name.Pos()
	value := tree.NewObject(nil, pos).With("apiVersion", tree.NewString("v1", pos)).With("kind", tree.NewString("Namespace", pos)).
		With("metadata", tree.NewObject(nil, pos).With("name", name))
	return render.Resource{Pos: pos, Value: value, IsImplied: true}
}

// withHelp explains the two ways in which Helm misreads the text of an assignment. Quotes mend neither.
func (r *release) withHelp(found diag.Diagnostic) diag.Diagnostic {
	for _, layer := range r.settings.Values {
		switch {
		case layer.Path == "" || layer.Value.Pos().Position() != found.Position:
		case found.Code == diag.CodeHelm && strings.HasPrefix(found.Message, "Helm cannot set") && strings.Contains(layer.Value.Text(), ","):
			found.Help = `Helm starts another assignment at a comma; write it as \\, or move the value to values`
		case found.Code == diag.CodeType && strings.HasSuffix(found.Message, "must be a string") && layer.As == chart.Set:
			found.Help = `Helm reads true, false and digits as such; add type = "string" beside the value, or quote it in the template`
		}
	}
	return found
}

// isIgnored looks for a comment above the block, which covers all that it makes.
func (r *release) isIgnored(found diag.Diagnostic) bool {
	return r.lines().IgnoresBelow(r.resource.Pos.Position(), found.Code)
}

// lines is nil for a plan.
func (r *release) lines() *source.Lines {
	if r.root.Dir == "" {
		return nil
	}
	return r.store.Lines
}

// withLines keeps out of excerpts the lines that evaluation has hidden, and all of a plan or of a release that has a secret.
func (r *release) withLines(resource render.Resource) render.Resource {
	if r.resource.Sensitive {
		resource.Excerpts = nil
		return resource
	}
	return resource.Hiding(func(at diag.Position) bool { return r.store.Text(at.File) != "" && r.lines().Excerpt(at) == nil })
}

// ifItExists has an object of an instance that may not exist judged, without standing for one in the cluster.
func (r *release) ifItExists(resource render.Resource) render.Resource {
	if value, found := resource.Value, resource.Found; value != nil && r.resource.Uncertain {
		resource.Value, resource.Decide = nil, func(judge render.Judge) render.Verdict {
			return judge(render.Request{Value: value, Found: found, Create: r.resource.Absent})
		}
	}
	return resource
}

// baseline returns the release with the variables unknown whose values may be placeholders, or nil if it has none.
func (r *release) baseline() *manifests.Release {
	baseline := r.root.BaselineOf(r.resource)
	if baseline == nil {
		return nil
	}
	resources, _ := baseline.Block(r.resource.Block)
	if len(resources) == 0 {
		return nil
	}
	return resources[max(slices.IndexFunc(resources, func(other *manifests.Resource) bool { return other.Address == r.resource.Address }), 0)].Release
}

// excuser returns a function that turns into a warning each error which the block's arguments let pass, or which rests on a placeholder.
func (r *release) excuser() func(found diag.Diagnostic, isInObject bool) diag.Diagnostic {
	written := r.resource.Release
	placeholders := sync.OnceValue(func() map[diag.Position]bool {
		places := placesOf(written)
		for place := range placesOf(cmp.Or(r.baseline(), written)) {
			delete(places, place)
		}
		return places
	})
	refusedAnyway := sync.OnceValue(func() map[errorKey]bool {
		settings, refused := settingsOf(r.baseline(), r.resource.Pos), diag.List{}
		settings.Path, settings.Want = r.settings.Path, r.settings.Want
		for _, resource := range r.charts.Unit(settings).Resources() {
			refused = append(refused, resource.Found...)
		}
		return keysOf(refused)
	})
	return func(found diag.Diagnostic, isInObject bool) diag.Diagnostic {
		var condition string
		switch {
		case found.Severity != diag.Error || r.unrendered != nil:
			return found
		case isInObject && written.IsPostRendered:
			condition = "unless postrender mends it"
		case isInObject && written.SkipsValidation && found.Code == diag.CodeUnknownField:
			condition = "disable_openapi_validation lets this pass"
		case placeholders()[found.Position], !isInObject && len(placeholders()) > 0 && !refusedAnyway()[keyOf(found)]:
			condition = r.root.BaselineOf(r.resource).Condition
		default:
			return found
		}
		found.Severity, found.Message = diag.Warning, found.Message+" ("+condition+")"
		return found
	}
}

// placesOf returns where the known parts of a release's name, namespace and values are written.
func placesOf(written *manifests.Release) map[diag.Position]bool {
	places := map[diag.Position]bool{}
	note := func(part *tree.Value) *tree.Value {
		if !part.IsUnknown() && part.Len() == 0 {
			places[part.Pos().Position()] = true
		}
		return part
	}
	note(written.Name)
	note(written.Namespace)
	for _, values := range written.Values {
		values.Value.Rewrite(note)
	}
	return places
}
