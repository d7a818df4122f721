package server

import (
	"context"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// AsNew is a reason to judge an update as a create. It completes "judged as new, since".
type AsNew string

// The reasons.
const (
	UnreadableBase   AsNew = "the base cannot be read as an object of its kind"
	UnconvertedBase  AsNew = "the base has another version with other fields, which only the server could convert"
	RefusedBase      AsNew = "the server would have refused the base"
	ReplacedByClient AsNew = "the client replaces an object that it cannot update"
)

// handleUpdate judges a request that has a base.
func (s *Server) handleUpdate(ctx context.Context, request Request) *exchange {
	asNew := func(reason AsNew) *exchange {
		request.Old = nil
		e := s.run(ctx, request, stored.Base{})
		e.asNew = reason
		return e
	}
	base, reason := s.decodeBase(request)
	if reason != "" {
		return asNew(reason)
	}
	update := request
	if update.Client.Operation == findings.CreateOrApply {
		update.Client.Operation = findings.Apply
	}
	switch e := s.run(ctx, update, base); {
	case e.found.HasErrors() && e.isReplaced():
		return asNew(ReplacedByClient)
	case !base.IsExport && !e.Client.Partial && e.baseWasRefused(ctx):
		return asNew(RefusedBase)
	default:
		return e
	}
}

// isReplaced reports whether the client answers the update's errors by making the object
// anew. For a built-in kind, only an immutable field is a reason to.
func (e *exchange) isReplaced() bool {
	return e.Client.OnImmutable.Replaces(e.Kind, e.base.Object) && (!e.Kind.Builtin ||
		slices.ContainsFunc(e.found.Diagnostics(), func(d diag.Diagnostic) bool { return d.Code == diag.CodeImmutable }))
}

// decodeBase returns the object that the cluster holds, or the reason that it cannot be told.
func (s *Server) decodeBase(request Request) (stored.Base, AsNew) {
	old, kind := source.Conceal(request.Old), request.Kind
	if old.Kind() != tree.Object || stored.HasTooManyDefaults(old, kind.Root) {
		return stored.Base{}, UnreadableBase
	}
	if !request.Client.Typed { // such a client sends no null
		old = stored.WithNullEntriesZeroed(old, kind.Root)
	}
	fitted := conform.Lenient(old, kind.Root)
	if version := old.Get("apiVersion").Text(); version != "" && version != kind.APIVersion {
		if len(diff.Compare(old.Without("status"), fitted.Without("status"), kind.Root)) > 0 {
			return stored.Base{}, UnconvertedBase
		}
		fitted = fitted.With("apiVersion", tree.NewString(kind.APIVersion, tree.Pos{}))
	}
	return stored.NewBase(rules.WithoutDropped(fitted, kind, s.Gates), request.Ownership, kind), ""
}

// baseWasRefused reports whether the base is a manifest that never reached the cluster.
//
// If the update fails, any mistake in the base says so: the commit may be the one that
// fixes it. Only an unknown field that the manifest still has does not, since the user's
// tools must drop that. If the update passes, the base stands unless no server could have
// stored it, since the server lets an old object keep what a later rule forbids.
func (e *exchange) baseWasRefused(ctx context.Context) bool {
	ofUpdate := errorsOf(e.found)
	updateFails := slices.ContainsFunc(ofUpdate, func(d diag.Diagnostic) bool { return d.Code != diag.CodeUnknownField })
	stillUnknown := map[string]bool{}
	for _, d := range ofUpdate {
		if d.Code == diag.CodeUnknownField {
			stillUnknown[d.Path.String()] = true
		}
	}

	old := e.creationOfBase(ctx)
	if updateFails {
		rules.CheckCreate(old.found, old.object, e.Kind, e.server.Gates)
	} else if !rules.SomeServerTakes(old.object, e.Kind, e.server.Gates) {
		return true
	}
	return slices.ContainsFunc(errorsOf(old.found), func(d diag.Diagnostic) bool {
		return d.Code != diag.CodeUnknownField || updateFails && !stillUnknown[d.Path.String()]
	})
}

// creationOfBase takes the base through a create, but for package rules. A custom resource
// may have fitted an older CRD, so its schema is not asked.
func (e *exchange) creationOfBase(ctx context.Context) *exchange {
	manifest := e.Old.With("apiVersion", tree.NewString(e.Kind.APIVersion, tree.Pos{}))
	old := &exchange{Request: Request{Object: manifest, Kind: e.Kind, Client: client.Of(e.Old)}, server: e.server}
	old.found = old.Client.Collector(manifest)
	if !e.Kind.Builtin {
		old.object = conform.Lenient(manifest, e.Kind.Root)
	} else if old.decode(ctx) {
		old.checkSchema(ctx)
	}
	return old
}

func errorsOf(found *findings.Collector) diag.List {
	return slices.DeleteFunc(found.Diagnostics(), func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
}
