package main

import "strings"

const (
	metaPrefix       = "io.k8s.apimachinery.pkg.apis.meta.v1."
	extensionsPrefix = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1."
)

// moduleVersions lists the releases to embed, oldest first.
func moduleVersions() []string {
	return []string{"v0.31.14", "v0.32.13", "v0.33.13", "v0.34.3", "v0.35.12", "v0.36.8", "v0.37.2", "v0.38.0"}
}

// apiModules lists the modules that declare a release's types.
func apiModules(minor int) []string {
	extensions := "k8s.io/apiextensions-api"
	if minor < 38 {
		extensions = "k8s.io/apiextensions-apiserver"
	}
	return []string{"k8s.io/api", "k8s.io/apimachinery", extensions, "k8s.io/kube-aggregator"}
}

// isResource tells whether a type has an endpoint of its own. Those are the
// types with a generated client, but for two.
func isResource(id kindID, marks markers) bool {
	switch id.String() {
	case "v1 Binding":
		return true
	case "imagepolicy.k8s.io/v1alpha1 ImageReview": // Only ever sent to a webhook.
		return false
	}
	return marks.has("genclient") && !marks.has("genclient:noVerbs")
}

// onByDefault tells whether a server with no flags serves a kind, until its
// removal. Beta APIs added since 1.24 are off. A kind in a stable version
// whose feature gate is off would have to be listed here; so far there is none.
func onByDefault(id kindID) bool {
	return id.stable() || id.apiVersion == "flowcontrol.apiserver.k8s.io/v1beta3"
}

// customEncoding returns the schema of a struct that reads its own JSON, or nil.
func customEncoding(definition string) *schema {
	switch definition {
	case "io.k8s.apimachinery.pkg.api.resource.Quantity":
		return &schema{Format: "quantity"}
	case "io.k8s.apimachinery.pkg.util.intstr.IntOrString":
		return &schema{IntOrString: true}
	case metaPrefix + "Time":
		return &schema{Type: "string", Format: "date-time"}
	case metaPrefix + "MicroTime":
		return &schema{Type: "string", Format: "date-time-micro"}
	case "io.k8s.apimachinery.pkg.runtime.RawExtension",
		metaPrefix + "FieldsV1",
		extensionsPrefix + "JSON",
		extensionsPrefix + "JSONSchemaPropsOrArray",
		extensionsPrefix + "JSONSchemaPropsOrBool",
		extensionsPrefix + "JSONSchemaPropsOrStringArray":
		return &schema{FreeForm: true}
	}
	return nil
}

// shortNames is keyed by kind.
func shortNames() map[string][]string {
	return map[string][]string{
		"CertificateSigningRequest": {"csr"},
		"ComponentStatus":           {"cs"},
		"ConfigMap":                 {"cm"},
		"CronJob":                   {"cj"},
		"CustomResourceDefinition":  {"crd", "crds"},
		"DaemonSet":                 {"ds"},
		"Deployment":                {"deploy"},
		"Endpoints":                 {"ep"},
		"Event":                     {"ev"},
		"HorizontalPodAutoscaler":   {"hpa"},
		"IPAddress":                 {"ip"},
		"Ingress":                   {"ing"},
		"LimitRange":                {"limits"},
		"Namespace":                 {"ns"},
		"NetworkPolicy":             {"netpol"},
		"Node":                      {"no"},
		"PersistentVolume":          {"pv"},
		"PersistentVolumeClaim":     {"pvc"},
		"Pod":                       {"po"},
		"PodDisruptionBudget":       {"pdb"},
		"PriorityClass":             {"pc"},
		"ReplicaSet":                {"rs"},
		"ReplicationController":     {"rc"},
		"ResourceQuota":             {"quota"},
		"Service":                   {"svc"},
		"ServiceAccount":            {"sa"},
		"StatefulSet":               {"sts"},
		"StorageClass":              {"sc"},
		"VolumeAttributesClass":     {"vac"},
	}
}

// unmarkedLifecycles covers the kinds that have no lifecycle markers, and
// those that had left the modules before the oldest embedded release.
func unmarkedLifecycles() map[kindID]lifecycle {
	all := map[kindID]lifecycle{
		{"v1", "ComponentStatus"}:                         {deprecated: 19},
		{"v1", "Endpoints"}:                               {deprecated: 33, successor: kindID{"discovery.k8s.io/v1", "EndpointSlice"}},
		{"extensions/v1beta1", "HorizontalPodAutoscaler"}: {removed: 6, successor: kindID{"autoscaling/v2", "HorizontalPodAutoscaler"}},
		{"extensions/v1beta1", "Job"}:                     {removed: 6, successor: kindID{"batch/v1", "Job"}},
		{"extensions/v1beta1", "ThirdPartyResource"}:      {removed: 8, successor: kindID{"apiextensions.k8s.io/v1", "CustomResourceDefinition"}},
	}
	for _, row := range []struct {
		apiVersion, kinds string
		removed           int
	}{
		{"admissionregistration.k8s.io/v1alpha1", "InitializerConfiguration", 14},
		{"auditregistration.k8s.io/v1alpha1", "AuditSink", 19},
		{"batch/v2alpha1", "CronJob", 21},
		{"discovery.k8s.io/v1alpha1", "EndpointSlice", 21},
		{"extensions/v1beta1", "PodSecurityPolicy", 16},
		{"flowcontrol.apiserver.k8s.io/v1alpha1", "FlowSchema PriorityLevelConfiguration", 21},
		{"networking.k8s.io/v1alpha1", "ClusterCIDR", 29},
		{"node.k8s.io/v1alpha1", "RuntimeClass", 24},
		{"policy/v1beta1", "PodSecurityPolicy", 25},
		{"rbac.authorization.k8s.io/v1alpha1", "ClusterRole ClusterRoleBinding Role RoleBinding", 23},
		{"resource.k8s.io/v1alpha1", "PodScheduling ResourceClaim ResourceClaimTemplate ResourceClass", 27},
		{"resource.k8s.io/v1alpha2", "PodSchedulingContext ResourceClaim ResourceClaimParameters ResourceClaimTemplate " +
			"ResourceClass ResourceClassParameters ResourceSlice", 31},
		{"scheduling.k8s.io/v1alpha1", "PriorityClass", 23},
		{"settings.k8s.io/v1alpha1", "PodPreset", 20},
	} {
		for name := range strings.FieldsSeq(row.kinds) {
			all[kindID{row.apiVersion, name}] = lifecycle{removed: row.removed}
		}
	}
	return all
}
