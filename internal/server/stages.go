package server

import (
	"context"
	"strconv"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server/celcheck"
	"github.com/morphcheck/morphcheck/internal/server/constraints"
	"github.com/morphcheck/morphcheck/internal/server/rules"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// maxRequestSize is the API server's limit on the body of a request.
const maxRequestSize = 3 << 20

// smallRequest is the size up to which a request has too few items for their defaults to matter.
const smallRequest = 2 << 10

// receive checks what the server sees before it reads the body.
func (e *exchange) receive(context.Context) bool {
	if e.Kind.Deprecation != "" {
		e.found.Warnf(diag.CodeDeprecatedAPI, "%s", e.Kind.Deprecation).Below(diag.Key("apiVersion"))
	}
	size := e.Object.LeastJSONSize()
	if size*tree.MostEscaped > maxRequestSize {
		size = e.Object.JSONSize()
	}
	switch {
	case size > maxRequestSize:
		e.found.Errorf(diag.CodeValue, "the resource is %d bytes as JSON, over the API server's limit of %d", size, maxRequestSize)
	case size > smallRequest && stored.HasTooManyDefaults(e.Object, e.Kind.Root):
		e.found.Errorf(diag.CodeValue, "the schema's defaults add more than the limit of %d MiB to the resource, which no cluster stores", stored.MaxDefaultsSize>>20)
	default:
		return true
	}
	return false
}

// decode checks fields and types, and what the client refuses by itself.
func (e *exchange) decode(context.Context) bool {
	e.object = e.Client.Request(e.found, e.Object, e.Kind)
	if e.object.IsNull() {
		e.found.Errorf(diag.CodeType, "is null, but must be an object")
	}
	e.checkServerFields()
	return e.object.Kind() == tree.Object && !e.Client.Partial
}

// checkServerFields reports the metadata of an exported object that server-side apply does not overwrite.
func (e *exchange) checkServerFields() {
	refuse := func(key string) {
		e.found.ApplyRefusesf(diag.CodeValue, "is set, but belongs to the server").Below(diag.Key("metadata"), diag.Key(key)).
			WithHelp("remove it; it is left over from an exported object")
	}
	metadata := e.object.Get("metadata")
	// In an update, a uid and a resource version are conditions on the stored object.
	isStored := func(key string) bool {
		held := e.base.Object.Dig("metadata", key)
		return e.base.Object != nil && (held.Text() == "" || held.Text() == metadata.Get(key).Text())
	}
	if metadata.Get("uid").Text() != "" && !isStored("uid") {
		refuse("uid")
	}
	if fields := metadata.Get("managedFields"); fields != nil && !fields.IsUnknown() {
		refuse("managedFields")
	}
	if version := metadata.Get("resourceVersion").Text(); version != "" {
		number, err := strconv.ParseUint(version, 10, 64)
		isCondition := e.base.Object != nil && (number != 0 || !e.Kind.Builtin) // most built-in kinds take 0 for any version
		if err != nil || isCondition && !isStored("resourceVersion") {
			refuse("resourceVersion")
		}
	}
}

// validate runs the rules of metadata, and then those of the kind.
func (e *exchange) validate(ctx context.Context) bool {
	if old := e.base.Object; old == nil {
		rules.CheckCreate(e.found, e.object, e.Kind, e.server.Gates)
	} else {
		update := rules.Update{Written: e.object, WithNulls: e.Object, Object: e.result(), Old: old}
		if e.Client.Typed { // such a client sends no null
			update.WithNulls = e.object
		}
		rules.CheckUpdate(e.found, update, e.Kind, e.server.Gates)
	}
	e.checkSchema(ctx)
	return true
}

// checkSchema checks a custom resource by its schema, and the schemas and CEL that a built-in kind holds.
func (e *exchange) checkSchema(ctx context.Context) {
	object, old := e.object, e.base.Object
	if old != nil {
		object = e.result()
	}
	switch {
	case e.Kind.Is("apiextensions.k8s.io", "CustomResourceDefinition"):
		e.server.crds.Check(e.found, object, old, e.Kind.Minor)
	case e.Kind.Root.GoTyped:
		celcheck.Check(e.found, e.object, old, e.Kind, e.server.Gates)
	default:
		constraints.Resource(e.found, e.server.rules.Run(ctx, e.found, e.Kind), object, old, e.Kind)
	}
}

func (e *exchange) admit(ctx context.Context) bool {
	if e.Kind.Is("", "Namespace") {
		e.checkPodSecurityLabels()
	}
	if e.Admission != nil {
		e.admitMutated(ctx)
	}
	return true
}
