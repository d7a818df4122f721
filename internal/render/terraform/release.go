package terraform

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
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
		layer := chart.Layer{Value: values.Value, Path: values.Path, PathPos: values.PathPos}
		if values.IsString {
			layer.As = chart.SetString
		}
		settings.Values = append(settings.Values, layer)
	}
	return settings
}

func (r *release) skipped(reason string) render.Resource {
	return render.Resource{Pos: r.resource.Pos, About: r.settings.About, Skip: render.Unknown, Reason: reason, Reach: r.settings.Namespace.Text()}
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
	if len(rendered) == 0 && slices.ContainsFunc(r.settings.Values, func(layer chart.Layer) bool { return layer.Value.HasUnknown() }) {
		rendered = []render.Resource{r.skipped("its chart gives no object without the values that are not known")}
	}
	excuse := r.excuser()
	for _, resource := range rendered {
		if resource.Recreate == render.Always && written.SkipsHooks {
			continue
		}
		isObject := resource.Value != nil
		if resource.IsPruned {
			resource.Install = r.settings.Name.Text()
		}
		resource = resource.Relocating(func(found diag.Diagnostic) (diag.Diagnostic, bool) {
			if r.isIgnored(found) {
				return found, false
			}
			if found.Code == diag.CodeDataLoss && isObject { // only a new name has an object created anew
				found.Position, found.Path = r.settings.Name.Pos().Position(), nil
			}
			return excuse(r.withHelp(found), isObject), true
		})
		resources = append(resources, r.withLines(r.ifItExists(resource)))
	}
	for i := range resources {
		resources[i].Address, resources[i].Block, resources[i].Root = r.resource.Address, r.resource.Pos, r.unitName(r.root)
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
