package fieldpath

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// Parse reads a path, and refuses what is probably a typing mistake. Use it
// where a path that names nothing would do harm in silence.
func Parse(text string) (Pattern, error) { return parser{}.parse(text) }

// ParseLenient is Parse that also takes what other tools write: a leading dot,
// [] for [*], a key in brackets without quotes, and spaces or quotes in a key
// after a dot.
func ParseLenient(text string) (Pattern, error) { return parser{lenient: true}.parse(text) }

// MustParse parses paths that are constants of the program.
func MustParse(texts ...string) []Pattern {
	patterns := make([]Pattern, len(texts))
	for i, text := range texts {
		var err error
		if patterns[i], err = Parse(text); err != nil {
			panic(err)
		}
	}
	return patterns
}

type parser struct{ lenient bool }

func (p parser) parse(text string) (Pattern, error) {
	var pattern Pattern
	for rest := text; rest != "" || pattern == nil; {
		var next Selector
		var valid bool
		if inside, bracketed := strings.CutPrefix(rest, "["); bracketed {
			next, rest, valid = p.bracketed(inside)
		} else {
			next, rest, valid = p.dotted(rest, pattern == nil)
		}
		if !valid {
			return nil, fmt.Errorf(`%s is not a path like spec.ports[0].name or metadata.labels["example.com/tier"]`, tree.Quote(text))
		}
		pattern = append(pattern, next)
	}
	return pattern, nil
}

// dotted reads a key up to the next dot or bracket. The first key has no dot before it.
func (p parser) dotted(text string, first bool) (next Selector, rest string, valid bool) {
	text, hasDot := strings.CutPrefix(text, ".")
	stops := `.[]" `
	if p.lenient {
		stops = ".["
	}
	end := strings.IndexAny(text, stops)
	if end < 0 {
		end = len(text)
	}
	valid = end > 0 && (hasDot != first || first && p.lenient)
	return Selector{Text: text[:end], Every: text[:end] == "*", form: dotted}, text[end:], valid
}

// bracketed reads what follows an opening bracket.
func (p parser) bracketed(text string) (next Selector, rest string, valid bool) {
	if key, rest, isQuoted := cutQuoted(text); isQuoted {
		rest, valid = strings.CutPrefix(rest, "]")
		return Selector{Text: key}, rest, valid
	}
	inside, rest, closed := strings.Cut(text, "]")
	switch _, err := strconv.ParseUint(inside, 10, 31); {
	case err == nil:
		return Selector{Text: inside, form: indexed}, rest, closed
	case inside == "*" || inside == "" && p.lenient:
		return Selector{Text: "*", Every: true, form: indexed}, rest, closed
	default:
		return Selector{Text: inside}, rest, closed && p.lenient && !strings.ContainsAny(inside, `["'`)
	}
}

// cutQuoted reads a string in Go's quotes, or in single quotes as a CEL rule's fieldPath has it.
func cutQuoted(text string) (key, rest string, isQuoted bool) {
	if literal, err := strconv.QuotedPrefix(text); err == nil {
		key, _ = strconv.Unquote(literal)
		return key, text[len(literal):], true
	}
	rest, isQuoted = strings.CutPrefix(text, "'")
	var unquoted strings.Builder
	for isQuoted && rest != "" {
		if after, closed := strings.CutPrefix(rest, "'"); closed {
			return unquoted.String(), after, true
		}
		char, _, after, err := strconv.UnquoteChar(rest, '\'')
		if err != nil {
			break
		}
		unquoted.WriteRune(char)
		rest = after
	}
	return "", text, false
}
