package lsp

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/render"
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
	kept      atomic.Pointer[keptRun]
	// epoch counts the changes on the disk, and unswept the runs since the memo was swept.
	epoch, unswept atomic.Int64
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

// keptRun is the last full check of the file that is being edited. Later edits of that file revise it.
type keptRun struct {
	*check.Run
	file  string
	texts unsaved
	// epoch is the checker's when the run was prepared.
	epoch int64
}

// reuse is what a check does with the kept run.
type reuse uint8

const (
	// aside neither uses nor replaces it.
	aside reuse = iota
	// revising uses it if it can, and else replaces it.
	revising
	// renewing replaces it.
	renewing
)

// forget is for a change on the disk.
func (c *checker) forget() { c.epoch.Add(1) }

// keptFor returns the kept run if no file but one has changed since, and else nil.
func (c *checker) keptFor(file string, texts unsaved) *check.Run {
	kept := c.kept.Load()
	if kept == nil || kept.file != file || kept.epoch != c.epoch.Load() || len(kept.texts) != len(texts) {
		return nil
	}
	for path, text := range texts {
		if old, isOpen := kept.texts[path]; !isOpen || path != file && !bytes.Equal(old, text) {
			return nil
		}
	}
	return kept.Run
}

// check gives the results of all that a file goes into. It reports whether it has only revised the kept run.
func (c *checker) check(ctx context.Context, file string, texts unsaved, how reuse, emit func(check.Result)) (isRevised bool, _ error) {
	if kept := c.keptFor(file, texts); kept != nil && how == revising {
		if revised := kept.Revised(ctx, file, texts[file]); revised != nil {
			_ = revised.Unmerged(emit) // a file that cannot be read has a result too
			return true, ctx.Err()
		}
	}
	// A kept run goes on rendering for later edits, so its context ends only if this check is cut short.
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	keep, epoch := context.AfterFunc(ctx, cancel), c.epoch.Load()
	run, err := c.prepare(lasting, file, texts, nil)
	if err == nil {
		_ = run.Unmerged(emit) // a file that cannot be read has a result too
	}
	if isWhole := keep(); err != nil {
		c.forget()
	} else if isWhole && how != aside {
		c.kept.Store(&keptRun{run, file, texts, epoch})
	}
	return false, cmp.Or(ctx.Err(), err)
}

// prepare returns the run of a file, after change has seen its paths and options. It reads no revision, and so needs no Close.
func (c *checker) prepare(ctx context.Context, file string, texts unsaved, change func(*[]string, *check.Options)) (*check.Run, error) {
	// What each open file needs is asked for at least once between two sweeps.
	const runsPerSweep = 16
	if c.unswept.Add(1) > int64(runsPerSweep+2*len(texts)) {
		c.unswept.Store(0)
		c.memo.Sweep()
	}
	paths, options, err := c.settings(file, texts)
	if err != nil {
		return nil, err
	}
	if change != nil {
		change(&paths, &options)
	}
	return check.Prepare(ctx, paths, options)
}

// checkRepository gives the results of the whole repository that holds a file.
func (c *checker) checkRepository(ctx context.Context, file string, texts unsaved, emit func(check.Result)) error {
	run, err := c.prepare(ctx, file, texts, func(paths *[]string, options *check.Options) {
		if held := workspace.Open(workspace.Options{FS: options.FS, Paths: *paths}); !held.IsShared(held.Root) {
			*paths = append(*paths, held.Root)
		}
	})
	if err == nil {
		_ = run.Unmerged(emit) // a file that cannot be read has a result too
	}
	return cmp.Or(ctx.Err(), err)
}

// kinds returns those that a file may use, or nil. The diagnostics then say why.
func (c *checker) kinds(ctx context.Context, file string, texts unsaved) *kinds.Registry {
	run := c.keptFor(file, texts)
	if run == nil || bytes.Contains(texts[file], []byte(render.CRDKind)) {
		var err error
		if run, err = c.prepare(ctx, file, texts, nil); err != nil {
			return nil
		}
	}
	return run.KindsFor(file)
}

// releases returns the releases of charts that a file may go into, by where they are written.
func (c *checker) releases(ctx context.Context, file string, texts unsaved) (all []helm.Installed) {
	var mutex sync.Mutex
	collect := func(release helm.Installed) {
		mutex.Lock()
		defer mutex.Unlock()
		all = append(all, release)
	}
	_, _ = c.prepare(ctx, file, texts, func(_ *[]string, options *check.Options) { options.OnRelease = collect }) // the diagnostics tell of an error
	slices.SortStableFunc(all, func(a, b helm.Installed) int {
		return cmp.Or(strings.Compare(a.Fallback.Position().File, b.Fallback.Position().File), int(a.Fallback.Line-b.Fallback.Line))
	})
	return all
}
