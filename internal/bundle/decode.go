// Package bundle reads the YAML in which software is shipped, and sorts its
// manifests into the stages in which they can be applied. It is the logic of the
// provider's functions decode and stages, which the checker evaluates too, so it
// links no client.
package bundle

import (
	"cmp"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Decode reads manifests as kubectl does. It passes over empty documents, and
// gives a List's items in its place. Positions are in a file of the given name.
// An error is a diag.Diagnostic, which has its line and never quotes the text.
func Decode(name, text string) ([]*tree.Value, error) {
	data, err := yamljson.Text([]byte(text))
	if err != nil {
		return nil, err
	}
	var manifests []*tree.Value
	for document := range yamljson.Split(name, data) {
		value, found := source.Parse(document)
		for _, problem := range found {
			if problem.Severity == diag.Error {
				return nil, problem
			}
		}
		if value.IsNull() {
			continue
		}
		if manifests, err = appendManifests(manifests, value, document.Start); err != nil {
			return nil, err
		}
	}
	return manifests, nil
}

// appendManifests adds a manifest, or those of a List, which may hold further Lists.
func appendManifests(manifests []*tree.Value, document *tree.Value, start tree.Pos) ([]*tree.Value, error) {
	for _, resource := range yamljson.Flatten(document, nil) {
		var err error
		if resource.Value != document {
			manifests, err = appendManifests(manifests, resource.Value, start)
		} else if err = identifiable(document, start); err == nil {
			manifests = append(manifests, document)
		}
		if err != nil {
			return nil, err
		}
	}
	return manifests, nil
}

func identifiable(manifest *tree.Value, start tree.Pos) error {
	if _, _, err := kinds.Identify(manifest); err == nil {
		return nil
	}
	return diag.Diagnostic{Severity: diag.Error, Code: diag.CodeRequired, Position: cmp.Or(manifest.Pos(), start).Position(),
		Message: "a manifest must be an object whose apiVersion and kind are strings"}
}
