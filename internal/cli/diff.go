package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/cli/diffview"
	"github.com/morphcheck/morphcheck/internal/crosscheck/dataloss"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

var diffFormats = []string{"text", "json", "markdown"}

func (a *app) diffCommand() *cobra.Command {
	var format, baseRef string
	command := &cobra.Command{
		Use:   "diff {OLD NEW | --base-ref REV [PATH...]}",
		Short: "Compare two files, folders or revisions by resource, then by field",
		Long: `Compare two files, folders or revisions by resource, then by field. What is built or deployed is rendered first.
Key order, defaults, the order of keyed lists and 1000m against 1 are no changes.
Exit codes: 0 the same, 1 different, 2 could not run.`,
		Example: `  morphcheck diff --crd crds old new
  morphcheck diff --base-ref origin/main -o markdown
  helm template ./chart | morphcheck diff released.yaml -`,
		ValidArgsFunction: completeFiles,
		RunE: func(_ *cobra.Command, paths []string) error {
			switch {
			case !slices.Contains(diffFormats, format):
				return fmt.Errorf("no output format %q for diff: choose one of %s", format, strings.Join(diffFormats, ", "))
			case baseRef != "":
				return a.diffWithRevision(baseRef, paths, format)
			case len(paths) != 2 || paths[0] == "-" && paths[1] == "-":
				return errors.New("name two files or folders, as in: morphcheck diff OLD NEW")
			}
			before, err := a.side(paths[:1], a.diffOptions(), nil)
			if err != nil {
				return err
			}
			return a.diff(before, paths[1:], a.diffOptions(), format, func(o *check.Options) { o.Base = paths[:1] })
		},
	}
	a.flags.addInputFlags(command)
	a.flags.addBuildFlags(command)
	command.Flags().StringVar(&baseRef, "base-ref", "", "compare the paths with what they were in this git `REV`ision")
	command.Flags().StringVarP(&format, "output", "o", "text", "write this `FORMAT`: "+strings.Join(diffFormats, ", "))
	offer(command, "output", diffFormats)
	return command
}

func (a *app) diffOptions() check.Options {
	a.flags.Memo = cmp.Or(a.flags.Memo, new(workspace.Memo)) // what is the same on both sides is rendered once
	return a.options(func(o *check.Options) { withoutCluster(o); o.Arrays, o.IsUpgrade = true, true })
}

func (a *app) diffWithRevision(name string, paths []string, format string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if slices.Contains(paths, "-") {
		return errors.New("--base-ref: git has no older version of standard input")
	}
	now, then := a.diffOptions(), a.diffOptions()
	now.AllowAbsent, now.WholeProject = true, true
	then.AllowAbsent, then.WholeProject, then.Revision = true, true, name
	revision, err := workspace.OpenRevision(name, paths)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if _, err := now.FS.Stat(path); err != nil && !revision.IsFile(path) && !revision.IsDir(path) {
			now.AllowAbsent = false // a path that neither side has is a mistake
		}
	}
	before, err := a.side(paths, then, nil)
	if err = errors.Join(err, revision.Close()); err != nil {
		return err
	}
	return a.diff(before, paths, now, format, func(o *check.Options) { o.BaseRef = name })
}

// diff compares paths with the old side. WithBase makes that side the base of a check.
func (a *app) diff(before diffview.Side, paths []string, options check.Options, format string, withBase func(*check.Options)) error {
	after, err := a.side(paths, options, before.LeftOut)
	if err != nil {
		return err
	}
	differences, unchanged := diffview.Sides(before, after)
	for _, difference := range differences {
		if changed := difference.New; difference.Old != nil && changed != nil && changed.IsCreateOnly {
			a.tell("note: the " + changed.Kind + " " + changed.Name + " is only ever created, so the cluster keeps the old one")
		}
	}
	switch format {
	case "json":
		diffview.WriteJSON(a.stdout, differences, unchanged)
	case "markdown":
		withBase(&options)
		losses, err := a.losses(before, paths, options)
		if err != nil {
			return err
		}
		if diffview.WriteMarkdown(a.stdout, differences, unchanged, losses); len(losses) > 0 {
			return errInvalid // Terraform can delete an object and make it again just as it was
		}
	default:
		diffview.WriteText(a.stdout, differences, unchanged, report.Options{Colour: a.outScreen.colour})
	}
	if len(differences) > 0 {
		return errInvalid
	}
	return nil
}

// losses returns the results of a check that have a data-loss warning, each with only that.
func (a *app) losses(before diffview.Side, paths []string, options check.Options) (losses []check.Result, _ error) {
	isPipe := func(path string) bool {
		_, err := options.FS.Stat(path)
		return path == "-" || err == nil && !options.FS.IsDir(path) && !options.FS.IsFile(path)
	}
	holdsData := func(old check.Result) bool { return dataloss.HoldsData(old.Value) }
	if !slices.ContainsFunc(before.Resources, holdsData) || slices.ContainsFunc(slices.Concat(paths, options.Base), isPipe) { // which cannot be read again
		return nil, nil
	}
	options.Ignore = append(slices.Clip(options.Ignore), string(diag.CodeReference))
	run, err := check.Prepare(context.Background(), paths, options)
	if err != nil {
		return nil, err
	}
	_, err = run.Report(nil, func(result check.Result) {
		result.Diagnostics = slices.DeleteFunc(result.Diagnostics, func(found check.Diagnostic) bool { return found.Code != diag.CodeDataLoss })
		if len(result.Diagnostics) > 0 {
			losses = append(losses, result)
		}
	})
	return losses, errors.Join(err, run.Close())
}

// side fails on input that cannot be read or rendered, since nothing can be said of it. That is only a note
// in an older revision, since the change may be what fixes it, and for what the other side has left out too.
func (a *app) side(paths []string, options check.Options, leftOut map[string]bool) (diffview.Side, error) {
	side := diffview.Side{Root: paths[0], LeftOut: map[string]bool{}}
	var unreadable []error
	_, err := a.run(paths, options, func(result check.Result) {
		switch {
		case result.IsUnreadable():
			for _, found := range result.Diagnostics {
				switch key := found.Position.File + found.Message; {
				case options.Revision != "":
					side.LeftOut[key] = true
					a.tell("note: left out of the old side: " + found.Error())
				case leftOut[key]:
					a.tell("note: left out of the new side too: " + found.Error())
				default:
					unreadable = append(unreadable, found.Diagnostic)
				}
			}
		case result.IsNotBuilt():
			if side.LeftOut[result.Reason] = true; !leftOut[result.Reason] {
				a.tell("note: " + result.File + ": " + result.Reason + "; its objects are not compared")
			}
			side.Unseen = append(side.Unseen, result)
		case result.Value != nil && !result.IsSkippedOnRequest():
			side.Resources = append(side.Resources, result)
		}
	}, (*check.Run).Each)
	return side, errors.Join(append(unreadable, err)...)
}
