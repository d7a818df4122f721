package rules

import "strings"

// sharedSources are the sources of both a pod's volume and a PersistentVolume.
const sharedSources = "hostPath csi nfs iscsi fc awsElasticBlockStore azureDisk azureFile cephfs cinder flocker " +
	"gcePersistentDisk glusterfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume"

func volumeRules(t table) {
	t.add("core.v1.Volume", required("name", dnsLabel),
		whole(atMostOne(strings.Fields(sharedSources+" flexVolume configMap secret emptyDir persistentVolumeClaim projected downwardAPI ephemeral gitRepo image")...)),
		whole(func(volume cursor) {
			volume.may("iscsi", func(iscsi cursor) { initiatorRoom(iscsi, volume.get("name").text(), volume.get("name")) })
		}))
	t.add("core.v1.EmptyDirVolumeSource", optional("sizeLimit", nonNegativeAmount), optional("mode", between(0, 0o1777)))
	t.add("core.v1.HostPathVolumeSource", required("path", noBacksteps))
	t.add("core.v1.GitRepoVolumeSource", required("repository"), optional("directory", relativePath))
	t.add("core.v1.PersistentVolumeClaimVolumeSource", required("claimName"))
	t.add("core.v1.ImageVolumeSource", whole(func(c cursor) {
		if c.isPod() || c.since(templateImageVolumes) {
			c.waivable("reference of an image", with("reference"))
		}
	}))
	t.add("core.v1.SecretVolumeSource", required("secretName"))
	t.add("core.v1.ConfigMapVolumeSource core.v1.ConfigMapProjection core.v1.SecretProjection", required("name"))
	t.add("core.v1.SecretVolumeSource core.v1.ConfigMapVolumeSource core.v1.DownwardAPIVolumeSource core.v1.ProjectedVolumeSource",
		optional("defaultMode", fileMode), optional("defaultUser", unixID))
	t.add("core.v1.KeyToPath core.v1.DownwardAPIVolumeFile core.v1.ServiceAccountTokenProjection core.v1.ClusterTrustBundleProjection "+
		"core.v1.PodCertificateProjection", optional("user", unixID))
	t.add("core.v1.KeyToPath core.v1.DownwardAPIVolumeFile", required("path", volumeFile), optional("mode", fileMode))
	t.add("core.v1.KeyToPath", required("key"))
	t.add("core.v1.DownwardAPIVolumeFile",
		optional("fieldRef", within("fieldPath", podField("metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"))),
		optional("resourceFieldRef", with("containerName")), whole(exactlyOne("fieldRef", "resourceFieldRef")))
	t.add("core.v1.ProjectedVolumeSource", optional("sources", projectedPaths))
	t.add("core.v1.VolumeProjection",
		whole(atMostOne("secret", "configMap", "downwardAPI", "serviceAccountToken", "clusterTrustBundle", "podCertificate")))
	t.add("core.v1.ServiceAccountTokenProjection", required("path", waivable("token path", volumeFile)), optional("expirationSeconds", between(600, 1<<32)))
	t.add("core.v1.EphemeralVolumeSource", required("volumeClaimTemplate"))
	t.add("core.v1.PersistentVolumeClaimTemplate", required("spec"), optional("metadata", templateMetadata, onlyLabelsAndAnnotations))
}

func onlyLabelsAndAnnotations(meta cursor) {
	for _, field := range meta.value.Fields() {
		if field.Key != "labels" && field.Key != "annotations" {
			meta.get(field.Key).forbidEvenEmpty("in a claim template, which takes only labels and annotations")
		}
	}
}

func fileMode(c cursor) {
	if mode := c.int(); mode < 0 || mode > 0o777 {
		c.must("between 0 and 511, which is 0777 in octal").WithHelp("YAML reads 0644 as octal; in JSON and HCL write 420")
	}
}

// eachVolumeFile runs a check on the path of each file of a volume or a projection, but for a token's.
func eachVolumeFile(source cursor, check check) {
	for _, field := range source.value.Fields() {
		switch field.Key {
		case "secret", "configMap", "downwardAPI":
			source.get(field.Key, "items").each(func(item cursor) { item.may("path", check) })
		case "clusterTrustBundle", "podCertificate":
			for _, key := range [...]string{"path", "credentialBundlePath", "keyPath", "certificateChainPath"} {
				source.get(field.Key).may(key, check)
			}
		}
	}
}

func projectedPaths(sources cursor) {
	var paths textSet
	sources.each(func(source cursor) {
		eachVolumeFile(source, func(path cursor) {
			if paths.repeats(path.text()) {
				path.errorf("is %s again, but must be unique", path.show())
			}
		})
	})
}

// mountedVolumes checks that each mount and device names a volume of the pod.
func mountedVolumes(spec cursor) {
	var volumes, claims, images textSet
	for _, volume := range spec.get("volumes").items() {
		name := volume.get("name").text()
		volumes.repeats(name)
		isClaim := volume.value.Get("persistentVolumeClaim") != nil || volume.value.Get("ephemeral") != nil
		if volume.value.IsOpen() || isClaim && !volume.isDroppedVolume() {
			claims.repeats(name)
		}
		if !volume.value.Get("image").IsNull() {
			images.repeats(name)
		}
	}
	if spec.kind.Kind == "StatefulSet" {
		templates := spec.root().get("spec", "volumeClaimTemplates")
		volumes.collect(templates, "metadata", "name")
		claims.collect(templates, "metadata", "name")
	}
	eachContainer(spec, func(c cursor) {
		c.get("volumeMounts").each(func(mount cursor) {
			name := mount.get("name")
			if volumes.refer(name, "the name of one of the pod's volumes"); images.has(name.text()) {
				mount.get("bindMountOptions").forbid("for an image volume")
			}
		})
		c.get("volumeDevices").each(func(device cursor) {
			claims.refer(device.get("name"), "the name of a persistentVolumeClaim or ephemeral volume of the pod")
		})
	})
}

// ephemeralClaimNames checks the claims that are named after a Pod and its ephemeral volumes.
func ephemeralClaimNames(pod cursor) {
	volumes := pod.get("spec", "volumes")
	var generated textSet
	volumes.each(func(volume cursor) {
		if volume.get("ephemeral").isSet() && !volume.isDroppedVolume() {
			podName, _ := pod.objectName()
			name := volume.get("name")
			claim := podName + "-" + name.text()
			name.expect(isSubdomain(claim), "short enough for the pod's name, a dash and it to fit in 253 characters")
			if !pod.readUnknown {
				generated.repeats(claim)
			}
		}
	})
	volumes.each(func(volume cursor) {
		claim := volume.get("persistentVolumeClaim", "claimName")
		claim.expect(!generated.has(claim.text()), "another claim than that of one of the pod's ephemeral volumes")
	})
}
