package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/cli/diffview"
	"github.com/morphcheck/morphcheck/internal/cli/report"
)

func (a *app) diffCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two files or folders by resource, then by field",
		Long: `Compare two files or folders by resource, then by field. Key order, defaults, the order of keyed
lists and 1000m against 1 are no changes. Exit codes: 0 the same, 1 different, 2 could not run.`,
		Example: `  morphcheck diff --crd crds old new
  helm template ./chart | morphcheck diff released.yaml -`,
		ValidArgsFunction: completeFiles,
		RunE: func(_ *cobra.Command, paths []string) error {
			switch {
			case len(paths) != 2 || paths[0] == "-" && paths[1] == "-":
				return errors.New("name two files or folders, as in: morphcheck diff OLD NEW")
			case format != "text" && format != "json":
				return fmt.Errorf("no output format %q for diff: choose text or json", format)
			}
			return a.diff(paths[0], paths[1], format)
		},
	}
	a.flags.addInputFlags(command)
	command.Flags().StringVarP(&format, "output", "o", "text", "write this `FORMAT`: text, json")
	offer(command, "output", []string{"text", "json"})
	return command
}

func (a *app) diff(oldPath, newPath, format string) error {
	before, err := a.side(oldPath)
	if err != nil {
		return err
	}
	after, err := a.side(newPath)
	if err != nil {
		return err
	}
	differences, unchanged := diffview.Sides(before, after)
	if format == "json" {
		diffview.WriteJSON(a.stdout, differences, unchanged)
	} else {
		diffview.WriteText(a.stdout, differences, unchanged, report.Options{Colour: a.outScreen.colour})
	}
	if len(differences) > 0 {
		return errInvalid
	}
	return nil
}

// side fails on a document that cannot be read, since nothing can be said of it.
func (a *app) side(path string) (diffview.Side, error) {
	side := diffview.Side{Root: path}
	var unreadable []error
	_, err := a.each([]string{path}, false, func(result check.Result) {
		switch {
		case result.Value == nil:
			for _, found := range result.Diagnostics {
				unreadable = append(unreadable, found.Diagnostic)
			}
		case !result.IsSkippedOnRequest():
			side.Resources = append(side.Resources, result)
		}
	})
	return side, errors.Join(append(unreadable, err)...)
}
