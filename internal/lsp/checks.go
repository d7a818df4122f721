package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// pause is how long typing must stop before files other than the edited one are checked.
const pause = 200 * time.Millisecond

// keepChecking checks the open documents after each change. It alone publishes diagnostics, so they come in order.
func (s *server) keepChecking(ctx context.Context) {
	shown := map[string][]diagnostic{}
	answered := map[string]int{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		}
		round, cancel := context.WithCancel(ctx)
		s.mutex.Lock()
		s.cancel = cancel
		s.mutex.Unlock()
		(&checkRound{server: s, snapshot: s.snapshot(), shown: shown, answered: answered}).run(round)
		cancel()
	}
}

// A checkRound is the work on one snapshot.
type checkRound struct {
	*server
	snapshot snapshot
	// shown has what the client was last sent for each URI, and answered the edit of a document that this was for.
	shown    map[string][]diagnostic
	answered map[string]int
}

// run answers the edits first. Then come the other open documents, which an edit may affect, and the files that are not open.
func (r *checkRound) run(ctx context.Context) {
	documents := r.snapshot.documents
	isAnswered := func(open document) bool { return r.answered[open.uri] == open.edited }
	maps.DeleteFunc(r.answered, func(uri string, _ int) bool { _, isOpen := r.snapshot.find(uri); return !isOpen })
	var later []int
	for i, open := range documents {
		if isAnswered(open) {
			later = append(later, i)
		} else if !r.checkOpen(ctx, documents, i, revising) {
			return
		}
	}
	// Not every editor tells of a file that has changed on the disk, so a quick answer is confirmed.
	if len(documents) > 0 && !slices.Contains(later, 0) && documents[0].verdict.isRevised {
		later = append(later, 0)
	}
	if len(later) > 0 || slices.ContainsFunc(documents, definesKinds) {
		r.publishClosed(ctx, documents)
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
	for _, i := range later {
		if !r.checkOpen(ctx, documents, i, renewing) {
			return
		}
	}
	if r.checkUsersOfKinds(ctx, documents) {
		r.publishClosed(ctx, documents)
	}
}

func definesKinds(open document) bool { return open.verdict != nil && open.verdict.definesKinds }

// checkOpen returns false if a newer edit has come. Only the run of the last edited document, the first, is worth keeping.
func (r *checkRound) checkOpen(ctx context.Context, documents []document, i int, how reuse) bool {
	if i > 0 {
		how = aside
	}
	open := &documents[i]
	found := r.judge(ctx, *open, r.snapshot, how)
	if ctx.Err() != nil {
		return false
	}
	if open.verdict != nil && found.definesKinds { // until they are checked again
		found.users = open.verdict.users
	}
	if open.verdict == nil || !slices.Equal(open.verdict.skipped, found.skipped) {
		for _, reason := range found.skipped {
			_ = r.conn.Notify(ctx, "window/logMessage", object{"type": severityInfo, "message": reason})
		}
	}
	r.remember(open, found)
	diagnostics := diagnosticsOf(found.byFile[open.path], newText(open.content, r.units))
	if r.answered[open.uri] != open.edited || !slices.Equal(diagnostics, r.shown[open.uri]) {
		r.answered[open.uri] = open.edited
		r.publish(ctx, object{"uri": open.uri, "version": open.version}, open.uri, diagnostics)
	}
	return true
}

func (r *checkRound) remember(open *document, found *verdict) {
	open.verdict = found
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if live := r.documents[open.uri]; live != nil {
		live.verdict = found
	}
}

// checkUsersOfKinds finds the resources of the kinds that open CRDs define, which may be anywhere.
func (r *checkRound) checkUsersOfKinds(ctx context.Context, documents []document) bool {
	for i, open := range documents {
		if !definesKinds(open) {
			continue
		}
		found := *open.verdict
		if found.users = r.judgeUsers(ctx, open, r.snapshot); ctx.Err() != nil {
			return false
		}
		r.remember(&documents[i], &found)
	}
	return true
}

// publishClosed shows what the open documents' checks found in other files, and takes back what they no longer find.
func (r *checkRound) publishClosed(ctx context.Context, documents []document) {
	byURI := map[string][]finding{}
	for uri := range r.shown {
		if _, isOpen := r.snapshot.find(uri); !isOpen {
			byURI[uri] = nil
		}
	}
	for _, open := range documents {
		if open.verdict == nil {
			continue
		}
		for _, byFile := range [...]map[string][]finding{open.verdict.byFile, open.verdict.users} {
			for path, findings := range byFile {
				if _, isOpen := r.snapshot.unsaved[path]; !isOpen {
					byURI[uriOf(path)] = append(byURI[uriOf(path)], findings...)
				}
			}
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(byURI)) {
		diagnostics := []diagnostic{}
		if len(byURI[uri]) > 0 {
			diagnostics = diagnosticsOf(byURI[uri], newText(savedText(pathOf(uri)), r.units))
		}
		if !slices.Equal(diagnostics, r.shown[uri]) {
			r.publish(ctx, object{"uri": uri}, uri, diagnostics)
		}
	}
}

func (r *checkRound) publish(ctx context.Context, params object, uri string, diagnostics []diagnostic) {
	if r.shown[uri] = diagnostics; len(diagnostics) == 0 {
		delete(r.shown, uri)
	}
	params["diagnostics"] = diagnostics
	_ = r.conn.Notify(ctx, "textDocument/publishDiagnostics", params) // a client that is gone ends the server
}

// isJudged tells the files that a check takes by name. Any other may still be read by a build.
func isJudged(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".tf", ".tofu"}, strings.ToLower(filepath.Ext(path))) || filepath.Base(path) == "Kustomization"
}
