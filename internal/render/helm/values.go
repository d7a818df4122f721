package helm

import (
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/chart"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// ValuesFile reads a file of values. If that fails, the values are unknown, and the list says why.
func ValuesFile(files *workspace.Workspace, path string) (*tree.Value, diag.List) {
	name := files.Name(path)
	text, err := files.Text(path)
	if err != nil {
		return tree.NewUnknown(render.Start(name)), render.Failure(diag.CodeHelm, render.Start(name), "cannot read the values: "+source.Cause(err).Error()).Found
	}
	return parseValues(name, text, nil)
}

// RemoteValues returns the values at a URL. Until it is pulled they are unknown, and the release has a skipped result for them.
func (c *Charts) RemoteValues(release *Release, url *tree.Value) *tree.Value {
	if render.HasStandIn(url.Text()) {
		return tree.NewUnknown(url.Pos())
	}
	want := cache.Want{Kind: cache.File, URL: url.Text()}
	entry, err := c.workspace.Cache.Lookup(want)
	if err != nil {
		skipped := release.skipped(render.NotPulled, render.NotPulledReason(want, err))
		skipped.Pos = url.Pos()
		release.unpulled = append(release.unpulled, skipped)
		return tree.NewUnknown(url.Pos())
	}
	values, errors := ValuesFile(c.workspace, entry.Path)
	for _, found := range errors {
		message := fmt.Sprintf("%s (at line %d of the pulled file)", found.Message, found.Position.Line)
		release.Errors = append(release.Errors, render.Failure(found.Code, url.Pos(), message).Found...)
	}
	return render.Moved(values, func(tree.Pos) tree.Pos { return url.Pos() })
}

// ValuesIn reads the values that a string holds. Place maps its positions, as those of [workspace.Workspace.PlaceIn] do.
func ValuesIn(text *tree.Value, place func(tree.Pos) tree.Pos) (*tree.Value, diag.List) {
	if text.IsUnknown() || text.Text() == render.StandIn {
		return tree.NewUnknown(text.Pos()), nil
	}
	values, found := parseValues(text.Pos().Position().File, []byte(text.Text()), place)
	if text.IsSensitive() {
		values = values.AsSensitive()
	}
	return values, found
}

func parseValues(name string, text []byte, place func(tree.Pos) tree.Pos) (*tree.Value, diag.List) {
	values, found := chart.ParseValues(name, text)
	var errors diag.List
	for _, problem := range found {
		if place != nil {
			problem.Position = place(render.PosOf(problem.Position)).Position()
		}
		if problem.Severity == diag.Error {
			errors = append(errors, problem)
		}
	}
	switch {
	case len(errors) > 0:
		return tree.NewUnknown(render.PosOf(errors[0].Position)), errors
	case values == nil:
		return tree.NewObject(nil, tree.Pos{}), nil
	case place != nil:
		values = render.Moved(values, place)
	}
	return render.Decrypted(values), nil
}

// refused returns the unit of a release that is not rendered, since its values have errors.
func (c *Charts) refused(release Release) *render.Unit {
	errors := release.Errors
	release.Errors = nil
	unit := c.Unit(release)
	refused := render.Built(c.workspace, unit.File, unit.Folder, nil, func() (resources []render.Resource) {
		for _, found := range errors {
			resource := render.Resource{Pos: render.PosOf(found.Position), About: release.About, Sources: unit.Reads, Found: diag.List{found}, Lines: c.workspace.Lines()}
			resources = append(resources, resource) // with no excerpt, since any value may be a secret
		}
		return resources
	})
	refused.Reads = unit.Reads
	return refused
}
