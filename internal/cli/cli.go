// Package cli is the morphcheck command: flags, the config file, exit codes and
// one thin file for each subcommand.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/version"
)

// The exit codes.
const (
	exitOK        = 0
	exitInvalid   = 1
	exitCannotRun = 2
)

// errInvalid ends a command that has reported why with exitInvalid.
var errInvalid = errors.New("something is invalid")

// app is one invocation.
type app struct {
	stdin     io.Reader
	stdout    *bufio.Writer
	stderr    io.Writer
	outScreen screen
	errScreen screen
	flags     flags
}

// Run runs the command and returns its exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: bufio.NewWriterSize(stdout, 32<<10), stderr: stderr, outScreen: screenOf(stdout), errScreen: screenOf(stderr)}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetOut(a.stdout)
	root.SetErr(stderr)
	err := kubeconformHint(args)
	if err == nil {
		err = root.Execute()
	}
	if unwritten := a.stdout.Flush(); unwritten != nil {
		err = fmt.Errorf("cannot write the output: %w", unwritten)
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errInvalid):
		return exitInvalid
	}
	for line := range strings.Lines(err.Error()) {
		a.tell(strings.TrimSuffix(line, "\n"))
	}
	return exitCannotRun
}

// tell writes a line that is no result.
func (a *app) tell(line string) { fmt.Fprintln(a.stderr, "morphcheck:", report.Printable(line)) }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "morphcheck [flags] PATH...",
		Short: "Check Kubernetes manifests and Terraform code as the API server would, offline",
		Long: `Check what kubectl, kustomize, Helm, Flux, Argo CD and Terraform would send, as the API server would, offline.

A PATH is a file, a folder, or - for standard input. Write ./diff for a path named like a command.
Exit codes: 0 nothing is invalid, 1 something is, 2 the check could not run.`,
		Example: `  morphcheck pull . && morphcheck .
  morphcheck --crd crds manifest.yaml
  morphcheck --base-ref origin/main --admission .
  helm template ./chart | morphcheck --allow-missing-schemas
  terraform show -json saved.plan | morphcheck --crd crds -o github`,
		Args:              cobra.ArbitraryArgs,
		Version:           version.String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(command *cobra.Command, paths []string) error { return a.flags.applyConfig(command, paths) },
		RunE:              func(_ *cobra.Command, paths []string) error { return a.check(paths) },
		ValidArgsFunction: completeFiles,
	}
	root.SetVersionTemplate("morphcheck {{.Version}}\n")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	a.flags.addSchemaFlags(root)
	a.flags.addInputFlags(root)
	a.flags.addBuildFlags(root)
	a.flags.addClusterFlags(root)
	a.flags.addCheckFlags(root)
	root.AddCommand(a.explainCommand(), a.typeCommand(), a.valueCommand(), a.hclCommand(), a.diffCommand(), a.dryRunCommand(), a.renderCommand(), a.lspCommand(), a.pullCommand(), a.pullCRDsCommand())
	return root
}

func completeFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}
