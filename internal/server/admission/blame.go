package admission

import (
	"slices"

	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// maxSuspects bounds the items of a list that are tried one by one.
const maxSuspects = 16

// blame returns the field that makes an expression false. That is the one it read last,
// unless it reads a whole list first, as filter and map do. So if the field is in a
// list, the item is the first that fails when it stands alone.
func (e *enforcement) blame(of expression) diag.Path {
	object := e.request.variables().object
	path, _ := e.lastRead(of, object)
	at := slices.IndexFunc(path, func(step diag.Step) bool { _, isIndex := step.Index(); return isIndex })
	if at < 0 {
		return withoutIdentity(path)
	}
	list := valueAt(object, path[:at])
	for i := 0; list.Len() > 1 && i < min(list.Len(), maxSuspects); i++ {
		alone, fails := e.lastRead(of, replacedAt(object, path[:at], tree.NewList(list.Items()[i:i+1], list.Pos())))
		if fails && len(alone) > at && slices.Equal(alone[:at], path[:at]) {
			alone[at] = diag.Index(i)
			return alone
		}
	}
	return path
}

func (e *enforcement) lastRead(of expression, object *tree.Value) (path diag.Path, fails bool) {
	run := e.evaluation(object, celconfig.RuntimeCELCostBudget)
	fails = run.run(of).isFalse()
	return run.lastRead(e.request.kind.Root), fails
}

// withoutIdentity drops a read that only told which kind the object is.
func withoutIdentity(path diag.Path) diag.Path {
	if len(path) == 1 && (path[0] == diag.Key("kind") || path[0] == diag.Key("apiVersion")) {
		return nil
	}
	return path
}

// valueAt follows a path of keys.
func valueAt(v *tree.Value, path diag.Path) *tree.Value {
	for _, step := range path {
		key, _ := step.Key()
		v = v.Get(key)
	}
	return v
}

// replacedAt removes the field if the replacement is nil.
func replacedAt(v *tree.Value, path diag.Path, replacement *tree.Value) *tree.Value {
	if len(path) == 0 {
		return replacement
	}
	key, _ := path[0].Key()
	if replacement = replacedAt(v.Get(key), path[1:], replacement); replacement == nil {
		return v.Without(key)
	}
	return v.With(key, replacement)
}
