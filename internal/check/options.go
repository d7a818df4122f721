package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Options are the command's flags, and what a caller adds to them.
type Options struct {
	CRDs, Schemas       []string
	KubernetesVersion   string
	Skip, Ignore        []string
	Exclude             []workspace.Glob
	VarFiles            []string
	AllowMissingSchemas bool
	Placeholders        bool
	// Apply is "server", "client", or empty if either may be used.
	Apply string
	// FeatureGates are settings in the syntax of the server's flag.
	FeatureGates []string
	// Admission applies the Namespaces and policies of each cluster.
	// PodSecurity is the level of a namespace that names none.
	Admission   bool
	PodSecurity string
	// Complete says that the repository is all there is, so that a target which is just absent gets a warning.
	Complete bool

	// Clusters are those of the config file, and Only names the one cluster to check, if any.
	Clusters []workspace.Cluster
	Only     string
	// NoKustomize checks files one by one: it builds no kustomization, and follows no deployer.
	NoKustomize bool
	// WholeProject judges files as the kustomizations anywhere in their repository build them.
	WholeProject bool
	// Helm renders the charts that nothing deploys, with the files of Values.
	Helm   bool
	Values []string

	// Base holds the paths of what the cluster has. If BaseRef is set, so do the checked paths in that git revision.
	Base    []string
	BaseRef string
	// IsUpgrade renders every release as an upgrade, as both sides of a diff do.
	IsUpgrade bool

	// RenderOnly judges nothing, and TypesOnly judges fields and types, but no constraint.
	RenderOnly, TypesOnly bool
	// Marks gives each finding its end, says whether its place is exact, and adds the edits of its one right fix.
	Marks bool
	// OnRelease, if set, is told of each release of a chart, from any goroutine.
	OnRelease func(helm.Installed)
	// DryRun gives each result the object as it would be stored.
	DryRun bool
	// WithoutPulled leaves out the schemas that pull-crds has saved.
	WithoutPulled bool
	// Arrays reads the items of a top-level array as resources, which kubectl refuses.
	Arrays bool

	// FS holds the repository. If Revision is set, the paths are checked as that git revision has them.
	FS       source.FS
	Revision string
	// AllowAbsent passes over a path that does not exist.
	AllowAbsent bool
	Stdin       io.Reader
	// CacheFolder is empty for the user's own. Cache, if set, is used in its place.
	CacheFolder string
	Cache       *cache.Cache
	// Memo keeps what has been parsed, built and rendered for later runs. It may be nil.
	Memo *workspace.Memo

	configFolder string
}

// Flags are the settings that are not yet in the form that Options has.
type Flags struct {
	// Config names the config file. Without it the nearest is read, if there is one.
	Config string
	// Near, if set, is the file to which the config file is nearest, in place of the working directory.
	Near    string
	Exclude []string
	// IsGiven reports whether a flag has been set, so that the config file does not replace it.
	IsGiven func(name string) bool
	// More has where the values of the command's own keys go. Those that it lacks are checked, and dropped.
	More workspace.Settings
}

// Configure completes the options from the config file that applies to some paths.
func (o *Options) Configure(paths []string, flags Flags) error {
	if err := o.addGlobs(flags.Exclude, ".", false); err != nil {
		return err
	}
	config, err := workspace.FindConfig(o.FS, flags.Config, flags.Near, paths)
	if config == nil {
		return err
	}
	var exclude []string
	settings := workspace.Settings{
		"crd": &o.CRDs, "schemas": &o.Schemas, "kubernetes-version": &o.KubernetesVersion, "var-file": &o.VarFiles,
		"skip": &o.Skip, "ignore": &o.Ignore, "exclude": &exclude, "allow-missing-schemas": &o.AllowMissingSchemas, "placeholders": &o.Placeholders,
		"base": &o.Base, "apply": &o.Apply, "feature-gates": &o.FeatureGates, "admission": &o.Admission, "pod-security": &o.PodSecurity,
		"no-kustomize": &o.NoKustomize, "helm": &o.Helm, "values": &o.Values, "clusters": &o.Clusters, "cluster": &o.Only, "cache": &o.CacheFolder,
		"complete": &o.Complete,

		"output": new(string), "namespace": new(string), "resource-type": new(string), "default-path": new(string), "baseline": new(string),
		"verbose": new(bool), "fail-on-warning": new(bool), "fail-on-skipped": new(bool),
	}
	maps.Copy(settings, flags.More)
	o.configFolder = config.Folder
	if err := errors.Join(config.Apply(settings, flags.IsGiven), o.addGlobs(exclude, config.Folder, true)); err != nil {
		return err
	}
	return o.confineConfig(!flags.IsGiven("cache"))
}

// confineConfig keeps a config file, which a pull request can edit, from leading pull or a chart out of the repository.
func (o *Options) confineConfig(hasCache bool) error {
	held := workspace.Open(workspace.Options{FS: o.FS, Paths: []string{o.configFolder}, ConfigFolder: o.configFolder})
	confine := func(key, path string) error {
		err := held.Confine(held.Root, held.Resolve(path))
		if !source.IsWithin(held.Resolve(path), held.Root) {
			err = cmp.Or(err, workspace.ErrOutside)
		}
		if err != nil {
			return fmt.Errorf("the config file's %s %s is refused, since %w", key, path, err)
		}
		return nil
	}
	if hasCache && o.CacheFolder != "" {
		if held.Resolve(o.CacheFolder) == held.Root {
			return errors.New("the config file's cache must be a folder of its own, inside the repository")
		}
		if err := confine("cache", o.CacheFolder); err != nil {
			return err
		}
	}
	for _, cluster := range o.Clusters {
		for _, path := range slices.Concat(cluster.Paths, cluster.Values) {
			if _, err := o.FS.Stat(path); err != nil {
				return fmt.Errorf("the cluster %q of the config file: cannot read %s: %w", cluster.Name, path, source.Cause(err))
			}
			if err := confine("path", path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *Options) addGlobs(patterns []string, base string, anchored bool) error {
	for _, pattern := range patterns {
		glob, err := workspace.NewGlob(pattern, base, anchored)
		if err != nil {
			return err
		}
		o.Exclude = append(o.Exclude, glob)
	}
	return nil
}

// OpenCache returns the cache that the options name.
func (o *Options) OpenCache() *cache.Cache {
	if o.Cache != nil {
		return o.Cache
	}
	if o.CacheFolder != "" {
		return cache.Open(o.FS, o.CacheFolder)
	}
	folder, _ := cache.DefaultFolder() // a user with no home has pulled nothing
	return cache.Open(source.FS{}, folder)
}
