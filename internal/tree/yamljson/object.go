package yamljson

import (
	"fmt"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// scanLimit is the number of keys up to which a scan beats a map.
const scanLimit = 24

// objectBuilder gathers an object's fields. Of two equal keys the last wins.
type objectBuilder struct {
	fields []tree.Field
	index  map[string]int
	merged map[string]bool // keys that came by "<<", and are meant to be overridden
}

func (b *objectBuilder) find(key string) int {
	if b.index == nil && len(b.fields) > scanLimit {
		b.index = make(map[string]int, cap(b.fields))
		for i, field := range b.fields {
			b.index[field.Key] = i
		}
	}
	if b.index != nil {
		if i, found := b.index[key]; found {
			return i
		}
		return -1
	}
	for i := range b.fields {
		if b.fields[i].Key == key {
			return i
		}
	}
	return -1
}

// put returns the field that was written out before and is now lost, if any.
func (b *objectBuilder) put(field tree.Field) (lost tree.Field) {
	i := b.find(field.Key)
	if i < 0 {
		if b.index != nil {
			b.index[field.Key] = len(b.fields)
		}
		b.fields = append(b.fields, field)
		return tree.Field{}
	}
	lost, b.fields[i] = b.fields[i], field
	if b.merged[field.Key] {
		delete(b.merged, field.Key)
		return tree.Field{}
	}
	return lost
}

func (b *objectBuilder) set(state *parseState, field tree.Field) {
	lost := b.put(field)
	if lost.Value == nil {
		return
	}
	help := "remove one of the two"
	if len(state.path) == 0 && (field.Key == "apiVersion" || field.Key == "kind") {
		help = `if a second resource starts here, put a line with "---" before it`
	}
	state.warn(diag.CodeDuplicateKey, field.Pos,
		fmt.Sprintf("the key is repeated, so its value on line %d is lost", lost.Pos.Line), help, diag.Key(field.Key))
}

// merge takes in the fields of source, which override the keys written above the "<<".
func (b *objectBuilder) merge(state *parseState, source *tree.Value) {
	if b.merged == nil {
		b.merged = map[string]bool{}
	}
	for _, field := range source.Fields() {
		if lost := b.put(field); lost.Value != nil && !tree.Equal(lost.Value, field.Value) {
			state.warn(diag.CodeDuplicateKey, lost.Pos, `the "<<" below overrides this key, so its value is lost`,
				`move the "<<" to the top of the object`, diag.Key(field.Key))
		}
		b.merged[field.Key] = true
	}
}
