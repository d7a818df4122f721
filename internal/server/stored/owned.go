package stored

import (
	"strings"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// ownedInExport returns the manifest that was last applied to an exported object, as
// far as its records tell. With none, that is all but defaults and what the cluster adds.
func ownedInExport(export *tree.Value, kind *kinds.Kind) *tree.Value {
	var applied *tree.Value
	for _, entry := range export.Dig("metadata", "managedFields").Items() {
		if entry.Get("operation").Text() == "Apply" && entry.Get("subresource").Text() == "" && entry.Get("fieldsV1").Get("f:status") == nil {
			// Of several appliers, the manifest's is taken to be the one that owns most.
			if fields := entry.Get("fieldsV1"); fields.JSONSize() > applied.JSONSize() {
				applied = fields
			}
		}
	}
	if applied != nil {
		return fromFieldSet(applied)
	}
	if copied, found := yamljson.ParseJSON("", []byte(export.Dig("metadata", "annotations", LastApplied).Text())); copied.Kind() == tree.Object && !found.HasErrors() {
		return WithStringDataEncoded(copied)
	}
	return withoutClusterFields(WithoutDefaults(export, kind.Root), kind)
}

// fromFieldSet turns managedFields' notation into a manifest with the same fields and items.
func fromFieldSet(set *tree.Value) *tree.Value {
	var fields []tree.Field
	var items []*tree.Value
	for _, member := range set.Fields() {
		switch prefix, name, _ := strings.Cut(member.Key, ":"); prefix {
		case "f":
			fields = append(fields, tree.Field{Key: name, Value: fromFieldSet(member.Value)})
		case "k", "v":
			identity, _ := yamljson.ParseJSON("", []byte(name))
			item := fromFieldSet(member.Value)
			for _, key := range identity.Fields() {
				item = item.With(key.Key, key.Value)
			}
			if prefix == "v" {
				item = identity
			}
			if item != nil {
				items = append(items, item)
			}
		}
	}
	if items != nil {
		return tree.NewList(items, tree.Pos{})
	}
	return tree.NewObject(fields, tree.Pos{})
}

// clusterFields holds, by kind, the paths that controllers, admission and allocators
// fill in when a manifest leaves them out.
var clusterFields = map[string]string{
	"Ingress":                        "spec.ingressClassName",
	"Job":                            "spec.selector spec.template.metadata.labels",
	"Namespace":                      "spec",
	"Node":                           "spec",
	"PersistentVolume":               "spec.claimRef spec.nodeAffinity",
	"PersistentVolumeClaim":          "spec.volumeName spec.storageClassName spec.volumeAttributesClassName",
	"Pod":                            "spec",
	"Secret":                         "data", // what came through stringData has no owner
	"Service":                        "spec.clusterIP spec.clusterIPs spec.ipFamilies spec.ipFamilyPolicy spec.healthCheckNodePort spec.loadBalancerClass spec.ports.nodePort",
	"ServiceAccount":                 "secrets imagePullSecrets",
	"APIService":                     "spec.caBundle",
	"CustomResourceDefinition":       "spec.conversion.webhook.clientConfig.caBundle",
	"MutatingWebhookConfiguration":   "webhooks.clientConfig.caBundle",
	"ValidatingWebhookConfiguration": "webhooks.clientConfig.caBundle",
}

func withoutClusterFields(export *tree.Value, kind *kinds.Kind) *tree.Value {
	paths := "metadata.finalizers metadata.ownerReferences "
	if kind.Builtin {
		paths += clusterFields[kind.Kind]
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
