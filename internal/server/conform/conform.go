// Package conform holds every rule about fields and types: what a value tree
// must look like before a schema's constraints are even read.
package conform

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/suggest"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Options choose how a value is read.
type Options struct {
	// Convert lets a primitive of another kind through where nothing is lost.
	Convert bool
	// OmitNulls drops, without remark, each null that is not data.
	OmitNulls bool
	// DropUnknown makes an unknown field a warning, as a server does unless it is asked to be strict.
	DropUnknown bool
}

// Resource checks a whole object of a kind, and returns it in a form that fits
// the schema. A wrong value becomes unknown and an unknown field is dropped, so
// that later checks go on without reporting the same mistake again.
func Resource(c *findings.Collector, resource *tree.Value, kind *kinds.Kind, options Options) *tree.Value {
	w := walker{Collector: c, Options: options, custom: !kind.Root.GoTyped, dropsStatus: kind.StatusSubresource && !kind.Root.GoTyped}
	w.createOnly = resource.Dig("metadata", "name").IsNull() && !resource.Dig("metadata", "generateName").IsNull()
	w.names(resource, "apiVersion", kind.APIVersion)
	w.names(resource, "kind", kind.Kind)
	return w.value(source.Conceal(resource), kind.Root)
}

// names catches a caller who passes the schema of another kind.
func (w *walker) names(resource *tree.Value, key, want string) {
	if got := resource.Get(key); got.Kind() == tree.String && got.Text() != want {
		w.Errorf(diag.CodeValue, "is %s, but the schema is for %q", got.Show(), want).Below(diag.Key(key))
	}
}

// Value is Resource for a part of an object.
func Value(c *findings.Collector, v *tree.Value, node *kinds.Node, options Options) *tree.Value {
	w := walker{Collector: c, Options: options}
	return w.value(v, node)
}

type walker struct {
	*findings.Collector
	Options
	custom      bool
	dropsStatus bool
	// createOnly is set for a generated name, which only create takes.
	createOnly bool
	// belowFreeForm is set under a preserve-unknown object, where server-side
	// apply prunes an unknown field instead of refusing it.
	belowFreeForm bool
	// holder is the object with declared fields that holds the one that the walk is in.
	holder      holder
	suggestions suggest.Budget
}

func (w *walker) value(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil || v.IsNull() || v.IsUnknown() {
		return v
	}
	if w.Convert {
		v = converted(v, node)
	}
	switch {
	case !node.Shape.Fits(v):
		if node.AlsoTakes(v) {
			return v
		}
		return w.mismatch(v, node)
	case v.Kind() == tree.Object:
		return w.object(v, node)
	case v.Kind() == tree.List:
		return w.list(v, node)
	case node.GoTyped:
		return w.decodable(v, node)
	}
	return v
}

func (w *walker) object(v *tree.Value, node *kinds.Node) *tree.Value {
	outer := w.belowFreeForm
	w.belowFreeForm = (outer || node.PreserveUnknown) && !node.GoTyped
	var meant []string
	result := v.MapFields(func(field tree.Field) *tree.Value {
		w.Push(diag.Key(field.Key))
		defer w.Pop()
		switch child := node.Field(field.Key); {
		case child == nil && !node.PreserveUnknown:
			if name := w.unknownField(field.Key, v, node); name != "" {
				meant = append(meant, name)
			}
			return nil
		case field.Value.IsNull():
			return w.nullField(field, node)
		case field.Value.Len() == 0 || len(node.Properties) == 0:
			return w.value(field.Value, child)
		default:
			above := w.holder
			w.holder = holder{v, node, field.Key}
			defer func() { w.holder = above }()
			return w.value(field.Value, child)
		}
	})
	w.belowFreeForm = outer
	// The field that a misspelt one stands for is not missing as well.
	for _, name := range meant {
		if result.Get(name) == nil {
			result = result.With(name, tree.NewUnknown(tree.Pos{}))
		}
	}
	return result
}

// unknownField reports a field, and returns the name that it stands in for.
func (w *walker) unknownField(key string, object *tree.Value, node *kinds.Node) string {
	if w.DropUnknown {
		w.Warnf(diag.CodeUnknownField, "unknown field").AtKey()
		return ""
	}
	var name, help string
	if w.suggestions.Spend() {
		name, help = w.meaning(key, object, node)
	}
	if !w.createOnly && !node.Plain && (w.belowFreeForm || len(node.Properties) == 0 && !node.GoTyped) {
		w.CreateRefusesf(diag.CodeUnknownField, "unknown field, which server-side apply drops and create refuses").
			AtKey().Suggest(name).WithHelp(help)
		return ""
	}
	w.Errorf(diag.CodeUnknownField, "unknown field").AtKey().Suggest(name).WithHelp(help)
	return name
}

func (w *walker) nullField(field tree.Field, parent *kinds.Node) *tree.Value {
	node, property := parent.Field(field.Key), parent.Property(field.Key)
	switch {
	case parent.KeepsNull(field.Key):
		return field.Value
	case w.OmitNulls || node.GoTyped && property != nil:
		return nil
	case node.Nullable || node.GoTyped:
		return field.Value
	case parent.Plain && property != nil && !property.ReadOnly && slices.Contains(parent.Required, field.Key):
		return w.mismatch(field.Value, node)
	}
	defaulted := node.Default != nil || property != nil && property.Default != nil
	switch {
	case defaulted || node.Shape == kinds.Any || w.inDroppedStatus() || property != nil && property.ReadOnly:
	case parent.Plain:
		w.Warnf(diag.CodeType, "is null, which the schema does not allow, so it is left out")
	default:
		w.ApplyRefusesf(diag.CodeType, "is null, but must be %s", node.Shape.Noun()).WithHelp("give it a value, or leave it out")
	}
	return nil
}

func (w *walker) list(v *tree.Value, node *kinds.Node) *tree.Value {
	items := node.Items
	if node.Shape == kinds.Any && !node.PreserveUnknown {
		items = node // below "additionalProperties: true", objects are pruned at any depth
	}
	fitted := v.MapItems(func(i int, item *tree.Value) *tree.Value {
		w.Push(diag.Index(i))
		defer w.Pop()
		if item.IsNull() && refusesNull(items) && !w.inDroppedStatus() {
			return w.mismatch(item, items)
		}
		return w.value(item, items)
	})
	w.distinctItems(fitted, v, node)
	return fitted
}

func refusesNull(item *kinds.Node) bool {
	return item != nil && item.Shape != kinds.Any && !item.GoTyped && !item.Nullable && (item.Default == nil || item.Plain)
}

// inDroppedStatus reports whether the walk is in a custom resource's status,
// which the server drops before it checks values.
func (w *walker) inDroppedStatus() bool {
	return w.dropsStatus && len(w.Path()) > 0 && w.Path()[0] == diag.Key("status")
}

func (w *walker) mismatch(v *tree.Value, node *kinds.Node) *tree.Value {
	report := w.Errorf
	if w.inDroppedStatus() {
		report = w.ApplyRefusesf
	}
	finding := report(diag.CodeType, "is %s, but must be %s", v.Describe(), node.Shape.Noun()).WithHelp(typeHelp(v, node))
	if finding.Severity == diag.Warning {
		return tree.NewNull(v.Pos())
	}
	return tree.NewUnknown(v.Pos())
}

func typeHelp(v *tree.Value, node *kinds.Node) string {
	takesText := node.Shape == kinds.String || node.Shape == kinds.IntOrString
	switch kind := v.Kind(); {
	case kind == tree.Null && node.Plain:
		return "give it a value"
	case kind == tree.Null:
		return "give it a value, or remove the item"
	case takesText && kind == tree.Bool:
		return "put it in quotes: YAML reads true, false, yes, no, on, off, y and n as booleans"
	case takesText && kind == tree.Number:
		return "put it in quotes"
	case kind == tree.Number && node.Shape == kinds.Integer && !node.Plain:
		return "write a whole number that fits in 64 bits"
	case kind == tree.String && node.Shape.Fits(converted(v, node)):
		return "remove the quotes"
	case node.Shape == kinds.List && node.Items != nil && node.Items.Shape.Fits(v):
		return "make it an item of a list"
	}
	return ""
}

// converted returns a primitive as the kind that node takes, if that loses nothing.
func converted(v *tree.Value, node *kinds.Node) *tree.Value {
	var other *tree.Value
	switch text := v.Text(); {
	case node.Shape == kinds.String && (v.Kind() == tree.Bool || v.Kind() == tree.Number):
		other = tree.NewString(v.Literal(), v.Pos())
	case v.Kind() != tree.String:
	case node.Shape == kinds.Bool && (text == "true" || text == "false"):
		other = tree.NewBool(text == "true", v.Pos())
	case node.Shape == kinds.Integer || node.Shape == kinds.Number:
		other = tree.ParseNumber(text, v.Pos())
	case node.Shape == kinds.IntOrString && node.GoTyped && strings.Trim(text, "0123456789") == "":
		// A built-in kind's string there is a port name or a percentage, never digits alone.
		other = tree.ParseNumber(text, v.Pos())
	}
	if other == nil || !node.Shape.Fits(other) && !node.AlsoTakes(other) {
		return v
	}
	return other.Replacing(v)
}
