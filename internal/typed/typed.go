// Package typed turns the attributes of hashicorp/kubernetes' typed resources,
// such as kubernetes_deployment_v1, into the objects that the provider sends.
//
// The API's schema drives the conversion. An attribute is the field whose name it
// has once underscores and case are dropped, or else the list whose name is its
// plural. The tables of this package hold the exceptions, and what the provider
// adds or holds back. They follow its version 3.1.0.
//
// Attributes are a tree in the form of a plan or a state, where each block is a
// list of objects. Nothing here links HCL.
package typed

import (
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/kinds/load"
	"github.com/morphcheck/morphcheck/internal/server/client"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/findings"
)

// Prefix starts the name of each of the provider's types.
const Prefix = "kubernetes_"

// A Type is one type of resource.
type Type struct {
	// Name is such as "kubernetes_deployment_v1".
	Name string
	// APIVersion and Kind are empty if the resource's own attributes name them.
	APIVersion, Kind string
	// Successor is the type to use in place of one whose API is removed.
	Successor string
	// Edits is set if it changes some fields of an object that something else has made.
	Edits bool
}

// apis lists the types by their names without Prefix. One that ends in "_v1" also goes without that, unless it is listed so.
var apis = map[string]string{
	"api_service_v1":                      "apiregistration.k8s.io/v1 APIService",
	"certificate_signing_request":         "certificates.k8s.io/v1beta1 CertificateSigningRequest",
	"certificate_signing_request_v1":      "certificates.k8s.io/v1 CertificateSigningRequest",
	"cluster_role_binding_v1":             "rbac.authorization.k8s.io/v1 ClusterRoleBinding",
	"cluster_role_v1":                     "rbac.authorization.k8s.io/v1 ClusterRole",
	"config_map_v1":                       "v1 ConfigMap",
	"cron_job":                            "batch/v1beta1 CronJob",
	"cron_job_v1":                         "batch/v1 CronJob",
	"csi_driver":                          "storage.k8s.io/v1beta1 CSIDriver",
	"csi_driver_v1":                       "storage.k8s.io/v1 CSIDriver",
	"daemon_set_v1":                       "apps/v1 DaemonSet",
	"daemonset":                           "apps/v1 DaemonSet",
	"deployment_v1":                       "apps/v1 Deployment",
	"endpoint_slice_v1":                   "discovery.k8s.io/v1 EndpointSlice",
	"endpoints_v1":                        "v1 Endpoints",
	"horizontal_pod_autoscaler_v1":        "autoscaling/v1 HorizontalPodAutoscaler",
	"horizontal_pod_autoscaler_v2":        "autoscaling/v2 HorizontalPodAutoscaler",
	"horizontal_pod_autoscaler_v2beta2":   "autoscaling/v2beta2 HorizontalPodAutoscaler",
	"ingress":                             "extensions/v1beta1 Ingress",
	"ingress_class_v1":                    "networking.k8s.io/v1 IngressClass",
	"ingress_v1":                          "networking.k8s.io/v1 Ingress",
	"job_v1":                              "batch/v1 Job",
	"limit_range_v1":                      "v1 LimitRange",
	"mutating_webhook_configuration_v1":   "admissionregistration.k8s.io/v1 MutatingWebhookConfiguration",
	"namespace_v1":                        "v1 Namespace",
	"network_policy_v1":                   "networking.k8s.io/v1 NetworkPolicy",
	"persistent_volume_claim_v1":          "v1 PersistentVolumeClaim",
	"persistent_volume_v1":                "v1 PersistentVolume",
	"pod_disruption_budget":               "policy/v1beta1 PodDisruptionBudget",
	"pod_disruption_budget_v1":            "policy/v1 PodDisruptionBudget",
	"pod_v1":                              "v1 Pod",
	"priority_class_v1":                   "scheduling.k8s.io/v1 PriorityClass",
	"replication_controller_v1":           "v1 ReplicationController",
	"resource_quota_v1":                   "v1 ResourceQuota",
	"role_binding_v1":                     "rbac.authorization.k8s.io/v1 RoleBinding",
	"role_v1":                             "rbac.authorization.k8s.io/v1 Role",
	"runtime_class_v1":                    "node.k8s.io/v1 RuntimeClass",
	"secret_v1":                           "v1 Secret",
	"service_account_v1":                  "v1 ServiceAccount",
	"service_v1":                          "v1 Service",
	"stateful_set_v1":                     "apps/v1 StatefulSet",
	"storage_class_v1":                    "storage.k8s.io/v1 StorageClass",
	"validating_admission_policy_v1":      "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy",
	"validating_webhook_configuration_v1": "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
}

// editors is apis for the types that change an object which exists.
var editors = map[string]string{
	"annotations":                "",
	"config_map_v1_data":         "v1 ConfigMap",
	"default_service_account_v1": "v1 ServiceAccount",
	"env":                        "",
	"labels":                     "",
	"node_taint":                 "v1 Node",
	"secret_v1_data":             "v1 Secret",
}

// Lookup returns the type of a name, if it is a typed resource.
func Lookup(name string) (Type, bool) {
	short, isProviders := strings.CutPrefix(name, Prefix)
	if !isProviders {
		return Type{}, false
	}
	for _, listed := range [...]string{short, short + "_v1"} {
		api, makes := apis[listed]
		edited, edits := editors[listed]
		if !makes && !edits {
			continue
		}
		t := Type{Name: name, Edits: edits}
		t.APIVersion, t.Kind, _ = strings.Cut(api+edited, " ")
		switch {
		case strings.HasSuffix(name, "beta2"):
			t.Successor = strings.TrimSuffix(name, "beta2")
		case strings.HasSuffix(t.APIVersion, "beta1"):
			t.Successor = name + "_v1"
		}
		return t, true
	}
	return Type{}, false
}

// Withdrawn returns the apiVersion and the kind of a type that only older providers have, and whose
// API is removed with no successor. For any other name it returns nil.
func Withdrawn(name string, pos tree.Pos) *tree.Value {
	if strings.TrimSuffix(name, "_v1beta1") != Prefix+"pod_security_policy" {
		return nil
	}
	return tree.NewObject(nil, pos).With("apiVersion", tree.NewString("policy/v1beta1", pos)).With("kind", tree.NewString("PodSecurityPolicy", pos))
}

// Client returns how the provider sends the type's objects.
func (t Type) Client() client.Client {
	sender := client.Client{Name: t.Name, Operation: findings.Create, Typed: true, OneObject: true, ClearsDefaults: true}
	// The provider makes an object anew, or leaves the change out. Only for these two does it send what cannot change.
	if t.Kind != "DaemonSet" && t.Kind != "IngressClass" {
		sender.OnImmutable = client.Replace
	}
	return sender
}

// IsNamespaced reports whether the type makes an object in a namespace.
func (t Type) IsNamespaced() bool {
	kind := builtinKind(t.APIVersion, t.Kind)
	return kind != nil && kind.Scope == kinds.Namespaced
}

// builtins are those of the newest release, whichever one is checked against: the
// provider has its own Go types, and a server drops the fields that it lacks.
var builtins = sync.OnceValue(func() *kinds.Registry {
	catalog, err := load.New("")
	if err != nil {
		panic("the embedded kinds cannot be read: " + err.Error())
	}
	return catalog.Registry()
})

// builtinKind returns nil for an API that is removed.
func builtinKind(apiVersion, kind string) *kinds.Kind {
	handle, err := builtins().Lookup(apiVersion, kind)
	if err != nil {
		return nil
	}
	return handle.Kind()
}
