package admission

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const namespaceNameLabel = "kubernetes.io/metadata.name"

// request is one write, as admission sees it.
type request struct {
	object, old *tree.Value
	kind        *kinds.Kind
	// namespaceName is nil for a cluster-scoped object, and may be unknown.
	namespaceName *tree.Value
	// namespace is nil if the Namespace is not at hand.
	namespace *tree.Value
	// view is nil until a policy matches.
	view *view
}

func (c *Controller) newRequest(object, old *tree.Value, kind *kinds.Kind) *request {
	r := &request{object: object, old: old, kind: kind}
	switch metadata, written := object.Get("metadata"), object.Dig("metadata", "namespace"); {
	case kind.Scope == kinds.ClusterScoped:
	case written.IsUnknown() || written == nil && (metadata.IsUnknown() || metadata.IsOpen() || kind.Scope == kinds.UnknownScope):
		r.namespaceName = unknown
	default:
		r.namespaceName = text(cmp.Or(written.Text(), stored.DefaultNamespace))
		r.namespace = c.objects[namespaceKind][namespaceKind.id("", r.namespaceName.Text())]
	}
	return r
}

func (r *request) operation() string {
	if r.old == nil {
		return "CREATE"
	}
	return "UPDATE"
}

func (r *request) version() string {
	_, version := kinds.SplitAPIVersion(r.kind.APIVersion)
	return version
}

// resource returns the plural, which a JSON schema does not give.
func (r *request) resource() string {
	if r.kind.Plural != "" {
		return r.kind.Plural
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: r.kind.Kind})
	return plural.Resource
}

// namespaceLabels returns what a namespaceSelector is matched against. A Namespace
// that is not at hand is taken to have only the label that all have.
func (r *request) namespaceLabels() *tree.Value {
	switch {
	case r.kind.Is("", "Namespace"):
		return labelsOf(r.object)
	case r.namespace != nil:
		return labelsOf(r.namespace)
	case r.namespaceName.IsUnknown():
		return unknown
	}
	return record(namespaceNameLabel, r.namespaceName)
}

func labelsOf(object *tree.Value) *tree.Value { return dig(object, "metadata", "labels") }

// dig is Dig, but is unknown where an unknown value may hide the field.
func dig(v *tree.Value, keys ...string) *tree.Value {
	for _, key := range keys {
		if v.IsUnknown() || v.IsOpen() && v.Get(key) == nil {
			return unknown
		}
		v = v.Get(key)
	}
	return v
}

// view holds the variables of a policy's expressions.
type view struct {
	object, oldObject, request, namespaceObject *tree.Value
}

func (r *request) variables() *view {
	if r.view == nil {
		r.view = &view{object: r.asAdmitted(r.object), request: r.attributes()}
		if r.old != nil {
			r.view.oldObject = r.asAdmitted(r.old)
		}
		switch {
		case r.namespace != nil:
			r.view.namespaceObject = withUnknown(r.namespace, "status metadata.creationTimestamp metadata.resourceVersion")
		case r.namespaceName != nil:
			labels := record(namespaceNameLabel, r.namespaceName).AsOpen()
			r.view.namespaceObject = record("metadata", record("name", r.namespaceName).With("labels", labels).AsOpen()).AsOpen()
		}
	}
	return r.view
}

func (r *request) attributes() *tree.Value {
	groupVersion := record("group", text(r.kind.Group)).With("version", text(r.version()))
	kind, resource := groupVersion.With("kind", text(r.kind.Kind)), groupVersion.With("resource", text(r.resource()))
	attributes := record("kind", kind).With("requestKind", kind).With("resource", resource).With("requestResource", resource).
		With("operation", text(r.operation())).With("name", cmp.Or(r.object.Dig("metadata", "name"), unknown)).
		With("userInfo", unknown).With("options", unknown).With("dryRun", tree.NewBool(false, tree.Pos{}))
	if r.kind.Is("", "Namespace") {
		return attributes.With("namespace", attributes.Get("name"))
	}
	if r.namespaceName != nil {
		return attributes.With("namespace", r.namespaceName)
	}
	return attributes
}

// asAdmitted adds what an object has by the time that it reaches a policy.
func (r *request) asAdmitted(object *tree.Value) *tree.Value {
	fields := "metadata.name metadata.uid metadata.creationTimestamp metadata.generation metadata.managedFields "
	if r.old != nil {
		fields += "metadata.resourceVersion "
	}
	if r.kind.StatusSubresource && (r.kind.Builtin || r.old != nil) {
		fields += "status "
	}
	return withUnknown(r.afterPlugins(object), fields+stored.FilledAtOnce(r.kind))
}

// afterPlugins adds what is known of the server's own changes before any policy runs.
func (r *request) afterPlugins(object *tree.Value) *tree.Value {
	if r.kind.Is("", "Pod") {
		object = stored.WithNodeTolerations(object)
	}
	if r.namespaceName != nil && !tree.Equal(r.namespaceName, object.Dig("metadata", "namespace")) {
		object = stored.EditMetadata(object, func(metadata *tree.Value) *tree.Value { return metadata.With("namespace", r.namespaceName) })
	}
	return object
}

// withUnknown makes each of some fields unknown, if it is absent and its parent is not.
func withUnknown(object *tree.Value, fields string) *tree.Value {
	for field := range strings.FieldsSeq(fields) {
		parent, key, isNested := strings.Cut(field, ".")
		switch holder := object.Get(parent); {
		case !isNested && holder == nil:
			object = object.With(parent, unknown)
		case isNested && holder.Kind() == tree.Object && holder.Get(key) == nil:
			object = object.With(parent, holder.With(key, unknown))
		}
	}
	return object
}

var unknown = tree.NewUnknown(tree.Pos{})

func text(s string) *tree.Value { return tree.NewString(s, tree.Pos{}) }

func record(key string, value *tree.Value) *tree.Value {
	return tree.NewObject([]tree.Field{{Key: key, Value: value}}, tree.Pos{})
}
