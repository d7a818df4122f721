package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// What no build covers is checked file by file, so that one fault hides no other.

// sharing tells which roots of a run use each file, and which of them are excluded.
type sharing struct {
	users      map[*file][]*root
	isExcluded map[*root]bool
}

// leaves reports whether a root leaves a file to another: one that is built, or else the first.
func (s *sharing) leaves(r *root, f *file) bool {
	return s != nil && (s.users[f][0] != r || slices.ContainsFunc(s.users[f], func(user *root) bool { return !s.isExcluded[user] && user.isBuilt() }))
}

// leftovers returns the resources and patches of a root that is not built. Shared may be nil.
func (r *root) leftovers(shared *sharing) (resources []render.Resource) {
	if (shared == nil || !shared.isExcluded[r]) && r.isBuilt() {
		return nil
	}
	seen := map[*file]bool{nil: true}
	for _, wanted := range [...]role{resourceRole, patchRole} {
		for _, u := range r.uses {
			if u.role != wanted || seen[u.body] || u.body.path == "" || u.body.isMadeUp || shared.leaves(r, u.body) {
				continue
			}
			if seen[u.body] = true; wanted == patchRole {
				resources = append(resources, r.patches(u)...)
			} else {
				resources = append(resources, r.unbuilt(u)...)
			}
		}
	}
	return resources
}

// unbuilt reads resources as any file's are read, but expects kustomize to complete them.
func (r *root) unbuilt(u use) (resources []render.Resource) {
	// A fault that stops the build is reported with its root.
	isAtFault := func(found diag.Diagnostic) bool {
		r.isBuilt()
		return slices.ContainsFunc(r.faults, func(other diag.Diagnostic) bool { return other.Position == found.Position })
	}
	// The fault itself passes here too if one of these resources deploys the root, as Flux's bootstrap does.
	isNew := func(found diag.Diagnostic) (diag.Diagnostic, bool) {
		return found, !isAtFault(found) || slices.ContainsFunc(r.faults, func(other diag.Diagnostic) bool {
			return other.Position == found.Position && other.Message == found.Message
		})
	}
	var namespace *tree.Value
	for _, k := range r.above(u.by) {
		namespace = cmp.Or(namespace, k.value.Get("namespace"))
	}
	for _, resource := range plain.Resources(r.project.workspace, u.body.path) {
		resource.Found = slices.DeleteFunc(slices.Clone(resource.Found), isAtFault)
		if resource.Value != nil {
			resource.Value = inNamespace(r.withoutVariables(resource.Value), namespace)
			resource.CompletedBy, resource.Relocate = "its kustomization, which is not built,", isNew
		}
		if resource.Anchor = u.anchor; resource.Value != nil || len(resource.Found) > 0 {
			resources = append(resources, resource.Hiding(r.hides))
		}
	}
	return resources
}

func inNamespace(value, namespace *tree.Value) *tree.Value {
	metadata, key := value.Get("metadata"), "namespace"
	if namespace == nil || metadata.Kind() != tree.Object {
		return value
	}
	if value.Get("kind").Text() == "Namespace" && value.Get("apiVersion").Text() == "v1" {
		key = "name"
	}
	return value.With("metadata", metadata.With(key, namespace))
}

// withoutVariables makes unknown each string with one of kustomize's vars in it, whose value only a whole build knows.
func (r *root) withoutVariables(value *tree.Value) *tree.Value {
	return render.WithUnknowns(value, func(text string) bool {
		return strings.Contains(text, "$(") && slices.ContainsFunc(r.uses, func(u use) bool {
			return u.key == "vars" && strings.Contains(text, "$("+u.value.Get("name").Text()+")")
		})
	})
}

// unappliedPatches checks the patches of a partial build that reach nothing in it, as they may reach what it lacks.
func (r *root) unappliedPatches(outputs []traced) (resources []render.Resource) {
	if !r.isBuilt() || !r.isPartial() {
		return nil
	}
	applied := map[*entry]bool{}
	for _, output := range outputs {
		for _, s := range output.sources {
			applied[s.entry] = true
		}
	}
	for _, u := range r.uses {
		if u.role == patchRole && u.body != nil && !applied[u.entry] {
			resources = append(resources, r.patches(u)...)
		}
	}
	return resources
}

// patches returns the patches of an entry, to be checked by themselves.
func (r *root) patches(u use) (resources []render.Resource) {
	for _, patch := range u.body.read().parts {
		value := patch.value
		if patch.isOperation {
			value = asMergePatch(patch.value, u.value.Get("target"))
		}
		if value.Kind() == tree.Object {
			resource := r.resource(render.Resource{Pos: patch.value.Pos(), Value: withoutDirectives(value), IsPatch: true, Anchor: u.anchor})
			resource.Root, resource.Sources = "", u.body.paths()
			if u.body.path == "" {
				resource.Sources = u.by.file.paths()
			}
			resources = append(resources, resource)
		}
	}
	return resources
}

// asMergePatch returns an object of the target's kind with just the field that a JSON operation sets. It has
// no apiVersion unless the target names its group. It is nil if the operation or the target says too little.
func asMergePatch(operation, target *tree.Value) *tree.Value {
	op, path, value := operation.Get("op").Text(), operation.Get("path"), operation.Get("value")
	keys := pointer(path)
	if op != "add" && op != "replace" || value == nil || len(keys) == 0 || keys[0] == "kind" || keys[0] == "apiVersion" || target.Get("kind").Text() == "" {
		return nil
	}
	for i, key := range slices.Backward(keys) {
		// A number is an index, except in the maps that often have one as a key.
		isIndex := key == "-" || strings.Trim(key, "0123456789") == ""
		if isIndex && i > 0 && !slices.Contains([]string{"data", "stringData", "binaryData", "labels", "annotations"}, keys[i-1]) {
			value = tree.NewList([]*tree.Value{value}, path.Pos())
		} else {
			value = tree.NewObject([]tree.Field{{Key: key, Pos: path.Pos(), Value: value}}, path.Pos())
		}
	}
	if group := target.Get("group").Text(); group != "" {
		value = value.With("apiVersion", tree.NewString(group+"/"+cmp.Or(target.Get("version").Text(), "v1"), target.Pos()))
	}
	return value.With("kind", target.Get("kind"))
}

// commentedPatches takes the files that a list of patches names only in
// comments, as kubebuilder's do. They are no resources, though nothing else says so.
func (p *Project) commentedPatches(files *render.Files, k *kustomization) (units []*render.Unit) {
	isPatches := false
	for line := range strings.Lines(string(k.file.read().text)) {
		text := strings.Trim(line, "# \t\r\n")
		if item, isItem := strings.CutPrefix(text, "- "); !isItem {
			if key, isList := strings.CutSuffix(text, ":"); isList && slices.Contains(slices.Collect(topLevelKeys), key) {
				isPatches = strings.HasPrefix(key, "patches")
			}
		} else if isPatches {
			if own := files.At(join(k.folder, strings.TrimSpace(strings.TrimPrefix(item, "path:")))); own != nil && own.IsUnclaimed() {
				r, u := p.rootOf(k), use{entry: &entry{body: p.file(own.Path)}}
				own.IsClaimed = true
				units = append(units, render.Built(p.workspace, own, k.folder, []string{own.Path}, func() []render.Resource { return r.patches(u) }))
			}
		}
	}
	return units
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
