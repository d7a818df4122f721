// Package assist says what may be typed at a place in a manifest, a patch or a chart's values,
// and what the field there means. It reads YAML and JSON by their layout, so the text need not parse.
package assist

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/builtin"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Schemas are what a file is judged by. Each is asked for only if it is needed, and may be nil.
type Schemas struct {
	Registry func() *kinds.Registry
	// Values returns the schema of the chart's values that stand at the cursor.
	Values func() *kinds.Node
}

// Span is the characters of the cursor's line from Start up to End, counted from 0.
type Span struct{ Start, End int }

// A Completion is a text that may replace the word at the cursor.
type Completion struct {
	Label, Text       string
	Type, Description string
	IsField, Required bool
}

// Complete returns what may stand at a line and a character, both counted from 0.
func Complete(text string, line, column int, schemas Schemas) ([]Completion, Span) {
	at := cursorAt(text, line, column)
	if at == nil {
		return nil, Span{}
	}
	span := at.span()
	if column < span.Start || column > span.End { // outside its quotes
		return nil, Span{}
	}
	if at.onValue {
		return at.values(schemas, schemas.of(at.entry), at.isQuotedIn(text, line)), span
	}
	holder := schemas.of(at.parent)
	if at.parent.isItem && holder != nil && len(holder.Properties) == 0 { // an item that is a scalar
		return at.values(schemas, holder, at.isQuotedIn(text, line)), span
	}
	return at.fields(holder, at.isQuotedIn(text, line)), span
}

func (c *cursor) span() Span {
	return Span{c.word.column, c.word.column + utf8.RuneCountInString(c.word.text)}
}

func (c *cursor) isQuotedIn(text string, line int) bool {
	characters := []rune(strings.Split(text, "\n")[line])
	return c.word.column > 0 && c.word.column <= len(characters) && strings.ContainsRune(`"'`, characters[c.word.column-1])
}

func (c *cursor) fields(holder *kinds.Node, quoted bool) []Completion {
	if holder == nil && c.parent.parent == nil {
		holder = &kinds.Node{Properties: []kinds.Property{{Name: "apiVersion"}, {Name: "kind"}, {Name: "metadata", Node: &kinds.Node{Shape: kinds.Object}}}}
	} else if holder == nil {
		return nil
	}
	var completions []Completion
	described := builtin.Descriptions(holder.Definition)
	for _, property := range holder.Properties {
		if written := c.parent.child(property.Name); written != nil && written != c.entry {
			continue
		}
		text := property.Name
		switch shape := cmp.Or(property.Node, &kinds.Node{}).Shape; {
		case quoted:
		case c.hasColon:
			text = asYAML(tree.NewString(text, tree.Pos{}))
		case !c.inFlow && (shape == kinds.Object || shape == kinds.List):
			text = asYAML(tree.NewString(text, tree.Pos{})) + ":"
		default:
			text = asYAML(tree.NewString(text, tree.Pos{})) + ": "
		}
		completions = append(completions, Completion{Label: property.Name, Text: text, Type: typeName(property.Node, 0),
			Description: cmp.Or(descriptionOf(&property), described[property.Name]), IsField: true, Required: slices.Contains(holder.Required, property.Name)})
	}
	return completions
}

func (c *cursor) values(schemas Schemas, node *kinds.Node, quoted bool) []Completion {
	var completions []Completion
	for _, choice := range c.choices(schemas, node) {
		completion := Completion{Label: choice.Literal(), Text: asYAML(choice)}
		if quoted {
			completion.Text = completion.Label
		} else if c.afterColon {
			completion.Text = " " + completion.Text
		}
		if completion.Label != "" {
			completions = append(completions, completion)
		}
	}
	return completions
}

func (c *cursor) choices(schemas Schemas, node *kinds.Node) []*tree.Value {
	if node != nil && len(node.Enum) > 0 {
		return node.Enum
	} else if node != nil && node.Shape == kinds.Bool {
		return []*tree.Value{tree.NewBool(true, tree.Pos{}), tree.NewBool(false, tree.Pos{})}
	}
	if key := c.key.text; key != "kind" && key != "apiVersion" || c.parent.parent != nil && !mayBeResource(c.parent) && c.parent.key.text != "target" {
		return nil
	}
	var choices []*tree.Value
	if registry := schemas.Registry(); registry != nil {
		for _, name := range c.identities(registry) {
			choices = append(choices, tree.NewString(name, tree.Pos{}))
		}
	}
	return choices
}

// identities returns the kinds that the apiVersion beside the cursor has, or the other way round.
func (c *cursor) identities(registry *kinds.Registry) []string {
	if c.key.text == "kind" {
		served := slices.DeleteFunc(registry.Kinds(), func(kind string) bool {
			_, err := registry.Lookup(c.parent.text("apiVersion"), kind)
			return err != nil
		})
		if len(served) == 0 {
			return registry.Kinds()
		}
		return served
	}
	var all, ofKind []string
	for _, kind := range registry.Served() {
		if all = append(all, kind.APIVersion); kind.Kind == c.parent.text("kind") {
			ofKind = append(ofKind, kind.APIVersion)
		}
	}
	if len(ofKind) > 0 {
		return ofKind
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

const longestDefault = 200

// Hover describes, in Markdown, the field at a line and a character. It returns "" if nothing is known of it.
func Hover(text string, line, column int, schemas Schemas) (string, Span) {
	at := cursorAt(text, line, column)
	if at == nil || at.word.text == "" || at.parent == nil { // the last is a document that is one scalar
		return "", Span{}
	}
	field := at.entry
	if !field.hasColon && !field.isItem && field.parent.isItem && propertyOf(schemas.of(field.parent), field.key.text) == nil {
		field = field.parent // an item that is a scalar
	}
	for field.isItem && field.parent.parent != nil {
		field = field.parent
	}
	holder := schemas.of(field.parent)
	property := propertyOf(holder, field.key.text)
	if property == nil {
		return "", Span{}
	}
	described := builtin.Descriptions(holder.Definition)
	node, description := cmp.Or(property.Node, &kinds.Node{}), cmp.Or(descriptionOf(property), described[property.Name])
	if at.onValue && field.key.text == "kind" && field.parent.child("apiVersion") != nil {
		description = cmp.Or(holder.Description, described[""], description)
	}
	heading := code(property.Name) + ": " + typeName(node, 0)
	if slices.Contains(holder.Required, property.Name) {
		heading += ", required"
	}
	paragraphs := []string{heading, markdownText.Replace(strings.TrimSpace(description))}
	if value := cmp.Or(property.Default, node.Default); value != nil {
		paragraphs = append(paragraphs, "Default: "+code(tree.Shorten(asJSON(value), longestDefault)))
	}
	var allowed []string
	for _, choice := range node.Enum {
		allowed = append(allowed, code(asJSON(choice)))
	}
	if len(allowed) > 0 {
		paragraphs = append(paragraphs, "Allowed: "+strings.Join(allowed, ", "))
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }), "\n\n"), at.span()
}

// markdownText keeps a description from being HTML, or an image that an editor would fetch.
var markdownText = strings.NewReplacer("<", `\<`, "![", `!\[`, `\<`, `\\\<`)

func code(text string) string { return "`" + strings.ReplaceAll(text, "`", "'") + "`" }

func descriptionOf(property *kinds.Property) string {
	return cmp.Or(property.Description, cmp.Or(property.Node, &kinds.Node{}).Description)
}

func typeName(node *kinds.Node, depth int) string {
	const deepest = 3
	switch {
	case node == nil || node.Shape == kinds.Any:
		return "any"
	case node.Shape == kinds.List && node.Items != nil && depth < deepest:
		return "list of " + typeName(node.Items, depth+1)
	case node.Values != nil && len(node.Properties) == 0 && depth < deepest:
		return "map of " + typeName(node.Values, depth+1)
	}
	return strings.NewReplacer("an ", "", "a ", "").Replace(node.Shape.Noun())
}

func asJSON(value *tree.Value) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value.ToExactGo()) // plain data always encodes
	return strings.TrimSpace(text.String())
}

// asYAML quotes a string that would be read as something else.
func asYAML(value *tree.Value) string {
	read, _ := yamljson.Document{Text: []byte("[" + value.Literal() + "]")}.Parse()
	if read.Len() == 1 && tree.Equal(read.Items()[0], value) {
		return value.Literal()
	}
	return asJSON(value)
}
