package lsp

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render/helm"
	"github.com/morphcheck/morphcheck/internal/render/terraform"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// Configure returns the options for the check of a file, which reads a file system.
type Configure func(file string, files source.FS) (check.Options, error)

// unsaved has the text of each open file, by its real path.
type unsaved = map[string][]byte

// checker runs the command's check on unsaved text. It is safe for concurrent use.
type checker struct {
	configure Configure
	memo      workspace.Memo
}

// settings returns the paths and the options with which a file is checked.
func (c *checker) settings(file string, texts unsaved) ([]string, check.Options, error) {
	options, err := c.configure(file, source.FS{}.WithFiles(texts))
	options.Marks, options.WholeProject, options.AllowAbsent = true, true, true
	options.Memo, options.Stdin = &c.memo, strings.NewReader("")
	folder, paths := filepath.Dir(file), []string{file}
	switch {
	case terraform.IsCode(file): // a local's mistake shows in the resources of the other files
		listing, _ := options.FS.ReadDir(folder) // the file itself is checked all the same
		for _, entry := range listing {
			if path := filepath.Join(folder, entry.Name()); terraform.IsCode(path) && entry.Name()[0] != '.' && options.FS.IsFile(path) {
				paths = append(paths, path)
			}
		}
	case helm.NewFinder(options.FS).IsInChart(file):
		options.Helm = true
		if chart := filepath.Join(folder, helm.ChartFile); isFurtherValues(file) && options.FS.IsFile(chart) && len(options.Values) == 0 {
			options.Values, paths = []string{file}, append(paths, chart)
		}
	}
	return paths, options, err
}

// isFurtherValues tells a name like values-prod.yaml.
func isFurtherValues(file string) bool {
	name := filepath.Base(file)
	return strings.HasPrefix(name, "values") && name != "values.yaml" && filepath.Ext(name) != ".json"
}

// check gives the results of all that a file goes into.
func (c *checker) check(ctx context.Context, file string, texts unsaved, emit func(check.Result)) error {
	paths, options, err := c.settings(file, texts)
	if err != nil {
		return err
	}
	isForeign := filepath.Ext(file) == ".json" && !bytes.Contains(texts[file], []byte("apiVersion"))
	return each(ctx, paths, options, func(result check.Result) {
		// The JSON of other programs often has comments.
		if !isForeign || !result.IsUnreadable() || options.Helm || result.Root != "" || result.Deployer != "" {
			emit(result)
		}
	})
}

// checkRepository gives the results of the whole repository that holds a file.
func (c *checker) checkRepository(ctx context.Context, file string, texts unsaved, emit func(check.Result)) error {
	paths, options, err := c.settings(file, texts)
	if err != nil {
		return err
	}
	if held := workspace.Open(workspace.Options{FS: options.FS, Paths: paths}); !held.IsShared(held.Root) {
		paths = append(paths, held.Root)
	}
	return each(ctx, paths, options, emit)
}

func each(ctx context.Context, paths []string, options check.Options, emit func(check.Result)) error {
	run, err := check.Prepare(ctx, paths, options)
	if err != nil {
		return err
	}
	_, _ = run.Each(emit) // a file that cannot be read has a result too
	return errors.Join(ctx.Err(), run.Close())
}

// kinds returns those that a file may use, or nil. The diagnostics then say why.
func (c *checker) kinds(ctx context.Context, file string, texts unsaved) *kinds.Registry {
	paths, options, err := c.settings(file, texts)
	if err != nil {
		return nil
	}
	run, err := check.Prepare(ctx, paths, options)
	if err != nil {
		return nil
	}
	defer run.Close() //nolint:errcheck // it has read no revision
	return run.KindsFor(file)
}

// releases returns the releases of charts that a file may go into.
func (c *checker) releases(ctx context.Context, file string, texts unsaved) (all []helm.Installed) {
	paths, options, err := c.settings(file, texts)
	if err != nil {
		return nil
	}
	var mutex sync.Mutex
	options.OnRelease = func(release helm.Installed) {
		mutex.Lock()
		defer mutex.Unlock()
		all = append(all, release)
	}
	if run, err := check.Prepare(ctx, paths, options); err == nil {
		_ = run.Close() // it has read no revision
	}
	slices.SortStableFunc(all, func(a, b helm.Installed) int {
		return strings.Compare(a.Fallback.Position().String(), b.Fallback.Position().String())
	})
	return all
}
