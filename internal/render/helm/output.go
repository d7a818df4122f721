package helm

import (
	"errors"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/tree"
)

var errUnknownChart = errors.New("the chart's address or version is not known offline")

// IsURL reports whether a chart's repository is one that pull can read.
func IsURL(repository string) bool {
	scheme, _, _ := strings.Cut(repository, "://")
	return slices.Contains([]string{"http", "https", "oci"}, scheme)
}

// resources returns the release's own findings, and then its objects.
func (c *Charts) resources(loaded loadedChart, release Release, done rendering) []render.Resource {
	resources := slices.Clone(release.unpulled)
	for _, found := range done.Found {
		resources = append(resources, render.Resource{Pos: render.PosOf(found.Position), About: release.About, Found: diag.List{found}})
	}
	switch {
	case done.Skipped == "":
	case len(loaded.Missing()) > 0:
		resources = append(resources, release.skipped(render.NotPulled, release.missingReason(loaded.Missing()[0])))
	default:
		resources = append(resources, release.skipped(render.Unknown, done.Skipped))
	}
	if len(done.Objects) > 0 {
		resources = append(resources, render.Resource{Pos: release.Fallback, About: release.About, Warnings: done.unused})
	}
	for _, object := range done.Objects {
		if !object.IsTest || release.RunsTests {
			resources = append(resources, c.resource(object, release))
		}
	}
	for i := range resources {
		resources[i] = resources[i].WithLines(c.workspace.Lines()).Hiding(done.Hides)
	}
	return resources
}

func (r Release) missingReason(dependency chart.Dependency) string {
	want, _ := wantOf(dependency) // only a remote one can be missing
	reason := "the dependency " + render.NotPulledReason(want, cache.ErrNotPulled)
	if r.isUndeployed {
		reason += " --helm"
	}
	return reason
}

func (c *Charts) resource(object *chart.Object, release Release) render.Resource {
	resource := render.Resource{Pos: object.Value.Pos(), Template: object.Template, Value: object.Value, Name: object.Name, Found: object.Found,
		Delivery: render.Delivery{By: render.Helm, Client: release.Client, Namespace: release.Namespace}}
	isKept := object.Value.Dig("metadata", "annotations", "helm.sh/resource-policy").Text() == "keep"
	switch {
	case object.IsCRD:
		resource.Recreate = render.CreateOnly
	case object.IsHook:
		resource.Recreate = render.Always
	case !isKept:
		resource.IsPruned, resource.GoesWithDeployer = true, true
		resource.HowToKeep = "annotate it with helm.sh/resource-policy: keep"
	}
	resource.Relocate = func(found diag.Diagnostic) (diag.Diagnostic, bool) {
		path, isRendered := pathAt(object.Value, found)
		if !isRendered {
			return found, true
		}
		found.Path, path = path, found.Path
		found, holds := object.Blame(c.ctx, found)
		found.Path = path
		return found, holds
	}
	return resource
}

// pathAt returns the field of a rendered object that a finding stands at. That differs from the finding's
// own if the object is a deployer, whose field went into another. A patch's finding stands at none.
func pathAt(value *tree.Value, found diag.Diagnostic) (diag.Path, bool) {
	if value.Locate(found.Path, false).Position() == found.Position || value.Locate(found.Path, true).Position() == found.Position {
		return found.Path, true
	}
	var search func(value *tree.Value, path diag.Path) diag.Path
	search = func(value *tree.Value, path diag.Path) diag.Path {
		if value.Len() == 0 && value.Pos().Position() == found.Position {
			return slices.Clone(path)
		}
		for i, item := range value.Items() {
			if inner := search(item, append(path, diag.Index(i))); inner != nil {
				return inner
			}
		}
		for _, field := range value.Fields() {
			if inner := search(field.Value, append(path, diag.Key(field.Key))); inner != nil {
				return inner
			}
		}
		return nil
	}
	path := search(value, nil)
	return path, path != nil
}
