package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/fix"
	"github.com/morphcheck/morphcheck/internal/fix/span"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// fix makes the fixes that some paths need, and says what it has done. It returns
// the options with which to check what is left, and an error for each file that it could not write.
func (a *app) fix(paths []string, options check.Options) (_ check.Options, unwritten []error, err error) {
	if len(paths) == 0 || slices.Contains(slices.Concat(paths, options.Base), "-") || a.flags.stdinFilename != "" {
		return options, nil, errors.New("--fix edits files and checks them again, so it cannot read standard input; name a file or a folder")
	}
	for _, path := range slices.Concat(paths, options.Base) {
		if info, err := options.FS.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return options, nil, fmt.Errorf("--fix edits files and checks them again, so it cannot read the pipe %s", path)
		}
	}
	options.Cache, options.Memo = options.OpenCache(), new(workspace.Memo)
	held := workspace.Open(workspace.Options{Paths: paths, Cache: options.Cache})
	changes, err := fix.Plan(context.Background(), func(ctx context.Context, overlay map[string][]byte, emit func(check.Result)) error {
		tried := options
		tried.FS, tried.Marks = options.FS.WithFiles(overlay), true
		run, err := check.Prepare(ctx, paths, tried)
		if err != nil {
			return err
		}
		_, _ = run.Each(emit) // a file that cannot be read fails the check of what is left
		return run.Close()
	}, func(file string) bool { return !held.IsPulled(file) })
	if err != nil {
		return options, nil, err
	}
	fixed, unwritten := changes.Write()
	var out io.Writer = a.stdout
	if a.flags.output != "text" {
		out = a.stderr
	}
	for _, found := range fixed {
		action := span.Describe(found.Edits)
		fmt.Fprintln(out, report.Printable(fmt.Sprintf("fixed %s: %s: %s", found.Position, found.Path, strings.ToLower(action[:1])+action[1:])))
	}
	return options, unwritten, nil
}
