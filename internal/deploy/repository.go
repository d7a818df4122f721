package deploy

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/render/kustomize"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Options say what a repository is made of.
type Options struct {
	// Files are all files of the repository. None of them is claimed.
	Files *render.Files
	// Tools is empty if no deployer is to be followed.
	Tools []Tool
	// Clusters are those of the config file.
	Clusters []workspace.Cluster
	// Capabilities returns what a chart sees of a Kubernetes release, where "" is that of the run.
	Capabilities func(kubernetesVersion string) helm.Cluster
	// IsInstalled reports whether the base has a deployer, so that its release is an upgrade. It may be nil.
	IsInstalled func(cluster string, deployer object.ID) bool
}

// Repository is the deployers that a workspace's files hold. It is safe for concurrent use.
type Repository struct {
	Options
	ctx       context.Context
	workspace *workspace.Workspace
	// manifests are the files that may hold objects, and written the objects with a role, as those have them.
	manifests []*render.File
	written   []*Object
	// isLocal has the keys of the sources of which some path exists here.
	isLocal map[string]bool

	renderers  sync.Map // renderersKey to func() Renderers
	customAPIs func() []string
	sites      func() []*site
}

// NewRepository reads the deployers of some files. Rendering stops when ctx ends.
func NewRepository(ctx context.Context, options Options) *Repository {
	r := &Repository{Options: options, ctx: ctx, workspace: options.Files.Workspace, isLocal: map[string]bool{}}
	charts := helm.NewFinder(r.workspace.FS)
	for file := range options.Files.Unclaimed() {
		if file.Path != "" && (yamljson.HasManifestExtension(file.Path) || kustomize.IsKustomization(filepath.Base(file.Path))) && !charts.IsTemplate(file.Path) {
			r.manifests = append(r.manifests, file)
		}
	}
	if len(options.Tools) > 0 {
		r.written = slices.Concat(eachText(r, r.objectsIn)...)
	}
	for _, deployer := range r.written {
		r.markLocal(deployer, r.isLocal)
	}
	r.customAPIs, r.sites = sync.OnceValue(r.findCustomAPIs), sync.OnceValue(r.findSites)
	return r
}

// markLocal sets the key of each source in which a deployer reads a path that exists here.
func (r *Repository) markLocal(deployer *Object, isLocal map[string]bool) {
	if tool, role := r.roleOf(deployer.ID); role >= Release {
		for key, paths := range tool.SourcePaths(deployer) {
			isLocal[key] = isLocal[key] || slices.ContainsFunc(paths, r.hasPath)
		}
	}
}

// hasPath reports whether a deployer's path exists here. The root itself shows nothing, since every repository has one.
func (r *Repository) hasPath(path string) bool {
	path = filepath.Join(r.workspace.Root, filepath.Join(string(filepath.Separator), path))
	return path != r.workspace.Root && (r.workspace.FS.IsDir(path) || r.workspace.FS.IsFile(path))
}

// eachText passes the text of each manifest to read, on all cores, and returns the answers in order.
func eachText[T any](r *Repository, read func(file *render.File, text []byte) T) []T {
	answers, buffers := make([]T, len(r.manifests)), sync.Pool{New: func() any { return new(yamljson.Buffer) }}
	render.InParallel(r.ctx, len(r.manifests), func(i int) {
		buffer := buffers.Get().(*yamljson.Buffer)
		defer buffers.Put(buffer)
		text, _ := r.manifests[i].Read(buffer) // an unreadable file fails when it is judged
		answers[i] = read(r.manifests[i], text)
	})
	return answers
}

func (r *Repository) words(roles ...Role) (words []string) {
	for _, tool := range r.Tools {
		for _, role := range roles {
			words = append(words, tool.Words(role)...)
		}
	}
	return words
}

func (r *Repository) objectsIn(file *render.File, text []byte) (objects []*Object) {
	words := r.words(Named, Release, Entry)
	mentions := func(text []byte) bool {
		return slices.ContainsFunc(words, func(word string) bool { return render.Mentions(text, word) })
	}
	if !mentions(text) {
		return nil
	}
	part := &Part{Unit: &render.Unit{File: file, Folder: filepath.Dir(file.Path)}, isSeed: true}
	for document := range yamljson.Split(file.Name, bytes.Clone(text)) {
		if !mentions(document.Text) || bytes.Contains(document.Text, []byte("openAPIV3Schema")) && bytes.Contains(document.Text, []byte(render.CRDKind)) {
			continue
		}
		resources, _ := yamljson.Resources(document.Parse()) // a syntax error fails when the file is judged
		for _, resource := range resources {
			found := r.objectOf(&render.Resource{Pos: resource.Value.Pos(), Value: resource.Value, Sources: []string{file.Path}}, part)
			if found == nil {
				continue
			}
			if _, role := r.roleOf(found.ID); role != None {
				objects = append(objects, found)
			}
		}
	}
	return objects
}

// objectOf returns nil for a resource that is no object, or has no name.
func (r *Repository) objectOf(resource *render.Resource, part *Part) *Object {
	apiVersion, kind, metadata := resource.Value.Get("apiVersion").Text(), resource.Value.Get("kind").Text(), resource.Value.Get("metadata")
	if kind == "" || metadata.Get("name") == nil || resource.IsPatch {
		return nil
	}
	group, _ := kinds.SplitAPIVersion(apiVersion)
	if _, role := r.roleOf(object.ID{Group: group, Kind: kind}); role == None && !isLookedUp(group, kind) {
		return nil
	}
	value := render.Decrypted(resource.Value)
	if value.HasUnknown() {
		value = value.WithUnknownsAs(tree.NewString(render.StandIn, tree.Pos{}))
	}
	namespace := value.Dig("metadata", "namespace").Text()
	if namespace == "" {
		namespace = resource.Namespace.Text()
	}
	id := object.NewID(apiVersion, kind, namespace, value.Dig("metadata", "name").Text(), kinds.Namespaced)
	return &Object{ID: id, Value: value, Resource: resource, Part: part}
}

// isLookedUp reports whether deployers read a built-in kind: for variables and values, or for their own version.
func isLookedUp(group, kind string) bool {
	return group == "" && (kind == "ConfigMap" || kind == "Secret" || kind == "Namespace") || group == "apps" && kind == "Deployment"
}

func (r *Repository) roleOf(id object.ID) (Tool, Role) {
	for _, tool := range r.Tools {
		if role := tool.Role(id.Group, id.Kind); role != None {
			return tool, role
		}
	}
	return nil, None
}

// Has reports whether any deployer of the repository, as it is written, passes a test.
func (r *Repository) Has(test func(*Object) bool) bool { return slices.ContainsFunc(r.written, test) }

type renderersKey struct {
	root, kubernetesVersion string
}

// Renderers returns those of the repository for a Kubernetes release, where "" is that of the run.
func (r *Repository) Renderers(kubernetesVersion string) Renderers {
	return r.renderersOf(r.workspace, kubernetesVersion)
}

func (r *Repository) renderersOf(held *workspace.Workspace, kubernetesVersion string) Renderers {
	create, _ := r.renderers.LoadOrStore(renderersKey{held.Root, kubernetesVersion}, sync.OnceValue(func() Renderers {
		cluster := r.Capabilities(kubernetesVersion)
		cluster.WithCustomAPIs = sync.OnceValue(func() []string { return withCustom(cluster.APIVersions(), r.customAPIs()) })
		charts := helm.NewCharts(r.ctx, held, cluster)
		return Renderers{Charts: charts, Kustomize: kustomize.NewProject(held, kustomize.Options{Chart: charts.OfKustomization, UsesFlux: sync.OnceValue(func() bool {
			return r.Has(func(o *Object) bool { return strings.HasSuffix(o.ID.Group, ".toolkit.fluxcd.io") })
		})})}
	}))
	return create.(func() Renderers)()
}
