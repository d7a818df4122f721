package kustomize

import (
	"bytes"
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Flux and Argo CD build roots in ways of their own. What a project says of them
// is looked for only when a finding hangs on it.

const (
	fluxGroup = "kustomize.toolkit.fluxcd.io/"
	argoGroup = "argoproj.io/"
	// largestSearched is more than a script or a file of Flux's or Argo CD's resources has.
	largestSearched = 1 << 20
)

// scope is the folders that belong to the project of a folder.
type scope struct {
	folders []string
	// limit is negative for a repository, which is searched whole.
	limit int
}

func (p *project) scopeOf(folder string) scope {
	repository, outermost := p.climb(folder)
	if repository == "" {
		return scope{p.neighbourhood(folder, outermost), nearbyFolders}
	}
	return scope{[]string{repository, filepath.Join(repository, ".github")}, -1}
}

// eachText passes the files of a scope that are wanted by their name to visit, until that returns false.
func (p *project) eachText(within scope, wants func(name string) bool, visit func(path string, text []byte) bool) {
	searched, goesOn := map[string]bool{}, true
	for i := 0; i < len(within.folders) && goesOn; i++ {
		p.walk(within.folders[i], searched, within.limit, func(folder, name string) bool {
			if path := filepath.Join(folder, name); wants(name) {
				text, _ := p.fs.ReadFile(path, largestSearched) // what cannot be read shows nothing
				goesOn = visit(path, text)
			}
			return goesOn
		})
	}
}

// liftsRestrictor reports whether the project of a folder shows that it is built
// with files from outside a kustomization's own folder allowed: by Flux, which
// always allows them, or with kustomize's flag.
func (p *project) liftsRestrictor(folder string) bool {
	within := p.scopeOf(folder)
	key := strings.Join(within.folders, "\x00")
	if _, known := p.lifted[key]; !known {
		p.lifted[key] = false
		p.eachText(within, func(string) bool { return true }, func(_ string, text []byte) bool {
			p.lifted[key] = bytes.Contains(text, []byte(fluxGroup)) || bytes.Contains(text, []byte("LoadRestrictionsNone"))
			return !p.lifted[key]
		})
	}
	return p.lifted[key]
}

// latePatch is one that a Kustomization of Flux or an Application of Argo CD applies after the build.
type latePatch struct {
	pos tree.Pos
	// kind and name select resources. Name is nil for any.
	kind   string
	name   *regexp.Regexp
	fields *tree.Value
}

// setLater returns a function that finds the late patch which would give a resource a field.
// Which folders such a patch reaches is not known offline.
func (p *project) setLater(folder string) func(resource *tree.Value, path diag.Path) (diag.Position, bool) {
	within := p.scopeOf(folder)
	patches := sync.OnceValue(func() []latePatch {
		var found []latePatch
		p.eachText(within, yamljson.HasManifestExtension, func(path string, text []byte) bool {
			if bytes.Contains(text, []byte("patches")) && (bytes.Contains(text, []byte(fluxGroup)) || bytes.Contains(text, []byte(argoGroup))) {
				for document := range yamljson.Split(p.nameOf(path), text) {
					value, _ := document.Parse()
					if apiVersion := value.Get("apiVersion").Text(); strings.HasPrefix(apiVersion, fluxGroup) || strings.HasPrefix(apiVersion, argoGroup) {
						found = appendLatePatches(found, value, tree.Pos{})
					}
				}
			}
			return true
		})
		return found
	})
	return func(resource *tree.Value, path diag.Path) (diag.Position, bool) {
		for _, patch := range patches() {
			if patch.kind == resource.Get("kind").Text() && sets(patch.fields, path) &&
				(patch.name == nil || patch.name.MatchString(resource.Dig("metadata", "name").Text())) {
				return patch.pos.Position(), true
			}
		}
		return diag.Position{}, false
	}
}

// appendLatePatches also finds the patches that a patch gives to other Kustomizations. Those stand at outer.
func appendLatePatches(found []latePatch, holder *tree.Value, outer tree.Pos) []latePatch {
	holder.Rewrite(func(item *tree.Value) *tree.Value {
		for document := range yamljson.Split("", []byte(item.Get("patch").Text())) {
			body, _ := document.Parse()
			patch := latePatch{pos: cmp.Or(outer, item.Pos()), kind: cmp.Or(item.Dig("target", "kind"), body.Get("kind")).Text(), fields: body}
			if body.Kind() == tree.List {
				patch.fields = nil
				for _, operation := range body.Items() {
					patch.fields = operated(patch.fields, operation)
				}
			}
			name := item.Dig("target", "name").Text()
			if item.Get("target") == nil {
				name = regexp.QuoteMeta(body.Dig("metadata", "name").Text())
			}
			if name != "" {
				patch.name, _ = regexp.Compile("^(?:" + name + ")$") // one that is broken may select any
			}
			found = appendLatePatches(append(found, patch), body, patch.pos)
		}
		return item
	})
	return found
}

// sets reports whether a patch has a value at a path, in any item of a list.
func sets(patch *tree.Value, path diag.Path) bool {
	if len(path) == 0 || patch.IsNull() {
		return !patch.IsNull()
	}
	if key, isKey := path[0].Key(); isKey {
		return sets(patch.Get(key), path[1:])
	}
	return slices.ContainsFunc(patch.Items(), func(item *tree.Value) bool { return sets(item, path[1:]) }) ||
		slices.ContainsFunc(patch.Fields(), func(index tree.Field) bool { return sets(index.Value, path[1:]) })
}
