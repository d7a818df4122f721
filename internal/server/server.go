// Package server gives the API server's answer to one request, offline.
//
// Judge runs the stages in the server's order, and each stage is a package below
// this one: client and conform decode the request, stored fills in defaults, rules,
// constraints and crdcheck validate, and admission comes last. Unlike the server,
// it goes on after a mistake: a wrong value is unknown to the stages that follow.
package server

import (
	"context"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/celrules"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/server/constraints"
	"github.com/morphcheck/morphcheck/internal/server/crdcheck"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Server holds a cluster's settings, and each CEL rule once it is compiled. The
// zero Server has the default settings. It is safe for concurrent use.
type Server struct {
	Gates features.Gates

	rules celrules.Cache
	crds  crdcheck.Memo
}

// Admission is the stages of a cluster's own policies. Package admission has the one that there is, and
// stands apart so that the library links no Pod Security.
type Admission interface {
	// Mutates reports whether Mutate may change any object.
	Mutates() bool
	// Mutate returns an object that has its defaults as policies change it, or else the object
	// itself. The result is not complete if a mutation could not be evaluated.
	Mutate(ctx context.Context, found *findings.Collector, object, old *tree.Value, kind *kinds.Kind) (_ *tree.Value, isComplete bool)
	// Admit reports on an object as it would be stored. Old is nil for a create.
	Admit(ctx context.Context, found *findings.Collector, object, old *tree.Value, kind *kinds.Kind)
}

// Request is one write of one object.
type Request struct {
	// Object is the manifest as it was written. Findings have their places in it.
	Object *tree.Value
	// Old is the object that the cluster holds, as its manifest or as an export. It
	// is nil for a create.
	Old *tree.Value
	// Ownership says who owns the fields of Old, which is then an export. If it is nil,
	// the records in Old tell.
	Ownership *stored.Ownership
	Kind      *kinds.Kind
	// Client says who sends the request, and so by which operation.
	Client client.Client
	// Admission holds the policies of the cluster that the request goes to. It is nil if none applies.
	Admission Admission
}

// JudgePart is Judge for a value that is no whole resource.
func (s *Server) JudgePart(ctx context.Context, part *tree.Value, node *kinds.Node, sender client.Client) diag.List {
	found := sender.Collector(part)
	constraints.Value(found, s.rules.Run(ctx, found, &kinds.Kind{}), conform.Value(found, part, node, sender.Reading()), node)
	isCutShort(ctx, found)
	return found.Diagnostics()
}

// exchange is a request on its way through the stages.
type exchange struct {
	Request
	server *Server
	found  *findings.Collector
	// object is the request once it is decoded.
	object *tree.Value
	// base is Old once it is decoded. Its Object is nil for a create.
	base stored.Base
	// toStore is nil until a stage needs it.
	toStore *tree.Value
	asNew   AsNew
	// mayMutateFurther is set if a mutating policy could not be evaluated.
	mayMutateFurther bool
	// findingsAfter holds the number of findings at the end of each stage that ran.
	findingsAfter [stageCount]int
}

// result returns the object that the request would leave in the cluster.
func (e *exchange) result() *tree.Value {
	if e.toStore != nil || e.object.Kind() != tree.Object {
		return e.toStore
	}
	switch {
	case e.base.Object == nil:
		e.toStore = stored.Created(e.object, e.Kind)
	case e.Client.SendsWhole:
		e.toStore = e.base.Replaced(e.object, e.Kind)
	default:
		apply := stored.Apply{Request: e.object, Written: e.Object, WrittenBefore: e.Old, ClientSide: e.Client.KeepsCopy, ClearsDefaults: e.Client.ClearsDefaults}
		if e.Client.Typed {
			apply.Written = nil // such a client sends no null
		}
		e.toStore = e.base.Updated(apply, e.Kind)
	}
	e.toStore = e.server.Gates.Drop(e.toStore, e.Kind)
	return e.toStore
}

// Stage is a step of the server's work on a request.
type Stage uint8

// The stages, in the server's order.
const (
	Receiving Stage = iota
	Decoding
	Mutating
	Validating
	Admitting
	stageCount
)

// A stage that returns false ends the request.
var stages = [stageCount]func(*exchange, context.Context) bool{
	Receiving:  (*exchange).receive,
	Decoding:   (*exchange).decode,
	Mutating:   (*exchange).mutate,
	Validating: (*exchange).validate,
	Admitting:  (*exchange).admit,
}

func (s *Server) handle(ctx context.Context, request Request) *exchange {
	if request.Old != nil {
		return s.handleUpdate(ctx, request)
	}
	return s.run(ctx, request, stored.Base{})
}

func (s *Server) run(ctx context.Context, request Request, base stored.Base) *exchange {
	e := &exchange{Request: request, server: s, base: base, found: request.Client.Collector(request.Object)}
	for i, stage := range stages {
		goesOn := stage(e, ctx)
		goesOn = !isCutShort(ctx, e.found) && goesOn
		if e.findingsAfter[i] = e.found.Len(); !goesOn {
			break
		}
	}
	return e
}

// isCutShort reports a check that was cancelled, so that it does not pass.
func isCutShort(ctx context.Context, found *findings.Collector) bool {
	err := ctx.Err()
	if err != nil {
		found.Errorf(diag.CodeValue, "the check did not finish: %v", err)
	}
	return err != nil
}
