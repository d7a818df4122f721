package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/morphcheck/morphcheck/internal/cache"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/pull"
	"github.com/morphcheck/morphcheck/internal/report"
)

func (a *app) pullCommand() *cobra.Command {
	var flags pullFlags
	command := &cobra.Command{
		Use:   "pull PATH...",
		Short: "Fetch the charts, sources and schemas that some paths lack",
		Long: `Fetch the charts, remote bases and remote Flux and Argo CD sources that some paths name, so that a check can judge them offline.
They go to the cache. The schemas that are still missing go to ` + check.PulledSchemas + `; commit that folder.
Exit codes: 0 it got all, 1 something was not found, 2 a source could not be read.`,
		Example: `  morphcheck pull . && morphcheck .
  morphcheck pull --base-ref origin/main .
  morphcheck pull --mirror https://charts.example.com=https://proxy.example.com/charts .`,
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, paths []string) error {
			// The first signal lets a pull clean up, and a second one ends it at once.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			context.AfterFunc(ctx, stop)
			remotes, err := flags.open(ctx, command)
			if err != nil {
				return err
			}
			return a.pull(ctx, paths, remotes)
		},
	}
	// It takes all flags of a check, so that one list serves both, but shows only those that matter here.
	a.flags.addClusterFlags(command)
	a.flags.addCheckFlags(command)
	command.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "base-ref" && flag.Name != "verbose" })
	command.Flags().Lookup("base-ref").Usage = "also fetch what the same paths need in this git `REV`ision"
	command.Flags().Lookup("verbose").Usage = "also list what is unchanged"
	a.flags.addInputFlags(command)
	a.flags.addBuildFlags(command)
	flags.add(command)
	return command
}

func (a *app) pull(ctx context.Context, paths []string, remotes remotes) (err error) {
	if len(paths) == 0 {
		paths = []string{cmp.Or(a.flags.defaultPath, ".")}
	}
	var piped []byte // each round reads it again
	if slices.Contains(paths, "-") || slices.Contains(a.flags.Base, "-") {
		if piped, err = io.ReadAll(a.stdin); err != nil {
			return fmt.Errorf("cannot read standard input: %w", err)
		}
	}
	options := pull.Options{Folder: a.flags.CacheFolder, Client: remotes.client, Refresh: remotes.refresh, Progress: a.showPullProgress}
	if options.Folder == "" {
		if options.Folder, err = cache.DefaultFolder(); err != nil {
			return fmt.Errorf("pass --cache, since %w", err)
		}
	}
	var summary check.Summary
	allCharts := a.flags.Helm
	render := func(lookups *cache.Cache) error {
		run, err := check.Prepare(ctx, paths, a.options(func(o *check.Options) {
			remotes.findMissingKinds(o)
			o.Cache, o.Stdin, o.Helm = lookups, bytes.NewReader(piped), allCharts
		}))
		if err != nil {
			return err
		}
		summary, err = run.Each(func(check.Result) {})
		return errors.Join(err, run.Close())
	}
	outcomes, err := pull.All(ctx, options, render)
	if err == nil && summary.Total() == 0 && !allCharts { // the paths may hold charts alone, which a check renders with --helm
		allCharts = true
		outcomes, err = pull.All(ctx, options, render)
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted; the cache keeps what has been pulled")
	case err != nil:
		return err
	case summary.Total() == 0:
		return summary.NoResourceIn(paths)
	}
	sourcesErr := a.listPulled(outcomes, options.Folder)
	schemasErr := a.pullSchemas(ctx, paths, summary.MissingKinds, remotes)
	if errors.Is(schemasErr, errInvalid) && a.flags.AllowMissingSchemas {
		schemasErr = nil
	}
	// What could not be read counts for more than what was not found.
	unread := slices.DeleteFunc([]error{sourcesErr, schemasErr}, func(err error) bool { return errors.Is(err, errInvalid) })
	return cmp.Or(errors.Join(unread...), sourcesErr, schemasErr)
}

func (a *app) showPullProgress(done, total int) {
	switch {
	case !a.errScreen.escapes:
	case done < total:
		fmt.Fprintf(a.stderr, "%spulling: %d of %d\r", eraseLine, done, total)
	default:
		fmt.Fprint(a.stderr, eraseLine)
	}
}

// listPulled returns the errors of the sources that could not be read, or else errInvalid if something was not found.
func (a *app) listPulled(outcomes []pull.Outcome, folder string) error {
	var pulled, unchanged, missing int
	var unread []error
	for _, outcome := range outcomes {
		name := report.Printable(describePulled(outcome))
		switch {
		case errors.Is(outcome.Err, fs.ErrNotExist):
			missing++
			fmt.Fprintf(a.stdout, "not found %s: %s\n", name, report.Printable(outcome.Err.Error()))
		case outcome.Err != nil:
			unread = append(unread, fmt.Errorf("cannot pull %s: %w", name, outcome.Err))
		case outcome.Changed:
			pulled++
			fmt.Fprintln(a.stdout, "pulled   ", name)
		default:
			if unchanged++; a.flags.verbose {
				fmt.Fprintln(a.stdout, "unchanged", name)
			}
		}
	}
	if len(outcomes) > 0 {
		fmt.Fprintf(a.stdout, "%d pulled, %d unchanged in %s, %d not found, %d failed\n", pulled, unchanged, report.Printable(folder), missing, len(unread))
	}
	_ = a.stdout.Flush() // before a note on standard error; the writer keeps the error for the last flush
	if len(unread) == 0 && missing > 0 {
		return errInvalid
	}
	return errors.Join(unread...)
}

// describePulled adds what a range or a branch resolved to.
func describePulled(outcome pull.Outcome) string {
	const shortCommit = 12
	resolved := strings.TrimPrefix(outcome.Record.Version, "refs/tags/")
	if resolved == "HEAD" || strings.HasPrefix(resolved, "refs/") {
		resolved = fmt.Sprintf("%.*s", shortCommit, outcome.Record.Digest)
	}
	if want := outcome.Want; resolved == "" || resolved == strings.TrimPrefix(cmp.Or(want.Ref, want.Version), "refs/tags/") {
		return want.String()
	}
	return fmt.Sprintf("%s (%s)", outcome.Want, resolved)
}
