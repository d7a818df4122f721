// Package check is the whole job of the morphcheck command, for Go programs. [Run] finds
// what kubectl, kustomize, Helm, Flux, Argo CD and Terraform would send from some paths, and gives
// the API server's verdict on each object, offline.
//
// It is the only public package that links HCL, kustomize and Helm.
package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/baseline"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Config says what to check. Each field but FS means what the command's flag of its name does,
// and the repository's .morphcheck.yaml completes the fields as it does the flags.
type Config struct {
	// FS is the repository. All paths then start at its root, and must stay inside it.
	// If it is nil, they are paths of this machine.
	FS fs.FS
	// Paths are the files and folders to check. With none, it is ".".
	Paths []string
	// ConfigFile is read in place of the nearest .morphcheck.yaml.
	ConfigFile string

	// KubernetesVersion is like "1.34". The default is the newest.
	KubernetesVersion   string
	CRDs, Schemas       []string
	AllowMissingSchemas bool
	// Cache is the folder of pulled charts and sources. The default is the user's own, on the disk.
	Cache string

	Skip, Ignore, Exclude []string
	Baseline              string

	// Cluster keeps only the cluster of a name.
	Cluster          string
	Placeholders     bool
	NoKustomize      bool
	Helm             bool
	Values, VarFiles []string

	// Base holds what the cluster has. BaseRef takes that from git, and so needs a nil FS.
	Base         []string
	BaseRef      string
	Admission    bool
	PodSecurity  string
	Apply        string
	FeatureGates []string
	// Complete says that the repository is all there is, so a name that nothing makes gets a warning.
	Complete bool
}

// Run checks the paths of a config. An invalid object is no error, but a result of the report. An error means that
// the check could not run, as the command's exit code 2 does: a bad setting, an unreadable path, or no resource at all.
//
// Run opens no connection. It stops when ctx ends, with an error that matches ctx.Err(). It is safe to call from
// several goroutines, and changes nothing in the config.
func Run(ctx context.Context, config Config) (*Report, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(config.Paths) == 0 {
		config.Paths = []string{"."}
	}
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	var review check.Review
	if config.Baseline != "" {
		known, err := baseline.Read(options.FS, config.Baseline)
		if err != nil {
			return nil, err
		}
		review = func(results []check.Result) []string { return known.Apply(results, config.Paths) }
	}
	run, err := check.Prepare(ctx, config.Paths, options)
	if err != nil {
		return nil, err
	}
	report := new(Report)
	summary, err := run.Report(review, report.add)
	if err = errors.Join(err, run.Close()); err != nil {
		return nil, err
	}
	if summary.Total() == 0 {
		return nil, summary.NoResourceIn(config.Paths)
	}
	report.finish(summary, run.Problems())
	return report, nil
}

// options also takes the name of the baseline from the config file.
func (c *Config) options() (options check.Options, err error) {
	options = check.Options{WholeProject: true, Marks: true, Stdin: strings.NewReader(""), KubernetesVersion: c.KubernetesVersion, CRDs: c.CRDs, Schemas: c.Schemas,
		AllowMissingSchemas: c.AllowMissingSchemas, CacheFolder: c.Cache, Skip: c.Skip, Ignore: c.Ignore, Only: c.Cluster,
		Placeholders: c.Placeholders, NoKustomize: c.NoKustomize, Helm: c.Helm, Values: c.Values, VarFiles: c.VarFiles,
		Base: c.Base, BaseRef: c.BaseRef, Admission: c.Admission, PodSecurity: c.PodSecurity, Apply: c.Apply, FeatureGates: c.FeatureGates, Complete: c.Complete}
	if c.FS != nil {
		if err := c.confine(); err != nil {
			return options, err
		}
		if options.FS, err = source.Mount(c.FS, "."); err != nil {
			return options, err
		}
	}
	isSet := map[string]bool{"kubernetes-version": c.KubernetesVersion != "", "allow-missing-schemas": c.AllowMissingSchemas, "cache": c.Cache != "",
		"baseline": c.Baseline != "", "cluster": c.Cluster != "", "placeholders": c.Placeholders, "no-kustomize": c.NoKustomize, "helm": c.Helm,
		"admission": c.Admission, "complete": c.Complete, "pod-security": c.PodSecurity != "", "apply": c.Apply != ""}
	err = options.Configure(c.Paths, check.Flags{Config: c.ConfigFile, Exclude: c.Exclude,
		IsGiven: func(name string) bool { return isSet[name] }, More: workspace.Settings{"baseline": &c.Baseline}})
	return options, err
}

// confine keeps a check of a caller's file system off the disk.
func (c *Config) confine() error {
	if c.BaseRef != "" {
		return errors.New("BaseRef reads git, so it cannot be used with FS; put the older files in FS, and name them in Base")
	}
	for _, path := range slices.Concat(c.Paths, c.CRDs, c.Schemas, c.Values, c.VarFiles, c.Base, []string{c.ConfigFile, c.Cache, c.Baseline}) {
		if path != "" && !filepath.IsLocal(path) {
			return fmt.Errorf("the path %s is outside FS", path)
		}
	}
	return nil
}
