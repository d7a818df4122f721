// Package tftext writes Terraform values and types as text, in the notation of
// Terraform's console. Golden files store it, so it must not change.
package tftext

import (
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// maxIndent keeps the text linear in the depth of a value.
const maxIndent = 100

func indent(depth int) string { return strings.Repeat("  ", min(depth, maxIndent)) }

// Resource returns the typed value that a resource morphs into, with a Secret's
// values hidden.
func Resource(resource *tree.Value, kind *kinds.Kind) string { return Value(typed(resource, kind)) }

// ResourceWithoutNulls is Resource less the absent fields. A null that is data stays.
func ResourceWithoutNulls(resource *tree.Value, kind *kinds.Kind) string {
	return written(typed(resource, kind), kind.Root, (*kinds.Node).HasFixedFields)
}

func typed(resource *tree.Value, kind *kinds.Kind) tftypes.Value {
	sender := client.Of(resource)
	value := conform.Resource(sender.Collector(resource), resource, kind, sender.Reading())
	return tfvalue.Build(Hidden(value), kind.Root)
}

// Hidden returns a value with a stand-in of the same type for each sensitive scalar.
func Hidden(v *tree.Value) *tree.Value {
	switch {
	case !v.IsSensitive() || v.IsNull() || v.IsUnknown():
		return v
	case v.Kind() == tree.List:
		return v.MapItems(func(_ int, item *tree.Value) *tree.Value { return Hidden(item) })
	case v.Kind() == tree.Object:
		return v.MapFields(func(field tree.Field) *tree.Value { return Hidden(field.Value) })
	case v.Kind() == tree.String:
		return tree.NewString("(hidden)", v.Pos())
	}
	return tree.NewUnknown(v.Pos())
}

// Value returns a value, with the kind of each collection, null and unknown in it.
func Value(v tftypes.Value) string { return written(v, nil, func(*kinds.Node) bool { return false }) }

// ValueWithoutNulls is Value less the null attributes of objects.
func ValueWithoutNulls(v tftypes.Value) string {
	return written(v, nil, func(*kinds.Node) bool { return true })
}

type writer struct {
	strings.Builder
	// omitsNulls reports whether an object of a schema is written without its null attributes.
	omitsNulls func(*kinds.Node) bool
}

func written(v tftypes.Value, node *kinds.Node, omitsNulls func(*kinds.Node) bool) string {
	text := writer{omitsNulls: omitsNulls}
	writeValue(&text, v, node, 0)
	return text.String() + "\n"
}

func writeValue(text *writer, v tftypes.Value, node *kinds.Node, depth int) {
	var (
		items   []tftypes.Value
		entries map[string]tftypes.Value
		content string
		truth   bool
		number  big.Float
	)
	switch kind := kindName(v.Type()); {
	case !v.IsKnown():
		text.WriteString("unknown /* " + kind + " */")
	case v.IsNull():
		text.WriteString("null /* " + kind + " */")
	case kind == "list" || kind == "set" || kind == "map":
		text.WriteString("to" + kind + "(")
		if kind == "map" && v.As(&entries) == nil {
			writeEntries(text, entries, node, depth)
		} else if v.As(&items) == nil {
			writeItems(text, items, kind == "set", node, depth)
		}
		text.WriteString(")")
	case v.As(&content) == nil:
		text.WriteString(quote(content))
	case v.As(&truth) == nil:
		text.WriteString(strconv.FormatBool(truth))
	case v.As(&number) == nil:
		if exact := tree.NewBigFloat(&number, tree.Pos{}); exact != nil {
			text.WriteString(exact.Literal())
		} else {
			text.WriteString("infinity")
		}
	case v.As(&items) == nil:
		writeItems(text, items, false, node, depth)
	case v.As(&entries) == nil:
		if text.omitsNulls(node) {
			entries = maps.Clone(entries)
			maps.DeleteFunc(entries, func(_ string, attribute tftypes.Value) bool { return attribute.IsNull() })
		}
		writeEntries(text, entries, node, depth)
	}
}

func writeItems(text *writer, items []tftypes.Value, unordered bool, node *kinds.Node, depth int) {
	if unordered {
		items = slices.SortedFunc(slices.Values(items), func(a, b tftypes.Value) int { return strings.Compare(Value(a), Value(b)) })
	}
	text.WriteString("[")
	for _, item := range items {
		text.WriteString("\n" + indent(depth+1))
		writeValue(text, item, node.Item(), depth+1)
		text.WriteString(",")
	}
	if len(items) > 0 {
		text.WriteString("\n" + indent(depth))
	}
	text.WriteString("]")
}

func writeEntries(text *writer, entries map[string]tftypes.Value, node *kinds.Node, depth int) {
	text.WriteString("{")
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		text.WriteString("\n" + indent(depth+1) + key(name) + " = ")
		writeValue(text, entries[name], node.Field(name), depth+1)
	}
	if len(entries) > 0 {
		text.WriteString("\n" + indent(depth))
	}
	text.WriteString("}")
}

func kindName(t tftypes.Type) string {
	switch t.(type) {
	case nil:
		return "no type"
	case tftypes.List:
		return "list"
	case tftypes.Set:
		return "set"
	case tftypes.Map:
		return "map"
	case tftypes.Tuple:
		return "tuple"
	case tftypes.Object:
		return "object"
	}
	switch {
	case t.Is(tftypes.String):
		return "string"
	case t.Is(tftypes.Number):
		return "number"
	case t.Is(tftypes.Bool):
		return "bool"
	}
	return "any"
}

// quote escapes by fixed ranges, since Go's tables of printable characters change.
func quote(content string) string {
	var text strings.Builder
	for _, r := range strings.ReplaceAll(strings.ReplaceAll(content, "${", "$${"), "%{", "%%{") {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\r' || r == '\t':
			text.WriteString(strconv.QuoteToASCII(string(r))[1:3])
		case r < ' ' || r >= 0x7f && r < 0xa0 || r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069:
			text.WriteString(`\u` + strconv.FormatInt(int64(r)+0x10000, 16)[1:])
		default:
			text.WriteRune(r)
		}
	}
	return `"` + text.String() + `"`
}

func key(name string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	if name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789-") == "" {
		return name
	}
	return quote(name)
}
