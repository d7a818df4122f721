package argo

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// application is one Application that is being followed.
type application struct {
	*deploy.Step
	sources []*tree.Value
	// namespace is that of the destination, or nil.
	namespace *tree.Value
	options   deploy.SyncOptions
	// reads are the files that change its sources, and isChart is set if one of those is a chart.
	reads   []string
	isChart bool
}

func followApplication(step *deploy.Step) {
	spec := step.Spec()
	a := &application{Step: step, sources: spec.Get("sources").Items(), options: spec.Dig("syncPolicy", "syncOptions").Strings()}
	if single := cmp.Or(spec.Get("source"), spec.Dig("sourceHydrator", "drySource")); len(a.sources) == 0 && single != nil {
		a.sources = []*tree.Value{single}
	}
	if namespace := spec.Dig("destination", "namespace"); namespace.Text() != "" {
		a.namespace = namespace
	}
	a.refuseBrokenSpec()
	var units []*render.Unit
	for _, source := range a.sources {
		if unit := a.unitOf(source); unit != nil {
			units = append(units, unit)
		}
	}
	if len(units) > 0 {
		part := step.Send(render.Joined(units).Then(a.deliver), cmp.Or(a.sources[0].Get("targetRevision"), a.sources[0].Get("repoURL")))
		part.Reads, part.IsChart, part.Destination = slices.Concat(part.Reads, a.reads), a.isChart, a.destination()
	}
	if a.options.Get("CreateNamespace") == "true" && a.namespace != nil {
		created, metadata := deploy.Namespace(a.namespace), spec.Dig("syncPolicy", "managedNamespaceMetadata")
		created.Value, created.IsImplied = deploy.WithMetadata(created.Value, metadata), metadata.Len() == 0
		step.Generate(created).Destination = a.destination()
	}
}

// refuseBrokenSpec reports what the Application's schema allows, but Argo CD does not.
func (a *application) refuseBrokenSpec() {
	if a.Resource.CompletedBy != "" || a.Spec().Kind() != tree.Object {
		return
	}
	to := a.Spec().Get("destination")
	if to.Get("name").Text() != "" && to.Get("server").Text() != "" {
		a.Refuse(to.Get("name"), "the destination has both a name and a server").Help = "remove one of the two"
	}
	if len(a.sources) == 0 && !a.LacksParent() {
		a.Refuse(a.Spec(), "the Application has no source")
	}
}

// destination names the cluster that the objects go to, unless that is the one that Argo CD runs in.
func (a *application) destination() string {
	to := a.Spec().Get("destination")
	switch name := cmp.Or(to.Get("name").Text(), strings.TrimSuffix(to.Get("server").Text(), "/")); name {
	case "", "in-cluster", "https://kubernetes.default.svc", "https://kubernetes.default.svc:443", "https://kubernetes.default.svc.cluster.local", "https://kubernetes.default":
		return a.Part.Destination
	default:
		return render.Readable(strings.TrimPrefix(name, "https://"))
	}
}

// unitOf returns nil for a source that gives nothing, or that has been reported.
func (a *application) unitOf(source *tree.Value) *render.Unit {
	reach := a.namespace.Text()
	switch {
	case source.Get("chart").Text() != "":
		return a.remoteChart(source)
	case source.Get("path").Text() == "" && source.Get("ref") != nil:
		return nil
	case source.Get("path").Text() == "" && source.Get("repoURL").Text() != "" && !strings.HasPrefix(source.Get("repoURL").Text(), "oci://"):
		a.Refuse(source, "the source has neither a path nor a chart")
		return nil
	}
	files, isAtHand := open(a.Step, source, reach)
	if !isAtHand {
		return nil
	}
	folder := a.Folder(files, source.Get("path"), reach)
	if folder == "" {
		return nil
	}
	source = a.withOverrides(source, files, folder)
	hasChart, hasKustomization := files.Workspace.FS.IsFile(filepath.Join(folder, helm.ChartFile)), files.Kustomize.Has(folder)
	switch blocks := explicitTypes(source); {
	case len(blocks) > 1:
		a.Refuse(source.Get(blocks[1]), "the source has both "+blocks[0]+" and "+blocks[1]+", but can be of one type only")
	case slices.Contains(blocks, "plugin") && !hasChart && !hasKustomization:
		return a.pluginInput(source, files, folder)
	case slices.Contains(blocks, "plugin"): // most plugins start by building these, so they are still checked by themselves
		a.Skip(render.NotBuilt, source.Get("plugin"), "", needsPlugin) // its output may name any namespace
	case slices.Contains(blocks, "helm"), len(blocks) == 0 && hasChart:
		return a.localChart(source, files, folder)
	case slices.Contains(blocks, "kustomize"), len(blocks) == 0 && hasKustomization:
		return a.kustomization(source, files, folder)
	default:
		return a.directory(source, files, folder)
	}
	return nil
}

// explicitTypes returns the blocks of a source that say what it is. Argo CD drops a block
// that sets nothing, such as "directory: {recurse: false}", unless it is the plugin's.
func explicitTypes(source *tree.Value) []string {
	return slices.DeleteFunc([]string{"helm", "kustomize", "directory", "plugin"}, func(key string) bool {
		return source.Get(key).IsNull() || key != "plugin" && setsNothing(source.Get(key))
	})
}

func setsNothing(value *tree.Value) bool {
	hasSetting := slices.ContainsFunc(value.Fields(), func(field tree.Field) bool { return !setsNothing(field.Value) })
	return !hasSetting && !value.IsTrue() && value.Text() == "" && len(value.Items()) == 0
}

// withOverrides merges the files .argocd-source.yaml and .argocd-source-NAME.yaml over a source.
func (a *application) withOverrides(source *tree.Value, files deploy.Source, folder string) *tree.Value {
	for _, name := range [...]string{".argocd-source.yaml", ".argocd-source-" + a.ID.Name + ".yaml"} {
		if path := filepath.Join(folder, filepath.Base(name)); files.Workspace.FS.IsFile(path) {
			patch, errors := helm.ValuesFile(files.Workspace, path)
			for _, found := range errors {
				a.Refuse(patch, found.Message)
			}
			if a.reads = append(a.reads, path); len(errors) == 0 {
				source = mergePatch(source, patch.Without("repoURL", "path", "chart", "targetRevision"))
			}
		}
	}
	return source
}

// expand replaces the variables of Argo CD's build environment, such as $ARGOCD_APP_NAME.
func (a *application) expand(source, text *tree.Value) *tree.Value {
	if !strings.Contains(text.Text(), "$") {
		return text
	}
	return tree.NewString(os.Expand(text.Text(), func(name string) string {
		switch name {
		case "$":
			return "$"
		case "ARGOCD_APP_NAME":
			return a.ID.Name
		case "ARGOCD_APP_NAMESPACE":
			return a.namespace.Text()
		case "ARGOCD_APP_PROJECT_NAME":
			return a.Spec().Get("project").Text()
		case "ARGOCD_APP_SOURCE_PATH":
			return source.Get("path").Text()
		case "ARGOCD_APP_SOURCE_REPO_URL":
			return source.Get("repoURL").Text()
		case "ARGOCD_APP_SOURCE_TARGET_REVISION":
			return textOf(source.Get("targetRevision"))
		case "ARGOCD_APP_REVISION", "ARGOCD_APP_REVISION_SHORT", "ARGOCD_APP_REVISION_SHORT_8", "KUBE_VERSION", "KUBE_API_VERSIONS":
			return render.StandIn
		}
		return ""
	}), tree.Pos{}).Replacing(text)
}

// deliver says how each object is synced. Of two with one name, the last wins.
func (a *application) deliver(resources []render.Resource) (kept []render.Resource) {
	places := map[object.ID]int{}
	for _, resource := range resources {
		if resource.Value == nil || resource.IsPatch {
			kept = append(kept, resource)
			continue
		}
		if resource.Value.Dig("metadata", "annotations", "argocd.argoproj.io/hook").Text() == "Skip" {
			resource.IsImplied = true
		}
		resource.Sources, resource.Delivery = slices.Concat(resource.Sources, a.reads), a.delivery(&resource)
		id, isNamed := object.IDOf(resource.Complete(resource.Value, kinds.Namespaced), kinds.Namespaced)
		earlier, isRepeated := places[id]
		if !isNamed || !isRepeated || render.HasStandIn(id.Name) {
			places[id], kept = len(kept), append(kept, resource)
			continue
		}
		path, first := diag.Path{diag.Key("metadata"), diag.Key("name")}, kept[earlier].Pos.Position()
		resource.Found = slices.Concat(resource.Found, diag.List{{Severity: diag.Warning, Code: diag.CodeDuplicate, Path: path, Position: resource.Value.Locate(path, false).Position(),
			Message: fmt.Sprintf("the Application has the same object at %s:%d, and syncs only this one", first.File, first.Line), Help: "rename or remove one of the two"}})
		kept[earlier] = resource
	}
	return kept
}

func (a *application) delivery(resource *render.Resource) render.Delivery {
	// Force counts only on the object itself.
	shared := slices.DeleteFunc(slices.Clone(a.options), func(option string) bool { return strings.HasPrefix(option, "Force=") })
	options := slices.Concat(deploy.SyncOptionsOf(resource.Value), shared)
	delivery := options.Deliver(render.Delivery{By: render.ArgoCD, Namespace: a.namespace, NeedsNamespace: resource.CompletedBy == ""})
	if options.Get("ServerSideApply") == "true" && options.Get("Validate") == "false" {
		resource.CompletedBy = cmp.Or(resource.CompletedBy, "the object in the cluster, to which Argo CD applies a part,")
	}
	if deploy.IsHook(resource.Value) {
		if !outlivesSync(resource.Value) {
			delivery.Recreate = render.Always
		}
		return delivery
	}
	if options.Get("Replace") != "true" { // only a hook's generateName is made into a name
		applying := *delivery.Client
		applying.NeedsName, delivery.Client = true, &applying
	}
	isKept := resource.Value.Dig("metadata", "annotations", "helm.sh/resource-policy").Text() == "keep"
	delivery.IsPruned = Prunes(a.Object, resource.Value)
	delivery.GoesWithDeployer = !protects(options, "Delete") && !isKept && a.hasFinalizer()
	delivery.HowToKeep = "annotate it with argocd.argoproj.io/sync-options: Prune=false,Delete=false"
	return delivery
}

// outlivesSync reports whether a hook that has succeeded is still there at the next sync, which then updates it.
func outlivesSync(hook *tree.Value) bool {
	annotations := hook.Dig("metadata", "annotations")
	policy := annotations.Get("argocd.argoproj.io/hook-delete-policy").Text() + annotations.Get("helm.sh/hook-delete-policy").Text()
	return policy == "HookFailed" || policy == "hook-failed"
}

// Prunes reports whether an Application by itself deletes an object that has left its output.
func Prunes(application *deploy.Object, live *tree.Value) bool {
	policy := application.Spec().Get("syncPolicy")
	automated, options := policy.Get("automated"), slices.Concat(deploy.SyncOptionsOf(live), policy.Get("syncOptions").Strings())
	return automated.Get("prune").IsTrue() && (automated.Get("enabled").IsNull() || automated.Get("enabled").IsTrue()) && !protects(options, "Prune")
}

func protects(options deploy.SyncOptions, name string) bool {
	return options.Get(name) == "false" || options.Get(name) == "confirm"
}

// hasFinalizer reports whether Argo CD deletes the Application's objects with it. A set gives one to an Application that has none.
func (a *application) hasFinalizer() bool {
	const finalizer = "resources-finalizer.argocd.argoproj.io"
	own := a.Value.Dig("metadata", "finalizers").Strings()
	if set := a.Parent(); len(own) == 0 && set != nil && set.ID.Kind == "ApplicationSet" {
		return !set.Spec().Dig("syncPolicy", "preserveResourcesOnDeletion").IsTrue()
	}
	return slices.ContainsFunc(own, func(name string) bool { return strings.HasPrefix(name, finalizer) })
}
