package celrules

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Run checks the rules of one resource, within one cost budget.
type Run struct {
	ctx       context.Context
	cache     *Cache
	collector *findings.Collector
	kind      *kinds.Kind
	reader    celeval.Reader
	budget    celeval.Budget
	// stopped is set once a rule has cost too much, after which the server runs no other.
	stopped bool
}

// Run starts the check of a resource of a kind.
func (c *Cache) Run(ctx context.Context, collector *findings.Collector, kind *kinds.Kind) *Run {
	return &Run{ctx: ctx, cache: c, collector: collector, kind: kind, budget: celeval.NewBudget(celconfig.RuntimeCELCostBudget)}
}

// Subject is a value that has rules.
type Subject struct {
	// Old is its counterpart in the stored object, and nil if there is none.
	Value, Old *tree.Value
	// Node has the rules, and Declared gives the value its type.
	Node, Declared *kinds.Node
	// Update tells whether the request leaves the value as it is stored. The server
	// then lets it stand, although it breaks a rule.
	Update interface{ IsUnchanged() bool }
}

// Check runs a subject's rules, at the collector's path. A nil Run checks nothing.
func (r *Run) Check(subject Subject) {
	if r == nil || r.stopped || r.ctx.Err() != nil {
		return
	}
	site := r.cache.site(site{subject.Node, subject.Declared, r.kind.Minor})
	if len(site.rules) == 0 {
		return
	}
	plain := &activation{self: r.reader.Typed(subject.Value, site.schema)}
	if !subject.Old.IsNull() {
		plain.oldSelf = r.reader.Typed(subject.Old, site.schema)
	}
	size := celeval.Size{}.Including(subject.Value).Including(subject.Old)
	// A value that CEL cannot look into was handed over whole, unknowns and all.
	initial := r.reader.Knowledge
	for i := 0; i < len(site.rules) && !r.stopped; i++ {
		rule, variables := &site.rules[i], plain
		if rule.OptionalOldSelf {
			variables = plain.withOptionalOldSelf()
		}
		switch {
		case rule.err != nil:
			r.report(rule, "the schema's rule does not compile: "+celeval.FirstLine(rule.err.Error()))
		case !rule.usesOldSelf || variables.oldSelf != nil && !subject.Old.IsUnknown():
			r.reader.Knowledge = initial
			r.evaluate(subject, rule, variables, size)
		}
	}
	r.reader.Reset()
}

func (r *Run) evaluate(subject Subject, rule *compiledRule, variables *activation, size celeval.Size) {
	result, err := r.budget.Eval(r.ctx, rule.program, variables, size)
	isSensitive := subject.Value.IsSensitive() || rule.usesOldSelf && subject.Old.IsSensitive()
	switch {
	case result == types.True || r.ctx.Err() != nil:
	case errors.Is(err, celeval.ErrCost):
		r.stopped = true
		r.report(rule, "the rules cost more to run on this value than the API server allows")
	case r.reader.Hides(err):
	case err != nil && isSensitive:
		r.report(rule, "the rule cannot be evaluated on this value")
	case err != nil:
		r.report(rule, "the rule cannot be evaluated: "+celeval.FirstLine(err.Error()))
	default:
		message := strings.TrimSpace(rule.Message)
		if program := rule.message(); program != nil && !isSensitive {
			message = cmp.Or(celeval.Message(r.budget.Eval(r.ctx, program, variables, size)), message)
		}
		if finding := r.fail(rule, message).As(field.ErrorType(rule.Reason)); !rule.usesOldSelf && subject.Update.IsUnchanged() {
			finding.Ratcheted()
		}
	}
}

// fail reports a rule that is false. The message may be empty.
func (r *Run) fail(rule *compiledRule, message string) *findings.Finding {
	pattern, _ := fieldpath.ParseLenient(rule.FieldPath) // with none, the finding stays at the rule's own value
	if message == "" {
		return r.refuse("failed rule: "+celeval.Shown(rule.Rule.Rule), "").Below(pattern.Example()...)
	}
	return r.report(rule, message).Below(pattern.Example()...)
}

func (r *Run) report(rule *compiledRule, message string) *findings.Finding {
	return r.refuse(message, "the rule is: "+celeval.Shown(rule.Rule.Rule))
}

func (r *Run) refuse(message, help string) *findings.Finding {
	finding := r.collector.Errorf(diag.CodeCEL, "%s", tree.Shorten(message, celeval.ShownLength)).WithHelp(help)
	if r.kind.LacksDefaults {
		finding.UnlessDefaulted()
	}
	return finding
}

// activation is a rule's variables. oldSelf is nil if there is no old value.
type activation struct{ self, oldSelf ref.Val }

func (a *activation) withOptionalOldSelf() *activation {
	if a.oldSelf == nil {
		return &activation{a.self, types.OptionalNone}
	}
	return &activation{a.self, types.OptionalOf(a.oldSelf)}
}

func (a *activation) Parent() interpreter.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	if name == self {
		return a.self, true
	}
	return a.oldSelf, name == oldSelf && a.oldSelf != nil
}
