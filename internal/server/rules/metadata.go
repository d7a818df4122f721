package rules

import (
	"slices"
	"strings"

	segment "k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/server/stored"
	"github.com/morphcheck/morphcheck/internal/tree"
)

const maxAnnotationsSize = 256 << 10

// recheckGenerateName holds the kinds whose update runs all the checks of a create.
var recheckGenerateName = strings.Fields(`CSINode CSIStorageCapacity ClusterRole ClusterRoleBinding ConfigMap ControllerRevision DeviceClass
	EndpointSlice Endpoints FlowSchema IPAddress Ingress IngressClass Job LimitRange MutatingWebhookConfiguration Namespace NetworkPolicy
	Node PersistentVolume PersistentVolumeClaim Pod PriorityLevelConfiguration ReplicationController ResourceClaim ResourceClaimTemplate
	Role RoleBinding RuntimeClass Secret ServiceAccount StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
	ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`)

func resourceMetadata(root cursor) {
	meta := root.get("metadata")
	switch {
	case root.isCreate(): // a stored object has passed, perhaps in an older release
		meta.try(objectName)
	case root.rechecksPrefix():
		meta.may("generateName", func(prefix cursor) {
			names := meta.nameFormat()
			prefix.expect(names.valid(asPrefix(prefix.text())), "the start of "+names.expected)
		})
	default:
		meta.may("generateName", pathSegmentPrefix)
	}
	if root.kind.Scope == kinds.Namespaced {
		meta.may("namespace", dnsLabel)
	}
	commonMetadata(meta)
	if limitsFinalizers(root.kind) {
		meta.may("finalizers", each(standardFinalizer))
	}
	if root.isCreate() && root.keepsGeneration() {
		meta.may("generation", nonNegative)
	}
}

func (r *run) rechecksPrefix() bool {
	isSpared := r.kind.Kind == "Job" && r.since(lenientJobUpdates)
	return r.kind.Builtin && slices.Contains(recheckGenerateName, r.kind.Kind) && r.checksPrefix() && !isSpared
}

// checksPrefix is false for the kinds whose generateName counts only through the name that is made of it.
func (r *run) checksPrefix() bool {
	return !r.since(generatedNamesOnly) || !r.kind.Is("", "ReplicationController") && !r.kind.Is("resource.k8s.io", "DeviceClass")
}

// nameFormat returns the format of a kind's names.
func (r *run) nameFormat() format {
	kind := r.kind
	switch {
	case !kind.Root.GoTyped:
		return subdomainFormat()
	case !kind.Builtin:
		return pathSegmentFormat() // all that holds for every kind
	}
	switch kind.Kind {
	case "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "PodDisruptionBudget", "APIService",
		"CertificateSigningRequest", "ClusterTrustBundle", "Binding", "ComponentStatus":
		return pathSegmentFormat()
	case "Event":
		if kind.Group == "" {
			return pathSegmentFormat()
		}
	case "IPAddress":
		return format{func(text string) bool { return len(validation.IsValidIP(nil, text)) == 0 }, "an IP address in the standard spelling"}
	case "Namespace", "StatefulSet":
		return dnsLabelFormat()
	case "Service":
		return r.serviceNameFormat()
	}
	return subdomainFormat()
}

func objectName(meta cursor) {
	if group := meta.kind.Group; group == "authentication.k8s.io" || group == "authorization.k8s.io" {
		return // a review is answered, and never stored
	}
	names := meta.nameFormat()
	name, prefix := meta.get("name"), meta.get("generateName")
	if name.knownSet() {
		names.check(name)
	}
	if text := prefix.text(); text != "" {
		isStart := names.valid(asPrefix(text))
		if !meta.checksPrefix() {
			isStart = len(segment.IsValidPathSegmentPrefix(text)) == 0
		}
		prefix.expect(isStart && (name.isSet() || names.valid(stored.GeneratedName(text))), "the start of "+names.expected)
	} else if !name.isSet() && !meta.kind.Is("", "LimitRange") { // the server names those itself
		name.missing("").WithHelp("give the object a name, or a generateName")
	}
}

// objectName returns the resource's name, or one like those that would be
// generated, with the field that it comes from.
func (r *run) objectName() (string, cursor) {
	name := r.root().get("metadata", "name")
	if name.isSet() {
		return name.text(), name
	}
	prefix := r.root().get("metadata", "generateName")
	return stored.GeneratedName(prefix.text()), prefix
}

func commonMetadata(meta cursor) {
	templateMetadata(meta)
	meta.may("ownerReferences", ownerReferences)
	meta.may("finalizers", finalizers)
}

func templateMetadata(meta cursor) {
	meta.may("labels", labels)
	meta.may("annotations", annotations)
}

func labels(c cursor) {
	c.each(func(entry cursor) {
		entry.try(labelValue)
		qualifiedName(entry.key())
	})
}

func annotations(c cursor) {
	c.each(func(entry cursor) { caselessQualifiedName(entry.key()) })
	size := 0
	for _, field := range c.value.Fields() {
		size += len(field.Key) + len(field.Value.Text())
	}
	if size > maxAnnotationsSize {
		c.errorf("holds %d bytes in keys and values, but must hold at most %d", size, maxAnnotationsSize)
	}
}

func ownerReferences(list cursor) {
	list.each(notNull, func(owner cursor) {
		owner.need("apiVersion", groupVersion, func(c cursor) {
			c.expect(!strings.HasSuffix(c.text(), "/"), "an API version that ends in a version")
		})
		owner.need("kind")
		owner.need("name")
		owner.need("uid")
		if kind := owner.get("kind"); kind.text() == "Event" && owner.get("apiVersion").text() == "v1" {
			kind.errorf("an Event cannot own an object")
		}
	})
	var controller *tree.Value
	for _, owner := range list.items() {
		if flag := owner.get("controller"); flag.isTrue() {
			// The server drops an owner that is repeated in full.
			if controller == nil {
				controller = owner.value
			} else if !controller.HasUnknown() && !owner.value.HasUnknown() && !tree.Equal(controller, owner.value) {
				flag.errorf("is true for a second owner, but only one can be the controller")
			}
		}
	}
}

func managedFieldsEntry(entry cursor) {
	entry.need("operation", oneOf("Apply", "Update"))
	entry.may("fieldsType", oneOf("FieldsV1"))
	entry.may("manager", maxLength(128))
	entry.may("subresource", maxLength(256))
}

func fieldSet(entry cursor) {
	if c := entry.get("fieldsV1"); c.value != nil && c.value.Kind() != tree.Object {
		c.collector.ApplyRefusesf(diag.CodeType, "is %s, but must be an object", c.value.Describe()).Below(c.path()...)
	}
}

func finalizers(list cursor) {
	list.each(qualifiedName)
	if list.has("orphan") && list.has("foregroundDeletion") {
		list.errorf(`must not have both "orphan" and "foregroundDeletion"`)
	}
}

func isStandardFinalizer(name string) bool {
	return strings.Contains(name, "/") || name == "kubernetes" || name == "orphan" || name == "foregroundDeletion"
}

func standardFinalizer(c cursor) {
	c.expect(isStandardFinalizer(c.text()),
		`a name with a prefix, such as "example.com/cleanup", or "kubernetes", "orphan" or "foregroundDeletion"`)
}

// limitsFinalizers reports whether a kind refuses finalizers without a prefix.
func limitsFinalizers(kind *kinds.Kind) bool {
	switch kind.Group {
	case "":
		return kind.Builtin && kind.Kind != "Event" && kind.Kind != "Binding"
	case "apps", "batch", "autoscaling", "networking.k8s.io", "rbac.authorization.k8s.io", "discovery.k8s.io", "scheduling.k8s.io",
		"flowcontrol.apiserver.k8s.io", "storage.k8s.io", "resource.k8s.io", "certificates.k8s.io", "events.k8s.io", "storagemigration.k8s.io":
		return kind.Builtin
	}
	return false
}

// keepsGeneration reports whether the server checks metadata.generation, where
// for most kinds it overwrites it.
func (r *run) keepsGeneration() bool {
	kind := r.kind
	switch kind.Group {
	case "":
		return kind.Builtin && (kind.Kind != "Pod" || !r.since(podGenerations)) && kind.Kind != "PodTemplate" && kind.Kind != "ReplicationController"
	case "autoscaling":
		return kind.Builtin && !r.enabled(features.HPAGeneration)
	case "certificates.k8s.io":
		return kind.Builtin && (kind.Kind == "CertificateSigningRequest" || !r.since(certificateGenerations))
	case "rbac.authorization.k8s.io", "coordination.k8s.io", "node.k8s.io", "apiregistration.k8s.io", "storage.k8s.io", "events.k8s.io":
		return kind.Builtin
	case "networking.k8s.io", "resource.k8s.io":
		return kind.Builtin && slices.Contains([]string{"IPAddress", "ServiceCIDR", "ResourceClaim", "ResourceClaimTemplate"}, kind.Kind)
	}
	return false
}

// checkServerMetadata reports the server's own fields, which an update cannot be the first to set.
// Nor can it change a grace period.
func (c cursor) checkServerMetadata(update Update) {
	for _, key := range [...]string{"uid", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		value, held := update.Written.Dig("metadata", key), update.Old.Dig("metadata", key)
		if key == "deletionGracePeriodSeconds" && c.since(gracePeriodsDropped) && update.Old.Dig("metadata", "deletionTimestamp").IsNull() && !held.IsUnknown() {
			held = nil // the server drops that of a new object
		}
		isChanged := key == "deletionGracePeriodSeconds" && !held.IsUnknown() && !tree.Equal(value, held)
		if value.IsNull() || value.IsUnknown() || !held.IsNull() && !isChanged {
			continue
		}
		if key != "uid" || value.Text() != "" && !mayBeUID(value) {
			c.collector.Errorf(diag.CodeValue, "is set, but belongs to the server").
				Below(diag.Key("metadata"), diag.Key(key)).WithHelp("remove it")
		}
	}
}

// mayBeUID is for a base that names no uid. The server has made one, and any UUID may be it.
func mayBeUID(value *tree.Value) bool {
	const uuidLength = 36
	return value.IsUnknown() || len(value.Text()) == uuidLength
}
