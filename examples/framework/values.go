package main

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	findings "github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/morph"
)

// attributes is a plan or a state. Package morph takes and gives tftypes values, so
// the resource uses the framework's Raw fields, and never converts to types.Dynamic.
type attributes map[string]tftypes.Value

// attributesOf returns none for a resource that does not exist.
func attributesOf(raw tftypes.Value) attributes {
	var all map[string]tftypes.Value
	_ = raw.As(&all) // a resource is always an object
	return all
}

// withObject returns a plan or a state with another value for the attribute object.
func withObject(raw, object tftypes.Value) tftypes.Value {
	changed := map[string]tftypes.Value(maps.Clone(attributesOf(raw)))
	changed["object"] = object
	return tftypes.NewValue(raw.Type(), changed)
}

// identity is that of the manifest or, after an import, of the object.
func (a attributes) identity() identity {
	source := a["manifest"]
	if source.IsNull() {
		source = a["object"]
	}
	read, _ := manifest.FromTerraform(source) // Planned reports what cannot be read
	return identity{read.APIVersion(), read.Kind(), read.Namespace(), read.Name()}
}

// options tell morph of the prior state, which may be empty, and of computed_fields.
func (a attributes) options(prior attributes) []morph.Option {
	options := []morph.Option{morph.Prior(prior["manifest"], prior["object"])}
	var items []tftypes.Value
	_ = a["computed_fields"].As(&items) // ModifyPlan has seen that it is known
	for _, item := range items {
		var field string
		_ = item.As(&field)
		options = append(options, morph.ComputedFields(field))
	}
	return options
}

// report adds each finding at its place in the manifest, and says whether one is an error.
func report(diagnostics *diag.Diagnostics, found findings.List) bool {
	for _, d := range found {
		at := path.Root("manifest")
		for _, step := range d.Path {
			if key, isKey := step.Key(); isKey {
				at = at.AtName(key)
			} else if index, isIndex := step.Index(); isIndex {
				at = at.AtTupleIndex(index)
			}
		}
		if d.Severity == findings.Error {
			diagnostics.AddAttributeError(at, "Invalid manifest", d.Error())
		} else {
			diagnostics.AddAttributeWarning(at, "Doubtful manifest", d.Error())
		}
	}
	return found.HasErrors()
}

func failed(diagnostics *diag.Diagnostics, summary string, err error) bool {
	if err != nil {
		diagnostics.AddError(summary, err.Error())
	}
	return err != nil
}
