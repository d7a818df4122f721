package admission

import (
	"context"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	upstream "k8s.io/apiserver/pkg/admission/plugin/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/lazy"

	"github.com/morphcheck/morphcheck/internal/server/celeval"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// evaluation runs some of a policy's expressions on one request, within one cost budget.
type evaluation struct {
	ctx    context.Context
	policy *compiledPolicy
	view   view
	params *tree.Value
	reader celeval.Reader
	budget celeval.Budget
	// variables holds those that were evaluated. The server does that once, when one is first read.
	variables map[string]variable
}

type variable struct {
	value  ref.Val
	lacked celeval.Knowledge
}

// outcome is an expression's result or error, unless it is hidden by an unknown value.
type outcome struct {
	result   ref.Val
	err      error
	isHidden bool
}

func (o outcome) isFalse() bool { return !o.isHidden && o.err == nil && o.result != types.True }
func (o outcome) isError() bool { return !o.isHidden && o.err != nil }

func (e *evaluation) run(of expression) outcome {
	if of.program == nil {
		return outcome{isHidden: true}
	}
	e.reader.Reset()
	result, err := e.budget.Eval(e.ctx, of.program, e, celeval.Size{})
	return outcome{result, err, e.reader.Hides(err) && !e.budget.IsSpent() || e.ctx.Err() != nil}
}

func (e *evaluation) Parent() interpreter.Activation { return nil }

func (e *evaluation) ResolveName(name string) (any, bool) {
	switch name {
	case upstream.ObjectVarName:
		return e.reader.Traced(e.view.object), true
	case upstream.OldObjectVarName:
		return e.reader.Untyped(e.view.oldObject), true
	case upstream.ParamsVarName:
		return e.reader.Untyped(e.params), true
	case upstream.RequestVarName:
		return e.reader.Untyped(e.view.request), true
	case upstream.NamespaceVarName:
		return e.reader.Untyped(e.view.namespaceObject), true
	case upstream.AuthorizerVarName, upstream.RequestResourceAuthorizerVarName:
		return e.reader.Unknown(), true
	case upstream.VariableVarName:
		variables := lazy.NewMapValue(variablesType)
		for _, v := range e.policy.variables {
			variables.Append(v.name, func(*lazy.MapValue) ref.Val { return e.variable(v) })
		}
		return variables, true
	}
	return nil, false
}

// The name is spelled out, since newer releases of k8s.io/apiserver do not export it.
var variablesType = apiservercel.NewObjectType("kubernetes.variables", nil)

func (e *evaluation) variable(of expression) ref.Val {
	if of.program == nil {
		return e.reader.Unknown()
	}
	known, found := e.variables[of.name]
	if !found {
		if e.variables == nil {
			e.variables = map[string]variable{}
		}
		e.variables[of.name] = variable{value: types.NewErr("the variable %s reads itself", of.name)}
		outer := e.reader.Knowledge
		e.reader.Knowledge = celeval.Knowledge{}
		result, err := e.budget.Eval(e.ctx, of.program, e, celeval.Size{})
		if err != nil {
			result = types.NewErr("in the variable %s: %v", of.name, err)
		}
		known, e.reader.Knowledge = variable{result, e.reader.Knowledge}, outer
		e.variables[of.name] = known
	}
	e.reader.Add(known.lacked)
	return known.value
}
