package diffview

import (
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/kinds"
	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// builtinDefaults holds the constant defaults that the server fills in by code,
// so that no schema has them. They are keyed by the last part of a definition's name.
var builtinDefaults = sync.OnceValue(func() *tree.Value {
	table, _ := yamljson.ParseJSON("defaults", []byte(`{
	"DeploymentSpec": {"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600, "strategy": {}},
	"DeploymentStrategy": {"type": "RollingUpdate"},
	"RollingUpdateDeployment": {"maxSurge": "25%", "maxUnavailable": "25%"},
	"StatefulSetSpec": {"replicas": 1, "revisionHistoryLimit": 10, "podManagementPolicy": "OrderedReady", "updateStrategy": {}},
	"StatefulSetUpdateStrategy": {"type": "RollingUpdate"},
	"DaemonSetSpec": {"revisionHistoryLimit": 10, "updateStrategy": {}},
	"DaemonSetUpdateStrategy": {"type": "RollingUpdate"},
	"RollingUpdateDaemonSet": {"maxSurge": 0, "maxUnavailable": 1},
	"ReplicaSetSpec": {"replicas": 1},
	"CronJobSpec": {"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1},
	"JobSpec": {"completionMode": "NonIndexed", "suspend": false},
	"PodSpec": {"restartPolicy": "Always", "dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler",
		"terminationGracePeriodSeconds": 30, "securityContext": {}},
	"Container": {"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"},
	"Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
	"HTTPGetAction": {"path": "/", "scheme": "HTTP"},
	"ObjectFieldSelector": {"apiVersion": "v1"},
	"ConfigMapVolumeSource": {"defaultMode": 420},
	"SecretVolumeSource": {"defaultMode": 420},
	"DownwardAPIVolumeSource": {"defaultMode": 420},
	"ProjectedVolumeSource": {"defaultMode": 420},
	"ServiceSpec": {"type": "ClusterIP", "sessionAffinity": "None"},
	"Secret": {"type": "Opaque"},
	"PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
	"PersistentVolumeSpec": {"volumeMode": "Filesystem", "persistentVolumeReclaimPolicy": "Retain"},
	"StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
	"NetworkPolicyPort": {"protocol": "TCP"},
	"EndpointPort": {"protocol": "TCP"},
	"HorizontalPodAutoscalerSpec": {"minReplicas": 1},
	"RoleRef": {"apiGroup": "rbac.authorization.k8s.io"},
	"ValidatingWebhook": {"failurePolicy": "Fail", "matchPolicy": "Equivalent", "timeoutSeconds": 10},
	"MutatingWebhook": {"failurePolicy": "Fail", "matchPolicy": "Equivalent", "timeoutSeconds": 10, "reinvocationPolicy": "Never"}
	}`))
	return table.Unplaced()
})

func withBuiltinDefaults(v *tree.Value, node *kinds.Node) *tree.Value {
	if node == nil {
		return v
	}
	if v.Kind() == tree.Object {
		name := node.Definition[strings.LastIndexByte(node.Definition, '.')+1:]
		for _, field := range append(derivedDefaults(name, v), builtinDefaults().Get(name).Fields()...) {
			if isUnset(v.Get(field.Key), node.Property(field.Key)) {
				v = v.With(field.Key, field.Value)
			}
		}
	}
	v = v.MapItems(func(_ int, item *tree.Value) *tree.Value { return withBuiltinDefaults(item, node.Items) })
	return v.MapFields(func(field tree.Field) *tree.Value { return withBuiltinDefaults(field.Value, node.Field(field.Key)) })
}

func isUnset(v *tree.Value, property *kinds.Property) bool {
	n, whole := v.Int()
	return property != nil && (v.IsNull() || !property.Pointer && (whole && n == 0 || v.Kind() == tree.String && v.Text() == ""))
}

// derivedDefaults returns the defaults that follow from an object's other fields.
func derivedDefaults(definition string, v *tree.Value) []tree.Field {
	switch strategy := v.Get("type").Text(); {
	case definition == "ServicePort" && !v.Get("port").IsNull():
		return []tree.Field{{Key: "targetPort", Value: v.Get("port")}}
	case definition == "Container" && v.Get("image").Text() != "":
		return []tree.Field{{Key: "imagePullPolicy", Value: tree.NewString(pullPolicy(v.Get("image").Text()), tree.Pos{})}}
	case (definition == "DeploymentStrategy" || definition == "DaemonSetUpdateStrategy") && (strategy == "" || strategy == "RollingUpdate"):
		return []tree.Field{{Key: "rollingUpdate", Value: tree.NewObject(nil, tree.Pos{})}}
	}
	return nil
}

func pullPolicy(image string) string {
	name, _, pinned := strings.Cut(image, "@")
	if _, tag, tagged := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":"); tag == "latest" || !tagged && !pinned {
		return "Always"
	}
	return "IfNotPresent"
}
