package flux

import (
	"cmp"
	"slices"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// bootstrapName is that of the source from which Flux reads the repository that has bootstrapped it.
const bootstrapName = "flux-system"

// source is the files of one of Flux's sources, less those that it hides.
type source struct {
	deploy.Source
	ignore *ignore
	// merges is nil unless it is an artifact.
	merges *merges
}

func sourceID(ref *tree.Value, namespace string) object.ID {
	return object.ID{Group: sourceGroup, Kind: ref.Get("kind").Text(), Namespace: cmp.Or(ref.Get("namespace").Text(), namespace), Name: ref.Get("name").Text()}
}

func sourceKey(id object.ID) string { return id.Kind + "/" + id.Name }

// reference is a deployer's use of a source.
type reference struct {
	id object.ID
	// at is the field that names the source, and paths are those that are read in it.
	at    *tree.Value
	paths []string
	// reach is the namespace that the deployer's objects go to, if they all go to one.
	reach string
	depth int
}

// open returns the files of a source. If they are not at hand, it reports why, and returns false.
func open(step *deploy.Step, ref reference) (source, bool) {
	if ref.id.Kind == "" || ref.id.Name == "" {
		return source{}, false // the schema refuses that
	}
	defined := step.Find(ref.id)
	spec := defined.Spec()
	withIgnore := func(files deploy.Source, isAtHand bool) (source, bool) {
		return source{Source: files, ignore: newIgnore(files, spec.Get("ignore"))}, isAtHand
	}
	isArtifact := ref.id.Kind == "OCIRepository" || ref.id.Kind == "Bucket"
	if isArtifact && (ref.id.Name == bootstrapName || defined != nil && isBootstrap(step, defined)) {
		if packed, isHere := step.Packed(ref.paths...); isHere {
			return withIgnore(packed, true)
		}
	}
	switch {
	case defined == nil && step.IsOutline() && ref.id.Kind == "ExternalArtifact":
	case defined == nil && isImplicit(step, ref):
		inAnyNamespace := object.ID{Group: sourceGroup, Kind: ref.id.Kind, Name: ref.id.Name}
		if !step.LacksParent() && step.Consult(inAnyNamespace) != nil {
			step.Need(ref.id, ref.at)
		}
		return withIgnore(step.Local(), true)
	case defined == nil:
		step.Lack(ref.id, ref.at, ref.reach)
	case ref.id.Kind == "ExternalArtifact":
		return openArtifact(step, defined, ref)
	case spec.Get("include").Len() > 0 && slices.ContainsFunc(ref.paths, func(path string) bool { return !step.HasPath(path) }):
		step.Skip(render.NotBuilt, ref.at, ref.reach, "not rendered, since its source includes other repositories")
	case isLocal(step, defined, ref):
		return withIgnore(step.Local(), true)
	case ref.id.Kind == "GitRepository":
		return withIgnore(step.Pulled(gitWant(spec), ref.at, ref.reach))
	case ref.id.Kind == "OCIRepository":
		return withIgnore(step.Pulled(ociWant(cache.Artifact, spec), ref.at, ref.reach))
	default:
		step.Skip(render.NotBuilt, ref.at, ref.reach, "not rendered, since a "+ref.id.Kind+" cannot be pulled")
	}
	return source{}, false
}

// isImplicit reports whether a source that the cluster's manifests lack is taken for this repository.
func isImplicit(step *deploy.Step, ref reference) bool {
	isTypo := func() bool { return step.NearMiss(ref.id) != "" && !step.IsWritten(ref.id) }
	return ref.id.Name == bootstrapName || !isTypo() && step.IsThisRepository("", sourceKey(ref.id), ref.paths...)
}

// isLocal reports whether a source is this repository.
func isLocal(step *deploy.Step, defined *deploy.Object, ref reference) bool {
	if ref.id.Kind != "GitRepository" {
		return len(step.Workspace().Remotes()) == 0 && slices.ContainsFunc(ref.paths, step.HasPath)
	}
	if defined.ID.Name == bootstrapName || defined.Resource.IsImplied {
		return true
	}
	want, key := gitWant(defined.Spec()), sourceKey(ref.id)
	return (isBootstrap(step, defined) || step.IsThisRepository(want.URL, key, ref.paths...)) && !step.IsOtherRevision(want.Ref+want.Version, key, ref.paths...)
}

// isBootstrap reports whether a source is the one that Flux was bootstrapped from, or has its URL.
func isBootstrap(step *deploy.Step, defined *deploy.Object) bool {
	keyOf := func(o *deploy.Object) string { return deploy.RepositoryKey(o.Spec().Get("url").Text()) }
	return defined.ID.Name == bootstrapName || defined.Resource.IsImplied || step.Has(func(other *deploy.Object) bool {
		return other.ID.Group == sourceGroup && other.ID.Name == bootstrapName && keyOf(other) == keyOf(defined)
	})
}

// gitWant follows source-controller's order among the fields of ref.
func gitWant(spec *tree.Value) cache.Want {
	ref := spec.Get("ref")
	want := cache.Want{Kind: cache.Git, URL: spec.Get("url").Text(), Submodules: spec.Get("recurseSubmodules").IsTrue(),
		Ref: cmp.Or(ref.Get("commit").Text(), ref.Get("name").Text())}
	switch {
	case want.Ref != "":
	case ref.Get("semver").Text() != "":
		want.Version = ref.Get("semver").Text()
	case ref.Get("tag").Text() != "":
		want.Ref = "refs/tags/" + ref.Get("tag").Text()
	default:
		want.Ref = "refs/heads/" + cmp.Or(ref.Get("branch").Text(), "master")
	}
	return want
}

func ociWant(kind cache.Kind, spec *tree.Value) cache.Want {
	ref := spec.Get("ref")
	want := cache.Want{Kind: kind, URL: spec.Get("url").Text(), Ref: ref.Get("digest").Text()}
	if kind == cache.Artifact {
		want.MediaType = spec.Dig("layerSelector", "mediaType").Text()
	}
	if want.Ref == "" && ref.Get("semver").Text() != "" {
		want.Version, want.TagFilter = ref.Get("semver").Text(), ref.Get("semverFilter").Text()
	} else {
		want.Ref = cmp.Or(want.Ref, ref.Get("tag").Text(), "latest")
	}
	return want
}
