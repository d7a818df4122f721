package rules

import (
	"crypto/tls"
	"net/netip"
	"slices"
	"strings"

	"github.com/morphcheck/morphcheck/internal/server/features"
	"github.com/morphcheck/morphcheck/internal/tree"
)

// The third table holds the server's warnings. Its rows are keyed by kind, since the
// server warns of a field in one kind and not in another, and only of what it accepts.

func (c cursor) checkWarnings() {
	if c.errors > 0 {
		return
	}
	c.applyAll(c.tables.warnings[anyKind])
	if c.kind.Builtin {
		c.applyAll(c.tables.warnings[c.kind.Root.Definition])
	}
}

// below runs checks on a field further down, given as keys with dots between them,
// and on each item of any list on the way or at its end.
func below(path string, checks ...check) check {
	key, rest, goesOn := strings.Cut(path, ".")
	if goesOn {
		checks = []check{below(rest, checks...)}
	}
	return within(key, func(c cursor) {
		if c.value.Kind() == tree.List {
			c.each(checks...)
		} else {
			c.try(checks...)
		}
	})
}

func warn(message string) check { return func(c cursor) { c.key().warnf("%s", message) } }

// annotation runs a check on an annotation, even on an empty one.
func annotation(key string, check check) check {
	return func(object cursor) {
		if object.value.Dig("metadata", "annotations", key) != nil {
			check(object.get("metadata", "annotations", key))
		}
	}
}

// unlessManagedBy leaves out the objects that one of Kubernetes' own controllers has written.
func unlessManagedBy(label string, controllers ...string) func(*run) bool {
	return func(r *run) bool {
		return !slices.Contains(controllers, r.resource.Dig("metadata", "labels", label).Text())
	}
}

func metadataWarnings(t table) {
	t.add(anyKind,
		optional("metadata", within("finalizers", each(unprefixedFinalizer))).when(func(r *run) bool { return !r.kind.Root.GoTyped }),
		optional("metadata", within("ownerReferences", repeatedOwners)).onCreate())
	t.add("core.v1.Pod core.v1.ReplicationController apps.v1.Deployment apps.v1.ReplicaSet batch.v1.Job batch.v1.CronJob",
		whole(func(c cursor) {
			if name, field := c.objectName(); !isDNSLabel(name) {
				field.warnf("goes into the host names of pods, so it should have no dots and at most 63 characters")
			}
		}).onCreate())
}

func unprefixedFinalizer(c cursor) {
	if !isStandardFinalizer(c.text()) && !c.rootChange().was.get("metadata", "finalizers").has(c.text()) {
		c.warnf(`is %s, but should have a prefix, such as "example.com/cleanup", so that it clashes with no other`, c.show())
	}
}

func repeatedOwners(list cursor) {
	if list.value.Len() < 2 {
		return
	}
	var seen textSet
	list.each(func(owner cursor) {
		if !owner.value.HasUnknown() && seen.repeats(string(owner.value.AppendIdentity(nil))) {
			owner.warnf("repeats an earlier owner, and is dropped")
		}
	})
}

func networkWarnings(t table) {
	t.add("core.v1.Service",
		whole(annotation(topologyHintsAnnotation, warn(`is deprecated: use "`+topologyModeAnnotation+`"`))),
		optional("spec", below("clusterIP", unusualAddress), func(spec cursor) {
			if addresses := spec.get("clusterIPs"); addresses.value.Len() > 1 { // the first is clusterIP
				unusualAddress(addresses.item(1))
			}
		}),
		optional("spec", below("externalIPs", unusualAddress), below("loadBalancerIP", unusualAddress), below("loadBalancerSourceRanges", unusualRange)),
		optional("spec", ignoredWhenHeadless).from(headlessWarnings),
		optional("spec", ignoredForType),
		optional("spec", within("trafficDistribution", func(c cursor) {
			if c.text() == "PreferClose" {
				c.warnf(`is "PreferClose", which is deprecated: use "PreferSameZone"`)
			}
		})).from(preferCloseWarning))
	t.add("core.v1.Endpoints",
		whole(below("subsets.addresses.ip", unusualAddress), below("subsets.notReadyAddresses.ip", unusualAddress)).
			from(addressWarnings).when(unlessManagedBy("endpoints.kubernetes.io/managed-by", "endpoint-controller")))
	t.add("discovery.v1.EndpointSlice",
		optional("addressType", func(c cursor) {
			if c.text() == "FQDN" {
				c.warnf(`is "FQDN", which is deprecated`)
			}
		}).onCreate(),
		whole(below("endpoints.addresses", unusualAddress)).from(addressWarnings).when(unlessManagedBy(
			"endpointslice.kubernetes.io/managed-by", "endpointslice-controller.k8s.io", "endpointslicemirroring-controller.k8s.io")))
	t.add("networking.v1.Ingress", whole(annotation(ingressClassAnnotation, func(c cursor) {
		if !c.root().get("spec", "ingressClassName").isSet() {
			c.key().warnf("is deprecated: use spec.ingressClassName")
		}
	})).onCreate())
	ranges := []check{below("cidr", unusualRange), below("except", unusualRange)}
	t.add("networking.v1.NetworkPolicy",
		optional("spec", below("ingress.from.ipBlock", ranges...), below("egress.to.ipBlock", ranges...)).from(addressWarnings))
}

func unusualAddress(c cursor) {
	if address, err := netip.ParseAddr(c.text()); err == nil && (address.Is4() || address.Is4In6() && !c.since(addressWarnings)) {
		return
	}
	if ip := c.ip(); ip != nil && ip.String() != c.text() {
		c.warnSpelling(ip.String())
	}
}

func unusualRange(c cursor) {
	prefix, err := netip.ParsePrefix(c.text())
	if err == nil && (prefix == prefix.Masked() && prefix.Addr().Is4() || !c.since(addressWarnings) && prefix.String() == c.text()) {
		return
	}
	switch network := c.network(); {
	case err == nil && prefix != prefix.Masked():
		c.warnf("is %s, which has bits set beyond its prefix length, so it may mean a range or one address", c.show())
	case network != nil && network.String() != c.text():
		c.warnSpelling(network.String())
	}
}

func (c cursor) warnSpelling(standard string) {
	if finding := c.warnf("is %s, which is not the standard spelling, and a later release may refuse it", c.show()); !c.value.IsSensitive() {
		finding.Suggest(standard)
	}
}

func isHeadless(spec cursor) bool { return spec.get("clusterIP").text() == "None" }

func ignoredWhenHeadless(spec cursor) {
	if !isHeadless(spec) {
		return
	}
	const ignored = `is ignored when clusterIP is "None"`
	spec.may("loadBalancerIP", warn(ignored))
	spec.may("externalIPs", warn(ignored))
	if affinity := spec.get("sessionAffinity"); affinity.text() == "ClientIP" {
		affinity.key().warnf(ignored)
	}
}

func ignoredForType(spec cursor) {
	if spec.get("type").text() == "ExternalName" {
		spec.may("externalIPs", warn(`is ignored when type is "ExternalName"`))
		return
	}
	spec.may("externalName", warn(`is ignored unless type is "ExternalName"`))
	if spec.since(externalIPsWarning) && !isHeadless(spec) {
		spec.may("externalIPs", warn("is deprecated, and some clusters do not implement it"))
	}
}

func storageWarnings(t table) {
	t.add("core.v1.PersistentVolume core.v1.PersistentVolumeClaim",
		whole(annotation(storageClassAnnotation, warn("is deprecated: use spec.storageClassName"))))
	t.add("core.v1.PersistentVolume",
		whole(annotation(mountOptionsAnnotation, warn("is deprecated: use spec.mountOptions"))),
		optional("spec", within("persistentVolumeReclaimPolicy", func(c cursor) {
			if c.text() == "Recycle" {
				c.warnf(`is "Recycle", which is deprecated: use dynamic provisioning`)
			}
		})),
		optional("spec", below("nodeAffinity.required.nodeSelectorTerms.matchExpressions.key", deprecatedNodeLabel)),
		optional("spec", removedDrivers("flocker", "quobyte")))
	t.add("core.v1.PersistentVolumeClaim", optional("spec", claimSizes))
	t.add("storage.v1.StorageClass", whole(below("allowedTopologies.matchLabelExpressions.key", deprecatedNodeLabel)))
	t.add("storage.v1.CSIStorageCapacity",
		optional("nodeTopology", below("matchExpressions.key", deprecatedNodeLabel), within("matchLabels", keys(deprecatedNodeLabel))))
	t.add("storage.v1.CSIDriver", optional("spec", func(spec cursor) {
		if spec.get("tokenRequests").isSet() && !spec.get("serviceAccountTokenInSecrets").isSet() {
			spec.get("tokenRequests").key().warnf("may leak tokens into logs: set serviceAccountTokenInSecrets")
		}
	}).gated(features.CSIServiceAccountTokenSecrets).when(changed("spec", "tokenRequests")))
}

func clusterWarnings(t table) {
	t.add("core.v1.Secret", whole(keyPair))
	t.add("core.v1.ServiceAccount", whole(annotation(mountableSecretsAnnotation, func(c cursor) {
		if c.old.Dig("metadata", "annotations", mountableSecretsAnnotation) == nil {
			c.key().warnf("is deprecated: keep Secrets apart in namespaces of their own")
		}
	})).from(mountableSecretsWarning))
	t.add("core.v1.Node", optional("spec", within("externalID", warn("is deprecated, and nothing reads it"))),
		optional("spec", func(spec cursor) { eachPodRange(spec, unusualRange) }).from(addressWarnings))
	t.add("core.v1.ResourceQuota", optional("spec", within("hard", each(requestAboveLimit))).from(quotaWarning).onCreate())
	t.add("node.v1.RuntimeClass", optional("scheduling", within("nodeSelector", keys(deprecatedNodeLabel))))
	t.add("resource.v1.ResourceSlice", optional("spec", within("driver", func(c cursor) {
		if c.text() != strings.ToLower(c.text()) {
			c.warnf("is %s, but should be in lower case", c.show())
		}
	})).from(driverCaseWarning))
	t.add("resource.v1.DeviceTaintRule", optional("spec", within("deviceSelector", func(c cursor) {
		if !c.get("driver").isSet() && !c.get("pool").isSet() && !c.get("device").isSet() && !c.get("all").isSet() {
			c.warnf("is empty, so it taints every device of the cluster").WithHelp("if that is meant, set all to true")
		}
	})).from(emptyDeviceSelectorWarning))
	t.add(admissionKinds, whole(func(c cursor) {
		if name := c.get("metadata", "name"); strings.HasSuffix(name.text(), staticSuffix) {
			name.warnf("ends in %q, which is reserved for the server's own files", staticSuffix)
		}
	}).from(staticNames))
	t.add(webhookKinds, whole(below("webhooks.rules", unreachableReviews)).gated(features.ExcludeAdmissionWebhookVirtualResources))
}

const mountableSecretsAnnotation = "kubernetes.io/enforce-mountable-secrets" //nolint:gosec // a key, and no credential

func keyPair(secret cursor) {
	if secret.get("type").text() != "kubernetes.io/tls" {
		return
	}
	entry, certificate := secretEntry(secret, "tls.crt")
	_, key := secretEntry(secret, "tls.key")
	if _, err := tls.X509KeyPair(certificate, key); err != nil { // its text may quote the Secret
		entry.warnf(`must be a certificate in PEM, with its private key in "tls.key", for the Secret to be of use`)
	}
}

func requestAboveLimit(request cursor) {
	hard := request.root().get("spec", "hard")
	name, prefixed := strings.CutPrefix(request.name(), "requests.")
	switch {
	case name != "cpu" && name != "memory" && (!prefixed || name != "ephemeral-storage"):
	case !prefixed && hard.get("requests."+name).exists():
	case hard.get("limits."+name).exists() && request.quantity().Cmp(hard.get("limits."+name).quantity()) > 0:
		request.warnf("is %s, but should be at most limits.%s", request.show(), name)
	}
}

func unreachableReviews(rule cursor) {
	groups, resources := rule.get("apiGroups"), rule.get("resources")
	resources.each(func(c cursor) {
		var group string
		switch c.text() {
		case "selfsubjectreviews", "tokenreviews":
			group = "authentication.k8s.io"
		case "localsubjectaccessreviews", "selfsubjectaccessreviews", "selfsubjectrulesreviews", "subjectaccessreviews":
			group = "authorization.k8s.io"
		default:
			return
		}
		if groups.has(group) && !resources.has("*") {
			c.warnf("is %s, which the server sends to no webhook", c.show())
		}
	})
}
