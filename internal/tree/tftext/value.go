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
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// maxIndent keeps the text linear in the depth of a value.
const maxIndent = 100

func indent(depth int) string { return strings.Repeat("  ", min(depth, maxIndent)) }

// Resource returns the typed value that a resource morphs into, with a Secret's
// values hidden.
func Resource(resource *tree.Value, kind *kinds.Kind) string {
	value := conform.Resource(findings.New(resource), resource, kind, conform.For(resource))
	return Value(tfvalue.Build(hidden(value, kind.Root), kind.Root))
}

func hidden(v *tree.Value, node *kinds.Node) *tree.Value {
	switch {
	case !v.IsSensitive() || v.IsNull() || v.IsUnknown():
		return v
	case v.Kind() == tree.List:
		return v.MapItems(func(_ int, item *tree.Value) *tree.Value { return hidden(item, node.Item()) })
	case v.Kind() == tree.Object:
		return v.MapFields(func(field tree.Field) *tree.Value { return hidden(field.Value, node.Field(field.Key)) })
	case v.Kind() == tree.String:
		return tree.NewString("(hidden)", v.Pos())
	}
	return tree.NewUnknown(v.Pos())
}

// Value returns a value, with the kind of each collection, null and unknown in it.
func Value(v tftypes.Value) string {
	var text strings.Builder
	writeValue(&text, v, 0)
	return text.String() + "\n"
}

func writeValue(text *strings.Builder, v tftypes.Value, depth int) {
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
			writeEntries(text, entries, depth)
		} else if v.As(&items) == nil {
			writeItems(text, items, kind == "set", depth)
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
		writeItems(text, items, false, depth)
	case v.As(&entries) == nil:
		writeEntries(text, entries, depth)
	}
}

func writeItems(text *strings.Builder, items []tftypes.Value, unordered bool, depth int) {
	if unordered {
		items = slices.SortedFunc(slices.Values(items), func(a, b tftypes.Value) int { return strings.Compare(Value(a), Value(b)) })
	}
	text.WriteString("[")
	for _, item := range items {
		text.WriteString("\n" + indent(depth+1))
		writeValue(text, item, depth+1)
		text.WriteString(",")
	}
	if len(items) > 0 {
		text.WriteString("\n" + indent(depth))
	}
	text.WriteString("]")
}

func writeEntries(text *strings.Builder, entries map[string]tftypes.Value, depth int) {
	text.WriteString("{")
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		text.WriteString("\n" + indent(depth+1) + key(name) + " = ")
		writeValue(text, entries[name], depth+1)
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
