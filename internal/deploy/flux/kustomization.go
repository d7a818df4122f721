package flux

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/kustomize"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

var serverSide = client.Client{Name: "Flux", Operation: findings.Apply, NeedsName: true}

func followKustomization(step *deploy.Step) {
	spec := step.Spec()
	ref, reach := spec.Get("sourceRef"), spec.Get("targetNamespace").Text()
	files, isAtHand := open(step, reference{id: sourceID(ref, step.ID.Namespace), at: ref.Get("name"), paths: []string{spec.Get("path").Text()}, reach: reach})
	if !isAtHand {
		return
	}
	folder := step.Folder(files.Source, spec.Get("path"), reach)
	if folder == "" {
		return
	}
	if files.hidesAll(folder) {
		step.Refuse(spec.Get("path"), "the source leaves out the path "+spec.Get("path").Show()).Help = "add it to .sourceignore with a ! before it"
		return
	}
	for _, component := range spec.Get("components").Items() {
		if strings.Contains(component.Text(), "://") {
			step.Refuse(component, "a component of a Kustomization must be a folder of its source").Help = "list a remote one in a kustomization.yaml"
		}
	}
	request := kustomize.Request{Folder: folder, Code: diag.CodeFlux, AsFlux: true, Edit: func(own *tree.Value) *tree.Value { return edited(own, spec, files, folder) }}
	if !files.Kustomize.Has(folder) {
		request.Resources = files.resourcesIn(folder)
	}
	unit := files.merges.traced(files.Kustomize.Unit(request))
	if i := slices.IndexFunc(unit.Reads, files.ignore.certainlyHides); i >= 0 {
		step.Refuse(spec.Get("path"), "its build needs "+files.Workspace.Name(unit.Reads[i])+", which the source leaves out").
			Help = "add the file to .sourceignore with a ! before it"
	}
	a := applier{step: step, variables: variablesOf(step), lacksParent: step.LacksParent()}
	part := step.Send(unit.Then(a.apply), spec.Get("path"))
	part.Destination = destination(step)
	if slices.ContainsFunc(step.Resource.Sources, func(own string) bool { return slices.Contains(unit.Reads, own) }) || step.Resource.IsImplied {
		part.Starts = folder
	}
}

// hidesAll reports whether a folder has files, but none of them is in the artifact. Then the folder is not either.
func (s source) hidesAll(folder string) bool {
	if folder == s.Root || !s.ignore.certainlyHides(filepath.Join(folder, "kustomization.yaml")) {
		return false
	}
	files := s.Files(folder, func(string) bool { return true })
	return len(files) > 0 && !slices.ContainsFunc(files, func(path string) bool { return !s.ignore.certainlyHides(path) })
}

// resourcesIn returns what Flux lists in the kustomization that it generates for a folder.
func (s source) resourcesIn(folder string) []string {
	var folders []string
	files := s.Files(folder, func(inner string) bool {
		isResource := s.Kustomize.Has(inner) && !s.ignore.hides(filepath.Join(inner, "kustomization.yaml"))
		if isResource {
			folders = append(folders, inner)
		}
		return !isResource
	})
	files = slices.DeleteFunc(files, func(path string) bool {
		return filepath.Ext(path) != ".yaml" && filepath.Ext(path) != ".yml" || s.ignore.hides(path)
	})
	return slices.Sorted(slices.Values(slices.Concat(files, folders)))
}

// edited puts a Kustomization's settings into the kustomization itself, so a prefix replaces the file's own.
func edited(own, spec *tree.Value, files source, folder string) *tree.Value {
	own = deploy.Setting(own, "namespace", spec, "targetNamespace")
	own = deploy.Setting(own, "namePrefix", spec, "namePrefix")
	own = deploy.Setting(own, "nameSuffix", spec, "nameSuffix")
	for _, component := range spec.Get("components").Items() {
		path, _ := files.Join(folder, component.Text()) // the build refuses one that leads elsewhere
		if !spec.Get("ignoreMissingComponents").IsTrue() || files.Workspace.FS.IsDir(path) {
			own = deploy.Appending(own, "components", component)
		}
	}
	return withPatches(own, spec)
}

// withPatches adds the patches and images of a Kustomization or of a post-renderer.
func withPatches(own, spec *tree.Value) *tree.Value {
	for _, patch := range spec.Get("patches").Items() {
		if patch.Get("patch").Text() != "" {
			own = deploy.Appending(own, "patches", patch.Without("options", "path"))
		}
	}
	for _, image := range spec.Get("images").Items() {
		own = deploy.WithImage(own, image)
	}
	return own
}

// hideSecretEdits marks the strings into which kustomize has put a setting that a Secret's variable has filled in.
func hideSecretEdits(resources []render.Resource, spec *tree.Value) {
	var secrets []string
	for _, key := range [...]string{"targetNamespace", "namePrefix", "nameSuffix", "images"} {
		spec.Get(key).Rewrite(func(part *tree.Value) *tree.Value {
			if part.IsSensitive() && part.Text() != "" {
				secrets = append(secrets, part.Text())
			}
			return part
		})
	}
	for i := 0; len(secrets) > 0 && i < len(resources); i++ {
		resources[i].Value = resources[i].Value.Rewrite(func(part *tree.Value) *tree.Value {
			if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(part.Text(), secret) }) {
				return part.AsSensitive()
			}
			return part
		})
	}
}

// applier does what kustomize-controller does to the objects of a build.
type applier struct {
	step *deploy.Step
	// variables is nil if nothing is substituted.
	variables   *variables
	lacksParent bool
}

func (a applier) apply(resources []render.Resource) []render.Resource {
	owner := ownerLabels(a.step)
	hideSecretEdits(resources, a.step.Spec())
	for i := range resources {
		resource := &resources[i]
		if resource.Value.Kind() != tree.Object {
			continue
		}
		a.decrypt(resource)
		if a.variables != nil && !deploy.HasFluxMark(resource.Value, "substitute", "disabled") {
			*resource = a.variables.substitute(*resource)
		}
		if resource.IsPatch {
			continue
		}
		if resource.Value.Get("kind").Text() != render.CRDKind {
			resource.Value = resource.Value.Without("status")
		}
		resource.Value = deploy.WithMetadata(deploy.WithMetadata(resource.Value, a.step.Spec().Get("commonMetadata")), owner)
		resource.Delivery = a.delivery(resource)
		if deploy.HasFluxMark(resource.Value, "reconcile", "disabled") || deploy.HasFluxMark(resource.Value, "ssa", "Ignore") {
			resource.IsImplied, resource.IsPruned, resource.GoesWithDeployer = true, false, false
		}
	}
	return resources
}

func (a applier) decrypt(resource *render.Resource) {
	value := resource.Value
	if !render.IsEncrypted(value) {
		return
	}
	if a.step.Spec().Get("decryption") == nil && value.Get("kind").Text() == "Secret" && !a.lacksParent {
		found := render.Failure(diag.CodeFlux, value.Locate(diag.Path{diag.Key("sops")}, true),
			"the Secret is encrypted with SOPS, but the "+a.step.String()+" has no decryption").Found
		found[0].Help = "set spec.decryption.provider to sops there"
		resource.Found = slices.Concat(resource.Found, found)
	}
	resource.Value = render.Decrypted(value)
}

func (a applier) delivery(resource *render.Resource) render.Delivery {
	spec := a.step.Spec()
	// A file of a build that has failed lacks what the build would have given it.
	delivery := render.Delivery{By: render.Flux, Client: &serverSide, NeedsNamespace: resource.CompletedBy == "" && !a.lacksParent}
	if spec.Get("force").IsTrue() {
		delivery.Recreate = render.IfRefused
	}
	if !deploy.HasFluxMark(resource.Value, "prune", "disabled") && !spec.Get("suspend").IsTrue() {
		policy := cmp.Or(spec.Get("deletionPolicy").Text(), "MirrorPrune")
		delivery.IsPruned = Prunes(a.step.Object, resource.Value)
		delivery.GoesWithDeployer = policy == "MirrorPrune" && delivery.IsPruned || policy == "Delete" || policy == "WaitForTermination"
		delivery.HowToKeep = "annotate it with " + deploy.FluxMarks + "prune: disabled"
	}
	return deploy.WithFluxMarks(resource.Value, delivery)
}

// Prunes reports whether a Kustomization deletes an object that has left its output.
func Prunes(kustomization *deploy.Object, live *tree.Value) bool {
	spec := kustomization.Spec()
	return spec.Get("prune").IsTrue() && !spec.Get("suspend").IsTrue() && !deploy.HasFluxMark(live, "prune", "disabled")
}

// followInstance makes the source and the Kustomization that the Flux Operator bootstraps a cluster with.
func followInstance(step *deploy.Step) {
	sync := step.Spec().Get("sync")
	if sync.Get("url") == nil {
		return
	}
	at, name := sync.Pos(), cmp.Or(sync.Get("name").Text(), step.ID.Namespace)
	metadata := deploy.ObjectAt(at, "name", name, "namespace", step.ID.Namespace)
	made := []render.Resource{
		{Pos: at, IsImplied: true, Value: deploy.ObjectAt(at, "apiVersion", sourceGroup+"/v1", "kind", sync.Get("kind"), "metadata", metadata,
			"spec", deploy.ObjectAt(at, "url", sync.Get("url"), "ref", deploy.ObjectAt(at, refKey(sync), sync.Get("ref"))))},
		{Pos: cmp.Or(sync.Get("path"), sync.Get("url")).Pos(), IsImplied: true, Value: deploy.ObjectAt(at, "apiVersion", kustomizeGroup+"/v1", "kind", "Kustomization", "metadata", metadata,
			"spec", deploy.ObjectAt(at, "path", sync.Get("path"), "prune", tree.NewBool(true, at), "deletionPolicy", "Orphan",
				"sourceRef", deploy.ObjectAt(at, "kind", sync.Get("kind"), "name", name)))},
	}
	var edits *tree.Value
	for _, patch := range step.Spec().Dig("kustomize", "patches").Items() {
		if kind := patch.Dig("target", "kind").Text(); kind == "Kustomization" || strings.HasSuffix(kind, "Repository") {
			edits = deploy.Appending(edits, "patches", patch)
		}
	}
	if edits != nil {
		made = step.Local().Kustomize.Transform(made, edits, diag.CodeFlux)
	}
	step.Generate(made...)
}

func refKey(sync *tree.Value) string {
	if sync.Get("kind").Text() == "OCIRepository" {
		return "tag"
	}
	return "name"
}
