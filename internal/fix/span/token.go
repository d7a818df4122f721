package span

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// longestToken keeps many findings on one long line from costing the product of the two.
const longestToken = 2000

// role is what a token is to its finding.
type role uint8

const (
	nearby role = iota
	theKey
	theValue
)

// token is the key or the scalar at a position, in YAML, JSON or HCL.
type token struct {
	start diag.Position
	// length counts characters, with the quotes.
	length int
	quoted bool
	role   role
	// isScalar is set if nothing but the end of a value follows it.
	isScalar bool
}

func (t token) at(offset int) diag.Position {
	t.start.Column += offset
	return t.start
}

func (t token) end() diag.Position { return t.at(t.length) }

// replacedBy keeps the quotes.
func (t token) replacedBy(text string) []diag.Edit {
	if t.quoted {
		return []diag.Edit{{Start: t.at(1), End: t.at(t.length - 1), Text: text}}
	}
	return []diag.Edit{{Start: t.start, End: t.end(), Text: text}}
}

// inQuotes only inserts, so that no edit holds a Secret's value.
func (t token) inQuotes() []diag.Edit {
	return []diag.Edit{{Start: t.start, End: t.start, Text: `"`}, {Start: t.end(), End: t.end(), Text: `"`}}
}

var anchorName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^&\S+[ \t]+`) })

func (r Resource) tokenOf(found diag.Diagnostic) token {
	line := r.Lines.From(found.Position, longestToken)
	start := found.Position
	if anchor := anchorName().FindString(line); anchor != "" { // which no edit may touch
		line, start.Column = line[len(anchor):], start.Column+utf8.RuneCountInString(anchor)
	}
	text, quoted := firstToken(line)
	marked := token{start: start, quoted: quoted}
	key, value := keyOf(found.Path), r.Value.Follow(found.Path)
	if misspelt := r.misspeltIdentity(found); misspelt != "" {
		key = misspelt
	}
	// A plain string may hold what ends a token elsewhere, such as ", ".
	if whole := value.Text(); !quoted && len(whole) > len(text) && strings.HasPrefix(line, whole) {
		text = whole
	}
	switch rest := strings.TrimLeft(line[len(text):], " \t"); {
	case text == "" || text[0] == '!' || len(found.Path) == 0: // quotes do not undo a tag
	case strings.HasPrefix(rest, ":") && quoted && read(text).Text() != key: // as in: a ? "b" : "c"
		if value.Kind() == tree.String && tree.Equal(read(text), value) {
			marked.role = theValue
		}
	case strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, "{") && !strings.HasPrefix(rest, "{{"):
		if key != "" && (text == key || quoted && read(text).Text() == key) {
			marked.role = theKey
		}
	case rest == "" || strings.ContainsAny(rest[:1], "#,]})/"):
		if marked.isScalar = true; value != nil && value.Len() == 0 && !value.IsUnknown() && tree.Equal(read(text), value) {
			marked.role = theValue
		}
	}
	marked.length = utf8.RuneCountInString(text)
	return marked
}

// misspeltIdentity returns the key that stands for a missing apiVersion or kind, if the finding is at one.
func (r Resource) misspeltIdentity(found diag.Diagnostic) string {
	if found.Code == diag.CodeRequired && len(found.Path) == 1 && found.Suggestion == keyOf(found.Path) {
		for _, field := range r.Value.Fields() {
			if field.Pos.Position() == found.Position {
				return field.Key
			}
		}
	}
	return ""
}

// read returns what a token means, or nil.
func read(text string) *tree.Value {
	if strings.HasPrefix(text, `"`) {
		if value, _ := yamljson.ParseJSON("", []byte(text)); value != nil {
			return value
		}
	}
	value, _ := yamljson.Document{Text: []byte("- " + text)}.Parse()
	return value.Follow(diag.Path{diag.Index(0)})
}

// firstToken returns the key or the scalar that a line starts with, or its first character if that opens a collection.
func firstToken(line string) (text string, quoted bool) {
	if line == "" {
		return "", false
	}
	switch quote := line[0]; quote {
	case '{', '[', ' ', '\t':
		return line[:1], false
	case '"', '\'':
		for i := 1; i < len(line); i++ {
			if quote == '"' && line[i] == '\\' || quote == '\'' && strings.HasPrefix(line[i:], "''") {
				i++
			} else if line[i] == quote {
				return line[:i+1], true
			}
		}
	}
	end, padded := len(line), line+" "
	for _, stop := range [...]string{": ", ":\t", " #", "\t#", " //", " /*", "=", ",", " {", "}", "]"} {
		if i := strings.Index(padded, stop); i > 0 {
			end = min(end, i)
		}
	}
	return strings.TrimRight(line[:end], " \t"), false
}
