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
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

// State is one resource: as configured, as planned or as stored. The zero State
// is a resource that does not exist.
type State struct {
	// Manifest is null in a resource that was imported and not yet applied.
	Manifest tftypes.Value
	// Object never holds managedFields, nor a Secret's data and stringData.
	Object tftypes.Value
	// ComputedFields are paths, like spec.ports[*].nodePort, whose values others
	// may change. Nil stands for labels and annotations, unless ForceConflicts is set.
	ComputedFields []string
	// FieldManager is "Terraform" if it is empty.
	FieldManager   string
	ForceConflicts bool
	// Waits is set if a Wait follows each write. Only then is status unknown in the
	// plan of an update: otherwise apply returns before any controller has reacted.
	Waits bool
	// Private is for Terraform's private state. Every later release reads it.
	Private []byte
}

func (s State) exists() bool { return isSet(s.Manifest) || isSet(s.Object) }

func (s State) manager() string { return cmp.Or(s.FieldManager, "Terraform") }

func isSet(value tftypes.Value) bool { return value.Type() != nil && !value.IsNull() }

// treeOf reads a stored value, which was checked when it was planned.
func treeOf(value tftypes.Value) *tree.Value {
	if !isSet(value) {
		return nil
	}
	read, _ := tfvalue.Read(value)
	return read
}

// Validator checks a manifest beyond its fields and types. The Validator of
// package validate is one.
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
	Cluster   func(apiVersion, kind string) (*schema.Schema, error)
	Validator Validator
}

// Change is the result of Plan.
type Change struct {
	// Planned has an Object with unknowns exactly if the server must be written to.
	// Otherwise apply only has to store it.
	Planned State
	// Replace is set if the manifest names another object than before, or has a
	// name or namespace that is not known yet.
	Replace bool
}

// Plan plans a create or an update. It reads all of config but Object and
// Private. The paths of diagnostics lead into the manifest.
func (p Planner) Plan(prior, config State) (Change, diag.List) {
	change := Change{Planned: config}
	change.Planned.Object, change.Planned.Private = unknownValue(), nil
	written, found := tfvalue.Read(config.Manifest)
	policy, err := newPolicy(config, written)
	if err != nil {
		return change, append(found, failure(err))
	}
	var memory private
	if prior.exists() {
		if memory, err = readPrivate(prior.Private); err != nil {
			return change, append(found, failure(err))
		}
		change.Planned.Private = prior.Private
	}
	edit := edit{written: written, previous: treeOf(prior.Manifest), prior: prior.Object, policy: policy, waits: config.Waits}
	edit.drift = slices.DeleteFunc(memory.Drift, policy.tolerates)
	settled := prior.exists() && len(edit.drift) == 0 && prior.manager() == config.manager() &&
		!written.HasUnknown() && tree.Equal(written, edit.previous)

	var problems diag.List
	edit.kind, problems = p.kindOf(written)
	if found = append(found, problems...); found.HasErrors() {
		return change, found
	}
	edit.want, problems = edit.kind.conformed(written)
	found = append(found, problems...)
	if !settled {
		found = append(found, p.check(edit)...)
	}
	if found = findings.Sorted(found); found.HasErrors() {
		return change, found
	}

	change.Replace = prior.exists() && namesAnother(prior, written, edit.kind)
	switch {
	case settled:
		change.Planned.Object = prior.Object
	case !prior.exists() || change.Replace:
		change.Planned.Object = edit.shared().Created()
	default:
		change.Planned.Object = edit.shared().Updated()
	}
	if !settled && change.Planned.Object.IsFullyKnown() {
		change.Planned.Object = unknownValue()
	}
	return change, found
}

// check finds what would make the server refuse a write.
func (p Planner) check(e edit) diag.List {
	var found diag.List
	if p.Validator != nil && e.kind.Kind != nil {
		found = p.Validator.Validate((*manifest.Value)(e.kind.sendable(e.written)), e.kind.schema)
	}
	c := findings.New(e.written)
	metadata := e.written.Get("metadata")
	if e.written.Kind() == tree.Object && !metadata.IsUnknown() {
		said := slices.ContainsFunc(found, func(d diag.Diagnostic) bool {
			return d.Severity == diag.Error && (d.Path.String() == "metadata" || d.Path.String() == "metadata.name")
		})
		if isBlank(metadata.Get("name")) && !said && !e.want.Dig("metadata", "name").IsUnknown() {
			c.Errorf(diag.CodeRequired, "required field is missing").Below(diag.Key("metadata"), diag.Key("name")).
				WithHelp("server-side apply needs a name, and cannot use generateName")
		}
		if isBlank(metadata.Get("namespace")) && e.kind.scope() == kinds.Namespaced {
			c.Warnf(diag.CodeRequired, "is not set, so the object goes into the namespace %q", defaultNamespace).
				Below(diag.Key("metadata"), diag.Key("namespace"))
		}
	}
	for _, drifted := range e.drift {
		if isSecret(e.written) && fieldpath.Keys("data").Covers(diag.Path(drifted.Path)) { // no attribute of the plan shows it
			c.Warnf(diag.CodeValue, "was changed outside Terraform, and will be set back").Below(drifted.Path...)
		}
	}
	return append(found, c.Diagnostics()...)
}

// kindOf returns a kind with no schema where it can only be resolved at apply.
func (p Planner) kindOf(written *tree.Value) (kind, diag.List) {
	apiVersion, name, err := kinds.Identify(written)
	if errors.Is(err, kinds.ErrKindUnknown) {
		return kind{}, nil
	}
	if err != nil {
		return kind{}, diag.List{failure(err)}
	}
	found, missing, err := p.lookup(apiVersion, name)
	if found.Kind != nil {
		return found, nil
	}
	problem := failure(missing)
	if errors.Is(missing, schema.ErrNoSchema) {
		problem.Severity = diag.Warning
		problem.Help = "the manifest is not checked until apply; to check it now, give the provider its CRD"
		if err != nil {
			problem.Help += " (" + err.Error() + ")"
		}
	}
	return found, diag.List{problem}
}

// lookup returns the kind, or why Schemas lacks it and why the cluster could not be asked.
func (p Planner) lookup(apiVersion, name string) (found kind, missing, unreachable error) {
	missing = fmt.Errorf("%s in %s: %w", tree.Quote(name), tree.Quote(apiVersion), schema.ErrNoSchema)
	var s *schema.Schema
	if p.Schemas != nil {
		if s, missing = p.Schemas.Lookup(apiVersion, name); missing == nil {
			return kind{Kind: (*kinds.Handle)(s).Kind(), schema: s, stable: true}, nil, nil
		}
	}
	if p.Cluster != nil {
		s, unreachable = p.Cluster(apiVersion, name)
	}
	return kind{Kind: (*kinds.Handle)(s).Kind(), schema: s}, missing, unreachable
}

func failure(err error) diag.Diagnostic {
	problem := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeTerraform, Message: err.Error()}
	errors.As(err, &problem)
	return problem
}

func unknownValue() tftypes.Value {
	return tftypes.NewValue(tftypes.DynamicPseudoType, tftypes.UnknownValue)
}
