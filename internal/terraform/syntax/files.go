package syntax

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/terraform/limits"
	"github.com/morphcheck/morphcheck/internal/terraform/partial"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// A File is a file of code or of variables.
type File struct {
	Absolute, Text string
	Start          tree.Pos
	// Body is nil if Problem says what is wrong.
	Body    hcl.Body
	Problem *diag.Diagnostic
}

// Files reads and parses the files of one module, side by side, since that is
// most of the time that a module takes.
func (p *Parser) Files(paths ...string) []*File {
	parsed, problems := make([]*File, len(paths)), make([]hcl.Diagnostics, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var large []func()
	total := 0
	for i, absolute := range paths {
		data, err := p.store.FS.ReadFile(absolute, limits.SourceSize)
		var tokens int
		parsed[i], tokens = p.admit(absolute, data, err, limits.ModuleTokens-total)
		total += tokens
		parse := func() { problems[i] = parsed[i].parse() }
		if tokens > limits.SourceTokens/8 {
			large = append(large, parse) // one at a time, for the memory that each takes
			continue
		}
		group.Go(func() error {
			parse()
			return nil
		})
	}
	_ = group.Wait() // each file keeps its own problems
	for _, parse := range large {
		parse()
	}
	for i, file := range parsed {
		p.Fail(file, problems[i])
	}
	return parsed
}

// File parses a file that is read already.
func (p *Parser) File(absolute string, data []byte) *File {
	file, _ := p.admit(absolute, data, nil, limits.SourceTokens)
	p.Fail(file, file.parse())
	return file
}

// Fail gives a file the first of HCL's errors, if there is one, and reports whether the file has a problem.
func (p *Parser) Fail(file *File, problems hcl.Diagnostics) bool {
	if problem := p.Problem(problems, file.Start); problem != nil && file.Problem == nil {
		file.Body, file.Problem = nil, problem
	}
	return file.Problem != nil
}

// admit registers a file that has at most so many words and signs, and returns their number.
func (p *Parser) admit(absolute string, data []byte, err error, allowance int) (file *File, tokens int) {
	name := p.store.Name(absolute)
	file = &File{Absolute: absolute, Start: tree.Pos{File: &name, Line: 1, Column: 1}}
	if err == nil {
		data, err = yamljson.Text(data)
	}
	if err == nil {
		if tokens, err = measure(data); err != nil {
			err = fmt.Errorf("it is %w", err)
		} else if tokens > allowance {
			err = fmt.Errorf("with it the module has more than the limit of %d words and signs", limits.ModuleTokens)
		}
	}
	if err != nil {
		file.refuse(source.Cause(err))
		return file, 0
	}
	file.Text = string(data)
	p.texts[name] = &parsedText{text: file.Text, file: &name}
	p.store.Remember(name, file.Text)
	return file, tokens
}

func (f *File) refuse(err error) {
	f.Problem = &diag.Diagnostic{Severity: diag.Error, Code: diag.CodeSyntax, Position: f.Start.Position(), Message: "cannot read the file: " + err.Error()}
}

func (f *File) parse() hcl.Diagnostics {
	if f.Problem != nil {
		return nil
	}
	name, text := *f.Start.File, []byte(f.Text)
	if strings.HasSuffix(f.Absolute, ".json") {
		if _, found := yamljson.ParseJSON(name, text); found.HasErrors() { // this one bounds nesting, and quotes nothing
			f.Problem = &found[0]
			return nil
		}
		parsed, problems := hcljson.Parse(text, name)
		f.Body = parsed.Body
		return problems
	}
	prepared, err := prepare(text, hclsyntax.LexConfig)
	if err != nil {
		f.refuse(fmt.Errorf("it is %w", err))
		return nil
	}
	parsed, problems := hclsyntax.ParseConfig(prepared.code, name, hcl.InitialPos)
	if f.Body = parsed.Body; !problems.HasErrors() {
		prepared.restore(parsed.Body.(*hclsyntax.Body))
	}
	return problems
}

// Native returns an expression of a file in the native syntax. In JSON a string
// is a template, except where only constants are allowed. One that cannot be
// parsed is unknown, and becomes the file's problem.
func (p *Parser) Native(file *File, expr hcl.Expression, templates bool) hclsyntax.Expression {
	if expr, isNative := expr.(hclsyntax.Expression); isNative {
		return expr
	}
	where := expr.Range()
	if items, problems := hcl.ExprList(expr); !problems.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: where, OpenRange: where}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, p.Native(file, item, templates))
		}
		return tuple
	}
	if pairs, problems := hcl.ExprMap(expr); !problems.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: where, OpenRange: where}
		for _, pair := range pairs {
			object.Items = append(object.Items,
				hclsyntax.ObjectConsItem{KeyExpr: p.Native(file, pair.Key, templates), ValueExpr: p.Native(file, pair.Value, templates)})
		}
		return object
	}
	constant, _ := expr.Value(nil) // with no context, a scalar cannot fail
	if templates && constant.Type() == cty.String && strings.Contains(constant.AsString(), "{") {
		template, problem := p.Template(limits.NewBudget(), partial.String(constant.AsString(), p.Pos(where)))
		if problem == nil {
			return template
		}
		file.Problem, constant = &problem.Diagnostic, cty.DynamicVal
	}
	return &hclsyntax.LiteralValueExpr{Val: constant, SrcRange: where}
}
