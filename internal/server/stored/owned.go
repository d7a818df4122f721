package stored

import (
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// Ownership says who owns the fields of a stored object.
type Ownership struct {
	// Applied has the fields that the request's manager applied last, with any values.
	// Only those go when the request lacks them. It is nil for a manager that owns nothing.
	Applied *tree.Value
	// Others has the fieldsV1 of each other manager. What they own stays.
	Others []*tree.Value
}

// clientSideManager owns what kubectl's client-side apply wrote, until its server-side apply takes that over.
const clientSideManager = "kubectl-client-side-apply"

// ownershipOf reads an export's records. With none, the manifest is taken to have had
// all but defaults and what the cluster adds.
func ownershipOf(export *tree.Value, kind *kinds.Kind) Ownership {
	var own *tree.Value
	for _, entry := range export.Dig("metadata", "managedFields").Items() {
		// Of several appliers, the manifest's is taken to be the one that owns most.
		if fields := entry.Get("fieldsV1"); isApply(entry) && fields.Get("f:status") == nil && fields.JSONSize() > own.Get("fieldsV1").JSONSize() {
			own = entry
		}
	}
	if own != nil {
		return Ownership{fromFieldSet(own.Get("fieldsV1")), otherSets(export, func(entry *tree.Value) bool { return entry == own })}
	}
	if copied, found := yamljson.ParseJSON("", []byte(export.Dig("metadata", "annotations", LastApplied).Text())); copied.Kind() == tree.Object && !found.HasErrors() {
		isOwn := func(entry *tree.Value) bool { return entry.Get("manager").Text() == clientSideManager }
		return Ownership{WithStringDataEncoded(copied), otherSets(export, isOwn)}
	}
	return Ownership{Applied: withoutClusterFields(WithoutDefaults(export, kind.Root), kind)}
}

// OwnershipFor reads an export's managedFields as the server does for an apply by one manager.
func OwnershipFor(manager string, export *tree.Value) *Ownership {
	isOwn := func(entry *tree.Value) bool { return isApply(entry) && entry.Get("manager").Text() == manager }
	ownership := &Ownership{Others: otherSets(export, isOwn)}
	entries := export.Dig("metadata", "managedFields").Items()
	if i := slices.IndexFunc(entries, isOwn); i >= 0 {
		ownership.Applied = fromFieldSet(entries[i].Get("fieldsV1"))
	}
	return ownership
}

// AppliedFields returns the fieldsV1 of the manager that applies a request, which has no unknowns.
func AppliedFields(request *tree.Value, kind *kinds.Kind) *tree.Value {
	request = WithoutServerFields(request, kind).Without("apiVersion", "kind")
	metadata := request.Get("metadata").Without("name", "namespace")
	if request = request.Without("metadata"); metadata.Len() > 0 {
		request = request.With("metadata", metadata)
	}
	return toFieldSet(request, kind.Root)
}

func isApply(entry *tree.Value) bool {
	return entry.Get("operation").Text() == "Apply" && entry.Get("subresource").Text() == ""
}

func otherSets(export *tree.Value, isOwn func(entry *tree.Value) bool) (sets []*tree.Value) {
	for _, entry := range export.Dig("metadata", "managedFields").Items() {
		if !isOwn(entry) {
			sets = append(sets, entry.Get("fieldsV1"))
		}
	}
	return sets
}

// clusterFields holds, by kind, the paths that the cluster fills in when a manifest leaves them out.
// Allocators and admission plugins do that at once, before any policy runs. Controllers do it later.
var clusterFields = map[string]struct{ atOnce, later string }{
	"Ingress":               {atOnce: "spec.ingressClassName"},
	"Job":                   {"spec.selector", "spec.template.metadata.labels"},
	"Namespace":             {later: "spec"},
	"Node":                  {later: "spec"},
	"PersistentVolume":      {"metadata.finalizers", "spec.claimRef spec.nodeAffinity"},
	"PersistentVolumeClaim": {"metadata.finalizers spec.storageClassName", "spec.volumeName spec.volumeAttributesClassName"},
	"Pod":                   {"spec.priority spec.preemptionPolicy", "spec"},
	"Secret":                {later: "data"}, // what came through stringData has no owner
	"ServiceAccount":        {later: "secrets imagePullSecrets"},
	"Service": {"spec.clusterIP spec.clusterIPs spec.ipFamilies spec.ipFamilyPolicy",
		"spec.healthCheckNodePort spec.loadBalancerClass spec.ports.nodePort"},

	"APIService":                     {later: "spec.caBundle"},
	"CustomResourceDefinition":       {later: "spec.conversion.webhook.clientConfig.caBundle"},
	"MutatingWebhookConfiguration":   {later: "webhooks.clientConfig.caBundle"},
	"ValidatingWebhookConfiguration": {later: "webhooks.clientConfig.caBundle"},
}

// FilledAtOnce returns, with spaces between them, the paths that the server fills in before a policy sees an object of a kind.
func FilledAtOnce(kind *kinds.Kind) string {
	if !kind.Builtin {
		return ""
	}
	return clusterFields[kind.Kind].atOnce
}

func withoutClusterFields(export *tree.Value, kind *kinds.Kind) *tree.Value {
	paths := "metadata.finalizers metadata.ownerReferences "
	if kind.Builtin {
		paths += FilledAtOnce(kind) + " " + clusterFields[kind.Kind].later
	}
	for path := range strings.FieldsSeq(paths) {
		export = withoutPath(export, strings.Split(path, "."))
	}
	return EditMetadata(export, func(metadata *tree.Value) *tree.Value {
		return metadata.MapFields(func(field tree.Field) *tree.Value {
			if field.Key != "labels" && field.Key != "annotations" {
				return field.Value
			}
			entries := field.Value.MapFields(func(entry tree.Field) *tree.Value { return when(!isClusterKey(entry.Key), entry.Value) })
			return when(entries.Len() > 0, entries)
		})
	})
}

// isClusterKey reports whether a label or an annotation is under the domain that Kubernetes keeps for itself.
func isClusterKey(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	return strings.HasSuffix("."+domain, ".kubernetes.io") && domain != "app.kubernetes.io"
}

// withoutPath follows keys through lists too, and drops the objects that end up empty.
func withoutPath(v *tree.Value, keys []string) *tree.Value {
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value { return withoutPath(item, keys) })
	return v.MapFields(func(field tree.Field) *tree.Value {
		switch {
		case field.Key != keys[0]:
			return field.Value
		case len(keys) == 1:
			return nil
		}
		rest := withoutPath(field.Value, keys[1:])
		return when(rest.Len() > 0, rest)
	})
}

// WithoutDefaults returns a stored value less each field that the server would fill in
// again just so. The keys of a list's items stay.
func WithoutDefaults(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil {
		return v
	}
	if v.Kind() == tree.List {
		return v.MapItems(func(_ int, item *tree.Value) *tree.Value {
			short := WithoutDefaults(item, node.Items)
			for _, key := range node.ListKeys {
				if short.Get(key) == nil && item.Get(key) != nil && node.Items.Property(key).Default == nil {
					short = short.With(key, item.Get(key))
				}
			}
			return short
		})
	}
	for _, field := range v.Fields() {
		if node.Property(field.Key) != nil && isDefault(v, node, field.Key) {
			v = v.Without(field.Key) // one at a time, since each of two twins is the other's default
		}
	}
	return v.MapFields(func(field tree.Field) *tree.Value {
		if node.MapType == "atomic" {
			return field.Value
		}
		return WithoutDefaults(field.Value, node.Field(field.Key))
	})
}

// isDefault reports whether an object would be the same if a field were left to its default.
func isDefault(object *tree.Value, node *kinds.Node, key string) bool {
	fallback, child := node.Property(key).Default, node.Field(key)
	if fallback == nil && node.GoTyped {
		fallback = withCodedDefaults(object.Without(key), node).Get(key)
	}
	return fallback != nil && tree.Equal(Defaults(fallback, child), Defaults(object.Get(key), child))
}
