package rules

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/tree"
)

const crdDefinition = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinition"

// clusterUpdates are the update rules of metadata, and of the kinds that configure the cluster.
func clusterUpdates(t updateTable) {
	t.add(anyKind, restricted("metadata.finalizers", "", newItem()).when("while the object is being deleted, but for removals",
		func(root change) bool { return root.was.get("metadata", "deletionTimestamp").isSet() }).instead("add no finalizer"))

	const frozen = "once immutable is true"
	isFrozen := func(root change) bool { return root.was.get("immutable").isTrue() }
	hasFrozenData := func(root change) bool { // stringData stays apart from data only while either is unknown
		return isFrozen(root) && root.value.Get("stringData") == nil && root.was.value.Get("stringData") == nil
	}
	t.add("core.v1.ConfigMap core.v1.Secret", immutable("immutable").when("once it is true", isFrozen), immutable("data").when(frozen, hasFrozenData))
	t.add("core.v1.ConfigMap", immutable("binaryData").when(frozen, isFrozen))
	t.add("core.v1.Secret", immutable("type"))

	t.add("core.v1.ResourceQuota", restricted("spec.scopes", "", func(scopes change) (change, bool) {
		_, added := newItem()(scopes)
		_, dropped := newItem()(change{scopes.was, scopes.cursor})
		return scopes, added || dropped
	}))
	t.add("core.v1.Node", immutable("spec.podCIDRs").onceSet(), immutable("spec.providerID").onceSet(), immutable("spec.externalID"))
	t.add("rbac.v1.RoleBinding rbac.v1.ClusterRoleBinding", immutable("roleRef"))
	t.add("node.v1.RuntimeClass", immutable("handler"))
	t.add("scheduling.v1.PriorityClass", immutable("value"), immutable("preemptionPolicy"))

	t.add("certificates.v1.ClusterTrustBundle", immutable("spec.signerName"))
	t.add("certificates.v1.PodCertificateRequest resource.v1.ResourceClaim resource.v1.ResourceClaimTemplate "+
		"storagemigration.v1.StorageVersionMigration", immutable("spec"))
	t.add("resource.v1.ResourceSlice", immutable("spec.driver"), immutable("spec.nodeName"), immutable("spec.pool.name"))
	for _, field := range []string{
		"regarding", "related", "reason", "note", "type", "action", "eventTime", "reportingController", "reportingInstance",
		"deprecatedSource", "deprecatedFirstTimestamp", "deprecatedLastTimestamp", "deprecatedCount",
	} {
		t.add("events.v1.Event", immutable(field))
	}

	const established = "once the CRD is established"
	isEstablished := func(root change) bool { return IsEstablished(root.old) }
	t.add(crdDefinition, immutable("spec.group"), immutable("spec.names.plural"), immutable("spec.scope").when(established, isEstablished), immutable("spec.names.kind").when(established, isEstablished),
		restricted("spec.versions", "in that a version must stay while status.storedVersions has it", droppedStoredVersion).
			instead("keep the version, with storage: false, until you have migrated every object to the new storage version and taken it out of status.storedVersions"))
}

// hasCondition reports whether the status of an object has a condition that is true.
func hasCondition(object *tree.Value, name string) bool {
	return slices.ContainsFunc(object.Dig("status", "conditions").Items(), func(condition *tree.Value) bool {
		return condition.Get("type").Text() == name && condition.Get("status").Text() == "True"
	})
}

// IsEstablished reports whether a stored CRD is served. One without conditions is taken
// to be, since that takes a server only a moment.
func IsEstablished(crd *tree.Value) bool {
	return crd.Dig("status", "conditions").Len() == 0 || hasCondition(crd, "Established")
}

// droppedStoredVersion compares the names of a CRD's versions.
func droppedStoredVersion(versions change) (change, bool) {
	var inUse []string
	for _, name := range versions.rootChange().was.get("status", "storedVersions").items() {
		inUse = append(inUse, name.text())
	}
	names := func(list cursor) (cursor, []string) {
		var values []*tree.Value
		for _, version := range list.items() {
			values = append(values, tree.NewString(version.get("name").text(), tree.Pos{}))
		}
		list.value = tree.NewList(values, tree.Pos{})
		return list, list.value.Strings()
	}
	for _, version := range versions.was.items() {
		if version.get("storage").isTrue() {
			inUse = append(inUse, version.get("name").text())
		}
	}
	now, kept := names(versions.cursor)
	was, _ := names(versions.was)
	return change{now, was}, slices.ContainsFunc(inUse, func(name string) bool { return !slices.Contains(kept, name) })
}
