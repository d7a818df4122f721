package typed

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A spelling is where a field of the object was written, and the field's schema.
type spelling struct {
	written diag.Path
	node    *kinds.Node
}

func (c *converter) noteSpelling(node *kinds.Node) {
	if c.spellings != nil {
		c.spellings[c.path.String()] = spelling{slices.Clone(c.written), node}
	}
}

func (c *converter) noteDefaults(fields []tree.Field) {
	for i := 0; c.defaulted != nil && i < len(fields); i++ {
		c.defaulted[append(slices.Clip(c.path), diag.Key(fields[i].Key)).String()] = true
	}
}

// Speller returns a function that words a finding about the object as Terraform would:
// spec.containers[0].livenessProbe becomes spec[0].container[0].liveness_probe[0].
// It takes each set of attributes that the resource may have, and does no work before it is called.
func (t Type) Speller(variants ...*tree.Value) func(diag.Diagnostic) diag.Diagnostic {
	load := sync.OnceValue(func() *converter {
		c := &converter{spellings: map[string]spelling{"": {node: t.Schema().node}}, defaulted: map[string]bool{}}
		for _, attributes := range slices.Backward(variants) {
			c.resource(t, attributes)
		}
		return c
	})
	return func(found diag.Diagnostic) diag.Diagnostic {
		c := load()
		if found.Code == diag.CodeRemovedAPI && c.Successor != "" {
			found.Path, found.Help = nil, "use the type "+c.Successor
			return found
		}
		if c.defaulted[found.Path.String()] {
			found.Help = "it is not set, so the provider sends its own default; set it"
		}
		var nodes []*kinds.Node
		found.Path, nodes = c.spell(found.Path)
		found.Message, found.Help = respell(found.Message, nodes), respell(found.Help, nodes)
		return found
	}
}

// spell also returns the schemas along the path.
func (c *converter) spell(path diag.Path) (written diag.Path, nodes []*kinds.Node) {
	last := c.spellings[""]
	for i, step := range path {
		nodes = append(nodes, last.node)
		key, isKey := step.Key()
		if known, found := c.spellings[path[:i+1].String()]; found {
			last = known
		} else if property := last.node.Property(key); isKey && property != nil {
			last = spelling{append(slices.Clip(last.written), diag.Key(Block{node: last.node}.attributeName(property))), property.Node}
		} else {
			last = spelling{append(slices.Clip(last.written), step), last.node.Element()}
		}
	}
	return slices.Clone(last.written), append(nodes, last.node)
}

// camelCase matches a quoted text too, so that a user's words in it are passed over. After "with" or "without", a rule quotes a field.
var camelCase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bwith(?:out)? "[A-Za-z]+"|"(?:[^"\\]|\\.)*"|\b[a-z]+[A-Z][A-Za-z]*\b`)
})

// respell renames the fields of some schemas where a message names them.
func respell(message string, nodes []*kinds.Node) string {
	return camelCase().ReplaceAllStringFunc(message, func(match string) string {
		word := match
		if _, quoted, isQuoted := strings.Cut(match, ` "`); isQuoted && match[0] != '"' {
			word = strings.TrimSuffix(quoted, `"`)
		}
		for _, node := range slices.Backward(nodes) {
			if property := node.Property(word); property != nil {
				return strings.Replace(match, word, Block{node: node}.attributeName(property), 1)
			}
		}
		return match
	})
}
