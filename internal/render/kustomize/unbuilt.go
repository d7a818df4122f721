package kustomize

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// unbuiltFile is a file of resources or patches that only roots which were not built use.
type unbuiltFile struct {
	*file
	isPatch bool
	// namespace is the one that a kustomization gives its resources, if any.
	namespace *tree.Value
	// variables are like "$(NAME)", and stand for values that only a build knows.
	variables []string
}

// claimCommentedPatches takes the files that a list of patches names only in
// comments, as kubebuilder's do. They are no resources, though nothing else says so.
func (in *Input) claimCommentedPatches(k *kustomization) {
	isPatches := false
	for line := range strings.Lines(string(k.file.read().text)) {
		text := strings.Trim(line, "# \t\r\n")
		if item, isItem := strings.CutPrefix(text, "- "); !isItem {
			if key, isList := strings.CutSuffix(text, ":"); isList && slices.Contains(slices.Collect(topLevelKeys), key) {
				isPatches = strings.HasPrefix(key, "patches")
			}
		} else if isPatches {
			path := join(k.folder, strings.TrimSpace(strings.TrimPrefix(item, "path:")))
			if own := in.project.ofRun()[path]; own != nil && own.IsUnclaimed() {
				own.Owner, in.unbuilt[own] = in, unbuiltFile{file: in.project.file(path), isPatch: true}
			}
		}
	}
}

// splitUnbuilt reads resources as any file's are read, but expects kustomize to complete them.
func (in *Input) splitUnbuilt(own *render.File, f unbuiltFile, submit func(render.Batch)) error {
	if f.isPatch {
		submit(func() []render.Resource { return in.patches(f.file) })
		return nil
	}
	// A fault that stops the build is reported with its root.
	isBlamed := func(found diag.Diagnostic) bool { return in.blamed[found.Position] }
	return new(plain.Input).Split(own, func(batch render.Batch) {
		submit(func() []render.Resource {
			var resources []render.Resource
			for _, resource := range batch() {
				resource.Found = slices.DeleteFunc(slices.Clone(resource.Found), isBlamed)
				if resource.Value != nil && resource.Decide == nil {
					resource.Decide = f.leniently(resource, isBlamed)
				}
				if resource.Value != nil || len(resource.Found) > 0 {
					resources = append(resources, resource)
				}
			}
			return resources
		})
	})
}

func (f unbuiltFile) leniently(resource render.Resource, isBlamed func(diag.Diagnostic) bool) func(render.Judge) render.Verdict {
	return func(judge render.Judge) render.Verdict {
		value := resource.Value.Rewrite(func(inner *tree.Value) *tree.Value {
			if text := inner.Text(); strings.Contains(text, "$(") && slices.ContainsFunc(f.variables, func(name string) bool { return strings.Contains(text, name) }) {
				return tree.NewUnknown(inner.Pos())
			}
			return inner
		})
		if metadata := value.Get("metadata"); f.namespace != nil && metadata.Kind() == tree.Object {
			key := "namespace"
			if value.Get("kind").Text() == "Namespace" && value.Get("apiVersion").Text() == "v1" {
				key = "name"
			}
			value = value.With("metadata", metadata.With(key, f.namespace))
		}
		verdict := judge(render.Request{Value: value, Found: resource.Found})
		verdict.Diagnostics = slices.DeleteFunc(verdict.Diagnostics, isBlamed)
		for i, found := range verdict.Diagnostics {
			if found.Severity == diag.Error && verdict.Schema != nil && (found.Code == diag.CodeRequired || lacks(value, found.Path)) {
				verdict.Diagnostics[i].Severity = diag.Warning
				verdict.Diagnostics[i].Message += " (unless its kustomization, which is not built, sets it)"
			}
		}
		return verdict
	}
}

// lacks reports whether a path leads to a field that is not there.
func lacks(value *tree.Value, path diag.Path) bool {
	for _, step := range path {
		if key, isKey := step.Key(); isKey {
			if value.Kind() != tree.Object {
				return false
			}
			if value = value.Get(key); value == nil {
				return !strings.HasPrefix(key, "(") // or it stands for a hidden key
			}
		} else if index, _ := step.Index(); index < len(value.Items()) {
			value = value.Items()[index]
		} else {
			return false
		}
	}
	return false
}

// patches checks the fields and types of strategic merge patches. A patch is no
// resource, so it counts only if it has a mistake.
func (in *Input) patches(f *file) []render.Resource {
	var resources []render.Resource
	for _, patch := range f.read().parts {
		if patch.isOperation || patch.value.Kind() != tree.Object {
			continue
		}
		resource := in.resource(patch.value.Pos(), withoutDirectives(patch.value))
		resource.IsPatch = true
		resource.Decide = func(judge render.Judge) render.Verdict {
			verdict := judge(render.Request{Value: resource.Value, Client: &client.Client{Partial: true}, Create: true})
			verdict.Diagnostics = slices.DeleteFunc(verdict.Diagnostics, func(found diag.Diagnostic) bool {
				return found.Code != diag.CodeUnknownField && found.Code != diag.CodeType
			})
			if verdict.Schema == nil || !verdict.Diagnostics.HasErrors() {
				return render.Verdict{Skip: render.NotForCluster, Reason: "is a patch that no build applies, so only its fields and types are checked"}
			}
			return verdict
		}
		resources = append(resources, resource)
	}
	return resources
}

// withoutDirectives drops what tells kustomize how to merge, and what a patch deletes.
func withoutDirectives(patch *tree.Value) *tree.Value {
	return patch.Rewrite(func(inner *tree.Value) *tree.Value {
		if inner.Get("$patch").Text() == "delete" || inner.Get("$patch") != nil && inner.Len() == 1 {
			return tree.NewUnknown(inner.Pos())
		}
		return inner.MapFields(func(field tree.Field) *tree.Value {
			if field.Value.IsNull() || strings.HasPrefix(field.Key, "$") {
				return nil
			}
			return field.Value
		})
	})
}
