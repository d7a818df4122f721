package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/pull/schemas"
	"github.com/morphcheck/morphcheck/internal/pull/web"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

func (a *app) pullCommand() *cobra.Command {
	var (
		catalog string
		from    []string
		refresh bool
	)
	command := &cobra.Command{
		Use:   "pull-crds PATH...",
		Short: "Save the schemas that some paths lack in " + check.PulledSchemas,
		Long: `Find the kinds that have no schema, and save theirs in ` + check.PulledSchemas + `, which every check reads.
Commit that folder. This is the only command that opens a connection.
Exit codes: 0 every kind has a schema, 1 one was not found, 2 could not run.`,
		Example: `  morphcheck pull-crds .
  morphcheck pull-crds --from cluster .
  morphcheck pull-crds --from https://example.com/operator/install.yaml apps`,
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, paths []string) error {
			client, err := web.New(nil)
			if err != nil {
				return err
			}
			var sources []schemas.Source
			for _, location := range from {
				sources = append(sources, schemas.CRDs(command.Context(), client, location))
			}
			if len(from) == 0 || command.Flags().Changed("catalog") {
				source, err := schemas.Catalog(client, catalog)
				if err != nil {
					return fmt.Errorf("--catalog: %w", err)
				}
				sources = append(sources, source)
			}
			return a.pull(command.Context(), paths, sources, refresh)
		},
	}
	a.flags.addInputFlags(command)
	a.flags.addBuildFlags(command)
	command.Flags().StringVar(&catalog, "catalog", schemas.DefaultCatalog, "take JSON schemas from this `URL` or folder; with --from, only if this is given too")
	command.Flags().StringArrayVar(&from, "from", nil, "take CRDs from this `SOURCE`: a file, a folder, a URL, or cluster (repeatable)")
	command.Flags().BoolVar(&refresh, "refresh", false, "also get again what was pulled before")
	return command
}

func (a *app) pull(ctx context.Context, paths []string, sources []schemas.Source, refresh bool) error {
	summary, err := a.run(paths, a.options(func(o *check.Options) {
		withoutCluster(o)
		o.TypesOnly, o.WholeProject, o.AllowMissingSchemas, o.WithoutPulled = true, true, true, refresh
	}), func(check.Result) {}, (*check.Run).Each)
	if err != nil {
		return err
	}
	if len(summary.MissingKinds) == 0 {
		fmt.Fprintln(a.stdout, "every kind has a schema")
		return nil
	}
	var wanted []schemas.Kind
	for _, kind := range summary.MissingKinds {
		wanted = append(wanted, schemas.Kind{APIVersion: kind.APIVersion, Kind: kind.Kind})
	}
	slices.SortFunc(wanted, func(a, b schemas.Kind) int { return strings.Compare(a.String(), b.String()) })
	folder := pulledFolder(paths)
	repository := cmp.Or(workspace.Root(filepath.Join(folder, "..", "..")), filepath.Join(folder, "..", ".."))
	outcomes, err := schemas.Pull(ctx, schemas.Target{Repository: repository, Folder: folder, Refresh: refresh}, wanted, sources)
	saved, missing := 0, 0
	for _, outcome := range outcomes {
		switch notFound := schemas.NotFound(""); {
		case outcome.Err == nil:
			saved++
			fmt.Fprintln(a.stdout, report.Printable(fmt.Sprintf("saved     %s", outcome.Kind)))
		case errors.As(outcome.Err, &notFound):
			missing++
			fmt.Fprintln(a.stdout, report.Printable(fmt.Sprintf("not found %s: %v", outcome.Kind, notFound)))
		case err == nil: // the others most likely have the same cause
			err = outcome.Err
		}
	}
	if saved+missing > 0 {
		fmt.Fprintf(a.stdout, "%d saved in %s, %d not found\n", saved, report.Printable(folder), missing)
	}
	if err == nil && missing > 0 {
		a.tell("for what was not found, pass --from with its CRDs, or check with --allow-missing-schemas")
		return errInvalid
	}
	return err
}

// pulledFolder returns the folder that a check of the paths reads, or will: at the
// root of their repository, or else as far out as the working directory.
func pulledFolder(paths []string) string {
	folder := "."
	if len(paths) > 0 {
		folder = workspace.Folder(paths[0])
	}
	if found := check.FindPulledSchemas(folder); len(found) > 0 {
		return found[0]
	}
	if root := workspace.Root(folder); root != "" {
		folder = root
	} else if _, inside := workspace.Relative(".", folder); inside {
		folder = "."
	}
	return filepath.Join(folder, filepath.FromSlash(check.PulledSchemas))
}
