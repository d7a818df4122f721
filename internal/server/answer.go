package server

import (
	"context"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Answer is all that the server says to a request.
type Answer struct {
	// Diagnostics holds every mistake, in source order.
	Diagnostics diag.List
	// AsNew says why a request with an old object was judged as a create. It is otherwise empty.
	AsNew AsNew

	exchange *exchange
}

// Answer judges a request.
func (s *Server) Answer(ctx context.Context, request Request) Answer {
	e := s.handle(ctx, request)
	return Answer{Diagnostics: source.Redact(request.Object, request.Kind.Root, e.found.Diagnostics()), AsNew: e.asNew, exchange: e}
}

// Stored returns the object as the server would hand it back. That is nil if the
// request holds no object. Its secrets are not hidden yet.
func (a Answer) Stored() *tree.Value {
	e := a.exchange
	return stored.ThroughStorage(rules.WithoutDropped(e.result(), e.Kind, e.server.Gates), e.Kind)
}

// Base returns the old object as the server read it, with its defaults. It is nil for a create.
func (a Answer) Base() *tree.Value { return a.exchange.base.Object }

// Finding is a diagnostic without its position, with what the server's own response says of it.
type Finding struct {
	diag.Diagnostic
	Cause findings.Cause
	Stage Stage
}

// Findings returns the mistakes in the order of the stages. A real server stops at the first stage with an error.
func (a Answer) Findings() []Finding {
	e := a.exchange
	var all []Finding
	var shown diag.List
	stage := Receiving
	for d, cause := range e.found.All() {
		for len(all) >= e.findingsAfter[stage] {
			stage++
		}
		all, shown = append(all, Finding{Cause: cause, Stage: stage}), append(shown, d)
	}
	for i, d := range source.Redact(e.Object, e.Kind.Root, shown) {
		all[i].Diagnostic = d
	}
	return all
}

// Judge returns the diagnostics of an Answer.
func (s *Server) Judge(ctx context.Context, request Request) diag.List {
	return s.Answer(ctx, request).Diagnostics
}

// DryRun returns the stored object and the diagnostics of an Answer.
func (s *Server) DryRun(ctx context.Context, request Request) (*tree.Value, diag.List) {
	answer := s.Answer(ctx, request)
	return answer.Stored(), answer.Diagnostics
}
