// Package terragrunt reads Terragrunt's units: which local module each runs, and
// with which inputs. It follows include, locals and read_terragrunt_config. It
// runs nothing and reads no state, so run_cmd and the outputs of a dependency are unknown.
package terragrunt

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/modules"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// FileName is that of a unit's configuration.
const FileName = "terragrunt.hcl"

// A Unit is a folder in which Terragrunt runs a module.
type Unit struct {
	modules.Unit
	Module *config.Module
	// VarFiles are the absolute paths of the files of variables that it passes, in order.
	VarFiles []string
}

// A reader parses each file once for all units.
type reader struct {
	loader *config.Loader
	bodies map[string]*hclsyntax.Body
	// shared holds the files that another includes, which are no units.
	shared map[string]bool
}

// Units reads the configurations at some absolute paths, and returns those that run a local module.
// What is wrong with a file joins the loader's broken files.
func Units(loader *config.Loader, paths []string) []*Unit {
	r := &reader{loader, map[string]*hclsyntax.Body{}, map[string]bool{}}
	units, problems := make([]*Unit, len(paths)), make([]*partial.Cause, len(paths))
	for i, path := range paths {
		name := loader.Store.Name(path)
		if why := modules.Recovering(tree.Pos{File: &name, Line: 1, Column: 1}, func() { units[i], problems[i] = r.unit(path) }); why != nil {
			problems[i] = why.WithSeverity(diag.Warning)
		}
	}
	for i, path := range paths {
		if r.shared[path] {
			units[i] = nil
		} else if problems[i].IsReported() {
			loader.NoteBroken(path, problems[i].Diagnostic)
		}
	}
	return slices.DeleteFunc(units, func(unit *Unit) bool { return unit == nil })
}

// body returns nil for a file that cannot be parsed.
func (r *reader) body(path string) *hclsyntax.Body {
	body, found := r.bodies[path]
	if !found {
		file := r.loader.Parser.Files(path)[0]
		if file.Problem != nil {
			r.loader.NoteBroken(path, *file.Problem)
		}
		body, _ = file.Body.(*hclsyntax.Body)
		r.bodies[path] = body
	}
	return body
}

func (r *reader) unit(path string) (*Unit, *partial.Cause) {
	dir, budget := filepath.Dir(path), limits.NewBudget()
	run := &unitRun{reader: r, dir: dir, evaluators: map[string]*expr.Evaluator{}, read: map[string]*partial.Value{}}
	own := run.open(path, dir)
	if own == nil {
		return nil, nil
	}
	includes := own.includes(budget)
	unit := &Unit{Unit: modules.Unit{Dir: dir, Inputs: own.mergedInputs(budget)}}
	source := partial.Null(tree.Pos{})
	for _, c := range append(mergedConfigs(includes), own) {
		if written := c.source(budget); !written.IsNull() {
			source = written
		}
		unit.VarFiles = append(unit.VarFiles, c.varFiles(budget)...)
	}
	moduleDir, isLocal := r.localFolder(source, dir)
	switch {
	case unit.Inputs.IsPastLimit() || source.IsPastLimit():
		return nil, partial.MoreSevere(unit.Inputs.Cause(), source.Cause())
	case !isLocal:
		r.loader.NoteRemote(diag.Position{File: r.loader.Store.Name(path), Line: 1, Column: 1})
		return nil, run.problem
	}
	if unit.Module = r.loader.Module(moduleDir); unit.Module == nil {
		return nil, partial.Because(source.Pos(), "the source of the unit, %s, does not exist", r.loader.Store.Name(moduleDir)).WithSeverity(diag.Warning)
	}
	return unit, run.problem
}

// localFolder returns the folder that a source names. A unit with none runs its own.
func (r *reader) localFolder(source *partial.Value, dir string) (string, bool) {
	if source.IsNull() {
		return dir, true
	}
	path := filepath.FromSlash(strings.TrimPrefix(source.Text(), "file://"))
	path, _, _ = strings.Cut(path, "?")
	switch {
	case !source.IsText():
		return "", false
	case filepath.IsAbs(path):
		return filepath.Clean(path), true
	}
	// Any other path may be short for a URL, as github.com/team/modules is.
	return filepath.Join(dir, path), strings.HasPrefix(path, ".") || r.loader.Store.FS.IsDir(filepath.Join(dir, path))
}
