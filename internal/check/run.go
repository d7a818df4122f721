// Package check is the command's pipeline. [Prepare] finds the files, lets each
// input claim its own and indexes all schemas. [Run.Each] then judges the
// resources on all cores, and hands over the results in order.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/render/kustomize"
	"github.com/morphcheck/morphcheck/internal/render/plain"
	"github.com/morphcheck/morphcheck/internal/render/terraform"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// mostFindings bounds the time and the output that one file can take.
const mostFindings = 200_000

// Options are the command's flags.
type Options struct {
	CRDs, Schemas       []string
	KubernetesVersion   string
	Skip, Ignore        []string
	Exclude             []render.Glob
	VarFiles            []string
	AllowMissingSchemas bool
	Placeholders        bool
	// Apply is "server", "client", or empty if either may be used.
	Apply string
	// FeatureGates are settings in the syntax of the server's flag.
	FeatureGates []string
	// Admission applies the Namespaces and policies among the base and the inputs.
	// PodSecurity is the level of a namespace that names none.
	Admission   bool
	PodSecurity string

	NoKustomize bool
	// WholeProject judges files as the kustomizations anywhere in their repository build them.
	WholeProject bool
	// Helm renders charts, with the files of Values.
	Helm   bool
	Values []string

	// Base holds the paths of what the cluster has. If BaseRevision is set, so do the checked paths in it.
	Base         []string
	BaseRevision *source.FS

	// TypesOnly judges fields and types, and no constraint.
	TypesOnly bool
	// DryRun gives each result the object as it would be stored.
	DryRun bool
	// WithoutPulled leaves out the schemas that pull-crds has saved.
	WithoutPulled bool
	// Arrays reads the items of a top-level array as resources, which kubectl refuses.
	Arrays bool
	// FS holds the paths that are checked, and AllowAbsent passes over one that it lacks.
	FS          source.FS
	AllowAbsent bool
	Stdin       io.Reader

	pipes terraform.Pipes
}

// Run is a prepared check.
type Run struct {
	options   Options
	filters   filters
	files     *render.Files
	registry  *kinds.Registry
	base      *base
	server    server.Server
	kubectl   client.Client
	admission server.Admission
}

// Prepare finds the files below paths and indexes all schemas. An error means
// that the check cannot run.
func Prepare(paths []string, options Options) (*Run, error) {
	options.pipes = terraform.Pipes{}
	r := &Run{options: options}
	var err error
	if r.filters, err = newFilters(options); err != nil {
		return nil, err
	}
	if r.kubectl, err = kubectlFor(options.Apply); err != nil {
		return nil, err
	}
	schemas, err := loadSchemas(paths, options)
	if err != nil {
		return nil, err
	}
	if r.files, err = claimFiles(paths, options, schemas); err != nil {
		return nil, err
	}
	r.registry = schemas.Registry()
	if r.base, err = r.loadBase(paths); err != nil {
		return nil, err
	}
	if err := r.configureServer(); err != nil {
		return nil, err
	}
	return r, nil
}

// claimFiles finds the files below paths, and gives each to the first input that wants it.
func claimFiles(paths []string, options Options, schemas *load.Catalog) (*render.Files, error) {
	files, err := render.Find(paths, render.Search{FS: options.FS, Stdin: options.Stdin, Exclude: options.Exclude, AllowAbsent: options.AllowAbsent,
		Wants: func(name string) bool {
			return yamljson.HasManifestExtension(name) || terraform.IsCode(name) || kustomize.IsKustomization(name)
		}})
	if err != nil {
		return nil, err
	}
	terraform := &terraform.Input{VarFiles: options.VarFiles, Pipes: options.pipes}
	charts := &helm.Input{Render: options.Helm, Values: options.Values}
	if options.Helm {
		charts.KubernetesVersion = fmt.Sprintf("1.%d.0", minorOf(schemas.Registry()))
	}
	var kustomizations render.Input = &kustomize.Input{WholeProject: options.WholeProject}
	if options.NoKustomize {
		kustomizations = kustomize.Off{}
	}
	for _, in := range []render.Input{charts, kustomizations, terraform, &plain.Input{Unpack: terraform.Planned, Arrays: options.Arrays}} {
		if err := in.Claim(files, schemas); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Registry returns the run's schemas.
func (r *Run) Registry() *kinds.Registry { return r.registry }

// Problems returns what is wrong with the schema sources that could not be used.
func (r *Run) Problems() diag.List { return r.registry.Problems() }

// judged is a batch with the result of each of its resources.
type judged struct {
	file      *render.File
	resources []render.Resource
	results   []Result
}

// Each passes every result to emit, in the order of files. A file that cannot be
// read is an invalid result, and an error too.
func (r *Run) Each(emit func(Result)) (Summary, error) {
	counts := r.newTally()
	err := r.each(func(result Result) {
		counts.count(&result)
		emit(result)
	})
	return counts.summary(), err
}

func (r *Run) newTally() *tally {
	counts := &tally{Summary: Summary{Notes: slices.Concat(r.filters.notes, r.files.Notes())}, missing: map[KindCount]int{}}
	if r.base != nil {
		counts.Notes = append(counts.Notes, r.base.notes...)
	}
	return counts
}

func (r *Run) each(pass func(Result)) error {
	var unreadable []error
	objects, empty, findings := firstLines{}, true, 0
	var refused atomic.Pointer[render.File] // the file that is past the limit of findings
	schedule(r.files, func(file *render.File, read render.Batch) judged {
		if refused.Load() == file {
			return judged{}
		}
		return r.judgeBatch(file, read())
	}, func(batch judged) {
		for i, result := range batch.results {
			if refused.Load() == batch.file {
				return
			}
			if resource := &batch.resources[i]; resource.WarnIfRepeated {
				r.report(&result, resource, objects.repeated(&result))
			}
			pass(result)
			if empty, findings = false, findings+len(result.Diagnostics); findings > mostFindings {
				refused.Store(batch.file)
				pass(failed(result.File, result.Line, fmt.Sprintf("the file has more than the limit of %d findings, so the rest of it is not checked", mostFindings)))
			}
		}
	}, func(file *render.File, err error) {
		if err != nil {
			unreadable = append(unreadable, render.Unreadable(file.Name, err))
			pass(failed(file.Name, 1, "cannot read the file: "+source.Cause(err).Error()))
		} else if empty {
			pass(Result{File: file.Name, Status: Ignored, Reason: cmp.Or(file.Ignored, "holds no Kubernetes resource")})
		}
		if empty, findings = true, 0; len(objects) > 0 {
			objects = firstLines{}
		}
	})
	return errors.Join(unreadable...)
}

func failed(file string, line int, message string) Result {
	found := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeSyntax, Position: diag.Position{File: file, Line: line, Column: 1}, Message: message}
	return Result{File: file, Line: line, Status: Invalid, Diagnostics: []Diagnostic{{Diagnostic: found}}}
}

func (r *Run) judgeBatch(file *render.File, resources []render.Resource) judged {
	results := make([]Result, 0, min(len(resources), mostFindings))
	from := origin{file: file}
	judge := func(request render.Request) render.Verdict { return r.judge(from, request) }
	for i, findings := 0, 0; i < len(resources) && findings <= mostFindings; i++ {
		from.root = resources[i].Root
		results = append(results, r.result(&resources[i], r.decide(&resources[i], judge)))
		findings += len(results[i].Diagnostics)
	}
	return judged{file, resources, results}
}
