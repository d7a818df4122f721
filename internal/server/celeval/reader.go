package celeval

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Reader shows trees to expressions. The zero Reader is ready, and serves one
// goroutine.
//
// Reading an unknown value is an error to CEL, which carries it up unless the other
// side of an "and" or an "or" decides. So a result that is no error holds whatever
// the value turns out to be.
type Reader struct {
	Knowledge
	// last is the place that was read last in a traced value.
	last *place
	// copies holds the parts that were handed to upstream's code.
	copies map[*tree.Value]any
}

// Knowledge is what an evaluation lacked.
type Knowledge struct {
	// failed is set once a read has failed for want of a value. guessed is set once
	// an unknown has gone to code that may take it for a mere difference.
	failed, guessed bool
}

// Hides reports whether an unknown value may be the cause of an evaluation's outcome.
func (k Knowledge) Hides(err error) bool { return k.guessed || k.failed && err != nil }

// Add takes over what an earlier evaluation lacked, when its result is used again.
func (k *Knowledge) Add(other Knowledge) {
	k.failed, k.guessed = k.failed || other.failed, k.guessed || other.guessed
}

// Reset starts an evaluation.
func (r *Reader) Reset() { r.Knowledge, r.last = Knowledge{}, nil }

// Unknown returns the result of reading what is not known.
func (r *Reader) Unknown() ref.Val {
	r.failed = true
	return types.NewErr("the value is not known")
}

// Typed returns a value as a CRD's rule sees it. The schema is from SchemaOf.
func (r *Reader) Typed(v *tree.Value, of common.Schema) ref.Val { return r.value(v, of.(*schema), nil) }

// Untyped returns a value as an admission policy sees it.
func (r *Reader) Untyped(v *tree.Value) ref.Val { return r.variable(v, nil) }

// Traced is Untyped for the value whose reads LastRead tells.
func (r *Reader) Traced(v *tree.Value) ref.Val { return r.variable(v, &place{}) }

func (r *Reader) variable(v *tree.Value, at *place) ref.Val {
	if v.Kind() == tree.Object {
		return &object{part{r, v, nil, at}, true}
	}
	return r.value(v, nil, at)
}

// LastRead returns the path in the traced value that was last read or looked for.
// As an expression stops at the first thing that decides it, that is mostly the cause.
func (r *Reader) LastRead() diag.Path {
	var path diag.Path
	for at := r.last; at != nil && at.parent != nil; at = at.parent {
		path = append(path, at.step)
	}
	slices.Reverse(path)
	return path
}

type place struct {
	parent *place
	step   diag.Step
}

func (r *Reader) enter(parent *place, step diag.Step) *place {
	if parent == nil {
		return nil
	}
	r.last = &place{parent, step}
	return r.last
}

func (r *Reader) value(v *tree.Value, of *schema, at *place) ref.Val {
	shape := kinds.Any
	if of != nil {
		shape = of.node.Shape
	}
	n, whole := v.Int()
	switch kind := v.Kind(); {
	case kind == tree.Unknown:
		return r.Unknown()
	case kind == tree.Object && (of == nil || shape == kinds.Object):
		return &object{part: part{r, v, of, at}}
	case kind == tree.List && (of == nil || shape == kinds.List && of.element != nil):
		return &list{part{r, v, of, at}}
	case kind == tree.String && (of == nil || shape == kinds.String && of.node.Format == ""):
		return types.String(v.Text())
	case kind == tree.Bool && (of == nil || shape == kinds.Bool):
		return types.Bool(v.IsTrue())
	case whole && (of == nil || shape == kinds.Integer):
		return types.Int(n)
	}
	return r.copied(v, of)
}

// copied returns a value in upstream's own form, which knows formats, and how sets
// and keyed lists compare and join.
func (r *Reader) copied(v *tree.Value, of *schema) ref.Val {
	r.guessed = r.guessed || v.HasUnknown()
	data, found := r.copies[v]
	if !found {
		data = v.ToGo()
	}
	if !found && v.Len() > 0 {
		if r.copies == nil {
			r.copies = map[*tree.Value]any{}
		}
		r.copies[v] = data
	}
	if of == nil {
		return types.DefaultTypeAdapter.NativeToValue(data)
	}
	return common.UnstructuredToVal(data, of)
}
