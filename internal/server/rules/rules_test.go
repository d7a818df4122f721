package rules

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
)

// object returns a manifest of a kind such as "apps/v1 Deployment".
func object(kind, body string) string {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	if !strings.HasPrefix(body, "metadata:") {
		body = "metadata: {name: a}, " + body
	}
	return "---\n{apiVersion: " + apiVersion + ", kind: " + kind + ", " + body + "}"
}

func withSpec(kind, spec string) string { return object(kind, "spec: {"+spec+"}") }
func pod(spec string) string            { return withSpec("v1 Pod", spec) }
func podWith(spec string) string        { return pod("containers: [{name: a, image: a}], " + spec) }
func container(fields string) string    { return pod("containers: [{name: a, image: a, " + fields + "}]") }
func service(spec string) string        { return withSpec("v1 Service", spec) }
func metadata(fields string) string     { return object("v1 ConfigMap", "metadata: {"+fields+"}") }

func workload(kind, spec string) string {
	return withSpec("apps/v1 "+kind, `selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}, `+spec)
}

const jobTemplate = "template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}"

func job(spec string) string { return withSpec("batch/v1 Job", jobTemplate+", "+spec) }

func cronJob(spec string) string {
	return withSpec("batch/v1 CronJob", "jobTemplate: {spec: {"+jobTemplate+"}}, "+spec)
}

func autoscaler(spec string) string {
	return withSpec("autoscaling/v2 HorizontalPodAutoscaler", "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 3, "+spec)
}

// outcome is the path and detail of each diagnostic, a line each.
func outcome(found diag.List) string {
	var lines []string
	for _, d := range found {
		line := d.Path.String() + ": " + d.Detail()
		if d.Severity == diag.Warning {
			line = "warning: " + line
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// Each row has one mistake, and the start of its one diagnostic; or none.
func TestRules(t *testing.T) {
	const first = "spec.containers[0]."
	for _, row := range []struct{ manifest, want string }{
		{metadata(""), "metadata.name: required field is missing"},
		{metadata("name: My_Map"), `metadata.name: is "My_Map", but must be a DNS subdomain`},
		{metadata("generateName: a-"), ""},
		{metadata("generateName: a."), `metadata.generateName: is "a.", but must be the start of a DNS subdomain`},
		{metadata("name: a, namespace: a.b"), `metadata.namespace: is "a.b", but must be a DNS label`},
		{metadata("name: a, labels: {A.com/b: c}"), `metadata.labels["A.com/b"]: the key must be a name`},
		{metadata("name: a, annotations: {A.com/b: c d}"), ""},
		{metadata("name: a, annotations: {a: " + strings.Repeat("a", 256<<10) + "}"), "metadata.annotations: holds 262145 bytes"},
		{metadata("name: a, finalizers: [mine]"), `metadata.finalizers[0]: is "mine", but must be a name with a prefix`},
		{metadata("name: a, ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]"), "metadata.ownerReferences[0].uid: required"},
		{metadata(`name: a, resourceVersion: "7"`), ""},
		{object("bakery.example.com/v1 Order", "metadata: {name: a, finalizers: [mine]}"), `warning: metadata.finalizers[0]: is "mine", but should have a prefix`},
		{object("v1 Namespace", "metadata: {name: a, namespace: NOT_CHECKED}"), ""},
		{object("v1 Node", "status: {capacity: {example.com/gpu: 0.5}}"), `status.capacity["example.com/gpu"]: is 0.5, but must be a whole number`},
		{object("v1 Node", "status: {capacity: {gpu/: 0.5}}"), ""},
		{object("v1 Namespace", "metadata: {name: a.b}"), "metadata.name: is"},
		{object("rbac.authorization.k8s.io/v1 Role", `metadata: {name: "A:b_c"}`), ""},

		{object("v1 LimitRange", "metadata: {}"), ""},
		{strings.Replace(container("ports: [{containerPort: 4294967297}]"), "name: a", "generateName: a", 1), first + "ports[0].containerPort: is"},
		{metadata("name: a, ownerReferences: [null]"), "metadata.ownerReferences[0]: is null"},

		{object("v1 Pod", ""), "spec: required field is missing"},
		{pod("containers: []"), "spec.containers: required field is empty"},
		{pod("containers: [{name: a}]"), first + "image: required field is missing"},
		{pod("containers: [null]"), "spec.containers[0]: is null, but must be an object"},
		{podWith("initContainers: [{name: a, image: a}]"), `spec.initContainers[0].name: is "a" again, but must be unique`},
		{podWith("initContainers: [{name: b, image: a, livenessProbe: {tcpSocket: {port: 1}}}]"), "spec.initContainers[0].livenessProbe: must not be set"},
		{podWith("dnsPolicy: None"), "spec.dnsConfig: required field is missing"},
		{podWith("tolerations: [{key: a, operator: Exists, value: b}]"), "spec.tolerations[0].value: must not be set"},
		{podWith("volumes: [{name: a, emptyDir: {}, hostPath: {path: /a}}]"), `spec.volumes[0].hostPath: must not be set together with "emptyDir"`},
		{podWith("volumes: [{name: a, secret: {secretName: a, defaultMode: 644}}]"), "spec.volumes[0].secret.defaultMode: is 644, but must be between 0 and 511"},
		{container(`imagePullPolicy: ""`), ""},
		{container("imagePullPolicy: always"), first + `imagePullPolicy: is "always", but must be "Always", "IfNotPresent" or "Never"; did you mean "Always"?`},
		{container("ports: [{containerPort: 70000}]"), first + "ports[0].containerPort: is 70000, but must be between 1 and 65535"},
		{container("ports: [{containerPort: 4294967297}]"), "warning: " + first + "ports[0].containerPort"},
		{container(`readinessProbe: {httpGet: {port: "80"}}`), first + `readinessProbe.httpGet.port: is "80", but must be a port name`},
		{container("livenessProbe: {periodSeconds: 5}"), first + `livenessProbe: needs one of "exec"`},
		{container("env: [{name: A, value: b, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]"), first + "env[0].valueFrom: must not be set"},
		{container("resources: {requests: {cpu: 2}, limits: {cpu: 500m}}"), first + `resources.requests.cpu: is 2, but must be at most the limit, "500m"`},
		{container("resources: {limits: {memroy: 1Gi}}"), first + "resources.limits.memroy: the key must be"},
		{container("resources: {requests: {a.com/gpu: 1}}"), first + `resources.limits["a.com/gpu"]: required`},
		{container("securityContext: {privileged: true, allowPrivilegeEscalation: false}"), first + "securityContext.allowPrivilegeEscalation: is false"},
		{pod("volumes: [{name: data}], containers: [{name: a, image: a, volumeMounts: [{name: dta, mountPath: /a}]}]"),
			first + `volumeMounts[0].name: is "dta", but must be the name of one of the pod's volumes; did you mean "data"?`},
		{pod("volumes: [{name: Data}], containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /a}]}]"), "spec.volumes[0].name: is"},

		{workload("Deployment", "replicas: 2147483648"), "spec.replicas: is 2147483648, which wraps around at 32 bits"},
		{workload("Deployment", "strategy: {type: Recreate, rollingUpdate: {}}"), "spec.strategy.rollingUpdate: must not be set"},
		{workload("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1}}"), "spec.updateStrategy.rollingUpdate.maxUnavailable: required"},
		{strings.Replace(workload("StatefulSet", ""), "{app: a}", "{app: b}", 1), `spec.template.metadata.labels: has "a" for "app", but the selector asks for "b"`},
		{workload("StatefulSet", "volumeClaimTemplates: [{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}]"),
			"spec.volumeClaimTemplates[0].metadata.name: required"},
		{strings.Replace(job(""), "restartPolicy: Never,", "", 1), "spec.template.spec.restartPolicy: required field is missing"},
		{job("selector: {matchLabels: {app: a}}"), "spec.selector.matchLabels.app: is not part of the selector that the server generates"},
		{job("completionMode: Indexed"), ""},
		{job("completionMode: Indexed, parallelism: 2"), "spec.completions: required"},
		{cronJob(`schedule: "@hourly", timeZone: Asia/Tokyo`), ""},
		{cronJob(`schedule: "0 24 * * *"`), `spec.schedule: is "0 24 * * *", but must be a cron schedule`},
		{cronJob(`schedule: "TZ=UTC"`), "spec.schedule: is"},
		{cronJob(`schedule: "@hourly", timeZone: Mars/Olympus`), "spec.timeZone: is"},
		{autoscaler("minReplicas: 4"), "spec.maxReplicas: is 3, but must be at least minReplicas, 4"},
		{autoscaler("minReplicas: 0"), "spec.minReplicas: is 0"},
		{autoscaler("metrics: [{type: Pods}]"), "spec.metrics[0].pods: required"},
		{withSpec("policy/v1 PodDisruptionBudget", "minAvailable: 0, maxUnavailable: 1"), "spec.maxUnavailable: must not be set"},

		{service("clusterIP: None"), ""},
		{service(`ports: [{port: 80, targetPort: ""}]`), ""},
		{service("selector: {app: a}"), "spec.ports: required"},
		{service("ports: [{port: 80, name: a}, {port: 81}]"), "spec.ports[1].name: required"},
		{service("ports: [{port: 80, nodePort: 30000}]"), "spec.ports[0].nodePort: must not be set"},
		{service("type: NodePort, ports: [{port: 80, nodePort: 70000}]"), "warning: spec.ports[0].nodePort"},
		{withSpec("networking.k8s.io/v1 Ingress", "rules: [{host: 10.0.0.1}]"), "spec.rules[0].host: is"},
		{withSpec("networking.k8s.io/v1 NetworkPolicy", "egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}]}]"),
			"spec.egress[0].to[0].ipBlock.except[0]: is"},

		{object("v1 ConfigMap", "data: {a/b: c}"), `data["a/b"]: the key must be`},
		{object("v1 ConfigMap", "data: {a: "+strings.Repeat("a", 1<<20+1)+"}"), "data: the values take 1048577 bytes"},
		{object("v1 Secret", "data: {a: "+strings.Repeat("YWFh", 1<<20/3)+"}"), ""},
		{object("v1 Secret", "type: kubernetes.io/tls, stringData: {tls.crt: a}"), `data["tls.key"]: required`},
		{object("v1 Secret", "type: kubernetes.io/dockercfg, stringData: {.dockercfg: a}"), `stringData[".dockercfg"]: must hold a JSON object`},
		{withSpec("v1 PersistentVolumeClaim", "accessModes: [ReadWriteOnce], resources: {}"), "spec.resources.requests.storage: required"},
		{object("storage.k8s.io/v1 StorageClass", "provisioner: a, reclaimPolicy: Recycle"), "reclaimPolicy: is"},
		{object("rbac.authorization.k8s.io/v1 Role", "rules: [{resources: [pods], verbs: [get]}]"), "rules[0].apiGroups: required"},
		{object("rbac.authorization.k8s.io/v1 ClusterRoleBinding", "roleRef: {kind: Role, name: a}"), "roleRef.kind: is"},
		{withSpec("v1 ResourceQuota", "hard: {cpu: 1}, scopes: [BestEffort]"), "spec.scopes[0]: is"},
		{withSpec("v1 LimitRange", "limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]"), "spec.limits[0].min.cpu: is 2"},
		{object("scheduling.k8s.io/v1 PriorityClass", "value: 1000000001"), "value: is"},
		{object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration",
			`webhooks: [{name: a.b.c, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "http://a"}}]`), "webhooks[0].clientConfig.url: must be"},
	} {
		got := outcome(judge(t, "", parse(t, row.manifest)[0]))
		matches := strings.HasPrefix(got, row.want) && (got == "") == (row.want == "") && !strings.Contains(got, "\n")
		assert.True(t, matches, "%.300s\nwant: %s\n got: %s", row.manifest, row.want, got)
	}
}

func TestADroppedMountHidesNoClash(t *testing.T) {
	resource := parse(t, pod(`volumes: [{name: a, image: {reference: a}}, {name: b, persistentVolumeClaim: {claimName: b}}], containers: [{name: a, image: a,
		volumeMounts: [{name: a, mountPath: /a}, {name: b, mountPath: /b}], volumeDevices: [{name: b, devicePath: /c}]}]`))[0]
	assert.Contains(t, outcome(judge(t, "1.34", resource)), "volumeDevices[0].name")
}

func TestADevicesNodeSelectorIsCheckedBeforeItIsLimitedToOneTerm(t *testing.T) {
	resource := parse(t, withSpec("resource.k8s.io/v1 ResourceSlice", `driver: a.b, pool: {name: a, resourceSliceCount: 1}, perDeviceNodeSelection: true,
		devices: [{name: a, nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}]`))[0]
	assert.Contains(t, outcome(judge(t, "1.36", resource)), "matchExpressions[0].values")
}

func TestRulesThatChangedWithARelease(t *testing.T) {
	for _, row := range []struct{ manifest, refusedIn, acceptedIn string }{
		{container("env: [{name: 1A}]"), "1.31", "1.32"},
		{podWith("dnsConfig: {searches: [_a.com]}"), "1.32", "1.33"},
		{container("lifecycle: {preStop: {sleep: {seconds: 0}}}"), "1.32", "1.33"},
		{container("securityContext: {procMount: Unmasked}"), "1.33", "1.32"},
		{service("clusterIP: None, trafficDistribution: PreferSameNode"), "1.33", "1.34"},
		{strings.Replace(workload("StatefulSet", ""), ", image: a", "", 1), "1.34", "1.33"},
		{pod(`volumes: [{name: a, image: {reference: a}}], containers: [{name: a, image: a, volumeMounts: [{name: a, mountPath: /a, subPath: /a}]}]`), "1.35", "1.34"},
		{container("restartPolicy: Never"), "1.33", "1.35"},
		{podWith("volumes: [{name: a, image: {}}]"), "1.35", "1.34"},
		{strings.Replace(workload("Deployment", ""), "containers:", "volumes: [{name: a, image: {}}], containers:", 1), "1.37", "1.36"},
		{pod("resources: {requests: {cpu: 1, hugepages-2Mi: 2Mi}}, containers: [{name: a, image: a, resources: {limits: {cpu: 1, hugepages-2Mi: 2Mi}}}]"), "1.36", "1.37"},
		{object("resource.k8s.io/v1 DeviceClass", "metadata: {generateName: a.}"), "1.34", "1.35"},
		{object("v1 Node", "status: {declaredFeatures: [B, A]}"), "1.36", "1.35"},
		{withSpec("resource.k8s.io/v1 ResourceClaim", "devices: {requests: [{name: a, exactly: {deviceClassName: a, capacity: {requests: {a-b: 1}}}}]}"), "1.38", "1.37"},
		{object("v1 Service", "metadata: {name: 1a}, spec: {clusterIP: None}"), "1.35", "1.36"},
		{podWith("hostAliases: [{ip: 010.0.0.1}]"), "1.36", "1.35"},
		{autoscaler("minReplicas: 0, metrics: [{type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}]"), "1.36", "1.37"},
	} {
		resource := parse(t, row.manifest)[0]
		assert.True(t, judge(t, row.refusedIn, resource).HasErrors(), "%s in %s", row.manifest, row.refusedIn)
		assert.NoError(t, judge(t, row.acceptedIn, resource).Err(), "%s in %s", row.manifest, row.acceptedIn)
	}
}
