package celeval

import (
	"context"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// compile returns nil for an expression on "self" that release 1.minor cannot compile.
func compile(t *testing.T, expression string, minor int) *Program {
	t.Helper()
	env, err := Libraries(minor).NewExpressionsEnv().Extend(cel.Variable("self", cel.DynType))
	require.NoError(t, err)
	checked, issues := env.Compile(expression)
	if issues != nil {
		return nil
	}
	return NewProgram(env, checked, minor)
}

func eval(ctx context.Context, budget *Budget, program *Program, self ref.Val, size Size) (ref.Val, error) {
	variables, _ := interpreter.NewActivation(map[string]any{"self": self})
	return budget.Eval(ctx, program, variables, size)
}

func run(ctx context.Context, program *Program, reader *Reader, self *tree.Value) (ref.Val, error) {
	budget := NewBudget(celconfig.RuntimeCELCostBudget)
	return eval(ctx, &budget, program, reader.Traced(self), Size{}.Including(self))
}

func numbers(t *testing.T, count int) *tree.Value {
	return in.Value(t, "["+strings.Repeat("1, ", count)+"]")
}

func TestExpressionsReadATree(t *testing.T) {
	self := in.Value(t, `{name: a, count: 2, share: 0.5, on-call: true, tags: [a, b], labels: {x: z}}`)
	for _, expression := range []string{
		"self.name == 'a' && self.count + 1 == 3 && self.share < 1.0 && self['on-call']",
		"has(self.labels.x) && !has(self.labels.w) && 'x' in self.labels",
		"self.tags == ['a', 'b'] && 'b' in self.tags && self.tags + ['c'] == ['a', 'b', 'c']",
		"self.labels.all(key, self.labels[key] == 'z') && size(self.labels) == 1",
		"type(self.tags) == list && type(self.labels) == map && self.labels == self.labels",
		"self.?missing.orValue(1) == 1",
	} {
		result, err := run(t.Context(), compile(t, expression, 34), new(Reader), self)
		require.NoError(t, err, expression)
		assert.Equal(t, types.True, result, expression)
	}
}

func TestAnUnknownHidesOnlyWhatHangsOnIt(t *testing.T) {
	self := in.Value(t, "{a: UNKNOWN, b: 1, list: [UNKNOWN]}")
	for expression, isHidden := range map[string]bool{
		"self.a == 1":                true,
		"size(self.list) == 0":       true,
		"self.a == 1 && self.b == 2": false,
		"self.c == 1":                false,
	} {
		var reader Reader
		_, err := run(t.Context(), compile(t, expression, 34), &reader, self)
		assert.Equal(t, isHidden, reader.Hides(err), expression)
	}
}

func TestLastReadIsWhatDecided(t *testing.T) {
	var reader Reader
	_, err := run(t.Context(), compile(t, "self.items[0].n < 2 && self.items[1].n < 2 && self.items[2].n < 2", 34), &reader, in.Value(t, "{items: [{'n': 1}, {'n': 2}, {'n': 1}]}"))
	require.NoError(t, err)
	assert.Equal(t, "items[1].n", reader.LastRead().String())
}

func TestTheServersLimits(t *testing.T) {
	pairs := compile(t, "self.all(a, self.all(b, a == b))", 34)
	_, err := run(t.Context(), pairs, new(Reader), numbers(t, 500))
	require.ErrorIs(t, err, ErrCost, "one expression has a limit")

	// Each run truly costs about 600, and is estimated at more.
	self, budget, runs := numbers(t, 10), NewBudget(10_000), 0
	for err = nil; err == nil; runs++ {
		_, err = eval(t.Context(), &budget, pairs, new(Reader).Untyped(self), Size{}.Including(self))
	}
	require.ErrorIs(t, err, ErrCost)
	assert.True(t, budget.IsSpent())
	assert.InDelta(t, 16, runs, 2, "true costs, and not estimates, end a request")
}

func TestAMeterCountsTrackedAndUntrackedRuns(t *testing.T) {
	pairs, meter := compile(t, "self.all(a, self.all(b, a == b))", 34), new(FileBudget).Meter()
	costOf := func(count int) Cost {
		return meter.Measure(t.Context(), func(ctx context.Context) {
			_, err := run(ctx, pairs, new(Reader), numbers(t, count))
			require.NoError(t, err)
		})
	}
	small := costOf(10)
	assert.Positive(t, small)
	assert.Less(t, small, Cost(600), "an estimate is discounted")
	assert.InEpsilon(t, 6*100*100, int64(costOf(100)), 0.1)
	assert.Equal(t, small, costOf(10), "a cost is the request's own")
}

func TestAFileEndsAtTheSameResourceHoweverItIsScheduled(t *testing.T) {
	const batches, perBatch, each = 4, 5, FileLimit / 7
	for name, readsAtOnce := range map[string]bool{"a prompt reader": true, "workers far ahead": false} {
		var file FileBudget
		var waiting []Cost
		var judged, passed int
		read := func() {
			for _, cost := range waiting {
				if file.Spend(cost) == nil {
					passed++
				}
			}
			waiting = nil
		}
		for range batches {
			meter := file.Meter()
			for range perBatch {
				waiting = append(waiting, meter.Measure(t.Context(), func(ctx context.Context) {
					judged++
					charge(ctx, each)
				}))
			}
			if readsAtOnce {
				read()
			}
		}
		read()
		assert.Equal(t, 7, passed, name)
		assert.Equal(t, readsAtOnce, judged == 8, "%s: only the resource that passes the limit is judged in vain", name)
		assert.ErrorContains(t, file.Spend(0), "limit of 50 million for a file")
	}
}

func TestWhatLaterReleasesAdd(t *testing.T) {
	self := in.Value(t, "{a-b: 1, list: [1]}")
	for expression, first := range map[string]int{
		"self.`a-b` == 1": 36,
		"self.list.includes(1) && !self.list.includes(2) && 'a'.includes('a')":               37,
		"cidr('10.0.0.0/8').isMask() && !cidr('10.0.0.1/8').isMask()":                        38,
		"quantity('9223372036854775807').isInteger() && quantity('1Ki').asInteger() == 1024": 38,
	} {
		for minor, holds := range map[int]bool{first - 1: false, first: true} {
			var result ref.Val
			if program := compile(t, expression, minor); program != nil {
				result, _ = run(t.Context(), program, new(Reader), self)
			}
			assert.Equal(t, holds, result == types.True, "%s in 1.%d", expression, minor)
		}
	}
	_, err := run(t.Context(), compile(t, "self.all(a, !self.includes(2))", 37), new(Reader), numbers(t, 1100))
	assert.ErrorIs(t, err, ErrCost, "includes costs a pass over its list")
}

func TestTypedValuesFollowTheirSchema(t *testing.T) {
	registry := in.Registry(t, "1.34", in.CRD(`{type: object, required: [at], properties: {
		at: {type: string, format: date-time}, max-size: {type: number, maximum: 9}, port: {x-kubernetes-int-or-string: true},
		tags: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: string, maxLength: 9, enum: [a, b]}},
		limits: {type: object, maxProperties: 9, additionalProperties: {type: integer}}}}`))
	thing := in.Value(t, in.Object("example.com/v1 Thing", "spec: {at: '2030-01-02T03:04:05Z', max-size: 2, port: web, tags: [a, b], limits: {a: 1}}"))
	schema := SchemaOf(in.Kind(t, registry, thing).Root)
	assert.Contains(t, common.SchemaDeclType(schema, false).Fields["spec"].Type.Fields, "max__dash__size")
	for _, expression := range []string{
		"self.spec.at.getFullYear() == 2030", "self.spec.max__dash__size == 2.0", "self.spec.port == 'web'",
		"self.spec.tags == ['b', 'a'] && size(self.spec.tags + ['a']) == 2",
		"self.spec.limits.all(key, self.spec.limits[key] == 1)", "self.metadata.name == 'a' && !has(self.spec.other)",
	} {
		budget := NewBudget(celconfig.RuntimeCELCostBudget)
		result, err := eval(t.Context(), &budget, compile(t, expression, 34), new(Reader).Typed(thing, schema), Size{}.Including(thing))
		require.NoError(t, err, expression)
		assert.Equal(t, types.True, result, expression)
	}
}

func TestMessage(t *testing.T) {
	assert.Equal(t, "a", Message(types.String(" a "), nil))
	assert.Empty(t, Message(types.String("a\nb"), nil))
	assert.Empty(t, Message(types.Int(1), nil))
	assert.Empty(t, Message(types.String("a"), ErrCost))
	assert.Equal(t, "a && b", Shown("a\n  && b"))
	assert.Equal(t, "a", FirstLine("a\nb"))
}
