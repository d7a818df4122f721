package argo

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// skipMark keeps Argo CD from reading a file of a directory.
const skipMark = "+argocd:skip-file-rendering"

// directory returns the unit of a source whose files are sent as they are.
func (a *application) directory(source *tree.Value, files deploy.Source, folder string) *render.Unit {
	settings, held := source.Get("directory"), files.Workspace
	isIncluded, isExcluded := matcher(settings.Get("include").Text(), true), matcher(settings.Get("exclude").Text(), false)
	paths := slices.DeleteFunc(files.Files(folder, func(string) bool { return settings.Get("recurse").IsTrue() }), func(path string) bool {
		relative, _ := filepath.Rel(folder, path) // it lies below
		relative = filepath.ToSlash(relative)
		return !slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, filepath.Ext(path)) || !isIncluded(relative) || isExcluded(relative)
	})
	return render.Built(held, &render.File{Name: held.Name(folder), Path: folder}, folder, paths, func() (resources []render.Resource) {
		for _, path := range paths {
			text, _ := held.Text(path) // reading its resources reports why it cannot be read
			switch {
			case bytes.Contains(text, []byte(skipMark)):
			case strings.HasSuffix(path, ".jsonnet"):
				resources = append(resources, render.Resource{Pos: render.Start(held.Name(path)), Sources: []string{path},
					Skip: render.NotBuilt, Reach: a.namespace.Text(), Reason: "not rendered, since it is Jsonnet"})
			default:
				resources = append(resources, plain.Resources(held, path)...)
			}
		}
		return resources
	})
}

// matcher matches as Argo CD does, where * crosses folders and a broken pattern matches nothing.
func matcher(pattern string, ifEmpty bool) func(string) bool {
	compiled, err := glob.Compile(pattern)
	if pattern == "" || err != nil {
		return func(string) bool { return pattern == "" && ifEmpty }
	}
	return compiled.Match
}
