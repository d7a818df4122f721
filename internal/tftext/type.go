package tftext

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
)

// Type returns a node's type as a Terraform type expression. Where that is
// "any", a comment gives the types that the value's parts still have.
func Type(node *kinds.Node) string { return strings.Join(typeLines(node, true), "\n") + "\n" }

func typeLines(node *kinds.Node, isTop bool) []string {
	switch kind := kindName(node.Type()); kind {
	case "list", "map":
		return wrap(kind+"(", typeLines(node.Element(), false), ")")
	case "object":
		return objectLines(node)
	case "any":
		return dynamicLines(node, isTop)
	default:
		return []string{kind}
	}
}

func wrap(before string, lines []string, after string) []string {
	lines[0] = before + lines[0]
	lines[len(lines)-1] += after
	return lines
}

func objectLines(node *kinds.Node) []string {
	if len(node.Properties) == 0 {
		return []string{"object({})"}
	}
	properties := node.Properties
	if properties[0].Name == "for" { // in first place, HCL reads it as a for expression
		properties = slices.Concat(properties[1:], properties[:1])
	}
	lines := []string{"object({"}
	for _, property := range properties {
		for _, line := range wrap(key(property.Name)+" = ", typeLines(property.Node, false), "") {
			lines = append(lines, "  "+line)
		}
	}
	return append(lines, "})")
}

func dynamicLines(node *kinds.Node, isTop bool) []string {
	var about string
	var parts []string
	switch {
	case node == nil:
		return []string{"any"}
	case node.Cyclic && !isTop:
		about = "holds itself"
	case len(node.Properties) > 0:
		about, parts = "an object of the fields that are set; the declared ones are ", objectLines(node)
	case node.Items != nil:
		about, parts = "a tuple; each item is ", typeLines(node.Items, false)
	case node.Values != nil:
		about, parts = "an object; each value is ", typeLines(node.Values, false)
	case node.Shape == kinds.Any:
		return []string{"any"}
	default:
		about = node.Shape.Noun()
	}
	if parts == nil {
		return []string{"any # " + about}
	}
	for i := range parts[1:] {
		parts[i+1] = "# " + parts[i+1]
	}
	return wrap("any # "+about, parts, "")
}
