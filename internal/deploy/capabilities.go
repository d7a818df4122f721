package deploy

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// largestCRD bounds those that are parsed only to learn their versions.
const largestCRD = 512 << 10

// groupedHead matches the start of a manifest whose group has a dot, as each custom one has.
var groupedHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^apiVersion: *["']?([a-z0-9.-]+\.[a-z0-9-]+/\w+)["']? *\r?\nkind: *["']?(\w+)`)
})

// findCustomAPIs returns the APIs that the repository defines or uses. Its clusters serve them, so a chart may ask for them.
func (r *Repository) findCustomAPIs() []string {
	apis := slices.Concat(eachText(r, func(file *render.File, text []byte) (apis []string) {
		add := func(apiVersion, kind string) { apis = append(apis, apiVersion, apiVersion+"/"+kind) }
		for document := range yamljson.Split(file.Name, text) {
			head := groupedHead().FindSubmatch(document.Text[max(bytes.Index(document.Text, []byte("apiVersion:")), 0):])
			if head == nil {
				continue
			}
			if add(string(head[1]), string(head[2])); string(head[2]) == render.CRDKind && len(document.Text) <= largestCRD {
				crd, _ := document.Parse() // a syntax error fails when the file is judged
				for _, version := range crd.Dig("spec", "versions").Items() {
					add(kinds.JoinAPIVersion(crd.Dig("spec", "group").Text(), version.Get("name").Text()), crd.Dig("spec", "names", "kind").Text())
				}
			}
		}
		return apis
	})...)
	slices.Sort(apis)
	return slices.Compact(apis)
}

// withCustom adds the APIs of groups that are not built in. A manifest of a removed version brings none back.
func withCustom(builtIn, custom []string) []string {
	groupOf := func(api string) string {
		group, _, _ := strings.Cut(api, "/")
		return group
	}
	isBuiltIn := map[string]bool{}
	for _, api := range builtIn {
		isBuiltIn[groupOf(api)] = true
	}
	return slices.Concat(builtIn, slices.DeleteFunc(slices.Clone(custom), func(api string) bool { return isBuiltIn[groupOf(api)] }))
}
