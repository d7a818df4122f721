package check

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// The reasons for passing over what only kustomize or Helm can make whole.
const (
	reasonKustomization = "is a kustomization, which is not rendered"
	reasonPatch         = "is a patch or an input that a kustomization lists"
	reasonTemplate      = "is a template of a Helm chart, which is not rendered"
)

func isUnrendered(reason string) bool {
	return reason == reasonKustomization || reason == reasonPatch || reason == reasonTemplate
}

// markUnrendered sets aside kustomizations, what they list as other than
// resources, and the templates of charts.
func markUnrendered(inputs []*input) {
	patches, resources := map[string]bool{}, map[string]bool{}
	charts := chartFinder{}
	for _, file := range inputs {
		switch name := filepath.Base(file.absolute); {
		case file.ignored != "" || file.absolute == "":
		case name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization":
			if kustomization := readKustomization(file); kustomization != nil {
				file.ignored = reasonKustomization
				mark(patches, file, listedPatches(kustomization))
				mark(resources, file, kustomization.Get("resources").Strings())
			}
		case !file.named && charts.holdsTemplates(filepath.Dir(file.absolute)):
			file.ignored = reasonTemplate
		}
	}
	for _, file := range inputs {
		if file.ignored == "" && patches[file.absolute] && !resources[file.absolute] {
			file.ignored = reasonPatch
		}
	}
}

func mark(set map[string]bool, kustomization *input, names []string) {
	for _, name := range names {
		set[filepath.Join(filepath.Dir(kustomization.absolute), filepath.FromSlash(name))] = true
	}
}

// readKustomization returns nil for a file that only has the name of one, such
// as Flux's resource, and for one whose syntax error should be reported.
func readKustomization(file *input) *tree.Value {
	text, err := file.read(new(yamljson.Buffer))
	if err != nil {
		return nil
	}
	for document := range yamljson.Split(file.name, text) {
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

// chartFinder remembers which folders are, or are below, a chart's templates.
type chartFinder map[string]bool

func (c chartFinder) holdsTemplates(folder string) bool {
	answer, known := c[folder]
	if parent := filepath.Dir(folder); !known && parent != folder {
		if filepath.Base(folder) == "templates" {
			_, err := os.Stat(filepath.Join(parent, "Chart.yaml"))
			answer = err == nil
		}
		answer = answer || c.holdsTemplates(parent)
		c[folder] = answer
	}
	return answer
}
