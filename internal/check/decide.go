package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/deploy/flux"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// decide gives the verdict on a resource, with what its renderer has said of it.
func (r *Run) decide(ctx context.Context, from origin) render.Verdict {
	judge := func(request render.Request) render.Verdict { return r.judge(ctx, from, request) }
	switch {
	case from.Decide != nil:
		return r.unlessSkipped(from.Decide(judge))
	case from.Value == nil:
		return r.withoutValue(from.Resource)
	case from.IsPatch:
		return decidePatch(r.withAPIVersion(from), judge)
	}
	verdict := judge(render.Request{Value: from.Value, Found: from.Found})
	if from.Tool != "" && verdict.Schema == nil && from.By == render.AnyDeployer {
		return render.Verdict{Skip: render.NotForCluster, Reason: "is configuration for " + from.Tool + ", not a resource for a cluster"}
	}
	completedBy := from.CompletedBy
	if completedBy == "" && verdict.Diagnostics.HasErrors() && r.lacksParentsPatches(from) {
		completedBy = "a patch of the Kustomization that is to deploy it"
	}
	for i, found := range verdict.Diagnostics {
		if completedBy != "" && found.Severity == diag.Error && verdict.Schema != nil && (found.Code == diag.CodeRequired || lacks(verdict.Value, found.Path)) {
			verdict.Diagnostics[i].Severity = diag.Warning
			verdict.Diagnostics[i].Message += " (unless " + completedBy + " sets it)"
		}
	}
	return verdict
}

// lacksParentsPatches reports whether a resource is a Kustomization that is left out by a parent which patches its children.
func (r *Run) lacksParentsPatches(from origin) bool {
	return from.member.Deployer == nil && roleOf(from.Value) == deploy.Entry && from.Value.Get("kind").Text() == "Kustomization" &&
		r.side.plan.IsLeftOut(from.member.File.Path) && r.side.repository.Has(flux.PatchesChildren)
}

func (r *Run) unlessSkipped(verdict render.Verdict) render.Verdict {
	if verdict.Schema == nil && r.filters.skips(verdict.APIVersion, verdict.Kind) {
		verdict.Skip, verdict.Reason, verdict.Diagnostics = render.OnRequest, reasonSkipFlag, nil
	}
	return verdict
}

// withoutValue is the verdict on input that gave no object.
func (r *Run) withoutValue(resource *render.Resource) render.Verdict {
	verdict := render.Verdict{APIVersion: shown(resource.About, "apiVersion"), Kind: shown(resource.About, "kind"),
		Skip: resource.Skip, Reason: resource.Reason, Diagnostics: resource.Found}
	if resource.Warnings != nil && !r.options.RenderOnly && !r.options.TypesOnly && !r.options.IsUpgrade && !r.filters.ignores(diag.Diagnostic{Code: diag.CodeUnusedValue}) {
		verdict.Diagnostics = resource.Warnings()
	} else if resource.Found.HasErrors() {
		verdict.Reason = cmp.Or(verdict.Reason, "it cannot be read or rendered")
	}
	return verdict
}

// withAPIVersion gives a patch that names only a built-in kind the version of that kind.
func (r *Run) withAPIVersion(from origin) *tree.Value {
	kind := from.Value.Get("kind")
	if from.Value.Get("apiVersion") != nil || kind.Text() == "" {
		return from.Value
	}
	found, err := r.clusters[from.member.Cluster].Release.Registry.Find(kind.Text())
	if err != nil || !found.Kind().Builtin {
		return from.Value
	}
	return from.Value.With("apiVersion", tree.NewString(found.Kind().APIVersion, kind.Pos()))
}

// decidePatch checks the fields, types and values that a patch has. It is no resource, so it counts only if it has a mistake.
func decidePatch(patch *tree.Value, judge render.Judge) render.Verdict {
	verdict := judge(render.Request{Value: patch, Client: &client.Client{Partial: true}, Create: true})
	found := slices.DeleteFunc(verdict.Diagnostics, func(found diag.Diagnostic) bool {
		return found.Code != diag.CodeUnknownField && found.Code != diag.CodeType
	})
	// What the patch lacks may be anything, so a rule that reads it says nothing.
	open := patch.Rewrite(func(part *tree.Value) *tree.Value {
		if items := part.Items(); len(items) > 0 && items[0].Kind() == tree.Object {
			return tree.NewList(append(slices.Clip(items), tree.NewUnknown(part.Pos())), part.Pos())
		} else if part.Kind() == tree.Object {
			return part.AsOpen()
		}
		return part
	})
	for _, more := range judge(render.Request{Value: open, Client: &client.Client{}, Create: true}).Diagnostics {
		if more.Code == diag.CodeValue && more.Severity == diag.Error && isScalarAt(patch, more.Path) && !strings.HasPrefix(more.Path.String(), "metadata.name") {
			found = append(found, more)
		}
	}
	if verdict.Diagnostics = found; verdict.Schema == nil || !found.HasErrors() {
		return render.Verdict{Skip: render.NotForCluster, Reason: "is a patch that no build applies, so only what it sets is checked"}
	}
	return verdict
}

func isScalarAt(value *tree.Value, path diag.Path) bool {
	value = value.Follow(path)
	return value != nil && value.Kind() != tree.Object && value.Kind() != tree.List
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
