package typed

import (
	"slices"

	"github.com/morphcheck/morphcheck/internal/tree"
)

// A key of these tables is the last word of an API definition's name, a dot, and a
// name in that definition. "*" stands for any definition. Where two have one name, the group and version come first.

// renamed holds the attributes that the naming rule does not find.
var renamed = map[string]string{
	"AzureDiskVolumeSource.data_disk_uri":            "diskURI",
	"DaemonSetSpec.strategy":                         "updateStrategy",
	"GlusterfsPersistentVolumeSource.endpoints_name": "endpoints",
	"GlusterfsVolumeSource.endpoints_name":           "endpoints",
	"Secret.binary_data":                             "data",
	"Secret.binary_data_wo":                          "data",
	"Secret.data":                                    "stringData",
	"Secret.data_wo":                                 "stringData",
	"StorageClass.storage_provisioner":               "provisioner",
	"RBDVolumeSource.ceph_monitors":                  "monitors",
	"RBDVolumeSource.rados_user":                     "user",
	"RBDVolumeSource.rbd_image":                      "image",
	"RBDVolumeSource.rbd_pool":                       "pool",
	"RBDPersistentVolumeSource.ceph_monitors":        "monitors",
	"RBDPersistentVolumeSource.rados_user":           "user",
	"RBDPersistentVolumeSource.rbd_image":            "image",
	"RBDPersistentVolumeSource.rbd_pool":             "pool",
	"Endpoint.condition":                             "conditions",
}

// inlined holds the blocks that the API has no level for.
var inlined = setOf("PersistentVolumeSpec.persistent_volume_source", "LabelSelector.label_selector")

// notSent holds the attributes that never reach the server, besides "id", "timeouts" and "wait_*".
var notSent = setOf(
	"*.status", "ObjectMeta.generation", "ObjectMeta.resource_version", "ObjectMeta.uid", "ObjectMeta.self_link",
	"CertificateSigningRequest.auto_approve", "CertificateSigningRequest.certificate", "Pod.target_state",
	"Secret.binary_data_wo_revision", "Secret.data_wo_revision", "ServiceAccount.default_secret_name",
	"autoscaling.v1.HorizontalPodAutoscalerSpec.behavior", "autoscaling.v1.HorizontalPodAutoscalerSpec.metric", // either makes it v2beta2
	"autoscaling.v2.HorizontalPodAutoscalerSpec.target_cpu_utilization_percentage",
	// The provider shares these blocks between a pod and a PersistentVolume, and reads them only for the second.
	"Volume.ceph_fs", "Volume.local", "AzureFileVolumeSource.secret_namespace", "LocalObjectReference.namespace",
)

// sent holds the exceptions to notSent.
var sent = setOf("PodFailurePolicyOnPodConditionsPattern.status")

// integersAsText are integers of the API that the provider declares as strings.
var integersAsText = setOf(
	"DeploymentSpec.replicas", "StatefulSetSpec.replicas", "JobSpec.ttlSecondsAfterFinished", "Toleration.tolerationSeconds",
	"*.runAsUser", "*.runAsGroup", "*.fsGroup", "*.mode", "*.defaultMode", "discovery.v1.EndpointPort.port",
)

// defaults are what the provider sends for an attribute that is not set, where the server would store something else.
// A zero among them is sent only if something in its block is set, or has a default that is no zero.
var defaults = map[string]map[string]any{
	"AzureDiskVolumeSource":         {"fsType": "", "readOnly": false},
	"ConfigMap":                     {"immutable": false},
	"ConfigMapEnvSource":            {"optional": false},
	"ConfigMapKeySelector":          {"optional": false},
	"ConfigMapProjection":           {"optional": false},
	"ConfigMapVolumeSource":         {"optional": false, "defaultMode": 0o644},
	"CSIVolumeSource":               {"fsType": "", "readOnly": false},
	"EndpointConditions":            {"ready": false, "serving": false, "terminating": false},
	"HPAScalingRules":               {"selectPolicy": "", "stabilizationWindowSeconds": 0},
	"HTTPIngressPath":               {"pathType": "ImplementationSpecific"},
	"JobSpec":                       {"backoffLimit": 6, "backoffLimitPerIndex": 0, "completions": 1, "manualSelector": false, "maxFailedIndexes": 0, "parallelism": 1},
	"PodDNSConfigOption":            {"value": ""},
	"PodSecurityContext":            {"runAsNonRoot": false},
	"PodSpec":                       {"automountServiceAccountToken": true, "enableServiceLinks": true, "shareProcessNamespace": false},
	"ResourceFieldSelector":         {"divisor": "1"},
	"SeccompProfile":                {"type": "Unconfined", "localhostProfile": ""},
	"SecretEnvSource":               {"optional": false},
	"SecretKeySelector":             {"optional": false},
	"SecretProjection":              {"optional": false},
	"SecretVolumeSource":            {"optional": false, "defaultMode": 0o644},
	"SecurityContext":               {"allowPrivilegeEscalation": true, "privileged": false, "readOnlyRootFilesystem": false, "runAsNonRoot": false},
	"ServiceAccount":                {"automountServiceAccountToken": true},
	"StatefulSetSpec":               {"revisionHistoryLimit": 0},
	"StorageClass":                  {"allowVolumeExpansion": true},
	"Subject":                       {"namespace": "default"},
	"Toleration":                    {"operator": "Equal"},
	"TopologySpreadConstraint":      {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"},
	"VolumeMount":                   {"mountPropagation": "None"},
	"WindowsSecurityContextOptions": {"gmsaCredentialSpec": "", "gmsaCredentialSpecName": "", "hostProcess": false, "runAsUserName": ""},
}

// defaultsWithin are further defaults of a block that stands somewhere within a definition.
var defaultsWithin = []struct {
	outer, inner, field string
	value               any
}{
	{"JobSpec", "PodSpec", "restartPolicy", "Never"},
	{"ReplicationControllerSpec", "PodSpec", "terminationGracePeriodSeconds", 0},
	{"PersistentVolumeClaim", "ObjectMeta", "namespace", "default"},
	{"PersistentVolumeSpec", "ObjectReference", "namespace", "default"},
	{"Endpoint", "ObjectReference", "namespace", "default"},
}

// zeroIsUnset holds the optional fields whose zero the provider does not send, though the server could tell it from none.
var zeroIsUnset = setOf(
	"*.activeDeadlineSeconds", "CronJobSpec.startingDeadlineSeconds", "JobSpec.completions", "TopologySpreadConstraint.minDomains",
	"NetworkPolicyPort.endPort", "HorizontalPodAutoscalerSpec.minReplicas", "HorizontalPodAutoscalerSpec.targetCPUUtilizationPercentage",
	"MetricTarget.averageUtilization", "MetricTarget.averageValue", "MetricTarget.value",
	"CertificateSigningRequestSpec.expirationSeconds", "Secret.immutable",
)

// zeroIsRefused holds the integers that the provider refuses as 0 in code, where the server would take that for none.
var zeroIsRefused = setOf(
	"*.activeDeadlineSeconds", "JobSpec.completions", "StatefulSetSpec.revisionHistoryLimit", "TopologySpreadConstraint.minDomains",
	"ContainerPort.hostPort", "ServiceSpec.healthCheckNodePort",
	"Probe.failureThreshold", "Probe.periodSeconds", "Probe.successThreshold", "Probe.timeoutSeconds",
)

// onlyIf holds the fields that the provider sends only if a field beside them has one value.
var onlyIf = map[string]struct{ field, value string }{
	"JobSpec.backoffLimitPerIndex":              {"completionMode", "Indexed"},
	"JobSpec.maxFailedIndexes":                  {"completionMode", "Indexed"},
	"MetricTarget.averageUtilization":           {"type", "Utilization"},
	"MetricTarget.averageValue":                 {"type", "AverageValue"},
	"MetricTarget.value":                        {"type", "Value"},
	"SeccompProfile.localhostProfile":           {"type", "Localhost"},
	"ServiceSpec.allocateLoadBalancerNodePorts": {"type", "LoadBalancer"},
	"ServiceSpec.loadBalancerClass":             {"type", "LoadBalancer"},
}

// sets holds the lists that the provider declares as sets, each with what ends an item in the text that it hashes.
var sets = map[string]string{
	"*.accessModes": "", "*.monitors": "", "*.mountOptions": "", "CertificateSigningRequestSpec.usages": "", "FCVolumeSource.targetWWNs": "",
	"LabelSelectorRequirement.values": "", "NodeSelectorRequirement.values": "", "PodAffinityTerm.namespaces": "", "ResourceQuotaSpec.scopes": "",
	"PodSecurityContext.supplementalGroups": ";", "ScopedResourceSelectorRequirement.values": ";", "ServiceSpec.externalIPs": ";",
	"ServiceSpec.loadBalancerSourceRanges": ";", "TopologySelectorLabelRequirement.values": ";", "TopologySpreadConstraint.matchLabelKeys": ";",
}

// setSuffix is sets for a field within a kind. A Role's rules are sets and a ClusterRole's are not, and an admission policy has none.
func setSuffix(kind string, a Attribute) (suffix string, isSet bool) {
	if kind == "Role" && a.in.name() == "PolicyRule" {
		return "", true
	}
	suffix, isSet = find(sets, a.in, a.property.Name)
	return suffix, isSet && kind != "ValidatingAdmissionPolicy"
}

func setOf(keys ...string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// find looks up a name of a block in a table.
func find[T any](table map[string]T, in Block, name string) (T, bool) {
	for _, definition := range [...]string{in.name(), "*"} {
		if entry, found := table[definition+"."+name]; found {
			return entry, true
		}
	}
	entry, found := table[in.fullName()+"."+name]
	return entry, found
}

func has(table map[string]bool, in Block, name string) bool {
	_, found := find(table, in, name)
	return found
}

// isZero reports whether a value is known to be what Go gives a field that is not set.
func isZero(v *tree.Value) bool {
	switch v.Kind() {
	case tree.Unknown:
		return false
	case tree.List, tree.Object:
		return v.Len() == 0 && !v.IsOpen()
	case tree.String:
		return v.Text() == ""
	}
	return slices.Contains([]string{"null", "false", "0"}, v.Literal())
}
