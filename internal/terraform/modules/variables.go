package modules

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/codec"
	"github.com/morphcheck/morphcheck/internal/terraform/config"
	"github.com/morphcheck/morphcheck/internal/terraform/funcs"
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
	if written == nil && s.caller == nil && s.run.Unit != nil {
		return s.run.Unit.input(budget, b)
	}
	if written == nil {
		return nil
	}
	if b.IsSensitive() {
		s.run.evaluator.HideCode(written)
	}
	return env.Eval(budget, written)
}

// input returns what a unit gives a variable, or nil. It does so through the environment,
// from which a variable of no type, or a string, gets a collection as JSON.
func (u *Unit) input(budget *limits.Budget, b *config.Block) *partial.Value {
	f := u.Inputs.Field(b.Labels[0])
	if f == nil && !u.Inputs.IsUnknown() && !u.Inputs.IsOpen() {
		return nil
	}
	switch v := funcs.Index(budget, u.Inputs, partial.String(b.Labels[0], b.Pos), b.Pos).Bound(); {
	case v.IsNull():
		return nil
	case v.IsCollection() && (b.Attributes["type"] == nil || b.Type == cty.String):
		return codec.Encode(budget, v, codec.JSON, v.Pos())
	default:
		return v
	}
}

func (s *scope) byDefault(v *partial.Value) *partial.Value {
	if s.run.UsedDefault = true; s.run.unknowns >= AllDefaults || s.run.unknowns == RootDefaults && s.caller == nil {
		return partial.Unknown(v.Pos(), nil)
	}
	return v
}
