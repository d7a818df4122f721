package kustomize

import (
	"cmp"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func pathOf(key string) diag.Path { return diag.Path{diag.Key(key)} }

// An explainer returns the setting that has made a scalar what it is, or nil.
// Was is what the sources have there, if anything.
type explainer func(keys []string, value, was *tree.Value) *setting

// setting is a place in a kustomization.
type setting struct {
	keyPos, pos tree.Pos
	isSecret    bool
}

// align returns a value with the positions, the order of keys and the secrets of
// its source. What the source lacks stands where explain says, or else at fallback.
func align(value, source *tree.Value, fallback tree.Pos, explain explainer) *tree.Value {
	aligned, _ := (&aligner{explain: explain}).value(value, source, fallback)
	return aligned
}

type aligner struct {
	explain explainer
	keys    []string
}

// value also returns the place of its key, if a setting has written that.
func (a *aligner) value(value, source *tree.Value, fallback tree.Pos) (*tree.Value, tree.Pos) {
	if source.Pos().Line > 0 {
		fallback = source.Pos()
	}
	switch value.Kind() {
	case tree.Object:
		return a.object(value, source, fallback), tree.Pos{}
	case tree.List:
		return a.list(value, source, fallback), tree.Pos{}
	}
	if source.IsSensitive() {
		value = value.AsSensitive()
	}
	if a.explain != nil && (source == nil || !tree.Equal(value, source)) {
		if made := a.explain(a.keys, value, source); made != nil && made.isSecret {
			return value.At(made.pos).AsSensitive(), made.keyPos
		} else if made != nil {
			return value.At(made.pos), made.keyPos
		}
	}
	return value.At(fallback), tree.Pos{}
}

func (a *aligner) object(value, source *tree.Value, pos tree.Pos) *tree.Value {
	fields := make([]tree.Field, 0, value.Len())
	add := func(field tree.Field, was *tree.Value) {
		a.keys = append(a.keys, field.Key)
		aligned, keyPos := a.value(value.Get(field.Key), was, cmp.Or(field.Pos, pos))
		a.keys = a.keys[:len(a.keys)-1]
		fields = append(fields, tree.Field{Key: field.Key, Pos: cmp.Or(field.Pos, keyPos, aligned.Pos()), Value: aligned})
	}
	for _, field := range source.Fields() {
		if value.Get(field.Key) != nil {
			add(field, field.Value)
		}
	}
	for _, field := range value.Fields() {
		if source.Get(field.Key) == nil {
			add(tree.Field{Key: field.Key}, nil)
		}
	}
	if source == nil && len(fields) > 0 {
		pos = fields[0].Pos
	}
	if source.IsOpen() {
		return tree.NewObject(fields, pos).AsOpen()
	}
	return tree.NewObject(fields, pos)
}

func (a *aligner) list(value, source *tree.Value, pos tree.Pos) *tree.Value {
	items, others := value.Items(), source.Items()
	partners := diff.Match(others, items, identity)
	// Items that kustomize has renamed pair in order.
	taken := make([]bool, len(others))
	for _, partner := range partners {
		if partner >= 0 {
			taken[partner] = true
		}
	}
	aligned, next := make([]*tree.Value, len(items)), 0
	for i, item := range items {
		var was *tree.Value
		if partners[i] >= 0 {
			was = others[partners[i]]
		} else if free := slices.Index(taken[next:], false); free >= 0 {
			was, next = others[next+free], next+free+1
		} else {
			next = len(others)
		}
		aligned[i], _ = a.value(item, was, pos)
	}
	return tree.NewList(aligned, pos)
}
