package argo

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// skipMark keeps Argo CD from reading a file of a directory.
const skipMark = "+argocd:skip-file-rendering"

const needsPlugin = "not rendered, since it needs a plugin of Argo CD"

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
				resources = append(resources, manifestsIn(held, path, text)...)
			}
		}
		return resources
	})
}

// manifestsIn reads one file of a directory. Unlike kubectl, Argo CD passes over YAML that it cannot decode,
// unless an earlier document was a manifest or the text has the keys of one. It passes over no JSON.
func manifestsIn(held *workspace.Workspace, path string, text []byte) []render.Resource {
	resources := plain.Sent(held, path)
	isJSON := filepath.Ext(path) == ".json"
	isMeant := isJSON || len(text) == 0 || hasAll(text, "apiVersion:", "kind:", "metadata:")
	if !isMeant && !slices.ContainsFunc(resources, func(resource render.Resource) bool { return resource.Value != nil }) {
		return nil
	}
	if len(resources) > 0 || len(text) == 0 {
		return resources
	}
	for document := range yamljson.Split(held.Name(path), text) {
		if value, _ := document.Parse(); value.IsNull() || value.Get("kind") != nil {
			continue
		}
		found := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeArgoCD, Position: document.Start.Position(),
			Message: "the file has no kind, but Argo CD takes it for a manifest", Help: "leave it out with directory.exclude"}
		stray := render.Resource{Pos: document.Start, Sources: []string{held.Origin(path)}, Lines: held.Lines(), Found: diag.List{found}}
		if isJSON { // versions of Argo CD differ in what they make of it
			found.Severity = diag.Warning
			stray.Found, stray.Warnings = nil, func() diag.List { return diag.List{found} }
		}
		return []render.Resource{stray}
	}
	return nil
}

func hasAll(text []byte, words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(text, []byte(word)) })
}

// pluginInput returns a skipped unit that reads a folder's files. They are the plugin's
// templates, and so are not judged as they are written.
func (a *application) pluginInput(source *tree.Value, files deploy.Source, folder string) *render.Unit {
	paths := slices.DeleteFunc(files.Files(folder, func(string) bool { return false }), func(path string) bool { return !yamljson.HasManifestExtension(path) })
	skipped := render.Resource{Pos: source.Get("plugin").Pos(), About: a.Value, Sources: paths, Skip: render.NotBuilt, Reason: needsPlugin}
	return render.Built(files.Workspace, &render.File{Name: files.Workspace.Name(folder), Path: folder}, folder, paths, func() []render.Resource {
		return []render.Resource{skipped}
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
