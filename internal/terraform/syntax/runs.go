package syntax

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/internal/terraform/limits"
)

// HCL makes a token of each line of a template and of each "$" and "%" in it,
// and joins them in time that is their number squared. So the middle of a long
// run of such tokens is cut out before parsing, and put back into the expression
// after. What stands in for it has as many bytes and lines, so that all ranges
// hold: "${0/* ... */}". The ends of a run stay, since "~" may strip them.

const (
	standInStart, standInEnd = "${0/*", "*/}"
	// lead comes before a stand-in within a line, since a "$" there would escape it.
	lead = "x"
	// shortestCut is the number of tokens from which cutting them out pays.
	shortestCut = 8
)

// preparedCode is code from which long runs of text are cut out.
type preparedCode struct {
	code   []byte
	tokens int
	// cuts are indexed by the offset of the "0" in their stand-in.
	cuts map[int]cut
}

// A cut is text that was taken out: whole lines but for the last line break, or a part of one line.
type cut struct {
	pieces []string
	// indent is the least indentation of the lines, which the stand-in has too, or -1 within a line.
	indent int
}

func isTextToken(token hclsyntax.Token) bool {
	return token.Type == hclsyntax.TokenStringLit || token.Type == hclsyntax.TokenQuotedLit
}

func endsLine(token hclsyntax.Token) bool { return bytes.HasSuffix(token.Bytes, []byte("\n")) }

func cutRuns(code []byte, tokens hclsyntax.Tokens) (*preparedCode, error) {
	p := &preparedCode{code: bytes.Clone(code), tokens: len(tokens), cuts: map[int]cut{}}
	pieces := []int{0} // of each template that is open
	for i := 0; i < len(tokens); i++ {
		last := len(pieces) - 1
		switch tokens[i].Type {
		case hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
			pieces = append(pieces, 0)
		case hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			pieces = pieces[:max(last, 1)]
			continue
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			pieces[last]++
		case hclsyntax.TokenStringLit, hclsyntax.TokenQuotedLit:
			start := i
			for isTextToken(tokens[i+1]) { // the last token is the end of the file
				i++
			}
			run := tokens[start : i+1]
			removed := p.cutRun(run)
			pieces[last], p.tokens = pieces[last]+len(run)-removed, p.tokens-removed
		}
		if pieces[last] > limits.TemplatePieces {
			return nil, fmt.Errorf("made of more than the limit of %d interpolations and short runs of text in one template", limits.TemplatePieces)
		}
	}
	return p, nil
}

// cutRun cuts the rest of the first line, the whole lines and the start of the last
// line out of a run. It returns the number of tokens that this saves.
func (p *preparedCode) cutRun(run hclsyntax.Tokens) int {
	if len(run) < shortestCut+4 {
		return 0
	}
	run = run[1 : len(run)-1]
	firstEnd := slices.IndexFunc(run, endsLine)
	if firstEnd < 0 {
		return p.cutWithinLine(run)
	}
	lastEnd := len(run) - 1
	for !endsLine(run[lastEnd]) {
		lastEnd--
	}
	return p.cutWithinLine(run[:firstEnd]) + p.cutLines(run[firstEnd+1:lastEnd+1]) + p.cutWithinLine(run[lastEnd+1:])
}

// cutWithinLine leaves the first token, which may hold the line's indentation.
func (p *preparedCode) cutWithinLine(run hclsyntax.Tokens) int {
	if len(run) <= shortestCut {
		return 0
	}
	return p.replace(run[1:], lead, -1)
}

func (p *preparedCode) cutLines(run hclsyntax.Tokens) int {
	indent := -1
	for i, token := range run {
		if spaces, blank := indentOf(string(token.Bytes)); (i == 0 || endsLine(run[i-1])) && !blank && (indent < 0 || spaces < indent) {
			indent = spaces
		}
	}
	if len(run) < shortestCut || indent < 0 {
		return 0
	}
	return p.replace(run, strings.Repeat(" ", indent), indent)
}

func indentOf(line string) (spaces int, blank bool) {
	content := strings.TrimLeftFunc(line, unicode.IsSpace)
	return utf8.RuneCountInString(line[:len(line)-len(content)]), content == "" && strings.HasSuffix(line, "\n")
}

// replace overwrites tokens with a stand-in, unless they hold a mistake or leave no room for one.
func (p *preparedCode) replace(run hclsyntax.Tokens, before string, indent int) int {
	start, end := run[0].Range.Start.Byte, run[len(run)-1].Range.End.Byte
	if indent >= 0 {
		end -= len("\n")
	}
	lines := bytes.Count(p.code[start:end], []byte("\n"))
	room := end - start - len(before) - len(standInStart) - lines - len(standInEnd)
	if room < 0 {
		return 0
	}
	pieces := make([]string, len(run))
	for i, token := range run {
		var problems hcl.Diagnostics
		if pieces[i], problems = hclsyntax.ParseStringLiteralToken(token); problems.HasErrors() {
			return 0
		}
	}
	copy(p.code[start:end], before+standInStart+strings.Repeat("\n", lines)+strings.Repeat(" ", room)+standInEnd)
	p.cuts[start+len(before)+len("${")] = cut{pieces, indent}
	return len(run) - 1
}

// restore puts the text back into the templates below a node.
func (p *preparedCode) restore(root hclsyntax.Node) {
	if len(p.cuts) == 0 {
		return
	}
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		if template, isTemplate := node.(*hclsyntax.TemplateExpr); isTemplate && len(template.Parts) > 1 {
			template.Parts = p.joined(template.Parts)
		}
		return nil
	})
}

// joined makes one literal of each stand-in and the text around it.
func (p *preparedCode) joined(parts []hclsyntax.Expression) []hclsyntax.Expression {
	var joined []hclsyntax.Expression
	for i := 0; i < len(parts); i++ {
		if joined = append(joined, parts[i]); !IsText(parts[i]) {
			continue
		}
		first := parts[i].(*hclsyntax.LiteralValueExpr)
		text := []byte(first.Val.AsString())
		for ; i+2 < len(parts) && IsText(parts[i+2]); i += 2 {
			taken, isCut := p.cuts[parts[i+1].Range().Start.Byte]
			if !isCut {
				break
			}
			after := parts[i+2].(*hclsyntax.LiteralValueExpr)
			text = append(taken.appendTo(text), after.Val.AsString()...)
			first.SrcRange.End = after.SrcRange.End
		}
		first.Val = cty.StringVal(string(text))
	}
	return joined
}

// appendTo adds the cut to the text before its stand-in. What is left there of
// the stand-in's indentation tells how much of it "<<-" takes from each line.
func (c cut) appendTo(text []byte) []byte {
	if c.indent < 0 {
		return append(text[:len(text)-len(lead)], strings.Join(c.pieces, "")...)
	}
	trimmed := bytes.TrimRight(text, " ")
	taken := c.indent - (len(text) - len(trimmed))
	text = trimmed
	for i, piece := range c.pieces {
		if _, blank := indentOf(piece); !blank && (i == 0 || strings.HasSuffix(c.pieces[i-1], "\n")) {
			for range taken {
				_, size := utf8.DecodeRuneInString(piece)
				piece = piece[size:]
			}
		}
		text = append(text, piece...)
	}
	return text[:len(text)-len("\n")]
}
