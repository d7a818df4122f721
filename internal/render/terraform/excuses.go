package terraform

import (
	"cmp"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// withoutPlaceholders returns the release with the variables unknown whose values may be placeholders, or nil if it has none.
func (r *release) withoutPlaceholders() *manifests.Release {
	reevaluation := r.root.ReevaluationFor(r.resource)
	if reevaluation == nil {
		return nil
	}
	resources, _ := reevaluation.Block(r.resource.Block)
	if len(resources) == 0 {
		return nil
	}
	same := slices.IndexFunc(resources, func(other *manifests.Resource) bool { return other.Address == r.resource.Address })
	return resources[max(same, 0)].Release
}

// excuser returns a function that turns into a warning each error which the block's arguments let pass, or which rests on a placeholder.
func (r *release) excuser() func(found diag.Diagnostic, isInObject bool) diag.Diagnostic {
	written := r.resource.Release
	placeholders := sync.OnceValue(func() map[diag.Position]bool {
		places := placesOf(written)
		for place := range placesOf(cmp.Or(r.withoutPlaceholders(), written)) {
			delete(places, place)
		}
		return places
	})
	refusedAnyway := sync.OnceValue(func() map[errorKey]bool {
		settings, refused := settingsOf(r.withoutPlaceholders(), r.resource.Pos), diag.List{}
		settings.Path, settings.Want = r.settings.Path, r.settings.Want
		for _, resource := range r.charts.Unit(settings).Resources() {
			refused = append(refused, resource.Found...)
		}
		return keysOf(refused)
	})
	return func(found diag.Diagnostic, isInObject bool) diag.Diagnostic {
		var condition string
		switch {
		case found.Severity != diag.Error || r.unrendered != nil:
			return found
		case isInObject && written.IsPostRendered:
			condition = "unless postrender mends it"
		case isInObject && written.SkipsValidation && found.Code == diag.CodeUnknownField:
			condition = "disable_openapi_validation lets this pass"
		case placeholders()[found.Position], !isInObject && len(placeholders()) > 0 && !refusedAnyway()[keyOf(found)]:
			condition = r.root.ReevaluationFor(r.resource).Condition
		default:
			return found
		}
		found.Severity, found.Message = diag.Warning, found.Message+" ("+condition+")"
		return found
	}
}

// placesOf returns where the known parts of a release's name, namespace and values are written.
func placesOf(written *manifests.Release) map[diag.Position]bool {
	places := map[diag.Position]bool{}
	note := func(part *tree.Value) *tree.Value {
		if !part.IsUnknown() && part.Len() == 0 {
			places[part.Pos().Position()] = true
		}
		return part
	}
	note(written.Name)
	note(written.Namespace)
	for _, values := range written.Values {
		if values.Value.Rewrite(note); values.Path != "" {
			places[values.PathPos.Position()] = true
		}
	}
	return places
}
