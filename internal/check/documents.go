package check

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// jobSize is the amount of text that is worth a hand-over to another core.
const jobSize = 16 << 10

// Text that cannot be parsed is told apart by its look.
var (
	manifestLine = lazyRegexp(`(?m)(^[ \t]*["']?|[{,]\s*")(apiVersion|kind)["']?[ \t]*:`)
	secretLine   = lazyRegexp(`(?i)kind\W*secrets?\b|stringData`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// openFile is a file whose documents are being judged.
type openFile struct {
	*input
	isMeant, mayHoldSecret func() bool
}

// divide cuts a file's work into jobs.
func (r *Run) divide(file *input, submit func(func() []Result)) error {
	switch {
	case file.ignored != "":
		return nil
	case isTerraform(file.name) || r.terraform.isBroken(file):
		r.divideTerraform(file, submit)
		return nil
	}
	text, err := file.read(new(yamljson.Buffer))
	if errors.Is(err, yamljson.ErrTooLarge) {
		tooLarge := diag.Diagnostic{Severity: diag.Error, Code: diag.CodeSyntax, Message: "the file is " + err.Error(),
			Position: diag.Position{File: file.name, Line: 1, Column: 1}}
		submit(func() []Result { return r.unreadable(file, diag.List{tooLarge}, nil) })
		return nil
	} else if err != nil {
		return unreadable(file.name, err)
	}
	open := openFile{
		input:   file,
		isMeant: sync.OnceValue(func() bool { return file.named || manifestLine().Match(text) }),
		// The whole file counts, since a stray "---" cuts a value off from its kind.
		mayHoldSecret: sync.OnceValue(func() bool { return secretLine().Match(text) }),
	}
	var batch []yamljson.Document
	size := 0
	flush := func() {
		documents := batch
		submit(func() (results []Result) {
			for _, document := range documents {
				results = append(results, r.document(open, document)...)
			}
			return results
		})
		batch, size = nil, 0
	}
	for document := range yamljson.Split(file.name, text) {
		batch = append(batch, document)
		if size += len(document.Text) + 1; size >= jobSize {
			flush()
		}
	}
	if len(batch) > 0 {
		flush()
	}
	return nil
}

func (r *Run) document(file openFile, document yamljson.Document) []Result {
	excerpts := &excerpter{text: document.Text, start: document.Start}
	value, found := document.Parse()
	if isPlan(value) {
		return r.planResults(file.input, value)
	}
	resources, found := yamljson.Resources(value, found)
	switch {
	case found.HasErrors() && file.isMeant():
		if file.mayHoldSecret() {
			excerpts = nil
		}
		return r.unreadable(file.input, found, excerpts)
	case len(resources) == 0:
		return nil
	case isKustomizeConfig(value):
		return []Result{{File: file.name, Status: Ignored, Reason: reasonKustomization}}
	}
	// A repeated key may have merged a Secret into the next resource.
	if slices.ContainsFunc(resources, func(resource yamljson.Resource) bool {
		return conform.IsSecret(resource.Value) || len(resource.Warnings) > 0 && secretLine().Match(document.Text)
	}) {
		excerpts = nil
	}
	source := helmSource(document.Text)
	results := make([]Result, len(resources))
	for i, resource := range resources {
		results[i] = r.judge(r.filters.withUnknowns(resource.Value), resource.Warnings)
		results[i].File, results[i].Source = file.name, source
		if results[i].Value != resource.Value {
			results[i].Written = resource.Value
		}
		results[i].addExcerpts(excerpts)
	}
	return results
}

// unreadable is the result of a document with a syntax error.
func (r *Run) unreadable(file *input, found diag.List, excerpts *excerpter) []Result {
	result := Result{File: file.name, Line: found[0].Position.Line}
	r.settle(&result, found)
	if result.Status == Valid {
		result.Status, result.Reason = Skipped, "its syntax error is ignored"
	}
	result.addExcerpts(excerpts)
	return []Result{result}
}

func (result *Result) addExcerpts(excerpts *excerpter) {
	for i := 0; excerpts != nil && i < len(result.Diagnostics); i++ {
		result.Diagnostics[i].Excerpt = excerpts.at(result.Diagnostics[i].Position)
	}
}

// helmSource returns the template that a "# Source:" comment at the top names.
func helmSource(text []byte) string {
	for line := range bytes.Lines(text) {
		if source, found := bytes.CutPrefix(line, []byte("# Source: ")); found {
			return string(bytes.TrimSpace(source))
		}
		if line[0] != '#' && len(bytes.TrimSpace(line)) > 0 {
			break
		}
	}
	return ""
}
