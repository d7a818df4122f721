package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/cli/dryrun"
)

func (a *app) dryRunCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "dry-run PATH...",
		Short: "Print each resource as the API server would store it",
		Long: `Print each resource as the API server would store it: with defaults, pruned, and in the server's spelling.
A Secret's values are hidden. An invalid resource is left out, with its errors on standard error.`,
		Example: `  morphcheck dry-run overlays/live
  morphcheck dry-run --base export.yaml -o json manifest.yaml`,
		ValidArgsFunction: completeFiles,
		RunE: func(_ *cobra.Command, paths []string) error {
			return a.printObjects(paths, format, a.options(func(o *check.Options) { o.DryRun = true }))
		},
	}
	a.flags.addInputFlags(command)
	a.flags.addBuildFlags(command)
	a.flags.addClusterFlags(command)
	command.Flags().StringVarP(&format, "output", "o", "yaml", "write this `FORMAT`: yaml, json")
	offer(command, "output", dryrun.Formats)
	return command
}

func (a *app) renderCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "render PATH...",
		Short: "Print each resource as it would be sent, without judging it",
		Long: `Print what kustomize, Helm, Flux, Argo CD and Terraform would send, without judging it.
A Secret's values are hidden. What cannot be rendered is left out, with its errors on standard error.`,
		Example: `  morphcheck render clusters/prod
  morphcheck render --cluster clusters/prod -o json apps/shop`,
		ValidArgsFunction: completeFiles,
		RunE: func(_ *cobra.Command, paths []string) error {
			return a.printObjects(paths, format, a.options(func(o *check.Options) { withoutCluster(o); o.RenderOnly = true }))
		},
	}
	a.flags.addInputFlags(command)
	a.flags.addBuildFlags(command)
	command.Flags().StringVarP(&format, "output", "o", "yaml", "write this `FORMAT`: yaml, json")
	offer(command, "output", dryrun.Formats)
	return command
}

// printObjects writes the objects that are not refused: as they are stored if the run says that, and else as they are sent.
func (a *app) printObjects(paths []string, format string, options check.Options) error {
	writer, err := dryrun.NewWriter(format, a.stdout)
	if err != nil {
		return err
	}
	var unwritten error
	err = a.printEach(paths, options, func(result *check.Result) {
		if result.Status == check.Valid || result.LacksCRD() {
			unwritten = cmp.Or(unwritten, writer.Write(cmp.Or(result.Stored, result.Value), result.Schema.Node(), result.Origin()))
		}
	})
	if err == nil || errors.Is(err, errInvalid) {
		writer.Close()
	}
	return cmp.Or(unwritten, err)
}
