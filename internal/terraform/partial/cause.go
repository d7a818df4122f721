package partial

import (
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Cause says why a value is unknown. It never quotes a value.
type Cause struct {
	// Diagnostic has no severity unless the cause is a mistake that is reported.
	diag.Diagnostic
	// PastLimit is set if one of our limits stopped evaluation, which no try can catch.
	PastLimit bool
	// Certain is set if the cause stays an error even when it rests on a variable's default.
	Certain bool
	// NeedsInstance is set if it is no mistake in an instance that may not exist.
	NeedsInstance bool
	MissingFile   bool
	// APIVersion and Kind are those of a manifest of which no more is known, and
	// Document is where its text starts.
	APIVersion, Kind string
	Document         tree.Pos
}

// Because returns a cause that is not reported.
func Because(pos tree.Pos, format string, args ...any) *Cause {
	return &Cause{Diagnostic: diag.Diagnostic{Code: diag.CodeTerraform, Position: pos.Position(), Message: fmt.Sprintf(format, args...)}}
}

// WithSeverity returns the cause as one that is reported.
func (c *Cause) WithSeverity(severity diag.Severity) *Cause {
	reported := *c
	reported.Severity = severity
	return &reported
}

// IsReported reports whether the cause, which may be nil, is a mistake in the code.
func (c *Cause) IsReported() bool { return c != nil && c.Severity != "" }

// MoreSevere returns the first cause, unless only the second is reported or past a limit.
func MoreSevere(a, b *Cause) *Cause {
	if a == nil || b.IsReported() && (!a.IsReported() || b.PastLimit && !a.PastLimit) {
		return b
	}
	return a
}

// Cause returns why the value, or a part of it, is unknown. It may be nil.
func (v *Value) Cause() *Cause { return v.cause }

// WithCause returns a string with holes that are there for a cause.
func (v *Value) WithCause(why *Cause) *Value {
	if !v.HasUnknown() {
		return v
	}
	v = v.clone()
	v.cause = why
	return v
}

// UnknownFrom returns an unknown that passes on the cause and the failure of its sources.
func UnknownFrom(pos tree.Pos, sources ...*Value) *Value {
	v := Unknown(pos, nil)
	for _, source := range sources {
		v.cause = MoreSevere(v.cause, source.cause)
		v.traits |= source.traits & (failed | mayFail)
	}
	return v
}

// PastLimit returns the result of an evaluation that a limit has stopped.
func PastLimit(pos tree.Pos, format string, args ...any) *Value {
	why := Because(pos, format, args...).WithSeverity(diag.Error)
	why.PastLimit, why.Certain = true, true
	return Unknown(pos, why)
}

// TooLarge is PastLimit for limits.ValueSize.
func TooLarge(pos tree.Pos) *Value {
	return PastLimit(pos, "the value is larger than the limit of %d MiB", limits.ValueSize>>20)
}

// OverBudget is PastLimit for a budget that is spent.
func OverBudget(budget *limits.Budget, pos tree.Pos) *Value {
	return PastLimit(pos, "%s", budget.Exceeded())
}

// IsPastLimit reports whether a limit stopped the evaluation of the value or of a part.
func (v *Value) IsPastLimit() bool { return v.cause != nil && v.cause.PastLimit }

// Failure returns the result of an operation that Terraform refuses.
func Failure(pos tree.Pos, why *Cause) *Value {
	v := Unknown(pos, why)
	v.traits |= failed
	return v
}

// Failf is Failure for a cause that is not reported.
func Failf(pos tree.Pos, format string, args ...any) *Value {
	return Failure(pos, Because(pos, format, args...))
}

// HasFailed reports whether Terraform would refuse the expression that gave the value.
func (v *Value) HasFailed() bool { return v.has(failed) }

// AsFallible marks the result of an operation that may fail once its operands are known.
func (v *Value) AsFallible() *Value { return v.withTraits(mayFail) }

// IsFallible reports whether the expression that gave the value may yet fail.
func (v *Value) IsFallible() bool { return v.has(mayFail) }

// FailingWith returns a result that fails if one of its operands does, even if
// it holds no part of them.
func (v *Value) FailingWith(operands ...*Value) *Value {
	for _, operand := range operands {
		if operand.HasFailed() && operand.cause.IsReported() && !v.cause.IsReported() {
			v = v.clone()
			v.cause = operand.cause
		}
		v = v.withTraits(operand.traits & (failed | mayFail))
	}
	return v
}

// ComputedFrom is FailingWith for an operation that can refuse an operand, and so
// may yet fail if one is unknown.
func (v *Value) ComputedFrom(operands ...*Value) *Value {
	if v = v.FailingWith(operands...); AnyUnknown(operands...) {
		return v.AsFallible()
	}
	return v
}

// Bound returns the value as a name holds it. A failure belongs to the
// expression that defines the name, so no try around the name sees it.
func (v *Value) Bound() *Value {
	if !v.has(failed | mayFail) {
		return v
	}
	v = v.withParts((*Value).Bound)
	v.traits &^= failed | mayFail
	return v
}
