package celrules

import (
	"context"
	"errors"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/fieldpath"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// shownLength is the number of characters of a rule or its message that are shown.
const shownLength = 400

// Run checks the rules of one resource, within one cost budget.
type Run struct {
	// LacksDefaults makes failures warnings, for a schema that lacks its defaults.
	LacksDefaults bool

	ctx       context.Context
	cache     *Cache
	collector *findings.Collector
	budget    int64
	// converted keeps each self, since the rules of its parents read it again.
	converted map[*tree.Value]any
}

// Run starts the check of a resource.
func (c *Cache) Run(ctx context.Context, collector *findings.Collector) *Run {
	return &Run{ctx: ctx, cache: c, collector: collector, budget: celconfig.RuntimeCELCostBudget}
}

// Check runs node's rules on a value of the type declared, at the collector's
// path. A nil Run checks nothing.
func (r *Run) Check(v *tree.Value, node, declared *kinds.Node) {
	if r == nil || r.budget < 0 || r.ctx.Err() != nil {
		return
	}
	compiled, err := r.cache.programs(site{node, declared})
	if err != nil {
		r.collector.Errorf(diag.CodeCEL, "the schema's rules cannot be compiled: %v", err)
		return
	}
	if len(compiled.rules) == 0 {
		return
	}
	variables := &activation{self: common.UnstructuredToVal(r.self(v), compiled.self)}
	unknown := unknownParts(v, declared)
	for i, program := range compiled.rules {
		switch rule := node.Rules[i]; {
		case r.budget < 0:
			return
		case program.Error != nil:
			r.report(rule, "the schema's rule does not compile: "+firstLine(program.Error.Detail))
		case program.Program == nil || program.UsesOldSelf && !rule.OptionalOldSelf || unknown.mayRead(rule.Rule):
		default:
			r.evaluate(v, rule, program, variables)
		}
	}
}

func (r *Run) evaluate(v *tree.Value, rule kinds.Rule, program cel.CompilationResult, variables *activation) {
	result, details, err := program.Program.Eval(variables)
	if cost := details.ActualCost(); cost != nil {
		r.budget -= int64(*cost)
	}
	switch {
	case r.budget < 0 || err != nil && errors.As(err, &interpreter.EvalCancelledError{}):
		r.budget = -1
		r.report(rule, "the rules cost more to run on this value than the API server allows")
	case err != nil && v.HasUnknown():
	case err != nil && v.IsSensitive():
		r.report(rule, "the rule cannot be evaluated on this value")
	case err != nil:
		r.report(rule, "the rule cannot be evaluated: "+firstLine(err.Error()))
	case result != types.True:
		if message := r.message(v, rule, program, variables); message != "" {
			r.report(rule, message).Below(fieldPath(rule.FieldPath)...)
		} else {
			r.refuse("failed rule: " + oneLine(rule.Rule)).Below(fieldPath(rule.FieldPath)...)
		}
	}
}

// message returns what the rule says of its failure, which may be nothing.
func (r *Run) message(v *tree.Value, rule kinds.Rule, program cel.CompilationResult, variables *activation) string {
	if program.MessageExpression != nil && !v.IsSensitive() {
		if result, _, err := program.MessageExpression.Eval(variables); err == nil {
			if text, _ := result.Value().(string); strings.TrimSpace(text) != "" && !strings.Contains(strings.TrimSpace(text), "\n") {
				return strings.TrimSpace(text)
			}
		}
	}
	return strings.TrimSpace(rule.Message)
}

func (r *Run) report(rule kinds.Rule, message string) *findings.Finding {
	finding := r.refuse(message)
	if !r.LacksDefaults {
		finding.WithHelp("the rule is: " + tree.Shorten(oneLine(rule.Rule), shownLength))
	}
	return finding
}

func (r *Run) refuse(message string) *findings.Finding {
	finding := r.collector.Errorf(diag.CodeCEL, "%s", tree.Shorten(message, shownLength))
	if r.LacksDefaults {
		finding.UnlessDefaulted()
	}
	return finding
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (r *Run) self(v *tree.Value) any {
	data := r.unstructured(v)
	if v.Len() > 0 {
		if r.converted == nil {
			r.converted = map[*tree.Value]any{}
		}
		r.converted[v] = data
	}
	return data
}

func (r *Run) unstructured(v *tree.Value) any {
	if v.Len() == 0 {
		return v.ToGo()
	}
	if data, found := r.converted[v]; found {
		return data
	}
	if v.Kind() == tree.List {
		items := make([]any, v.Len())
		for i, item := range v.Items() {
			items[i] = r.unstructured(item)
		}
		return items
	}
	fields := make(map[string]any, v.Len())
	for _, field := range v.Fields() {
		fields[field.Key] = r.unstructured(field.Value)
	}
	return fields
}

// activation is a rule's variables when an object is created.
type activation struct{ self ref.Val }

func (a *activation) Parent() interpreter.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	switch name {
	case cel.ScopedVarName:
		return a.self, true
	case cel.OldScopedVarName:
		return types.OptionalNone, true
	}
	return nil, false
}

// fieldPath reads a rule's fieldPath, such as .limits['example.com/gpu'].
func fieldPath(text string) diag.Path {
	pattern, _ := fieldpath.ParseLenient(text) // with none, the finding stays at the rule's own value
	return pattern.Example()
}
