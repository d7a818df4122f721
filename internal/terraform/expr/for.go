package expr

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A loop gathers the results of a for expression.
type loop struct {
	frame
	expr       *hclsyntax.ForExpr
	collection *partial.Value
	results    []partial.Field
	// outcome is an unknown with the failures of all that is in no result.
	outcome *partial.Value
	// firstWith holds the number of the element that first gave each key.
	firstWith map[string]int
}

func (f frame) forExpr(expr *hclsyntax.ForExpr, pos tree.Pos) *partial.Value {
	collection := f.eval(expr.CollExpr)
	switch {
	case collection.IsPastLimit():
		return partial.UnknownFrom(pos, collection)
	case !collection.IsCollection() && !collection.IsUnknown():
		return partial.Failf(pos, "for cannot iterate over %s", collection.Noun())
	case !f.budget.Spend(collection.Len()):
		return partial.OverBudget(f.budget, pos)
	}
	l := loop{frame: f, expr: expr, collection: collection, outcome: partial.Unknown(pos, nil).FailingWith(collection), firstWith: map[string]int{}}
	size := 0
	for i, entry := range collection.Entries() {
		result, kept := l.iterate(entry)
		switch {
		case l.outcome.IsPastLimit():
			return l.outcome
		case !kept:
			continue
		case result.Value.IsPastLimit():
			return partial.UnknownFrom(pos, result.Value)
		}
		if size += result.Value.Size() + len(result.Key); size > limits.ValueSize {
			return partial.TooLarge(pos)
		}
		if why := l.repeatedKey(i+1, result); why != nil {
			return partial.Failure(pos, why)
		}
		l.results = append(l.results, result)
	}
	return l.value(pos).FailingWith(l.outcome)
}

func (l *loop) iterate(entry partial.Entry) (result partial.Field, kept bool) {
	inner, unknowns := l.with(l.expr.ValVar, entry.Value), l.collection.Cause()
	if l.expr.KeyVar != "" {
		inner = inner.with(l.expr.KeyVar, entry.Key)
	}
	if l.expr.CondExpr != nil {
		condition := inner.condition(l.expr.CondExpr)
		if l.note(condition, entry); condition.Kind() != tree.Bool {
			entry.Uncertain, unknowns = true, condition.Cause()
		} else if !condition.IsTrue() {
			return partial.Field{}, false
		}
	}
	result.Value = inner.eval(l.expr.ValExpr)
	if l.expr.KeyExpr != nil {
		key := inner.key(l.expr.KeyExpr)
		l.note(key, entry)
		result = partial.Field{Pos: key.Pos(), Value: result.Value}.KeyedBy(key)
	}
	if entry.Uncertain && !result.Value.IsPastLimit() {
		result.Value = partial.Optional(result.Value.Pos(), unknowns, result.Value).AsFallible()
	}
	return result, true
}

// note keeps the failure of a condition or a key. That of an element which may be absent is not certain.
func (l *loop) note(v *partial.Value, entry partial.Entry) {
	switch {
	case v.IsPastLimit():
		l.outcome = partial.UnknownFrom(v.Pos(), v)
	case entry.Uncertain:
		l.outcome = l.outcome.AsFallible()
	default:
		l.outcome = l.outcome.ComputedFrom(v)
	}
}

// repeatedKey returns Terraform's error if an earlier element certainly has the same key.
func (l *loop) repeatedKey(number int, result partial.Field) *partial.Cause {
	if l.expr.KeyExpr == nil || l.expr.Group || result.Value.IsOptional() || partial.HasHoles(result.Key) {
		return nil
	}
	first, repeated := l.firstWith[result.Key]
	if !repeated {
		l.firstWith[result.Key] = number
		return nil
	}
	why := partial.Because(l.pos(l.expr.KeyExpr.Range()), "for gives the same key to elements %d and %d, which Terraform refuses", first, number).
		WithSeverity(diag.Error)
	why.Help = `make the key unique, as with the kind and namespace of a manifest, or group the values with "..."`
	why.NeedsInstance = true
	return why
}

func (l *loop) value(pos tree.Pos) *partial.Value {
	switch {
	case len(l.results) == 0 && l.collection.IsUnknown():
		return partial.UnknownFrom(pos, l.collection)
	case l.expr.Group:
		return partial.Grouped(l.results, pos)
	case l.expr.KeyExpr != nil:
		return partial.Object(l.results, pos)
	}
	items := make([]*partial.Value, len(l.results))
	for i, result := range l.results {
		items[i] = result.Value
	}
	return partial.List(items, pos)
}
