package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/morphcheck/morphcheck/diag"
	"github.com/morphcheck/morphcheck/internal/server"
	"github.com/morphcheck/morphcheck/internal/server/client"
	in "github.com/morphcheck/morphcheck/internal/testkit/testinput"
)

func deployment(spec, container string) string {
	return in.Object("apps/v1 Deployment", `spec: {`+spec+` selector: {matchLabels: {app: a}},
		template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, `+container+`}]}}}`)
}

func service(spec string) string { return in.Object("v1 Service", "spec: {"+spec+"}") }
func thing(spec string) string   { return in.Object("example.com/v1 Thing", "spec: {"+spec+"}") }

func job(spec, container string) string {
	return in.Object("batch/v1 Job", `spec: {`+spec+` template: {spec: {restartPolicy: Never, containers: [{name: a, `+container+`}]}}}`)
}

func claim(spec string) string {
	return in.Object("v1 PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], "+spec+"}")
}

func pod(spec, image string) string {
	return in.Object("v1 Pod", "spec: {"+spec+" containers: [{name: a, image: "+image+"}]}")
}
func autoscaler(policies string) string {
	return in.Object("autoscaling/v2 HorizontalPodAutoscaler",
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, behavior: {scaleUp: {policies: "+policies+"}}}")
}

var thingCRD = in.CRD(`{type: object, properties: {
	size: {type: integer, default: 1, x-kubernetes-validations: [{rule: "self >= oldSelf"}]},
	note: {type: string},
	tags: {type: object, additionalProperties: {type: string}},
	zone: {type: object, required: [hosts], properties: {name: {type: string}, hosts: {type: array, x-kubernetes-list-type: set, items: {type: string}}}},
	ports: {type: array, maxItems: 9, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object, required: [name],
		properties: {name: {type: string}, port: {type: integer, x-kubernetes-validations: [{rule: "self == oldSelf"}]}}}}}}`)

const nullKey = "image: a, ports: [{name: a, containerPort: 80, protocol: null}]"

const sleepless = "a, lifecycle: {preStop: {sleep: {seconds: 0}}}"

var ownedJob = strings.Replace(job("", "image: a"), "template: {", "template: {metadata: {ownerReferences: [{}]}, ", 1)

var graceful = in.Object("v1 ConfigMap", "metadata: {name: a, deletionGracePeriodSeconds: 30}")

// updates are played here, and against a real server by the acceptance test.
var updates = []struct{ name, old, new, want string }{
	{"a default written out", deployment("", "image: a"), deployment("replicas: 1, strategy: {type: RollingUpdate},", "image: a"), ""},
	{"a derived default stays", deployment("", "image: 'a:latest'"), deployment("", "image: 'a:1'"), ""},
	{"a stale default is refused", deployment("", "image: a"), deployment("strategy: {type: Recreate},", "image: a"), "error value spec.strategy.rollingUpdate"},
	{"a null does not clear an object", deployment("", "image: a"), deployment("strategy: {type: Recreate, rollingUpdate: null},", "image: a"), "error value spec.strategy.rollingUpdate"},
	{"an owned object goes whole", deployment("strategy: {rollingUpdate: {maxSurge: 2}},", "image: a"), deployment("strategy: {type: Recreate},", "image: a"), ""},
	{"another handler", deployment("", "image: a, livenessProbe: {httpGet: {port: 80}}"), deployment("", "image: a, livenessProbe: {exec: {command: [a]}}"), ""},
	{"items come and go", deployment("", "image: a, env: [{name: a}, {name: b, value: b}]"), deployment("", "image: a, env: [{name: c}, {name: b}]"), ""},
	{"a null entry is an empty one", in.Object("v1 ConfigMap", "immutable: true, data: {a: null}"), in.Object("v1 ConfigMap", "immutable: true, data: {a: ''}"), ""},
	{"an item whose key has a zero default", deployment("", "image: a"), strings.Replace(deployment("", "image: a"), "containers:", "imagePullSecrets: [{}], containers:", 1), ""},
	{"an item with no key", in.Object("v1 ServiceAccount", ""), in.Object("v1 ServiceAccount", "secrets: [{}]"), "error required secrets[0]"},
	{"an item with a null key", in.Object("v1 ServiceAccount", ""), in.Object("v1 ServiceAccount", "secrets: [{name: null}]"), ""},
	{"two items with null keys", in.Object("v1 ServiceAccount", ""), in.Object("v1 ServiceAccount", "secrets: [{name: null}, {name: null}]"), "error value secrets[1]"},
	{"two items with zero defaults", deployment("", "image: a"), strings.Replace(deployment("", "image: a"), "containers:", "imagePullSecrets: [{}, {}], containers:", 1),
		"error value spec.template.spec.imagePullSecrets[1]"},
	{"an item with a zero default stays", ownedJob, ownedJob, ""},
	{"a key of stringData stays", in.Object("v1 Secret", "type: kubernetes.io/basic-auth, stringData: {username: a}"), in.Object("v1 Secret", "type: kubernetes.io/basic-auth, stringData: {b: c}"), ""},
	{"a generateName that is checked again", in.Object("v1 ConfigMap", ""), in.Object("v1 ConfigMap", "metadata: {name: a, generateName: A_}"), "error value metadata.generateName"},
	{"a generateName that is not", deployment("", "image: a"), strings.Replace(deployment("", "image: a"), "{name: a}", "{name: a, generateName: A_}", 1), ""},
	{"a key turns null", deployment("", "image: a, ports: [{name: a, containerPort: 80}]"), deployment("", nullKey), ""},
	{"a null is no emptied object", deployment("", "image: a, lifecycle: {preStop: {exec: {command: [a]}}}"), deployment("", "image: a, lifecycle: {preStop: {exec: {command: null}}}"),
		"error required spec.template.spec.containers[0].lifecycle.preStop.exec.command"},
	{"an empty key", pod(`imagePullSecrets: [{name: ""}],`, "a"), pod(`imagePullSecrets: [{name: ""}],`, "'a:2'"), ""},
	{"a selector", deployment("", "image: a"), strings.ReplaceAll(deployment("", "image: a"), "app: a", "app: b"), "error immutable spec.selector.matchLabels.app"},
	{"a Job's own labels", job("", "image: a"), job("suspend: true,", "image: a"), ""},
	{"a Job's selector goes", job("selector: {matchLabels: {}},", "image: a"), job("", "image: a"), "error immutable spec.selector"},
	{"a Job's template", job("", "image: a"), job("", "image: b"), "error immutable spec.template.spec.containers[0].image"},
	{"another spelling", job("", "image: a, resources: {limits: {cpu: 1000m}}"), job("", "image: a, resources: {limits: {cpu: 1}}"), ""},
	{"a Pod's image", pod("tolerations: [{key: a, operator: Exists}],", "a"), pod("tolerations: [{key: a, operator: Exists}],", "'a:2'"), ""},
	{"a toleration that displaces the added ones", pod("", "a"), pod("tolerations: [{operator: Exists}],", "a"), "error immutable spec.tolerations"},
	{"a toleration beside the added ones", pod("", "a"), pod("tolerations: [{key: a, operator: Exists}],", "a"), ""},
	{"a struct of zeros comes", pod("", "a"), pod("", sleepless), "error immutable spec.containers[0].lifecycle"},
	{"an emptied list takes no default", autoscaler("[{type: Pods, value: 1, periodSeconds: 1}]"), autoscaler("[]"), "error required spec.behavior.scaleUp.policies"},
	{"a claim's class", claim("storageClassName: a, resources: {requests: {storage: 1Gi}}"), claim("storageClassName: b, resources: {requests: {storage: 1Gi}}"), "error immutable spec.storageClassName"},
	{"an address is kept", service("clusterIP: None, ports: [{port: 80}]"), service("ports: [{port: 80}]"), ""},
	{"a Service turns headless", service("ports: [{port: 80}]"), service("clusterIP: None, ports: [{port: 80}]"), "error immutable spec.clusterIP"},
	{"a node port is kept", service("type: NodePort, ports: [{port: 80, nodePort: 30080}]"), service("type: NodePort, ports: [{port: 80}]"), ""},
	{"a load balancer's fields go", service("type: LoadBalancer, ports: [{port: 80}]"), service("ports: [{port: 80}]"), ""},
	{"an address goes", service("ports: [{port: 80}]"), service("type: ExternalName, externalName: a.example.com"), ""},
	{"a sealed Secret", in.Object("v1 Secret", "immutable: true, stringData: {a: b}"), in.Object("v1 Secret", "immutable: true, data: {a: Yg==}"), ""},
	{"a grace period stays", graceful, graceful, ""},
	{"a grace period changes", graceful, strings.Replace(graceful, "30", "5", 1), "error value metadata.deletionGracePeriodSeconds"},
	{"version 0 is no condition", in.Object("v1 ConfigMap", ""), in.Object("v1 ConfigMap", "metadata: {name: a, resourceVersion: '0'}"), ""},
	{"oldSelf", thing("size: 3"), thing("size: 2"), "error cel spec.size"},
	{"oldSelf sees a default", thing("size: 3, note: a"), thing("note: a"), "error cel spec.size"},
	{"an emptied map", thing("tags: {a: b}"), thing("tags: {}"), "error type spec.tags"},
	{"an emptied set", thing("zone: {name: a, hosts: [a]}"), thing("zone: {name: a, hosts: []}"), "error required spec.zone.hosts"},
	{"an object with only an emptied set", thing("note: a, zone: {hosts: [a]}"), thing("note: a, zone: {hosts: []}"), ""},
	{"emptied labels", in.Object("v1 ConfigMap", "metadata: {name: a, labels: {a: b}}, data: {a: b}"), in.Object("v1 ConfigMap", "metadata: {name: a, labels: {}}, data: {}"), ""},
	{"an image with no tag", job("", "image: 'example.com:80/a'"), job("", "image: 'example.com:80/a', imagePullPolicy: Always"), ""},
	{"an image that does not parse", job("", "image: 'ko://a/b'"), job("", "image: 'ko://a/b', imagePullPolicy: IfNotPresent"), ""},
	{"items pair by key", thing("ports: [{name: a, port: 1}, {name: b, port: 2}]"), thing("ports: [{name: b, port: 2}, {name: c, port: 1}]"), ""},
	{"a paired item", thing("ports: [{name: a, port: 1}, {name: b, port: 2}]"), thing("ports: [{name: b, port: 1}]"), "error cel spec.ports[0].port"},
}

func judge(t *testing.T, sender client.Client, old, manifest string, crds ...string) string {
	t.Helper()
	object := in.Value(t, manifest)
	request := server.Request{Object: object, Old: in.Value(t, old), Kind: in.Kind(t, in.Registry(t, "1.34", crds...), object), Client: sender}
	return in.Outcome(new(server.Server).Judge(t.Context(), request))
}

func isServerWarning(d diag.Diagnostic) bool { return d.Code == diag.CodeServerWarning }

func TestUpdates(t *testing.T) {
	for _, u := range updates {
		object := in.Value(t, u.new)
		request := server.Request{Object: object, Old: in.Value(t, u.old), Kind: in.Kind(t, in.Registry(t, "1.34", thingCRD), object)}
		assert.Equal(t, u.want, in.Outcome(slices.DeleteFunc(new(server.Server).Judge(t.Context(), request), isServerWarning)), u.name)
	}
}

func TestAFieldLeavesAPodOnlyIfItsManifestHadIt(t *testing.T) {
	written := pod("", sleepless)
	assert.Equal(t, "error immutable spec.containers[0].lifecycle", judge(t, client.Kubectl, written, pod("", "a")))

	// Without managedFields, a webhook may have added it.
	export := strings.Replace(written, "{name: a}", "{name: a, resourceVersion: '1'}", 1)
	assert.Empty(t, judge(t, client.Kubectl, export, pod("", "a")))
}

func TestTheClientDecidesWhatAnUpdateKeeps(t *testing.T) {
	rolling, recreate := deployment("", "image: a"), deployment("strategy: {type: Recreate},", "image: a")
	assert.Empty(t, judge(t, client.KubectlClientSide, rolling, recreate))
	assert.Empty(t, judge(t, client.MorphManifest, rolling, recreate))

	replacing := client.MorphManifest
	replacing.OnImmutable = client.Auto
	assert.Empty(t, judge(t, replacing, job("", "image: a"), job("", "image: b")))
	const size = ", resources: {requests: {storage: 1Gi}}"
	assert.Equal(t, "error immutable spec.storageClassName", judge(t, replacing, claim("storageClassName: a"+size), claim("storageClassName: b"+size)))
	assert.Equal(t, "error cel spec.size", judge(t, replacing, thing("size: 3"), thing("size: 2"), thingCRD))
	replacing.OnImmutable = client.Replace
	assert.Empty(t, judge(t, replacing, thing("size: 3"), thing("size: 2"), thingCRD))
}

func TestANullKeyDoublesItsItemWhenItIsAppliedAgain(t *testing.T) {
	assert.Equal(t, "error value spec.template.spec.containers[0].ports[1].name", judge(t, client.Kubectl, deployment("", nullKey), deployment("", nullKey)))
}

func TestATimeThatApplyDropsIsNoChange(t *testing.T) {
	timed := strings.Replace(thing(""), "{name: a}", "{name: a, deletionTimestamp: soon}", 1)
	assert.Equal(t, "warning value metadata.deletionTimestamp", judge(t, client.Kubectl, thing(""), timed, thingCRD))
}

func TestAnUnknownValueIsNoChange(t *testing.T) {
	assert.Empty(t, judge(t, client.Kubectl, job("", "image: a"), job("", "image: UNKNOWN")))
	assert.Empty(t, judge(t, client.Kubectl, job("", "image: UNKNOWN"), job("", "image: b")))
	assert.Empty(t, judge(t, client.Kubectl, thing("size: UNKNOWN"), thing("size: 0"), thingCRD))
	assert.Empty(t, judge(t, client.Kubectl, thing("ports: [{name: UNKNOWN, port: 1}]"), thing("ports: [{name: a, port: 2}]"), thingCRD))
}

func TestAnUnchangedMistakeIsRatcheted(t *testing.T) {
	stricter := in.CRD(`{type: object, properties: {size: {type: integer, maximum: 2}, note: {type: string}}}`)
	assert.Equal(t, "warning value spec.size", judge(t, client.Kubectl, thing("size: 3"), thing("size: 3, note: a"), stricter))
	assert.Equal(t, "error value spec.size", judge(t, client.Kubectl, thing("size: 3"), thing("size: 4"), stricter))
}

func TestAUidIsAConditionOnTheStoredObject(t *testing.T) {
	withUID := func(uid string) string { return in.Object("v1 ConfigMap", "metadata: {name: a, uid: "+uid+"}") }
	assert.Empty(t, judge(t, client.Kubectl, withUID("a"), withUID("a")))
	assert.Contains(t, judge(t, client.Kubectl, withUID("a"), withUID("b")), "metadata.uid")

	plain := in.Object("v1 ConfigMap", "")
	assert.Empty(t, judge(t, client.Kubectl, plain, withUID("6b5caf2b-f0ca-4e57-a52a-05008b27f284")))
	assert.Contains(t, judge(t, client.Kubectl, plain, withUID("a")), "metadata.uid")
}

func TestVersionZeroIsAConditionOnlyForACustomResource(t *testing.T) {
	at := func(object, version string) string {
		return strings.Replace(object, "{name: a}", "{name: a, resourceVersion: '"+version+"'}", 1)
	}
	plain := in.Object("v1 ConfigMap", "")
	assert.Empty(t, judge(t, client.Kubectl, at(plain, "7"), at(plain, "0")))
	assert.Equal(t, "error value metadata.resourceVersion", judge(t, client.Kubectl, at(plain, "7"), at(plain, "6")))
	assert.Equal(t, "error value metadata.resourceVersion", judge(t, client.Kubectl, at(thing(""), "7"), at(thing(""), "0"), thingCRD))
}

func TestAnUpdateCannotStartADeletion(t *testing.T) {
	assert.Equal(t, "error value metadata.deletionGracePeriodSeconds", judge(t, client.Kubectl, in.Object("v1 ConfigMap", ""), graceful))
}
