package plan

import (
	"encoding/base64"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/conform"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
	"github.com/morphcheck/morphcheck/schema"
)

// kind is what is known of a manifest's kind. Kind is nil if there is no schema.
type kind struct {
	*kinds.Kind
	schema *schema.Schema
	// stable is set if the schema cannot change between plan and apply.
	stable bool
}

func (k kind) root() *kinds.Node {
	if k.Kind == nil {
		return nil
	}
	return k.Root
}

func (k kind) scope() kinds.Scope {
	if k.Kind == nil {
		return kinds.UnknownScope
	}
	return k.Scope
}

// sendable drops what a manifest may hold, but only the server can set.
func (k kind) sendable(written *tree.Value) *tree.Value {
	if k.Kind == nil || k.StatusSubresource {
		written = written.Without("status")
	}
	return editMetadata(written, func(metadata *tree.Value) *tree.Value {
		metadata = metadata.Without("uid", "resourceVersion", "generation", "selfLink", "managedFields",
			"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds")
		switch {
		case k.scope() != kinds.Namespaced:
			return metadata.Without("namespace") // the URL carries it, if the kind has one
		case isBlank(metadata.Get("namespace")):
			return metadata.With("namespace", tree.NewString(defaultNamespace, tree.Pos{}))
		}
		return metadata
	})
}

func editMetadata(object *tree.Value, change func(*tree.Value) *tree.Value) *tree.Value {
	if metadata := object.Get("metadata"); metadata.Kind() == tree.Object {
		return object.With("metadata", change(metadata))
	}
	return object
}

// conformed returns the request for a manifest, with unknowns for its mistakes.
func (k kind) conformed(written *tree.Value) (*tree.Value, diag.List) {
	request := k.sendable(written)
	if k.Kind == nil {
		return withStringDataEncoded(request), nil
	}
	c := findings.New(request)
	request = conform.Resource(c, request, k.Kind, conform.Options{Convert: true, OmitNulls: true})
	return withStringDataEncoded(request), c.Diagnostics()
}

func isSecret(object *tree.Value) bool {
	return object.Get("apiVersion").Text() == "v1" && object.Get("kind").Text() == "Secret"
}

// withStringDataEncoded moves a Secret's stringData into data. The server would
// too, but we would then own no key of data, and could never remove one.
func withStringDataEncoded(request *tree.Value) *tree.Value {
	plain, data := request.Get("stringData"), request.Get("data")
	if !isSecret(request) || plain == nil || plain.HasUnknown() || data.HasUnknown() {
		return request
	}
	var fields []tree.Field
	for _, field := range data.Fields() {
		if plain.Get(field.Key) == nil {
			fields = append(fields, field)
		}
	}
	for _, field := range plain.Fields() {
		encoded := base64.StdEncoding.EncodeToString([]byte(field.Value.Literal()))
		fields = append(fields, tree.Field{Key: field.Key, Value: tree.NewString(encoded, tree.Pos{})})
	}
	return request.Without("stringData").With("data", tree.NewObject(fields, tree.Pos{}))
}

// shown drops what the object attribute never holds. Terraform's sensitivity
// marks do not reach a provider, so a plan would print a Secret's values.
func shown(object *tree.Value) *tree.Value {
	secret := isSecret(object)
	if secret {
		object = object.Without("data", "stringData")
	}
	return editMetadata(object, func(metadata *tree.Value) *tree.Value {
		if annotations := metadata.Get("annotations"); secret && annotations != nil {
			metadata = metadata.With("annotations", annotations.Without("kubectl.kubernetes.io/last-applied-configuration"))
		}
		return metadata.Without("managedFields")
	})
}
