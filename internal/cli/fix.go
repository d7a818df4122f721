package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/fix"
	"github.com/morphcheck/morphcheck/internal/fix/span"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// planFixes finds the fixes that some paths need, and writes nothing.
func (a *app) planFixes(paths []string, options check.Options) (*fix.Changes, error) {
	if len(paths) == 0 || slices.Contains(slices.Concat(paths, options.Base), "-") || a.flags.stdinFilename != "" {
		return nil, errors.New("--fix edits files and checks them again, so it cannot read standard input; name a file or a folder")
	}
	for _, path := range slices.Concat(paths, options.Base, options.Values, options.VarFiles, options.CRDs) {
		if info, err := options.FS.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("--fix edits files and checks them again, so it cannot read the pipe %s", path)
		}
	}
	options.Cache, options.Memo, options.Marks = options.OpenCache(), new(workspace.Memo), true
	held := workspace.Open(workspace.Options{Paths: paths, Cache: options.Cache})
	return fix.Plan(context.Background(), func(ctx context.Context, overlay map[string][]byte, emit func(check.Result)) error {
		tried := options
		tried.FS = options.FS.WithFiles(overlay)
		run, err := check.Prepare(ctx, paths, tried)
		if err != nil {
			return err
		}
		_, _ = run.Each(emit) // a file that cannot be read fails the check of what is left
		return run.Close()
	}, func(file string) bool { return !held.IsPulled(file) })
}

// fix makes the fixes that some paths need, and says what it has done. It returns an error for each file that it could not write.
func (a *app) fix(paths []string, options check.Options) (unwritten []error, _ error) {
	changes, err := a.planFixes(paths, options)
	if err != nil {
		return nil, err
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
	return unwritten, nil
}

// withKeptEdits passes results on with only the edits that --fix would make. A check has tried each edit on its own
// resource, which is enough for a plain file. So the fixes are planned only once a built resource has one.
func (a *app) withKeptEdits(paths []string, options check.Options, emit func(check.Result)) func(check.Result) {
	plan := sync.OnceValue(func() *fix.Changes {
		changes, _ := a.planFixes(paths, options) // what can be read only once keeps its edits
		return changes
	})
	return func(result check.Result) {
		isBuilt := result.Root+result.Deployer+result.Address+result.Source != ""
		for i, found := range result.Diagnostics {
			if isBuilt && len(found.Edits) > 0 && plan() != nil && !plan().Makes(found.Diagnostic) {
				result.Diagnostics[i].Edits = nil
			}
		}
		emit(result)
	}
}
