package check

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/morphcheck/morphcheck/internal/cluster"
	"github.com/morphcheck/morphcheck/internal/deploy"
	"github.com/morphcheck/morphcheck/internal/deploy/argo"
	"github.com/morphcheck/morphcheck/internal/deploy/flux"
	"github.com/morphcheck/morphcheck/internal/object"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/render/kustomize"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/render/terraform"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/source/git"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// side is some paths at one time: what is checked, or a base.
type side struct {
	ctx       context.Context
	options   Options
	pipes     terraform.Pipes
	workspace *workspace.Workspace
	// files are those that the paths hold. isWhole is set if the repository has no others.
	files      *render.Files
	isWhole    bool
	repository *deploy.Repository
	plan       *deploy.Plan
	// members are all that the files go into, sorted by file.
	members []*cluster.Member
	// usesVariables is set if Flux substitutes, so that a ${NAME} which nothing deploys is not known.
	usesVariables bool

	rest     rest
	searches sync.Map // words or a deployer to func() []*cluster.Member
	// revises is set on the side of [Run.Revised], and lastLeads is what such a side has last asked this one.
	revises   *revised
	lastLeads atomic.Pointer[leadSearch]
}

// reading is what sets one side apart from another.
type reading struct {
	paths   []string
	options Options
	// isAlone is set if the rest of the repository does not bear on the paths.
	isAlone bool
	// isInstalled is that of [deploy.Options].
	isInstalled func(cluster string, deployer object.ID) bool
}

func isReadable(name string) bool {
	return yamljson.HasManifestExtension(name) || terraform.IsCode(name) || kustomize.IsKustomization(filepath.Base(name))
}

// read finds the files below some paths, follows the repository's deployers, and makes units of what those leave.
func (r *Run) read(ctx context.Context, how reading) (_ *side, err error) {
	options := how.options
	s := &side{ctx: ctx, options: options, pipes: r.pipes}
	s.workspace = workspace.Open(workspace.Options{FS: options.FS, Paths: how.paths, ConfigFolder: options.configFolder,
		Remotes: r.remotes, Cache: options.Cache, Memo: options.Memo})
	search := render.Search{Workspace: s.workspace, Stdin: options.Stdin, Exclude: options.Exclude, AllowAbsent: options.AllowAbsent, Wants: isReadable}
	if s.files, err = render.Find(how.paths, search); err != nil {
		return nil, err
	}
	s.isWhole = how.isAlone || s.workspace.IsGuessed || slices.ContainsFunc(s.files.Given(), func(given string) bool { return source.IsWithin(s.workspace.Root, given) })
	s.rest.files = func() *render.Files {
		return s.files.Repository(!s.isWhole, func(path string) bool {
			return isReadable(path) && !slices.ContainsFunc(r.options.Base, func(base string) bool { return source.IsWithin(path, s.workspace.Resolve(base)) })
		})
	}
	followed := deploy.Options{Files: s.files, Clusters: options.Clusters, Capabilities: r.capabilities, IsInstalled: how.isInstalled}
	if !options.NoKustomize && (len(s.files.Given()) > 0 || options.AllowAbsent) {
		followed.Files, followed.Tools = s.rest.files(), []deploy.Tool{flux.Tool{}, argo.Tool{}}
	}
	s.repository = deploy.NewRepository(ctx, followed)
	s.usesVariables = s.repository.Has(flux.UsesVariables)
	s.plan = s.repository.Plan(deploy.Interest{Covers: s.files.Covers, FollowsReleases: s.isWhole || s.mayHoldValues()})
	if s.members, err = s.claim(s.files, true); err != nil {
		return nil, err
	}
	s.members = append(s.members, deployed(s.plan, func(part *deploy.Part) bool {
		return part.IsInScope || len(part.Reads) == 0 || slices.ContainsFunc(part.Reads, s.files.Covers)
	})...)
	slices.SortStableFunc(s.members, func(a, b *cluster.Member) int {
		return strings.Compare(filepath.ToSlash(a.File.Name), filepath.ToSlash(b.File.Name))
	})
	return s, ctx.Err()
}

// mayHoldValues reports whether the paths have a chart's file, or one that a release elsewhere may take its values from.
func (s *side) mayHoldValues() bool {
	charts := helm.NewFinder(s.workspace.FS)
	hasRelease := s.repository.Has(func(o *deploy.Object) bool { return o.ID.Kind == "HelmRelease" })
	takesValues := s.repository.Has(func(o *deploy.Object) bool { return o.Spec().Get("valuesFrom") != nil })
	return hasRelease && slices.ContainsFunc(s.files.Sorted(), func(file *render.File) bool {
		mentions := new(plain.Renderer).Unit(file).Mentions
		return charts.IsInChart(file.Path) || !mentions("apiVersion") ||
			takesValues && slices.ContainsFunc([]string{"ConfigMap", "Secret", "configMapGenerator", "secretGenerator"}, mentions)
	})
}

// deployed returns those parts of a plan that pass a test.
func deployed(plan *deploy.Plan, isWanted func(*deploy.Part) bool) (members []*cluster.Member) {
	for _, to := range plan.Clusters {
		for _, part := range to.Parts {
			if isWanted(part) {
				members = append(members, &cluster.Member{Unit: part.Unit, Cluster: to.Name, Site: to.Site, Deployer: part.Deployer, IsInScope: part.IsInScope})
			}
		}
	}
	return members
}

// claim gives each file that no deployer uses to the first renderer that wants it.
func (s *side) claim(files *render.Files, isScope bool) (members []*cluster.Member, _ error) {
	options, renderers := s.options, s.repository.Renderers("")
	isDeployed := func(path string) bool { return s.plan.UserOf(path) != "" }
	modules := &terraform.Input{VarFiles: options.VarFiles, Pipes: s.pipes, Charts: s.chartsIn}
	var kustomizations render.Renderer = &kustomize.Renderer{Project: renderers.Kustomize, WholeProject: options.WholeProject && isScope, IsDeployed: isDeployed, Entries: s.entries()}
	if options.NoKustomize {
		kustomizations = kustomize.Off{Project: renderers.Kustomize}
	}
	charts := &helm.Renderer{Charts: renderers.Charts, Render: options.Helm, Values: options.Values, IsClientSide: options.Apply == "client", IsDeployed: isDeployed}
	for _, renderer := range []render.Renderer{modules, charts, kustomizations, &plain.Renderer{Unpack: modules.Planned, Arrays: options.Arrays}} {
		if renderer == charts || renderer == kustomizations {
			for file := range files.Unclaimed() {
				if user := s.plan.UserOf(file.Path); user != "" {
					file.Ignored = "is judged as it is deployed, by " + user
				}
			}
		}
		units, err := renderer.Claim(files)
		if err != nil {
			return nil, err
		}
		if renderer == charts && isScope && !options.NoKustomize {
			s.plan.FollowCharts(units)
		}
		for _, unit := range units {
			names := s.plan.ClustersOf(unit.File.Path)
			if ofRoot := s.plan.ClustersOf(unit.Folder); renderer == modules && slices.ContainsFunc(ofRoot, func(name string) bool { return name != "" }) {
				names = ofRoot // a shared module goes where the root module that calls it does
			}
			for _, name := range names {
				members = append(members, &cluster.Member{Unit: unit, Cluster: name, Site: name, IsInScope: renderer != kustomizations})
			}
		}
	}
	return members, nil
}

// chartsIn renders for the release of Kubernetes that the config file gives the cluster of a folder.
func (s *side) chartsIn(folder string) *helm.Charts {
	names := s.plan.ClustersOf(folder)
	for _, configured := range s.options.Clusters {
		if slices.Contains(names, configured.Name) {
			return s.repository.Renderers(configured.KubernetesVersion).Charts
		}
	}
	return s.repository.Renderers("").Charts
}

// entries returns the folders that a cluster of the config file names.
func (s *side) entries() (folders []string) {
	for _, configured := range s.options.Clusters {
		for _, path := range configured.Paths {
			folders = append(folders, s.workspace.Resolve(path))
		}
	}
	return folders
}

// covers reports whether the check is asked about a resource of a member.
func (s *side) covers(member *cluster.Member, resource *render.Resource) bool {
	return member.IsInScope || slices.ContainsFunc(resource.Sources, s.files.Covers)
}

// prepare makes unknown what another tool fills in before the server sees it.
func (s *side) prepare(member *cluster.Member, resource *tree.Value) *tree.Value {
	if member.IsBuilt {
		resource = render.WithoutStandIns(resource)
	}
	return withUnknowns(resource, s.options.Placeholders || s.usesVariables && member.Deployer == nil)
}

// remotes asks git only about a repository on the disk.
func (r *Run) remotes(root string) []string {
	if !r.options.FS.IsDisk() {
		return nil
	}
	return git.Remotes(root)
}

func (r *Run) capabilities(kubernetesVersion string) helm.Cluster {
	catalog := r.releases[kubernetesVersion].Catalog
	return helm.Cluster{KubernetesVersion: fmt.Sprintf("1.%d", catalog.Minor()), APIVersions: catalog.APIVersions, OnRelease: r.options.OnRelease}
}
