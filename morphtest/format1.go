package morphtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tftext"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/internal/tree/tfvalue"
)

// Users have stored format 1, so this file is frozen. It is only ever compared, and
// keeps its own rule for what is hidden: hiding more would fail their tests.

// format1 has positions, and every null.
func (o outcome) format1(stored string) string {
	var text strings.Builder
	// A diagnostic's line, with its line end, by all that stands before its path.
	lines := map[string][]string{}
	for line := range strings.Lines(stored) {
		if parts := strings.Fields(line); len(parts) >= 2 {
			start := parts[0] + " " + parts[1]
			lines[start] = append(lines[start], line)
		}
	}
	writeFormat1(&text, o.unread, lines)
	for _, r := range o.resources {
		text.WriteString(r.heading())
		if writeFormat1(&text, r.found, lines); r.kind != nil && !r.found.HasErrors() {
			value := conform.Resource(findings.New(r.tree()), r.tree(), r.kind, conform.Options{})
			text.WriteString(tftext.Value(tfvalue.Build(hiddenInFormat1(r.tree(), value), r.kind.Root)))
		}
	}
	return text.String()
}

func writeFormat1(text *strings.Builder, found diag.List, stored map[string][]string) {
	for _, d := range found {
		start := fmt.Sprintf("%s[%s] %d:%d", d.Severity, d.Code, d.Position.Line, d.Position.Column)
		switch {
		case d.Code == diag.CodeServerWarning: // came after the format
		case slices.Contains(d.Path, diag.Key(source.HiddenKey)) && len(stored[start]) > 0:
			text.WriteString(stored[start][0]) // which has the key that is hidden now
			stored[start] = stored[start][1:]
		default:
			fmt.Fprintln(text, strings.TrimSpace(start+" "+d.Path.String()))
		}
	}
}

func hiddenInFormat1(written, value *tree.Value) *tree.Value {
	if kind := strings.ToLower(written.Get("kind").Text()); kind != "secret" && kind != "secrets" && written.Get("stringData") == nil {
		return value
	}
	return value.MapFields(func(field tree.Field) *tree.Value {
		switch field.Key {
		case "apiVersion", "kind", "type", "immutable":
			return field.Value
		case "metadata":
			if annotations := field.Value.Get("annotations"); annotations != nil {
				return field.Value.With("annotations", tftext.Hidden(annotations.AsSensitive()))
			}
			return field.Value
		}
		return tftext.Hidden(field.Value.AsSensitive())
	})
}
