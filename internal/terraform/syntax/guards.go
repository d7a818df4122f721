package syntax

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
)

// measure counts the words and signs of a text, which bound its tokens, and so
// the memory that HCL takes for it.
func measure(text []byte) (tokens int, err error) {
	if len(text) > limits.SourceSize {
		return 0, fmt.Errorf("larger than the limit of %d MiB", limits.SourceSize>>20)
	}
	inWord := false
	for _, c := range text {
		isLetter := c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_'
		if (!isLetter || !inWord) && c != ' ' && c != '\t' && c != '\r' && utf8.RuneStart(c) {
			tokens++
		}
		inWord = isLetter
	}
	if tokens > limits.SourceTokens {
		return 0, fmt.Errorf("longer than the limit of %d words and signs", limits.SourceTokens)
	}
	return tokens, nil
}

type lexer func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// harmlessSigns is how many of "$", "%" and the lines of templates HCL joins in no time.
const harmlessSigns = 2000

// prepare returns code as HCL's parser can take it. Most is too short to do harm, and is not lexed twice.
func prepare(code []byte, lex lexer) (*preparedCode, error) {
	count := func(signs string) (n int) {
		for _, sign := range []byte(signs) {
			n += bytes.Count(code, []byte{sign})
		}
		return n
	}
	if levels := count("{[]()!-+*/%?&|=<>"); levels <= limits.Nesting && count("$%\n") <= harmlessSigns {
		return &preparedCode{code: code, tokens: levels}, nil
	}
	tokens, _ := lex(code, "", hcl.InitialPos) // the parser reports bad tokens
	if isTooDeep(tokens) {
		return nil, fmt.Errorf("nested deeper than the limit of %d levels", limits.Nesting)
	}
	return cutRuns(code, tokens)
}

// isTooDeep tells code that would overflow the stack of HCL's parser, which
// recurses on brackets, on template directives and on chains of operators.
func isTooDeep(tokens hclsyntax.Tokens) bool {
	var outer []int // the depth at each open bracket
	depth := 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenTemplateControl:
			switch string(tokens[i+1].Bytes) {
			case "if", "for":
				depth++
			case "endif", "endfor":
				depth = max(depth-1, 0)
			}
			fallthrough
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			outer = append(outer, depth)
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(outer) - 1; last >= 0 {
				depth, outer = outer[last], outer[:last]
			}
			if token.Type == hclsyntax.TokenCBrack {
				depth++ // an index may follow
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			if depth = 0; len(outer) > 0 {
				depth = outer[len(outer)-1] + 1
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
			hclsyntax.TokenPercent, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr,
			hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
			hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			depth++
		}
		if depth > limits.Nesting {
			return true
		}
	}
	return false
}
