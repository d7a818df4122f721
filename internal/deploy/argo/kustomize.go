package argo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/kustomize"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// kustomization returns the unit of a source that kustomize builds, once Argo CD has edited its file.
func (a *application) kustomization(source *tree.Value, files deploy.Source, folder string) *render.Unit {
	if !files.Kustomize.Has(folder) {
		a.Refuse(source.Get("path"), "the source has a kustomize block, but its path has no kustomization")
		return nil
	}
	edits := source.Get("kustomize")
	request := kustomize.Request{Folder: folder, Code: diag.CodeArgoCD, Edit: func(own *tree.Value) *tree.Value {
		a.refuseOverwriting(own, edits)
		for _, key := range [...]string{"namePrefix", "nameSuffix", "namespace"} {
			own = deploy.Setting(own, key, edits, key)
		}
		for _, image := range edits.Get("images").Items() {
			own = deploy.WithImage(own, imageOf(a.expand(source, image)))
		}
		for _, replica := range edits.Get("replicas").Items() {
			own = withReplica(own, replica)
		}
		own = a.withMetadata(own, source)
		own = deploy.Appending(own, "patches", edits.Get("patches").Items()...)
		for _, component := range edits.Get("components").Items() {
			path, _ := files.Join(folder, component.Text()) // the build refuses one that leads elsewhere
			isListed := slices.Contains(own.Get("components").Strings(), component.Text())
			if !isListed && (!edits.Get("ignoreMissingComponents").IsTrue() || files.Workspace.FS.IsDir(path)) {
				own = deploy.Appending(own, "components", component)
			}
		}
		return own
	}}
	if files.Kustomize.HasCharts(folder) && a.forbidsHelm() {
		a.Refuse(source.Get("path"), "its kustomization has helmCharts, which this Argo CD does not build").
			Help = "add --enable-helm to kustomize.buildOptions in the ConfigMap argocd-cm"
	}
	return files.Kustomize.Unit(request)
}

// forbidsHelm reports whether the cluster has Argo CD's settings, and they lack kustomize's flag for charts.
func (a *application) forbidsHelm() bool {
	settings := a.Consult(object.ID{Kind: "ConfigMap", Name: "argocd-cm"})
	if settings == nil || settings.Resource.CompletedBy != "" {
		return false
	}
	return !slices.ContainsFunc(settings.Value.Get("data").Fields(), func(field tree.Field) bool {
		options := field.Value.Text()
		return strings.HasPrefix(field.Key, "kustomize.buildOptions") && (strings.Contains(options, "--enable-helm") || render.HasStandIn(options))
	})
}

// refuseOverwriting reports the labels and annotations that "kustomize edit add" refuses, since the file has them already.
func (a *application) refuseOverwriting(own, edits *tree.Value) {
	for _, key := range [...]string{"commonLabels", "commonAnnotations"} {
		force := "forceCommon" + strings.TrimPrefix(key, "common")
		if edits.Get(force).IsTrue() || key == "commonLabels" && edits.Get("labelWithoutSelector").IsTrue() {
			continue
		}
		for _, field := range edits.Get(key).Fields() {
			if own.Dig(key, field.Key) != nil {
				a.Refuse(field.Value.At(field.Pos), "the kustomization has "+tree.Quote(field.Key)+" among its "+key+" already").Help = "set " + force + ": true"
			}
		}
	}
}

// imageOf reads the argument of "kustomize edit set image", such as "old=new:tag" or "name@digest".
func imageOf(written *tree.Value) *tree.Value {
	name, image, isRenamed := strings.Cut(written.Text(), "=")
	if !isRenamed {
		image = name
	}
	image, digest, _ := strings.Cut(image, "@")
	tag := ""
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		image, tag = image[:colon], image[colon+1:]
	}
	pairs := []any{"name", name, "newName", image}
	if !isRenamed {
		pairs = []any{"name", image}
	}
	return deploy.ObjectAt(written.Pos(), append(pairs, "newTag", tag, "digest", digest)...).MapFields(func(field tree.Field) *tree.Value {
		if field.Value.Text() == "" || field.Value.Text() == "*" { // which keeps what the kustomization has
			return nil
		}
		return field.Value
	})
}

func withReplica(own, replica *tree.Value) *tree.Value {
	if count, err := strconv.ParseInt(replica.Get("count").Text(), 10, 64); err == nil {
		replica = replica.With("count", tree.NewInt(count, replica.Get("count").Pos()))
	} else if render.HasStandIn(replica.Get("count").Text()) {
		return own
	}
	others := slices.DeleteFunc(slices.Clone(own.Get("replicas").Items()), func(other *tree.Value) bool { return tree.Equal(other.Get("name"), replica.Get("name")) })
	return deploy.Appending(own.Without("replicas"), "replicas", append(others, replica)...)
}

func (a *application) withMetadata(own, source *tree.Value) *tree.Value {
	edits := source.Get("kustomize")
	expanded := func(field tree.Field) *tree.Value { return a.expand(source, field.Value) }
	switch labels := edits.Get("commonLabels").MapFields(expanded); {
	case labels.Len() == 0:
	case edits.Get("labelWithoutSelector").IsTrue():
		own = deploy.Appending(own, "labels", deploy.ObjectAt(labels.Pos(), "pairs", labels, "includeTemplates", edits.Get("labelIncludeTemplates")))
	default:
		own = deploy.Overwriting(own, "commonLabels", labels)
	}
	annotations := edits.Get("commonAnnotations")
	if edits.Get("commonAnnotationsEnvsubst").IsTrue() {
		annotations = annotations.MapFields(expanded)
	}
	return deploy.Overwriting(own, "commonAnnotations", annotations)
}
