package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// helm-controller shortens a longer name of a release to the first 40 characters and a hash.
const (
	longestReleaseName = 53
	keptOfReleaseName  = 40
)

func followRelease(step *deploy.Step) {
	spec, metadata := step.Spec(), step.Value.Get("metadata")
	namespace := cmp.Or(spec.Get("targetNamespace"), metadata.Get("namespace"), tree.NewString(step.ID.Namespace, metadata.Pos()))
	settings := spec.Get("install")
	if step.IsUpgrade() {
		settings = spec.Get("upgrade")
	}
	release := helm.Release{About: step.Value, Client: &helm.ServerSide, RunsTests: spec.Dig("test", "enable").IsTrue(),
		Release: chart.Release{Name: releaseName(step), Namespace: namespace, IsUpgrade: step.IsUpgrade(), SkipSchema: settings.Get("disableSchemaValidation").IsTrue(),
			IncludeCRDs: sendsCRDs(step)}}
	if serverSide := spec.Dig("install", "serverSideApply"); serverSide.Kind() == tree.Bool && !serverSide.IsTrue() {
		release.Client, release.Action = &helm.ClientSide, chart.InstallClientSide
	}
	if spec.Dig("install", "createNamespace").IsTrue() {
		step.Generate(deploy.Namespace(namespace)).Destination = destination(step)
	}
	files, at, isAtHand := findChart(step, &release)
	if !isAtHand {
		return
	}
	addValues(step, &release)
	part := step.Send(files.Charts.Unit(release).Then(func(resources []render.Resource) []render.Resource { return postRender(step, resources) }), at)
	part.IsChart, part.Destination = true, destination(step)
}

// sendsCRDs reports whether the cluster gets the chart's crds/, from the install or from an upgrade.
func sendsCRDs(step *deploy.Step) bool {
	install, upgrade := step.Spec().Get("install"), step.Spec().Get("upgrade")
	return install.Get("crds").Text() != "Skip" && !install.Get("skipCRDs").IsTrue() || step.IsUpgrade() && strings.HasPrefix(upgrade.Get("crds").Text(), "Create")
}

func releaseName(step *deploy.Step) *tree.Value {
	name := step.Spec().Get("releaseName")
	if name.Text() == "" {
		name = step.Value.Dig("metadata", "name")
		if target := step.Spec().Get("targetNamespace").Text(); target != "" {
			name = tree.NewString(target+"-"+name.Text(), name.Pos())
		}
	}
	if text := name.Text(); len(text) > longestReleaseName && !render.HasStandIn(text) {
		return tree.NewString(fmt.Sprintf("%s-%.6x", text[:keptOfReleaseName], sha256.Sum256([]byte(text))), name.Pos())
	}
	return name
}

// findChart tells a release where its chart is, and returns the field that names it. If
// the chart's source is not at hand, it reports why, and returns false.
func findChart(step *deploy.Step, release *helm.Release) (files deploy.Source, at *tree.Value, _ bool) {
	template, namespace := step.Spec().Dig("chart", "spec"), step.ID.Namespace
	ref := reference{reach: release.Namespace.Text()}
	at = cmp.Or(template.Get("version"), template.Get("chart"))
	if chartRef := step.Spec().Get("chartRef"); chartRef != nil {
		ref.id, ref.at, at = sourceID(chartRef, namespace), chartRef.Get("name"), chartRef.Get("name")
		named := step.Find(ref.id)
		switch release.Fallback = at.Pos(); {
		case ref.id.Name == "":
			return files, at, false // the schema refuses that
		case named == nil:
			step.Lack(ref.id, ref.at, ref.reach)
			return files, at, false
		case ref.id.Kind == "OCIRepository":
			release.Want = ociWant(cache.Chart, named.Spec())
			return step.Local(), at, !step.IsOutline()
		case ref.id.Kind == "HelmChart":
			template, namespace = named.Spec(), named.ID.Namespace
		default:
			artifact, isAtHand := open(step, ref)
			if isAtHand {
				release.Path = artifact.chartAtRoot()
			}
			return artifact.Source, at, isAtHand
		}
	}
	name := template.Get("chart")
	ref.id, ref.at, ref.paths = sourceID(template.Get("sourceRef"), namespace), template.Dig("sourceRef", "name"), []string{name.Text()}
	if release.Fallback = at.Pos(); name.Text() == "" || ref.id.Name == "" {
		return files, at, false
	}
	if ref.id.Kind == "HelmRepository" {
		repository := step.Find(ref.id)
		if repository == nil {
			step.Lack(ref.id, ref.at, ref.reach)
			return files, at, false
		}
		release.Want = cache.Want{Kind: cache.Chart, URL: repository.Spec().Get("url").Text(), Chart: name.Text(), Version: template.Get("version").Literal()}
		if template.Get("version").IsNull() {
			release.Want.Version = ""
		}
		addDefaults(release, source{Source: step.Local()}, template)
		return step.Local(), at, true
	}
	opened, isAtHand := open(step, ref)
	if !isAtHand {
		return files, at, false
	}
	if archive, err := opened.Join(opened.Root, name.Text()); err == nil && strings.HasSuffix(archive, ".tgz") && opened.Workspace.FS.IsFile(archive) {
		release.Path = archive
	} else if release.Path = step.Folder(opened.Source, name, ref.reach); release.Path == "" {
		return files, at, false
	}
	addDefaults(release, opened, template)
	return opened.Source, at, true
}

// chartAtRoot returns the chart that an artifact is: its root, or the one folder in it.
func (s source) chartAtRoot() string {
	if listing, _ := s.Workspace.FS.ReadDir(s.Root); len(listing) == 1 && listing[0].Name() != helm.ChartFile { // an empty one fails as a chart
		inner, _ := s.Join(s.Root, listing[0].Name())
		return inner
	}
	return s.Root
}

// addDefaults merges the valuesFiles that replace a chart's values.yaml. They start at the
// root of the source, or at that of the chart if it comes from a HelmRepository.
func addDefaults(release *helm.Release, files source, template *tree.Value) {
	var layers []*tree.Value
	for _, name := range template.Get("valuesFiles").Items() {
		var values *tree.Value
		var errors diag.List
		if release.Path == "" {
			if text, exists := files.Charts.File(*release, path.Clean(name.Text())); exists {
				values, _ = chart.ParseValues("", text) // the chart is not the user's to mend
				values = cmp.Or(values, tree.NewObject(nil, tree.Pos{}))
			}
		} else if file, err := files.Join(files.Root, name.Text()); err == nil && files.Workspace.FS.IsFile(file) {
			values, errors = helm.ValuesFile(files.Workspace, file)
			release.Reads, release.Errors = append(release.Reads, file), append(release.Errors, errors...)
		}
		if values != nil {
			layers = append(layers, values)
		} else if !template.Get("ignoreMissingValuesFiles").IsTrue() {
			release.Errors = append(release.Errors, render.Failure(diag.CodeFlux, name.Pos(), "the values file "+name.Show()+" does not exist").Found...)
		}
	}
	if len(layers) > 0 {
		release.Defaults = chart.Merge(layers...)
	}
}

// addValues adds those of valuesFrom in order, and then the inline ones.
func addValues(step *deploy.Step, release *helm.Release) {
	inline := step.Spec().Get("values")
	var targeted []chart.Layer
	for _, from := range step.Spec().Get("valuesFrom").Items() {
		key, holder := cmp.Or(from.Get("valuesKey").Text(), "values.yaml"), findData(step, from)
		text := tree.NewUnknown(from.Pos())
		if holder != nil {
			text = nil
			for _, field := range dataOf(holder) {
				if field.Key == key {
					text = field.Value
				}
			}
		}
		switch target := from.Get("targetPath").Text(); {
		case (holder == nil || text == nil) && from.Get("optional").IsTrue():
		case text == nil:
			release.Errors = append(release.Errors, render.Failure(diag.CodeFlux, cmp.Or(from.Get("valuesKey"), from).Pos(), "the "+holder.String()+" has no key "+tree.Quote(key)).Found...)
		case target != "":
			layer := targetedLayer(target, text, from.Get("literal").IsTrue())
			release.Values = append(release.Values, layer)
			if end := strings.IndexAny(target, ".["); end >= 0 && inline.Get(target[:end]) != nil {
				targeted = append(targeted, layer)
			}
		case holder == nil:
			release.Values = append(release.Values, chart.Layer{Value: text})
		default:
			values, errors := helm.ValuesIn(text, placeOfData(step.Workspace(), holder.Resource, key, text))
			release.Values, release.Errors = append(release.Values, chart.Layer{Value: values}), append(release.Errors, errors...)
		}
	}
	if inline.Kind() == tree.Object || inline.Text() == render.StandIn {
		release.Values = append(release.Values, chart.Layer{Value: inline})
	}
	// The inline values are merged again at the end, but share their nested maps with what targetPath has set.
	release.Values = append(release.Values, targeted...)
}

// targetedLayer reads a value as --set does, unless it is in quotes or literal.
func targetedLayer(target string, text *tree.Value, isLiteral bool) chart.Layer {
	written := text.Text()
	switch {
	case isLiteral:
		return chart.Layer{Path: target, Value: text, As: chart.SetLiteral}
	case len(written) > 1 && slices.Contains([]byte{'"', '\''}, written[0]) && written[0] == written[len(written)-1]:
		return chart.Layer{Path: target, Value: tree.NewString(strings.Trim(written, `"'`), tree.Pos{}).Replacing(text), As: chart.SetString}
	}
	return chart.Layer{Path: target, Value: text, As: chart.Set}
}

// placeOfData maps a position in a key of a ConfigMap or a Secret to the file that a generator has read, or to the manifest.
func placeOfData(held *workspace.Workspace, holder *render.Resource, key string, text *tree.Value) func(tree.Pos) tree.Pos {
	file, isGenerated := holder.DataFiles[key]
	if !isGenerated {
		return held.PlaceIn(text)
	}
	name := held.Name(file)
	return func(pos tree.Pos) tree.Pos { return tree.Pos{File: &name, Line: pos.Line, Column: pos.Column} }
}

// postRender does what helm-controller does to a chart's output. The files of crds/ are applied before, as they are.
func postRender(step *deploy.Step, resources []render.Resource) []render.Resource {
	spec := step.Spec()
	settings := spec.Get("install")
	if step.IsUpgrade() {
		settings = spec.Get("upgrade")
	}
	var passed, rendered []render.Resource
	for _, resource := range resources {
		switch isHook := resource.Recreate == render.Always; {
		case isHook && settings.Get("disableHooks").IsTrue():
		case resource.Recreate == render.CreateOnly:
			if spec.Dig("upgrade", "crds").Text() == "CreateReplace" {
				resource.Recreate = render.Never
			}
			passed = append(passed, resource)
		case resource.Value == nil, isHook && spec.Get("postRenderStrategy").Text() == "nohooks":
			passed = append(passed, resource)
		default:
			rendered = append(rendered, resource)
		}
	}
	for _, renderer := range spec.Get("postRenderers").Items() {
		if edits := withPatches(nil, renderer.Get("kustomize")); edits != nil && len(rendered) > 0 {
			rendered = step.Local().Kustomize.Transform(rendered, edits, diag.CodeFlux)
			hideSecretEdits(rendered, edits)
		}
	}
	owner := ownerLabels(step)
	for i := range rendered {
		if resource := &rendered[i]; resource.Value != nil {
			resource.Value = deploy.WithMetadata(deploy.WithMetadata(resource.Value, spec.Get("commonMetadata")), owner)
			if resource.IsPruned {
				resource.Install = releaseName(step).Text()
			}
			resource.IsPruned, resource.GoesWithDeployer = resource.IsPruned && !spec.Get("suspend").IsTrue(), resource.GoesWithDeployer && !spec.Get("suspend").IsTrue()
		}
	}
	return append(passed, rendered...)
}
