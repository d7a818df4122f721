package rules

import (
	"net"
	"regexp"
	"strings"
	"sync"
)

// volumeDriverRules are those of the volume sources that reach outside the cluster.
func volumeDriverRules(t table) {
	// Most have one definition for pods and one for PersistentVolumes.
	both := func(name string, rules ...rule) {
		t.add("core.v1."+name+"VolumeSource core.v1."+name+"PersistentVolumeSource", rules...)
	}
	both("AzureFile", required("secretName"), required("shareName"))
	both("CephFS", required("monitors"))
	both("Cinder", required("volumeID"), optional("secretRef", with("name")))
	both("CSI", required("driver", csiDriverName))
	both("Flex", required("driver"), optional("options", keys(flexOption)))
	both("Glusterfs", required("endpoints"), required("path"))
	both("ISCSI", required("targetPortal"), required("iqn", iscsiName), optional("initiatorName", iscsiName),
		optional("lun", between(0, 255)), whole(chapSecret))
	both("RBD", required("monitors"), required("image"))
	both("ScaleIO", required("gateway"), required("system"), required("volumeName"))
	both("StorageOS", required("volumeName", dnsLabel), optional("volumeNamespace", dnsLabel), optional("secretRef", with("name")))

	t.add("core.v1.AzureFilePersistentVolumeSource", optional("secretNamespace", notEmpty))
	t.add("core.v1.GlusterfsPersistentVolumeSource", optional("endpointsNamespace", dnsLabel))
	t.add("core.v1.ISCSIPersistentVolumeSource", optional("secretRef", with("name")))
	t.add("core.v1.CinderPersistentVolumeSource core.v1.StorageOSPersistentVolumeSource", optional("secretRef", with("namespace")))
	t.add("core.v1.CSIVolumeSource", optional("nodePublishSecretRef", with("name", subdomain)))
	secret := []check{with("name", subdomain), with("namespace", dnsLabel)}
	t.add("core.v1.CSIPersistentVolumeSource", required("volumeHandle"),
		optional("controllerPublishSecretRef", secret...), optional("controllerExpandSecretRef", secret...),
		optional("nodePublishSecretRef", secret...), optional("nodeExpandSecretRef", secret...))

	t.add("core.v1.AWSElasticBlockStoreVolumeSource", required("volumeID"), optional("partition", between(0, 255)))
	t.add("core.v1.AzureDiskVolumeSource", required("diskName"), required("diskURI"), whole(azureDiskURI))
	t.add("core.v1.FCVolumeSource", whole(exactlyOne("targetWWNs", "wwids"), func(c cursor) {
		if c.get("targetWWNs").isSet() {
			c.need("lun", between(0, 255))
		}
	}))
	t.add("core.v1.FlockerVolumeSource", whole(exactlyOne("datasetName", "datasetUUID")),
		optional("datasetName", func(c cursor) { c.expect(!strings.Contains(c.text(), "/"), `a name without "/"`) }))
	t.add("core.v1.GCEPersistentDiskVolumeSource", required("pdName"), optional("partition", between(0, 255)))
	t.add("core.v1.LocalVolumeSource", required("path", noBacksteps))
	t.add("core.v1.NFSVolumeSource", required("server"), required("path", absolutePath))
	t.add("core.v1.PhotonPersistentDiskVolumeSource", required("pdID"))
	t.add("core.v1.PortworxVolumeSource", required("volumeID"))
	t.add("core.v1.QuobyteVolumeSource", required("registry", quobyteRegistry), required("volume"), optional("tenant", maxLength(64)))
	t.add("core.v1.VsphereVirtualDiskVolumeSource", required("volumePath"))
}

func isDriverName(text string) bool { return len(text) <= 63 && isSubdomain(strings.ToLower(text)) }

func csiDriverName(c cursor) {
	c.expect(isDriverName(c.text()), `a driver name: at most 63 letters, digits, "-" and ".", such as "disk.example.com"`)
}

func flexOption(key cursor) {
	prefix, _, _ := strings.Cut(key.text(), "/")
	key.expect(!isReservedDomain(prefix), "outside kubernetes.io and k8s.io, which are reserved")
}

func isReservedDomain(domain string) bool {
	domain = "." + strings.ToLower(domain)
	return strings.HasSuffix(domain, ".kubernetes.io") || strings.HasSuffix(domain, ".k8s.io")
}

var iscsiNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^iqn\.\d{4}-\d\d\.[[:alnum:].-]+:[^,;*&$|\s]+$|^eui.[[:alnum:]]{16}$|^naa.[[:alnum:]]{32}$`)
})

func iscsiName(c cursor) {
	c.expect(iscsiNames().MatchString(c.text()), `an iSCSI name such as "iqn.2030-01.com.example:disk", or one that starts with "eui." or "naa."`)
}

// initiatorRoom checks the name that the kubelet makes for a volume's own iSCSI interface.
func initiatorRoom(iscsi cursor, volumeName string, guilty cursor) {
	if iscsi.get("initiatorName").isSet() {
		guilty.expect(len(volumeName)+len(iscsi.get("targetPortal").text()) < 64,
			"short enough for the volume's name and targetPortal to take at most 63 characters, since there is an initiatorName")
	}
}

func chapSecret(c cursor) {
	if c.get("chapAuthDiscovery").isTrue() || c.get("chapAuthSession").isTrue() {
		c.get("secretRef").require("for CHAP authentication")
	}
}

func azureDiskURI(disk cursor) {
	uri := disk.get("diskURI")
	if !uri.isSet() {
		return
	}
	if disk.get("kind").text() == "Managed" {
		uri.expect(strings.HasPrefix(uri.text(), "/subscriptions/"), `a path that starts with "/subscriptions/" for a managed disk`)
	} else {
		uri.expect(strings.HasPrefix(uri.text(), "https://"), `a URL that starts with "https://", unless kind is "Managed"`)
	}
}

func quobyteRegistry(c cursor) {
	for address := range strings.SplitSeq(c.text(), ",") {
		_, _, err := net.SplitHostPort(address)
		c.expect(err == nil, "HOST:PORT, or several with commas between them")
	}
}
