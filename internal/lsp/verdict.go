package lsp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/check"
	"github.com/morphcheck/morphcheck/internal/fix/span"
	"github.com/morphcheck/morphcheck/internal/render"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
	"github.com/morphcheck/morphcheck/internal/workspace"
)

// mostPerFile is more diagnostics than an editor shows with ease.
const mostPerFile = 1000

// A finding is a diagnostic with what the editor needs of its result.
type finding struct {
	diag.Diagnostic
	// within names the root or the deployer that has the fault, if any.
	within string
	// names may each stand in the place of the marked text.
	names []string
}

// A verdict is what the check of one document found.
type verdict struct {
	// edits is the server's count at the time.
	edits  int
	byFile map[string][]finding
	// isRevised is set if it rests on an earlier reading of the other files.
	isRevised bool
	// skipped says what of the document was not judged.
	skipped []string
	// definesKinds is set for a file of CRDs, and users has the findings on resources of its kinds.
	definesKinds bool
	users        map[string][]finding
}

// collector sorts findings by their files' real paths.
type collector struct {
	paths  map[string]string
	byFile map[string][]finding
	// fromRoot shortens a path for a message.
	fromRoot func(string) string
}

func newCollector() collector {
	return collector{map[string]string{}, map[string][]finding{}, workspace.FromRoot()}
}

func (c collector) pathOf(name string) string {
	if c.paths[name] == "" {
		c.paths[name] = realPath(name)
	}
	return c.paths[name]
}

func (c collector) add(result check.Result) {
	for _, found := range result.Diagnostics {
		path := c.pathOf(cmp.Or(found.Position.File, result.File))
		if len(c.byFile[path]) >= mostPerFile {
			continue
		}
		added := finding{Diagnostic: found.Diagnostic, within: result.Deployer}
		if result.Deployer == "" && result.Root != "" {
			added.within = c.fromRoot(result.Root)
		}
		if found.Suggestion != "" {
			added.names = []string{found.Suggestion}
			if found.Code == diag.CodeUnknownField {
				added.names = append(added.names, slices.DeleteFunc(span.NearNames(result.Schema.Node(), found.Path),
					func(name string) bool { return name == found.Suggestion })...)
			}
		}
		c.byFile[path] = append(c.byFile[path], added)
	}
}

func (s *server) judge(ctx context.Context, open document, now snapshot, how reuse) *verdict {
	findings := newCollector()
	found := &verdict{edits: now.edits, byFile: findings.byFile}
	if !isJudged(open.path) {
		return found
	}
	// The JSON of other programs often has comments.
	isForeign := filepath.Ext(open.path) == ".json" && !strings.Contains(open.content, "apiVersion")
	add := func(result check.Result) {
		isOwn := findings.pathOf(result.File) == open.path
		if isOwn && isForeign && result.IsUnreadable() && result.Root == "" && result.Deployer == "" {
			return
		}
		findings.add(result)
		found.definesKinds = found.definesKinds || isOwn && result.Kind == render.CRDKind
		if isOwn && result.Status == check.Skipped && len(found.skipped) < mostPerFile {
			found.skipped = append(found.skipped, fmt.Sprintf("%s:%d is skipped: %s", open.path, result.Line, result.Reason))
		}
	}
	err := func() (err error) {
		defer recoverAs(&err)
		found.isRevised, err = s.checker.check(ctx, open.path, now.unsaved, how, add)
		return err
	}()
	if err != nil { // an empty list would pass for a clean file
		failure := diag.Diagnostic{Severity: diag.Error, Position: diag.Position{Line: 1, Column: 1}, Message: "the check could not run: " + err.Error()}
		found.byFile[open.path] = append(found.byFile[open.path], finding{Diagnostic: failure})
	}
	return found
}

// judgeUsers returns the findings on resources whose schema is in a document.
func (s *server) judgeUsers(ctx context.Context, open document, now snapshot) map[string][]finding {
	findings := newCollector()
	err := func() (err error) {
		defer recoverAs(&err)
		return s.checker.checkRepository(ctx, open.path, now.unsaved, func(result check.Result) {
			if file := result.Schema.File(); file != "" && findings.pathOf(file) == open.path {
				findings.add(result)
			}
		})
	}()
	if err != nil && ctx.Err() == nil {
		_ = s.conn.Notify(ctx, "window/logMessage", object{"type": severityWarning, "message": "the repository could not be checked: " + err.Error()})
	}
	return findings.byFile
}

func savedText(path string) string {
	data, _ := source.FS{}.ReadFile(path, yamljson.MaxFileSize) // its findings then stand at its start
	text, _ := yamljson.Text(data)
	return string(text)
}

// merged returns each finding once, with all that have it.
func merged(findings []finding) []finding {
	type fault struct {
		line, column int
		code         diag.Code
		message      string
	}
	var distinct []finding
	first, within := map[fault]int{}, map[int][]string{}
	for _, found := range findings {
		key := fault{found.Position.Line, found.Position.Column, found.Code, check.WithoutIndexes(found.Path) + found.Message}
		if _, seen := first[key]; !seen {
			first[key], distinct = len(distinct), append(distinct, found)
		}
		if i := first[key]; found.within != "" && !slices.Contains(within[i], found.within) {
			within[i] = append(within[i], found.within)
		}
	}
	for i, names := range within {
		if distinct[i].within = names[0]; len(names) > 1 {
			distinct[i].within += fmt.Sprintf(" and %d more", len(names)-1)
		}
	}
	slices.SortStableFunc(distinct, func(a, b finding) int {
		return cmp.Or(a.Position.Line-b.Position.Line, a.Position.Column-b.Position.Column)
	})
	return distinct
}

func diagnosticsOf(findings []finding, in text) []diagnostic {
	diagnostics := []diagnostic{}
	for _, found := range merged(findings) {
		diagnostics = append(diagnostics, found.diagnostic(in))
	}
	return diagnostics
}

func (f finding) diagnostic(in text) diagnostic {
	message := strings.TrimPrefix(f.Path.String()+": "+f.Detail(), ": ")
	if f.within != "" {
		message += " (in " + f.within + ")"
	}
	if f.Help != "" {
		message += "\nhelp: " + f.Help
	}
	severity := severityError
	if f.Severity == diag.Warning {
		severity = severityWarning
	}
	return diagnostic{Range: in.between(f.Position, f.End), Severity: severity, Code: string(f.Code), Source: "morphcheck", Message: message}
}
