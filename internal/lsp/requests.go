package lsp

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/fix/span"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/lsp/assist"
	"github.com/morphcheck/morphcheck/internal/suggest"
)

func (s *server) codeActions(ctx context.Context, params documentParams) (any, error) {
	actions, now := []codeAction{}, s.snapshot()
	open, isOpen := now.find(params.TextDocument.URI)
	if !isOpen {
		return actions, nil
	}
	if open.verdict == nil || open.verdict.edits < open.edited { // its edits would not fit the text
		open.verdict = s.judge(ctx, open, now, revising)
	}
	in := newText(open.content, s.units)
	action := func(title, kind string, edits []diag.Edit) codeAction {
		changes := make([]textEdit, len(edits))
		for i, edit := range edits {
			changes[i] = textEdit{in.between(edit.Start, edit.End), edit.Text}
		}
		return codeAction{Title: title, Kind: kind, Edit: object{"changes": object{open.uri: changes}}}
	}
	asksFor := func(kind string) bool {
		return slices.ContainsFunc(params.Context.Only, func(only string) bool { return strings.HasPrefix(kind+".", only+".") })
	}
	var all []diag.Edit
	for _, found := range merged(open.verdict.byFile[open.path]) {
		if len(found.Edits) > 0 && !slices.Contains(all, found.Edits[0]) {
			all = append(all, found.Edits...)
		}
		shown := found.diagnostic(in)
		isAsked := shown.Range.Start.Line >= params.Range.Start.Line && shown.Range.Start.Line <= params.Range.End.Line
		if !isAsked || len(params.Context.Only) > 0 && !asksFor(actionQuickFix) {
			continue
		}
		for i, edits := range found.remedies(in) {
			fix := action(span.Describe(edits), actionQuickFix, edits)
			fix.Diagnostics, fix.IsPreferred = []diagnostic{shown}, i == 0 && len(found.Edits) > 0
			actions = append(actions, fix)
		}
	}
	// Those of the whole line are offered, but first those under the cursor.
	isElsewhere := func(fix codeAction) int {
		if marked := fix.Diagnostics[0].Range; marked.End.isBefore(params.Range.Start) || params.Range.End.isBefore(marked.Start) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(actions, func(a, b codeAction) int { return isElsewhere(a) - isElsewhere(b) })
	if len(all) > 0 && asksFor(actionFixAll) {
		actions = append(actions, action("Fix all that has one right fix", actionFixAll, all))
	}
	return actions, nil
}

// remedies returns the finding's own edits, and then one for each name that it suggests.
func (f finding) remedies(in text) [][]diag.Edit {
	var remedies [][]diag.Edit
	if len(f.Edits) > 0 {
		remedies = append(remedies, f.Edits)
	}
	start, end := f.Position, f.End
	line := []rune(strings.TrimPrefix(in.line(start.Line-1), byteOrderMark))
	if start.Column < 1 || end.Column <= start.Column || end.Column > len(line)+1 {
		return remedies
	}
	written := string(line[start.Column-1 : end.Column-1])
	if len(written) > 1 && strings.ContainsAny(written[:1], `"'`) && strings.HasSuffix(written, written[:1]) {
		written, start.Column, end.Column = written[1:len(written)-1], start.Column+1, end.Column-1
	}
	for _, name := range f.names {
		isOffered := len(f.Edits) == 1 && strings.Trim(f.Edits[0].Text, `"`) == name
		if !isOffered && (f.Exact || suggest.Closest(written, slices.Values([]string{name})) != "") {
			remedies = append(remedies, []diag.Edit{{Start: start, End: end, Text: name}})
		}
	}
	return remedies
}

// place is a position in an open document, as package assist takes it.
type place struct {
	in           text
	content      string
	line, column int
	schemas      assist.Schemas
}

func (p place) rangeOf(word assist.Span) textRange {
	return textRange{p.in.position(p.line, word.Start), p.in.position(p.line, word.End)}
}

// placeOf gives a place with no text if the document is not open, or is Terraform's.
func (s *server) placeOf(ctx context.Context, params documentParams) place {
	now := s.snapshot()
	open, isOpen := now.find(params.TextDocument.URI)
	if !isOpen || slices.ContainsFunc([]string{".tf", ".tofu", ".tfvars"}, func(end string) bool { return strings.HasSuffix(open.path, end) }) {
		return place{line: -1}
	}
	in := newText(open.content, s.units)
	return place{in, strings.TrimPrefix(open.content, byteOrderMark), params.Position.Line, in.characters(params.Position), assist.Schemas{
		Registry: sync.OnceValue(func() *kinds.Registry { return s.checker.kinds(ctx, open.path, now.unsaved) }),
		Values: sync.OnceValue(func() *kinds.Node {
			if chart := s.checker.chartAt(ctx, open.path, params.Position.Line+1, now.unsaved); chart != nil {
				return assist.ValuesSchema(filesOf(chart))
			}
			return nil
		}),
	}}
}

func (s *server) completion(ctx context.Context, params documentParams) (any, error) {
	at := s.placeOf(ctx, params)
	completions, word := assist.Complete(at.content, at.line, at.column, at.schemas)
	items := make([]completionItem, len(completions))
	for i, c := range completions {
		items[i] = completionItem{Label: c.Label, Kind: completionEnumMember, Detail: c.Type, Documentation: c.Description,
			SortText: "1" + c.Label, TextEdit: textEdit{at.rangeOf(word), c.Text}}
		if c.IsField {
			items[i].Kind = completionProperty
		}
		if c.Required {
			items[i].SortText = "0" + c.Label
		}
	}
	return object{"isIncomplete": false, "items": items}, nil
}

func (s *server) hover(ctx context.Context, params documentParams) (any, error) {
	at := s.placeOf(ctx, params)
	markdown, word := assist.Hover(at.content, at.line, at.column, at.schemas)
	if markdown == "" {
		return nil, nil
	}
	return object{"contents": object{"kind": "markdown", "value": markdown}, "range": at.rangeOf(word)}, nil
}
