package morphcheck

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/morphcheck/morphcheck"

type layer struct {
	depth     int
	forbidden []string
}

// documentedLayers reads the table of packages on the architecture page.
func documentedLayers(t *testing.T) map[string]layer {
	page, err := os.ReadFile("docs/architecture.md")
	require.NoError(t, err)
	heavy := map[string]string{"CEL": "github.com/google/cel-go/", "client": "k8s.io/client-go/", "HCL": "github.com/hashicorp/hcl/",
		"kustomize": "sigs.k8s.io/kustomize/", "Helm": "helm.sh/helm/"}
	layers := map[string]layer{}
	for depth, row := range regexp.MustCompile("(?m)^\\|[^|]+\\|( `.*)? \\| (`.*) \\|(.*)\\|$").FindAllStringSubmatch(string(page), -1) {
		this := layer{depth: depth}
		for word, prefix := range heavy {
			if strings.Contains(row[3], word) {
				this.forbidden = append(this.forbidden, prefix)
			}
		}
		for column, parent := range []string{"", "internal/"} {
			for name := range strings.SplitSeq(row[column+1], ", ") {
				layers[parent+strings.Trim(name, " `")] = this
			}
		}
	}
	return layers
}

func isBelow(importPath, internalFolder string) bool {
	return strings.HasPrefix(importPath+"/", module+"/internal/"+internalFolder+"/")
}

func TestImportsFollowTheArchitecturePage(t *testing.T) {
	layers := documentedLayers(t)
	layerOf := func(importPath string) (layer, bool) {
		for folder := strings.TrimPrefix(importPath, module+"/"); folder != "."; folder = path.Dir(folder) {
			if found, listed := layers[folder]; listed {
				return found, true
			}
		}
		return layer{}, false
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		forTests := func(importPath string) bool { return strings.HasPrefix(importPath, module+"/internal/testkit/") }
		if paths[0] == module || forTests(paths[0]) {
			continue
		}
		own, listed := layerOf(paths[0])
		assert.True(t, listed, "%s is in no layer", paths[0])
		for _, dependency := range paths[1:] {
			if other, _ := layerOf(dependency); strings.HasPrefix(dependency, module) {
				assert.LessOrEqual(t, other.depth, own.depth, "%s imports %s", paths[0], dependency)
				assert.False(t, forTests(dependency) && paths[0] != module+"/bench", "%s imports %s", paths[0], dependency)
			}
			if isBelow(paths[0], "tree") || isBelow(paths[0], "source") {
				assert.False(t, isBelow(dependency, "kinds"), "%s imports %s", paths[0], dependency)
			}
			assert.False(t, slices.ContainsFunc(own.forbidden, func(prefix string) bool { return strings.HasPrefix(dependency, prefix) }),
				"%s links %s", paths[0], dependency)
		}
	}
}
