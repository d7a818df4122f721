// Package terraform finds the manifests in Terraform code and plans. It needs no
// provider and no init, reads local files only, and executes nothing.
//
// This package tells the root modules among some folders, and evaluates each. The
// work is in those below it, of which each uses only the ones before:
//
//	limits     the limits, and the budget that evaluation spends
//	partial    a value that has a position and may be known in part
//	types      conversion and unification
//	codec      YAML and JSON, to and from values
//	files      reading, through a source.FS
//	syntax     text to HCL's expressions
//	funcs      functions and operators
//	expr       expressions to values
//	config     files to the blocks of a module
//	modules    instances, variables and data sources
//	terragrunt a unit to its module and inputs
//	manifests  instances and plans to what their providers send
package terraform

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/manifests"
	"github.com/morphcheck/morphcheck/internal/terraform/modules"
	"github.com/morphcheck/morphcheck/internal/terraform/terragrunt"
)

// A Loader evaluates modules.
type Loader struct {
	code  *config.Loader
	given config.Assignments
	// mutex is held by the evaluations that run after Load.
	mutex sync.Mutex
}

// NewLoader returns a loader that reads from a store.
func NewLoader(store *files.Store) *Loader {
	return &Loader{code: config.NewLoader(store), given: config.Assignments{}}
}

// AddVariables takes the text of a file that gives values to the variables of root modules. The last wins.
func (l *Loader) AddVariables(absolute string, text []byte) error {
	if problem := l.code.Assign(l.given, absolute, text); problem != nil {
		return *problem
	}
	return nil
}

// Load evaluates the modules in some absolute folders, and the Terragrunt units with the
// given files. A module that another calls, or that a unit runs, is evaluated only that way.
func (l *Loader) Load(dirs []string, unitFiles ...string) []*Root {
	var found []*config.Module
	called, visited := map[*config.Module]bool{}, map[*config.Module]bool{}
	for _, dir := range dirs {
		if m := l.code.Module(dir); m != nil {
			found = append(found, m)
		}
	}
	for _, m := range found {
		l.markCalled(m, called)
	}
	var roots []*Root
	for _, unit := range terragrunt.Units(l.code, unitFiles) {
		l.markCalled(unit.Module, called)
		code := modules.Root{Loader: l.code, Module: unit.Module, Unit: &unit.Unit,
			Assignments: l.code.AssignmentsOf(unit.Module, l.given, append(l.code.AutomaticFiles(unit.Dir), unit.VarFiles...)...)}
		roots = append(roots, l.evaluate(code, visited))
		roots[len(roots)-1].Unit = unit.Dir
	}
	for _, inCycle := range [...]bool{false, true} {
		for _, m := range found {
			if called[m] == inCycle && !visited[m] {
				roots = append(roots, l.evaluate(modules.Root{Loader: l.code, Module: m, Assignments: l.code.AssignmentsOf(m, l.given)}, visited))
			}
		}
	}
	return roots
}

// Broken returns why files of code or of variables could not be parsed, by absolute path.
func (l *Loader) Broken() map[string]diag.Diagnostic { return l.code.Broken() }

// Remote returns the places that call a module which is not read, since its source is not local.
func (l *Loader) Remote() []string { return l.code.Remote() }

func (l *Loader) markCalled(m *config.Module, called map[*config.Module]bool) {
	for _, b := range m.Blocks {
		if callee := l.code.Callee(m, b); callee != nil && !called[callee] {
			called[callee] = true
			l.markCalled(callee, called)
		}
	}
}

func (l *Loader) evaluate(code modules.Root, visited map[*config.Module]bool) *Root {
	budget := limits.NewBudget()
	resources, outcome := resourcesOf(code, budget, modules.NoVariables)
	for module := range outcome.Visited {
		visited[module] = true
	}
	for _, resource := range resources {
		resource.Sensitive = resource.Sensitive || outcome.MissedSecrets
		for _, name := range resource.Documents {
			l.code.Store.Note(l.code.Store.Absolute(name), files.AsManifest)
		}
	}
	root := newRoot(code.Module.Dir, resources)
	root.IsAnchored = len(code.Module.Providers) > 0 || !code.Module.HasVariables || code.Unit != nil
	root.moves, root.forgotten = outcome.Moves, outcome.Forgotten
	root.isPartial = slices.ContainsFunc(resources, func(r *manifests.Resource) bool { return r.PastLimit })
	for file := range l.code.Broken() {
		root.isPartial = root.isPartial || config.IsSource(file) && outcome.Visited[l.code.Module(filepath.Dir(file))]
	}
	again := func(unknowns modules.Unknowns, wording string) *Reevaluation {
		return newReevaluation(wording, func() []*manifests.Resource {
			l.mutex.Lock()
			defer l.mutex.Unlock()
			resources, _ := resourcesOf(code, budget.Remainder(), unknowns)
			return resources
		})
	}
	root.withoutVariables = again(modules.AllVariables, "with variables that make no instance")
	if outcome.UsedDefault {
		root.withoutDefaults = again(modules.AllDefaults, "with the defaults of variables")
		root.withoutOwnDefaults = again(modules.RootDefaults, "with the defaults of variables")
	}
	return root
}

func resourcesOf(code modules.Root, budget *limits.Budget, unknowns modules.Unknowns) ([]*manifests.Resource, modules.Outcome) {
	var (
		reader    manifests.Reader
		resources []*manifests.Resource
		reported  = map[diag.Position]bool{}
	)
	outcome := code.Evaluate(budget, unknowns, func(instance *modules.Instance) bool {
		resource := reader.Instance(instance)
		isNews := instance.Block.Kind != config.Local
		for _, found := range resource.Diagnostics {
			isNews, reported[found.Position] = isNews || !reported[found.Position], true
		}
		if isNews {
			resources = append(resources, resource)
		}
		return !resource.PastLimit
	})
	return resources, outcome
}
