package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/lsp"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

func (a *app) lspCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor by the Language Server Protocol, on standard input and output",
		Long: `Show the verdict on unsaved text, with quick fixes, completion and hover. An editor starts this command.
It reads the config file that is nearest to each file, and opens no connection.`,
		Args: cobra.NoArgs,
		// Each check reads the config file anew, so that a broken one does not end the server.
		PersistentPreRunE: func(*cobra.Command, []string) error { return nil },
		RunE: func(command *cobra.Command, _ []string) error {
			err := lsp.Serve(command.Context(), a.stdin, flushing{a.stdout}, a.stderr, func(file string, files source.FS) (check.Options, error) {
				options := a.flags.Options
				options.FS = files
				err := options.Configure([]string{file}, check.Flags{Config: a.flags.config, Near: file, Exclude: a.flags.exclude, IsGiven: command.Flags().Changed})
				return options, err
			})
			if errors.Is(err, lsp.ErrNoShutdown) {
				a.tell(err.Error())
				return errInvalid // the protocol asks for the exit code 1
			}
			return err
		},
	}
	a.flags.addInputFlags(command)
	a.flags.addBuildFlags(command)
	command.Flags().Bool("stdio", true, "changes nothing; some editors pass it")
	return command
}

// flushing holds nothing back.
type flushing struct{ out *bufio.Writer }

func (f flushing) Write(data []byte) (int, error) {
	written, err := f.out.Write(data)
	return written, errors.Join(err, f.out.Flush())
}

// stdinAsFile lays standard input over the file that --stdin-filename names, and returns that as the one path to check.
func (a *app) stdinAsFile(paths []string, options *check.Options) ([]string, error) {
	name := a.flags.stdinFilename
	switch {
	case slices.ContainsFunc(paths, func(path string) bool { return path != "-" && path != name }):
		return nil, errors.New("--stdin-filename checks standard input, so it takes no other path")
	case options.FS.IsDir(name):
		return nil, fmt.Errorf("--stdin-filename %s is a folder, but must name a file", name)
	case screenOf(a.stdin).isTerminal:
		return nil, errors.New("--stdin-filename needs the file's text piped in")
	}
	text, err := io.ReadAll(io.LimitReader(a.stdin, yamljson.MaxFileSize+1)) // the check refuses what is too large
	if err != nil {
		return nil, fmt.Errorf("cannot read standard input: %w", err)
	}
	options.FS = options.FS.WithFiles(map[string][]byte{name: text})
	return []string{name}, nil
}
