// Package manifest reads Kubernetes objects from YAML, JSON, Go maps and
// Terraform values into one form, which keeps positions, exact numbers and
// unknowns. Packages morph and validate take it.
package manifest

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Value is a resource as it was written. It is immutable.
type Value value

// value keeps the internal name out of the documentation.
type value = tree.Value

// Parse reads the resources of a YAML or JSON file as kubectl does: each
// document, and each item of a List. The name appears in positions.
//
// A document with a syntax error gives a diagnostic, and the others are still
// returned. Empty documents are passed over; nothing else is.
func Parse(name string, data []byte) ([]*Value, diag.List) {
	text, err := yamljson.Text(data)
	if err != nil {
		return nil, diag.List{{Severity: diag.Error, Code: diag.CodeSyntax, Position: diag.Position{File: name}, Message: err.Error()}}
	}
	var values []*Value
	var found diag.List
	for document := range yamljson.Split(name, text) {
		parsed, diagnostics := source.Parse(document)
		found = append(found, diagnostics...)
		if parsed == nil {
			continue
		}
		for _, resource := range yamljson.Flatten(parsed, nil) {
			values = append(values, (*Value)(resource.Value))
		}
	}
	return values, found
}

// FromMap reads decoded JSON, such as the content of an Unstructured. Anything
// that JSON cannot hold is a diagnostic.
func FromMap(object map[string]any) (*Value, diag.List) {
	value, found := tree.FromGo(object)
	return (*Value)(value), found
}

// FromTerraform reads the value of a manifest attribute, unknowns included.
//
// Such a resource is judged as a provider applies it: primitives convert where
// nothing is lost, null in a declared field means omitted, and what server-side
// apply refuses is an error.
func FromTerraform(value tftypes.Value) (*Value, diag.List) {
	read, found := tfvalue.Read(value)
	return (*Value)(read), found
}

func (v *Value) text(keys ...string) string { return (*tree.Value)(v).Dig(keys...).Text() }

// APIVersion returns the apiVersion, or "" if that is not a known string.
func (v *Value) APIVersion() string { return v.text("apiVersion") }

// Kind returns the kind, or "".
func (v *Value) Kind() string { return v.text("kind") }

// Namespace returns metadata.namespace, or "".
func (v *Value) Namespace() string { return v.text("metadata", "namespace") }

// Name returns metadata.name, or "".
func (v *Value) Name() string { return v.text("metadata", "name") }

// Position returns where the value at path was written. For a field that is
// absent it returns the place of the nearest one that holds it.
func (v *Value) Position(path diag.Path) diag.Position {
	return (*tree.Value)(v).Locate(path, false).Position()
}
