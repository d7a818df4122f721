// Package argo follows what Argo CD deploys: an Application's directories, kustomizations
// and charts, and the Applications that an ApplicationSet generates from lists and from git.
package argo

import (
	"cmp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const group = "argoproj.io"

// Tool is Argo CD.
type Tool struct{}

// Code returns the code argo-cd.
func (Tool) Code() diag.Code { return diag.CodeArgoCD }

// Role says what a kind is to Argo CD.
func (Tool) Role(apiGroup, kind string) deploy.Role {
	if apiGroup == group && (kind == "Application" || kind == "ApplicationSet") {
		return deploy.Entry
	}
	return deploy.None
}

// Words returns the apiVersion of Argo CD's kinds.
func (Tool) Words(role deploy.Role) []string {
	if role == deploy.Entry {
		return []string{group + "/v1alpha1"}
	}
	return nil
}

// SourcePaths returns the paths of an Application's sources and of a set's generators, by their repository and by its revision.
func (Tool) SourcePaths(deployer *deploy.Object) map[string][]string {
	paths := map[string][]string{}
	deployer.Spec().Rewrite(func(part *tree.Value) *tree.Value {
		if address := part.Get("repoURL").Text(); address != "" && part.Get("chart") == nil {
			for _, key := range [...]string{deploy.RepositoryKey(address), revisionKey(part)} {
				paths[key] = append(paths[key], pathsOf(part)...)
			}
		}
		return part
	})
	return paths
}

func revisionOf(source *tree.Value) string {
	return textOf(cmp.Or(source.Get("targetRevision"), source.Get("revision")))
}

func revisionKey(source *tree.Value) string {
	return deploy.RepositoryKey(source.Get("repoURL").Text()) + " " + revisionOf(source)
}

// pathsOf returns the path of a source, or those of a git generator, up to where a pattern or a template starts.
func pathsOf(source *tree.Value) []string {
	var paths []string
	for _, holder := range append(append([]*tree.Value{source}, source.Get("directories").Items()...), source.Get("files").Items()...) {
		if path := holder.Get("path").Text(); strings.ContainsAny(path, "*?[{") {
			base, _ := doublestar.SplitPattern(path)
			paths = append(paths, base)
		} else if path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// Follow tells a step what its deployer sends.
func (Tool) Follow(step *deploy.Step) {
	if step.ID.Kind == "ApplicationSet" {
		followSet(step)
	} else {
		followApplication(step)
	}
}

// Review has nothing to do, since Applications do not name each other.
func (Tool) Review([]*deploy.Step) {}

// open returns the repository of a source or of a git generator. If it is not at hand, it reports why, and returns false.
func open(step *deploy.Step, source *tree.Value, reach string, paths ...string) (deploy.Source, bool) {
	address := source.Get("repoURL").Text()
	want := cache.Want{Kind: cache.Git, URL: address, Submodules: true}
	if revision := revisionOf(source); revision != "HEAD" {
		want.Ref = revision
	}
	paths = append(pathsOf(source), paths...)
	switch {
	case address == "":
		return deploy.Source{}, false // the schema refuses that
	case want.IsOCI():
		want.Kind, want.Submodules = cache.Artifact, false
	case step.IsThisRepository(address, deploy.RepositoryKey(address), paths...) && !step.IsOtherRevision(want.Ref, revisionKey(source), paths...):
		return step.Local(), true
	}
	return step.Pulled(want, source.Get("repoURL"), reach)
}

// textOf returns a scalar as text, and "" for none.
func textOf(value *tree.Value) string {
	if value.Kind() == tree.Number || value.Kind() == tree.Bool {
		return value.Literal()
	}
	return value.Text()
}

// mergePatch applies a JSON merge patch.
func mergePatch(value, patch *tree.Value) *tree.Value {
	if patch.Kind() != tree.Object || value.Kind() != tree.Object {
		return patch
	}
	for _, field := range patch.Fields() {
		if field.Value.IsNull() {
			value = value.Without(field.Key)
		} else {
			field.Value = mergePatch(value.Get(field.Key), field.Value)
			value = deploy.WithField(value, field)
		}
	}
	return value
}
