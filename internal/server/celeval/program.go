package celeval

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/types"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// Program is a compiled expression. It is safe for concurrent use.
//
// Tracking what an evaluation costs takes longer than the evaluation. So a Program
// has an untracked form too, for values too small to come near a limit.
type Program struct {
	env                *cel.Env
	checked            *cel.Ast
	tracked, untracked func() (cel.Program, error)
	// bounds holds the estimated cost, plus one, for each Size that was asked for.
	bounds [sizeClasses][sizeClasses]atomic.Uint64
}

// NewProgram returns the program of an expression that was checked in env, which
// extends the libraries of release 1.minor by variables and their types.
func NewProgram(env *cel.Env, checked *cel.Ast, minor int) *Program {
	return &Program{
		env: env, checked: checked,
		tracked: sync.OnceValues(func() (cel.Program, error) {
			return env.Program(checked, cel.InterruptCheckFrequency(celconfig.CheckFrequency))
		}),
		untracked: sync.OnceValues(func() (cel.Program, error) {
			plain, err := untrackedEnvironment(minor)
			if err != nil {
				return nil, err
			}
			return plain.Program(checked, cel.EvalOptions(cel.OptOptimize), cel.OptimizeRegex(library.FindRegexOptimization, library.FindAllRegexOptimization))
		}),
	}
}

// Tracked wraps a program that one of Kubernetes' compilers made.
func Tracked(program cel.Program) *Program {
	return &Program{tracked: func() (cel.Program, error) { return program, nil }}
}

var untrackedEnvironments sync.Map // minor release to func() (*cel.Env, error)

// untrackedEnvironment has a release's functions but not its program options, since
// tracking cannot be turned off again.
func untrackedEnvironment(minor int) (*cel.Env, error) {
	build, _ := untrackedEnvironments.LoadOrStore(minor, sync.OnceValues(func() (*cel.Env, error) {
		base := Libraries(minor).NewExpressionsEnv()
		return cel.NewCustomEnv(cel.OptionalTypes(), cel.FunctionDecls(slices.Collect(maps.Values(base.Functions()))...),
			cel.CustomTypeProvider(base.CELTypeProvider()))
	}))
	return build.(func() (*cel.Env, error))()
}

// Size bounds what an expression can read: the longest list or map, and the longest text.
type Size struct{ members, text int }

// Including returns the size that also bounds v.
func (s Size) Including(v *tree.Value) Size {
	s.members, s.text = max(s.members, v.Len()), max(s.text, len(v.Text()))
	for _, item := range v.Items() {
		s = s.Including(item)
	}
	for _, field := range v.Fields() {
		s.text = max(s.text, len(field.Key))
		s = s.Including(field.Value)
	}
	return s
}

// Sizes are rounded up to powers of four, so that few estimates are ever made.
const sizeClasses = 8

func sizeClass(n int) int { return (bits.Len(uint(max(n, 4)-1))+1)/2 - 1 }

// costBound returns the most that the program can cost on values of a size.
func (p *Program) costBound(size Size) uint64 {
	members, text := sizeClass(size.members), sizeClass(size.text)
	if p.checked == nil || max(members, text) >= sizeClasses {
		return math.MaxUint64
	}
	known := &p.bounds[members][text]
	if known.Load() == 0 {
		estimate, err := p.env.EstimateCost(p.checked, &library.CostEstimator{SizeEstimator: Size{4 << (2 * members), 4 << (2 * text)}})
		if err != nil {
			estimate.Max = math.MaxUint64
		}
		known.Store(min(estimate.Max, math.MaxUint64-1) + 1)
	}
	return known.Load() - 1
}

// EstimateSize bounds the parts of the expression's variables.
func (s Size) EstimateSize(node checker.AstNode) *checker.SizeEstimate {
	if path := node.Path(); len(path) == 0 || path[0] != "self" && path[0] != "oldSelf" {
		return nil
	}
	switch node.Type().Kind() {
	case types.StringKind, types.BytesKind:
		return &checker.SizeEstimate{Max: uint64(s.text)}
	case types.ListKind, types.MapKind, types.StructKind:
		return &checker.SizeEstimate{Max: uint64(s.members)}
	default:
		return &checker.SizeEstimate{Max: uint64(max(s.members, s.text))}
	}
}

// EstimateCallCost leaves every call to Kubernetes' estimator.
func (Size) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}
