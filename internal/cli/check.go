package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/internal/baseline"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// check is the main job.
func (a *app) check(paths []string) error {
	reporter, err := report.New(a.flags.output, a.stdout,
		report.Options{Verbose: a.flags.verbose, Colour: a.outScreen.colour, FoldRepeats: true, FromRoot: workspace.FromRoot()})
	if err != nil {
		return err
	}
	options := a.options(func(o *check.Options) {
		o.WholeProject, o.Marks = true, a.flags.output == "json" || a.flags.output == "sarif"
	})
	if a.flags.stdinFilename != "" {
		if paths, err = a.stdinAsFile(paths, &options); err != nil {
			return err
		}
	} else if len(paths) == 0 && a.flags.defaultPath != "" {
		paths = []string{a.flags.defaultPath}
	}
	review, finishReview, err := a.baseline(paths)
	if err != nil {
		return err
	}
	var unwritten []error
	if a.flags.fix {
		if unwritten, err = a.fix(paths, options); err != nil {
			return err
		}
	}
	emit := reporter.Result
	if a.flags.output == "sarif" { // whose readers apply them unseen
		emit = a.withKeptEdits(paths, options, emit)
	}
	summary, err := a.run(paths, options, emit,
		func(run *check.Run, emit func(check.Result)) (check.Summary, error) { return run.Report(review, emit) })
	if summary.Total() > 0 {
		reporter.Finish(summary)
	}
	if err = errors.Join(append(unwritten, err)...); err != nil {
		return err
	}
	if a.flags.output != "text" {
		a.tellNotes(summary)
	}
	if err := finishReview(); err != nil {
		return err
	}
	if summary.Invalid > 0 || a.flags.failOnWarning && summary.Warnings > 0 || a.flags.failOnSkipped && summary.Skipped > 0 {
		return errInvalid
	}
	return nil
}

// baseline returns what --baseline or --write-baseline does to the results, and once the check has run.
func (a *app) baseline(paths []string) (review check.Review, finish func() error, err error) {
	finish = func() error { return nil }
	switch {
	case a.flags.writeBaseline != "":
		written := baseline.New(a.flags.writeBaseline)
		return written.Record, written.Write, nil
	case a.flags.baseline != "":
		known, err := baseline.Read(a.flags.FS, a.flags.baseline)
		return func(results []check.Result) []string { return known.Apply(results, paths) }, finish, err
	}
	return nil, finish, nil
}

// options returns the flags as a command changes them.
func (a *app) options(change func(*check.Options)) check.Options {
	options := a.flags.Options
	options.Stdin = a.stdin
	change(&options)
	return options
}

// prepare readies a run over paths that judges only fields and types, or all.
func (a *app) prepare(paths []string, typesOnly bool) (*check.Run, error) {
	return a.prepareWith(paths, a.options(func(o *check.Options) { withoutCluster(o); o.TypesOnly = typesOnly }))
}

// withoutCluster drops what the config file says of the cluster, for a command that asks nothing of one.
func withoutCluster(o *check.Options) {
	o.Base, o.BaseRef, o.Admission, o.PodSecurity, o.Apply = nil, "", false, "", ""
}

// prepareWith also tells of schemas that cannot be used.
func (a *app) prepareWith(paths []string, options check.Options) (*check.Run, error) {
	run, err := check.Prepare(context.Background(), paths, options)
	if err != nil {
		return nil, err
	}
	for _, problem := range run.Problems() {
		a.tell("warning: " + problem.Error())
	}
	return run, nil
}

// A pass is one of the ways in which a run hands over its results.
type pass func(*check.Run, func(check.Result)) (check.Summary, error)

// run passes the results of paths to emit. With no resource at all it fails.
func (a *app) run(paths []string, options check.Options, emit func(check.Result), pass pass) (summary check.Summary, err error) {
	if len(paths) == 0 {
		if screenOf(a.stdin).isTerminal {
			return summary, errors.New("name a file or a folder, or pipe in manifests; see morphcheck --help")
		}
		paths = []string{"-"}
	}
	progress := a.startProgress()
	defer progress.stop()
	run, err := a.prepareWith(paths, options)
	if err != nil {
		return summary, err
	}
	summary, err = pass(run, func(result check.Result) { progress.step(result, emit) })
	err = errors.Join(err, run.Close())
	if err == nil && summary.Total() == 0 && !options.AllowAbsent {
		err = summary.NoResourceIn(paths)
	}
	if len(summary.MissingKinds) > 0 {
		summary.Notes = append(summary.Notes, missingKindsTable(summary.MissingKinds, paths, a.flags.verbose))
	}
	return summary, err
}

// missingKindsTable is a note of several lines.
func missingKindsTable(missing []check.KindCount, paths []string, whole bool) string {
	const shownKinds, longestName, shownPaths = 10, 120, 3
	words := []string{"PATH..."}
	if len(paths) <= shownPaths {
		words = nil
		for _, path := range paths {
			words = append(words, check.ShellWord(path))
		}
	}
	lines := []string{"these kinds have no schema; get them with: morphcheck pull " + strings.Join(words, " ")}
	width := len(strconv.Itoa(missing[0].Count))
	for i, kind := range missing {
		if i == shownKinds && !whole {
			lines = append(lines, fmt.Sprintf("  and %d more, which --verbose lists", len(missing)-i))
			break
		}
		lines = append(lines, fmt.Sprintf("  %*d  %s", width, kind.Count, report.Printable(tree.Shorten(kind.APIVersion+"/"+kind.Kind, longestName))))
	}
	return strings.Join(lines, "\n")
}

func (a *app) tellNotes(summary check.Summary) {
	for _, note := range summary.Notes {
		fmt.Fprintln(a.stderr, "morphcheck: note:", report.Note(note))
	}
}
