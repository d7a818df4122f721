// Package kustomize is the input for kustomizations.
package kustomize

import (
	"path/filepath"
	"strings"

	"github.com/morphcheck/morphcheck/internal/check/input"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Unbuilt is the input that sets aside kustomizations, and what they list as other than resources.
type Unbuilt struct{}

// IsKustomization reports whether a file has one of the names that kustomize looks for.
func IsKustomization(name string) bool {
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization"
}

// Claim sets the files aside.
func (Unbuilt) Claim(files *input.Files, _ *load.Catalog) error {
	patches, resources := map[string]bool{}, map[string]bool{}
	for file := range files.Unclaimed() {
		if !IsKustomization(filepath.Base(file.Absolute)) {
			continue
		}
		if kustomization := readKustomization(file); kustomization != nil {
			file.Ignored = "is a kustomization, which is not rendered"
			files.Note(input.NotRendered)
			mark(patches, file, listedPatches(kustomization))
			mark(resources, file, kustomization.Get("resources").Strings())
		}
	}
	for file := range files.Unclaimed() {
		if patches[file.Absolute] && !resources[file.Absolute] {
			file.Ignored = "is a patch or an input that a kustomization lists"
		}
	}
	return nil
}

// Split has nothing to do, since no file is claimed.
func (Unbuilt) Split(*input.File, func(input.Batch)) error { return nil }

func mark(set map[string]bool, kustomization *input.File, names []string) {
	for _, name := range names {
		set[filepath.Join(filepath.Dir(kustomization.Absolute), filepath.FromSlash(name))] = true
	}
}

// readKustomization returns nil for a file that only has the name of one, such
// as Flux's resource, and for one whose syntax error should be reported.
func readKustomization(file *input.File) *tree.Value {
	text, err := file.Read(new(yamljson.Buffer))
	if err != nil {
		return nil
	}
	for document := range yamljson.Split(file.Name, text) {
		switch value, problems := document.Parse(); {
		case problems.HasErrors():
			return nil
		case value == nil:
		case value.Get("apiVersion") == nil || isKustomizeConfig(value):
			return value
		default:
			return nil
		}
	}
	return nil
}

// isKustomizeConfig reports whether a document is for kustomize, not for a cluster.
func isKustomizeConfig(document *tree.Value) bool {
	apiVersion := document.Get("apiVersion").Text()
	return strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/") || apiVersion == "builtin"
}

func listedPatches(kustomization *tree.Value) []string {
	var names []string
	for _, key := range [...]string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "transformers", "generators", "configurations"} {
		for _, entry := range kustomization.Get(key).Items() {
			names = append(names, entry.Text(), entry.Get("path").Text())
		}
	}
	for _, key := range [...]string{"configMapGenerator", "secretGenerator"} {
		for _, generator := range kustomization.Get(key).Items() {
			for _, source := range generator.Get("files").Strings() {
				names = append(names, source[strings.IndexByte(source, '=')+1:])
			}
		}
	}
	return names
}
