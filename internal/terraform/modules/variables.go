package modules

import (
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/terraform/types"
)

func (s *scope) variable(budget *limits.Budget, b *config.Block) *partial.Value {
	if s.run.unknowns == AllVariables {
		return partial.Unknown(b.Pos, nil).DeclaredAs(b.Type)
	}
	v := s.given(budget, b)
	if v == nil || v.IsNull() && b.Is("nullable", false) {
		fallback := b.Attributes["default"]
		if fallback == nil {
			return partial.Unknown(b.Pos, partial.Because(b.Pos, "%s has no value; give it one with --var-file", b.Name)).DeclaredAs(b.Type)
		}
		v = s.byDefault(s.env().Eval(budget, fallback))
	}
	if b.IsSensitive() {
		s.run.evaluator.Hide(v) // with the attributes that its type drops
	}
	if v = types.ConvertWithDefaults(budget, v, b.Type, b.Defaults, s.byDefault).DeclaredAs(b.Type); b.IsSensitive() {
		return s.sensitive(budget, v)
	}
	return v
}

// given returns what the caller or a file gives a variable, or nil.
func (s *scope) given(budget *limits.Budget, b *config.Block) *partial.Value {
	written, env := s.run.Assignments.Value(b.Labels[0]), s.env()
	if s.caller != nil {
		written, env = s.caller.block.Attributes[b.Labels[0]], s.caller.env
	}
	if written == nil {
		return nil
	}
	if b.IsSensitive() {
		s.run.evaluator.HideCode(written)
	}
	return env.Eval(budget, written)
}

func (s *scope) byDefault(v *partial.Value) *partial.Value {
	if s.run.UsedDefault = true; s.run.unknowns >= AllDefaults || s.run.unknowns == RootDefaults && s.caller == nil {
		return partial.Unknown(v.Pos(), nil)
	}
	return v
}
