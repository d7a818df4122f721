package modules

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/expr"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A scope is one instance of a module, and implements expr.Scope.
type scope struct {
	run    *run
	module *config.Module
	// address is the prefix of its resources' addresses, and blockAddress the same without keys.
	address, blockAddress string
	path                  string // path.module
	// caller is nil in a root module.
	caller *caller
	// uncertain is set if the instance may not exist, and absent if it does not.
	uncertain, absent bool

	// values holds nil for a name that is being evaluated.
	values   map[string]*partial.Value
	children map[*config.Block][]child
	expanded map[*config.Block][]instance

	// A masked scope is its base with some variables unknown.
	base                  *scope
	masked, reachesMasked map[string]bool
	masks                 map[string]*scope
}

// A caller is the instance of a module block that makes a scope.
type caller struct {
	scope *scope
	block *config.Block
	env   expr.Env
}

func (r *run) rootScope() *scope { return (&scope{run: r, module: r.Module, path: "."}).emptied() }

func (s *scope) emptied() *scope {
	s.values, s.masks = map[string]*partial.Value{}, map[string]*scope{}
	s.children, s.expanded = map[*config.Block][]child{}, map[*config.Block][]instance{}
	return s
}

func (s *scope) env() expr.Env { return s.run.evaluator.Env(s) }

func (s *scope) pos(written hclsyntax.Expression) tree.Pos {
	return s.run.Loader.Parser.Pos(written.Range())
}

func (s *scope) ProviderType(localName string) string { return s.module.ProviderType(localName) }

func (s *scope) Reference(budget *limits.Budget, traversal hcl.Traversal, pos tree.Pos) (*partial.Value, hcl.Traversal) {
	name, rest := config.SplitReference(traversal)
	budget.SpendBytes(len(s.address) + len(name))
	switch name {
	case config.ModulePath:
		return partial.String(s.path, pos), rest
	case "path.root":
		return partial.String(".", pos), rest
	case "path.cwd":
		return partial.String(filepath.ToSlash(s.run.Module.Dir), pos), rest
	}
	// Modules may feed each other, so only the output that is asked for is evaluated.
	if b := s.module.Named[name]; b != nil && b.Kind == config.Call && b.Repetition() == "" && len(rest) > 0 {
		if children := s.childrenOf(budget, b); len(children) == 1 && children[0].scope != nil {
			return children[0].scope.named(budget, "output."+config.StepName(rest[0]), pos), rest[1:]
		}
	}
	return s.named(budget, name, pos), rest
}

// ReadFile is sure of a path only if it does not depend on where Terraform is run.
func (s *scope) ReadFile(budget *limits.Budget, name string, from hclsyntax.Expression, pos tree.Pos) *partial.Value {
	root, fromModule := s.run.Module, s.module.ReadsModulePath(from)
	if unit := s.run.Unit; unit != nil && filepath.IsLocal(name) && s.run.folder.IsFile(filepath.Join(unit.Dir, name)) {
		name = filepath.Join(unit.Dir, name)
	}
	// A module with no provider and with variables is made to be called, from who knows where.
	anchored := fromModule || len(root.Providers) > 0
	if !anchored {
		name = s.run.folder.FromAbove(name)
	}
	certain := fromModule || !filepath.IsAbs(name) && (anchored || !root.HasVariables)
	return s.run.folder.ReadText(budget, name, certain && !s.run.Loader.IsLinkedTo(from.Range().Filename), pos)
}

func (s *scope) named(budget *limits.Budget, name string, pos tree.Pos) *partial.Value {
	unknown := func(reason string) *partial.Value {
		return partial.Unknown(pos, partial.Because(pos, "%s %s", name, reason))
	}
	b := s.module.Named[name]
	switch {
	case b == nil && (strings.HasPrefix(name, "var.") || strings.HasPrefix(name, "local.")):
		return unknown("is not declared")
	case b == nil || b.IsOpaque():
		return unknown("is not known before a plan").WithSymbol(s.address + name)
	case b.Repeated:
		return unknown("is declared twice")
	case s.masked[name]:
		return unknown("decides whether there is an instance, so it is taken as unknown")
	case s.base != nil && !s.readsMasked(name):
		return s.base.named(budget, name, pos)
	}
	v, started := s.values[name]
	switch {
	case v != nil:
		return v
	case started:
		return partial.Unknown(pos, s.run.cycle(name, pos))
	}
	s.values[name] = nil
	s.run.pending = append(s.run.pending, name)
	// A definition is the same whoever asks first: no try reaches into it, and it has its own steps.
	own := budget.Child()
	v = s.define(own, b)
	if why := v.Cause(); v.HasFailed() && why.IsReported() && why.NeedsInstance && b.Kind == config.Local && s.base == nil && !s.uncertain {
		s.run.failedLocals = append(s.run.failedLocals, s.newInstance(b, instance{why: why}))
	}
	if v = v.Bound(); v.Symbol() == "" {
		v = v.WithSymbol(s.address + name)
	}
	own.KeepValue(v.Size())
	s.run.pending = s.run.pending[:len(s.run.pending)-1]
	s.values[name] = v
	return v
}

// cycle is an error among locals. Through a module it may be ours alone, since
// Terraform follows each output of each instance by itself.
func (r *run) cycle(name string, pos tree.Pos) *partial.Cause {
	start := len(r.pending) - 1
	for start >= 0 && r.pending[start] != name {
		start--
	}
	if start < 0 {
		return partial.Because(pos, "%s could not be evaluated", name)
	}
	names := append(slices.Clone(r.pending[start:]), name)
	why := partial.Because(pos, "values depend on each other in a cycle: %s", tree.Shorten(strings.Join(names, " -> "), 200))
	if !slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, "local.") }) {
		why.Severity = diag.Error
	}
	return why
}

func (s *scope) define(budget *limits.Budget, b *config.Block) *partial.Value {
	switch b.Kind {
	case config.Variable:
		return s.variable(budget, b)
	case config.Data, config.Resource:
		if b.ReachesCluster() {
			return s.configured(budget, b)
		}
		return collect(b, s.instances(budget, b), func(_ int, env expr.Env) *partial.Value { return s.localData(budget, b, env) })
	case config.Call:
		children := s.childrenOf(budget, b)
		return collect(b, s.instances(budget, b), func(i int, _ expr.Env) *partial.Value { return children[i].outputs(budget, b) })
	}
	written := b.Attributes["value"]
	if written == nil {
		return partial.Unknown(b.Pos, partial.Because(b.Pos, "%s has no value", b.Name))
	}
	if b.IsSensitive() {
		s.run.evaluator.HideCode(written)
		return s.sensitive(budget, s.env().Eval(budget, written))
	}
	return s.env().Eval(budget, written)
}

func (s *scope) sensitive(budget *limits.Budget, v *partial.Value) *partial.Value {
	budget.SpendOn(v.Size(), !v.IsCollection())
	v = v.AsSensitive()
	s.run.evaluator.Hide(v)
	return v
}

func (s *scope) readsMasked(name string) bool { return s.module.Reaches(s.reachesMasked, name) }

// masking returns the scope with the variables that an expression reads unknown.
func (s *scope) masking(budget *limits.Budget, written hclsyntax.Expression) *scope {
	variables := s.module.NamesBehind(written)
	budget.Spend(len(variables))
	maps.DeleteFunc(variables, func(name string, _ bool) bool {
		return s.module.Named[name] == nil || s.module.Named[name].Kind != config.Variable
	})
	if maps.Copy(variables, s.masked); len(variables) == len(s.masked) {
		return s
	}
	if s.base != nil {
		s = s.base
	}
	key := strings.Join(slices.Sorted(maps.Keys(variables)), " ")
	if s.masks[key] == nil {
		masked := *s
		budget.KeepText(len(key), 2*len(variables))
		masked.base, masked.masked, masked.reachesMasked = s, variables, maps.Clone(variables)
		s.masks[key] = masked.emptied()
	}
	return s.masks[key]
}
