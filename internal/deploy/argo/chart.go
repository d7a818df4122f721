package argo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// release gathers the arguments that Argo CD gives to helm template for one source.
type release struct {
	helm.Release
	app    *application
	source *tree.Value
	files  deploy.Source
}

func (a *application) remoteChart(source *tree.Value) *render.Unit {
	address := source.Get("repoURL").Text()
	if !strings.Contains(address, "://") {
		address = "oci://" + address
	}
	want := cache.Want{Kind: cache.Chart, URL: address, Chart: source.Get("chart").Text(), Version: textOf(source.Get("targetRevision"))}
	r := &release{app: a, source: source, files: a.Local(), Release: helm.Release{Want: want}}
	return r.unit(cmp.Or(source.Get("targetRevision"), source.Get("chart")))
}

func (a *application) localChart(source *tree.Value, files deploy.Source, folder string) *render.Unit {
	r := &release{app: a, source: source, files: files, Release: helm.Release{Path: folder}}
	return r.unit(cmp.Or(source.Get("path"), source))
}

func (r *release) unit(at *tree.Value) *render.Unit {
	settings := r.source.Get("helm")
	r.app.isChart, r.About = true, r.app.Value
	name := settings.Get("releaseName")
	if name.Text() == "" {
		name = r.app.Value.Dig("metadata", "name")
	}
	r.Release.Release = chart.Release{Action: chart.Template, Fallback: at.Pos(),
		Name: name, Namespace: cmp.Or(settings.Get("namespace"), r.app.namespace),
		IncludeCRDs: !settings.Get("skipCrds").IsTrue(), SkipSchema: settings.Get("skipSchemaValidation").IsTrue(),
		KubernetesVersion: settings.Get("kubeVersion").Text(), APIVersions: settings.Get("apiVersions").Strings()}
	for _, name := range settings.Get("valueFiles").Items() {
		r.addValueFile(name, settings.Get("ignoreMissingValueFiles").IsTrue())
	}
	if inline := settings.Get("valuesObject"); inline.Kind() == tree.Object {
		r.Values = append(r.Values, chart.Layer{Value: inline})
	} else if inline := settings.Get("values"); inline.Text() != "" {
		values, errors := helm.ValuesIn(inline, r.app.Workspace().PlaceIn(inline))
		r.Values, r.Errors = append(r.Values, chart.Layer{Value: values}), append(r.Errors, errors...)
	}
	for _, asString := range [...]bool{false, true} { // Helm applies all of --set before --set-string
		for _, parameter := range settings.Get("parameters").Items() {
			if parameter.Get("forceString").IsTrue() == asString {
				r.addParameter(parameter)
			}
		}
	}
	for _, parameter := range settings.Get("fileParameters").Items() {
		r.addFileParameter(parameter)
	}
	if r.app.IsOutline() && r.Path == "" {
		return render.Built(r.files.Workspace, &render.File{}, "", r.Reads, func() []render.Resource { return nil })
	}
	return r.files.Charts.Unit(r.Release)
}

func (r *release) refuse(at *tree.Value, message string) {
	r.Errors = append(r.Errors, render.Failure(diag.CodeArgoCD, at.Pos(), message).Found...)
}

// locate returns the source and the folder that a file's name starts in, and the rest of the
// name. The folder is empty for a file of a remote chart. It reports false if the source is not at hand.
func (r *release) locate(written *tree.Value) (files deploy.Source, folder, name string, isAtHand bool) {
	first, rest, _ := strings.Cut(written.Text(), "/")
	ref, isRef := strings.CutPrefix(first, "$")
	i := slices.IndexFunc(r.app.sources, func(other *tree.Value) bool { return other.Get("ref").Text() == ref })
	switch {
	case isRef && i >= 0 && r.app.sources[i].Get("chart").Text() != "":
		r.refuse(written, "the source with the ref "+tree.Quote(ref)+" is a chart, from which Argo CD reads no files")
		return files, "", "", false
	case isRef && i >= 0:
		name = r.app.expand(r.source, tree.NewString(rest, written.Pos())).Text()
		files, isAtHand = open(r.app.Step, r.app.sources[i], r.app.namespace.Text(), name, path.Dir(name))
		return files, files.Root, name, isAtHand
	case isRef && !strings.Contains(ref, "ARGOCD_"):
		r.refuse(written, "no source of the Application has the ref "+tree.Quote(ref))
		return files, "", "", false
	}
	return r.files, r.Path, r.app.expand(r.source, written).Text(), true
}

func (r *release) addValueFile(written *tree.Value, mayBeMissing bool) {
	add := func(values *tree.Value) { r.Values = append(r.Values, chart.Layer{Value: values}) }
	if strings.Contains(written.Text(), "://") {
		if helm.IsURL(written.Text()) && !r.app.IsOutline() {
			add(r.files.Charts.RemoteValues(&r.Release, written))
		} else {
			add(tree.NewUnknown(written.Pos())) // a plugin of Helm reads it, such as secrets://
		}
		return
	}
	files, folder, name, isAtHand := r.locate(written)
	count := len(r.Values)
	switch {
	case !isAtHand || render.HasStandIn(name) || folder == "" && r.app.IsOutline():
		add(tree.NewUnknown(written.Pos()))
	case folder == "":
		if text, exists := files.Charts.File(r.Release, path.Clean(name)); exists {
			values, _ := chart.ParseValues("", text) // the chart is not the user's to mend
			add(cmp.Or(values, tree.NewObject(nil, tree.Pos{})))
		}
	default:
		for _, file := range matching(files, folder, name) {
			values, errors := helm.ValuesFile(files.Workspace, file)
			add(values)
			r.Reads, r.Errors = append(r.Reads, file), append(r.Errors, errors...)
		}
	}
	if len(r.Values) == count && !mayBeMissing {
		r.refuse(written, "the values file "+written.Show()+" does not exist in its source")
	}
}

// matching returns the files of a source that a name or a pattern stands for, in lexical order.
func matching(files deploy.Source, folder, name string) []string {
	if file, err := files.Join(folder, name); err == nil && files.Workspace.FS.IsFile(file) {
		return []string{file}
	}
	base, pattern := doublestar.SplitPattern(name)
	top, err := files.Join(folder, base)
	if err != nil || !strings.ContainsAny(pattern, "*?[{") {
		return nil
	}
	return slices.DeleteFunc(files.Files(top, func(string) bool { return true }), func(file string) bool {
		return !doublestar.MatchUnvalidated(path.Join(files.Relative(top), pattern), files.Relative(file))
	})
}

// addParameter escapes commas as Argo CD does, unless the value is a list in braces.
func (r *release) addParameter(parameter *tree.Value) {
	written := cmp.Or(parameter.Get("value"), tree.NewString("", parameter.Pos()))
	text := r.app.expand(r.source, tree.NewString(textOf(written), written.Pos())).Text()
	if !strings.HasPrefix(text, "{") || !strings.HasSuffix(text, "}") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, `\,`, ","), ",", `\,`)
	}
	layer := chart.Layer{Path: parameter.Get("name").Text(), Value: tree.NewString(text, tree.Pos{}).Replacing(written), As: chart.Set}
	if parameter.Get("forceString").IsTrue() {
		layer.As = chart.SetString
	}
	if layer.Path != "" {
		r.Values = append(r.Values, layer)
	}
}

func (r *release) addFileParameter(parameter *tree.Value) {
	written := cmp.Or(parameter.Get("path"), parameter)
	files, folder, name, isAtHand := r.locate(written)
	layer := chart.Layer{Path: parameter.Get("name").Text(), Value: tree.NewUnknown(written.Pos()), As: chart.SetFile}
	if isAtHand && folder != "" {
		file, _ := files.Join(folder, name) // one that leads elsewhere cannot be read
		text, err := files.Workspace.Text(file)
		if err != nil {
			r.refuse(written, "the file "+written.Show()+" does not exist in its source")
			return
		}
		layer.Value, r.Reads = tree.NewString(string(text), written.Pos()), append(r.Reads, file)
	}
	if layer.Path != "" {
		r.Values = append(r.Values, layer)
	}
}
