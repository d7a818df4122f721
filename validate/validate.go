// Package validate gives the API server's verdict on a manifest, offline:
// fields and types, a CRD's constraints and CEL rules, metadata, and the rules
// of built-in kinds.
//
// An error is what the server refuses both on create and on server-side apply.
// A warning is what only one of them refuses, or what the server itself warns of.
// A rule that reads an unknown value is not run.
package validate

import (
	"context"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/manifest"
	"github.com/morphcheck/morphcheck/schema"
)

// Validator checks manifests. It compiles each CEL rule once, on first use, so
// keep one for as long as the schemas. It is safe for concurrent use.
type Validator struct {
	server server.Server
	// kubectl sends what is no Terraform value.
	kubectl client.Client
}

// New returns a Validator.
func New() *Validator { return &Validator{} }

// Validate returns every mistake in a new resource, in source order. That includes
// the unknown fields and wrong types that package morph reports.
func (v *Validator) Validate(resource *manifest.Value, s *schema.Schema) diag.List {
	return v.ValidateContext(context.Background(), resource, nil, s)
}

// ValidateUpdate returns every mistake in changing old into resource by server-side
// apply. Old is the manifest that was last applied, or the object as the server
// returns it, whose status then counts. With a nil old, it is Validate.
//
// A built-in field that may not change has the code [diag.CodeImmutable]. In a custom
// resource, rules that read oldSelf run, and a mistake in a value that stays as it is
// stored is only a warning.
func (v *Validator) ValidateUpdate(resource, old *manifest.Value, s *schema.Schema) diag.List {
	return v.ValidateContext(context.Background(), resource, old, s)
}

// ValidateContext is ValidateUpdate, or Validate if old is nil, until ctx is done. A
// check that was cut short has an error that says so, and never passes.
func (v *Validator) ValidateContext(ctx context.Context, resource, old *manifest.Value, s *schema.Schema) diag.List {
	found, _ := v.ValidateChange(ctx, resource, old, s)
	return found
}

// ValidateChange is ValidateContext, and also tells when old does not count, as when no server
// could have stored it. The resource is then judged as new, and asNew says why, in a clause
// whose wording may change. Otherwise asNew is empty.
func (v *Validator) ValidateChange(ctx context.Context, resource, old *manifest.Value, s *schema.Schema) (found diag.List, asNew string) {
	answer := v.answer(ctx, server.Request{Object: (*tree.Value)(resource), Old: (*tree.Value)(old)}, s)
	return answer.Diagnostics, string(answer.AsNew)
}

// ValidateApply is ValidateUpdate for a caller that knows which fields are its own. Old is
// the object as the server returns it, and owned has the fields of it that the caller applied
// last, with any values. Of the fields that resource lacks, only those go.
func (v *Validator) ValidateApply(resource, old, owned *manifest.Value, s *schema.Schema) diag.List {
	ownership := &stored.Ownership{Applied: (*tree.Value)(owned)}
	request := server.Request{Object: (*tree.Value)(resource), Old: (*tree.Value)(old), Ownership: ownership}
	return v.answer(context.Background(), request, s).Diagnostics
}

func (v *Validator) answer(ctx context.Context, request server.Request, s *schema.Schema) server.Answer {
	handle := (*kinds.Handle)(s)
	if request.Kind, request.Client = handle.Kind(), v.kubectl; request.Object.IsFromTerraform() {
		request.Client = client.Terraform
	}
	found := request.Client.Collector(request.Object)
	switch {
	case s == nil:
		found.Errorf(diag.CodeMissingSchema, "the schema is nil")
	case request.Object == nil:
		found.Errorf(diag.CodeType, "the manifest is nil")
	case request.Kind == nil:
		return server.Answer{Diagnostics: v.server.JudgePart(ctx, request.Object, handle.Node(), request.Client)}
	default:
		err := v.server.Gates.Validate(request.Kind.Minor)
		if err == nil {
			return v.server.Answer(ctx, request)
		}
		found.Errorf(diag.CodeValue, "%v", err)
	}
	return server.Answer{Diagnostics: found.Diagnostics()}
}
