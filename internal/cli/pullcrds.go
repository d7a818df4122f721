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

// pullFlags are those of pull and pull-crds. They say where to connect, so the config file cannot set them.
type pullFlags struct {
	catalog       string
	from, mirrors []string
	refresh       bool
}

func (f *pullFlags) add(command *cobra.Command) {
	set := command.Flags()
	set.StringVar(&f.catalog, "catalog", schemas.DefaultCatalog, "take JSON schemas from this `URL` or folder; with --from, only if this is given too")
	set.StringArrayVar(&f.from, "from", nil, "take CRDs from this `SOURCE`: a file, a folder, a URL, or cluster (repeatable)")
	set.StringArrayVar(&f.mirrors, "mirror", nil, "read URLs that start with FROM from a URL or a folder, as `FROM=TO` (repeatable)")
	set.BoolVar(&f.refresh, "refresh", false, "also get again what was pulled before")
}

// remotes is what those flags make.
type remotes struct {
	client  *web.Client
	schemas []schemas.Source
	refresh bool
}

func (f *pullFlags) open(ctx context.Context, command *cobra.Command) (remotes, error) {
	client, err := web.New(f.mirrors)
	if err != nil {
		return remotes{}, fmt.Errorf("--mirror: %w", err)
	}
	opened := remotes{client: client, refresh: f.refresh}
	for _, location := range f.from {
		opened.schemas = append(opened.schemas, schemas.CRDs(ctx, client, location))
	}
	if len(f.from) == 0 || command.Flags().Changed("catalog") {
		catalog, err := schemas.Catalog(client, f.catalog)
		if err != nil {
			return remotes{}, fmt.Errorf("--catalog: %w", err)
		}
		opened.schemas = append(opened.schemas, catalog)
	}
	return opened, nil
}

// findMissingKinds sets up a run that judges no more than it takes to name the kinds with no schema.
func (r remotes) findMissingKinds(o *check.Options) {
	o.Admission, o.PodSecurity, o.Apply = false, "", ""
	o.TypesOnly, o.WholeProject, o.AllowMissingSchemas, o.WithoutPulled = true, true, true, r.refresh
}

func (a *app) pullCRDsCommand() *cobra.Command {
	var flags pullFlags
	command := &cobra.Command{
		Use:   "pull-crds PATH...",
		Short: "Save the schemas that some paths lack in " + check.PulledSchemas,
		Long: `Find the kinds that have no schema, and save theirs in ` + check.PulledSchemas + `, which every check reads.
Commit that folder. This is the last step of pull, by itself.
Exit codes: 0 every kind has a schema, 1 one was not found, 2 could not run.`,
		Example: `  morphcheck pull-crds .
  morphcheck pull-crds --from cluster .
  morphcheck pull-crds --from https://example.com/operator/install.yaml apps`,
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, paths []string) error {
			remotes, err := flags.open(command.Context(), command)
			if err != nil {
				return err
			}
			options := a.options(func(o *check.Options) { withoutCluster(o); remotes.findMissingKinds(o) })
			summary, err := a.run(paths, options, func(check.Result) {}, (*check.Run).Each)
			if err != nil {
				return err
			}
			return a.pullSchemas(command.Context(), paths, summary.MissingKinds, remotes)
		},
	}
	a.flags.addInputFlags(command)
	a.flags.addBuildFlags(command)
	flags.add(command)
	return command
}

// pullSchemas returns errInvalid if all sources could be read, but a kind was not found.
func (a *app) pullSchemas(ctx context.Context, paths []string, lacking []check.KindCount, remotes remotes) error {
	if len(lacking) == 0 {
		fmt.Fprintln(a.stdout, "every kind has a schema")
		return nil
	}
	var wanted []schemas.Kind
	for _, kind := range lacking {
		wanted = append(wanted, schemas.Kind{APIVersion: kind.APIVersion, Kind: kind.Kind})
	}
	slices.SortFunc(wanted, func(a, b schemas.Kind) int { return strings.Compare(a.String(), b.String()) })
	folder := pulledFolder(paths)
	holder := filepath.Dir(filepath.Dir(folder))
	target := schemas.Target{Repository: cmp.Or(workspace.Root(holder), holder), Folder: folder, Refresh: remotes.refresh}
	outcomes, err := schemas.Pull(ctx, target, wanted, remotes.schemas)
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
	if err != nil || missing == 0 {
		return err
	}
	if !a.flags.AllowMissingSchemas {
		_ = a.stdout.Flush() // the writer keeps the error for the last flush
		a.tell("for a kind that was not found, pass --from with its CRD, or check with --allow-missing-schemas")
	}
	return errInvalid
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
