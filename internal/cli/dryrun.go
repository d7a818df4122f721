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
			writer, err := dryrun.NewWriter(format, a.stdout)
			if err != nil {
				return err
			}
			var unwritten error
			err = a.printEach(paths, a.options(func(o *check.Options) { o.DryRun = true }), func(result *check.Result) {
				if result.Status == check.Valid || result.LacksCRD() {
					unwritten = cmp.Or(unwritten, writer.Write(cmp.Or(result.Stored, result.Value), result.Schema.Node()))
				}
			})
			if err == nil || errors.Is(err, errInvalid) {
				writer.Close()
			}
			return cmp.Or(unwritten, err)
		},
	}
	a.flags.addInputFlags(command)
	a.flags.addBuildFlags(command)
	a.flags.addClusterFlags(command)
	command.Flags().StringVarP(&format, "output", "o", "yaml", "write this `FORMAT`: yaml, json")
	offer(command, "output", dryrun.Formats)
	return command
}
