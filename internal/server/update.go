package server

import (
	"context"
	"slices"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/diff"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// handleUpdate judges a request that has a base. It is a create after all if no server
// could hold that base, or if the client replaces what it cannot update.
func (s *Server) handleUpdate(ctx context.Context, request Request) *exchange {
	create := request
	create.Old = nil
	base, isComparable := s.decodeBase(request)
	if !isComparable {
		return s.handle(ctx, create)
	}
	if request.Client.Operation == findings.CreateOrApply {
		request.Client.Operation = findings.Apply
	}
	e := s.run(ctx, request, base)
	if e.found.HasErrors() && (e.isReplaced() || s.wasRefused(ctx, request.Old, base, request.Kind)) {
		return s.handle(ctx, create)
	}
	return e
}

// isReplaced reports whether the client answers the update's errors by making the object
// anew. For a built-in kind, only an immutable field is a reason to.
func (e *exchange) isReplaced() bool {
	return e.Client.OnImmutable.Replaces(e.Kind, e.base.Object) && (!e.Kind.Builtin ||
		slices.ContainsFunc(e.found.Diagnostics(), func(d diag.Diagnostic) bool { return d.Code == diag.CodeImmutable }))
}

// decodeBase reports false for a base of another version that has other fields, which
// only the server could convert.
func (s *Server) decodeBase(request Request) (stored.Base, bool) {
	old, kind := source.Conceal(request.Old), request.Kind
	if old.Kind() != tree.Object || stored.HasTooManyDefaults(old, kind.Root) {
		return stored.Base{}, false
	}
	if !request.Client.Typed { // such a client sends no null
		old = stored.WithNullEntriesZeroed(old, kind.Root)
	}
	fitted := conform.Lenient(old, kind.Root)
	if version := old.Get("apiVersion").Text(); version != "" && version != kind.APIVersion {
		if len(diff.Compare(old.Without("status"), fitted.Without("status"), kind.Root)) > 0 {
			return stored.Base{}, false
		}
		fitted = fitted.With("apiVersion", tree.NewString(kind.APIVersion, tree.Pos{}))
	}
	return stored.NewBase(rules.WithoutDropped(fitted, kind, s.Gates), kind), true
}

// wasRefused reports whether the base is a manifest that could never be applied, such as
// the one before a commit that fixes it. A custom resource may have fitted an older CRD.
func (s *Server) wasRefused(ctx context.Context, old *tree.Value, base stored.Base, kind *kinds.Kind) bool {
	if base.IsExport || !kind.Builtin {
		return false
	}
	earlier := Request{Object: old.With("apiVersion", tree.NewString(kind.APIVersion, tree.Pos{})), Kind: kind, Client: client.Of(old)}
	e := &exchange{Request: earlier, server: s, found: earlier.Client.Collector(earlier.Object)}
	return e.decode(ctx) && e.validate(ctx) && e.found.HasErrors()
}
