package rules

import (
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	storageClassAnnotation = "volume.beta.kubernetes.io/storage-class"
	mountOptionsAnnotation = "volume.beta.kubernetes.io/mount-options"
)

func storageRules(t table) {
	t.add("core.v1.PersistentVolume", required("spec", with("capacity", with("storage", positiveAmount), keys(oneOf("storage")))),
		whole(annotation(mountOptionsAnnotation, mountOptions)),
		whole(func(volume cursor) {
			name, _ := volume.objectName()
			initiatorRoom(volume.get("spec", "iscsi"), name, volume.get("spec", "iscsi", "targetPortal"))
		}))
	t.add("core.v1.PersistentVolumeClaim", required("spec"))
	t.add("core.v1.PersistentVolumeSpec core.v1.PersistentVolumeClaimSpec", required("accessModes", accessModes),
		optional("storageClassName", orEmpty(subdomain)))
	t.add("core.v1.PersistentVolumeSpec",
		optional("volumeAttributesClassName", subdomain).when(func(r *run) bool { return r.kind.Kind == "PersistentVolume" }),
		whole(persistentSource()),
		whole(func(spec cursor) {
			if spec.get("local").isSet() {
				spec.get("nodeAffinity").require("for a local volume")
			}
			if policy := spec.get("persistentVolumeReclaimPolicy"); policy.text() == "Recycle" {
				policy.expect(path.Clean(spec.get("hostPath", "path").text()) != "/", `another policy for the host's "/"`)
			}
		}),
		whole(func(spec cursor) {
			if !spec.get("csi").isSet() {
				spec.get("volumeAttributesClassName").forbid("except on a csi volume")
			}
		}))
	t.add("core.v1.VolumeNodeAffinity", required("required"))
	t.add("core.v1.PersistentVolumeClaimSpec",
		required("resources", func(c cursor) { c.get("requests").need("storage", positiveAmount) }),
		optional("selector", labelSelector),
		optional("volumeAttributesClassName", orEmpty(subdomain)),
		whole(dataSources))

	t.add("storage.v1.StorageClass", required("provisioner", caselessQualifiedName), optional("parameters", parameters),
		optional("reclaimPolicy", orEmpty(oneOf("Delete", "Retain"))),
		optional("allowedTopologies", uniqueBy("expressions", topologyIdentity)))
	t.add("core.v1.TopologySelectorTerm", required("matchLabelExpressions", unique("key")))
	t.add("core.v1.TopologySelectorLabelRequirement", required("key", qualifiedName), required("values", unique()))
	t.add("storage.v1.VolumeAttributesClass", required("driverName", caselessQualifiedName), required("parameters", parameters))
	t.add("storage.v1.CSIDriverSpec",
		optional("fsGroupPolicy", oneOf("ReadWriteOnceWithFSType", "File", "None")),
		optional("volumeLifecycleModes", each(oneOf("Persistent", "Ephemeral"))),
		optional("nodeAllocatableUpdatePeriodSeconds", atLeast(10)),
		optional("tokenRequests", uniqueBy("audience", func(c cursor) string { return "=" + c.get("audience").text() })),
		whole(func(spec cursor) {
			if !spec.get("tokenRequests").isSet() {
				spec.get("serviceAccountTokenInSecrets").forbid("without tokenRequests")
			}
		}))
	t.add("storage.v1.TokenRequest", optional("expirationSeconds", between(600, 1<<32)))
	t.add("storage.v1.CSIStorageCapacity", required("storageClassName", subdomain), optional("nodeTopology", labelSelector),
		optional("capacity", nonNegativeAmount))
	t.add("storage.v1.VolumeAttachment", required("spec"))
	t.add("storage.v1.VolumeAttachmentSpec", required("attacher", csiDriverName), required("nodeName", subdomain), required("source"))
	t.add("storage.v1.VolumeAttachmentSource", optional("persistentVolumeName", subdomain), optional("inlineVolumeSpec", inlineVolume),
		whole(exactlyOne("persistentVolumeName", "inlineVolumeSpec")))
}

func mountOptions(c cursor) {
	spec := c.root().get("spec")
	for source := range strings.FieldsSeq("awsElasticBlockStore azureDisk azureFile cephfs cinder gcePersistentDisk glusterfs iscsi nfs " +
		"photonPersistentDisk quobyte rbd vsphereVolume") {
		if spec.get(source).isSet() {
			return
		}
	}
	c.key().errorf("must not be set for this type of volume").WithHelp("use spec.mountOptions")
}

func inlineVolume(spec cursor) {
	const condition = "in an inline volume"
	spec.get("csi").require(condition)
	for _, field := range [...]string{"claimRef", "capacity", "nodeAffinity", "storageClassName"} {
		spec.get(field).forbid(condition)
	}
	spec.may("persistentVolumeReclaimPolicy", oneOf("Retain"))
	spec.may("volumeMode", oneOf("Filesystem"))
}

// persistentSource lets flexVolume stand beside another source, which the
// server overlooks for about half of them.
func persistentSource() check {
	others := strings.Fields(sharedSources + " local")
	all := append(slices.Clip(others), "flexVolume")
	besideFlex := strings.Fields("flexVolume azureFile vsphereVolume photonPersistentDisk portworxVolume azureDisk scaleIO local storageos csi")
	return func(spec cursor) {
		if spec.choice(others) == "" {
			atLeastOneOf(spec, all...)
		}
		spec.choice(besideFlex)
	}
}

func accessModes(list cursor) {
	if list.has("ReadWriteOncePod") && (list.has("ReadWriteOnce") || list.has("ReadOnlyMany") || list.has("ReadWriteMany")) {
		list.errorf(`has "ReadWriteOncePod", so it must have no other mode`)
	}
}

func dataSources(spec cursor) {
	source, reference := spec.get("dataSource"), spec.get("dataSourceRef")
	isClaim := spec.kind.Kind == "PersistentVolumeClaim"
	if isClaim && reference.get("namespace").text() != "" {
		return // dropped, while references across namespaces are off
	}
	if isClaim && !reference.isSet() {
		kind, group := source.get("kind").text(), source.get("apiGroup").text()
		if (kind != "PersistentVolumeClaim" || group != "") && (kind != "VolumeSnapshot" || group != "snapshot.storage.k8s.io") {
			return // any other dataSource is dropped
		}
	}
	spec.may("dataSource", dataSource)
	spec.may("dataSourceRef", dataSource)
	if reference.get("namespace").text() != "" {
		reference.may("namespace", dnsLabel)
		source.forbid("when dataSourceRef has a namespace")
	} else if source.isSet() && reference.isSet() {
		for _, field := range [...]string{"apiGroup", "kind", "name"} {
			own, other := source.get(field), reference.get(field)
			own.expect(own.text() == other.text() && own.isSet() == other.isSet(), "the same as in dataSourceRef")
		}
	}
}

func dataSource(c cursor) {
	c.need("name")
	c.need("kind")
	if kind := c.get("kind"); c.get("apiGroup").text() == "" {
		kind.expect(kind.text() == "PersistentVolumeClaim", `"PersistentVolumeClaim" when there is no apiGroup`)
	} else {
		c.get("apiGroup").waivable("group of a data source", subdomain)
	}
}

func parameters(c cursor) {
	size := 0
	for _, field := range c.value.Fields() {
		size += len(field.Key) + len(field.Value.Text())
	}
	c.each(func(entry cursor) { notEmpty(entry.key()) })
	if c.value.Len() > 512 || size > 256<<10 {
		c.errorf("has %d entries and %d bytes, but must have at most 512 and 262144", c.value.Len(), size)
	}
}

func topologyIdentity(term cursor) string {
	expressions := map[string]bool{}
	for _, expression := range term.get("matchLabelExpressions").items() {
		var values []string
		for _, value := range expression.get("values").items() {
			values = append(values, value.text())
		}
		slices.Sort(values)
		expressions[expression.get("key").text()+"="+strings.Join(values, "\x00")] = true
	}
	return "=" + strings.Join(slices.Sorted(maps.Keys(expressions)), "\n")
}
