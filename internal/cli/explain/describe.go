package explain

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// Describe writes what there is to know about the field, and lists its children, or all that is below it.
func (f Field) Describe(out io.Writer, recursive bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(table, "%s\t%s\n", name, report.Printable(oneLine(value)))
		}
	}
	fmt.Fprintf(table, "%s (%s)\n\n", report.Printable(f.Path.String()), report.Printable(f.Kind.APIVersion))
	row("Type:", typeName(f.Node))
	if len(f.Path) == 1 {
		row("Scope:", [...]string{kinds.Namespaced: "namespaced", kinds.ClusterScoped: "cluster"}[f.Kind.Scope])
		row("Deprecated:", f.Kind.Deprecation)
	} else {
		row("Required:", map[bool]string{true: "yes", false: "no"}[f.Required])
	}
	row("Immutable:", f.immutability())
	if f.Default != nil {
		row("Default:", asJSON(f.Default))
	}
	describeValues(row, "", f.Node)
	if element := f.Node.Element(); element != nil {
		describeValues(row, "Each: ", element)
	}
	if description := strings.TrimSpace(cmp.Or(f.Description, f.Node.Description)); description != "" {
		fmt.Fprintln(table)
		for line := range strings.SplitSeq(description, "\n") {
			fmt.Fprintln(table, report.Printable(strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), " \r")))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return f.listFields(out, recursive)
}

func describeValues(row func(name, value string), prefix string, node *kinds.Node) {
	var allowed []string
	for _, value := range node.Enum {
		allowed = append(allowed, asJSON(value))
	}
	row(prefix+"Allowed:", strings.Join(allowed, ", "))
	row(prefix+"Limits:", strings.Join(limits(node), "; "))
	rules := node.Rules
	if node.Constraints != nil {
		row(prefix+"Pattern:", node.Constraints.Pattern)
		for _, branch := range node.Constraints.AllOf {
			rules = slices.Concat(rules, branch.Rules)
		}
	}
	for _, rule := range rules {
		row(prefix+"Rule:", rule.Rule)
		row("", cmp.Or(rule.Message, rule.MessageExpression))
	}
}

func limits(node *kinds.Node) []string {
	var found []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			found = append(found, fmt.Sprintf(format, args...))
		}
	}
	add(node.Format != "" && node.Shape != kinds.Quantity, "format %s", node.Format)
	add(node.Nullable, "may be null")
	add(node.ListType == "set", "no item twice")
	add(node.IsKeyed(), "keyed by %s", strings.Join(node.ListKeys, " and "))
	c := node.Constraints
	if c == nil {
		return found
	}
	add(c.Minimum != nil, "%s %s", map[bool]string{true: "more than", false: "at least"}[c.ExclusiveMinimum], c.Minimum.Literal())
	add(c.Maximum != nil, "%s %s", map[bool]string{true: "less than", false: "at most"}[c.ExclusiveMaximum], c.Maximum.Literal())
	add(c.MultipleOf != nil, "a multiple of %s", c.MultipleOf.Literal())
	names := [...]string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}
	for i, size := range [...]*int64{c.MinLength, c.MaxLength, c.MinItems, c.MaxItems, c.MinProperties, c.MaxProperties} {
		if size != nil {
			add(true, "%s %d", names[i], *size)
		}
	}
	add(len(c.OneOf) > 0, "exactly one of %s", alternatives(c.OneOf))
	add(len(c.AnyOf) > 0 && node.Shape != kinds.IntOrString, "at least one of %s", alternatives(c.AnyOf))
	add(c.Not != nil, "not %s", alternatives([]*kinds.Node{c.Not}))
	for _, branch := range c.AllOf {
		add(branch.Constraints != nil && branch.Constraints.Pattern != "", "pattern %s", cmp.Or(branch.Constraints, c).Pattern)
		found = append(found, limits(branch)...)
	}
	return found
}

func alternatives(branches []*kinds.Node) string {
	var names []string
	for _, branch := range branches {
		switch {
		case branch == nil:
		case len(branch.Required) > 0:
			names = append(names, strings.Join(branch.Required, " with "))
		case len(branch.Enum) > 0:
			names = append(names, asJSON(tree.NewList(branch.Enum, tree.Pos{})))
		case branch.Shape != kinds.Any:
			names = append(names, branch.Shape.Noun())
		default:
			names = append(names, "(a further schema)")
		}
	}
	return strings.Join(names, ", ")
}

func typeName(node *kinds.Node) string {
	switch {
	case node == nil || node.Shape == kinds.Any:
		return "any"
	case node.Shape == kinds.List && !node.Cyclic:
		return "list of " + typeName(node.Items)
	case node.Values != nil && len(node.Properties) == 0 && !node.Cyclic:
		return "map of " + typeName(node.Values)
	case node.Shape == kinds.Object && node.PreserveUnknown:
		return "free-form object"
	}
	return strings.NewReplacer("an ", "", "a ", "").Replace(node.Shape.Noun())
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func asJSON(v *tree.Value) string { return string(report.Compact(v.ToExactGo())) }
