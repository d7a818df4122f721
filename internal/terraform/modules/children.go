package modules

import (
	"path"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A child is one instance of a module block. Its scope is nil if it is not followed.
type child struct {
	scope *scope
	why   *partial.Cause
}

func (s *scope) childrenOf(budget *limits.Budget, b *config.Block) []child {
	if s.base != nil && !s.readsMasked(b.Name) {
		return s.base.childrenOf(budget, b)
	}
	children, found := s.children[b]
	if found {
		return children
	}
	instances := s.instances(budget, b)
	children = make([]child, len(instances))
	source, _ := b.LocalSource()
	callee, why := s.callee(b)
	if budget.KeepText(2*len(instances)*(len(s.address)+len(b.Name)+len(source)), 0); budget.IsRootSpent() && why == nil {
		why = partial.OverBudget(budget, b.Pos).Cause()
	}
	for i, instance := range instances {
		if children[i].why = partial.MoreSevere(why, onlyReported(instance.why)); why != nil || len(instance.envs) == 0 {
			children[i].why = partial.MoreSevere(children[i].why, instance.why)
			continue
		}
		budget.Child().Spend(len(callee.Blocks))
		children[i].scope = (&scope{
			run: s.run, module: callee, path: path.Join(s.path, source), caller: &caller{s, b, instance.general},
			address: s.address + b.Name + instance.key + ".", blockAddress: s.blockAddress + b.Name + ".",
			uncertain: s.uncertain || instance.uncertain, absent: s.absent || instance.absent,
		}).emptied()
	}
	s.children[b] = children
	return children
}

func (s *scope) callee(b *config.Block) (*config.Module, *partial.Cause) {
	source, isLocal := b.LocalSource()
	if !isLocal {
		return nil, partial.Because(b.Pos, "%s is a remote module, which is not fetched", b.Name)
	}
	callee := s.run.Loader.Callee(s.module, b)
	if callee == nil {
		return nil, partial.Because(b.Pos, "the source of %s, %s, does not exist", b.Name, tree.Quote(source)).WithSeverity(diag.Warning)
	}
	for ancestor, depth := s, 0; ; ancestor, depth = ancestor.caller.scope, depth+1 {
		switch {
		case ancestor.module == callee:
			return nil, partial.Because(b.Pos, "modules call each other in a cycle: %s leads back to %s", b.Name, s.run.Loader.Store.Name(callee.Dir)).
				WithSeverity(diag.Error)
		case depth >= limits.ModuleDepth:
			return nil, partial.PastLimit(b.Pos, "modules are nested deeper than the limit of %d levels", limits.ModuleDepth).Cause()
		case ancestor.caller == nil:
			return callee, nil
		}
	}
}

func (c child) outputs(budget *limits.Budget, b *config.Block) *partial.Value {
	if c.scope == nil {
		return partial.Unknown(b.Pos, partial.Because(b.Pos, "%s", c.why.Message))
	}
	var fields []partial.Field
	for _, output := range c.scope.module.Blocks {
		if output.Kind == config.Output {
			fields = append(fields, partial.Field{Key: output.Labels[0], Pos: output.Pos, Value: c.scope.named(budget, output.Name, output.Pos)})
		}
	}
	return partial.Object(fields, b.Pos)
}
