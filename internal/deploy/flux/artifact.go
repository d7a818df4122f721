package flux

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// deepestArtifact bounds artifacts that are made of artifacts.
const deepestArtifact = 4

// generateArtifacts makes an ExternalArtifact of each entry. In place of the real spec it has the steps that fill it.
func generateArtifacts(step *deploy.Step) {
	var made []render.Resource
	for _, artifact := range step.Spec().Get("artifacts").Items() {
		at := artifact.Pos()
		made = append(made, render.Resource{Pos: at, IsImplied: true, Value: deploy.ObjectAt(at, "apiVersion", sourceGroup+"/v1", "kind", "ExternalArtifact",
			"metadata", deploy.ObjectAt(at, "name", artifact.Get("name"), "namespace", step.ID.Namespace),
			"spec", deploy.ObjectAt(at, "copy", artifact.Get("copy"), "sources", step.Spec().Get("sources")))})
	}
	step.Generate(made...)
}

// openArtifact copies together the files of an ExternalArtifact.
func openArtifact(step *deploy.Step, artifact *deploy.Object, ref reference) (source, bool) {
	if artifact.Spec().Get("copy") == nil || ref.depth > deepestArtifact {
		step.Skip(render.NeedsCluster, ref.at, ref.reach, "not rendered, since no ArtifactGenerator of the cluster makes its source")
		return source{}, false
	}
	files, merged := map[string]workspace.Copy{}, newMerges(step.Workspace())
	for _, operation := range artifact.Spec().Get("copy").Items() {
		alias, from, _ := strings.Cut(strings.TrimPrefix(operation.Get("from").Text(), "@"), "/")
		sources := artifact.Spec().Get("sources").Items()
		i := slices.IndexFunc(sources, func(named *tree.Value) bool { return named.Get("alias").Text() == alias })
		if i < 0 {
			step.Refuse(operation.Get("from"), "no source has the alias "+tree.Quote(alias))
			return source{}, false
		}
		base, _ := doublestar.SplitPattern(from)
		origin, isAtHand := open(step, reference{id: sourceID(sources[i], artifact.ID.Namespace), at: sources[i].Get("name"), paths: []string{base, from}, reach: ref.reach, depth: ref.depth + 1})
		if !isAtHand || !copyFiles(step, files, merged, origin, from, operation) {
			return source{}, false
		}
	}
	assembled := step.SourceOf(step.Workspace().Assemble(files))
	return source{Source: assembled, ignore: &ignore{files: assembled, byFolder: map[string][]pattern{}}, merges: merged}, true
}

// copyFiles does one step of copy. It reports false if the artifact cannot be made.
func copyFiles(step *deploy.Step, files map[string]workspace.Copy, merged *merges, origin source, from string, operation *tree.Value) bool {
	if operation.Get("strategy").Text() == "Extract" {
		step.Skip(render.NotBuilt, operation.Get("strategy"), "", "not rendered, since its artifact is unpacked from an archive")
		return false
	}
	to := strings.TrimPrefix(operation.Get("to").Text(), "@artifact")
	base, glob := doublestar.SplitPattern(from)
	whole, err := origin.Join(origin.Root, from)
	isFile := err == nil && origin.Workspace.FS.IsFile(whole)
	if err == nil && origin.Workspace.FS.IsDir(whole) { // the folder itself comes along
		base, glob, to = from, "**", path.Join(to, path.Base(path.Clean(from)))
	}
	folder, err := origin.Join(origin.Root, base)
	count := 0
	for _, file := range origin.Files(folder, func(string) bool { return !isFile }) {
		below := strings.TrimPrefix(strings.TrimPrefix(origin.Relative(file), origin.Relative(folder)+"/"), "./")
		if err != nil || !doublestar.MatchUnvalidated(glob, below) || origin.ignore.hides(file) {
			continue
		}
		if count++; isExcluded(operation, origin.Relative(file), below) {
			continue
		}
		name := path.Join("/", to, below)[1:]
		if isFile && !strings.HasSuffix(to, "/") && to != "" {
			name = path.Join("/", to)[1:]
		}
		data, _ := origin.Workspace.Read(file) // one that cannot be read is empty, and fails as that
		copied := workspace.Copy{Origin: origin.Workspace.Origin(file), Data: data}
		if earlier, exists := files[name]; exists && operation.Get("strategy").Text() == "Merge" {
			copied = merged.merge(earlier, copied)
		}
		files[name] = copied
	}
	if count == 0 {
		step.Refuse(operation.Get("from"), "no file of the source matches "+operation.Get("from").Show())
	}
	return count > 0
}

func isExcluded(operation *tree.Value, names ...string) bool {
	return slices.ContainsFunc(operation.Get("exclude").Strings(), func(glob string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return doublestar.MatchUnvalidated(glob, name) || !strings.Contains(glob, "/") && doublestar.MatchUnvalidated(glob, path.Base(name))
		})
	})
}
