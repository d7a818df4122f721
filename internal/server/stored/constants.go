package stored

import (
	"strings"
	"sync"

	"github.com/morphcheck/morphcheck/internal/tree"
	"github.com/morphcheck/morphcheck/internal/tree/yamljson"
)

// constantDefaults holds the fixed defaults that the server fills in by code, so
// that no schema has them. An empty object stands for one with its own defaults.
var constantDefaults = sync.OnceValue(func() map[string]*tree.Value {
	table, _ := yamljson.ParseJSON("defaults", []byte(constantsText)) // a test reads every row
	return byDefinition(func(yield func(string, *tree.Value) bool) {
		for _, row := range table.Unplaced().Fields() {
			yield(row.Key, row.Value)
		}
	})
})

// byDefinition spells out a table's keys, which hold names like "core.v1.Pod" with
// spaces between them.
func byDefinition[Row any](rows func(func(string, Row) bool)) map[string]Row {
	table := map[string]Row{}
	for names, row := range rows {
		for name := range strings.FieldsSeq(names) {
			if !strings.HasPrefix(name, "io.k8s.") {
				name = "io.k8s.api." + name
			}
			table[name] = row
		}
	}
	return table
}

const constantsText = `{
"apps.v1.DeploymentSpec": {"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600, "strategy": {}},
"apps.v1.DeploymentStrategy apps.v1.DaemonSetUpdateStrategy apps.v1.StatefulSetUpdateStrategy": {"type": "RollingUpdate"},
"apps.v1.RollingUpdateDeployment": {"maxSurge": "25%", "maxUnavailable": "25%"},
"apps.v1.StatefulSetSpec": {"replicas": 1, "revisionHistoryLimit": 10, "podManagementPolicy": "OrderedReady", "updateStrategy": {},
	"persistentVolumeClaimRetentionPolicy": {}},
"apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
"apps.v1.RollingUpdateStatefulSetStrategy": {"partition": 0},
"apps.v1.DaemonSetSpec": {"revisionHistoryLimit": 10, "updateStrategy": {}},
"apps.v1.RollingUpdateDaemonSet": {"maxSurge": 0, "maxUnavailable": 1},
"apps.v1.ReplicaSetSpec core.v1.ReplicationControllerSpec": {"replicas": 1},

"batch.v1.CronJobSpec": {"concurrencyPolicy": "Allow", "suspend": false, "successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1},
"batch.v1.PodFailurePolicyOnPodConditionsPattern": {"status": "True"},

"core.v1.PodSpec": {"restartPolicy": "Always", "dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler",
	"terminationGracePeriodSeconds": 30, "securityContext": {}},
"core.v1.Container core.v1.EphemeralContainer": {"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"},
"core.v1.Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
"core.v1.HTTPGetAction": {"path": "/", "scheme": "HTTP"},
"core.v1.ObjectFieldSelector": {"apiVersion": "v1"},
"core.v1.ConfigMapVolumeSource core.v1.SecretVolumeSource core.v1.DownwardAPIVolumeSource core.v1.ProjectedVolumeSource": {"defaultMode": 420},
"core.v1.ServiceAccountTokenProjection": {"expirationSeconds": 3600},
"core.v1.HostPathVolumeSource": {"type": ""},
"core.v1.ServiceSpec": {"type": "ClusterIP", "sessionAffinity": "None"},
"core.v1.ClientIPConfig": {"timeoutSeconds": 10800},
"core.v1.Secret": {"type": "Opaque"},
"core.v1.PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
"core.v1.PersistentVolumeSpec": {"volumeMode": "Filesystem", "persistentVolumeReclaimPolicy": "Retain"},
"core.v1.EndpointPort networking.v1.NetworkPolicyPort": {"protocol": "TCP"},
"discovery.v1.EndpointPort": {"protocol": "TCP", "name": ""},
"networking.v1.NetworkPolicy": {"spec": {}},
"networking.v1.IngressClassParametersReference": {"scope": "Cluster"},

"autoscaling.v1.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
"autoscaling.v2.HorizontalPodAutoscalerSpec": {"minReplicas": 1,
	"metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}]},
"autoscaling.v2.HorizontalPodAutoscalerBehavior": {
	"scaleUp": {"stabilizationWindowSeconds": 0,
		"policies": [{"type": "Pods", "value": 4, "periodSeconds": 15}, {"type": "Percent", "value": 100, "periodSeconds": 15}]},
	"scaleDown": {"policies": [{"type": "Percent", "value": 100, "periodSeconds": 15}]}},
"autoscaling.v2.HPAScalingRules": {"selectPolicy": "Max"},

"storage.v1.StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
"storage.v1.CSIDriver": {"spec": {}},
"storage.v1.CSIDriverSpec": {"attachRequired": true, "podInfoOnMount": false, "storageCapacity": false, "requiresRepublish": false,
	"seLinuxMount": false, "fsGroupPolicy": "ReadWriteOnceWithFSType", "volumeLifecycleModes": ["Persistent"]},
"scheduling.v1.PriorityClass": {"preemptionPolicy": "PreemptLowerPriority"},
"rbac.v1.RoleRef": {"apiGroup": "rbac.authorization.k8s.io"},

"admissionregistration.v1.ValidatingWebhook": {"failurePolicy": "Fail", "matchPolicy": "Equivalent", "timeoutSeconds": 10,
	"namespaceSelector": {}, "objectSelector": {}},
"admissionregistration.v1.MutatingWebhook": {"failurePolicy": "Fail", "matchPolicy": "Equivalent", "timeoutSeconds": 10,
	"namespaceSelector": {}, "objectSelector": {}, "reinvocationPolicy": "Never"},
"admissionregistration.v1.RuleWithOperations admissionregistration.v1.NamedRuleWithOperations": {"scope": "*"},
"admissionregistration.v1.ValidatingAdmissionPolicySpec admissionregistration.v1.MutatingAdmissionPolicySpec": {"failurePolicy": "Fail"},
"admissionregistration.v1.MatchResources": {"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}},
"admissionregistration.v1.ServiceReference": {"port": 443},
"io.k8s.kube-aggregator.pkg.apis.apiregistration.v1.ServiceReference": {"port": 443},
"io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.ServiceReference": {"port": 443},
"io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinitionSpec": {"conversion": {"strategy": "None"}},

"flowcontrol.v1.FlowSchemaSpec": {"matchingPrecedence": 1000},
"flowcontrol.v1.ExemptPriorityLevelConfiguration": {"nominalConcurrencyShares": 0, "lendablePercent": 0},
"flowcontrol.v1.LimitedPriorityLevelConfiguration": {"nominalConcurrencyShares": 30, "lendablePercent": 0},
"flowcontrol.v1.QueuingConfiguration": {"handSize": 8, "queues": 64, "queueLengthLimit": 50},
"resource.v1.ExactDeviceRequest resource.v1.DeviceSubRequest": {"allocationMode": "ExactCount"}
}`
