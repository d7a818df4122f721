// Package plan makes every decision of a Terraform resource that holds one
// Kubernetes manifest: plan, apply, read, import, move and upgrade. It has no
// client. A provider brings one, and passes values in and out.
//
// The resource has two dynamic attributes: manifest, which the user writes, and
// object, which is computed and typed by the kind's schema. The results keep
// Terraform's rules whatever the server does to a value: a plan holds when it is
// made again during apply, and apply keeps all that the plan called known.
package plan

import (
	"errors"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

// Validator checks a manifest beyond its fields and types. The Validator of
// package validate is one. If it also has that one's method ValidateApply, or else
// ValidateUpdate, a plan foresees the changes that the server refuses in place.
type Validator interface {
	Validate(*manifest.Value, *schema.Schema) diag.List
}

// Planner holds where schemas come from. Each field may be nil. It keeps nothing
// between calls, and is as safe for concurrent use as its fields are.
type Planner struct {
	// Schemas must be the same when a plan is made and when it is applied.
	Schemas *schema.Registry
	// Cluster is asked for a kind that Schemas lacks. It returns nil and no error
	// for a kind that the cluster lacks too. Since the same apply may change such a
	// schema, less of a planned object is known.
	Cluster func(apiVersion, kind string) (*schema.Schema, error)
	// ClusterRelease returns the built-in kinds of the cluster's own release, or nil if
	// that is not known. The Validator's rules then follow it. Types never do.
	ClusterRelease func() *schema.Registry
	// Serves reports whether the cluster serves a kind in a version now. A write repairs the
	// managedFields entries of the versions that a CRD has dropped.
	Serves    func(apiVersion, kind string) bool
	Validator Validator
	// NothingRead is set while the provider has not been asked to refresh any resource
	// since it was configured. That is how Plan knows a plan that Terraform makes again
	// during apply, in which an update must not become a replacement.
	NothingRead bool
}

// Change is the result of Plan.
type Change struct {
	// Planned has an Object with unknowns exactly if the server must be written to.
	// Otherwise apply only has to store it.
	Planned State
	// Replace is set if the manifest names another object than before, has a name or
	// namespace that is not known yet, or changes what OnImmutable says to replace for.
	Replace bool
}

// Plan plans a create or an update. It reads all of config but Object, Summary and Private.
//
// The path of a diagnostic leads into the manifest. With [diag.CodeTerraform] it is
// empty, or the name of the resource's argument, such as computed_fields.
func (p Planner) Plan(prior, config State) (Change, diag.List) {
	change := Change{Planned: config}
	change.Planned.Object, change.Planned.Summary, change.Planned.Private = unknownValue(), unknownSummary(), nil
	e, found := newEdit(prior, config)
	if found.HasErrors() {
		return change, found
	}
	k, problems := p.kindOf(e.written)
	if found = append(found, problems...); found.HasErrors() {
		return change, found
	}
	found = slices.Concat(found, e.fit(k), e.terminatingWarning())
	if prior.exists() {
		change.Planned.Private = e.memory.planned(prior.Private)
	}
	change.Replace = prior.exists() && namesAnother(prior, e.written, k)
	settled, inPlace := e.isSettled(), prior.exists() && !change.Replace
	if inPlace && !settled {
		e.removals = e.removalsIn(e.known())
	}
	if !settled {
		verdict, replace := p.judge(e, inPlace)
		change.Replace, inPlace = change.Replace || replace, inPlace && !replace
		if inPlace && e.keepsUngivenValues() { // what seems to be missing may be among them
			verdict = slices.DeleteFunc(verdict, func(d diag.Diagnostic) bool { return d.Code == diag.CodeRequired || d.Code == diag.CodeCEL })
		}
		found = slices.Concat(found, verdict, e.notices(inPlace))
	}
	if found = findings.Sorted(found); found.HasErrors() {
		return change, found
	}
	switch {
	case settled:
		change.Planned.Object, change.Planned.Summary = e.view.project(prior.Object, k.root()), e.settledSummary()
	case inPlace:
		change.Planned.Object, change.Planned.Summary = e.updated(p), e.updatedSummary()
	default:
		change.Planned.Object, change.Planned.Summary = e.created(), e.createdSummary()
	}
	return change, found
}

func failure(err error) diag.Diagnostic {
	problem := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform, Message: err.Error()}
	errors.As(err, &problem)
	return problem
}

// argumentError is a mistake in one of the resource's arguments.
func argumentError(argument, message string) diag.Diagnostic {
	return diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform, Path: diag.Path{diag.Key(argument)}, Message: message}
}

func unknownValue() tftypes.Value {
	return tftypes.NewValue(tftypes.DynamicPseudoType, tftypes.UnknownValue)
}

func unknown() *tree.Value { return tree.NewUnknown(tree.Pos{}) }

func newText(text string) *tree.Value { return tree.NewString(text, tree.Pos{}) }
