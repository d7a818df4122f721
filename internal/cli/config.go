package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// applyConfig completes the flags from the config file. A flag replaces a single
// value and adds to a list.
func (f *flags) applyConfig(command *cobra.Command, paths []string) error {
	hasValues := len(f.Values) > 0
	if f.stdinFilename != "" {
		paths = []string{workspace.Folder(f.stdinFilename)}
	}
	err := f.Configure(paths, check.Flags{Config: f.config, Exclude: f.exclude, IsGiven: command.Flags().Changed, More: workspace.Settings{
		"output": &f.output, "namespace": &f.namespace, "resource-type": &f.resourceType, "default-path": &f.defaultPath, "baseline": &f.baseline,
		"verbose": &f.verbose, "fail-on-warning": &f.failOnWarning, "fail-on-skipped": &f.failOnSkipped,
	}})
	if err == nil && hasValues && !f.Helm {
		return errors.New("--values needs --helm")
	}
	return err
}
