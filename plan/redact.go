package plan

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// concealed marks all of an object as sensitive but what names it. Terraform does not
// tell a provider which values are, so no message may quote any.
func concealed(object *tree.Value) *tree.Value {
	hideBut := func(v *tree.Value, open ...string) *tree.Value {
		return v.MapFields(func(field tree.Field) *tree.Value {
			if slices.Contains(open, field.Key) && field.Value.Len() == 0 || field.Key == "metadata" && v == object && field.Value.Kind() == tree.Object {
				return field.Value
			}
			return field.Value.AsSensitive()
		})
	}
	switch {
	case object == nil:
		return nil
	case object.Kind() != tree.Object:
		return object.AsSensitive()
	}
	return stored.EditMetadata(hideBut(object, "apiVersion", "kind"), func(metadata *tree.Value) *tree.Value { return hideBut(metadata, "name", "namespace") })
}

// Redact takes the values of the manifest and of the object out of a message from the server.
// Names stay: those of the object, of its lists' items and of its field managers.
func (w *Write) Redact(message string) string {
	root := w.edit.kind.root()
	words := vocabulary{open: map[string]bool{}, keys: map[string]bool{}}
	words.addObject(w.body, root)
	words.addObject(w.live, root)
	return words.redact(w.secrets().redact(words.withoutEchoes(message)))
}

// secrets returns the values of a Secret, and the sensitive and write-only fields.
func (w *Write) secrets() secrets {
	var found secrets
	found.addFrom(w.body, w.edit.view)
	found.addFrom(w.live, w.edit.view)
	w.edit.mask().over(w.body, w.edit.want, w.edit.kind.root(), found.add)
	return found
}

// redact hides each secret wherever it stands, unless it is so short that it could be a part of any word.
func (s secrets) redact(message string) string {
	for _, text := range longestFirst(s) {
		if len(text) >= shortestSecret {
			message = strings.ReplaceAll(message, text, hidden)
		} else {
			message = withoutShort(message, text)
		}
	}
	return message
}

func longestFirst(texts []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(texts), func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), strings.Compare(a, b)) }))
}

func withoutShort(message, text string) string {
	if !strings.Contains(message, text) {
		return message
	}
	quoted, err := regexp.Compile(`(["'=]|: |Value:)` + regexp.QuoteMeta(text) + `(["':,)}\]]|$)`)
	if err != nil { // the text is not UTF-8
		return message
	}
	return quoted.ReplaceAllString(message, "${1}"+hidden+"${2}")
}

// vocabulary holds the texts of the objects that a message is about.
type vocabulary struct {
	values     []string
	open, keys map[string]bool
}

func (v *vocabulary) addObject(object *tree.Value, root *kinds.Node) {
	metadata := object.Get("metadata")
	for _, name := range []*tree.Value{object.Get("apiVersion"), object.Get("kind"), metadata.Get("name"), metadata.Get("namespace")} {
		v.open[name.Text()] = true
	}
	for _, entry := range metadata.Get("managedFields").Items() {
		v.open[entry.Get("manager").Text()] = true
	}
	v.add(stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value { return metadata.Without("managedFields") }), root)
}

func (v *vocabulary) add(value *tree.Value, node *kinds.Node) {
	for _, item := range value.Items() {
		if node.IsKeyed() && slices.Contains(node.ListKeys, "name") {
			v.open[item.Get("name").Text()] = true
		}
		v.add(item, node.Item())
	}
	for _, field := range value.Fields() {
		v.keys[field.Key] = true
		v.add(field.Value, node.Field(field.Key))
	}
	if value.Kind() != tree.Number && value.Text() == "" {
		return
	}
	text := value.Literal()
	asGo := strconv.Quote(text)
	asJSON, _ := json.Marshal(text) // it is a string
	v.values = append(v.values, text, asGo[1:len(asGo)-1], string(asJSON[1:len(asJSON)-1]))
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= distinctValue {
			v.values = append(v.values, line)
		}
	}
}

// distinctValue is the length from which a value is hidden even inside a longer word.
const distinctValue = 12

var (
	// echo is how the server's validation starts to repeat a value, in a spelling of its own.
	echo       = regexp.MustCompile(`(?:Invalid value|Unsupported value|Duplicate value|Not found): `)
	quotedPart = regexp.MustCompile(`"(?:[^"\\]|\\.)+"|'[^' ]+'`)
)

func (v *vocabulary) withoutEchoes(message string) string {
	var result strings.Builder
	for {
		match := echo.FindStringIndex(message)
		if match == nil {
			return result.String() + message
		}
		value := echoedValue(message[match[1]:])
		result.WriteString(message[:match[1]])
		message = message[match[1]+len(value):]
		if text, err := strconv.Unquote(value); err != nil || !v.open[text] && !v.keys[text] {
			value = hidden
		}
		result.WriteString(value)
	}
}

// echoedValue returns the start of a text, up to the first colon or comma outside quotes and brackets.
func echoedValue(text string) string {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			if quoted, err := strconv.QuotedPrefix(text[i:]); err == nil {
				i += len(quoted) - 1
			}
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			if depth--; depth < 0 {
				return text[:i]
			}
		case ':', ',':
			if depth == 0 && strings.HasPrefix(text[i+1:], " ") {
				return text[:i]
			}
		}
	}
	return text
}

// redact hides the values, and quoted pieces of them, that a webhook or a rule put in words of its own.
func (v *vocabulary) redact(message string) string {
	for _, text := range longestFirst(slices.DeleteFunc(slices.Clone(v.values), func(text string) bool { return v.open[text] || !strings.Contains(message, text) })) {
		if len(text) >= shortestSecret || len(text) >= 4 && strings.ContainsFunc(text, unicode.IsDigit) {
			message = v.withoutValue(message, text)
		} else {
			message = withoutShort(message, text)
		}
	}
	return quotedPart.ReplaceAllStringFunc(message, func(quoted string) string {
		piece := strings.TrimSuffix(quoted[1:len(quoted)-1], "...")
		if len(piece) < shortestSecret || v.open[piece] || v.keys[piece] ||
			!slices.ContainsFunc(v.values, func(value string) bool { return !v.open[value] && strings.Contains(value, piece) }) {
			return quoted
		}
		return hidden
	})
}

// withoutValue leaves a text where it is only a piece of a word, of a path or of a name.
func (v *vocabulary) withoutValue(message, text string) string {
	isInWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	isInName := func(r rune) bool { return isInWord(r) || strings.ContainsRune("-./", r) }
	var result strings.Builder
	for start := 0; ; {
		i := strings.Index(message[start:], text)
		if i < 0 {
			return result.String() + message[start:]
		}
		before, after := message[:start+i], message[start+i+len(text):]
		inWord := strings.TrimRightFunc(before, isInWord) != before || strings.TrimLeftFunc(after, isInWord) != after
		inPath := v.keys[text] && (strings.HasSuffix(before, ".") || strings.HasPrefix(after, "."))
		name := message[len(strings.TrimRightFunc(before, isInName)) : len(message)-len(strings.TrimLeftFunc(after, isInName))]
		result.WriteString(before[start:])
		if inWord && len(text) < distinctValue || inPath || v.open[name] {
			result.WriteString(text)
		} else {
			result.WriteString(hidden)
		}
		start = len(message) - len(after)
	}
}
