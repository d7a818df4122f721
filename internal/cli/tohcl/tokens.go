package tohcl

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/report"
	"github.com/morphcheck/morphcheck/internal/tree"
)

func token(kind hclsyntax.TokenType, text string) *hclwrite.Token {
	return &hclwrite.Token{Type: kind, Bytes: []byte(text)}
}

func newline() *hclwrite.Token { return token(hclsyntax.TokenNewline, "\n") }

// tokens appends a value's expression, keeping the order of its keys. A heredoc
// needs a line end after it, which only an attribute's value has.
func tokens(list hclwrite.Tokens, v *tree.Value, endsLine bool) hclwrite.Tokens {
	switch v.Kind() {
	case tree.Object:
		return objectTokens(list, v)
	case tree.List:
		return listTokens(list, v)
	case tree.Number:
		return append(list, token(hclsyntax.TokenNumberLit, v.Literal()))
	case tree.String:
		if endsLine && suitsHeredoc(v.Text()) {
			return append(list, heredoc(v.Text())...)
		}
		return append(list, quoted(v.Text())...)
	default:
		return append(list, token(hclsyntax.TokenIdent, v.Literal()))
	}
}

func objectTokens(list hclwrite.Tokens, object *tree.Value) hclwrite.Tokens {
	list = append(list, token(hclsyntax.TokenOBrace, "{"))
	for i, field := range object.Fields() {
		if i == 0 {
			list = append(list, newline())
		}
		if isBare(field.Key) {
			list = append(list, token(hclsyntax.TokenIdent, field.Key))
		} else {
			list = append(list, quoted(field.Key)...)
		}
		list = append(tokens(append(list, token(hclsyntax.TokenEqual, "=")), field.Value, true), newline())
	}
	return append(list, token(hclsyntax.TokenCBrace, "}"))
}

func isBare(key string) bool {
	return hclsyntax.ValidIdentifier(key) && !strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII }) &&
		!slices.Contains([]string{"for", "null", "true", "false"}, key)
}

func listTokens(list hclwrite.Tokens, v *tree.Value) hclwrite.Tokens {
	const lineLength = 60
	oneLine := !slices.ContainsFunc(v.Items(), func(item *tree.Value) bool { return item.Len() > 0 }) && v.JSONSize() <= lineLength
	list = append(list, token(hclsyntax.TokenOBrack, "["))
	for i, item := range v.Items() {
		if !oneLine {
			list = append(list, newline())
		}
		if list = tokens(list, item, false); !oneLine || i < v.Len()-1 {
			list = append(list, token(hclsyntax.TokenComma, ","))
		}
	}
	if !oneLine {
		list = append(list, newline())
	}
	return append(list, token(hclsyntax.TokenCBrack, "]"))
}

// quoted writes any text. The library escapes "${" by doubling the dollar, which
// HCL misreads after another dollar; so each of those before it is spelt in hex.
func quoted(text string) hclwrite.Tokens {
	list := hclwrite.TokensForValue(cty.StringVal(text))
	for _, part := range list {
		for _, sign := range [...][2]string{{"$", `\u0024`}, {"%", `\u0025`}} {
			pieces := strings.Split(string(part.Bytes), sign[0]+sign[0]+"{")
			for i, piece := range pieces[:len(pieces)-1] {
				kept := strings.TrimRight(piece, sign[0])
				pieces[i] = kept + strings.Repeat(sign[1], len(piece)-len(kept))
			}
			part.Bytes = []byte(strings.Join(pieces, sign[0]+sign[0]+"{"))
		}
		part.Bytes = report.EscapeHidden(part.Bytes)
	}
	return list
}

func suitsHeredoc(text string) bool {
	return strings.HasSuffix(text, "\n") && strings.Count(text, "\n") > 1 && !strings.Contains(text, "$${") && !strings.Contains(text, "%%{") &&
		!report.HoldsCommand(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })
}

// heredoc is the kind that is not indented, and so keeps every blank.
func heredoc(text string) hclwrite.Tokens {
	lines := map[string]bool{}
	for line := range strings.Lines(text) {
		lines[strings.TrimSpace(line)] = true
	}
	marker := "EOT"
	for n := 2; lines[marker]; n++ {
		marker = "EOT" + strconv.Itoa(n)
	}
	return hclwrite.Tokens{
		token(hclsyntax.TokenOHeredoc, "<<"+marker+"\n"),
		token(hclsyntax.TokenStringLit, strings.NewReplacer("${", "$${", "%{", "%%{").Replace(text)),
		token(hclsyntax.TokenCHeredoc, marker),
	}
}
