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
	"github.com/morphcheck/morphcheck/internal/source"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Server holds a cluster's settings, and each CEL rule once it is compiled. The
// zero Server has the default settings. It is safe for concurrent use.
type Server struct {
	rules celrules.Cache
}

// Request is one write of one object.
type Request struct {
	// Object is the manifest as it was written. Findings have their places in it.
	Object *tree.Value
	// Old is the object that the cluster holds, as its manifest or as an export. It
	// is nil for a create.
	Old  *tree.Value
	Kind *kinds.Kind
	// Client says who sends the request, and so by which operation.
	Client client.Client
}

// Judge returns every mistake in a request, in source order.
func (s *Server) Judge(ctx context.Context, request Request) diag.List {
	return source.Redact(request.Object, request.Kind.Root, s.handle(ctx, request).found.Diagnostics())
}

// JudgePart is Judge for a value that is no whole resource.
func (s *Server) JudgePart(ctx context.Context, part *tree.Value, node *kinds.Node, sender client.Client) diag.List {
	found := sender.Collector(part)
	constraints.Value(found, s.rules.Run(ctx, found), conform.Value(found, part, node, sender.Reading()), node)
	return found.Diagnostics()
}

// exchange is a request on its way through the stages.
type exchange struct {
	Request
	server *Server
	found  *findings.Collector
	// object is the request once it is decoded.
	object *tree.Value
}

// stages are in the server's order. One that returns false ends the request.
var stages = [...]func(*exchange, context.Context) bool{
	(*exchange).receive,
	(*exchange).decode,
	(*exchange).validate,
}

func (s *Server) handle(ctx context.Context, request Request) *exchange {
	e := &exchange{Request: request, server: s, found: request.Client.Collector(request.Object)}
	for _, stage := range stages {
		goesOn := stage(e, ctx)
		if err := ctx.Err(); err != nil {
			e.found.Errorf(diag.CodeValue, "the check did not finish: %v", err)
			break
		}
		if !goesOn {
			break
		}
	}
	return e
}
