package reference

import (
	"slices"
	"strings"
)

// dottedGroups are the built-in API groups that look like custom ones.
var dottedGroups = []string{
	"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io", "coordination.k8s.io",
	"discovery.k8s.io", "events.k8s.io", "flowcontrol.apiserver.k8s.io", "networking.k8s.io", "node.k8s.io", rbacGroup,
	"resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io",
}

func isCustom(group string) bool {
	return strings.Contains(group, ".") && !slices.Contains(dottedGroups, group)
}

// builtIn has the names of what Kubernetes makes, by kind and namespace. No namespace stands for each.
var builtIn = map[kind]map[string][]string{
	namespace:   {"": {"default", "kube-system", "kube-public", "kube-node-lease"}},
	clusterRole: {"": {"cluster-admin", "admin", "edit", "view"}},
	role:        {"kube-system": {"extension-apiserver-authentication-reader"}},
	account: {"": {"default"}, "kube-system": {
		"bootstrap-signer", "coredns", "generic-garbage-collector", "horizontal-pod-autoscaler", "kube-dns", "kube-proxy",
		"legacy-service-account-token-cleaner", "persistent-volume-binder", "pod-garbage-collector", "root-ca-cert-publisher", "token-cleaner",
	}},
	service: {"default": {"kubernetes"}, "kube-system": {"kube-dns"}},
	configMap: {"": {"kube-root-ca.crt"}, "kube-public": {"cluster-info"},
		"kube-system": {"coredns", "extension-apiserver-authentication", "kube-proxy", "kubeadm-config", "kubelet-config"}},
}

// isBuiltIn reports whether Kubernetes makes a target by itself.
func isBuiltIn(n need) bool {
	for where, names := range builtIn[n.to] {
		if (where == "" || n.namespace == "" || where == n.namespace) && slices.Contains(names, n.name) {
			return true
		}
	}
	isSystem := n.namespace == "" || n.namespace == "kube-system" || n.namespace == "kube-public"
	return isSystem && ((n.to == role || n.to == clusterRole) && strings.HasPrefix(n.name, "system:") ||
		n.to == account && n.namespace == "kube-system" && slices.Contains(controllers, strings.TrimSuffix(n.name, "-controller")))
}

// controllers each have an account NAME-controller in kube-system.
var controllers = strings.Fields(`attachdetach certificate clusterrole-aggregation cronjob daemon-set deployment disruption endpoint
	endpointslice endpointslicemirroring ephemeral-volume expand job namespace node pv-protection pvc-protection replicaset replication
	resource-claim resourcequota route service service-account service-cidrs statefulset ttl ttl-after-finished`)

// isControllersLabel reports whether a controller of Kubernetes gives pods a label that their template lacks.
func isControllersLabel(key string) bool {
	switch key {
	case "pod-template-hash", "pod-template-generation", "controller-revision-hash", "controller-uid", "job-name",
		"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index":
		return true
	}
	return strings.HasPrefix(key, "batch.kubernetes.io/") || strings.HasPrefix(key, "topology.kubernetes.io/")
}
