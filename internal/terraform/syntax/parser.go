// Package syntax parses Terraform's two syntaxes, and templates, into HCL's native
// expressions. HCL does the parsing. This package keeps it from text on which it
// would run out of stack, memory or time, and maps its ranges back to files, also
// for a template that is a string computed from several.
package syntax

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/terraform/files"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// A Parser remembers the texts that it has parsed, by the file names in HCL's ranges.
type Parser struct {
	store     *files.Store
	texts     map[string]*parsedText
	templates map[templateKey]parsedTemplate
	literals  map[*hclsyntax.LiteralValueExpr]*partial.Value
	hidden    map[hcl.Range]bool
}

// A parsedText is a file of code, or a string used as a template.
type parsedText struct {
	text string
	// One of these is set.
	file     *string
	template *partial.Value
}

type templateKey struct {
	text  string
	start diag.Position
}

type parsedTemplate struct {
	expr    hclsyntax.Expression
	problem *partial.Cause
}

// NewParser returns a parser that reads files from a store.
func NewParser(store *files.Store) *Parser {
	return &Parser{store: store, texts: map[string]*parsedText{}, templates: map[templateKey]parsedTemplate{},
		literals: map[*hclsyntax.LiteralValueExpr]*partial.Value{}, hidden: map[hcl.Range]bool{}}
}

// Pos returns where a range starts.
func (p *Parser) Pos(r hcl.Range) tree.Pos {
	switch parsed := p.texts[r.Filename]; {
	case parsed == nil:
		return tree.Pos{}
	case parsed.file != nil:
		return tree.Pos{File: parsed.file, Line: int32(r.Start.Line), Column: int32(r.Start.Column)}
	default:
		return parsed.template.SpanAt(r.Start.Byte).Pos
	}
}

// Source returns the text of a range.
func (p *Parser) Source(r hcl.Range) string {
	parsed := p.texts[r.Filename]
	if parsed == nil {
		return ""
	}
	end := min(r.End.Byte, len(parsed.text))
	return parsed.text[min(r.Start.Byte, end):end]
}

// Hide keeps the lines of a range out of excerpts.
func (p *Parser) Hide(r hcl.Range) {
	if !p.hidden[r] {
		p.hidden[r] = true
		first, last := p.Pos(r).Position(), p.Pos(hcl.Range{Filename: r.Filename, Start: r.End}).Position()
		p.store.Lines.Hide(first.File, first.Line, last.Line)
	}
}

// Template parses a string as a template.
func (p *Parser) Template(budget *limits.Budget, text *partial.Value) (hclsyntax.Expression, *partial.Cause) {
	if !budget.SpendBytes(len(text.Text())) {
		return nil, partial.OverBudget(budget, text.Pos()).Cause()
	}
	key := templateKey{text.Text(), text.Pos().Position()}
	parsed, found := p.templates[key]
	if !found {
		parsed = p.parseTemplate(budget, text)
		p.templates[key] = parsed
	}
	return parsed.expr, parsed.problem
}

func (p *Parser) parseTemplate(budget *limits.Budget, text *partial.Value) parsedTemplate {
	mask, masked := partial.NewMask(text)
	if !masked {
		return parsedTemplate{problem: partial.Because(text.Pos(), "the template is not wholly known")}
	}
	name := "\x00" + strconv.Itoa(len(p.texts)) // which no file has
	p.texts[name] = &parsedText{text: text.Text(), template: text}
	code := []byte(mask.Hide(text.Text()))
	if _, err := measure(code); err != nil {
		return parsedTemplate{problem: partial.PastLimit(text.Pos(), "the template is %v", err).Cause()}
	}
	prepared, err := prepare(code, hclsyntax.LexTemplate)
	if err != nil {
		return parsedTemplate{problem: partial.PastLimit(text.Pos(), "the template is %v", err).Cause()}
	}
	budget.KeepText(len(code), prepared.tokens)
	expr, problems := hclsyntax.ParseTemplate(prepared.code, name, hcl.InitialPos)
	if problem := p.Problem(problems, text.Pos()); problem != nil {
		if text.HasUnknown() {
			problem.Severity = ""
		}
		return parsedTemplate{problem: &partial.Cause{Diagnostic: *problem, Document: text.Pos()}}
	}
	prepared.restore(expr)
	if text.HasUnknown() {
		p.unmask(expr, mask, text.Cause())
	}
	return parsedTemplate{expr: expr}
}

// unmask gives the literals of a template that was not wholly known their holes again.
func (p *Parser) unmask(template hclsyntax.Expression, mask partial.Mask, why *partial.Cause) {
	_ = hclsyntax.VisitAll(template, func(node hclsyntax.Node) hcl.Diagnostics {
		if literal, isLiteral := node.(*hclsyntax.LiteralValueExpr); isLiteral && IsText(literal) {
			p.literals[literal] = p.placed(mask.String(literal.Val.AsString(), p.Pos(literal.SrcRange)), literal.SrcRange).WithCause(why)
		}
		return nil
	})
}

// Problem returns HCL's first error, or nil. Details that quote the text are left out.
func (p *Parser) Problem(problems hcl.Diagnostics, fallback tree.Pos) *diag.Diagnostic {
	for _, first := range problems {
		if first.Severity != hcl.DiagError {
			continue
		}
		if first.Subject != nil {
			fallback = p.Pos(*first.Subject)
		}
		found := &diag.Diagnostic{Severity: diag.Error, Code: diag.CodeSyntax, Position: fallback.Position(), Message: "not valid HCL: " + first.Summary}
		if !strings.ContainsAny(first.Detail, "\"\x00") {
			found.Help, _, _ = strings.Cut(first.Detail, "\n")
		}
		return found
	}
	return nil
}

// IsText reports whether an expression is a template's own text.
func IsText(expr hclsyntax.Expression) bool {
	literal, isLiteral := expr.(*hclsyntax.LiteralValueExpr)
	return isLiteral && literal.Val.Type() == cty.String && literal.Val.IsKnown() && !literal.Val.IsNull()
}

// Literal returns the value of a literal, which is the same each time.
func (p *Parser) Literal(expr *hclsyntax.LiteralValueExpr) *partial.Value {
	v := p.literals[expr]
	if v == nil {
		if v = partial.FromCty(expr.Val, p.Pos(expr.SrcRange)); IsText(expr) {
			v = p.placed(v, expr.SrcRange)
		}
		p.literals[expr] = v
	}
	return v
}

// placed puts text back line by line, since the parser has taken out indentation and escapes.
func (p *Parser) placed(text *partial.Value, r hcl.Range) *partial.Value {
	parsed := p.texts[r.Filename]
	end := min(r.End.Byte, len(parsed.text))
	start := min(r.Start.Byte, end)
	if parsed.template != nil {
		return text.PlacedLike(parsed.template.LinesIn(start, end))
	}
	if strings.HasSuffix(*parsed.file, ".json") {
		return text
	}
	return text.PlacedLike(partial.TextAt(parsed.text[start:end], p.Pos(r)).Lines())
}

// LostItsNewline reports whether a "~}" has stripped the end of the line before a template's text.
func (p *Parser) LostItsNewline(expr hclsyntax.Expression) bool {
	if !IsText(expr) {
		return false
	}
	text, start := p.texts[expr.Range().Filename].text, expr.Range().Start.Byte
	start = min(start, len(text))
	return strings.HasSuffix(text[:start], "~}") && strings.HasPrefix(strings.TrimLeft(text[start:], " \t\r"), "\n")
}
