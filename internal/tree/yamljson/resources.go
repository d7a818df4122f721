package yamljson

import (
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Resource is one Kubernetes object of a document, with what reading it found.
type Resource struct {
	Value *tree.Value
	// Warnings have paths that start at the resource.
	Warnings diag.List
}

// IsManifest reports whether a document is meant as a resource. Two of the three
// keys are enough, so that one misspelt key still fails.
func IsManifest(document *tree.Value) bool { return identifyingKeys(document) >= 2 }

func identifyingKeys(document *tree.Value) int {
	count := 0
	for _, key := range [...]string{"apiVersion", "kind", "metadata"} {
		if document.Get(key) != nil {
			count++
		}
	}
	return count
}

// Resources takes what Parse returns, and gives the document itself, the items
// of a List, or nothing if it is no manifest. The diagnostics belong to no resource.
func Resources(document *tree.Value, found diag.List) ([]Resource, diag.List) {
	if items := document.Items(); len(items) > 0 && identifyingKeys(items[0]) == 3 {
		return nil, diag.List{*syntaxError(document.Pos(), "kubectl does not read a bare list of resources",
			`make each a document, or the "items" of a resource of kind List`)}
	}
	if !IsManifest(document) {
		return nil, found
	}
	if document.Get("items").Len() > maxResources && strings.HasSuffix(document.Get("kind").Text(), "List") {
		return nil, diag.List{*tooManyResources(document.Pos(), "items for one List")}
	}
	return Flatten(document, found), nil
}

// Flatten returns the items of a List, or else the document itself, each with
// its share of the warnings.
func Flatten(document *tree.Value, warnings diag.List) []Resource {
	itemKind, named := strings.CutSuffix(document.Get("kind").Text(), "List")
	items := document.Get("items")
	if !named || items == nil || items.Kind() != tree.List && !items.IsNull() {
		return []Resource{{document, warnings}}
	}
	resources := make([]Resource, items.Len())
	for i, item := range items.Items() {
		if itemKind != "" && item.Kind() == tree.Object && item.Get("kind") == nil && item.Get("apiVersion") == nil {
			item = item.With("apiVersion", tree.NewString(document.Get("apiVersion").Text(), item.Pos())).
				With("kind", tree.NewString(itemKind, item.Pos()))
		}
		resources[i].Value = item
	}
	for _, warning := range warnings {
		owner := 0
		if path := warning.Path; len(path) > 1 && path[0] == diag.Key("items") {
			if i, isIndex := path[1].Index(); isIndex && i < len(resources) {
				owner, warning.Path = i, path[2:]
			}
		}
		if owner < len(resources) {
			resources[owner].Warnings = append(resources[owner].Warnings, warning)
		}
	}
	return resources
}
