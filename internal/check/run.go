// Package check is the command's pipeline: find the files, index their CRDs,
// judge the documents on all cores, and hand over the results in order.
package check

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/validate"
)

// Options are the command's flags.
type Options struct {
	CRDs                []string
	KubernetesVersion   string
	Skip, Ignore        []string
	Exclude             []Glob
	VarFiles            []string
	AllowMissingSchemas bool
	Placeholders        bool
	// TypesOnly judges fields and types, and no constraint.
	TypesOnly bool
	Stdin     io.Reader
}

// Run is a prepared check.
type Run struct {
	options   Options
	filters   filters
	inputs    []*input
	terraform *terraformSources
	registry  *kinds.Registry
	validator *validate.Validator
}

// Prepare finds the files below paths and indexes all schemas. An error means
// that the check cannot run.
func Prepare(paths []string, options Options) (*Run, error) {
	r := &Run{options: options, validator: validate.New()}
	var err error
	if r.filters, err = newFilters(options); err != nil {
		return nil, err
	}
	schemas, err := loadSchemas(options)
	if err != nil {
		return nil, err
	}
	if r.inputs, err = findInputs(paths, options); err != nil {
		return nil, err
	}
	markUnrendered(r.inputs)
	if err = r.loadTerraform(schemas); err != nil {
		return nil, err
	}
	var files []load.File
	for _, file := range r.inputs {
		if file.ignored == "" && !isTerraform(file.name) {
			files = append(files, load.File{Name: file.name, Read: file.read, Fallback: true})
		}
	}
	_, _ = schemas.Add(files) // an unreadable file fails when its turn comes
	r.registry = schemas.Registry()
	return r, nil
}

func loadSchemas(options Options) (*load.Catalog, error) {
	schemas, err := load.New(options.KubernetesVersion)
	if err != nil {
		return nil, err
	}
	var files []load.File
	var ends []int
	for _, path := range options.CRDs {
		found, err := load.Path(path)
		if err != nil {
			return nil, fmt.Errorf("--crd: %w", err)
		}
		files = append(files, found...)
		ends = append(ends, len(files))
	}
	indexes, err := schemas.Add(files)
	if err != nil {
		return nil, fmt.Errorf("--crd: %w", err)
	}
	start := 0
	for i, end := range ends {
		if own := indexes[start:end]; !slices.ContainsFunc(own, func(index load.Index) bool { return len(index.Entries) > 0 }) {
			problems := []error{fmt.Errorf("--crd %s: found no usable CRD or OpenAPI document there", options.CRDs[i])}
			for _, index := range own {
				problems = append(problems, index.Problems.Err())
			}
			return nil, errors.Join(problems...)
		}
		start = end
	}
	return schemas, nil
}

// Registry returns the run's schemas.
func (r *Run) Registry() *kinds.Registry { return r.registry }

// Problems returns what is wrong with the schema sources that could not be used.
func (r *Run) Problems() diag.List { return r.registry.Problems() }

// A job is a share of one file's work. Its results come in order.
type job struct {
	file    *input
	work    func() []Result
	results chan []Result
}

// Each passes every result to emit, sorted by file and position. Only a few jobs
// are in flight at once, so memory follows the largest file, not the run.
func (r *Run) Each(emit func(Result)) (Summary, error) {
	workers := runtime.GOMAXPROCS(0)
	ordered, pending := make(chan job, 4*workers), make(chan job, 4*workers)
	for range workers {
		go func() {
			for job := range pending {
				job.results <- job.work()
			}
		}()
	}
	var unreadable []error
	go func() {
		defer close(ordered)
		defer close(pending)
		for _, file := range r.inputs {
			submit := func(work func() []Result) {
				next := job{file, work, make(chan []Result, 1)}
				ordered <- next
				pending <- next
			}
			unreadable = append(unreadable, r.divide(file, submit))
			ordered <- job{file: file} // marks the end of the file
		}
	}()

	counts := tally{kinds: map[string]bool{}}
	empty := true
	for job := range ordered {
		if job.work == nil {
			if empty {
				counts.pass(emit, Result{File: job.file.name, Status: Ignored, Reason: job.file.whyIgnored()})
			}
			empty = true
			continue
		}
		for _, result := range <-job.results {
			counts.pass(emit, result)
			empty = false
		}
	}
	return counts.summary(), errors.Join(unreadable...)
}

type tally struct {
	Summary
	kinds      map[string]bool
	unknown    int
	unrendered bool
}

func (t *tally) pass(emit func(Result), result Result) {
	switch result.Status {
	case Valid:
		t.Valid++
	case Invalid:
		t.Invalid++
	case Skipped:
		t.Skipped++
	case Ignored:
		t.unrendered = t.unrendered || isUnrendered(result.Reason)
	}
	switch result.skip {
	case skippedForNoSchema:
		t.kinds[result.APIVersion+"/"+result.Kind] = true
	case skippedAsUnknown:
		t.unknown++
	}
	for _, found := range result.Diagnostics {
		if found.Severity == diag.Warning {
			t.Warnings++
		}
	}
	emit(result)
}

func (t *tally) summary() Summary {
	if t.unrendered {
		t.Notes = append(t.Notes, "kustomizations, their patches and Helm templates are not rendered; pipe in the output, "+
			"as in: kustomize build DIR | morphcheck, or: helm template CHART | morphcheck")
	}
	if len(t.kinds) > 0 {
		t.Notes = append(t.Notes, "not checked, for lack of a CRD: "+strings.Join(slices.Sorted(maps.Keys(t.kinds)), ", "))
	}
	switch {
	case t.unknown == 1:
		t.Notes = append(t.Notes, "1 resource could not be checked; --verbose says why")
	case t.unknown > 1:
		t.Notes = append(t.Notes, fmt.Sprintf("%d resources could not be checked; --verbose says why", t.unknown))
	}
	return t.Summary
}
