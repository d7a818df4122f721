package terraform

import (
	"runtime"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/sync/errgroup"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// A source is text that HCL has parsed: a file of code, or a string used as a template.
type source struct {
	text   *value
	isFile bool
}

func (l *Loader) pos(r hcl.Range) tree.Pos {
	switch s := l.sources[r.Filename]; {
	case s == nil:
		return tree.Pos{}
	case s.isFile:
		return tree.Pos{File: s.text.pos.File, Line: int32(r.Start.Line), Column: int32(r.Start.Column)}
	default:
		return s.text.spanAt(r.Start.Byte).pos
	}
}

// addString registers a string as a source, under a name that no file has.
func (l *Loader) addString(text *value) string {
	name := "\x00" + strconv.Itoa(len(l.sources))
	l.sources[name] = &source{text: text}
	return name
}

// A parsedFile is a file of code or of variables, or what is wrong with it.
type parsedFile struct {
	absolute string
	text     *value
	body     hcl.Body
	problems hcl.Diagnostics
	// unreadable is set if it never reached HCL.
	unreadable *diag.Diagnostic
}

// parseFiles parses side by side, since that is most of the time that a module takes.
func (l *Loader) parseFiles(paths ...string) []parsedFile {
	files := make([]parsedFile, len(paths))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, absolute := range paths {
		name := l.shown(absolute)
		group.Go(func() error {
			files[i] = parseFile(absolute, name)
			return nil
		})
	}
	_ = group.Wait() // each file keeps its own problems
	for _, file := range files {
		l.sources[*file.text.pos.File] = &source{text: file.text, isFile: true}
	}
	return files
}

func parseFile(absolute, name string) parsedFile {
	isJSON := strings.HasSuffix(absolute, ".json")
	text, err := readRegular(absolute)
	if err == nil {
		text, err = yamljson.Text(text)
	}
	if err == nil && !isJSON {
		err = checkSource(text, hclsyntax.LexConfig)
	}
	parsed := parsedFile{absolute: absolute, text: fileText(name, string(text))}
	var file *hcl.File
	switch {
	case err != nil:
		parsed.unreadable = &diag.Diagnostic{Severity: diag.Error, Code: diag.CodeSyntax, Position: parsed.text.pos.Position(),
			Message: "cannot read the file: " + withoutPath(err).Error()}
		return parsed
	case isJSON:
		if _, found := yamljson.ParseJSON(name, text); found.HasErrors() { // this one bounds nesting, and quotes nothing
			parsed.unreadable = &found[0]
			return parsed
		}
		file, parsed.problems = hcljson.Parse(text, name)
	default:
		file, parsed.problems = hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	}
	parsed.body = file.Body
	return parsed
}

// problemOf returns a file's first error, or nil.
func (l *Loader) problemOf(file parsedFile) *diag.Diagnostic {
	if !file.problems.HasErrors() {
		return file.unreadable
	}
	found := l.syntaxError(file.problems, file.text.pos)
	return &found
}

// syntaxError reports HCL's first error. Details that quote the text are left out.
func (l *Loader) syntaxError(problems hcl.Diagnostics, pos tree.Pos) diag.Diagnostic {
	first := problems.Errs()[0].(*hcl.Diagnostic) //nolint:errorlint // Errs returns nothing else
	if first.Subject != nil {
		pos = l.pos(*first.Subject)
	}
	found := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeSyntax, Position: pos.Position(), Message: "not valid HCL: " + first.Summary}
	if !strings.ContainsAny(first.Detail, "\"\x00") {
		found.Help, _, _ = strings.Cut(first.Detail, "\n")
	}
	return found
}

// native returns an expression of either syntax in the native one. In JSON a
// string is a template, except where only constants are allowed.
func (l *Loader) native(expr hcl.Expression, templates bool) hclsyntax.Expression {
	if expr, isNative := expr.(hclsyntax.Expression); isNative {
		return expr
	}
	where := expr.Range()
	if items, problems := hcl.ExprList(expr); !problems.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: where, OpenRange: where}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, l.native(item, templates))
		}
		return tuple
	}
	if pairs, problems := hcl.ExprMap(expr); !problems.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: where, OpenRange: where}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: l.native(pair.Key, templates), ValueExpr: l.native(pair.Value, templates)})
		}
		return object
	}
	constant, _ := expr.Value(nil) // with no context, a scalar cannot fail
	if templates && constant.Type() == cty.String && strings.Contains(constant.AsString(), "{") {
		template, problem := l.parseTemplate(newString(constant.AsString(), l.pos(where)))
		if problem == nil {
			return template
		}
		l.broken[l.absoluteOf[where.Filename]] = problem.Diagnostic
		constant = cty.DynamicVal
	}
	return &hclsyntax.LiteralValueExpr{Val: constant, SrcRange: where}
}

// conceal keeps the lines of an expression out of excerpts.
func (l *Loader) conceal(r hcl.Range) {
	start := l.pos(r).Position()
	if l.concealed[r] {
		return
	}
	l.concealed[r] = true
	r.Start = r.End
	for line, last := start.Line, l.pos(r).Position().Line; line <= last; line++ {
		l.secretLines[diag.Position{File: start.File, Line: line}] = true
	}
}
