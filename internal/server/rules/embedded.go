package rules

import (
	"encoding/json"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// holdsJSON checks an annotation that stands for a field, as older releases had it.
// The target points to the field's Go type, and the node may be nil.
func (c cursor) holdsJSON(target any, node *kinds.Node, checks ...check) {
	if c.text() == "" {
		return
	}
	if json.Unmarshal([]byte(c.text()), target) != nil {
		c.errorf("must hold JSON of the type of the field that it stands for")
		return
	}
	c.holdsValid(target, node, checks...)
}

// holdsValid reports, at an annotation, the first mistake in the value that was decoded from it.
func (c cursor) holdsValid(decoded any, node *kinds.Node, checks ...check) {
	value := fromGoType(decoded)
	if c.value.IsSensitive() {
		value = value.AsSensitive()
	}
	inner := run{collector: findings.New(value), kind: c.kind, gates: c.gates, tables: c.tables, resource: value}
	cursor{run: &inner, value: value, node: node}.try(checks...)
	if mistakes := inner.collector.Diagnostics(); len(mistakes) > 0 {
		c.errorf("holds JSON with a mistake at %s: %s", mistakes[0].Path, mistakes[0].Message)
	}
}

// fromGoType returns a value of one of Kubernetes' API types as a tree.
func fromGoType(typed any) *tree.Value {
	var data any
	text, _ := json.Marshal(typed) // the types are made for JSON
	_ = json.Unmarshal(text, &data)
	value, _ := tree.FromGo(data)
	return value
}

// rulesOf applies the rows of a definition to a value that has no schema.
func rulesOf(definition string) check {
	return func(c cursor) { c.applyAll(c.tables.rules[apiPrefix+definition]) }
}
