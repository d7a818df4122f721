package celrules

import (
	"strings"
	"unicode"

	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// unknownNames holds the names by which a rule could reach an unknown value.
//
// Reading one makes CEL fail, which is ignored. But has(), size() and "in" give
// an answer without reading it, though it may turn out null. So a rule that
// mentions the field that is unknown, or the list or map that holds it, is not run.
type unknownNames map[string]bool

func unknownParts(self *tree.Value, node *kinds.Node) unknownNames {
	if !self.HasUnknown() {
		return nil
	}
	names := unknownNames{}
	names.add(self, node, "self")
	return names
}

func (u unknownNames) add(v *tree.Value, node *kinds.Node, name string) {
	if v.IsUnknown() || v.IsOpen() {
		u[name] = true
	}
	for _, item := range v.Items() {
		if item.HasUnknown() {
			u.add(item, node.Item(), name)
		}
	}
	for _, field := range v.Fields() {
		switch escaped, visible := apiservercel.Escape(field.Key); {
		case !field.Value.HasUnknown():
		case node.Property(field.Key) == nil:
			u.add(field.Value, node.Field(field.Key), name)
		case visible:
			u.add(field.Value, node.Field(field.Key), escaped)
			u[field.Key] = u[field.Key] || u[escaped] // a reserved word may also be written bare
		}
	}
}

func (u unknownNames) mayRead(rule string) bool {
	if u == nil {
		return false
	}
	for word := range strings.FieldsFuncSeq(rule, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if u[word] {
			return true
		}
	}
	return false
}
